"""The best local alignment of a pair too long for its table to be kept.

Going forward, only a few rows are kept. Going back, the rows between two kept ones are worked
out again in the same way, so memory grows with the length and not with its square.
"""

from collections.abc import Iterator
from itertools import chain, dropwhile, pairwise
from typing import NamedTuple

import numpy as np

from ssvq.core import Indices
from ssvq.proximity.alignment.encoding import Encoded, Row, Sweep
from ssvq.proximity.alignment.engines import row_sweeper

KEPT_ROWS = 36
"""At each level of the recursion. Three levels then cover titin."""


class _Stretch(NamedTuple):
    """The target's letters from `start` to `stop`, the rows around them and their best score."""

    start: int
    stop: int
    before: Row
    after: Row
    best: int


def _forward(sweep: Sweep, target: Indices, start: int, stop: int, row: Row) -> list[_Stretch]:
    stretches = []
    for top, bottom in pairwise([*range(start, stop, -((start - stop) // KEPT_ROWS)), stop]):
        stretches.append(_Stretch(top, bottom, row, *sweep(row, target[top:bottom])))
        row = stretches[-1].after
    return stretches


def _backward(sweep: Sweep, target: Indices, stretches: list[_Stretch]) -> Iterator[_Stretch]:
    """Yield stretches of one letter, the last first."""
    for part in reversed(stretches):
        if part.stop - part.start == 1:
            yield part
        else:
            yield from _backward(sweep, target, _forward(sweep, target, *part[:3]))


def _cell(row: Row, column: int) -> int:
    return int(row[column % len(row), 0, column // len(row)]) if column >= 0 else 0


def retrace(encoded: Encoded, a: int, b: int) -> tuple[int, Indices]:
    """Return the score, and (2, columns): each column's place in a and in b, or -1 for a gap."""
    if encoded.lengths[a] < encoded.lengths[b]:  # few long rows are quicker than many short ones
        score, places = retrace(encoded, b, a)
        return score, places[::-1]
    query, target, (gap_open, gap_extend) = encoded[a], encoded[b], encoded.gaps
    first, sweep = row_sweeper(encoded, a)
    stretches = _forward(sweep, target, 0, len(target), first)
    score = max(part.best for part in stretches)
    stretches = stretches[: 1 + [part.best for part in stretches].index(score)]
    rows = dropwhile(lambda row: row.best < score, _backward(sweep, target, stretches))
    last = next(rows)
    j = int(last.after[:, 0].T.argmax())
    # `left` is the score of the path still to be traced, with any gap that it is in left open.
    left, in_gap, columns = score, False, []
    for i, _, above, row, _ in chain([last], rows):
        if left == 0:
            break
        while not in_gap:
            paired = int(encoded.matrix.scores[query[j], target[i]])
            if _cell(above, j - 1) + paired == left:
                columns.append((j, i))
                j, left = j - 1, left - paired
                break
            gap_costs = gap_open + gap_extend * np.arange(j)[::-1]
            origins = np.flatnonzero(row[:, 0].T.ravel()[:j] - gap_costs == left)
            if len(origins):
                columns += [(skipped, -1) for skipped in range(j, origins[-1], -1)]
                j, left = int(origins[-1]), _cell(row, origins[-1])
            in_gap = not len(origins)
        if in_gap:
            columns.append((-1, i))
            in_gap = _cell(above, j) - gap_open != left
            left += gap_extend if in_gap else gap_open
    return score, np.array(columns[::-1], np.intp).reshape(-1, 2).T
