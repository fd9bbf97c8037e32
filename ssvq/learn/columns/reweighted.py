"""A proximity in which the members of some families are compared by their learnt columns."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from ssvq.core import Floats, Indices, Neighbours, Progress, Proximity, no_progress
from ssvq.core.neighbours import Searched, nearest_in_rows
from ssvq.learn.columns.relevance import FOLDS, Relevances
from ssvq.learn.columns.residues import Codes, coordinates, weighted_distances

LISTED = 80
"""The usual dissimilarity is known for this many neighbours of each record."""
_CLOSE = 20
_PART = 6000
"""A larger family is cut into parts, and neighbours are sought within each."""
_CELLS_AT_ONCE = 8_000_000


class ReweightedFamily:
    """Homologous records, and their distances by learnt columns.

    A distance that involves one of the labelled rows uses the weights learnt without that row's
    fold. The model's held-out figures would otherwise be flattered.

    Parameters
    ----------
    members
        The records, in ascending order.
    codes
        Their aligned residues.
    taught
        The places among the members of the rows that `relevances` were learnt from.
    usual
        All records' nearest `LISTED` by the usual dissimilarity.
    limit
        The usual dissimilarity beyond which records were not taken for one family.
    """

    def __init__(
        self,
        members: Indices,
        codes: Codes,
        taught: Indices,
        relevances: Relevances,
        usual: Neighbours,
        limit: float,
    ) -> None:
        self.members, self.codes, self.relevances, self.limit = members, codes, relevances, limit
        self._fold = np.full(len(members), FOLDS)
        self._fold[taught] = relevances.folds
        self.place = np.full(len(usual.indices) + 1, -1)  # the last stands for a missing edge
        self.place[members] = np.arange(len(members))

        ends, distances = self.place[usual.indices[members]], usual.distances[members]
        rows, ranks = np.nonzero(ends >= 0)
        # A pair that neither record lists counts as far, so that no more pairs need aligning.
        self._far = float(np.quantile(np.where(ends >= 0, distances, 0).max(axis=1), 0.9)) or 1.0
        values = self._nearness(distances[rows, ranks]), (rows, ends[rows, ranks])
        listed = sparse.csr_array(values, shape=(len(members),) * 2)
        self._listed = listed.maximum(listed.T).tocsr()
        taught_codes = codes[taught]
        self._unit = weighted_distances(taught_codes, taught_codes, relevances.weights[-1]).mean()
        close = distances[:, :_CLOSE][ends[:, :_CLOSE] >= 0]
        self._usual_close = float(close.mean()) if len(close) else 0.0

    def distances(self, rows: Indices, cols: Indices) -> Floats:
        """Return a block of dissimilarities, for places among the members."""
        return self._rescaled(self._mixed(rows, cols))

    def neighbours(self, k: int) -> Neighbours:
        """Return each member's nearest members, as records."""
        found = self._nearest if k <= LISTED else self._search(k)
        return Neighbours(
            self.members[found.indices[:, :k]], self._rescaled(found.distances[:, :k])
        )

    def outside(self, codes: Codes, usual: Neighbours) -> Floats:
        """Return (new, members): `distances` for new rows, given their usual neighbours."""
        mixed = weighted_distances(codes, self.codes, self.relevances.weights[-1])
        mixed *= np.float32(self.relevances.share / self._unit)
        mixed += np.float32(1 - self.relevances.share)
        ends = self.place[usual.indices]
        rows, ranks = np.nonzero(ends >= 0)
        mixed[rows, ends[rows, ranks]] -= self._nearness(usual.distances[rows, ranks])
        return self._rescaled(mixed)

    def _nearness(self, usual: Floats) -> Floats:
        return ((1 - self.relevances.share) * (1 - usual / self._far).clip(0)).astype(np.float32)

    def _mixed(self, rows: Indices, cols: Indices) -> Floats:
        weights, left, right = self.relevances.weights, self.codes[rows], self.codes[cols]
        found = weighted_distances(left, right, weights[-1])
        for fold in range(FOLDS):
            if (held := self._fold[cols] == fold).any():
                found[:, held] = weighted_distances(left, right[held], weights[fold])
        both = self._fold[cols] < FOLDS
        for fold in range(FOLDS):
            if (held := self._fold[rows] == fold).any():
                own = weighted_distances(left[held], right, weights[fold])
                found[held] = np.where(both, (own + found[held]) / 2, own)
        found *= np.float32(self.relevances.share / self._unit)
        found += np.float32(1 - self.relevances.share)
        listed = self._listed[rows][:, cols].tocoo()
        found[listed.row, listed.col] -= listed.data
        return found.clip(0, out=found)

    def _rescaled(self, mixed: Floats) -> Floats:
        """Put close members as far apart as they usually are, and keep all within the limit."""
        return self.limit * -np.expm1(-self._scale * mixed.clip(0))

    @cached_property
    def _scale(self) -> float:
        close = max(float(self._nearest.distances[:, :_CLOSE].mean()), 1e-6)
        return float(-np.log1p(-np.clip(self._usual_close / self.limit, 1e-3, 0.7)) / close)

    @cached_property
    def _nearest(self) -> Neighbours:
        return self._search(LISTED)

    def _search(self, k: int) -> Neighbours:
        size, taught = len(self.members), np.flatnonzero(self._fold < FOLDS)
        k = min(k, size - 1, _PART // 2 - 1)
        found = Neighbours(np.empty((size, k), int), np.empty((size, k), np.float32))
        for part in self._parts(np.arange(size)):
            cols = np.union1d(part, taught)
            for rows in np.array_split(part, 1 + len(part) * len(cols) // _CELLS_AT_ONCE):
                block = self._mixed(rows, cols)
                block[np.arange(len(rows)), np.searchsorted(cols, rows)] = np.inf
                near = nearest_in_rows(block, k)
                found.indices[rows], found.distances[rows] = cols[near.indices], near.distances
        return found

    def _parts(self, rows: Indices) -> Iterator[Indices]:
        """Halve the rows across their longest direction, until each part is small."""
        if len(rows) <= _PART:
            yield rows
            return
        vectors = coordinates(self.codes[rows], self.relevances.weights[-1])
        vectors -= vectors.mean(axis=0)
        along = vectors @ vectors[0]
        for _ in range(5):
            along = vectors @ (along @ vectors / (np.linalg.norm(along) or 1))
        for half in np.array_split(rows[np.argsort(along, kind="stable")], 2):
            yield from self._parts(half)


def with_family(usual: Neighbours, family: ReweightedFamily, inside: Neighbours) -> Neighbours:
    """Replace the family's members in some rows of neighbours by those of `inside`."""
    outside = family.place[usual.indices] < 0
    both = Neighbours(
        np.hstack([np.where(outside, usual.indices, -1), inside.indices]),
        np.hstack([np.where(outside, usual.distances, np.inf), inside.distances]),
    )
    order = np.lexsort(both)[:, : usual.indices.shape[1]]
    return Neighbours._make(np.take_along_axis(part, order, axis=1) for part in both)


class Reweighted(Searched):
    """The usual dissimilarities, except between members of one family. Later families prevail."""

    def __init__(self, usual: Proximity, families: Sequence[ReweightedFamily]) -> None:
        self.usual, self.families, self.all_pairs = usual, families, usual.all_pairs

    def __len__(self) -> int:
        return len(self.usual)

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return dissimilarities, (len(rows), len(cols))."""
        places = [(family, family.place[rows], family.place[cols]) for family in self.families]
        if any((left >= 0).all() and (right >= 0).all() for _, left, right in places):
            found: Floats = np.empty((len(rows), len(cols)), np.float32)
        else:
            found = np.array(self.usual.block(rows, cols))
        for family, left, right in places:
            if (left >= 0).any() and (right >= 0).any():
                inside = family.distances(left[left >= 0], right[right >= 0])
                found[np.ix_(left >= 0, right >= 0)] = inside
        found[np.asarray(rows)[:, None] == cols] = 0
        return found

    def subset(self, kept: Indices, progress: Progress = no_progress) -> Proximity:
        """Return the proximity of these records, under the same weights."""
        return _Chosen(self, kept)

    def _search(self, k: int) -> Neighbours:
        found = Neighbours._make(map(np.array, self.usual.neighbours(k)))
        for family in self.families:
            own = Neighbours._make(part[family.members] for part in found)
            new = with_family(own, family, family.neighbours(k))
            found.indices[family.members], found.distances[family.members] = new
        return found


class _Chosen(Searched):
    def __init__(self, whole: Proximity, kept: Indices) -> None:
        self._whole, self._kept, self.all_pairs = whole, kept, whole.all_pairs

    def __len__(self) -> int:
        return len(self._kept)

    def block(self, rows: Indices, cols: Indices) -> Floats:
        return self._whole.block(self._kept[rows], self._kept[cols])

    def subset(self, kept: Indices, progress: Progress = no_progress) -> Proximity:
        return _Chosen(self._whole, self._kept[kept])
