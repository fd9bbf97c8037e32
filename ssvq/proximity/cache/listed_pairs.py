"""Exact scores of listed pairs, in tiles that are kept on disk as they finish."""

import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices, Progress
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.engines import score_pairs
from ssvq.proximity.cache.all_pairs import SAVE_SECONDS, STAGE
from ssvq.proximity.cache.files import load_arrays, places, save_arrays
from ssvq.proximity.workers.pool import Compute, Engine, map_tiles, runs

TILE_PAIRS = 50_000
TILE_CELLS = 3e9
CLUSTER_TILE = 10
"""Tiles that travel are this much larger, so that each sequence sent is used many times."""


def tile_shares(encoded: Encoded, pairs: Indices) -> Floats:
    """The share of a tile that aligning each pair takes."""
    return encoded.lengths[pairs[:, :2]].prod(axis=1) / TILE_CELLS + 1 / TILE_PAIRS


def map_pairs(
    function: Callable[..., Any], encoded: Encoded, pairs: Indices, sizes: Floats, compute: Compute
) -> Iterator[tuple[Indices, Any]]:
    """Yield rows of `pairs` and function(encoded, those pairs, engine), a tile at a time.

    A pair's size is the share of a tile that it takes. Columns 0 and 1 name its sequences.
    """
    if not len(pairs):
        return
    parts = runs(np.arange(len(pairs)), sizes / CLUSTER_TILE if compute.scheduler else sizes)

    def job(part: Indices) -> tuple[Any, ...]:
        tile = pairs[part]
        if not compute.scheduler:
            return encoded, tile, compute.engine
        used = np.unique(tile[:, :2])
        tile[:, :2] = np.searchsorted(used, tile[:, :2])
        return encoded.take(used), tile, compute.engine

    for number, result in map_tiles(function, map(job, parts), compute):
        yield parts[number], result


def pair_tile(encoded: Encoded, pairs: Indices, engine: Engine) -> NDArray[np.int32]:
    return score_pairs(encoded, pairs[:, 0], pairs[:, 1], engine)


class _PairFiles:
    """Files name sequences by digest, so they serve any set that shares some of their pairs.

    Sequences stand in alphabetical order, so every set names a pair the same way round.
    """

    def __init__(self, folder: Path, keys: NDArray[np.bytes_], pairs: Indices) -> None:
        self._folder, self._keys, self._pairs = folder, keys, pairs

    def load(self, scores: NDArray[np.int32]) -> None:
        size = len(self._keys)
        wanted = self._pairs @ [size, 1]
        for path in self._folder.glob("*.npz"):
            if arrays := load_arrays(path, "keys", "pairs", "scores"):
                keys, pairs, saved = arrays
                here, where = places(self._keys, keys)
                numbers = np.full(len(keys), -size * size)
                numbers[here] = where
                codes = numbers[pairs] @ [size, 1]
                rows = np.searchsorted(wanted, codes).clip(max=len(wanted) - 1)
                scores[rows[wanted[rows] == codes]] = saved[wanted[rows] == codes]

    def save(self, rows: Indices, scores: NDArray[np.int32]) -> None:
        rows = np.sort(rows)
        used, pairs = np.unique(self._pairs[rows], return_inverse=True)
        save_arrays(
            self._folder / f"{uuid.uuid4().hex}.npz",
            keys=self._keys[used],
            pairs=pairs.reshape(-1, 2).astype(np.int32),
            scores=scores[rows],
        )


def exact_pairs(
    encoded: Encoded,
    keys: NDArray[np.bytes_],
    pairs: Indices,
    folder: Path | None,
    compute: Compute,
    progress: Progress,
) -> NDArray[np.int32]:
    """The scores of sorted rows (i, j), i < j. Only pairs that the folder lacks are aligned."""
    progress(STAGE, 0.0)
    scores = np.full(len(pairs), -1, np.int32)
    files = folder and _PairFiles(folder, keys, pairs)
    if files and len(pairs):
        files.load(scores)
    todo = np.flatnonzero(scores < 0)
    # The longer of a pair is the query, so the lanes hold the shorter.
    lengths = encoded.lengths[pairs[todo]]
    turned = np.where(lengths[:, :1] < lengths[:, 1:], pairs[todo, ::-1], pairs[todo])
    by_query = np.argsort(turned[:, 0], kind="stable")
    todo, turned = todo[by_query], turned[by_query]
    sizes = tile_shares(encoded, turned)
    unsaved: list[Indices] = []
    done, total, saved_at = 0.0, sizes.sum(), time.monotonic()
    try:
        for part, found in map_pairs(pair_tile, encoded, turned, sizes, compute):
            scores[todo[part]] = found
            unsaved.append(todo[part])
            if files and time.monotonic() - saved_at > SAVE_SECONDS:
                files.save(np.concatenate(unsaved), scores)
                unsaved, saved_at = [], time.monotonic()
            done += sizes[part].sum()
            progress(STAGE, min(done / total, 1.0))
    finally:
        if files and unsaved:
            files.save(np.concatenate(unsaved), scores)
    return scores
