"""A quick test of whether two nucleotide sequences may match on opposite strands.

Aligning both strands of every pair would double the work, though most sets are all one way round.
So the second strand is aligned only where the pair shares a short word on it, and the letters
around that word agree better than they would by chance. The answer depends on the pair alone.
"""

from functools import cache
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, Mask
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.simd.jit import compiled, set_bits

WORD = 7
FLANK = 12
"""Letters compared on each side of a word. At two bits a letter, all fit in one integer."""
CHANCE = 0.05
"""The greatest share of unrelated pairs that is aligned on the second strand too."""
SHORT = 40
"""A shorter sequence has few words to test and costs little, so both its strands are aligned."""
_WORDS = 4**WORD
_WINDOW = 4 ** (WORD + 2 * FLANK) - 1
_WHOLE_WORD = (_WORDS - 1) // 3 << 2 * FLANK
"""The lower bit of each of the word's letters, within a window."""


@compiled
def _read_windows(codes: Any, bases: Any, letters: Any, known: Any) -> int:
    """Store the window around each word of plain bases, and return how many there are.

    `known` has a bit for each letter of the window that is A, C, G or T.
    """
    window = plain = count = 0
    for at in range(len(codes) + FLANK):
        base = bases[codes[at]] if at < len(codes) else 4
        window, plain = (window << 2 | base & 3) & _WINDOW, (plain << 2 | (base < 4)) & _WINDOW
        letters[np.uint64(count)], known[np.uint64(count)] = window, plain
        count += plain & _WHOLE_WORD == _WHOLE_WORD
    return count


@compiled
def _best_windows(
    codes: Any, offsets: Any, bases: Any, queries: Any, targets: Any, jobs: Any, room: int, out: Any
) -> None:
    """Find the most equal letters around a shared word, for each pair of each job.

    A job (q0, q1, t0, t1) is queries[q0:q1] against targets[t0:t1], and goes to `out` row by row.
    The queries' words are chained in a table, which each target's words then look up.
    """
    newest, held = np.full(_WORDS, -1, np.int32), np.empty((room, 4), np.int64)
    letters, known = np.empty(room, np.int64), np.empty(room, np.int64)
    found, written = np.empty(room, np.uint32), 0
    for q0, q1, t0, t1 in jobs:
        count = 0
        for q in range(q0, q1):
            own = codes[offsets[queries[q]] : offsets[queries[q] + 1]]
            row = written + (q - q0) * (t1 - t0)
            for at in range(_read_windows(own, bases, letters, known)):
                word = letters[at] >> 2 * FLANK & _WORDS - 1
                last = newest[word]
                # A run of one repeat is held once, or two such runs would take quadratic time.
                if last < 0 or (held[last, 0], held[last, 3]) != (letters[at], row):
                    held[count, 0], held[count, 1] = letters[at], known[at]
                    held[count, 2], held[count, 3] = last, row
                    newest[word] = count
                    count += 1
        for t in range(t0, t1):
            own, shared = codes[offsets[targets[t]] : offsets[targets[t] + 1]], 0
            for at in range(_read_windows(own, bases, letters, known)):
                found[np.uint64(shared)] = at
                shared += newest[np.uint64(letters[at] >> 2 * FLANK & _WORDS - 1)] >= 0
            for at in found[:shared]:
                entry = newest[np.uint64(letters[at] >> 2 * FLANK & _WORDS - 1)]
                while entry >= 0:
                    other = np.uint64(entry)
                    differing = letters[at] ^ held[other, 0]
                    same = known[at] & held[other, 1] & ~(differing | differing >> 1)
                    place = np.uint64(held[other, 3] + t - t0)
                    out[place] = max(out[place], set_bits(same))
                    entry = held[other, 2]
        for entry in range(count):
            newest[held[entry, 0] >> 2 * FLANK & _WORDS - 1] = -1
        written += (q1 - q0) * (t1 - t0)


@cache
def _largest_pairs() -> NDArray[np.float64]:
    """For each number of equal letters, the most cells in which chance seldom reaches it."""
    trials = 2 * FLANK
    exactly = [comb(trials, k) * 3 ** (trials - k) / 4**trials for k in range(trials + 1)]
    at_least = np.cumsum(exactly[::-1])[::-1]
    return np.append(np.full(WORD, -1), CHANCE * _WORDS / at_least)


def _equal_letters(encoded: Encoded, queries: Indices, targets: Indices, jobs: Indices) -> Indices:
    stranded, lengths = encoded.stranded, encoded.lengths
    bases = np.full(encoded.letters, 4)
    bases[encoded.matrix.encode("ACGT")] = range(4)
    q0, q1, t0, t1 = jobs.T
    ends = np.append(0, lengths[queries].cumsum())
    room = max((ends[q1] - ends[q0]).max(), lengths[targets].max()) + 1
    out = np.zeros((q1 - q0) @ (t1 - t0), np.uint8)
    reverse = queries.astype(np.int64) + len(encoded)
    _best_windows(*stranded.arrays, bases, reverse, targets.astype(np.int64), jobs, room, out)
    return out


def _passes(equal: Indices, first: Indices, second: Indices) -> Mask:
    """Judge the best windows of sequences with these lengths."""
    return (first * second <= _largest_pairs()[equal]) | (np.minimum(first, second) < SHORT)


def opposite_in_tile(encoded: Encoded, rows: Indices, cols: Indices) -> Mask:
    """Mark the pairs of a row and a column whose opposite strands are worth aligning."""
    equal = _equal_letters(encoded, rows, cols, np.array([[0, len(rows), 0, len(cols)]], np.int64))
    lengths = encoded.lengths
    return _passes(equal.reshape(len(rows), len(cols)), lengths[rows, None], lengths[cols])


def opposite_in_pairs(encoded: Encoded, first: Indices, second: Indices) -> Mask:
    """Mark the listed pairs whose opposite strands are worth aligning. Group them by `first`."""
    cuts = np.flatnonzero(np.diff(first, prepend=-1, append=-1))
    runs = np.arange(len(cuts))
    jobs = np.column_stack([runs[:-1], runs[1:], cuts[:-1], cuts[1:]]).astype(np.int64)
    equal = _equal_letters(encoded, first[cuts[:-1]], second, jobs)
    return _passes(equal, encoded.lengths[first], encoded.lengths[second])
