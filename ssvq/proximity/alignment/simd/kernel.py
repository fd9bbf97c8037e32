"""The vector kernel: one target a lane, swept in strips of a few columns past a run of queries."""

from typing import Any

from numba import uintp
from numba.core import cgutils

from ssvq.proximity.alignment.simd.jit import compiled, generated
from ssvq.proximity.alignment.simd.llvm import (
    BLOCK_BYTES,
    REGISTERS,
    Memory,
    concatenate,
    registers,
    transpose_blocks,
)

STRIP = REGISTERS // 4
"""Columns in a strip: as many as stay in registers."""


@generated
def _fill_profile(
    builder: Any, profile: Memory, column: Any, table: Memory, rows: Memory, letters: Any
) -> None:
    """profile[letter, column, lane] = table[rows[lane] + letter], by transposing: no gathers."""
    side = BLOCK_BYTES * 8 // table.element.width
    blocks = Memory(builder, table.start, table.element, side)
    with cgutils.for_range_slice(builder, letters.type(0), letters, letters.type(side)) as (at, _):
        by_lane = [blocks.skip(at).skip(rows.number(lane))[0] for lane in range(table.lanes)]
        by_letter = transpose_blocks([concatenate(by_lane[k::side]) for k in range(side)])
        destination = profile.row(at, STRIP).row(column, 1)
        for k, scores in enumerate(by_letter):
            destination[k * STRIP] = scores


@generated
def _sweep_local(
    builder: Any, profile: Memory, edge: Memory, result: Memory, query: Memory, *numbers: Any
) -> Any:
    """Run Gotoh's recurrence down one strip. Returns True once every lane has overflowed.

    `edge` holds H and E for each row, where the last strip ended and the next begins.
    A gap pays for its opening when it closes. The larger of E and F is then at least the score
    of the cells above and to the left, so every second column is enough to find the best.
    No horizontal gap follows a vertical one, since the two cost the same in the other order.
    With `one_state`, a gap gains nothing by turning, so E and F can be one value.
    """
    length, one_state = numbers[:2]
    limit, gap_open, gap_extend, zero, *_ = map(profile.splat, (*numbers[2:], 0))
    above, vertical = registers(zero, STRIP), registers(zero, STRIP)
    best = registers(result[0], 1)

    def emit_rows(merged: bool) -> None:
        with cgutils.for_range(builder, length) as loop:
            scores, ends = profile.row(query.number(loop.index), STRIP), edge.row(loop.index, 2)
            h, horizontal = ends[0], ends[1]
            for c in range(STRIP):
                match, above[c] = above[c] + scores[c], h
                gap = horizontal.max(vertical[c])
                if c % 2:
                    best[0] = best[0].max(gap)
                h = gap.down_to(zero, gap_open).max(match)
                if merged:
                    # Every cell has an even column above or to its left: one floor serves both.
                    longer = gap - gap_extend if c % 2 else gap.down_to(zero, gap_extend)
                    horizontal = vertical[c] = longer.max(match)
                else:
                    horizontal = (horizontal - gap_extend).max(match)
                    vertical[c] = (vertical[c] - gap_extend).max(h)
            ends[0], ends[1] = h, horizontal

    with builder.if_else(cgutils.is_true(builder, one_state)) as branches:
        for branch, merged in zip(branches, (True, False), strict=True):
            with branch:
                emit_rows(merged)
    for c in range(1, STRIP, 2):  # no row follows the last
        best[0] = best[0].max(vertical[c])
    result[0] = best[0]
    return best[0].all_above(limit)


@generated
def _sweep_edit(
    builder: Any, profile: Memory, edge: Memory, result: Memory, query: Memory, length: Any
) -> None:
    """Find the best gain, G = max(diagonal + gain, above, left), down one strip.

    Only differences between neighbouring cells are kept (Suzuki and Kasahara 2018). They never
    exceed one gain, so 8 bits serve any length; summed along the last row they give G.
    """
    across = registers(profile.splat(0), STRIP)
    with cgutils.for_range(builder, length) as loop:
        gains, ends = profile.row(query.number(loop.index), STRIP), edge.row(loop.index, 2)
        down = ends[0]
        for c in range(STRIP):
            diagonal = gains[c].max(across[c]).max(down)
            across[c], down = diagonal - down, diagonal - across[c]
        ends[0] = down
    total = sum((across[c] for c in range(1, STRIP)), across[0])
    result[0] += total.widen(result.element)


@compiled
def run_jobs(
    table: Any,
    row_of: Any,
    costs: Any,
    one_state: bool,
    codes: Any,
    offsets: Any,
    queries: Any,
    targets: Any,
    jobs: Any,
    space: Any,
    out: Any,
) -> None:
    """Score, for each job (q0, q1, t0, t1), queries[q0:q1] against targets[t0:t1].

    A job's targets come shortest first; its scores go to `out` row by row. The scores of code x
    start at table[row_of[x]], and the last row pads. `costs` is (limit, open, extend) and, if
    lanes are biased, what stands for zero; or None for edit gains.

    Unsigned indices spare numba's test for negatives.
    """
    profile, edge, results, rows, finished = space
    lanes, letters = len(rows) // STRIP, len(row_of) - 1
    zero = 0 if costs is None else costs[-1] * (len(costs) > 3)
    written = 0
    for job in range(len(jobs)):
        q0, q1, t0, t1 = jobs[job, 0], jobs[job, 1], jobs[job, 2], jobs[job, 3]
        height = 0
        for q in range(q0, q1):
            height += offsets[queries[q] + 1] - offsets[queries[q]]
        # Batches are cut from the long end, so that the one with idle lanes is the cheapest.
        for stop in range(t1, t0, -lanes):
            first = max(t0, stop - lanes)
            used = stop - first
            for k in range(2 * height * lanes):
                edge[uintp(k)] = zero
            for q in range(q1 - q0):
                finished[q] = False
                for lane in range(lanes):
                    results[q * lanes + lane] = zero
                if costs is not None:
                    for lane in range(used, lanes):
                        results[q * lanes + lane] = costs[0] + 1
            longest = targets[stop - 1]
            for strip in range(0, offsets[longest + 1] - offsets[longest], STRIP):
                for k in range(len(rows)):
                    rows[k] = row_of[letters]
                for lane in range(used):
                    target = targets[first + lane]
                    at = offsets[target] + strip
                    for column in range(min(STRIP, offsets[target + 1] - at)):
                        rows[uintp(column * lanes + lane)] = row_of[codes[uintp(at + column)]]
                for column in range(STRIP):
                    _fill_profile((profile, column, table, rows[column * lanes :], letters))
                top, running = 0, False
                for q in range(q1 - q0):
                    start = offsets[queries[q0 + q]]
                    length = offsets[queries[q0 + q] + 1] - start
                    if not finished[q]:
                        running = True
                        here = (profile, edge[top:], results[q * lanes :], codes[start:], length)
                        if costs is None:
                            _sweep_edit(here)
                        else:
                            finished[q] = _sweep_local(here + (one_state,) + costs)  # noqa: RUF005
                    top += 2 * length * lanes
                if not running:
                    break
            for q in range(q1 - q0):
                for lane in range(used):
                    place = written + q * (t1 - t0) + first - t0 + lane
                    out[place] = results[q * lanes + lane] - zero
        written += (q1 - q0) * (t1 - t0)
