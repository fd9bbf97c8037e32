"""Compiled loops that find each sequence's likely relatives through a shared spaced seed.

All places are sorted by their seed. Two places with the same seed make a hit only if the 32
letters around them also agree well. Those letters travel with the place as three bit planes, so
nearly all chance hits are refused, many at a time, without reading the sequences.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros

from ssvq.proximity.alignment.simd.jit import compiled, generated
from ssvq.proximity.alignment.simd.llvm import Memory
from ssvq.proximity.search.band import Array

SPAN = 16
"""The longest seed: 16 letters of four bits fill a machine word."""
WINDOW = 32
KEY_BITS = 20
NO_KEY = 2**KEY_BITS
UNKNOWN = 15
"""The group of letters such as X and N. Runs of them would outvote every true relative."""
PLACES_AT_ONCE = 10_000_000
"""Their entries take 160 MB."""
SCANNED = 2048
HITS = 3
"""A place meets at most SCANNED others and stops at HITS, so a huge family costs linear time."""
LANES = 64
WAYS = 4
TARGET, DIAGONAL, VOTES = range(3)
"""The fields of a poll."""


class Seed(NamedTuple):
    letters: Array
    """For each code, its group in a seed (0 to 15) and, in the high bits, in a window (0 to 7)."""
    shape: int
    """Four set bits for each letter that must agree, the last letter lowest."""
    span: int
    allowed: int
    """How many letters of a window may differ."""


@generated
def _compare(builder: Any, planes: Memory, differing: Memory, close: Memory, *numbers: Any) -> None:
    """Count the letters in which LANES windows differ from one, and flag those with few."""
    stride, own, start, allowed = numbers
    rows = [Memory(builder, planes.start, planes.element, LANES)]
    rows += [rows[0].skip(stride), rows[0].skip(stride).skip(stride)]
    a, b, c = (builder.xor(r.skip(start)[0].value, r.splat(r.number(own)).value) for r in rows)
    kind = ir.FunctionType(a.type, [a.type])
    count = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{LANES}i32")
    counts = builder.call(count, [builder.or_(builder.or_(a, b), c)])
    builder.store(counts, builder.bitcast(differing.start, a.type.as_pointer()), align=1)
    few = builder.icmp_signed("<=", counts, rows[0].splat(allowed).value)
    builder.store(builder.bitcast(few, ir.IntType(LANES)), close.start)


@compiled
def _mix(number: Any, bits: int) -> Any:
    return np.int64(np.uint64(number) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - bits))


@compiled
def _read(codes: Array, seed: Seed, keys: Array) -> int:
    """Put the key of each place's seed in `keys`, and return how many places there are."""
    word = 0
    for at in range(len(codes)):
        word = word << 4 | seed.letters[np.uint32(codes[at])] & 15
        cared = word & seed.shape
        unknown = cared & cared >> 1 & cared >> 2 & cared >> 3 & 0x1111111111111111
        keys[max(at + 1 - seed.span, 0)] = NO_KEY if unknown else _mix(cared, KEY_BITS)
    return len(codes) + 1 - seed.span


@compiled
def _gather(
    codes: Array,
    offsets: Array,
    seed: Seed,
    keys: Array,
    low: int,
    high: int,
    ends: Array,
    entries: Array,
) -> None:
    """One pass of a counting sort, for the keys from `low` to `high`. Moves their `ends` on."""
    reach = (WINDOW + seed.span) // 2
    for record in range(len(offsets) - 1):
        own = codes[offsets[record] : offsets[record + 1]]
        a = b = c = 0
        for ahead in range(_read(own, seed, keys) + reach - 1):
            group = seed.letters[np.uint32(own[ahead])] >> 4 if ahead < len(own) else 0
            a, b, c = a << 1 | group & 1, b << 1 | group >> 1 & 1, c << 1 | group >> 2
            at = ahead + 1 - reach
            if at >= 0 and low <= keys[at] < high:
                row = ends[np.uint64(keys[at])]
                ends[np.uint64(keys[at])] += 1
                entries[row, 0], entries[row, 1], entries[row, 2] = a, b, c
                entries[row, 3] = offsets[record] + at


