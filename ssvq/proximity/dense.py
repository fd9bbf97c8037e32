"""Proximities held as a whole matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices, InputError, Neighbours, Progress, no_progress
from ssvq.core.neighbours import Searched, nearest_in_bands, without_self


def square(size: int, dtype: Any) -> NDArray[Any]:
    """Return a square of zeros, or say that there is not the memory for it."""
    try:
        return np.zeros((size, size), dtype)
    except MemoryError:
        gigabytes = size**2 * np.dtype(dtype).itemsize / 1e9
        raise InputError(
            f"A full matrix of {size:,} records needs {gigabytes:,.0f} GB, more memory than "
            "this machine has."
        ) from None


class DenseProximity(Searched):
    """A matrix over the distinct sequences, and each record's place in it."""

    def __init__(self, values: Floats, index: Indices, missing: float = np.inf) -> None:
        self._values, self._index, self._missing = values, index, missing
        self.all_pairs = bool(np.isinf(missing) or not (values >= missing).any())

    def __len__(self) -> int:
        return len(self._index)

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""
        if len(cols) < len(rows):  # by symmetry, read along the few rows, not down columns
            return self.block(cols, rows).T
        return self._values[np.ix_(self._index[rows], self._index[cols])]

    def subset(self, kept: Indices, progress: Progress = no_progress) -> "DenseProximity":
        """Return the proximity of these records, which shares the matrix."""
        return DenseProximity(self._values, self._index[kept], self._missing)

    def _search(self, k: int) -> Neighbours:
        """Search each distinct row once, as identical records share it."""
        used, row_of = np.unique(self._index, return_inverse=True)

        def rows_of(rows: Indices) -> Floats:
            band = self._values[used[rows]].take(self._index, axis=1)
            return band if self.all_pairs else np.where(band < self._missing, band, np.inf)

        found = nearest_in_bands(rows_of, len(used), len(self), k + 1)
        return without_self(Neighbours(found.indices[row_of], found.distances[row_of]))
