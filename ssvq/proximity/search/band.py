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
from ssvq.proximity.alignment.simd.llvm import Memory, registers

Array = NDArray[Any]
BAND = 64
STEP = 8
"""Letters between chances to open a gap."""
LOWEST, HIGHEST, DEAREST_GAP = -7, 15, 60
"""With scores and gap costs clipped to these, totals relative to the leader fit in 8 bits."""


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

    behind = registers(profile.splat(0), 1)
    leader, best = (cgutils.alloca_once_value(builder, whole(0)) for _ in range(2))
    with cgutils.for_range(builder, steps) as loop:
        rows = [builder.add(builder.mul(loop.index, whole(STEP)), whole(k)) for k in range(STEP)]
        scores = [profile.skip(builder.mul(letters.number(r), width)).skip(r)[0] for r in rows]
        totals = sum(scores[1:], scores[0]) + behind[0]
        gain = builder.sext(builder.call(highest, [totals.value]), whole)
        top = profile.splat(gain)
        leading = builder.icmp_signed("==", totals.value, top.value)
        lane = builder.cttz(builder.bitcast(leading, ir.IntType(BAND)), cgutils.true_bit)
        moved = gaps.skip(builder.sub(whole(BAND), builder.trunc(lane, whole)))[0]
        total = larger(builder.add(builder.load(leader), gain), whole(0))
        afresh = profile.splat(larger(builder.neg(total), whole(-DEAREST_GAP)))
        behind[0] = (totals.max(top + moved) - top).max(afresh)
        builder.store(total, leader)
        builder.store(larger(builder.load(best), total), best)
    builder.store(builder.load(best), out.start)


@compiled
def _estimate(
    table: Array, gaps: Array, codes: Array, offsets: Array, longest: int, pairs: Array, out: Array
) -> None:
    blank = len(table)
    space = np.empty((blank + 1) * (longest + 2 * BAND + STEP), np.int8)
    letters = np.empty(longest + STEP, np.uint8)
    for k in range(len(pairs)):
        query, target, diagonal = pairs[k, 0], pairs[k, 1], pairs[k, 2]
        length = offsets[query + 1] - offsets[query]
        width = length + 2 * BAND + STEP
        if k == 0 or query != pairs[k - 1, 0]:
            # Each letter's scores along the query, between margins of zeros.
            for at in range((blank + 1) * width):
                space[at] = 0
            for at in range(length):
                code = codes[np.uint64(offsets[query] + at)]
                for letter in range(blank):
                    space[np.uint64(letter * width + BAND + at)] = table[code, letter]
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
    """Where letter x of `first` faces letter x + diagonal of `second`. Group pairs by `first`."""
    gap_open, gap_extend = encoded.gaps
    moved = np.abs(np.arange(-BAND, BAND + 1))
    costs = np.minimum(gap_open + (moved - 1) * gap_extend, DEAREST_GAP)
    gaps = np.where(moved, -costs, 0).astype(np.int8)
    table = encoded.matrix.scores.clip(LOWEST, HIGHEST).astype(np.int8)
    codes, offsets = (
        np.require(a, requirements=["C", "W"]) for a in (encoded.codes, encoded.offsets)
    )
    pairs = np.column_stack([first, second, diagonals]).astype(np.int64)
    out = np.zeros(len(pairs), np.int64)
    _estimate(table, gaps, codes, offsets, encoded.lengths.max(), pairs, out)
    return out
