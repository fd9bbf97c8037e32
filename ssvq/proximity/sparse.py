"""Proximities without a matrix: a neighbour graph, and columns on demand. Every value is exact."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ssvq.core import Floats, Indices, Neighbours, Progress, Proximity, no_progress
from ssvq.core.neighbours import Searched, nearest_listed, without_self
from ssvq.proximity.cache.columns import Columns
from ssvq.proximity.cache.listed_pairs import look_up, pair_codes, score_listed
from ssvq.proximity.cache.scores import ScoreCache, Scores
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.distinct import Distinct, to_records
from ssvq.proximity.search.graph import Graph, GraphMaker
from ssvq.proximity.workers.pool import Compute


@dataclass(frozen=True)
class _Shared:
    """What a set of records and its subsets have in common."""

    maker: GraphMaker
    distance: Dissimilarity
    columns: Columns
    proposed: Scores | None
    """The pairs that a language model adds to the graph."""


class SparseProximity(Searched):
    """Scored pairs of distinct sequences, and each record's place among the sequences."""

    all_pairs = False

    def __init__(self, shared: _Shared, graph: Graph, index: Indices) -> None:
        self._shared, self._graph, self._index = shared, graph, index

    def __len__(self) -> int:
        return len(self._index)

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""
        return self._shared.columns.block(self._index[rows], self._index[cols])

    def subset(self, kept: Indices, progress: Progress = no_progress) -> Proximity:
        """Return the proximity of these records. Any that lose their neighbours get new ones."""
        index, maker = self._index[kept], self._shared.maker
        graph = maker.make(np.unique(index), "subset-graph", progress, self._graph)
        return SparseProximity(self._shared, graph, index)

    def _edges(self) -> tuple[Indices, Indices, Floats]:
        """List each scored pair once, with its dissimilarity."""
        graph, proposed = self._graph, self._shared.proposed
        first, second, distances = graph.first, graph.second, graph.distances
        if proposed:
            size = len(self._shared.maker.distinct)
            new = np.isin(proposed.first, graph.members) & np.isin(proposed.second, graph.members)
            new &= ~np.isin(pair_codes(size, *proposed[:2]), pair_codes(size, first, second))
            first, second, scores = (
                np.append(ours, theirs[new])
                for ours, theirs in zip(graph.scores, proposed, strict=True)
            )
            distances = self._shared.distance(scores, first, second)
        return first, second, distances

    def _search(self, k: int) -> Neighbours:
        size = len(self._shared.maker.distinct)
        own, (first, second, distances) = self._graph.members.astype(np.int32), self._edges()
        source, target = np.r_[own, first, second], np.r_[own, second, first]
        distances = np.r_[np.zeros(len(own), np.float32), distances, distances]
        edges, records = to_records(self._index, size, target, k + 1)
        found = nearest_listed(size, k + 1, source[edges], records, distances[edges])
        return without_self(Neighbours(found.indices[self._index], found.distances[self._index]))


def compare_sparse(
    distinct: Distinct,
    distance: Dissimilarity,
    proposed: Indices | None,
    folder: Path | None,
    compute: Compute,
    progress: Progress,
) -> Proximity:
    """Align each sequence with its likely neighbours, and with any `proposed` (sorted i < j).

    Work that the cache folder holds is not redone.
    """
    maker, extra = GraphMaker(distinct, folder, compute), None
    graph = maker.make(np.arange(len(distinct)), "graph", progress)
    if proposed is not None:
        with ScoreCache(folder and folder / "proposed", distinct.keys) as cache:
            known = look_up(len(distinct), proposed, [graph.scores, *cache.read()])
            scores = score_listed(distinct.encoded, proposed, compute, progress, known, cache)
            extra = Scores(proposed[:, 0], proposed[:, 1], scores)
            cache.compact(len(scores), [extra])
    # Subsets and columns are asked for long after this call, when a cluster may be gone.
    columns = Columns(distinct, distance, folder and folder / "columns", compute.local)
    shared = _Shared(replace(maker, compute=compute.local), distance, columns, extra)
    return SparseProximity(shared, graph, distinct.index)
