"""Best local alignments of many pairs, with the vector kernel and the whole table of each."""

from typing import Any

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from ssvq.core import Indices
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.simd.jit import compiled
from ssvq.proximity.alignment.simd.lanes import _widths
from ssvq.proximity.alignment.simd.llvm import VECTOR_BYTES
from ssvq.proximity.alignment.simd.stripes import advance, lay_profile


@compiled
def _fill(profile: Any, target: Any, depth: int, costs: Any, space: Any) -> tuple[int, int]:
    """Keep every row of the table, after a row of zeros. Return the best score and its row."""
    table, state, result = space
    lanes = len(result)
    width, best, best_row = depth * lanes, 0, 0
    table[:width], state[: 2 * width] = 0, 0
    for row in range(1, len(target) + 1):
        advance(profile, state, result, target[row - 1 : row], depth, costs)
        for vector in range(depth):
            source, place = uintp(2 * vector * lanes), uintp(row * width + vector * lanes)
            for lane in range(VECTOR_BYTES // table.itemsize):
                table[place + uintp(lane)] = state[source + uintp(lane)]
        top = result[0]
        for lane in range(VECTOR_BYTES // table.itemsize):
            top = max(top, result[uintp(lane)])
        if top > best:
            best, best_row = top, row
    return best, best_row


@compiled
def _walk_back(
    table: Any, columns: Any, width: int, query: Any, target: Any, scheme: Any, end: Any, path: Any
) -> int:
    """Write the path's columns into `path`, the last first, and return how many there are.

    `columns[j]` is where the query's j-th letter, counted from 1, stands in a row of the table.
    """
    scores, gap_open, gap_extend = scheme
    left, i = end
    j = count = 0
    while left and (j == 0 or table[i * width + columns[j]] != left):
        j += 1
    while left > 0:
        paired = scores[query[j - 1], target[i - 1]]
        if (table[(i - 1) * width + columns[j - 1]] if j > 1 else 0) + paired == left:
            i, j, left = i - 1, j - 1, left - paired
            path[0, count], path[1, count] = j, i
            count += 1
            continue
        # The shortest gap, in either sequence, that explains this cell.
        for length in range(1, max(i, j)):
            before = left + gap_open + (length - 1) * gap_extend
            across = length < j and table[i * width + columns[j - length]] == before
            if across or (length < i and table[(i - length) * width + columns[j]] == before):
                for _ in range(length):
                    i, j = (i, j - 1) if across else (i - 1, j)
                    path[0, count], path[1, count] = (j, -1) if across else (-1, i)
                    count += 1
                break
        left = before
    return count


@compiled
def _trace(
    layout: Any, scheme: Any, codes: Any, offsets: Any, pairs: Any, space: Any, path: Any, out: Any
) -> None:
    """Summarise each pair's alignment in `out`. `path` is left holding that of the last."""
    letters, row_of, costs = layout
    profile, table, state, result, columns = space
    lanes, depth = len(result), 0
    for k in range(len(pairs)):
        a, b = pairs[k, 0], pairs[k, 1]
        query, target = codes[offsets[a] : offsets[a + 1]], codes[offsets[b] : offsets[b + 1]]
        if k == 0 or a != pairs[k - 1, 0]:
            depth = lay_profile(letters, row_of, query, lanes, profile)
            for j in range(len(query)):
                columns[j + 1] = j % depth * lanes + j // depth
        end = _fill(profile, target, depth, costs, (table, state, result))
        count = _walk_back(table, columns, depth * lanes, query, target, scheme, end, path)
        if count:
            same = 0
            for at in range(count):
                if path[0, at] >= 0 and path[1, at] >= 0:
                    same += query[path[0, at]] == target[path[1, at]]
            out[k, 0], out[k, 1], out[k, 2] = end[0], same, count
            out[k, 3], out[k, 4] = path[0, count - 1], path[0, 0] + 1
            out[k, 5], out[k, 6] = path[1, count - 1], path[1, 0] + 1


def trace_pairs(encoded: Encoded, pairs: Indices) -> tuple[NDArray[np.int32], Indices]:
    """Align (m, 2) pairs as they stand. Runs of pairs with one first sequence are quickest.

    Returns a row for each pair: the score, identical columns, all columns, and the start and
    stop on either sequence. Also returns the last pair's path, as (2, columns) places.
    """
    lengths, scores = encoded.lengths[pairs], encoded.matrix.scores
    most = lengths.min(axis=1).max() * scores.max()
    width = next(width for width in _widths(encoded)[-2:] if most <= width.highest)
    depths = lengths[:, 0] // width.lanes + 1
    space = (
        width.empty(encoded.letters * depths.max()),
        width.empty((depths * (lengths[:, 1] + 1)).max()),
        width.empty(2 * depths.max()),
        width.empty(1),
        np.zeros(lengths[:, 0].max() + 1, np.int64),
    )
    path = np.empty((2, lengths.sum(axis=1).max()), np.int32)
    out = np.zeros((len(pairs), 7), np.int32)
    arrays = encoded.codes, encoded.offsets, pairs.astype(np.int64)
    codes, offsets, pairs = (np.require(array, requirements=["C", "W"]) for array in arrays)
    layout = width.table, width.row_of, width.costs
    _trace(layout, (scores, *encoded.gaps), codes, offsets, pairs, space, path, out)
    return out, path[:, : out[-1, 2]][:, ::-1]
