"""Which best guesses become labels: those with support, as far as the error rate allows."""

from typing import NamedTuple

import numpy as np

from ssvq.core import Floats, Indices, Mask
from ssvq.core.support import NoCall, Support

_THRESHOLDS = 46
_LEAF_ERRORS = 3
"""In a hierarchy, no call's chance of error is over this many times the error rate."""


class CallOptions(NamedTuple):
    """What each of m records could be called: its best guess, then each class above that."""

    classes: Indices
    """(m, levels), padded with -1."""
    probability: Floats
    """(m, levels)"""
    cautious: Floats
    """(m, levels) the lower figures from which the calls' errors are added up."""
    support: Support
    error_rate: float

    def level(self, threshold: float) -> Indices:
        """Return the deepest level that can be called for each record; or -1."""
        no_call, second, near_identical = self.support
        allowed = np.tile((no_call == NoCall.NONE)[:, None], self.classes.shape[1])
        # A match too weak for the class still shows homology, which is enough for those above.
        allowed[:, 1:] |= (no_call == NoCall.WEAK)[:, None]
        passing = self.probability >= threshold
        # A fall-back must meet the error rate on its own.
        passing[:, 1:] &= self.probability[:, 1:] >= 1 - self.error_rate
        passing[:, 0] |= near_identical
        passing &= allowed & (self.classes >= 0) & (second < 0)[:, None]
        return np.where(passing.any(axis=1), passing.argmax(axis=1), -1)

    def call(self, threshold: float) -> tuple[Indices, Indices]:
        """Return each record's called class, or -1; and the `NoCall` that says why not."""
        level, support = self.level(threshold), self.support
        call = np.where(level >= 0, self.classes[np.arange(len(level)), level], -1)
        reasons = np.select(
            [level >= 0, support.second >= 0, support.no_call != NoCall.NONE],
            [NoCall.NONE, NoCall.TWO_CLASSES, support.no_call],
            NoCall.UNSURE,
        )
        return call, reasons


def least_called(options: CallOptions, counted: Mask) -> float:
    """Return the lowest probability at which the counted calls are expected to meet the rate.

    It is never under one half, unless the rate is over that: a great many sure calls must not pay
    for some that are probably wrong. In a hierarchy it is higher, as there is a class to fall
    back to.
    """
    error_rate = options.error_rate
    least = min(0.5, 1 - error_rate)
    if options.classes.shape[1] > 1:
        least = max(least, 1 - _LEAF_ERRORS * error_rate)
    for threshold in np.linspace(least, 1 - error_rate / 2, _THRESHOLDS):
        level = options.level(threshold)
        rows = np.flatnonzero(counted & (level >= 0))
        if (1 - options.cautious[rows, level[rows]]).sum() <= error_rate * len(rows):
            break
    return float(threshold)
