"""The queue: which record's label would teach the most."""

import numpy as np

from ssvq.core import Floats, Indices, Mask, Reason
from ssvq.learn.guided.anchors import Spread
from ssvq.learn.guided.field import Field
from ssvq.learn.guided.weights import Opinion

_PICKS = 30
_FEWEST_CANDIDATES = 20
_MOST_CANDIDATES = 160
_CELLS = 1_200_000
_FOCUS = 1.5
_TORN = 0.75
_EXPLORATION = 5
_LEAST_EXPLORATION = 0.3


def doubts(opinion: Opinion, y: Indices) -> Floats:
    """The chance that each prediction is wrong.

    While many classes have a single label, more are still to be found (Good and Turing), so
    records that walks do not connect to a label are in doubt however clear their best class.
    """
    counts = np.bincount(y[y >= 0])
    exploring = min(1, _EXPLORATION * (counts == 1).sum() / counts.sum())
    known = 1 - max(exploring, _LEAST_EXPLORATION) * (1 - opinion.familiar)
    right = np.exp(opinion.scores.max(axis=1)) * known * (1 - exploring * opinion.lost)
    return np.where(y >= 0, 0, 1 - right)


def rank_questions(
    field: Field, spread: Spread, doubt: Floats, askable: Mask, in_set_b: Mask, seed: int
) -> Indices:
    """Every askable record, set B first."""
    # The power keeps a slight doubt about many records from outweighing a real one.
    stakes = doubt.clip(0).astype(np.float32) ** _FOCUS
    # Drawing in proportion to the stakes spreads the order over every doubtful region. The
    # draws are the same at every retrain, so the candidates change little.
    waits = np.random.default_rng(seed).exponential(size=len(stakes)) / (stakes + 1e-12)
    order = np.lexsort((waits, ~in_set_b))
    order = order[askable[order]]
    candidates = order[: np.clip(_CELLS // len(stakes), _FEWEST_CANDIDATES, _MOST_CANDIDATES)]
    if not len(candidates):
        return order
    covariances = field.candidates(candidates) - spread.explained(candidates)
    picks = _pick(covariances, candidates, stakes, in_set_b)
    return np.concatenate([picks, order[~np.isin(order, picks)]])


def _pick(covariances: Floats, candidates: Indices, stakes: Floats, in_set_b: Mask) -> Indices:
    """Greedily, the candidate that would settle the most, given the picks before it."""
    places = np.arange(len(candidates))
    least = 1e-3 * np.abs(covariances[places, candidates]) + 1e-20
    waiting = np.ones(len(candidates), dtype=bool)
    picks = []
    for _ in range(min(_PICKS, len(candidates))):
        variances = np.maximum(covariances[places, candidates], least)
        gains = covariances @ stakes / variances * stakes[candidates]
        best = np.lexsort((-gains, ~in_set_b[candidates], ~waiting))[0]
        picks.append(best)
        waiting[best] = False
        share = covariances[best] / variances[best]
        covariances -= np.outer(covariances[:, candidates[best]], share)
        stakes *= 1 - np.clip(share, 0, 1)
    return candidates[picks]


def reasons(opinion: Opinion) -> Indices:
    """Why each record would be asked about."""
    torn = np.exp(opinion.scores.max(axis=1)) < _TORN
    return np.select(
        [~opinion.resembles, torn], [Reason.UNLIKE, Reason.BETWEEN], Reason.REPRESENTATIVE
    )
