"""The neighbour graph of a large set: made by the prefilter, and mended as the set changes."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices, Progress
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.core.neighbours import nearest_listed
from ssvq.core.progress import part_of
from ssvq.proximity.cache.files import digest, numbers_of
from ssvq.proximity.cache.listed_pairs import distinct_pairs, look_up, pair_codes, score_listed
from ssvq.proximity.cache.scores import ScoreCache, Scores, narrowed
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.distinct import Distinct
from ssvq.proximity.search.index import exact_partners
from ssvq.proximity.search.prefilter import CHANCE_HITS, LISTED, likely_pairs
from ssvq.proximity.search.queries import likely_partners
from ssvq.proximity.workers.pool import Compute

WATCHED, LOST = 20, 0.25
"""A sequence is searched again when more than this share of its nearest partners has gone."""
MENDED = 0.05
"""When more than this share of the sequences need a search, the whole set is searched afresh."""
FOLLOWED = 12
"""Mending also tries this many neighbours of each of this many neighbours."""
EXACT_CELLS = 2e10
"""Mending aligns the sequences with all others if that takes no more than this: half a second."""


class Graph(NamedTuple):
    """Scored pairs, each listed once. A sequence that has left the set has the number -1."""

    members: Indices
    """The sequences whose neighbours have been searched for, in rising order."""
    first: Indices
    second: Indices
    values: NDArray[np.integer]
    distances: Floats
    """By the alignments alone."""

    @property
    def scores(self) -> Scores:
        """The pairs and their scores."""
        return Scores(self.first, self.second, self.values)


_NONE = np.zeros(0, np.int32)
_EMPTY = Graph(_NONE, _NONE, _NONE, _NONE, np.zeros(0, np.float32))


@dataclass(frozen=True)
class GraphMaker:
    """Makes the graph of a set's distinct sequences, or of some of them, and keeps it on disk."""

    distinct: Distinct
    folder: Path | None
    compute: Compute

    @cached_property
    def _distance(self) -> Dissimilarity:
        return Dissimilarity(self.distinct.encoded, self.distinct.self_scores)

    def make(self, members: Indices, name: str, progress: Progress, other: Graph = _EMPTY) -> Graph:
        """Return the members' graph, starting from the one saved under `name` or from `other`."""
        old = min(other, self._load(name), key=lambda graph: _changes(graph, members))
        if not _changes(old, members):
            return old
        present = np.zeros(len(self.distinct) + 1, bool)  # the last stands for -1
        present[members] = True
        stays = present[old.first] & present[old.second]
        kept = Graph._make([members, *(part[stays] for part in old[1:])])
        needy = np.union1d(np.setdiff1d(members, old.members), _bereft(old, present))
        if len(needy) > MENDED * len(members):
            graph = self._search(kept, name, progress)
        else:
            graph = self._mend(kept, needy, progress) if len(needy) else kept
        if self.folder:
            self._save(self.folder / f"{name}.npz", graph)
            shutil.rmtree(self.folder / name, ignore_errors=True)
        return graph

    def _search(self, known: Graph, name: str, progress: Progress) -> Graph:
        """Run the prefilter. Until the graph is saved, a folder of its name keeps the work done."""
        distinct, members = self.distinct, known.members
        encoded, folder = distinct.encoded, self.folder and self.folder / name
        found = likely_pairs(
            encoded if len(members) == len(encoded) else encoded.take(members),
            distinct.self_scores[members],
            digest(distinct.keys[members].tobytes().hex()).hex(),
            folder and folder / "shortlists.npz",
            self.compute,
            progress,
        )
        pairs = members.astype(np.int32)[found]
        with ScoreCache(folder and folder / "pairs", distinct.keys) as cache:
            values = look_up(len(distinct), pairs, [known.scores, *cache.read()])
            values = score_listed(encoded, pairs, self.compute, progress, values, cache)
        first, second = pairs.T
        return Graph(members, first, second, values, self._distance(values, first, second))

    def _mend(self, graph: Graph, needy: Indices, progress: Progress) -> Graph:
        """Search for the neighbours of a few sequences among all, and add those pairs."""
        encoded, size = self.distinct.encoded, len(self.distinct)
        cells = float(encoded.lengths[needy].sum()) * encoded.lengths[graph.members].sum()
        work = needy, graph.members, LISTED, self.compute, part_of(progress, 0, 0.6)
        if cells <= EXACT_CELLS:
            found = exact_partners(encoded, self._distance, *work)
        else:
            found = likely_partners(encoded, self._distance, *work, chance_hits=CHANCE_HITS)
        pairs = _unlisted(size, graph, needy, found.first, found.second)
        graph = self._joined(graph, pairs, look_up(size, pairs, [found]))
        # As in the prefilter, neighbours' neighbours are relatives that may share no seed.
        for start in (0.6, 0.8):
            near = _nearest(size, graph, needy)
            vias = np.unique(near[near >= 0])
            onward = np.vstack([_nearest(size, graph, vias), np.full(FOLLOWED, -1)])
            second = onward[np.where(near < 0, -1, np.searchsorted(vias, near))]
            first = needy[np.nonzero(second >= 0)[0]]
            pairs = _unlisted(size, graph, needy, first, second[second >= 0])
            told = part_of(progress, start, start + 0.2)
            graph = self._joined(graph, pairs, score_listed(encoded, pairs, self.compute, told))
        return graph

    def _joined(self, graph: Graph, pairs: Indices, values: NDArray[np.int32]) -> Graph:
        first, second = pairs.T
        new = first, second, values, self._distance(values, first, second)
        return Graph._make([graph.members, *map(np.append, graph[1:], new)])

    def _load(self, name: str) -> Graph:
        saved = self.folder and read_arrays(self.folder / f"{name}.npz")
        if not saved:
            return _EMPTY
        numbers = numbers_of(self.distinct.keys, saved["keys"]).astype(np.int32)
        first, second = numbers[saved["first"]], numbers[saved["second"]]
        values = saved["values"].astype(np.int32)
        return Graph(np.sort(numbers), first, second, values, saved["distances"])

    def _save(self, path: Path, graph: Graph) -> None:
        place = narrowed(np.searchsorted(graph.members, np.arange(len(self.distinct))))
        save_arrays(
            path,
            keys=self.distinct.keys[graph.members],
            first=place[graph.first],
            second=place[graph.second],
            values=narrowed(graph.values),
            distances=graph.distances,
        )


