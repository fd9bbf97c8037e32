"""Finding each sequence's likely relatives through shared seeds.

Two places with the same seed make a hit only if the letters around them also agree well, which
refuses nearly all chance hits, many at a time. Hits are votes in each sequence's poll of targets.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros

from ssvq.core.neighbours import nearest_listed
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.simd.jit import compiled, generated, set_bits
from ssvq.proximity.alignment.simd.llvm import Memory
from ssvq.proximity.search.band import Array
from ssvq.proximity.search.seeds import WINDOW, Places, Seed, Text, mix
from ssvq.proximity.workers.pool import runs

FEW_PLACES, PASSES, PLACES_AT_ONCE = 2_000_000, 3, 20_000_000
"""All but a small text is sorted in `PASSES` parts, or in more to keep each within 320 MB."""
SCANNED = 2048
"""A place meets at most this many others, so that a huge family costs linear time."""
LANES, BLOCKS = 64, 8
"""A place meets this many others at once, and this many such blocks before any hit is counted."""
CLOSE_BITS = 3
"""One place in 2 ** CLOSE_BITS counts its closest hits too."""
WAYS = 4
TARGET, DIAGONAL, VOTES = range(3)
"""The fields of a poll."""


@generated
def _compare(builder: Any, planes: Memory, close: Memory, own: Memory, *numbers: Any) -> None:
    """Flag the windows, in blocks from `start` on, that differ from `own` in a few letters.

    close[b] takes a bit for each window of block b, and close[BLOCKS] one for each block with any.
    """
    stride, start, blocks, fewest, allowed = numbers
    rows = [Memory(builder, planes.skip(start).start, planes.element, LANES)]
    rows += [rows[0].skip(stride), rows[0].skip(stride).skip(stride)]
    wanted = [rows[0].splat(own.number(k)) for k in range(3)]
    floor, room = rows[0].splat(fewest).value, rows[0].splat(builder.sub(allowed, fewest)).value
    kind, bits = ir.FunctionType(rows[0].type, [rows[0].type]), ir.IntType(LANES)
    count = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{LANES}i32")
    summary = cgutils.alloca_once_value(builder, bits(0))
    with cgutils.for_range(builder, blocks) as loop:
        theirs = (row.row(loop.index, 1)[0].value for row in rows)
        a, b, c = (builder.xor(x, y.value) for x, y in zip(theirs, wanted, strict=True))
        differing = builder.call(count, [builder.or_(builder.or_(a, b), c)])
        few = builder.bitcast(
            builder.icmp_unsigned("<=", builder.sub(differing, floor), room), bits
        )
        builder.store(few, close.skip(loop.index).start)
        some = builder.zext(builder.icmp_unsigned("!=", few, bits(0)), bits)
        builder.store(builder.or_(builder.load(summary), builder.shl(some, loop.index)), summary)
    builder.store(builder.load(summary), close.skip(BLOCKS).start)


@compiled
def _locate(hits: Array, count: int, side: int, places: Places) -> None:
    """Turn one side of the hits from places in the text into sequences and places in those."""
    offsets = places.offsets
    for k in range(count):
        place = hits[k, side]
        record = places.owners[place >> 6]
        while offsets[record + np.uint32(1)] <= place:
            record += np.uint32(1)
        hits[k, side], hits[k, 3 + side] = record, place - offsets[record]


@compiled
def _vote(hits: Array, count: int, within: bool, seed: Seed, polls: Array) -> None:
    """Count the hits in the polls. A new target may oust the weakest of WAYS slots."""
    groups = polls.shape[1] // WAYS
    for turn in range(count << within):
        k, side = turn >> within, turn & within
        record, target, weight = hits[k, side], hits[k, 1 - side], hits[k, 2]
        first = np.uint64(WAYS * (mix(target + seed.shape, 16) * groups >> 16))
        slot, least = first, 1 << 30
        for way in range(WAYS):
            here = first + np.uint64(way)
            votes = -1 if polls[record, here, TARGET] == target else polls[record, here, VOTES]
            slot, least = (here, votes) if votes < least else (slot, least)
        diagonal = np.int64(hits[k, 4 - side]) - np.int64(hits[k, 3 + side])
        votes, held = polls[record, slot, VOTES], polls[record, slot, DIAGONAL]
        if least < 0 and abs(diagonal - held) < 24:
            polls[record, slot, VOTES] = min(votes + weight, 1 << 29)
        elif weight > votes and not (within and record == target):
            polls[record, slot, TARGET], polls[record, slot, DIAGONAL] = target, diagonal
            polls[record, slot, VOTES] = weight


@compiled
def _count_hits(
    hits: Array,
    count: int,
    queries: Places,
    targets: Places,
    within: bool,
    seed: Seed,
    polls: Array,
) -> None:
    _locate(hits, count, 0, queries)
    _locate(hits, count, 1, targets)
    _vote(hits, count, within, seed, polls)


@compiled
def _shuffle(bucket: Array, seed: Seed) -> None:
    for at in range(1, len(bucket)):
        other = mix(bucket[at, 3] + seed.shape, 24) * (at + 1) >> 24
        for field in range(4):
            bucket[at, field], bucket[other, field] = bucket[other, field], bucket[at, field]


@compiled
def _join(queries: Places, targets: Places, within: bool, seed: Seed, polls: Array) -> None:
    """Compare the places that share a key.

    `within` one set, they stand shuffled in a ring, each meets the half that follows it, and a hit
    counts for both. Otherwise a query starts among the targets at a point set by its own letters.
    """
    stride = LANES
    for key in range(len(targets.starts) - 1):
        stride = max(stride, 2 * (targets.starts[key + 1] - targets.starts[key]) + LANES)
    planes, close = np.empty(4 * stride, np.uint32), np.empty(BLOCKS + 1, np.uint64)
    hits, count = np.empty((1024 + seed.hits, 5), np.uint32), np.int64(0)
    for key in range(len(targets.starts) - 1):
        bucket = targets.entries[targets.starts[key] : targets.starts[key + 1]]
        asking, size = queries.entries[queries.starts[key] : queries.starts[key + 1]], len(bucket)
        if within:
            _shuffle(bucket, seed)
        for at in range(size):
            for plane in range(4):  # twice over, so that a scan can run past the end
                planes[plane * stride + at] = planes[plane * stride + size + at] = bucket[at, plane]
        for own in range(len(asking)):
            a, b, c, place = asking[own, 0], asking[own, 1], asking[own, 2], asking[own, 3]
            start = own + 1 if within else mix(a + 3 * b + 5 * c, 24) * size >> 24
            stop, enough = start + (min(size, SCANNED) >> within), count + seed.hits
            # A window that starts with blanks begins a sequence, which may be too short to sample.
            spared = mix(a + 5 * b + 3 * c + seed.shape, CLOSE_BITS) and (a | b | c) >> WINDOW - 4
            fewest = seed.fewest if spared else 0
            while start < stop and count < enough:
                blocks = min((stop - start + LANES - 1) // LANES, BLOCKS)
                _compare((planes, close, asking[own], stride, start, blocks, fewest, seed.allowed))
                while close[BLOCKS] and count < enough:
                    block = np.int64(trailing_zeros(close[BLOCKS]))  # type: ignore[call-arg]
                    found = close[block]
                    at = start + block * LANES + np.int64(trailing_zeros(found))
                    close[block] = found = found & found - np.uint64(1)
                    close[BLOCKS] ^= np.uint64(found == 0) << np.uint64(block)
                    differing = a ^ planes[np.uint64(at)] | b ^ planes[np.uint64(stride + at)]
                    differing |= c ^ planes[np.uint64(2 * stride + at)]
                    hits[count, 0], hits[count, 1] = place, planes[np.uint64(3 * stride + at)]
                    hits[count, 2] = (seed.allowed + 1 - np.int64(set_bits(differing))) ** 2
                    count += at < stop
                start += BLOCKS * LANES
            if count >= 1024:
                _count_hits(hits, count, queries, targets, within, seed, polls)
                count = np.int64(0)
    _count_hits(hits, count, queries, targets, within, seed, polls)


def empty_polls(size: int, slots: int) -> Array:
    """Return (size, slots, 3): room for each sequence's best targets, which are -1 at first."""
    polls = np.zeros((size, slots, 3), np.int32)
    polls[..., TARGET] = -1
    return polls


