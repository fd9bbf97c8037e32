"""The default model's evidence for each class, from the graph and from the prototypes.

A labelled record's evidence leaves out its own label, so it can be used to weigh and calibrate.
Dissimilarities are in the field's unit throughout.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ssvq.core import Floats, Indices, Mask, Proximity
from ssvq.learn.guided.anchors import Anchors
from ssvq.learn.guided.field import Field
from ssvq.learn.guided.hits import find_hits

_HALF_TRUSTED = 0.05
_LEAST_SHARE = 0.01
_CHANCE = 3.0
_LEAST_SCATTER = 0.03
_QUORUM = 8
_FAR = 1e20
_CHANCE_SAMPLE = 256
_LEVEL_SAMPLE = 2000


class Clues(NamedTuple):
    terms: Floats
    """(terms, rows, L), in the order of `guided.WEIGHTS`."""
    possible: Mask
    """(rows, L) False for a class whose only label is the row's own."""
    lost: Floats
    """(rows,) the chance that a walk on the graph meets no label."""
    lead: Floats
    """(rows,) how much nearer the nearest class is than the second."""
    nearest: Floats
    """(rows,) how far the nearest anchor is from the row's surroundings."""


class Evidence:
    def __init__(self, proximity: Proximity, field: Field, anchors: Anchors, y: Indices) -> None:
        self.field, self._anchors = field, anchors
        self.usually_lost = float(1 - anchors.sharp.masses.sum())
        self._counts = np.bincount(anchors.classes).astype(np.float32)
        self._starts = np.searchsorted(anchors.classes, np.arange(len(self._counts)))
        self._profiles = field.profiles(proximity, anchors.records)
        # Some anchors, such as short peptides, are fairly near to everything.
        sample = self._profiles[:, :: 1 + len(y) // _LEVEL_SAMPLE]
        self._levels, distant = np.quantile(sample, [0.5, 0.9], axis=1).astype(np.float32)
        self.hits = find_hits(proximity, field, anchors, self._levels)
        self.distant = float(np.median(distant))
        """How far apart unrelated records are, even where most are of one family."""
        within = proximity.block(anchors.records, anchors.records) / field.unit
        self._to_own = (within * (anchors.classes[:, None] == anchors.classes)).sum(axis=1)
        self._within = np.add.reduceat(self._to_own, self._starts).astype(np.float32)

        labelled = np.flatnonzero(y >= 0)
        ones = np.ones(len(labelled), np.float32)
        labels = sparse.csr_array((ones, (labelled, y[labelled])), (len(y), len(self._counts)))
        self._votes = field.steps @ labels
        rows, places = np.nonzero(field.neighbours.distances == 0)
        pairs = (rows, field.neighbours.indices[rows, places])
        twins = sparse.csr_array((np.ones(len(rows), np.float32), pairs), (len(y), len(y)))
        self._twins = twins @ labels

    def __call__(self, rows: Indices) -> Clues:
        pools = self._anchors.pool_of[rows]
        own = np.flatnonzero(pools >= 0)
        pools, classes = pools[own], self._anchors.classes[pools[own]]
        counts = np.tile(self._counts, (len(rows), 1))
        counts[own, classes] -= 1
        possible, counts = counts > 0, np.maximum(counts, 1)

        reach = (self._anchors.sharp.arrivals(rows)[0] * possible).sum(axis=1, keepdims=True)
        trust = reach / (reach + _HALF_TRUSTED)
        # Huang and Kecman's repair: a class gains nothing from merely having many labels.
        arrivals, masses = self._anchors.blurred.arrivals(rows)
        shares = possible * arrivals / (masses + 0.1 / len(self.field))
        shares /= shares.sum(axis=1, keepdims=True) + 1e-6
        votes, twins = self._votes[rows].toarray(), self._twins[rows].toarray()

        profiles = np.ascontiguousarray(self._profiles[:, rows].T)
        excess = profiles - self._levels
        sample = excess[:, :: 1 + len(self._levels) // _CHANCE_SAMPLE]
        chance = _middle(sample)
        scatter = _middle(np.abs(sample - chance)) + _LEAST_SCATTER

        # Equation 1 for the mean of each class's anchors, less the row's own. Its second term
        # is halved: in full it lets a scattered class win records that are near to nothing.
        within = np.tile(self._within, (len(rows), 1))
        within[own, classes] -= 2 * self._to_own[pools]
        spread = within / (4 * counts**2)

        def to_prototypes(values: Floats) -> Floats:
            values[own, pools] = 0
            means = np.add.reduceat(values, self._starts, axis=1) / counts
            return np.where(possible, means - spread, _FAR)

        distances, prototype = to_prototypes(profiles), to_prototypes(excess)
        excess[own, pools] = profiles[own, pools] = _FAR
        nearest = np.minimum.reduceat(excess, self._starts, axis=1)
        hit = _beyond_chance((chance - nearest) / scatter)
        terms = [
            trust * np.log(shares + _LEAST_SHARE),
            trust * shares,
            trust * hit,
            trust * np.log(counts),
            (1 - trust) * hit,
            (1 - trust) * _beyond_chance((chance - prototype) / scatter),
            (trust - 1) * _behind(nearest / scatter),
            (trust - 1) * _behind(2 * distances),
            # The more of the neighbours are labelled, the more their vote is worth.
            votes * (1 + _QUORUM * votes.sum(axis=1, keepdims=True) ** 2),
            trust * -_behind(np.minimum(self.hits.by_class[rows], _FAR) / scatter),
            (reach.clip(max=1) - 1) * _behind(2 * distances),
            twins / np.maximum(twins.sum(axis=1, keepdims=True), 1),
        ]
        # A labelled neighbour is met at the first step, whichever pool it is in.
        lost = (1 - reach[:, 0]).clip(0, 1 - votes.sum(axis=1).clip(max=1))
        return Clues(
            np.array(terms, dtype=np.float32), possible, lost, _lead(nearest), profiles.min(axis=1)
        )


def _middle(values: Floats) -> Floats:
    """Each row's upper median, as a column."""
    half = values.shape[1] // 2
    return np.sort(values, axis=1)[:, half : half + 1]


def _beyond_chance(deviations: Floats) -> Floats:
    """Near zero up to a few deviations, then growing slowly."""
    over = np.maximum(deviations - _CHANCE, -30)
    return np.log1p(np.maximum(over, np.log1p(np.exp(np.minimum(over, 30)))))


def _behind(costs: Floats) -> Floats:
    """The log of how far each class trails the row's best."""
    return np.log1p(costs - costs.min(axis=1, keepdims=True))


def _lead(excess: Floats) -> Floats:
    """With no second class, an anchor's usual distance, which is an excess of 0, stands in."""
    padded = np.pad(excess, ((0, 0), (0, 1)), constant_values=_FAR)
    first, second = np.partition(padded, 1, axis=1)[:, :2].T
    return np.maximum(np.where(second < _FAR, second, 0) - first, 0)
