"""Finding each record's nearest others, from whole rows of dissimilarities or from listed pairs.

Everywhere the nearest comes first, ties go to the lower index, and an infinite dissimilarity is
no neighbour.
"""

from collections.abc import Callable

import numpy as np

from ssvq.core.proximity import Floats, Indices, Neighbours

CELLS_AT_ONCE = 2_000_000
"""Rows are searched in bands of this many values, to bound the memory."""


def nearest_listed(size: int, k: int, rows: Indices, cols: Indices, values: Floats) -> Neighbours:
    """Return the k least entries of each of `size` rows, given as (row, column, value)."""
    order = _stable_order(cols)
    order = order[_stable_order(_ranks(values[order]))]
    order = order[_stable_order(rows[order])]
    counts = np.bincount(rows, minlength=size)
    starts, listed = counts.cumsum() - counts, np.arange(k) < counts[:, None]
    chosen = order[(starts[:, None] + np.arange(k))[listed]]
    indices, distances = np.full((size, k), -1), np.full((size, k), np.inf, values.dtype)
    indices[listed], distances[listed] = cols[chosen], values[chosen]
    indices[np.isinf(distances)] = -1
    return Neighbours(indices, distances)


def _stable_order(keys: Indices) -> Indices:
    """Sort 32-bit keys with their places attached, which is far quicker than a stable argsort."""
    packed = keys.astype(np.uint64)
    packed <<= np.uint64(32)
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    return packed.astype(np.uint32)


def _ranks(values: Floats) -> Indices:
    """Return 32-bit integers in the order of the values."""
    if values.dtype == np.float32 and not np.signbit(values).any():
        return values.view(np.uint32)
    return np.unique(values, return_inverse=True)[1]


def nearest_in_rows(values: Floats, k: int) -> Neighbours:
    """Return the k least entries of each row of a matrix."""
    count, width = values.shape
    if not width or not k:
        return Neighbours(np.full((count, k), -1), np.full((count, k), np.inf, values.dtype))
    last = min(k, width) - 1
    furthest = np.partition(values, last, axis=1)[:, last, None]
    near = values <= np.minimum(furthest, np.finfo(values.dtype).max)
    rows, cols = np.divmod(np.flatnonzero(near), width)
    return nearest_listed(count, k, rows, cols, values[rows, cols])


def nearest_in_bands(
    rows_of: Callable[[Indices], Floats], count: int, width: int, k: int
) -> Neighbours:
    """Return `nearest_in_rows` of a (count, width) matrix, of which `rows_of` gives some rows."""
    bands = np.array_split(np.arange(count), 1 + count * width // CELLS_AT_ONCE)
    parts = [nearest_in_rows(rows_of(rows), k) for rows in bands]
    return Neighbours(*map(np.vstack, zip(*parts, strict=True)))


def without_self(found: Neighbours) -> Neighbours:
    """Drop each record from its own list; a list that lacks it loses its last entry."""
    count, width = found.indices.shape
    dropped = found.indices == np.arange(count)[:, None]
    dropped[:, -1] |= ~dropped.any(axis=1)
    return Neighbours._make(part[~dropped].reshape(count, width - 1) for part in found)


class Searched:
    """A base for proximities that remembers the widest search, as every retrain asks again.

    A subclass gives `__len__` and `block`, and overrides `_search` if it has a quicker way.
    """

    _found: Neighbours | None = None

    def __len__(self) -> int:
        raise NotImplementedError

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""
        raise NotImplementedError

    def neighbours(self, k: int) -> Neighbours:
        """Return each record's k nearest others."""
        found = self._found
        if found is None or found.indices.shape[1] < k:
            found = self._found = self._search(k)
        return Neighbours(found.indices[:, :k].astype(np.intp), found.distances[:, :k].copy())

    def _search(self, k: int) -> Neighbours:
        everyone = np.arange(len(self))
        return without_self(
            nearest_in_bands(lambda rows: self.block(rows, everyone), len(self), len(self), k + 1)
        )
