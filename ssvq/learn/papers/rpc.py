"""The relational prototype classifier (Zhu, Schleif and Hammer, equations 1 and 2).

`y` is (n,) throughout: -1 for unlabelled, else a class in 0..L-1, each of them present.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from ssvq.core import Floats, Indices, Mask, Proximity

STEPS = 250
SLACK = 1.0
"""No coefficient falls below -SLACK / s, so their absolute sum is at most 1 + 2 SLACK."""
_PRIOR_RECORDS = 3
_STEEPNESS = 2.0
_FLOOR = 1e-9
_HALVINGS = 20
_SETTLED = 1e-6


@dataclass(frozen=True)
class Codebook:
    """k prototypes, each a mixture of the same s records."""

    classes: Indices
    """(k,)"""
    support: Indices
    """(s,) record numbers, ascending."""
    weights: Floats
    """(k, s) the coefficients alpha. Each row sums to 1; training may make some negative."""
    spread: Floats
    """(k,) the term alpha' D alpha / 2 of equation 1."""

    def distances(self, to_support: Floats) -> Floats:
        """Equation 1, (m, k), for any m records, given their dissimilarities to the support."""
        return to_support @ self.weights.T - self.spread

    def by_class(self, distances: Floats) -> Floats:
        """From (m, k) distances, the distance to each class's nearest prototype, (m, L)."""
        nearest = [
            distances[:, self.classes == label].min(axis=1)
            for label in range(self.classes.max() + 1)
        ]
        return np.stack(nearest, axis=1)


def prototype_distances(proximity: Proximity, codebook: Codebook, rows: Indices) -> Floats:
    """Equation 1, (len(rows), k)."""
    return codebook.distances(proximity.block(rows, codebook.support))


def class_distances(proximity: Proximity, codebook: Codebook, rows: Indices) -> Floats:
    """Return the distance to each class's nearest prototype, (len(rows), L)."""
    return codebook.by_class(prototype_distances(proximity, codebook, rows))


def distance_ratio(own: Floats, other: Floats) -> Floats:
    """d+ / d-, on which equations 2 and 3 both rest. Always finite and positive.

    On an indefinite matrix equation 1 can give d <= 0. That counts as lying on the prototype:
    it is raised to a tiny share of the larger of the two, and if both are <= 0 the ratio is 1.
    """
    floor = np.maximum(_FLOOR * np.maximum(own, other), np.finfo(float).tiny)
    return np.maximum(own, floor) / np.maximum(other, floor)


def mix(proximity: Proximity, classes: Indices, support: Indices, weights: Floats) -> Codebook:
    """Prototypes with the given coefficients."""
    return Codebook(classes, support, weights, _spread(weights, proximity.block(support, support)))


def first_prototypes(
    proximity: Proximity, y: Indices, landmarks: Indices | None = None
) -> Codebook:
    """One prototype a class, between the mean of its labelled records and that of the support.

    The mean of a few records carries their noise, which puts it far from every other record, so
    its class would lose to larger ones. The fewer they are, the nearer the centre it starts.
    The support is the labelled records and the `landmarks`, whose classes need not be known.
    """
    support = np.flatnonzero(y >= 0)
    if landmarks is not None:
        support = np.union1d(support, landmarks)
    classes = np.arange(y.max() + 1)
    prior = _PRIOR_RECORDS / len(support) if len(classes) > 1 else 0.0
    counts = (y[support] == classes[:, None]) + prior
    return mix(proximity, classes, support, counts / counts.sum(axis=1, keepdims=True))


def add_prototypes(
    proximity: Proximity, codebook: Codebook, records: Indices, classes: Indices
) -> Codebook:
    """Put a further prototype, of the matching class, on each of the records."""
    support = np.union1d(codebook.support, records)
    kept = np.zeros((len(codebook.classes), len(support)))
    kept[:, np.searchsorted(support, codebook.support)] = codebook.weights
    weights = np.vstack([kept, support == records[:, None]])
    return mix(proximity, np.concatenate([codebook.classes, classes]), support, weights)


