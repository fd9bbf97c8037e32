"""All against all, in tiles that are kept on disk as they finish."""

import time
import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, Mask, Progress, Records, Scoring
from ssvq.proximity.alignment.encoding import Encoded, encode
from ssvq.proximity.alignment.engines import score_tile, self_scores
from ssvq.proximity.cache.files import load_arrays, places, save_arrays, scoring_key, sequence_keys
from ssvq.proximity.dense import square
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.workers.pool import BAND_ROWS, Compute, map_tiles, runs

STAGE = "Comparing sequences"
TILE_ROWS = 64
TILE_RESIDUES = 4096
TILE_CELLS = 2e10
"""About half a second, which bounds the wait for progress or for a cancel."""
SELF_CELLS = 1e9
SAVE_SECONDS = 2.0
SAVE_ROWS = 512


class Tile(NamedTuple):
    rows: Indices
    cols: Indices


class ScoreTable:
    """The scores known so far, and their files. Each is held plus one, so 0 means unknown.

    A file names its rows and columns by the sequences' digests. It therefore serves any set
    that shares some of them, in any order, and losing it loses only its own pairs.
    """

    def __init__(self, sequences: list[str], folder: Path | None, compute: Compute) -> None:
        self.known = square(len(sequences), np.int32)
        """The lower triangle counts; sequences stand in one order that all sets agree on."""
        # The first touch of fresh memory is slow, and would otherwise fall to a single thread.
        compute.by_bands(lambda rows: self.known[rows].fill(0), len(sequences))
        self._folder = folder
        self._unsaved: list[Tile] = []
        self._saved_at = time.monotonic()
        if folder:
            self._keys = sequence_keys(sequences)
            for path in folder.glob("*.npz"):
                if arrays := load_arrays(path, "rows", "cols", "scores"):
                    self._merge(*arrays)

    def _merge(self, row_keys: Any, col_keys: Any, scores: NDArray[np.integer]) -> None:
        rows_here, rows = places(self._keys, row_keys)
        cols_here, cols = places(self._keys, col_keys)
        source, target = _span(cols_here), _span(cols)
        for row_here, row in zip(rows_here.tolist(), rows.tolist(), strict=True):
            line = self.known[row]
            line[target] = np.maximum(line[target], scores[row_here][source])

    def add(self, tile: Tile, scores: NDArray[np.integer]) -> None:
        cols = _span(tile.cols)
        self.known[tile.rows if isinstance(cols, slice) else tile.rows[:, None], cols] = scores + 1
        self._unsaved.append(tile)
        overdue = time.monotonic() - self._saved_at > SAVE_SECONDS
        if overdue or sum(len(tile.rows) for tile in self._unsaved) >= SAVE_ROWS:
            self.save()

    def save(self) -> None:
        if self._folder and self._unsaved:
            rows = np.unique(np.concatenate([tile.rows for tile in self._unsaved]))
            cols = np.unique(np.concatenate([rows, *(tile.cols for tile in self._unsaved)]))
            scores = self.known[rows][:, _span(cols)]
            save_arrays(
                self._folder / f"{uuid.uuid4().hex}.npz",
                rows=self._keys[rows],
                cols=self._keys[cols],
                scores=scores.astype(np.min_scalar_type(scores.max())),
            )
        self._unsaved, self._saved_at = [], time.monotonic()


def _span(indices: Indices) -> Indices | slice:
    """Rising indices as a slice where they have no gaps, which numpy copies much faster."""
    if len(indices) and indices[-1] - indices[0] == len(indices) - 1:
        return slice(indices[0], indices[-1] + 1)
    return indices


def missing_tiles(known: NDArray[np.int32], lengths: Indices, new: Mask) -> Iterator[Tile]:
    """Tiles over the unknown pairs below the diagonal, longest sequences first.

    Columns are never longer than rows, so the lanes hold the shorter sequence of each pair.
    """
    everyone = np.arange(len(known))
    lacking = np.array([new[row] or not known[row, :row].all() for row in everyone.tolist()], bool)
    # New sequences lack every column and old ones only the new, so the two never share a tile.
    for group in (everyone[new][::-1], everyone[lacking & ~new][::-1]):
        if not len(group):
            continue
        for run in runs(group, np.maximum(lengths[group] / TILE_RESIDUES, 1 / TILE_ROWS)):
            rows = run[::-1]
            cols = everyone[: rows[-1]]
            if not new[rows[0]]:
                cols = cols[((known[rows, : rows[-1]] == 0) & (cols < rows[:, None])).any(axis=0)]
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


def _fill(table: ScoreTable, encoded: Encoded, compute: Compute, progress: Progress) -> None:
    progress(STAGE, 0.0)
    lengths = encoded.lengths
    new = table.known.diagonal() == 0
    parts = runs(np.flatnonzero(new)[::-1], lengths[new][::-1] ** 2 / SELF_CELLS)
    own = ((encoded.take(part), compute.engine) for part in parts)
    for number, scores in map_tiles(self_scores, own, replace(compute, scheduler=None)):
        table.known[parts[number], parts[number]] = scores + 1
    tiles = list(missing_tiles(table.known, lengths, new))
    work = [float(lengths[tile.rows].sum()) * lengths[tile.cols].sum() for tile in tiles]
    done, total = 0.0, sum(work) + 1
    jobs = (_job(encoded, tile, compute) for tile in tiles)
    try:
        for number, scores in map_tiles(score_tile, jobs, compute):
            table.add(tiles[number], scores)
            done += work[number]
            progress(STAGE, done / total)
    finally:
        table.save()


def all_against_all(
    records: Records,
    scoring: Scoring,
    cache: Path | None,
    compute: Compute,
    progress: Progress,
    *,
    raw: bool = False,
) -> tuple[NDArray[Any], Indices]:
    """The symmetric matrix over the distinct sequences, and each record's place in it."""
    sequences = sorted({record.sequence for record in records.items}, key=lambda s: (len(s), s))
    place = {sequence: number for number, sequence in enumerate(sequences)}
    encoded = replace(encode(sequences, records.kind, scoring), screened=not raw)
    folder = cache and cache / f"exact-{scoring_key(records.kind, scoring)}"
    table = ScoreTable(sequences, folder, compute)
    _fill(table, encoded, compute, progress)

    known, everyone = table.known, np.arange(len(sequences))
    as_scores = raw and not encoded.edit
    convert = None if as_scores else Dissimilarity(encoded, known.diagonal() - 1)
    values = known if as_scores else known.view(np.float32)  # in place: half the memory

    def finish(rows: slice) -> None:
        band = known[rows, : rows.stop] - 1
        corner = np.tril(band[:, rows])
        band[:, rows] = corner + np.tril(corner, -1).T
        final = convert(band, everyone[rows, None], everyone[: rows.stop]) if convert else band
        values[rows, : rows.stop] = final
        for left in range(0, rows.start, 4 * BAND_ROWS):
            cols = slice(left, min(left + 4 * BAND_ROWS, rows.start))
            values[cols, rows] = final[:, cols].T

    compute.by_bands(finish, len(sequences))
    if as_scores and encoded.matrix.scale > 1:
        values = values / np.float32(encoded.matrix.scale)
    progress(STAGE, 1.0)
    return values, np.array([place[record.sequence] for record in records.items], np.intp)
