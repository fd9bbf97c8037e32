"""The numba engine: lays work out for the kernel, in the narrowest lanes that hold the scores."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, Mask
from ssvq.proximity.alignment.encoding import Encoded, Row, Sweep
from ssvq.proximity.alignment.scoring import EditCosts, Substitution
from ssvq.proximity.alignment.simd.jit import aligned, compiled
from ssvq.proximity.alignment.simd.kernel import STRIP, run_jobs
from ssvq.proximity.alignment.simd.llvm import BLOCK_BYTES, VECTOR_BYTES
from ssvq.proximity.alignment.simd.stripes import advance, lay_profile, run_pairs

RUN_ROWS = 4096
"""Query residues that share each strip's profile. Their edge stays in the L2 cache."""
# What the steps cost, where a vector of cells in the batch kernel costs 1.
BATCH_COLUMN, STRIPED_ROW, STRIPED_VECTOR = 45, 20, 1.5
CHANCE_MATCHES = 50
"""Unrelated sequences seldom score as much as this many of the best matches."""
WIDE_LANES = VECTOR_BYTES // 2
UNKNOWN = np.iinfo(np.int32).max
"""Counts as an overflow in any width."""


@dataclass(frozen=True, eq=False)
class Width:
    """A scoring scheme as it stands in lanes of one integer type."""

    table: NDArray[np.integer]
    row_of: NDArray[np.uint32]
    costs: tuple[int, ...] | None
    highest: int
    """A result above this may have wrapped around."""
    one_state: bool = False
    """No mismatch costs more than two further steps of a gap, as with all nucleotide defaults."""

    @property
    def lanes(self) -> int:
        """The number of lanes in a vector."""
        return VECTOR_BYTES // self.table.itemsize

    def empty(self, vectors: int) -> NDArray[np.integer]:
        """Return room for this many vectors."""
        return aligned(vectors * self.lanes, self.table.dtype)


@lru_cache(maxsize=8)
def _edit_widths(edit: EditCosts, letters: int) -> list[Width]:
    """Lay out edit gains. They depend only on x - y, so all rows are windows on one band."""
    band = edit.gain(np.arange(-letters, letters))
    table = np.append(band, np.zeros(letters + BLOCK_BYTES)).astype(np.int8)
    row_of = np.append(letters - np.arange(letters), len(band)).astype(np.uint32)
    return [Width(table, row_of, None, np.iinfo(np.int32).max)]


@lru_cache(maxsize=8)
def _local_widths(matrix: Substitution, gap_open: int, gap_extend: int) -> list[Width]:
    """Express a scoring in each width of lane that can hold it, the narrowest first.

    An addition can wrap only after the best score has passed `limit`, which gives it away.
    Where chance matches would overflow 7 bits, zero is moved to just above the least byte. That
    doubles the room, for one more operation a cell.
    """
    lowest, highest = int(matrix.scores.min()), int(matrix.scores.max())
    padded = np.pad(matrix.scores, ((0, 1), (0, BLOCK_BYTES)), constant_values=lowest)
    row_of = np.arange(0, padded.size, padded.shape[1], dtype=np.uint32)
    deepest, one_state = max(gap_open, gap_extend - lowest), -lowest <= 2 * gap_extend
    widths = []
    for dtype in (np.int8, np.int16, np.int32):
        span = np.iinfo(dtype)
        table: NDArray[Any] = padded.ravel().astype(dtype)
        limit = span.max - highest
        if deepest > limit:
            continue
        costs = limit, gap_open, gap_extend
        if limit >= CHANCE_MATCHES * highest:
            widths.append(Width(table, row_of, costs, limit, one_state))
        else:
            zero = span.min + deepest
            widths.append(Width(table, row_of, (*costs, zero), limit - zero, one_state))
    return widths


def _widths(encoded: Encoded) -> list[Width]:
    if encoded.edit:
        return _edit_widths(encoded.edit, encoded.letters)
    return _local_widths(encoded.matrix, *encoded.gaps)


def _sequences(encoded: Encoded, queries: Indices, targets: Indices) -> list[NDArray[Any]]:
    """Give the kernels arrays of the same types each time, as numba compiles anew for others."""
    return [*encoded.arrays, queries.astype(np.int64), targets.astype(np.int64)]


def _batched(encoded: Encoded, width: Width, queries: Indices, targets: Indices, jobs: Any) -> Any:
    q0, q1, t0, t1 = jobs.T
    ends = np.append(0, np.cumsum(encoded.lengths[queries]))
    run = (q1 - q0).max(initial=0)
    space = (
        width.empty((encoded.letters + BLOCK_BYTES) * STRIP),
        width.empty(2 * (ends[q1] - ends[q0]).max(initial=0)),
        width.empty(run) if width.costs else aligned(run * width.lanes, np.int32),
        np.empty(STRIP * width.lanes, np.uint32),
        np.empty(run, np.bool_),
    )
    out = np.empty((q1 - q0) @ (t1 - t0), np.int32)
    scheme = width.table, width.row_of, width.costs, width.one_state
    run_jobs(*scheme, *_sequences(encoded, queries, targets), jobs, space, out)
    return out


def _striped(encoded: Encoded, width: Width, first: Indices, second: Indices) -> Any:
    depth = encoded.lengths[first].max() // width.lanes + 1
    space = width.empty(encoded.letters * depth), width.empty(2 * depth), width.empty(1)
    out = np.empty(len(first), np.int32)
    scheme = width.table, width.row_of, width.costs
    run_pairs(*scheme, *_sequences(encoded, first, second), space, out)
    return out


