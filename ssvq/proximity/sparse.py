"""Proximities without a matrix: a neighbour graph, and columns on demand. Every value is exact."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ssvq.core import Floats, Indices, InputError, Neighbours, Progress, Proximity, Records, Scoring
from ssvq.core.neighbours import Searched, nearest_listed, without_self
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.engines import self_scores
from ssvq.proximity.cache.all_pairs import STAGE
from ssvq.proximity.cache.columns import Columns, set_name
from ssvq.proximity.cache.files import scoring_key, sequence_keys
from ssvq.proximity.cache.listed_pairs import exact_pairs
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.workers.pool import Compute


class SparseProximity(Searched):
    """Scored pairs of distinct sequences, and each record's place among the sequences."""

    all_pairs = False

    def __init__(
        self, columns: Columns, index: Indices, first: Indices, second: Indices, distances: Floats
    ) -> None:
        self._columns, self._index = columns, index
        self._pairs, self._distances = (first, second), distances

    def __len__(self) -> int:
        return len(self._index)

    def block(self, rows: Indices, cols: Indices) -> Floats:
        return self._columns.block(self._index[rows], self._index[cols])

    def subset(self, kept: Indices) -> "SparseProximity":
        return SparseProximity(self._columns, self._index[kept], *self._pairs, self._distances)

    def _search(self, k: int) -> Neighbours:
        copies = np.bincount(self._index, minlength=len(self._columns._keys))
        own, (first, second) = np.arange(len(copies)), self._pairs
        source, target = np.r_[own, first, second], np.r_[own, second, first]
        distances = np.r_[np.zeros(len(own), np.float32), self._distances, self._distances]
        # An edge leads to each record with the target's sequence, of which k + 1 can matter.
        counts = np.minimum(copies, k + 1)[target]
        edge = np.repeat(np.arange(len(target)), counts)
        copy = np.arange(len(edge)) - (counts.cumsum() - counts)[edge]
        by_sequence = np.argsort(self._index, kind="stable")
        records = by_sequence[(copies.cumsum() - copies)[target[edge]] + copy]
        found = nearest_listed(len(own), k + 1, source[edge], records, distances[edge])
        return without_self(Neighbours(found.indices[self._index], found.distances[self._index]))


def compare_sparse(
    records: Records, scoring: Scoring, cache: Path | None, compute: Compute, progress: Progress
) -> Proximity:
    """Align each sequence with its likely neighbours. Work that the cache holds is not redone."""
    try:
        from ssvq.proximity.search.prefilter import likely_pairs
    except ImportError as error:
        raise InputError(
            f"Searching for neighbours needs numba, which is not available here ({error}). "
            "Set the search to exact, which aligns every pair, or load fewer records."
        ) from error
    sequences = sorted({record.sequence for record in records.items})
    place = {sequence: number for number, sequence in enumerate(sequences)}
    encoded, keys = encode(sequences, records.kind, scoring), sequence_keys(sequences)
    folder = cache and cache / f"sparse-{scoring_key(records.kind, scoring)}"

    checkpoint = folder and folder / "shortlists.npz"
    own = self_scores(encoded, compute.engine)
    pairs = likely_pairs(encoded, own, set_name(keys), checkpoint, compute, progress)
    scores = exact_pairs(encoded, keys, pairs, folder and folder / "pairs", compute, progress)
    distance = Dissimilarity(encoded, own)
    # Columns are asked for long after this call, when a cluster may be gone.
    local = replace(compute, scheduler=None)
    columns = Columns(encoded, keys, distance, folder and folder / "columns", local)
    index = np.array([place[record.sequence] for record in records.items], np.intp)
    first, second = pairs.T
    progress(STAGE, 1.0)
    return SparseProximity(columns, index, first, second, distance(scores, first, second))
