"""Compiled loops that find each sequence's likely relatives through a shared spaced seed.

All places are sorted by their seed. Two places with the same seed make a hit only if the 32
letters around them also agree well. Those letters travel with the place as three bit planes, so
nearly all chance hits are refused, many at a time, without reading the sequences.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros

from ssvq.core.neighbours import nearest_listed
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.simd.jit import compiled, generated, set_bits
from ssvq.proximity.alignment.simd.llvm import Memory
from ssvq.proximity.search.band import Array
from ssvq.proximity.workers.pool import runs

SPAN = 16
"""The longest seed: 16 letters of four bits fill a machine word."""
WINDOW = 32
KEY_BITS = 20
NO_KEY = 2**KEY_BITS
UNKNOWN = 15
"""The group of letters such as X and N. Runs of them would outvote every true relative."""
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


class _Places(NamedTuple):
    """Some places of a set of sequences, sorted by their seed's key."""

    entries: Array
    """For each place, the three planes of its window and its number in the whole text."""
    starts: Array
    """The entries of the k-th wanted key run from starts[k] to starts[k + 1]."""
    offsets: Array
    owners: Array
    """The sequence that holds every 64th place. From there, any place's owner is a short step."""


@compiled
def _locate(hits: Array, count: int, side: int, places: _Places) -> None:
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
        first = np.uint64(WAYS * (_mix(target + seed.shape, 16) * groups >> 16))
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
    queries: _Places,
    targets: _Places,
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
        other = _mix(bucket[at, 3] + seed.shape, 24) * (at + 1) >> 24
        for field in range(4):
            bucket[at, field], bucket[other, field] = bucket[other, field], bucket[at, field]


@compiled
def _join(queries: _Places, targets: _Places, within: bool, seed: Seed, polls: Array) -> None:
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
            start = own + 1 if within else _mix(a + 3 * b + 5 * c, 24) * size >> 24
            stop, enough = start + (min(size, SCANNED) >> within), count + seed.hits
            # A window that starts with blanks begins a sequence, which may be too short to sample.
            spared = _mix(a + 5 * b + 3 * c + seed.shape, CLOSE_BITS) and (a | b | c) >> WINDOW - 4
            fewest = seed.fewest if spared else 0
            while start < stop and count < enough:
                blocks = min((stop - start + LANES - 1) // LANES, BLOCKS)
                _compare((planes, close, asking[own], stride, start, blocks, fewest, seed.allowed))
                while close[BLOCKS] and count < enough:
                    block = np.int64(trailing_zeros(close[BLOCKS]))  # type: ignore[call-arg]
                    found = close[block]
                    at = start + block * LANES + np.int64(trailing_zeros(found))  # type: ignore[call-arg]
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


class _Text:
    """A set of sequences, and how many of its places have each key."""

    def __init__(self, encoded: Encoded, seed: Seed) -> None:
        codes, offsets = encoded.arrays
        self._reading = codes, offsets, seed, np.empty(encoded.lengths.max(initial=0) + 1, np.int64)
        self.sizes = np.zeros(NO_KEY + 1, np.uint32)
        _count_keys(*self._reading, self.sizes)
        self.sizes[NO_KEY], self._entries = 0, np.empty((0, 4), np.uint32)
        every_64th = np.arange(0, len(codes), 64)
        self._owners = offsets, np.searchsorted(offsets[1:], every_64th, "right").astype(np.uint32)

    def places(self, keys: Array) -> _Places:
        """Sort the places with these keys. The result serves until the next call."""
        starts = np.append(0, np.cumsum(self.sizes[keys], dtype=np.int64))
        wanted, ends = np.zeros(NO_KEY + 1, np.uint8), np.empty(NO_KEY + 1, np.uint32)
        wanted[keys], ends[keys] = 1, starts[:-1]
        if len(self._entries) < starts[-1]:  # kept from pass to pass, as fresh memory is slow
            self._entries = np.empty((starts[-1] + starts[-1] // 20, 4), np.uint32)
        _gather(*self._reading, wanted, ends, self._entries)
        return _Places(self._entries, starts, *self._owners)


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
    among = _Text(targets, seed)
    asking = None if queries is None else _Text(queries, seed)
    if asking:
        keys = np.flatnonzero((asking.sizes > 0) & (among.sizes > 0))
        sizes = asking.sizes[keys] + among.sizes[keys]
    else:
        keys = np.flatnonzero(among.sizes > 1)
        sizes = among.sizes[keys]
    parts = runs(keys, sizes / min(max(sizes.sum() / PASSES + 1, FEW_PLACES), PLACES_AT_ONCE))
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