def poll(queries: Encoded | None, targets: Encoded, seed: Seed, polls: Array) -> Iterator[float]:
    """Fill each query's poll with the targets that it hits best, and yield the share done.

    With no queries, the targets are searched among themselves. Otherwise a query's poll does not
    depend on the other queries.
    """
    among = Text(targets, seed)
    asking = None if queries is None else Text(queries, seed)
    if asking:
        keys = np.flatnonzero((asking.sizes > 0) & (among.sizes > 0))
        sizes = asking.sizes[keys] + among.sizes[keys]
    else:
        keys = np.flatnonzero(among.sizes > 1)
        sizes = among.sizes[keys]
    text = max(len(targets.codes), sizes.sum())
    parts = runs(keys, sizes / min(max(text / PASSES + 1, FEW_PLACES), PLACES_AT_ONCE))
    for done, part in enumerate(parts, 1):
        places = among.places(part)
        _join(asking.places(part) if asking else places, places, not asking, seed, polls)
        yield done / len(parts)


def most_voted(polls: list[Array], targets: int, most: int) -> tuple[Array, Array, Array]:
    """Return (query, target, diagonal) for each query's best targets, over several seeds' polls.

    The seed with the most votes for a target gives its diagonal.
    """
    filled = [np.nonzero(votes[..., VOTES]) for votes in polls]
    named = np.concatenate([votes[where] for votes, where in zip(polls, filled, strict=True)])
    codes = np.concatenate([rows for rows, _ in filled]) * targets + named[:, TARGET]
    order = np.lexsort((-named[:, VOTES], codes))
    firsts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    totals = np.add.reduceat(named[order, VOTES].astype(np.float32), firsts)
    rows, entries = codes[order[firsts]] // targets, order[firsts]
    best = nearest_listed(len(polls[0]), most, rows, np.arange(len(rows)), 1 / totals).indices
    best = best[best >= 0]
    return rows[best], named[entries[best], TARGET], named[entries[best], DIAGONAL]