@compiled
def _count_hits(
    hits: Array, count: int, offsets: Array, owners: Array, seed: Seed, polls: Array
) -> None:
    """Each record has a few slots for its targets; a newcomer may oust the weakest of WAYS."""
    for k in range(count):
        for side in range(2):
            place = hits[k, side]
            record = owners[place >> 6]
            while offsets[record + np.uint32(1)] <= place:
                record += np.uint32(1)
            hits[k, side], hits[k, 3 + side] = record, place - offsets[record]
    groups = polls.shape[1] // WAYS
    for k in range(count):
        record, target, weight = hits[k, 0], hits[k, 1], hits[k, 2]
        first = np.uint64(WAYS * (_mix(target + seed.shape, 16) * groups >> 16))
        slot, least = first, 1 << 30
        for way in range(WAYS):
            here = first + np.uint64(way)
            votes = -1 if polls[record, here, TARGET] == target else polls[record, here, VOTES]
            slot, least = (here, votes) if votes < least else (slot, least)
        diagonal = np.int64(hits[k, 4]) - np.int64(hits[k, 3])
        votes, held = polls[record, slot, VOTES], polls[record, slot, DIAGONAL]
        if least < 0 and abs(diagonal - held) < 24:
            polls[record, slot, VOTES] = min(votes + weight, 1 << 29)
        elif weight > votes and record != target:
            polls[record, slot, TARGET], polls[record, slot, DIAGONAL] = target, diagonal
            polls[record, slot, VOTES] = weight


@compiled
def _join(
    entries: Array, ends: Array, offsets: Array, owners: Array, seed: Seed, polls: Array
) -> None:
    """Compare the places that share a key. Each starts among the others at a point of its own."""
    stride = LANES
    for key in range(len(ends) - 1):
        stride = max(stride, 2 * (ends[key + 1] - ends[key]) + LANES)
    planes = np.empty(4 * stride, np.uint32)
    differing, close = np.empty(LANES, np.uint32), np.empty(1, np.uint64)
    hits, count = np.empty((1024, 5), np.uint32), np.int64(0)
    for key in range(len(ends) - 1):
        size = ends[key + 1] - ends[key]
        if size < 2:
            continue
        bucket = entries[ends[key] : ends[key + 1]]
        for at in range(size):
            for plane in range(4):  # twice over, so that a scan can run past the end
                planes[plane * stride + at] = planes[plane * stride + size + at] = bucket[at, plane]
        for own in range(size):
            start = _mix(bucket[own, 3] + seed.shape, 24) * size >> 24
            stop, enough = start + min(size, SCANNED), count + HITS
            while start < stop and count < enough:
                _compare((planes, differing, close, stride, own, start, seed.allowed))
                found = close[0]
                while found and count < enough:
                    lane = np.int64(trailing_zeros(found))  # type: ignore[call-arg]
                    found &= found - np.uint64(1)
                    hits[count, 0] = bucket[own, 3]
                    hits[count, 1] = planes[np.uint64(3 * stride + start + lane)]
                    hits[count, 2] = (seed.allowed + 1 - differing[lane]) ** 2
                    count += (start + lane < stop) & (hits[count, 0] != hits[count, 1])
                start += LANES
            if count + HITS >= len(hits):
                _count_hits(hits, count, offsets, owners, seed, polls)
                count = np.int64(0)
    _count_hits(hits, count, offsets, owners, seed, polls)


@compiled
def _count_keys(codes: Array, offsets: Array, seed: Seed, keys: Array, sizes: Array) -> None:
    for record in range(len(offsets) - 1):
        for at in range(_read(codes[offsets[record] : offsets[record + 1]], seed, keys)):
            sizes[np.uint64(keys[at])] += 1


def poll(codes: Array, offsets: Array, seed: Seed, slots: int) -> Array:
    """(n, slots, 3): the targets with which each sequence has the best hits; -1 where empty."""
    codes, offsets = (np.require(a, requirements=["C", "W"]) for a in (codes, offsets))
    polls = np.zeros((len(offsets) - 1, slots, 3), np.int32)
    polls[..., TARGET] = -1
    sizes = np.zeros(NO_KEY + 1, np.int64)
    keys = np.empty(np.diff(offsets).max() + 1, np.int64)
    _count_keys(codes, offsets, seed, keys, sizes)
    sizes = sizes[:NO_KEY]
    before = np.cumsum(sizes) - sizes
    # The sequence that holds every 64th place: a small table, from which the rest is a step.
    owners = np.searchsorted(offsets[1:], np.arange(0, len(codes), 64), "right").astype(np.uint32)
    cuts = np.flatnonzero(np.diff(before // PLACES_AT_ONCE, prepend=-1, append=-1))
    for low, high in pairwise(cuts):
        entries = np.empty((sizes[low:high].sum(), 4), np.uint32)
        ends = (before - before[low]).astype(np.uint32)
        _gather(codes, offsets, seed, keys, low, high, ends, entries)
        _join(entries, np.append(0, ends[low:high]).astype(np.int64), offsets, owners, seed, polls)
    return polls
