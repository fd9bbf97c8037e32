"""Proposing a profile's gathering threshold."""

import math

import numpy as np

from ssvq.core import Floats, Mask

LOWEST = 20.0
"""Bits. Below this, one genome's proteins are likely to hold a match by chance."""
MISS_COST = 30
"""Leaving out one member is as bad as letting in this many records of other classes."""


def propose_threshold(members: Floats, outsiders: Floats, rivals: Mask) -> float:
    """Return the bit score, to a tenth, that best separates a class from other classes.

    It lies halfway between the weakest member that it keeps and the next outsider below, or
    `LOWEST` if there is none. Weak members are given up only to keep out many rivals.

    Parameters
    ----------
    members, outsiders
        Bit scores, NaN where the profile finds nothing.
    rivals
        The outsiders that belong to another class. The rest have no label, and may be members.
    """
    members = np.sort(members[members > LOWEST])
    if not len(members):
        return LOWEST
    others = np.sort(outsiders[rivals & ~np.isnan(outsiders)])
    let_in = len(others) - np.searchsorted(others, members)
    weakest = members[np.argmin(MISS_COST * np.searchsorted(members, members) + let_in)]
    below = outsiders[outsiders < weakest].max(initial=LOWEST)
    return math.floor(5 * (weakest + below)) / 10
