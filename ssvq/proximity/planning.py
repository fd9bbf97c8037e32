"""Choosing how to compare a set of records, and doing it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Progress, Proximity, Records, Scoring, no_progress
from ssvq.proximity.alignment.scoring import EDIT_COSTS, resolve
from ssvq.proximity.cache.all_pairs import all_against_all
from ssvq.proximity.dense import DenseProximity, square
from ssvq.proximity.given import given_matrix, given_proximity
from ssvq.proximity.workers.pool import Compute

# A nominal two-core laptop. The choice of path must not depend on the machine at hand.
LOCAL_CELLS_A_SECOND = 5e10
EDIT_CELLS_A_SECOND = 1e11
PAIRS_A_SECOND = 2e7
EXACT_SECONDS = 120
EXACT_SEQUENCES = 12_000
"""Their matrix takes 576 MB."""
FEW_SEQUENCES = 200
"""A prefilter would propose a large share of their pairs anyway."""
PREFILTER_RESIDUES_A_SECOND = 6e5
PREFILTER_SEQUENCES_A_SECOND = 3000
LOCAL_PARTNERS, EDIT_PARTNERS = 30, 400
"""About how many exact scores the prefilter asks for, for each sequence."""
ALL_CORES = Compute()


@dataclass(frozen=True)
class Plan:
    exact: bool
    seconds: float
    """A rough guess for two cores, with nothing cached."""
    words: str


def plan(records: Records, scoring: Scoring) -> Plan:
    """Whether every pair will be scored, from the work that it would take."""
    scoring = resolve(records.kind, scoring)
    if records.given:
        return Plan(True, 0.0, "The proximities that came with the records are used.")
    lengths = np.array([len(s) for s in {record.sequence for record in records.items}], float)
    count, strands = len(lengths), 1 + scoring.both_strands
    pairs = count * (count - 1) // 2
    cells = strands * (lengths.sum() ** 2 - lengths @ lengths) / 2
    speed = EDIT_CELLS_A_SECOND if records.kind in EDIT_COSTS else LOCAL_CELLS_A_SECOND
    seconds = float(cells / speed + pairs / PAIRS_A_SECOND)
    affordable = count <= FEW_SEQUENCES or (seconds <= EXACT_SECONDS and count <= EXACT_SEQUENCES)
    if scoring.search == "exact" or (scoring.search == "auto" and affordable):
        return Plan(True, seconds, f"Every pair of the {count:,} distinct sequences is aligned.")
    why = "As asked," if scoring.search == "neighbours" else f"{pairs:,} pairs are too many, so"
    partners = EDIT_PARTNERS if records.kind in EDIT_COSTS else LOCAL_PARTNERS
    a_strand = lengths.sum() / PREFILTER_RESIDUES_A_SECOND + partners * (lengths @ lengths) / speed
    return Plan(
        False,
        float(strands * a_strand + count / PREFILTER_SEQUENCES_A_SECOND),
        f"{why} each of the {count:,} distinct sequences is aligned only with the likely "
        "neighbours that a prefilter proposes, and with others when needed.",
    )


def compare(
    records: Records,
    scoring: Scoring,
    cache: Path | None,
    compute: Compute = ALL_CORES,
    progress: Progress = no_progress,
) -> Proximity:
    """The records' dissimilarities. Only pairs that the cache folder lacks are computed."""
    scoring = resolve(records.kind, scoring)
    if records.given:
        return given_proximity(records.given, len(records.items))
    if plan(records, scoring).exact:
        return DenseProximity(*all_against_all(records, scoring, cache, compute, progress))
    from ssvq.proximity.sparse import compare_sparse

    return compare_sparse(records, scoring, cache, compute, progress)


def full_matrix(
    records: Records,
    scoring: Scoring,
    *,
    raw: bool,
    compute: Compute = ALL_CORES,
    progress: Progress = no_progress,
) -> NDArray[Any]:
    """Every pair, in input order: dissimilarities, or else scores or edit distances."""
    scoring = resolve(records.kind, scoring)
    if records.given:
        return given_matrix(records.given, len(records.items), raw=raw)
    values, index = all_against_all(records, scoring, None, compute, progress, raw=raw)
    matrix = square(len(index), values.dtype)

    def fill(rows: slice) -> None:
        values[index[rows]].take(index, axis=1, out=matrix[rows], mode="clip")

    compute.by_bands(fill, len(index))
    return matrix
