"""Scoring a few sequences against many, and caching whole columns when they are asked for."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.engines import score_tile
from ssvq.proximity.cache.scores import ScoreCache, Scores
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.distinct import Distinct
from ssvq.proximity.workers.pool import Compute, map_tiles, runs

KEPT_CELLS = 80_000_000
"""Columns in memory take up to 320 MB; the least recently used go first."""
AT_ONCE = 32
TILE_CELLS = 5e9
TILE_COLUMNS = 256
"""The fewest in a tile, which must fill the lanes."""


def score_block(
    encoded: Encoded, few: Indices, many: Indices, compute: Compute
) -> NDArray[np.int32]:
    """Score each of a few sequences against each of many, on this machine's threads."""
    lengths = encoded.lengths
    order = np.argsort(lengths[many], kind="stable")
    sizes = lengths[many[order]] * (lengths[few].sum() / TILE_CELLS)
    parts = runs(order, np.minimum(sizes, 1 / TILE_COLUMNS))
    scores = np.empty((len(few), len(many)), np.int32)
    jobs = ((encoded, few, many[part], compute.engine) for part in parts)
    for number, tile in map_tiles(score_tile, jobs, compute.local):
        scores[:, parts[number]] = tile
    return scores


class Columns:
    """Dissimilarities among distinct sequences, aligned on demand. Threads may share it."""

    def __init__(
        self, distinct: Distinct, distance: Dissimilarity, folder: Path | None, compute: Compute
    ) -> None:
        self._encoded, self._distance, self._compute = distinct.encoded, distance, compute
        self._cache, self._everyone = ScoreCache(folder, distinct.keys), np.arange(len(distinct))
        self._saved: dict[int, NDArray[np.int32]] | None = None
        self._kept: OrderedDict[int, Floats] = OrderedDict()
        self._lock = Lock()

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""
        with self._lock, self._cache:
            lacking = [len(set(side.tolist()) - self._kept.keys()) for side in (rows, cols)]
            # By symmetry, the side with less to compute can be the columns.
            return self._lines(rows, cols) if lacking[0] < lacking[1] else self._lines(cols, rows).T

    def _lines(self, cols: Indices, rows: Indices) -> Floats:
        """Return a line for each column, with its values at these rows."""
        wanted, inverse = np.unique(cols, return_inverse=True)
        values = np.empty((len(wanted), len(rows)), np.float32)
        kept = np.array([col in self._kept for col in wanted.tolist()], bool)
        for at in np.flatnonzero(kept).tolist():
            self._kept.move_to_end(wanted[at])
            values[at] = self._kept[wanted[at]][rows]
        missing = np.flatnonzero(~kept)
        for start in range(0, len(missing), AT_ONCE):
            part = missing[start : start + AT_ONCE]
            values[part] = self._fetch(wanted[part], rows)
        return values[inverse]

    def _fetch(self, cols: Indices, rows: Indices) -> Floats:
        """Align what `_lines` lacks. A request for a good share of a column pays for all of it."""
        if self._saved is None:
            self._saved = self._load()
        scores = np.full((len(cols), len(self._everyone)), -1, np.int32)
        for line, col in zip(scores, cols.tolist(), strict=True):
            line[:] = self._saved.get(col, -1)
        needed = np.unique(rows)
        if whole := 4 * len(needed) >= len(self._everyone):
            needed = self._everyone
        unknown = scores[:, needed] < 0
        # Columns from the same earlier set lack the same rows, and so share tiles.
        lacking = unknown.sum(axis=1)
        for count in np.unique(lacking[lacking > 0]):
            same = np.flatnonzero(lacking == count)
            others = needed[unknown[same].any(axis=0)]
            found = score_block(self._encoded, cols[same], others, self._compute)
            scores[np.ix_(same, others)] = found
            if whole:
                self._cache.add(Scores(cols[same], others, found))
        for at in np.flatnonzero(scores.min(axis=1) >= 0).tolist():
            self._saved.pop(col := int(cols[at]), None)
            self._kept[col] = self._distance(scores[at], np.array(col), self._everyone)
            while len(self._kept) * len(self._everyone) > KEPT_CELLS:
                self._kept.popitem(last=False)
        return self._distance(scores[:, rows], cols[:, None], rows)

    def _load(self) -> dict[int, NDArray[np.int32]]:
        """Read as many of the newest columns as memory may hold, with -1 for unknown scores."""
        saved: OrderedDict[int, NDArray[np.int32]] = OrderedDict()
        size = len(self._everyone)
        for cols, rows, values in self._cache.read():
            for col, line in zip(cols.tolist(), values, strict=True):
                saved.setdefault(col, np.full(size, -1, np.int32))[rows] = line
                if len(saved) * size > KEPT_CELLS:
                    saved.popitem(last=False)
        self._cache.compact(len(saved) * size, _blocks(saved))
        return saved


def _blocks(columns: dict[int, NDArray[np.int32]]) -> Iterator[Scores]:
    """Join the columns that know the same rows."""
    alike = defaultdict(list)
    for col, line in columns.items():
        alike[np.packbits(line >= 0).tobytes()].append(col)
    for cols in alike.values():
        rows = np.flatnonzero(columns[cols[0]] >= 0)
        yield Scores(np.array(cols), rows, np.array([columns[col][rows] for col in cols]))
