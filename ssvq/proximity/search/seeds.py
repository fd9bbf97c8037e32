"""Sorting every place of some sequences by the spaced seed that starts there.

The 32 letters around a place travel with it as three bit planes, so that two places can be
compared without reading their sequences.
"""

from typing import Any, NamedTuple

import numpy as np

from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.simd.jit import compiled
from ssvq.proximity.search.band import Array

SPAN = 16
"""The longest seed: 16 letters of four bits fill a machine word."""
WINDOW = 32
KEY_BITS = 20
NO_KEY = 2**KEY_BITS
UNKNOWN = 15
"""The group of letters such as X and N. Runs of them would outvote every true relative."""


class Seed(NamedTuple):
    """What two places must share to make a hit."""

    letters: Array
    """For each code, its group in a seed (0 to 15) and, in the high bits, in a window (0 to 7)."""
    shape: int
    """Four set bits for each letter that must agree, the last letter lowest."""
    span: int
    allowed: int
    """How many letters of a window may differ."""
    fewest: int
    """Closer windows count at only a sample of the places. Close relatives have hits to spare,
    which would take most of the time, and crowd out those of remote ones."""
    hits: int
    """A place stops looking once it has this many hits."""


@compiled
def mix(number: Any, bits: int) -> Any:
    """Hash a number to this many bits."""
    return np.int64(np.uint64(number) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - bits))


@compiled
def _read(codes: Array, seed: Seed, keys: Array) -> int:
    """Put the key of each place's seed in `keys`, and return how many places there are."""
    word = 0
    for at in range(len(codes)):
        word = word << 4 | seed.letters[np.uint32(codes[at])] & 15
        cared = word & seed.shape
        unknown = cared & cared >> 1 & cared >> 2 & cared >> 3 & 0x1111111111111111
        keys[max(at + 1 - seed.span, 0)] = NO_KEY if unknown else mix(cared, KEY_BITS)
    return len(codes) + 1 - seed.span


@compiled
def _count_keys(codes: Array, offsets: Array, seed: Seed, keys: Array, sizes: Array) -> None:
    for record in range(len(offsets) - 1):
        for at in range(_read(codes[offsets[record] : offsets[record + 1]], seed, keys)):
            sizes[np.uint64(keys[at])] += 1


@compiled
def _gather(
    codes: Array, offsets: Array, seed: Seed, keys: Array, wanted: Array, ends: Array, out: Array
) -> None:
    """Do one pass of a counting sort, for the wanted keys. Their `ends` move on as it goes."""
    reach = (WINDOW + seed.span) // 2
    found = np.empty((len(keys), 5), np.uint32)
    for record in range(len(offsets) - 1):
        own = codes[offsets[record] : offsets[record + 1]]
        a = b = c = count = 0
        for ahead in range(_read(own, seed, keys) + reach - 1):
            group = seed.letters[np.uint32(own[ahead])] >> 4 if ahead < len(own) else 0
            a, b, c = a << 1 | group & 1, b << 1 | group >> 1 & 1, c << 1 | group >> 2
            at = ahead + 1 - reach
            if at >= 0:
                key, k = np.uint64(keys[np.uint64(at)]), np.uint64(count)
                found[k, 0], found[k, 1], found[k, 2] = a, b, c
                found[k, 3], found[k, 4] = offsets[record] + at, key
                count += wanted[key]
        # Apart from the reading, these scattered writes can all be under way at once.
        for entry in range(count):
            row = ends[found[entry, 4]]
            ends[found[entry, 4]] += 1
            for field in range(4):
                out[row, field] = found[entry, field]


class Places(NamedTuple):
    """Some places of a set of sequences, sorted by their seed's key."""

    entries: Array
    """For each place, the three planes of its window and its number in the whole text."""
    starts: Array
    """The entries of the k-th wanted key run from starts[k] to starts[k + 1]."""
    offsets: Array
    owners: Array
    """The sequence that holds every 64th place. From there, any place's owner is a short step."""


class Text:
    """A set of sequences, and how many of its places have each key."""

    def __init__(self, encoded: Encoded, seed: Seed) -> None:
        codes, offsets = encoded.arrays
        self._reading = codes, offsets, seed, np.empty(encoded.lengths.max(initial=0) + 1, np.int64)
        self.sizes = np.zeros(NO_KEY + 1, np.uint32)
        _count_keys(*self._reading, self.sizes)
        self.sizes[NO_KEY], self._entries = 0, np.empty((0, 4), np.uint32)
        every_64th = np.arange(0, len(codes), 64)
        self._owners = offsets, np.searchsorted(offsets[1:], every_64th, "right").astype(np.uint32)

    def places(self, keys: Array) -> Places:
        """Sort the places with these keys. The result serves until the next call."""
        starts = np.append(0, np.cumsum(self.sizes[keys], dtype=np.int64))
        wanted, ends = np.zeros(NO_KEY + 1, np.uint8), np.empty(NO_KEY + 1, np.uint32)
        wanted[keys], ends[keys] = 1, starts[:-1]
        if len(self._entries) < starts[-1]:  # kept from pass to pass, as fresh memory is slow
            self._entries = np.empty((starts[-1] + starts[-1] // 20, 4), np.uint32)
        _gather(*self._reading, wanted, ends, self._entries)
        return Places(self._entries, starts, *self._owners)
