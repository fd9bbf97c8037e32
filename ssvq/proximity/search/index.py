"""Finding the nearest of a project's sequences for new ones, which are not added to it."""

from collections.abc import Sequence

import numpy as np

from ssvq.core import Indices, Kind, Neighbours, Progress, Scoring, no_progress
from ssvq.core.neighbours import CELLS_AT_ONCE, nearest_in_rows, nearest_listed
from ssvq.core.progress import part_of
from ssvq.proximity.alignment.encoding import Encoded, encode
from ssvq.proximity.alignment.engines import self_scores
from ssvq.proximity.cache.all_pairs import STAGE, TILE_CELLS
from ssvq.proximity.cache.columns import score_block
from ssvq.proximity.cache.scores import Scores, joined
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.distinct import to_records
from ssvq.proximity.workers.pool import Compute, runs

EXACT_CELLS = 5e6
"""A query is simply aligned with every sequence if that takes no more than this."""


def exact_partners(
    encoded: Encoded,
    distance: Dissimilarity,
    queries: Indices,
    targets: Indices,
    k: int,
    compute: Compute,
    progress: Progress,
) -> Scores:
    """Align each query with every target, and return its scores with the k nearest."""
    lengths, found, done = encoded.lengths, [], 0
    cells = lengths[queries] * float(lengths[targets].sum())
    for batch in runs(queries, np.maximum(cells / TILE_CELLS, len(targets) / CELLS_AT_ONCE)):
        values = score_block(encoded, batch, targets, compute)
        near = nearest_in_rows(distance(values, batch[:, None], targets), k).indices
        rows, cols = np.nonzero(near >= 0)[0], near[near >= 0]
        found.append(Scores(batch[rows], targets[cols], values[rows, cols]))
        done += len(batch)
        progress(STAGE, 0.999 * done / len(queries))
    return joined(found)


class SequenceIndex:
    """Sequences among which to look for the nearest of new ones. It writes no file."""

    def __init__(self, sequences: Sequence[str], kind: Kind, scoring: Scoring) -> None:
        self._kind, self._scoring = kind, scoring
        self._distinct = sorted(set(sequences))
        self._place = {sequence: number for number, sequence in enumerate(self._distinct)}
        self._index = np.array([self._place[sequence] for sequence in sequences], np.intp)

    def nearest(
        self, queries: Sequence[str], k: int, compute: Compute, progress: Progress = no_progress
    ) -> Neighbours:
        """Return each query's k nearest sequences, with their exact dissimilarities by alignment.

        A query's row does not depend on the other queries. It is short or empty where no likely
        relatives are found. Chromosomes and strings are compared with every sequence.
        """
        size, new = len(self._distinct), sorted(set(queries) - self._place.keys())
        place = self._place | {sequence: number for number, sequence in enumerate(new, size)}
        numbers = np.array([place[query] for query in queries], np.intp)
        asked, row_of = np.unique(numbers, return_inverse=True)
        encoded = encode(self._distinct + new, self._kind, self._scoring)
        own = self_scores(encoded, compute.engine)
        distance = Dissimilarity(encoded, own)
        found = self._partners(encoded, distance, asked, k, compute, progress)
        # A query that the set holds is its own nearest, even if it has no seed.
        held, others = asked[asked < size], found.first != found.second
        parts = [Scores(*(part[others] for part in found)), Scores(held, held, own[held])]
        first, second, values = joined(parts)
        edges, records = to_records(self._index, size, second, k)
        rows, distances = np.searchsorted(asked, first), distance(values, first, second)
        near = nearest_listed(len(asked), k, rows[edges], records, distances[edges])
        progress(STAGE, 1.0)
        return Neighbours(near.indices[row_of], near.distances[row_of])

    def _partners(
        self,
        encoded: Encoded,
        distance: Dissimilarity,
        asked: Indices,
        k: int,
        compute: Compute,
        progress: Progress,
    ) -> Scores:
        targets = np.arange(len(self._distinct))
        try:
            from ssvq.proximity.search.queries import likely_partners
        except ImportError:  # seeds need numba
            likely_partners = exact_partners  # type: ignore[assignment]
        exact = encoded.lengths[asked] * encoded.offsets[len(targets)] <= EXACT_CELLS
        exact |= bool(encoded.edit)
        found, split = [], exact.sum() / max(len(asked), 1)
        for search, some, told in (
            (exact_partners, asked[exact], part_of(progress, 0, split)),
            (likely_partners, asked[~exact], part_of(progress, split, 1)),
        ):
            if len(some) and len(targets):
                found.append(search(encoded, distance, some, targets, k, compute, told))
        return joined(found)
