"""Proximities that came with the records: a square matrix, a list of hits, or vectors."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ssvq.core import (
    Floats,
    GivenProximity,
    Indices,
    InputError,
    Neighbours,
    Progress,
    Proximity,
    no_progress,
)
from ssvq.core.neighbours import (
    CELLS_AT_ONCE,
    Searched,
    nearest_in_bands,
    nearest_listed,
    without_self,
)
from ssvq.proximity.dense import DenseProximity, square

BEYOND = 1.25
"""Missing pairs, and missing self hits, are put this factor beyond the most extreme known."""


class _Conversion:
    """Given values to dissimilarities, NaN where a pair is as good as missing.

    Similarities that are never negative, such as bit scores, become -ln(s_ij / sqrt(s_ii s_jj)).
    Others are read as inner products, and become (s_ii + s_jj) / 2 - s_ij.
    """

    def __init__(self, given: GivenProximity, own: Floats, best: Floats) -> None:
        """`own` is each record's self hit and `best` its best other hit; NaN if it has none."""
        lowest = np.fmin.reduce(given.values, axis=None, initial=np.inf)
        if lowest < 0 and not given.similarity:
            raise InputError(f"Distances cannot be negative, but one is {lowest:g}.")
        self._similarity, self._ratios = given.similarity, lowest >= 0
        known = own[~np.isnan(own)]
        top = np.fmax.reduce(best, initial=0.0)
        usual = np.median(known) if len(known) else top + (BEYOND - 1) * (top - min(lowest, 0))
        # Being at least a record's best hit, these keep every dissimilarity from going negative.
        own = np.where(np.isnan(own), np.fmax(usual, BEYOND * best), np.fmax(own, best))
        self._half_own = self._scaled(own) / 2

    def _scaled(self, values: Floats) -> Floats:
        return np.log(np.where(values > 0, values, np.nan)) if self._ratios else values

    def __call__(self, values: Floats, i: Indices, j: Indices) -> Floats:
        if self._similarity:
            values = (self._half_own[i] + self._half_own[j] - self._scaled(values)).clip(0)
        return np.where(i == j, 0, np.where(np.isfinite(values), values, np.nan))


def _far(distances: Floats) -> float:
    return float(BEYOND * np.fmax.reduce(distances, axis=None, initial=0)) or 1.0


def _from_square(given: GivenProximity, size: int) -> DenseProximity:
    everyone = np.arange(size)
    values = square(size, np.result_type(given.values, np.float32))
    values[:] = given.values
    own = values.diagonal().copy()
    np.fill_diagonal(values, np.nan)
    convert = _Conversion(given, own, np.fmax.reduce(values, axis=1))
    for rows in np.array_split(everyone, 1 + size**2 // CELLS_AT_ONCE):
        values[rows] = convert(values[rows], rows[:, None], everyone)
    far = _far(values)
    return DenseProximity(np.fmin(values, far, out=values), everyone, missing=far)


class HitProximity(Searched):
    """Listed pairs; all others are equally far."""

    all_pairs = False

    def __init__(self, given: GivenProximity, size: int) -> None:
        from scipy.sparse import csr_array

        first, second = np.asarray(given.pairs).T
        itself = first == second
        i = np.append(first[~itself], second[~itself])
        j = np.append(second[~itself], first[~itself])
        values = np.tile(given.values[~itself].astype(float), 2)
        own, best = np.full((2, size), np.nan)
        own[first[itself]] = given.values[itself]
        np.fmax.at(best, i, values)
        distances = _Conversion(given, own, best)(values, i, j)
        known = ~np.isnan(distances)
        # Entries are places in `_distances`, so that a distance of 0 is not taken for absent.
        self._distances = np.append(_far(distances), distances[known])
        places = np.arange(1, len(self._distances))
        self._places = csr_array((places, (i[known], j[known])), shape=(size, size))

    def __len__(self) -> int:
        return self._places.shape[0]

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""
        if len(cols) < len(rows):
            return self.block(cols, rows).T
        distances = self._distances[self._places[rows][:, cols].toarray()]
        distances[np.equal.outer(rows, cols)] = 0
        return distances

    def subset(self, kept: Indices, progress: Progress = no_progress) -> "HitProximity":
        """Return the hits among these records."""
        part = copy(self)
        part._places, part._found = self._places[kept][:, kept], None
        return part

    def _search(self, k: int) -> Neighbours:
        edges = self._places.tocoo()
        return nearest_listed(len(self), k, edges.row, edges.col, self._distances[edges.data])


def _squared(vectors: Floats, norms: Floats, rows: Indices, cols: Indices | slice) -> Floats:
    distances = (-2 * vectors[rows]) @ vectors[cols].T
    distances += norms[rows, None] + norms[cols]
    distances[np.equal.outer(rows, np.arange(len(vectors))[cols])] = 0
    return np.maximum(distances, 0, out=distances)


class VectorProximity(Searched):
    """Squared Euclidean distances, which is what relational prototypes expect of vectors."""

    all_pairs = True

    def __init__(self, vectors: Floats) -> None:
        distinct, index = np.unique(np.asarray(vectors, float), axis=0, return_inverse=True)
        self._index = index.ravel()
        # Centring keeps |x|^2 + |y|^2 - 2 x.y accurate far from the origin.
        self._vectors = distinct - np.median(distinct, axis=0)
        self._norms = (self._vectors**2).sum(axis=1)

    def __len__(self) -> int:
        return len(self._index)

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""
        return _squared(self._vectors, self._norms, self._index[rows], self._index[cols])

    def subset(self, kept: Indices, progress: Progress = no_progress) -> "VectorProximity":
        """Return the proximity of these records' vectors."""
        part = copy(self)
        part._index, part._found = self._index[kept], None
        return part

    def _search(self, k: int) -> Neighbours:
        used, col_of = np.unique(self._index, return_inverse=True)
        vectors, norms = self._vectors[used], self._norms[used]

        def rows_of(rows: Indices) -> Floats:
            return _squared(vectors, norms, rows, slice(None)).take(col_of, axis=1)

        found = nearest_in_bands(rows_of, len(used), len(self), k + 1)
        return without_self(Neighbours(found.indices[col_of], found.distances[col_of]))


def given_proximity(given: GivenProximity, size: int) -> Proximity:
    """Turn the values that came with `size` records into dissimilarities."""
    if given.form == "vectors":
        return VectorProximity(given.values)
    return HitProximity(given, size) if given.form == "hits" else _from_square(given, size)


def given_matrix(given: GivenProximity, size: int, *, raw: bool) -> NDArray[Any]:
    """Return all dissimilarities or, if `raw`, the values as given, with NaN where missing."""
    matrix, everyone = square(size, float), np.arange(size)
    if not raw or given.form == "vectors":
        proximity = given_proximity(given, size)
        for rows in np.array_split(everyone, 1 + size**2 // CELLS_AT_ONCE):
            matrix[rows] = proximity.block(rows, everyone)
    elif given.pairs is None:
        matrix[:] = given.values
    else:
        i, j = given.pairs.T
        matrix[:] = np.nan
        matrix[i, j] = matrix[j, i] = given.values
    return matrix
