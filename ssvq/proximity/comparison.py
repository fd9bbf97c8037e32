"""Comparing a set of records, by the path that the plan chooses."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import InputError, Progress, Proximity, Records, Scoring, no_progress
from ssvq.proximity.alignment.scoring import resolve
from ssvq.proximity.cache.all_pairs import STAGE, mirrored, score_all
from ssvq.proximity.cache.files import digest, drop_other_scorings, scores_folder
from ssvq.proximity.cache.neighbours import Remembered
from ssvq.proximity.dense import DenseProximity, square
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.distinct import Distinct
from ssvq.proximity.embed.embeddings import model_key
from ssvq.proximity.embed.space import LanguageSpace, language_space
from ssvq.proximity.given import given_matrix, given_proximity
from ssvq.proximity.planning import plan
from ssvq.proximity.workers.pool import Compute

ALL_CORES = Compute()


def compare(
    records: Records,
    scoring: Scoring,
    cache: Path | None,
    compute: Compute = ALL_CORES,
    progress: Progress = no_progress,
) -> Proximity:
    """Return the records' dissimilarities, computing only what the cache folder lacks.

    If the folder holds these records' neighbour lists, no score is read until one is asked for.
    Once the work is done, the scores of other scorings are dropped from it.
    """
    scoring = resolve(records.kind, scoring)
    if records.given:
        return given_proximity(records.given, len(records.items))
    exact = plan(records, scoring).exact
    folder = cache and scores_folder(cache, records.kind, scoring, exact=exact)
    returned = False

    def make(told: Progress) -> Proximity:
        where = compute.local if returned else compute  # by then a cluster may be gone
        found = (_all_pairs if exact else _likely_pairs)(records, scoring, folder, where, told)
        if folder and not returned:
            drop_other_scorings(folder)
        told(STAGE, 1.0)
        return found

    if not folder:
        return make(progress)
    path, name = folder / "neighbours.npz", _name(records, scoring)
    proximity = Remembered(path, name, len(records.items), exact, make, progress)
    returned = True
    return proximity


def _name(records: Records, scoring: Scoring) -> str:
    """Digest the sequences in their order, and the language model."""
    model = scoring.language_model and model_key(scoring.language_model)
    lengths = [len(record.sequence) for record in records.items]
    return digest("".join([f"{model} {lengths}", *(r.sequence for r in records.items)])).hex()


def _measure(
    distinct: Distinct, cache: Path | None, compute: Compute, progress: Progress
) -> tuple[Dissimilarity, LanguageSpace | None]:
    """Return what turns scores into dissimilarities, and any language model's view of the set."""
    encoded = distinct.encoded
    space = language_space(distinct.sequences, encoded.scoring, cache, compute, progress)
    vectors = space.of(distinct.sequences) if space else None
    return Dissimilarity(encoded, distinct.self_scores, vectors), space


def _all_pairs(
    records: Records, scoring: Scoring, folder: Path | None, compute: Compute, progress: Progress
) -> Proximity:
    distinct = Distinct.of(records, scoring, compute, len)
    distance, _ = _measure(distinct, folder and folder.parent, compute, progress)
    known = score_all(distinct, folder and folder / "pairs", compute, progress)
    return DenseProximity(mirrored(known, distance, compute), distinct.index)


def _likely_pairs(
    records: Records, scoring: Scoring, folder: Path | None, compute: Compute, progress: Progress
) -> Proximity:
    try:
        from ssvq.proximity.sparse import compare_sparse
    except ImportError as error:
        raise InputError(
            f"Searching for neighbours needs numba, which is not available here ({error}). "
            "Set the search to exact, which aligns every pair, or load fewer records."
        ) from error
    distinct = Distinct.of(records, scoring, compute)
    distance, space = _measure(distinct, folder and folder.parent, compute, progress)
    proposed = space.likely_pairs(distinct.sequences, compute, progress) if space else None
    return compare_sparse(distinct, distance, proposed, folder, compute, progress)


def full_matrix(
    records: Records,
    scoring: Scoring,
    *,
    raw: bool,
    compute: Compute = ALL_CORES,
    progress: Progress = no_progress,
) -> NDArray[Any]:
    """Return every pair, in input order: dissimilarities or, if `raw`, scores or edit distances.

    Raw scores of both strands come from aligning both for every pair, with no quick test.
    """
    scoring = resolve(records.kind, scoring)
    if records.given:
        return given_matrix(records.given, len(records.items), raw=raw)
    distinct = Distinct.of(records, scoring, compute, len, screened=not raw)
    encoded, index = distinct.encoded, distinct.index
    if raw:
        convert = Dissimilarity(encoded, distinct.self_scores) if encoded.edit else None
    else:
        convert = _measure(distinct, None, compute, progress)[0]
    values = mirrored(score_all(distinct, None, compute, progress), convert, compute)
    if not convert and encoded.matrix.scale > 1:
        values = values.astype(np.float32) / encoded.matrix.scale
    matrix = square(len(index), values.dtype)

    def fill(rows: slice) -> None:
        values[index[rows]].take(index, axis=1, out=matrix[rows], mode="clip")

    compute.by_bands(fill, len(index))
    progress(STAGE, 1.0)
    return matrix
