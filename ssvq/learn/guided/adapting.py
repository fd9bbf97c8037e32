"""What the project's own labels decide: weights that predict held-out labels, and class offsets."""

import numpy as np
from scipy.special import softmax

from ssvq.core import Floats, Indices, Mask
from ssvq.learn.guided.constants import Constants
from ssvq.learn.guided.distances import UNRELATED, Ranking, Shortlist

_NEWTON_STEPS = 8
_OFFSET_STEPS = 12
_WIDEST_OFFSET = 2.0
_CHANGE = 0.15
"""The share of a term's weight that counts as one step away from its default."""
_SLIP = 0.002
"""The share of labels that are taken to be mistakes, which bounds the sway of any one."""


def adapt(
    features: Floats, scores: Floats, right: Mask, weights: Floats, firmness: float
) -> Floats:
    """Fit the coefficients of a softmax over each example's options, held near zero.

    Parameters
    ----------
    features
        (examples, options, coefficients).
    scores, right
        (examples, options): each option's score before any change, and whether it is right.
    weights
        (examples,) how much each counts.
    firmness
        The precision of a Gaussian prior.
    """
    count = features.shape[2]
    found = np.zeros(count)
    for _ in range(_NEWTON_STEPS):
        chances = softmax(scores + features @ found, axis=1)
        centred = features - np.einsum("eo,eow->ew", chances, features)[:, None]
        wanted = chances * right
        wanted *= (weights / (wanted.sum(axis=1) + _SLIP))[:, None]
        gradient = np.einsum("eo,eow->w", wanted, centred) - firmness * found
        scaled = (centred * np.sqrt(chances * weights[:, None])[..., None]).reshape(-1, count)
        step = np.linalg.solve(scaled.T @ scaled + firmness * np.eye(count), gradient)
        found += step / max(1, np.abs(step).max())
    return found


def term_weights(
    held_out: Shortlist, classes: Indices, own: Indices, constants: Constants
) -> tuple[float, float]:
    """Return the softness and the hit weight that best give held-out labels their `own` classes."""
    listed = np.append(classes, -1)[held_out.prototypes]
    right = np.c_[listed == own[:, None], np.zeros(len(own), bool)]
    geometric = np.c_[held_out.geometric, np.full(len(own), UNRELATED)]
    hits = constants.hit_weight * np.c_[held_out.hits, held_out.beyond]
    terms = -constants.softness * np.stack([geometric, hits], axis=2)
    scores = np.where(np.c_[listed >= 0, np.ones(len(own), bool)], terms.sum(axis=2), -np.inf)
    found = adapt(_CHANGE * terms, scores, right, right.any(axis=1), constants.firmness)
    first, second = (1 + _CHANGE * found).clip(_CHANGE**2)
    return float(constants.softness * first), float(constants.hit_weight * second / first)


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

    def median(values: Floats) -> float:
        return float(np.quantile(values, 0.5, weights=np.exp(sizes), method="inverted_cdf"))

    log_odds = np.zeros(count)
    sizes = log_sizes(log_odds)
    usual = median(sizes)
    # Both the typical record's class and the typical class must be near the usual size.
    spread = 1.48 * max(median(np.abs(sizes - usual)), float(np.median(np.abs(sizes - usual))))
    pull = evenness * (1 - 2 / max(count, 2)) / (spread**2 + np.exp(-usual))
    for _ in range(_OFFSET_STEPS):
        log_odds -= (log_odds + pull * (log_sizes(log_odds) - usual)) / (1 + 0.4 * pull)
        log_odds = log_odds.clip(-_WIDEST_OFFSET, _WIDEST_OFFSET)
    return (log_odds.max() - log_odds) / softness
