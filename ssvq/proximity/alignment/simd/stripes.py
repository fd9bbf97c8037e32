"""The vector kernel for a lone pair: each lane holds one stretch of the query (Farrar 2007).

Position j of the query stands in lane j // depth of vector j % depth. Lanes have 16 or 32 bits,
and no bias.
"""

from typing import Any

from numba import uintp
from numba.core import cgutils

from ssvq.proximity.alignment.simd.jit import compiled, generated
from ssvq.proximity.alignment.simd.llvm import Memory, registers


@generated
def _sweep(
    builder: Any, profile: Memory, state: Memory, result: Memory, target: Memory, *numbers: Any
) -> None:
    """Take `state`, a row of H and F, past the target's letters, or until a score overflows.

    Gaps that cross lanes are found by a prefix scan after each row, and enter H as the next row
    reads it (Snytsar 2019).
    """
    length, depth, limit, gap_open, gap_extend = numbers
    one = depth.type(1)

    def extending(columns: Any) -> Any:
        cost = builder.mul(columns, gap_extend)
        return profile.splat(builder.select(builder.icmp_signed("<", cost, limit), cost, limit))

    zero, opening, extend = profile.splat(0), profile.splat(gap_open), extending(one)
    hops = [2**k for k in range(profile.lanes.bit_length() - 1)]
    tolls = [extending(builder.mul(depth, depth.type(hop))) for hop in hops]
    last = builder.sub(depth, one)
    to_last = extending(last)
    best, crossing, horizontal, diagonal = (registers(zero, 1) for _ in range(4))
    with cgutils.for_range(builder, length) as rows:
        scores = profile.row(builder.mul(target.number(rows.index), depth), 1)
        diagonal[0] = state.row(last, 2)[0].max(crossing[0].less(to_last)).shift(1)
        horizontal[0] = zero
        with cgutils.for_range(builder, depth) as loop:
            cell = state.row(loop.index, 2)
            vertical = cell[1]
            h = (diagonal[0] + scores.row(loop.index, 1)[0]).max(vertical)
            diagonal[0], crossing[0] = cell[0].max(crossing[0]), crossing[0].less(extend)
            best[0] = best[0].max(h)
            opened = h.less(opening)
            cell[0], cell[1] = h.max(horizontal[0]), (vertical - extend).max(opened)
            horizontal[0] = (horizontal[0] - extend).max(opened)
        entering = horizontal[0].shift(1)
        for hop, toll in zip(hops, tolls, strict=True):
            entering = entering.max(entering.shift(hop) - toll)
        crossing[0] = entering
        with builder.if_then(best[0].any_above(profile.splat(limit)), likely=False):
            rows.do_break()
    with cgutils.for_range(builder, depth) as loop:
        cell = state.row(loop.index, 2)
        cell[0], crossing[0] = cell[0].max(crossing[0]), crossing[0].less(extend)
    result[0] = best[0]


@compiled
def lay_profile(table: Any, row_of: Any, query: Any, lanes: int, profile: Any) -> int:
    """profile[letter, vector, lane], from a table as `run_jobs` takes it. Returns the depth."""
    letters, depth = len(row_of) - 1, max(1, (len(query) + lanes - 1) // lanes)
    for vector in range(depth):
        for lane in range(lanes):
            at = lane * depth + vector
            row = row_of[query[at]] if at < len(query) else row_of[letters]
            for letter in range(letters):
                place = (letter * depth + vector) * lanes + lane
                profile[uintp(place)] = table[uintp(row + letter)]
    return depth


@compiled
def advance(profile: Any, state: Any, result: Any, target: Any, depth: int, costs: Any) -> None:
    """`costs` is (limit, open, extend); `result` takes each lane's best score."""
    _sweep((profile, state, result, target, len(target), depth) + costs)  # noqa: RUF005


@compiled
def run_pairs(
    table: Any,
    row_of: Any,
    costs: Any,
    codes: Any,
    offsets: Any,
    queries: Any,
    targets: Any,
    space: Any,
    out: Any,
) -> None:
    """out[k] is the score of queries[k] against targets[k]. A run of one query shares a profile."""
    profile, state, result = space
    lanes, depth = len(result), 0
    for k in range(len(queries)):
        query, target = queries[k], targets[k]
        if k == 0 or query != queries[k - 1]:
            letters = codes[offsets[query] : offsets[query + 1]]
            depth = lay_profile(table, row_of, letters, lanes, profile)
        for place in range(2 * depth * lanes):
            state[uintp(place)] = 0
        advance(profile, state, result, codes[offsets[target] : offsets[target + 1]], depth, costs)
        out[k] = 0
        for lane in range(lanes):
            out[k] = max(out[k], result[lane])
