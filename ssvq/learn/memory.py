"""Proximities over arrays held in memory, for the scikit-learn estimators."""

import numpy as np
from scipy.spatial.distance import cdist

from ssvq.core import Floats, Indices, Neighbours, Progress, no_progress
from ssvq.core.neighbours import Searched, nearest_in_bands


class ArrayProximity(Searched):
    """A square matrix of dissimilarities, or else vectors at squared Euclidean distances."""

    all_pairs = True

    def __init__(self, values: Floats, *, vectors: bool = False) -> None:
        self._values = np.asarray(values, dtype=float)
        self._vectors = vectors

    def __len__(self) -> int:
        return len(self._values)

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""
        if self._vectors:
            return self.outside(self._values[rows], cols)
        return self._values[np.ix_(rows, cols)]

    def subset(self, kept: Indices, progress: Progress = no_progress) -> "ArrayProximity":
        """Return the proximity of these records, in this order."""
        values = self._values[kept] if self._vectors else self.block(kept, kept)
        return ArrayProximity(values, vectors=self._vectors)

    def outside(self, new: Floats, cols: Indices) -> Floats:
        """Return `block` for new records: vectors, or rows of dissimilarities to all n records."""
        return cdist(new, self._values[cols], "sqeuclidean") if self._vectors else new[:, cols]

    def outside_neighbours(self, new: Floats, k: int) -> Neighbours:
        """Return `neighbours` for new records, given as for `outside`."""
        everyone = np.arange(len(self))
        return nearest_in_bands(
            lambda rows: self.outside(new[rows], everyone), len(new), len(self), k
        )
