"""Scoring listed pairs, in tiles that are cached as they finish."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices, Progress, no_progress
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.engines import score_pairs
from ssvq.proximity.cache.all_pairs import STAGE
from ssvq.proximity.cache.scores import ScoreCache, Scores
from ssvq.proximity.workers.pool import Compute, Engine, map_tiles, runs

TILE_PAIRS = 50_000
TILE_CELLS = 3e9
CLUSTER_TILE = 10
"""Tiles that travel are this much larger, so that each sequence sent is used many times."""


def tile_shares(encoded: Encoded, pairs: Indices) -> Floats:
    """Return the share of a tile that aligning each pair takes."""
    lengths = encoded.lengths
    return lengths[pairs[:, 0]] * lengths[pairs[:, 1]] / TILE_CELLS + 1 / TILE_PAIRS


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
    """Score rows of (first, second)."""
    return score_pairs(encoded, pairs[:, 0], pairs[:, 1], engine)


def pair_codes(size: int, first: Indices, second: Indices) -> Indices:
    """Give each pair among `size` sequences a number, the same whichever way round."""
    return np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)


def distinct_pairs(size: int, first: Indices, second: Indices) -> Indices:
    """Return each pair of two different sequences once, as sorted rows (i, j) with i < j."""
    codes = np.sort(pair_codes(size, first, second)[first != second])
    return np.column_stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], size)).astype(np.int32)


def look_up(size: int, pairs: Indices, known: Iterable[Scores]) -> NDArray[np.int32]:
    """Return the known scores of `distinct_pairs`, with -1 for the rest."""
    wanted, scores = pair_codes(size, *pairs.T), np.full(len(pairs), -1, np.int32)
    for first, second, values in known if len(pairs) else ():
        codes = pair_codes(size, first, second)
        rows = np.searchsorted(wanted, codes).clip(max=len(wanted) - 1)
        found = wanted[rows] == codes
        scores[rows[found]] = values[found]
    return scores


def score_listed(
    encoded: Encoded,
    pairs: Indices,
    compute: Compute,
    progress: Progress = no_progress,
    known: NDArray[np.int32] | None = None,
    cache: ScoreCache | None = None,
) -> NDArray[np.int32]:
    """Score rows of (first, second) on all workers, and add the new scores to the cache.

    `known` gives the scores that need no alignment, and -1 for the rest.
    """
    scores = np.full(len(pairs), -1, np.int32) if known is None else known
    todo, total = np.flatnonzero(scores < 0), tile_shares(encoded, pairs).sum()
    # The longer of a pair is the query, so the lanes hold the shorter.
    turned, lengths = pairs[todo], encoded.lengths
    wrong_way = lengths[turned[:, 0]] < lengths[turned[:, 1]]
    turned[wrong_way] = turned[wrong_way, ::-1]
    by_query = np.argsort(turned[:, 0])
    todo, turned = todo[by_query], turned[by_query]
    sizes = tile_shares(encoded, turned)
    left = sizes.sum()
    for part, found in map_pairs(pair_tile, encoded, turned, sizes, compute):
        scores[todo[part]] = found
        if cache:
            cache.add(Scores(turned[part, 0], turned[part, 1], found))
        left -= sizes[part].sum()
        progress(STAGE, min(1 - left / total, 0.999))
    return scores
