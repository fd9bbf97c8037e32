"""Exact scores of one sequence against all, computed when first asked for."""

from collections import OrderedDict
from hashlib import blake2b
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.engines import score_tile
from ssvq.proximity.cache.files import load_arrays, places, save_arrays
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.workers.pool import Compute, map_tiles, runs

KEPT_CELLS = 80_000_000
"""Columns in memory take up to 320 MB; the least recently used go first."""
AT_ONCE = 32
TILE_CELLS = 5e9
TILE_COLUMNS = 256
"""The fewest in a tile, which must fill the lanes."""


def set_name(keys: NDArray[np.bytes_]) -> str:
    return blake2b(keys.tobytes(), digest_size=8).hexdigest()


class Columns:
    """Dissimilarities among distinct sequences. Safe to share between threads.

    A column's file names the set that it was scored against, so after records are added only
    the new ones are aligned.
    """

    def __init__(
        self,
        encoded: Encoded,
        keys: NDArray[np.bytes_],
        distance: Dissimilarity,
        folder: Path | None,
        compute: Compute,
    ) -> None:
        self._encoded, self._keys, self._distance = encoded, keys, distance
        self._folder, self._compute = folder, compute
        self._name, self._everyone = set_name(keys), np.arange(len(keys))
        self._sets: dict[str, tuple[Indices, Indices]] = {}
        self._kept: OrderedDict[int, Floats] = OrderedDict()
        self._lock = Lock()

    def block(self, rows: Indices, cols: Indices) -> Floats:
        with self._lock:
            lacking = [len(set(side.tolist()) - self._kept.keys()) for side in (rows, cols)]
            # By symmetry, the side with less to compute can be the columns.
            return self._lines(rows, cols) if lacking[0] < lacking[1] else self._lines(cols, rows).T

    def _lines(self, cols: Indices, rows: Indices) -> Floats:
        """(cols, rows)"""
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
        """(cols, rows). A request for a good share of a column pays for all of it."""
        scores = np.array([self._load(col) for col in cols.tolist()])
        needed = np.unique(rows)
        if 4 * len(needed) >= len(self._keys):
            needed = self._everyone
        unknown = scores[:, needed] < 0
        # Columns from the same earlier set lack the same rows, and so share tiles.
        lacking = unknown.sum(axis=1)
        for count in np.unique(lacking[lacking > 0]):
            same = np.flatnonzero(lacking == count)
            others = needed[unknown[same].any(axis=0)]
            scores[np.ix_(same, others)] = self._score(cols[same], others)
        for at in np.flatnonzero(scores.min(axis=1) >= 0).tolist():
            self._keep(int(cols[at]), scores[at], save=lacking[at] > 0)
        return self._distance(scores[:, rows], cols[:, None], rows)

    def _score(self, few: Indices, many: Indices) -> NDArray[np.int32]:
        lengths, engine = self._encoded.lengths, self._compute.engine
        order = np.argsort(lengths[many], kind="stable")
        sizes = lengths[many[order]] * (lengths[few].sum() / TILE_CELLS)
        parts = runs(order, np.minimum(sizes, 1 / TILE_COLUMNS))
        scores = np.empty((len(few), len(many)), np.int32)
        jobs = ((self._encoded, few, many[part], engine) for part in parts)
        for number, tile in map_tiles(score_tile, jobs, self._compute):
            scores[:, parts[number]] = tile
        return scores

    def _path(self, col: int) -> Path | None:
        return self._folder and self._folder / f"{self._keys[col].hex()}.npz"

    def _load(self, col: int) -> NDArray[np.int32]:
        """What the column's file knows; -1 for the rest."""
        scores = np.full(len(self._keys), -1, np.int32)
        if (path := self._path(col)) and (arrays := load_arrays(path, "set", "scores")):
            name, saved = str(arrays[0]), arrays[1]
            if name not in self._sets and (keys := load_arrays(path.with_stem(name), "keys")):
                self._sets[name] = places(self._keys, keys[0])
            if name in self._sets:
                here, where = self._sets[name]
                scores[where] = saved[here]
        return scores

    def _keep(self, col: int, scores: NDArray[np.int32], *, save: bool) -> None:
        self._kept[col] = self._distance(scores, np.array(col), self._everyone)
        while len(self._kept) * len(scores) > KEPT_CELLS:
            self._kept.popitem(last=False)
        if save and (path := self._path(col)):
            if not path.with_stem(self._name).exists():
                save_arrays(path.with_stem(self._name), keys=self._keys)
            small = scores.astype(np.min_scalar_type(scores.max()))
            save_arrays(path, set=self._name, scores=small)
