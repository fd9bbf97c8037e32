"""Scoring how badly each name fits its record's neighbourhood.

A name is doubtful if the record sits among the members of another class, apart from its own, while
its own class holds together elsewhere. The last condition keeps synonyms and classes of one, which
are common in a long tail, below the real mistakes. Only ranks and ratios of distances are used, so
the rule serves any dissimilarity.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from ssvq.core import Floats, Indices, Mask, Neighbours

PATH_POWER = 4.0
"""A path's length is this norm of its steps, so that many short ones beat a single leap."""
RANK_DECAY = 0.8
"""Each named neighbour counts this much of the one before it."""
FAR_QUANTILE = 0.9
"""Neighbours count less beyond the distance within which this share of records find their class."""
STRAY = 0.5
"""How misplaced a record is that is merely apart from its class, and among no other."""
ELSEWHERE = 0.6
"""What a member adds to its class's cohesion if it is neither at home nor in the same rival."""
UNTESTED = 0.3
"""The cohesion of a class that has no other member to show any."""


class Misfits(NamedTuple):
    """For each record, what its named neighbours say of its name. All are (n,)."""

    suspicion: Floats
    """From 0 to 1; 0 for a record without a name."""
    rival: Indices
    """The other class that has most of the neighbours' vote; or -1."""
    rival_vote: Floats
    """That class's share of the vote."""
    own_vote: Floats
    """The share of the record's own class."""


def named_neighbours(near: Neighbours, named: Mask) -> Neighbours:
    """Give each named record its nearest named ones, reached through unnamed ones if need be.

    Each unnamed record joins the named one that is nearest by a path. An edge between two such
    territories then links their owners. Unnamed records keep their own neighbours.
    """
    n, k = near.indices.shape
    starts, places = np.nonzero(near.indices >= 0)
    if named.all() or not named.any() or not len(starts):
        return near
    ends = near.indices[starts, places]
    # A sparse graph would drop the edges of length 0 between identical records.
    steps = np.maximum(near.distances[starts, places].astype(float) ** PATH_POWER, 1e-100)
    graph = sparse.csr_array((steps, (starts, ends)), shape=(n, n))
    depth, _, owner = dijkstra(
        graph, False, np.flatnonzero(named), return_predecessors=True, min_only=True
    )
    crossing = (owner[starts] != owner[ends]) & (owner[starts] >= 0)
    starts, ends = starts[crossing], ends[crossing]
    lengths = np.tile(depth[starts] + steps[crossing] + depth[ends], 2) ** (1 / PATH_POWER)
    rows, others = owner[np.r_[starts, ends]].astype(np.int64), owner[np.r_[ends, starts]]
    order = np.lexsort((lengths, rows))
    order = order[np.sort(np.unique((rows * n + others)[order], return_index=True)[1])]
    rank = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    order, rank = order[rank < k], rank[rank < k]
    indices = np.where(named[:, None], -1, near.indices)
    distances = np.where(named[:, None], np.inf, near.distances)
    indices[rows[order], rank], distances[rows[order], rank] = others[order], lengths[order]
    return Neighbours(indices, distances)


def misfits(near: Neighbours, classes: Indices, agree: Mask) -> Misfits:
    """Score each record's class (-1 for none) against those of its neighbours.

    `agree` marks the neighbours whose class is the record's own, or above or below it.
    """
    theirs = np.append(classes, -1)[near.indices]
    named = theirs >= 0
    # A member of the record's own class speaks for it however far away it is.
    reach = np.where(agree, 1.0, _closeness(near, agree))
    votes = named * RANK_DECAY ** (named.cumsum(axis=1) - 1.0) * reach
    own = (votes * agree).sum(axis=1)
    rows, places = np.nonzero(named & ~agree)
    shape = (len(classes), max(int(classes.max()) + 1, 1))
    tally = sparse.csr_array((votes[rows, places], (rows, theirs[rows, places])), shape=shape)
    most = tally.max(axis=1).toarray().ravel()
    rival = np.where(most > 0, np.asarray(tally.argmax(axis=1)).ravel(), -1)
    # One imagined neighbour that has no opinion keeps a single voice from being certain.
    share = most / (votes.sum(axis=1) + RANK_DECAY) * (1 + RANK_DECAY * (1 - RANK_DECAY))
    apart = 1 - own / np.maximum(own + most, RANK_DECAY**3)
    cast = np.maximum(votes.sum(axis=1), RANK_DECAY)
    cohesion = _cohesion(classes, rival, own / cast, most / cast)
    suspicion = (STRAY + (1 - STRAY) * np.sqrt(share)) * apart * cohesion * (classes >= 0)
    return Misfits(suspicion.clip(0, 1), rival, most / cast, own / cast)


def _closeness(near: Neighbours, agree: Mask) -> Floats:
    """Weigh each edge by how usual its length is between a record and the rest of its class."""
    usual = np.sort(np.where(agree, near.distances, np.inf).min(axis=1, initial=np.inf))
    usual = usual[np.isfinite(usual)]
    if not len(usual):
        return np.zeros(agree.shape)
    longer = 1 - np.searchsorted(usual, near.distances) / len(usual)
    return np.minimum(longer / (1 - FAR_QUANTILE), 1) ** 2


def _cohesion(classes: Indices, rival: Indices, at_home: Floats, in_rival: Floats) -> Floats:
    """Return how far the other members of each record's class hold together, away from its rival.

    `at_home` and `in_rival` are each record's shares of votes for its own class and for its rival.
    """

    def of_others(groups: Indices, values: Floats) -> Floats:
        number = np.unique(groups, return_inverse=True)[1]
        return np.bincount(number, values)[number] - values

    others, home = of_others(classes, np.ones(len(classes))), of_others(classes, at_home)
    alongside = of_others(classes * (rival.max() + 2) + rival + 1, in_rival)
    held = home + ELSEWHERE * (others - home - alongside)
    away = 1 - alongside / (others + 1)
    return np.sqrt(((held + UNTESTED**2) / (others + 1)).clip(0)) * away
