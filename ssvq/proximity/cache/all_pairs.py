"""Scoring all against all, in tiles that are cached as they finish."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices, Progress
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.engines import score_tile
from ssvq.proximity.cache.scores import ScoreCache, Scores
from ssvq.proximity.dense import square
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.distinct import Distinct
from ssvq.proximity.workers.pool import BAND_ROWS, Compute, map_tiles, runs

STAGE = "Comparing sequences"
TILE_ROWS = 64
TILE_RESIDUES = 4096
TILE_CELLS = 2e10
"""About half a second, which bounds the wait for progress or for a cancel."""
UNKNOWN = -1


class Tile(NamedTuple):
    """Some sequences to be scored against some others."""

    rows: Indices
    cols: Indices


def score_all(
    distinct: Distinct, folder: Path | None, compute: Compute, progress: Progress
) -> NDArray[np.int32]:
    """Return a square with every score on and below its diagonal. Sort the sequences by length.

    Only the pairs that the cache folder lacks are aligned.
    """
    size, encoded = len(distinct), distinct.encoded
    known = square(size, np.int32)
    # The first touch of fresh memory is slow, and would otherwise fall to a single thread.
    compute.by_bands(lambda rows: known[rows].fill(UNKNOWN), size)
    with ScoreCache(folder, distinct.keys) as cache:
        for scores in cache.read():
            _enter(known, scores)
        np.fill_diagonal(known, distinct.self_scores)
        tiles, lengths = list(_missing_tiles(known, encoded.lengths)), encoded.lengths.astype(float)
        work = [_cells_below(tile, lengths) for tile in tiles]
        left = sum(work)
        total = max(left, (lengths.sum() ** 2 - lengths @ lengths) / 2, 1)
        progress(STAGE, _share(left, total))
        jobs = (_job(encoded, tile, compute) for tile in tiles)
        for number, values in map_tiles(score_tile, jobs, compute):
            _enter(known, scores := Scores(*tiles[number], values))
            cache.add(scores)
            left -= work[number]
            progress(STAGE, _share(left, total))
        cache.compact(size * (size + TILE_ROWS) // 2, _bands(known))
    np.fill_diagonal(known, distinct.self_scores)
    return known


def _cells_below(tile: Tile, lengths: Floats) -> float:
    """Count a tile's work on the pairs below the diagonal."""
    before = np.append(0, lengths[tile.cols].cumsum())
    return float(lengths[tile.rows] @ before[np.searchsorted(tile.cols, tile.rows)])


def _share(left: float, total: float) -> float:
    """Stop short of 1, which is reported only when the scores are safely on disk."""
    return min(max(1 - left / total, 0.0), 0.999)


def _enter(known: NDArray[np.int32], scores: Scores) -> None:
    rows, cols, values = scores
    if len(cols) and cols[-1] - cols[0] == len(cols) - 1:  # numpy copies to a slice much faster
        known[rows, cols[0] : cols[-1] + 1] = values
    else:
        known[rows[:, None], cols] = values


def _missing_tiles(known: NDArray[np.int32], lengths: Indices) -> Iterator[Tile]:
    """Cover the unknown pairs below the diagonal with tiles, longest sequences first.

    Columns are never longer than rows, so the lanes hold the shorter sequence of each pair.
    """
    everyone = np.arange(len(known))
    # Rows that were cached together lack the same columns, and so should share tiles. The first
    # column that a row knows tells its company; a new row knows none.
    company = defaultdict(list)
    for row in everyone[::-1].tolist():
        if (lacking := known[row, :row] < 0).any():
            company[-1 if lacking.all() else int(lacking.argmin())].append(row)
    for first_known, members in company.items():
        group = np.array(members)
        for run in runs(group, np.maximum(lengths[group] / TILE_RESIDUES, 1 / TILE_ROWS)):
            rows = run[::-1]
            cols = everyone[: rows[-1]]
            if first_known >= 0:
                cols = cols[((known[rows, : rows[-1]] < 0) & (cols < rows[:, None])).any(axis=0)]
            if not len(cols):
                continue
            # However long the sequences, a tile must have enough columns to fill the lanes.
            share = np.minimum(lengths[rows].sum() * lengths[cols] / TILE_CELLS, 1 / 64)
            yield from (Tile(rows, part[::-1]) for part in runs(cols[::-1], share[::-1]))


def _job(encoded: Encoded, tile: Tile, compute: Compute) -> tuple[Any, ...]:
    if not compute.scheduler:
        return encoded, *tile, compute.engine
    own = encoded.take(np.concatenate(tile))
    return own, *np.split(np.arange(len(own)), [len(tile.rows)]), compute.engine


def _band(known: NDArray[np.int32], rows: slice) -> NDArray[np.int32]:
    """Copy these rows as far as their last diagonal, mirroring the corner above it."""
    band = known[rows, : rows.stop].copy()
    corner = np.tril(band[:, rows])
    band[:, rows] = corner + np.tril(corner, -1).T
    return band


def _bands(known: NDArray[np.int32]) -> Iterator[Scores]:
    everyone = np.arange(len(known))
    for top in range(0, len(known), TILE_ROWS):
        rows = slice(top, min(top + TILE_ROWS, len(known)))
        yield Scores(everyone[rows], everyone[: rows.stop], _band(known, rows))


def mirrored(
    known: NDArray[np.int32], convert: Dissimilarity | None, compute: Compute
) -> NDArray[Any]:
    """Turn what `score_all` gave into a symmetric matrix, in place to halve the memory."""
    everyone = np.arange(len(known))
    values: NDArray[Any] = known.view(np.float32) if convert else known

    def finish(rows: slice) -> None:
        band = _band(known, rows)
        final = convert(band, everyone[rows, None], everyone[: rows.stop]) if convert else band
        values[rows, : rows.stop] = final
        for left in range(0, rows.start, 4 * BAND_ROWS):
            cols = slice(left, min(left + 4 * BAND_ROWS, rows.start))
            values[cols, rows] = final[:, cols].T

    compute.by_bands(finish, len(known))
    return values
