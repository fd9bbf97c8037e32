"""SC-RPC in the graph's geometry: start prototypes, train them, and grow more from set B.

`y` is (n,) throughout: a class for each labelled or hinted record, and else -1. `trust` is the
weight of each one's word.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from ssvq.core import Floats, Indices, Progress
from ssvq.learn.guided.constants import Constants
from ssvq.learn.guided.distances import Mixtures, Ranking, Shortlist, hold_out, rank, shortlist
from ssvq.learn.guided.geometry import lengths
from ssvq.learn.guided.hits import Hits
from ssvq.learn.guided.strangeness import calibration_scores, conformal, is_doubtful
from ssvq.learn.papers.scrpc import IMPROVE, SMALLEST_B

STAGE = "Training prototypes"
_ROUNDS = 2
_STEPS = 10
_FOLDS, _MOST_FOLDED = 4, 1000
_RIVALS = 5
_MOST_EXAMPLES = 2000
_MOST_UNLABELLED = 10_000
_B_LEVEL = 0.1


def spaced(rows: Indices, most: int) -> Indices:
    """Return at most `most` evenly spaced rows. Rows come shuffled, so that is a fair sample."""
    return rows[:: 1 + (len(rows) - 1) // most] if len(rows) else rows


@dataclass(frozen=True)
class Learner:
    """All that training reads."""

    points: Floats
    hits: Hits
    y: Indices
    trust: Floats
    named: int
    """The number of classes that people have named. The others have only hints."""
    constants: Constants

    def learn(self, progress: Progress) -> tuple[Mixtures, Shortlist]:
        """Return the trained prototypes, and each record's list of them without its own label.

        Training on a label also moves the coefficients of its rivals. With few labels that
        matters, so each is then scored by prototypes that were trained without its fold.
        """
        mixtures, weight = self._grow(progress), self.constants.hit_weight
        start, labelled = self._means(mixtures.owner), np.flatnonzero(self.y >= 0)
        found = shortlist(self.points, self.hits, mixtures, weight)
        found = hold_out(found, np.arange(len(self.y)), mixtures)
        for fold in range(_FOLDS if len(labelled) <= _MOST_FOLDED else 0):
            rows = labelled[fold::_FOLDS]
            without = self._trained(start, rows)
            own = shortlist(self.points[rows], self.hits.of(rows), without, weight)
            for whole, part in zip(found, hold_out(own, rows, without), strict=True):
                whole[rows] = part
        return mixtures, found

    def _grow(self, progress: Progress) -> Mixtures:
        """Run Algorithm 1, and return the trained prototypes."""
        unlabelled = spaced(np.flatnonzero(self.y < 0), _MOST_UNLABELLED)
        labelled, floor = spaced(np.flatnonzero(self.y >= 0), _MOST_EXAMPLES), self.constants.floor
        mixtures = self._trained(self._means(self._clades()))
        for done in range(_ROUNDS if len(unlabelled) >= SMALLEST_B else 0):
            progress(STAGE, done / _ROUNDS)
            held_out = self._ranked(labelled, mixtures)
            scores = calibration_scores(held_out, self.y[labelled], self.y, floor)
            p = conformal(self._ranked(unlabelled, mixtures), scores, floor)[0]
            owner = self._grown(mixtures, unlabelled[is_doubtful(p, len(scores), _B_LEVEL)])
            if owner.max() == mixtures.owner.max():
                break
            grown = self._trained(self._means(owner))
            before, after = (
                np.mean(ranking.classes[:, 0] == self.y[labelled])
                for ranking in (held_out, self._ranked(labelled, grown))
            )
            # As in Algorithm 1, new prototypes stay only if the labels are classified better.
            if after <= before + IMPROVE:
                break
            mixtures = grown
        return mixtures

    def _ranked(self, rows: Indices, mixtures: Mixtures) -> Ranking:
        weight = self.constants.hit_weight
        found = shortlist(self.points[rows], self.hits.of(rows), mixtures, weight)
        offsets = np.zeros(self.y.max() + 1)
        return rank(hold_out(found, rows, mixtures), mixtures.classes, weight, offsets, self.named)

    def _clades(self) -> Indices:
        """Give each label a prototype: one for each separate clade of a class."""
        owner, left = np.full(len(self.y), -1), np.flatnonzero(self.y >= 0)
        while len(left):
            classes, points = np.unique(self.y[left], return_inverse=True)[1], self.points[left]
            sums = _by_group(classes, np.arange(len(left)), self.trust[left], len(left)) @ points
            centres = best_of_each(classes, np.einsum("ij,ij->i", points, sums[classes]))
            joins = np.einsum("ij,ij->i", points, points[centres[classes]]) >= self.constants.clade
            joins[centres] = True
            owner[left[joins]] = owner.max() + 1 + classes[joins]
            left = left[~joins]
        return owner

    def _means(self, owner: Indices) -> Mixtures:
        """Put each prototype at the mean of its labels."""
        labelled = np.flatnonzero(owner >= 0)
        owners, trust = owner[labelled], self.trust[labelled]
        shares = trust / np.bincount(owners, trust)[owners]
        classes = np.zeros(owners.max() + 1, int)
        classes[owners] = self.y[labelled]
        weights = _by_group(owners, labelled, shares, len(owner))
        return Mixtures.of(classes, owner, weights, self.points)

    def _trained(self, mixtures: Mixtures, left_out: Indices | None = None) -> Mixtures:
        """Lower the cost of equation 2 by gradient steps, keeping prototypes at unit length."""
        constants = self.constants
        rows: Indices = np.flatnonzero((self.y >= 0) & (self.y < self.named))
        rows = spaced(rows if left_out is None else np.setdiff1d(rows, left_out), _MOST_EXAMPLES)
        points = self.points[rows]
        found = shortlist(points, self.hits.of(rows), mixtures, 0.0)
        nearest = np.argsort(np.where(found.prototypes < 0, np.inf, -found.cosines), axis=1)
        listed = np.c_[
            mixtures.owner[rows], np.take_along_axis(found.prototypes, nearest[:, :_RIVALS], axis=1)
        ]
        usable = (listed >= 0) & (mixtures.classes[listed] < self.named)
        listed = np.where(usable, listed, listed[:, :1])
        correct = mixtures.classes[listed] == self.y[rows, None]
        rivalled = ~correct.all(axis=1)
        if not rivalled.any():
            return mixtures
        rows, points, listed, correct = (a[rivalled] for a in (rows, points, listed, correct))
        moving, places = np.unique(listed, return_inverse=True)
        vectors, at = mixtures.vectors[moving], np.arange(len(rows))
        # Each prototype stays a multiple of its start, plus a mixture of the examples.
        kept, added = np.ones(len(moving), np.float32), np.zeros(listed.shape, np.float32)
        for _ in range(_STEPS):
            distances = 2 + constants.floor - 2 * (vectors[places] @ points[:, :, None])[..., 0]
            plus = np.where(correct, distances, np.inf).argmin(axis=1)
            minus = np.where(correct, np.inf, distances).argmin(axis=1)
            own, other = distances[at, plus], distances[at, minus]
            loss = expit(constants.steepness * (own - other) / (own + other))
            slope = self.trust[rows] * 4 * loss * (1 - loss) / (own + other) ** 2
            step = np.zeros_like(added)
            step[at, plus], step[at, minus] = slope * other, -slope * own
            step *= (
                constants.rate / np.bincount(places.ravel(), np.abs(step).ravel()).clip(1)[places]
            )
            stay = (1 - np.bincount(places.ravel(), step.ravel())).astype(np.float32)
            towards = _by_group(places.ravel(), at.repeat(listed.shape[1]), step.ravel(), len(at))
            vectors = stay[:, None] * vectors + towards @ points
            scale = 1 / lengths(vectors)
            vectors *= scale[:, None]
            kept, added = kept * stay * scale, (added * stay[places] + step) * scale[places]
        factors = np.ones(len(mixtures.classes), np.float32)
        factors[moving] = kept
        entries = added.ravel(), (listed.ravel(), rows.repeat(listed.shape[1]))
        weights = sparse.diags_array(factors) @ mixtures.weights
        weights += sparse.csr_array(entries, weights.shape)
        return Mixtures.of(mixtures.classes, mixtures.owner, weights, self.points)

    def _grown(self, mixtures: Mixtures, b: Indices) -> Indices:
        """Split off new prototypes where records of set B lie near a label but not its prototype.

        As in Algorithm 1, it takes five such records, and the nearest label gives the class.
        """
        owner = mixtures.owner.copy()
        b = b[self.hits.indices[b, 0] >= 0]
        near = self.hits.indices[b, :_RIVALS]
        cosines = np.where(near >= 0, (self.points[near] @ self.points[b, :, None])[..., 0], -1)
        label = near[np.arange(len(b)), cosines.argmax(axis=1)]
        to_prototype = np.einsum("ij,ij->i", self.points[b], mixtures.vectors[owner[label]])
        gains = 1 - cosines.max(axis=1) < self.constants.growth * (1 - to_prototype)
        votes = np.bincount(label[gains], minlength=len(owner))
        seeds = np.flatnonzero(votes >= SMALLEST_B)
        seeds = seeds[best_of_each(np.unique(owner[seeds], return_inverse=True)[1], votes[seeds])]
        for seed in seeds:
            members = np.flatnonzero(owner == owner[seed])
            leaves = self.points[members] @ (self.points[seed] - mixtures.vectors[owner[seed]]) > 0
            if leaves.any() and not leaves.all():
                owner[members[leaves]] = owner.max() + 1
        return owner


def _by_group(groups: Indices, columns: Indices, values: Floats, width: int) -> sparse.csr_array:
    """Return a matrix with a row for each group, which sums its members with these weights."""
    return sparse.csr_array(
        (values.astype(np.float32), (groups, columns)), (groups.max() + 1, width)
    )


def best_of_each(groups: Indices, values: Floats | Indices) -> Indices:
    """Return the place of the highest value in each of the groups 0, 1, 2 and so on."""
    order = np.lexsort((-values, groups))
    return order[np.diff(groups[order], prepend=-1) > 0]
