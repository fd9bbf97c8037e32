"""What the project's own labels decide: weights that predict held-out labels, and class offsets."""

import numpy as np

from ssvq.core import Floats, Indices
from ssvq.learn.guided.constants import Constants
from ssvq.learn.guided.distances import UNRELATED, Ranking, Shortlist

_HIT_FACTORS = 2.0 ** np.arange(-2, 12)
_SOFTNESS_FACTORS = 2.0 ** np.arange(-9, 1.5, 0.5)
_STEEPEST = 32
_PRIOR = 3
_MOST_EXAMPLES = 2000
_OFFSET_STEPS = 12
_WIDEST_OFFSET = 2.0
_SLIP = 0.01
"""The share of labels that are taken to be mistakes, which bounds the sway of any one."""


def term_weights(
    held_out: Shortlist, classes: Indices, own: Indices, constants: Constants
) -> tuple[float, float]:
    """Return the softness and the hit weight that best give held-out labels their `own` classes.

    Misses count most, and the likelihood settles what they leave open. A prior holds both
    near their defaults, so it takes many labels to move them far.
    """
    listed = np.append(classes, -1)[held_out.prototypes]
    rows = np.flatnonzero((listed == own[:, None]).any(axis=1))[:_MOST_EXAMPLES]
    held_out, listed = held_out.of(rows), listed[rows]
    right = np.c_[listed == own[rows, None], np.zeros(len(rows), bool)]
    geometric = np.where(listed >= 0, held_out.geometric, np.inf)
    geometric = np.c_[geometric, np.full(len(rows), UNRELATED)].astype(np.float32)
    hits = np.c_[held_out.hits, held_out.beyond]
    trials = []
    for factor in _HIT_FACTORS:
        distances = geometric + np.float32(factor * constants.hit_weight) * hits
        behind = distances - distances.min(axis=1, keepdims=True)
        missed = (~right[np.arange(len(rows)), behind.argmin(axis=1)]).sum()
        for softer in _SOFTNESS_FACTORS[_SOFTNESS_FACTORS * factor < _STEEPEST]:
            odds = np.exp(np.float32(-softer * constants.softness) * behind)
            loss = -np.log((odds * right).sum(axis=1) / odds.sum(axis=1) + _SLIP).sum()
            prior = (
                _PRIOR
                * constants.firmness
                * (np.log1p(np.log(factor) ** 2) + np.log1p(np.log(softer) ** 2))
            )
            trials.append((missed + loss / 4 + prior, softer, factor))
    _, softer, factor = min(trials)
    return float(softer * constants.softness), float(factor * constants.hit_weight)


def size_offsets(ranking: Ranking, count: int, softness: float, evenness: float) -> Floats:
    """Return distances to add to each class, which draw the classes' sizes together.

    Where most records are in classes of one size, as chromosomes are, an odd class has probably
    won or lost records through an untypical label. Where sizes differ widely, the offsets vanish.
    """
    shares, classes = ranking.shares(softness), ranking.classes.clip(0)

    def log_sizes(log_odds: Floats) -> Floats:
        odds = shares * np.exp(log_odds).astype(np.float32)[classes]
        odds /= odds.sum(axis=1, keepdims=True) + 1e-20
        return np.log1p(np.bincount(classes.ravel(), odds.ravel(), count))

    log_odds = np.zeros(count)
    sizes = log_sizes(log_odds)
    usual = float(np.quantile(sizes, 0.5, weights=np.exp(sizes), method="inverted_cdf"))
    # Both the records' classes and the classes themselves must mostly be near the usual size.
    deviations = np.abs(sizes - usual)
    spread = 1.48 * max(np.average(deviations, weights=np.exp(sizes)), np.median(deviations))
    pull = evenness * (1 - 2 / max(count, 2)) / (spread**2 + np.exp(-usual))
    for _ in range(_OFFSET_STEPS):
        log_odds -= (log_odds + pull * (log_sizes(log_odds) - usual)) / (1 + 0.4 * pull)
        log_odds = log_odds.clip(-_WIDEST_OFFSET, _WIDEST_OFFSET)
    return (log_odds.max() - log_odds) / softness
