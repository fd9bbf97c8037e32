"""The counterpart of homology for chromosomes, strings and own proximities."""

from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ssvq.core import Floats, Indices, Mask, Neighbours
from ssvq.core.support import NoCall, Support
from ssvq.learn.support.classes import Members, medians

NEIGHBOURS = 20
SPACING_RANK = 3
"""A record's spacing is its distance to this nearest of the records that differ from it."""
FENCE, LEAST_REACH = 3.0, 1.25
"""A link may exceed the upper quartile of its class's spacings by this many interquartile
ranges, which is Tukey's outer fence, and always by this factor."""
NEAR_IDENTICAL = 0.05
"""Records within this share of their class's longest link are all but the same."""
DIRECT_MEMBERS, DIRECT_CLASSES = 12, 100
"""Distances beyond the neighbour lists are asked for only to this many members of this many
classes, since each may cost an alignment."""


class Distances(Protocol):
    """The part of a `Proximity` that is needed here."""

    @property
    def all_pairs(self) -> bool:
        """Whether every value of a block is true."""

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""

    def neighbours(self, k: int) -> Neighbours:
        """Return each record's k nearest others."""


class Reach(NamedTuple):
    """The project's records under one set of labels and predictions."""

    y: Indices
    classes: Indices
    """Each record's label, or else its predicted class."""
    roots: Indices
    """How many labelled records its links lead to, itself included."""
    lengths: Floats
    """The longest link of each class."""


