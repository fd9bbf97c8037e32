"""Questions drawn at random from a class's predictions, which alone can show sure ones wrong.

Every record has a fixed random turn, and a class's records are tested in turn. The labels that
come before the class's first unlabelled record are therefore a fair sample, whoever chose them.
"""

import numpy as np

from ssvq.core import Floats, Indices, Mask


def turns(askable: Mask, labelled: Mask, seed: int) -> Floats:
    """Give each record its turn; infinite for one that will never be asked about."""
    drawn = np.random.default_rng([seed, 1]).random(len(askable))
    return np.where(askable | labelled, drawn, np.inf)


def done(guessed: Indices, turn: Floats, labelled: Mask) -> Mask:
    """Mark the labels that tested their held-out guess. `guessed` is -1 outside the tests."""
    waiting, next_turn = (guessed >= 0) & ~labelled, np.full(guessed.max() + 2, np.inf)
    np.minimum.at(next_turn, guessed[waiting], turn[waiting])
    return labelled & (guessed >= 0) & (turn < next_turn[guessed])


def due(guessed: Indices, turn: Floats, y: Indices, count: int) -> Indices:
    """Choose the next tests, from the classes that have the most predictions for each label."""
    waiting = np.flatnonzero((guessed >= 0) & (y < 0) & np.isfinite(turn))
    waiting = waiting[np.lexsort((turn[waiting], guessed[waiting]))]
    classes = guessed[waiting]
    ahead = np.arange(len(waiting)) - np.searchsorted(classes, classes)
    labels = np.bincount(y[y >= 0], minlength=guessed.max() + 1)[classes] + ahead
    return waiting[np.argsort(labels / np.bincount(classes)[classes], kind="stable")[:count]]
