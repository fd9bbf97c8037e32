"""Each sequence's most promising partners so far, and the partners that those suggest.

Among n sequences, partner n + j is the reverse complement of sequence j. A pair's diagonal says
that letter x of the sequence faces letter x + diagonal of its partner.
"""

from typing import NamedTuple

import numpy as np

from ssvq.proximity.alignment.simd.jit import compiled
from ssvq.proximity.search.band import BAND, Array
from ssvq.proximity.search.polls import DIAGONAL, TARGET, VOTES

FOLLOWED = 24
"""Suggestions come from this many of a list's best entries."""


class Shortlists(NamedTuple):
    """All (n, length), nearest first, ties by target. Unused entries have target -1."""

    targets: Array
    distances: Array
    diagonals: Array
    rounds: Array
    """When each entry came in, or last improved."""
    promising: Array
    """Whether the quick score is beyond what chance commonly gives."""

    @classmethod
    def empty(cls, size: int, length: int) -> "Shortlists":
        """Return lists with no entries."""
        shape = size, length
        targets, distances = np.full(shape, -1, np.int32), np.full(shape, np.inf, np.float32)
        return cls(targets, distances, *(np.zeros(shape, t) for t in (np.int32, np.int8, np.bool_)))


@compiled
def offer(
    lists: Shortlists, lengths: Array, pairs: Array, distances: Array, good: Array, round_: int
) -> None:
    """Enter rows of (sequence, partner, diagonal) on both sides. Their order changes nothing."""
    targets, known, diagonals, rounds, promising = lists
    size, last = len(targets), targets.shape[1] - 1
    for k in range(2 * len(pairs)):
        own, target, diagonal = pairs[k >> 1, 0], pairs[k >> 1, 1], np.int64(pairs[k >> 1, 2])
        if k & 1 and target < size:
            own, target, diagonal = target, own, -diagonal
        elif k & 1:
            diagonal += lengths[own] - lengths[target - size]
            own, target = target - size, own + size
        distance, at = distances[k >> 1], last
        if distance > known[own, last]:
            continue
        for place in range(last):
            at = min(at, place if targets[own, place] == target else last)
        if (distance, target, diagonal) >= (known[own, at], targets[own, at], diagonals[own, at]):
            continue
        while at and (distance, target) < (known[own, at - 1], targets[own, at - 1]):
            targets[own, at], known[own, at] = targets[own, at - 1], known[own, at - 1]
            diagonals[own, at], rounds[own, at] = diagonals[own, at - 1], rounds[own, at - 1]
            promising[own, at] = promising[own, at - 1]
            at -= 1
        targets[own, at], known[own, at] = target, distance
        diagonals[own, at], rounds[own, at], promising[own, at] = diagonal, round_, good[k >> 1]


@compiled
def nominate(lists: Shortlists, polls: Array, pairs: Array) -> int:
    """Fill `pairs` with the polls' entries that the lists lack, and return their number.

    Where two sequences name each other, only the first does so here.
    """
    size, count = len(polls), 0
    for own in range(size):
        for slot in range(polls.shape[1]):
            target, diagonal = polls[own, slot, TARGET], polls[own, slot, DIAGONAL]
            if not polls[own, slot, VOTES] or target in (own, own + size):
                continue
            known = False
            for at in range(lists.targets.shape[1]):
                near = abs(lists.diagonals[own, at] - diagonal) < BAND // 4
                known |= (lists.targets[own, at] == target) & near
            if target < own and not known:
                for at in range(polls.shape[1]):
                    known |= polls[target, at, TARGET] == own
            if not known:
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = own, target, diagonal
                count += 1
    return count


@compiled
def suggest(lists: Shortlists, lengths: Array, round_: int, most: int, pairs: Array) -> int:
    """Find neighbours' neighbours (Dong, Charikar and Li 2011) through this round's entries.

    Only promising entries are followed. Fills `pairs` with up to `most` rows for each sequence,
    and returns their number.
    """
    targets, _, diagonals, rounds, promising = lists
    size, count = len(targets), 0
    seen_by = np.full(2 * size + 1, -1, np.int32)
    for own in range(size):
        seen_by[own] = seen_by[own + size] = own
        for target in targets[own]:
            seen_by[target] = own
        enough = count + most
        for ranks in range(2 * FOLLOWED - 1):
            for first in range(max(0, ranks + 1 - FOLLOWED), min(ranks + 1, FOLLOWED)):
                if count == enough:
                    break
                if not promising[own, first]:
                    continue
                via, second = targets[own, first], ranks - first
                turned = via >= size
                via -= size * turned
                if (
                    not promising[via, second]
                    or max(rounds[own, first], rounds[via, second]) != round_
                ):
                    continue
                target, onward = targets[via, second], np.int64(diagonals[via, second])
                if turned:
                    onward = lengths[target % size] - lengths[via] - onward
                    target = (target + size) % (2 * size)
                if seen_by[target] != own:
                    seen_by[target] = own
                    pairs[count, 0], pairs[count, 1] = own, target
                    pairs[count, 2] = diagonals[own, first] + onward
                    count += 1
    return count
