"""The default model: a weighted sum of evidence, with weights that adapt to the labels."""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from ssvq.core import Floats, Indices, Mask
from ssvq.learn.guided.evidence import Clues, Evidence
from ssvq.learn.guided.familiarity import familiarity

WEIGHTS = np.array([1.3, 1.9, 0.6, 0.3, 0.8, 1.3, 0.9, 1.0, 1.3, 0.8, 1.8, 12.0])
"""Where each term's weight starts; docs/reference/method.md lists the terms."""
IMPOSSIBLE = -1e4
"""The score of a class about which there is no evidence at all."""

_FIRMNESS = 20.0
_NEWTON_STEPS = 4
_SLIP = 0.002
_SAMPLE_CELLS = 200_000
_CELLS_AT_ONCE = 100_000

_EVENNESS = 0.1
_LEAST_VARIANCE = 0.05
_WIDEST_OFFSET = 2.0
_OFFSET_STEPS = 12


class Opinion(NamedTuple):
    """For a labelled record, every field is reached without its own label."""

    scores: Floats
    """(n, L) the log probability of each class, if the record is in a labelled class at all."""
    familiar: Floats
    """(n,) the probability that it is."""
    lost: Floats
    """(n,) the chance that a walk on the graph meets no label."""

    @property
    def resembles(self) -> Mask:
        return self.familiar >= 0.5


def weigh_evidence(evidence: Evidence, y: Indices) -> Opinion:
    classes = int(y.max()) + 1
    examples = thin(np.flatnonzero(y >= 0), classes)
    weights = _adapt(evidence(examples), y[examples])
    scores = np.empty((len(y), classes), np.float32)
    familiar, lost = np.empty((2, len(y)), np.float32)
    for rows in bands(scores):
        clues = evidence(rows)
        scores[rows] = _log_probabilities(_sums(weights, clues.terms), clues.possible)
        familiar[rows], lost[rows] = familiarity(evidence, rows, clues), clues.lost
    offsets = _size_offsets(np.exp(scores[thin(np.arange(len(y)), classes)]))
    for rows in bands(scores):
        scores[rows] = _log_probabilities(scores[rows] + offsets, scores[rows] > IMPOSSIBLE)
    return Opinion(scores, familiar, lost)


def thin(rows: Indices, classes: int) -> Indices:
    """Evenly spaced rows, few enough to estimate from quickly."""
    return rows[:: 1 + len(rows) * classes // _SAMPLE_CELLS]


def bands(scores: Floats) -> list[Indices]:
    """All the rows, in parts whose temporaries stay small."""
    return np.array_split(np.arange(len(scores)), 1 + scores.size // _CELLS_AT_ONCE)


def _sums(weights: Floats, terms: Floats) -> Floats:
    return np.tensordot(weights.astype(np.float32), terms, axes=1)


def _log_probabilities(sums: Floats, possible: Mask) -> Floats:
    return np.where(possible, log_softmax(np.where(possible, sums, IMPOSSIBLE), axis=1), IMPOSSIBLE)


def _adapt(clues: Clues, y: Indices) -> Floats:
    """The weights that best predict each label from the others, held near the defaults."""
    usable = clues.possible[np.arange(len(y)), y]
    terms, possible, y = clues.terms[:, usable], clues.possible[usable], y[usable]
    rows = np.arange(len(y))
    weights = WEIGHTS
    for _ in range(_NEWTON_STEPS):
        chances = np.exp(_log_probabilities(_sums(weights, terms), possible))
        centred = terms - (terms * chances).sum(axis=2, keepdims=True)
        # A label that the rest all but rule out is likelier a slip than a lesson.
        heed = chances[rows, y] / (chances[rows, y] + _SLIP)
        gradient = centred[:, rows, y] @ heed - _FIRMNESS * (weights - WEIGHTS)
        scaled = (centred * np.sqrt(chances)).reshape(len(weights), -1)
        curvature = scaled @ scaled.T + _FIRMNESS * np.eye(len(weights))
        weights = weights + np.linalg.solve(curvature, gradient)
    return weights


def _size_offsets(chances: Floats) -> Floats:
    """(L,) offsets that draw the classes' sizes together, as firmly as they already agree.

    Where most classes are of one size, as chromosomes are, an odd one has probably lost records
    for want of a good label. Where sizes differ widely, the offsets vanish.
    """

    def deviations(offsets: Floats) -> Floats:
        odds = np.exp(offsets)
        sizes = np.log1p(odds * ((1 / (chances @ odds + 1e-20)) @ chances))
        return sizes - np.median(sizes)

    offsets = np.zeros(chances.shape[1], np.float32)
    variance = (1.48 * np.median(np.abs(deviations(offsets)))) ** 2
    pull = _EVENNESS / (variance + _LEAST_VARIANCE / len(offsets))
    for _ in range(_OFFSET_STEPS):
        offsets -= (offsets + pull * deviations(offsets)) / (1 + 0.4 * pull)
        offsets = offsets.clip(-_WIDEST_OFFSET, _WIDEST_OFFSET)
    return offsets