def _changes(graph: Graph, members: Indices) -> int:
    """Count the sequences that would have to join or leave the graph."""
    return len(graph.members) + len(members) - 2 * int(np.isin(graph.members, members).sum())


def _edges_from(size: int, graph: Graph, sequences: Indices) -> tuple[Indices, Indices, Floats]:
    """List the sequences' edges: the place among them of one end, the other end, the distance."""
    place = np.full(size + 1, -1, np.int32)  # the last stands for -1
    place[sequences] = np.arange(len(sequences))
    ahead, back = (np.flatnonzero(place[end] >= 0) for end in (graph.first, graph.second))
    rows = place[np.append(graph.first[ahead], graph.second[back])]
    others = np.append(graph.second[ahead], graph.first[back])
    return rows, others, graph.distances[np.append(ahead, back)]


def _nearest(size: int, graph: Graph, sequences: Indices) -> Indices:
    return nearest_listed(len(sequences), FOLLOWED, *_edges_from(size, graph, sequences)).indices


def _unlisted(size: int, graph: Graph, needy: Indices, first: Indices, second: Indices) -> Indices:
    """Return, of some pairs that each hold a needy sequence, the distinct ones that are new."""
    pairs, (rows, others, _) = distinct_pairs(size, first, second), _edges_from(size, graph, needy)
    return pairs[~np.isin(pair_codes(size, *pairs.T), pair_codes(size, needy[rows], others))]


def _bereft(graph: Graph, present: NDArray[np.bool_]) -> Indices:
    """Find the sequences still present that have lost many of their nearest partners."""
    one_gone = present[graph.first] != present[graph.second]
    ends = np.unique(np.append(graph.first[one_gone], graph.second[one_gone]))
    sequences = ends[present[ends]]
    rows, others, distances = _edges_from(len(present) - 1, graph, sequences)
    # In place of an edge's other end, list 1 if that is present and 0 if it has gone.
    near = nearest_listed(len(sequences), WATCHED, rows, 1 * present[others], distances).indices
    return sequences[(near == 0).sum(axis=1) > LOST * (near >= 0).sum(axis=1)]