@compiled
def _cheaper_alone(cuts: Any, alone: Any, batch: Any, lanes: int, least: Any, chosen: Any) -> None:
    """Choose the targets that are best taken out of their batches, in each run between cuts.

    Target t costs alone[t] by itself, and a batch in which it is the longest costs batch[t].
    """
    for run in range(len(cuts) - 1):
        start, stop = cuts[run], cuts[run + 1]
        least[start] = 0
        for t in range(start, stop):
            without, within = least[t] + alone[t], least[max(start, t + 1 - lanes)] + batch[t]
            least[t + 1], chosen[t] = min(without, within), without < within
        while stop > start:
            step = 1 if chosen[stop - 1] else lanes
            for t in range(max(start, stop - step), stop - 1):
                chosen[t] = False
            stop -= step


def _alone(lanes: int, cuts: Indices, residues: Any, queries: int, lengths: Indices) -> Mask:
    """Mark the targets of these lengths that would leave too many lanes idle in a batch."""
    alone = lengths * (queries * STRIPED_ROW + residues * (STRIPED_VECTOR / min(lanes, WIDE_LANES)))
    batch = lengths * (residues + float(BATCH_COLUMN))
    chosen = np.empty(len(lengths), bool)
    _cheaper_alone(cuts, alone, batch, lanes, np.empty(len(lengths) + 1), chosen)
    return chosen


def _cuts(values: Indices) -> Indices:
    """Find the bounds of the runs of equal values."""
    return np.flatnonzero(np.diff(values, prepend=-1, append=-1))


def _grid(encoded: Encoded, width: Width, rows: Indices, cols: Indices) -> NDArray[np.int32]:
    """Score rows against columns that are sorted by length, in one width."""
    ends = np.cumsum(encoded.lengths[rows])
    cuts = _cuts(ends * max(1, round(ends[-1] / RUN_ROWS)) // (ends[-1] + 1))
    jobs = np.zeros((len(cuts) - 1, 4), np.int64)
    jobs[:, 0], jobs[:, 1], jobs[:, 3] = cuts[:-1], cuts[1:], len(cols)
    return _batched(encoded, width, rows, cols, jobs).reshape(len(rows), len(cols))


def _listed(encoded: Encoded, width: Width, first: Indices, second: Indices) -> Any:
    """Score pairs that are sorted by query and then by the target's length, in one width."""
    lengths, scores = encoded.lengths, np.empty(len(first), np.int32)
    alone = np.zeros(len(first), bool)
    if width.costs:
        alone = _alone(width.lanes, _cuts(first), lengths[first], 1, lengths[second])
    if alone.any():
        scores[alone] = _striped(encoded, width, first[alone], second[alone])
    if not alone.all():
        queries = first[~alone]
        cuts = _cuts(queries)
        runs = np.arange(len(cuts))
        jobs = np.column_stack([runs[:-1], runs[1:], cuts[:-1], cuts[1:]])
        scores[~alone] = _batched(encoded, width, queries[cuts[:-1]], second[~alone], jobs)
    return scores


def score_pairs(encoded: Encoded, first: Indices, second: Indices) -> NDArray[np.int32]:
    """Score first[k] against second[k]. They are mostly relatives, so 8 bits are not tried."""
    scores = np.empty(len(first), np.int32)
    todo = np.lexsort((encoded.lengths[second], first))
    for width in _widths(encoded)[-2:]:
        if len(todo):
            scores[todo] = _listed(encoded, width, first[todo], second[todo])
            todo = todo[scores[todo] > width.highest]
    return scores


def score_tile(encoded: Encoded, rows: Indices, cols: Indices) -> NDArray[np.int32]:
    """Score rows against columns in the narrowest lanes, then the leftovers pair by pair."""
    width, lengths = _widths(encoded)[0], encoded.lengths
    order = np.argsort(lengths[cols], kind="stable")
    if width.costs:
        whole, residues = np.array([0, len(cols)]), lengths[rows].sum()
        order = order[~_alone(width.lanes, whole, residues, len(rows), lengths[cols[order]])]
    scores = _grid(encoded, width, rows, cols[order])
    if not np.array_equal(order, np.arange(len(cols))):
        batched, scores = scores, np.full((len(rows), len(cols)), UNKNOWN, np.int32)
        scores[:, order] = batched
    if width.costs:
        i, j = np.divmod(np.flatnonzero(scores > width.highest), len(cols))
        scores[i, j] = score_pairs(encoded, rows[i], cols[j])
    return scores


def row_sweeper(encoded: Encoded, query: int) -> tuple[Row, Sweep]:
    """Return the row before a local alignment's first, and a function that gives later ones."""
    width = _widths(encoded)[-1]
    profile = width.empty(encoded.letters * (len(encoded[query]) // width.lanes + 1))
    depth = lay_profile(width.table, width.row_of, encoded[query], width.lanes, profile)
    best = width.empty(1)

    def sweep(row: Row, letters: Indices) -> tuple[Row, int]:
        row = row.copy()
        advance(profile, row.ravel(), best, letters, depth, width.costs)
        return row, int(best.max())

    return np.zeros((depth, 2, width.lanes), np.int32), sweep
