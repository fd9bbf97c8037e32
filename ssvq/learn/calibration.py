"""What held-out scores say: p-values, and labels that the rest disagree with.

`scores` is (n, L) throughout, a labelled record's row being reached without its own label.
"""

import numpy as np
from scipy.special import expit, softmax

from ssvq.core import Floats, Indices, Mask
from ssvq.learn.guided.weights import IMPOSSIBLE, bands, thin
from ssvq.learn.papers.conformal import own_scores, p_values, set_b

_STRATA = np.log([0.5, 0.9])
_PLAUSIBLE = 0.25
_MOST_UNNAMED = 0.1
_ALLOWANCE = 5


def best_class(scores: Floats) -> Indices:
    return np.where(scores.max(axis=1) > IMPOSSIBLE, scores.argmax(axis=1), -1)


def _plausibility(chances: Floats) -> Floats:
    """The least p-value of a class, so that a real rival shows however few errors were seen."""
    return _PLAUSIBLE * np.sqrt(chances)


def _testable(scores: Floats, y: Indices) -> tuple[Indices, Floats]:
    """The labelled records whose class is known without them, and their scores for it."""
    own = own_scores(scores, y)
    return np.flatnonzero(y >= 0)[own > IMPOSSIBLE], own[own > IMPOSSIBLE]


def plain_p_values(scores: Floats, y: Indices) -> Floats:
    """The paper's p-values, for any scores."""
    return p_values(-_testable(scores, y)[1], -scores)


def stratified_p_values(chances: Floats, y: Indices) -> Floats:
    """P-values for log probabilities: the share of true classes that are as unlikely.

    The queue picks hard records, so each stratum of sureness counts by its share of all the
    records, not of the labels. The model's own probabilities count as one more label in each,
    and so serve before any class has two. One standard error is added, as a curator draws
    only one set of labels.
    """
    strata = np.searchsorted(_STRATA, chances.max(axis=1))
    tested, own = _testable(chances, y)
    sample = thin(np.flatnonzero((y < 0) | (y >= 0).all()), chances.shape[1])
    grid = np.union1d(own, np.float32(np.r_[IMPOSSIBLE, -np.geomspace(1e-6, 50, 500)]))
    estimate, variance = np.zeros((2, len(grid)))
    for stratum, count in zip(*np.unique(strata[sample], return_counts=True), strict=True):
        rows = chances[sample[strata[sample] == stratum]]
        places = np.searchsorted(grid, rows.ravel(), side="right") - 1
        expected = np.bincount(places, softmax(rows, axis=1).ravel(), len(grid)).cumsum() / count
        seen = np.sort(own[strata[tested] == stratum])
        below = (np.searchsorted(seen, grid, side="right") + expected.clip(max=1)) / (len(seen) + 1)
        estimate += count / len(sample) * below
        variance += (count / len(sample)) ** 2 * below * (1 - below) / (len(seen) + 1)
    shares = np.maximum.accumulate(estimate + np.sqrt(variance)).clip(max=1)
    # Good and Turing: classes with one label betray classes with none, which every set misses.
    unnamed = min(1 - len(tested) / (y >= 0).sum(), _MOST_UNNAMED)
    curve = (1 - (1 - shares) ** (1 + _ALLOWANCE * unnamed)).astype(np.float32)
    p = np.empty_like(chances)
    for rows in bands(chances):
        plausible = _plausibility(np.exp(chances[rows]))
        p[rows] = np.maximum(
            curve[np.searchsorted(grid, chances[rows], side="right") - 1], plausible
        )
    return p


def reconcile(p: Floats, scores: Floats, called: Mask, familiar: Floats, y: Indices) -> None:
    """Make the p-values agree with the call, in place. No row's order of classes changes.

    A given label has p-value 1, and a call is in its own 90% prediction set. A record with no
    call has low credibility, and is in set B.
    """
    rows = np.flatnonzero(called)
    least = np.where(y[rows] >= 0, 1, _PLAUSIBLE / 2)
    best = scores.argmax(axis=1)[rows]
    p[rows, best] = np.maximum(p[rows, best], least)
    most = np.where(called, 1, np.minimum(familiar, 0.5) / 2)
    p *= (most / np.maximum(p.max(axis=1), most))[:, None]
    # A class that nobody has named is a rival too, and the runner-up stands in for it.
    rivalled = (y < 0) & (_plausibility(1 - familiar) >= 1 / p.shape[1])
    rows = np.flatnonzero((~called | rivalled) & ~set_b(p))
    if len(rows):
        runner_up = np.argsort(-scores[rows], axis=1, kind="stable")[:, 1]
        # The margin survives rounding to the digits that are exported.
        p[rows, runner_up] = np.minimum(1 / p.shape[1] + 1e-5, p[rows].max(axis=1))


def suspicion(scores: Floats, familiar: Floats, y: Indices) -> Floats:
    """The chance that a labelled record is in a known class, and in its best rival, not its own."""
    labelled = np.flatnonzero(y >= 0)
    others = scores[labelled]
    others[np.arange(len(labelled)), y[labelled]] = IMPOSSIBLE
    rival = others.max(axis=1)
    result = np.zeros(len(y))
    result[labelled] = (rival > IMPOSSIBLE) * expit(rival - own_scores(scores, y))
    return result * familiar
