"""A quick estimate of a local alignment's score, from a band of diagonals around a guess.

All diagonals of the band are summed at once, without gaps. After every few letters, any
diagonal may take over the leader's total at the cost of a gap. The estimate only ranks
candidates; it never reaches a learner.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numpy.typing import NDArray

from ssvq.core import Indices
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.simd.jit import compiled, generated
from ssvq.proximity.alignment.simd.llvm import (
    BLOCK_BYTES,
    VECTOR_BYTES,
    Memory,
    Vector,
    concatenate,
    registers,
    transpose_blocks,
)

Array = NDArray[Any]
BAND = 64
ROW = 32
"""Room for any matrix's letters, and for a last one that scores nothing."""
STEP = 16
"""Letters between chances to open a gap."""
LOWEST, HIGHEST, DEAREST_GAP = -7, 15, 60
"""With scores and gap costs clipped to these, half a step's sum fits in 8 bits."""


@generated
def _sweep(builder: Any, profile: Memory, gaps: Memory, letters: Memory, *rest: Any) -> None:
    out, width, column, steps = rest
    whole, element = width.type, profile.element
    profile = Memory(builder, profile.skip(column).start, element, BAND)
    gaps = Memory(builder, gaps.start, element, BAND)
    kind = ir.FunctionType(element, [profile.type])
    highest = cgutils.get_or_insert_function(
        builder.module, kind, f"llvm.vector.reduce.smax.v{BAND}i8"
    )

    def larger(a: Any, b: Any) -> Any:
        return builder.select(builder.icmp_signed(">", a, b), a, b)

    def capped_sum(a: Vector, b: Vector) -> Vector:
        kind = ir.FunctionType(profile.type, [profile.type] * 2)
        add = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sadd.sat.v{BAND}i8")
        return Vector(builder, builder.call(add, [a.value, b.value]))

    behind = registers(profile.splat(0), 1)
    leader, best = (cgutils.alloca_once_value(builder, whole(0)) for _ in range(2))
    with cgutils.for_range(builder, steps) as loop:
        rows = [builder.add(builder.mul(loop.index, whole(STEP)), whole(k)) for k in range(STEP)]
        scores = [profile.skip(builder.mul(letters.number(r), width)).skip(r)[0] for r in rows]
        halves = (sum(half[1:], half[0]) for half in (scores[: STEP // 2], scores[STEP // 2 :]))
        totals = capped_sum(behind[0], capped_sum(*halves))
        gain = builder.sext(builder.call(highest, [totals.value]), whole)
        top = profile.splat(gain)
        leading = builder.icmp_signed("==", totals.value, top.value)
        lane = builder.cttz(builder.bitcast(leading, ir.IntType(BAND)), cgutils.true_bit)
        moved = gaps.skip(builder.sub(whole(BAND), builder.trunc(lane, whole)))[0]
        total = larger(builder.add(builder.load(leader), gain), whole(0))
        afresh = profile.splat(larger(builder.neg(total), whole(-DEAREST_GAP)))
        behind[0] = (totals.max(capped_sum(top, moved)) - top).max(afresh)
        builder.store(total, leader)
        builder.store(larger(builder.load(best), total), best)
    builder.store(builder.load(best), out.start)


@generated
def _lay(builder: Any, profile: Memory, table: Memory, query: Memory, *numbers: Any) -> None:
    """Write each letter's scores along a vector's length of the query, by transposing its rows."""
    width, row = numbers
    blocks = Memory(builder, table.start, table.element, BLOCK_BYTES)
    for left in range(0, ROW, BLOCK_BYTES):
        starts = (builder.mul(query.number(lane), row) for lane in range(table.lanes))
        by_place = [blocks.skip(start).skip(left)[0] for start in starts]
        squares = [concatenate(by_place[k::BLOCK_BYTES]) for k in range(BLOCK_BYTES)]
        for letter, scores in enumerate(transpose_blocks(squares), left):
            profile.skip(builder.mul(width, width.type(letter)))[0] = scores


@compiled
def _estimate(
    table: Array, gaps: Array, codes: Array, offsets: Array, longest: int, pairs: Array, out: Array
) -> None:
    blank = ROW - 1
    space = np.empty(ROW * (longest + 4 * BAND), np.int8)
    letters = np.empty(longest + 4 * BAND, np.uint8)
    for k in range(len(pairs)):
        query, target, diagonal = pairs[k, 0], pairs[k, 1], pairs[k, 2]
        length = offsets[query + 1] - offsets[query]
        width = (length + 3 * BAND + STEP) // BAND * BAND
        if k == 0 or query != pairs[k - 1, 0]:
            # Each letter's scores along the query, between margins of zeros.
            for at in range(width):
                letters[at] = blank
            for at in range(length):
                letters[np.uint64(BAND + at)] = codes[np.uint64(offsets[query] + at)]
            for at in range(0, width, VECTOR_BYTES):
                _lay((space[at:], table, letters[at:], width, ROW))
        first = max(0, diagonal - BAND // 2)
        count = min(offsets[target + 1] - offsets[target], length + diagonal + BAND // 2) - first
        if count <= 0:
            continue
        for at in range(count):
            letters[at] = codes[np.uint64(offsets[target] + first + at)]
        for at in range(count, count + STEP):
            letters[at] = blank
        column, steps = first - diagonal + BAND // 2, (count + STEP - 1) // STEP
        _sweep((space, gaps, letters, out[k:], width, column, steps))


def estimate(encoded: Encoded, first: Indices, second: Indices, diagonals: Indices) -> Array:
    """Estimate scores where letter x of `first` faces x + diagonal of `second`.

    It is quickest with the pairs grouped by `first`.
    """
    gap_open, gap_extend = encoded.gaps
    moved = np.abs(np.arange(-BAND, BAND + 1))
    costs = np.minimum(gap_open + (moved - 1) * gap_extend, DEAREST_GAP)
    gaps = np.where(moved, -costs, 0).astype(np.int8)
    table = np.pad(encoded.matrix.scores.clip(LOWEST, HIGHEST), (0, ROW - encoded.letters))
    pairs = np.column_stack([first, second, diagonals]).astype(np.int64)
    out = np.zeros(len(pairs), np.int64)
    longest = encoded.lengths[pairs[:, :2]].max(initial=0)
    _estimate(table.astype(np.int8).ravel(), gaps, *encoded.arrays, longest, pairs, out)
    return out
