"""A relevance for each column, learnt from labels, and how far held-out labels bear it out."""

from typing import NamedTuple

import numpy as np

from ssvq.core import Floats, Indices
from ssvq.learn.columns.residues import OTHER, Codes, differences, weighted_distances

LEAST_LABELS = 20
FOLDS = 5
COLUMNS = 48
"""At most this many columns get a relevance."""
SHARES = (0.5, 0.85)
"""The weights on offer for the learnt distance. The rest is the usual dissimilarity's."""
LEAST_Z = 2.0
"""The held-out gain, in standard errors, from which columns are used."""
LEAST_GAIN = 0.05
"""A smaller gain in mean reciprocal rank is not worth a new graph, however sure."""

_POWER = 2
_SOFTNESS = 1 / 8
_STEPS, _STEP, _PULL = 20, 0.2, 0.3
_CLASSMATES, _RIVALS = 8, 32


class Relevances(NamedTuple):
    """What m labelled rows teach about an alignment's columns."""

    weights: Floats
    """(FOLDS + 1, columns): learnt without each fold, and last from every label."""
    folds: Indices
    """(m,) the fold of each labelled row."""
    share: float
    """The weight that held-out labels give the learnt distance."""


def contrast(codes: Codes, y: Indices) -> Floats:
    """Say for each column how much less classmates differ in it than rows do in general."""
    count, width = codes.shape
    table, offsets = differences(), np.arange(width) * (OTHER + 1)

    def total(rows: Codes) -> Floats:
        seen = np.bincount((rows + offsets).ravel(), minlength=width * (OTHER + 1))
        counts = seen.reshape(width, -1).astype(np.float32)
        return ((counts @ table) * counts).sum(axis=1)

    overall, within, paired = total(codes) / max(count * (count - 1), 1), np.zeros(width), 0
    classes, sizes = np.unique(y, return_counts=True)
    for number, size in zip(classes[sizes > 1], sizes[sizes > 1], strict=True):
        within += total(codes[y == number]) / (size - 1)
        paired += size
    # A column that varies much differs much by chance too.
    return (overall - within / max(paired, 1)) / np.sqrt(overall + 0.05)


def learn_weights(codes: Codes, y: Indices) -> Floats:
    """Return a relevance for each column. They sum to 1, or are all 0 if no column is of use.

    They start from `contrast`. Then, as in relevance LVQ (Hammer and Villmann 2002), gradient
    steps bring each row nearer to its classmates than to its rivals; the cost is that of
    neighbourhood components analysis (Goldberger et al. 2004).
    """
    gains = contrast(codes, y)
    used = np.argsort(-gains, kind="stable")[: min(COLUMNS, np.count_nonzero(gains > 1e-6))]
    weights = np.zeros(len(gains), np.float32)
    if len(used):
        start = gains[used] ** _POWER
        weights[used] = _refine(codes[:, used], y, (start / start.sum()).astype(np.float32))
    return weights


def _refine(codes: Codes, y: Indices, start: Floats) -> Floats:
    same = y[:, None] == y
    rows = np.flatnonzero(same.sum(axis=1) > 1)
    distances = weighted_distances(codes[rows], codes, start)
    distances[np.arange(len(rows)), rows] = np.inf
    partners, real = [], []
    for wanted, count in ((same[rows], _CLASSMATES), (~same[rows], _RIVALS)):
        among = np.where(wanted, distances, np.inf)
        partners.append(np.argsort(among, axis=1, kind="stable")[:, :count])
        real.append(np.isfinite(np.take_along_axis(among, partners[-1], axis=1)))
    others, present = np.hstack(partners), np.hstack(real)
    classmate = y[others] == y[rows, None]
    apart = differences()[codes[rows, None], codes[others]].reshape(-1, len(start))

    logs = first = np.log(start / _SOFTNESS + 1e-9)
    squares = np.zeros_like(start)
    for step in range(1, _STEPS + 1):
        found = np.where(present, (apart @ np.exp(logs)).reshape(others.shape), np.inf)
        chosen = np.exp(found.min(axis=1, keepdims=True, initial=1e9) - found)
        chosen /= chosen.sum(axis=1, keepdims=True)
        right = (chosen * classmate).sum(axis=1, keepdims=True)
        # The 0.1 bounds the pull of a label that no weights can explain, which may be wrong.
        slope = (chosen * (right - classmate) / (right + 0.1)).ravel() @ apart * np.exp(logs)
        slope -= _PULL * (logs - first)
        squares = 0.8 * squares + 0.2 * slope**2
        logs = logs + _STEP * slope / (np.sqrt(squares / (1 - 0.8**step)) + 1)
    return np.exp(logs) / np.exp(logs).sum()


def reciprocal_ranks(distances: Floats, y: Indices) -> Floats:
    """Return 1 / the rank of the nearest classmate, for each row that has one. Ties count half."""
    same = y[:, None] == y
    mates = np.where(same & ~np.eye(len(y), dtype=bool), distances, np.inf).min(axis=1)[:, None]
    ahead = ((distances < mates) & ~same).sum(axis=1) + ((distances == mates) & ~same).sum(1) / 2
    return 1 / (1 + ahead[same.sum(axis=1) > 1])


def teachable(y: Indices) -> bool:
    """Say whether there are enough labels, and enough with a classmate, to learn and to test."""
    sizes = np.bincount(y)
    paired = sizes[sizes > 1]
    return len(y) >= LEAST_LABELS and len(paired) > 1 and paired.sum() >= LEAST_LABELS // 2


def learn_relevances(codes: Codes, y: Indices) -> Relevances | None:
    """Learn the columns of labelled rows; or return None unless held-out labels gain by it.

    Each row looks for a classmate under weights learnt without its fold. That must go clearly
    better than with every column weighted alike.
    """
    if not teachable(y):
        return None
    folds = np.empty(len(y), int)
    folds[np.argsort(y, kind="stable")] = np.arange(len(y)) % FOLDS
    weights = [learn_weights(codes[folds != fold], y[folds != fold]) for fold in range(FOLDS)]
    if not all(fold.any() for fold in weights):
        return None
    learnt = np.empty((len(y), len(y)), np.float32)
    for fold, without in enumerate(weights):
        learnt[folds == fold] = weighted_distances(codes[folds == fold], codes, without)
    varied = (codes != codes[0]).any(axis=0)
    plain = weighted_distances(codes, codes, varied / varied.sum())
    before = reciprocal_ranks(plain, y)
    mixes = (s * learnt / learnt.mean() + (1 - s) * plain / plain.mean() for s in SHARES)
    gains = np.array([reciprocal_ranks(mix, y) - before for mix in mixes])
    means, errors = gains.mean(axis=1), gains.std(axis=1) / np.sqrt(len(before))
    best = means.argmax()
    if means[best] <= max(LEAST_Z * errors[best], LEAST_GAIN):
        return None
    # Unlabelled records have closer relatives than labels do, and so more to be misled by them.
    # Take the largest share that is not clearly worse than the best.
    share = SHARES[np.flatnonzero(means >= means[best] - errors[best])[-1]]
    return Relevances(np.array([*weights, learn_weights(codes, y)]), folds, share)