class DistanceHomology:
    """Ties records to labelled ones by chains of steps no longer than is usual in their class.

    Parameters
    ----------
    proximity
        The records' dissimilarities.
    """

    def __init__(self, proximity: Distances) -> None:
        self._proximity = proximity

    def related(self) -> Mask:
        """Mark the records whose nearest neighbour is not far out, by the whole set's spacings."""
        known = np.flatnonzero(self._spacing > 0)
        fence = _fences(0 * known, self._spacing[known], 1)[0]
        return self._near.distances[:, 0] <= fence

    def links(self, neighbours: Neighbours) -> Mask:
        """Mark which of each record's neighbours are real relatives of it."""
        related = self.related()
        return (neighbours.indices >= 0) & related[:, None] & related[neighbours.indices]

    def support(self, y: Indices, predicted: Indices) -> Support:
        """Judge each record's predicted class; a labelled record without its own label."""
        if y.max() < 0:
            return Support(np.full(len(y), NoCall.NO_LABELS), np.full(len(y), -1), y >= 0)
        reach = self.trace(y, predicted)
        outside = self.support_new(reach, self._near, predicted)
        tied = np.where(predicted == reach.classes, reach.roots > (y >= 0), outside.no_call == 0)
        no_call = np.where(tied, NoCall.NONE, NoCall.UNRELATED)
        return Support(no_call, outside.second, outside.near_identical & tied)

    def support_new(self, reach: Reach, near: Neighbours, predicted: Indices) -> Support:
        """Judge records by their nearest among the project's, each by itself."""
        lengths = reach.lengths.take(predicted, mode="clip")[:, None]
        inside = (reach.classes[near.indices] == predicted[:, None]) & (predicted[:, None] >= 0)
        tied = (inside & (reach.roots[near.indices] > 0) & (near.distances <= lengths)).any(axis=1)
        twins = inside & (reach.y[near.indices] >= 0) & (near.distances <= NEAR_IDENTICAL * lengths)
        near_identical = twins.any(axis=1) & ~np.isin(predicted, self._contested(reach))
        no_call = np.where(tied, NoCall.NONE, NoCall.UNRELATED)
        return Support(no_call, np.full(len(predicted), -1), near_identical)

    def trace(self, y: Indices, predicted: Indices) -> Reach:
        """Tie the project's records to the labelled ones."""
        classes, members = np.where(y >= 0, y, predicted), Members(y, predicted)
        indices, distances = self._near
        rows, ranks = np.nonzero((indices >= 0) & (classes[indices] == classes[:, None]))
        edges, steps = np.array([rows, indices[rows, ranks]]), distances[rows, ranks]
        # Strangers may be predicted in any class, so only labels and their neighbours set the
        # scale. A class of near-copies still allows the step that is usual in the others, and
        # a class with a loose fringe allows no more than they do, unless it is loose throughout.
        sample = np.union1d(np.flatnonzero(y >= 0), edges[1, y[rows] >= 0])
        sample = sample[self._spacing[sample] > 0]
        spacing = self._spacing[sample]
        lengths = _fences(classes[sample], spacing, len(members.sizes))
        lengths = lengths.clip(medians(0 * sample, spacing, 1, 0.25)[0])
        loose = LEAST_REACH * medians(classes[sample], spacing, len(lengths))
        lengths = np.minimum(lengths, loose.clip(_fences(0 * sample, spacing, 1)[0]))
        groups = _groups(len(y), edges[:, steps <= lengths[classes[rows]]])
        direct = self._direct_links(members, classes, groups, y, lengths)
        groups = _groups(len(y), np.hstack([edges[:, steps <= lengths[classes[rows]]], *direct]))
        return Reach(y, classes, np.bincount(groups, y >= 0).astype(int)[groups], lengths)

    def _direct_links(
        self, members: Members, classes: Indices, groups: Indices, y: Indices, lengths: Floats
    ) -> list[Indices]:
        """Link groups that have at most one label straight to labelled members of their class.

        A class whose labelled members are mostly unlinked shows that it has such gaps, and its
        entry in `lengths` is raised.
        """
        lacking = (np.bincount(groups, y >= 0)[groups] < 2) & (classes >= 0)
        lacking &= members.sizes[classes] > (y >= 0)
        counts, links = np.bincount(classes[lacking]), []
        for number in np.argsort(-counts, kind="stable")[:DIRECT_CLASSES]:
            if not counts[number]:
                break
            rows = np.flatnonzero(lacking & (classes == number))
            rows = rows[np.unique(groups[rows], return_index=True)[1]]
            labelled = members.pairs(number[None], number[None], DIRECT_MEMBERS)[1]
            block = self._proximity.block(np.append(labelled, rows), labelled).astype(float)
            if not self._proximity.all_pairs:  # a greater value may stand in for a missing pair
                block[block > self._longest] = np.inf
            np.fill_diagonal(block, np.inf)
            usual = np.sort(block[: len(labelled)].min(axis=1))[(len(labelled) - 1) // 2]
            if np.isfinite(usual) and lacking[labelled].mean() > 0.5:
                lengths[number] = max(lengths[number], LEAST_REACH * usual)
            row, member = np.nonzero(block[len(labelled) :] <= lengths[number])
            links.append(np.array([rows[row], labelled[member]]))
        return links

    def _contested(self, reach: Reach) -> Indices:
        """Return the classes that have a labelled member all but identical to another class's."""
        own, other = reach.y[:, None], reach.y[self._near.indices]
        close = self._near.distances <= NEAR_IDENTICAL * reach.lengths[own]
        rows, ranks = np.nonzero(close & (own >= 0) & (other >= 0) & (own != other))
        return np.append(reach.y[rows], other[rows, ranks])

    @cached_property
    def _near(self) -> Neighbours:
        return self._proximity.neighbours(NEIGHBOURS)

    @cached_property
    def _longest(self) -> float:
        return float(self._near.distances.max(where=self._near.indices >= 0, initial=0))

    @cached_property
    def _spacing(self) -> Floats:
        """0 for a record that has no neighbour but its own copies."""
        distances = self._near.distances
        apart = np.isfinite(distances) & (distances > 0)
        chosen = apart & (apart.cumsum(axis=1) <= SPACING_RANK)
        return distances.max(axis=1, where=chosen, initial=0).astype(float)


def _fences(classes: Indices, spacing: Floats, count: int) -> Floats:
    low, high = (medians(classes, spacing, count, share) for share in (0.25, 0.75))
    return np.maximum(high + FENCE * (high - low), LEAST_REACH * high)


def _groups(size: int, edges: Indices) -> Indices:
    """Return the connected part of each node of the graph with these (2, m) edges."""
    graph = csr_array((np.ones(edges.shape[1], bool), tuple(edges)), shape=(size, size))
    return connected_components(graph, directed=False)[1]
