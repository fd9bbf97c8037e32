"""The chance that a best guess is right, at its own level of the hierarchy and at each above it.

A logistic rule gives it. The rule's weights start from fitted defaults, and move to fit the
project's held-out labels. A class's only label counts as a miss there, which allows for the
classes that nobody has named yet (Good and Turing).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ssvq.core import Floats, Indices, Mask
from ssvq.learn.guided.adapting import adapt
from ssvq.learn.guided.constants import Constants
from ssvq.learn.guided.distances import Ranking

FEATURES = (
    "constant",
    "log odds of the class against its rivals",
    "distance to the prototype in the graph's geometry",
    "log dissimilarity to the prototype's nearest label",
    "share of labels that are alone in their class",
    "share of close neighbours predicted otherwise",
    "supported by homology",
)
_SUREST_SHARE = 1e-3
_PRIOR_LABELS = 5


class Guesses(NamedTuple):
    """All that is known of m best guesses."""

    ranking: Ranking
    shares: Floats
    """(m, s) of the ranked classes."""
    around: Indices
    """(m, few) the labels, or else the guesses, of each record's close neighbours; or -1."""
    supported: Mask

    def of(self, rows: Indices) -> "Guesses":
        """Return the guesses for some of the records."""
        return Guesses(self.ranking.of(rows), *(part[rows] for part in self[1:]))


def lone_share(y: Indices, ancestors: Indices) -> Floats:
    """Return, for each level, the share of labels that are the only one in their class."""
    labels = ancestors[y[y >= 0]]
    lone = [(np.bincount(level[level >= 0]) == 1).sum() for level in labels.T]
    return np.array(lone) / (len(labels) + _PRIOR_LABELS)


def features(guesses: Guesses, ancestors: Indices, up: int, lone: float) -> Floats:
    """Return (m, features) for the class `up` levels above each best guess."""
    ranking, around = guesses.ranking, guesses.around
    node = ancestors[ranking.classes[:, 0], up]
    share = (guesses.shares * lies_within(ranking.classes, node, ancestors)).sum(axis=1)
    dissent = (around >= 0) & ~lies_within(around, node, ancestors)
    columns = [
        np.ones(len(node)),
        logit(share.clip(_SUREST_SHARE, 1 - _SUREST_SHARE)),
        ranking.geometric[:, 0],
        ranking.hits[:, 0],
        np.full(len(node), lone),
        -dissent.mean(axis=1),
        guesses.supported,
    ]
    return np.stack(columns, axis=1)


def lies_within(classes: Indices, node: Indices, ancestors: Indices) -> Mask:
    """Mark which of the (m, k) classes are the row's node, or lie below it."""
    inside = np.zeros(classes.shape, bool)
    for level in ancestors.T:
        inside |= level[classes] == node[:, None]
    return inside & (node >= 0)[:, None]


def adapted(examples: Floats, right: Mask, constants: Constants) -> Floats:
    """Return the rule's weights, given the features of held-out guesses and which were right."""
    options, outcomes = np.stack([examples, 0 * examples], axis=1), np.c_[right, ~right]
    start = np.array(constants.odds)
    return adapt(options, np.ones_like(outcomes), outcomes, start, constants.firmness)


def fit_odds(
    guesses: Guesses, y: Indices, ancestors: Indices, lone: Floats, constants: Constants
) -> Floats:
    """Return (levels, features) weights, from the held-out guesses for the labels `y`."""
    weights = []
    for up in range(ancestors.shape[1]):
        node = ancestors[guesses.ranking.classes[:, 0], up]
        right = lies_within(y[:, None], node, ancestors)[:, 0]
        # A label above the guess says neither that it is right nor that it is wrong.
        tested = (y >= 0) & (node >= 0) & (right | ~lies_within(node[:, None], y, ancestors)[:, 0])
        examples = features(guesses, ancestors, up, lone[up])[tested]
        weights.append(adapted(examples, right[tested], constants))
    return np.array(weights)


def probabilities(guesses: Guesses, ancestors: Indices, lone: Floats, odds: Floats) -> Floats:
    """Return (m, levels) probabilities, which never fall from one level to the next above."""
    levels = [
        expit(features(guesses, ancestors, up, lone[up]) @ weights)
        for up, weights in enumerate(odds)
    ]
    rising = np.maximum.accumulate(np.stack(levels, axis=1), axis=1)
    return np.where(ancestors[guesses.ranking.classes[:, 0]] >= 0, rising, 0).astype(np.float32)