def train_rpc(
    proximity: Proximity,
    y: Indices,
    start: Codebook | None = None,
    *,
    steps: int = STEPS,
    steepness: float | None = None,
) -> Codebook:
    """Lower the cost of equation 2 on the labelled records, from `start` if it is given.

    Only the support's columns are asked for, so records outside it may be labelled freely.
    No step may raise the cost, and coefficients are bounded, so training cannot diverge
    however indefinite the matrix.

    The sigmoid is taken of `steepness` times the margin. The paper's is 1: nearly a straight
    line where margins are small, as in many dimensions, and then the cheapest solution gives
    every record to the commonest class. The default scales it to the starting margins.
    """
    codebook = first_prototypes(proximity, y) if start is None else start
    if codebook.classes.max() == 0:
        return codebook
    rows = np.flatnonzero(y >= 0)
    cost = _Cost(
        np.asarray(proximity.block(rows, codebook.support), dtype=float),
        np.asarray(proximity.block(codebook.support, codebook.support), dtype=float),
        y[rows, None] == codebook.classes,
    )
    if steepness is None:
        margins = _margins(*cost.winners(codebook.weights)[1])
        steepness = _STEEPNESS / max(float(np.abs(margins).mean()), _FLOOR)
    weights = _descend(replace(cost, steepness=steepness), codebook.weights, steps)
    return replace(codebook, weights=weights, spread=_spread(weights, cost.within))


def _spread(weights: Floats, within: Floats) -> Floats:
    return (weights @ within * weights).sum(axis=1) / 2


def _margins(own: Floats, other: Floats) -> Floats:
    """(d+ - d-) / (d+ + d-)."""
    ratio = distance_ratio(own, other)
    return (ratio - 1) / (ratio + 1)


@dataclass(frozen=True)
class _Cost:
    """Equation 2, as a mean over t labelled records."""

    to_support: Floats
    """(t, s)"""
    within: Floats
    """(s, s)"""
    correct: Mask
    """(t, k) whether the prototype is of the record's class."""
    steepness: float = 1.0

    def winners(self, weights: Floats) -> tuple[Indices, Floats]:
        """Return the nearest correct and wrong prototypes, and d+ and d-; both (2, t)."""
        distances = self.to_support @ weights.T - _spread(weights, self.within)
        sides = np.where([self.correct, ~self.correct], distances, np.inf)
        return sides.argmin(axis=2), sides.min(axis=2)

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """Return the cost, and its derivative by each of the (t, k) distances."""
        (plus, minus), (own, other) = self.winners(weights)
        rows = np.arange(len(own))
        margins = _margins(own, other)
        loss = expit(self.steepness * margins)
        by_log_ratio = self.steepness * loss * (1 - loss) * (1 - margins**2) / (2 * len(rows))
        # The cost is flat where a distance has been raised to the floor.
        sloped = np.minimum(own, other) > _FLOOR * np.maximum(own, other)
        slopes = np.zeros(self.correct.shape)
        slopes[rows, plus] = by_log_ratio / np.where(sloped, own, np.inf)
        slopes[rows, minus] = -by_log_ratio / np.where(sloped, other, np.inf)
        return float(loss.mean()), slopes

    def gradient(self, weights: Floats, slopes: Floats) -> Floats:
        """Return the derivative by the (k, s) coefficients."""
        return slopes.T @ self.to_support - slopes.sum(axis=0)[:, None] * (weights @ self.within)


def _descend(cost: _Cost, weights: Floats, steps: int) -> Floats:
    """Projected gradient descent; the rate grows after a success and halves until the next."""
    value, slopes = cost(weights)
    rate = 1.0
    for _ in range(steps):
        gradient = cost.gradient(weights, slopes)
        for _ in range(_HALVINGS):
            trial = _into_bounds(weights - rate * gradient)
            trial_value, trial_slopes = cost(trial)
            if trial_value <= value:
                break
            rate /= 2
        else:
            break
        gain = value - trial_value
        weights, value, slopes = trial, trial_value, trial_slopes
        if gain < _SETTLED:
            break
        rate *= 1.5
    return weights


def _into_bounds(points: Floats) -> Floats:
    """For each row, the nearest row that sums to 1 with no entry below -SLACK / s."""
    lowest = -SLACK / points.shape[1]
    descending = -np.sort(lowest - points, axis=1)
    shifts = (descending.cumsum(axis=1) - 1 - SLACK) / np.arange(1, points.shape[1] + 1)
    return np.maximum(points - shifts.max(axis=1, keepdims=True), lowest)
