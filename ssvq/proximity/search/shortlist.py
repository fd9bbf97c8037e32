"""Each sequence's most promising partners so far, and the partners that those suggest."""

from typing import NamedTuple

import numpy as np

from ssvq.proximity.alignment.simd.jit import compiled
from ssvq.proximity.search.band import Array

FOLLOWED = 24
"""Suggestions come from this many of a list's best entries."""


class Shortlists(NamedTuple):
    """All (n, length), nearest first, ties by target. Unused entries have target -1."""

    targets: Array
    distances: Array
    diagonals: Array
    rounds: Array
    """When each entry came in, or last improved."""

    @classmethod
    def empty(cls, size: int, length: int) -> "Shortlists":
        shape = size, length
        targets, distances = np.full(shape, -1, np.int32), np.full(shape, np.inf, np.float32)
        return cls(targets, distances, np.zeros(shape, np.int32), np.zeros(shape, np.int8))


@compiled
def offer(lists: Shortlists, pairs: Array, distances: Array, round_: int) -> None:
    """Enter rows of (first, second, diagonal) on both sides. Their order makes no difference."""
    targets, known, diagonals, rounds = lists
    last = targets.shape[1] - 1
    for k in range(2 * len(pairs)):
        side, distance = k & 1, distances[k >> 1]
        own, target = pairs[k >> 1, side], pairs[k >> 1, 1 - side]
        if distance > known[own, last]:
            continue
        diagonal, at = pairs[k >> 1, 2] * (1 - 2 * side), last
        for place in range(last):
            at = min(at, place if targets[own, place] == target else last)
        if (distance, target, diagonal) >= (known[own, at], targets[own, at], diagonals[own, at]):
            continue
        while at and (distance, target) < (known[own, at - 1], targets[own, at - 1]):
            targets[own, at], known[own, at] = targets[own, at - 1], known[own, at - 1]
            diagonals[own, at], rounds[own, at] = diagonals[own, at - 1], rounds[own, at - 1]
            at -= 1
        targets[own, at], known[own, at] = target, distance
        diagonals[own, at], rounds[own, at] = diagonal, round_


@compiled
def suggest(lists: Shortlists, round_: int, most: int, pairs: Array) -> int:
    """Neighbours' neighbours (Dong, Charikar and Li 2011), reached by an entry of this round.

    Fills `pairs` with up to `most` rows for each sequence, and returns their number.
    """
    targets, _, diagonals, rounds = lists
    seen_by = np.full(len(targets) + 1, -1, np.int32)
    count = 0
    for own in range(len(targets)):
        seen_by[own] = seen_by[-1] = own
        for target in targets[own]:
            seen_by[target] = own
        enough = count + most
        for ranks in range(2 * FOLLOWED - 1):
            for first in range(max(0, ranks + 1 - FOLLOWED), min(ranks + 1, FOLLOWED)):
                via, second = targets[own, first], ranks - first
                if via < 0 or count == enough:
                    break
                target = targets[via, second]
                if (
                    seen_by[target] != own
                    and max(rounds[own, first], rounds[via, second]) == round_
                ):
                    seen_by[target] = own
                    pairs[count, 0], pairs[count, 1] = own, target
                    pairs[count, 2] = diagonals[own, first] + diagonals[via, second]
                    count += 1
    return count
