"""From records to their nearest prototypes, and so to their likeliest classes.

A record's distance to a prototype has two terms: equation 1 in the graph's geometry, and the
logarithm of its dissimilarity to the nearest of the prototype's own labels.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ssvq.core import Floats, Indices, Mask
from ssvq.learn.guided.geometry import lengths
from ssvq.learn.guided.hits import HITS, Hits

UNRELATED = 2.0
"""Equation 1 for a prototype at right angles to the record."""
_MOST_CELLS = 8_000_000
"""Past this many records times prototypes, a record meets only the prototypes of its hits."""
_CELLS_AT_ONCE = 1_000_000
_ROWS_AT_ONCE = 128
_KEPT_HITS = 6


@dataclass(frozen=True)
class Mixtures:
    """The prototypes, as mixtures of the records' points."""

    classes: Indices
    """(k,) each prototype's class."""
    owner: Indices
    """(n,) for a labelled or hinted record, the prototype that it belongs to; else -1."""
    weights: sparse.csr_array
    """(k, n) the coefficients alpha, scaled so that each mixture has unit length."""
    vectors: Floats
    """(k, dimensions) the mixtures."""

    @classmethod
    def of(
        cls, classes: Indices, owner: Indices, weights: sparse.csr_array, points: Floats
    ) -> "Mixtures":
        """Mix the points with these coefficients, and scale each mixture to unit length."""
        vectors = weights.astype(np.float32) @ points
        scale = 1 / lengths(vectors)
        scaled = sparse.csr_array(sparse.diags_array(scale) @ weights, dtype=np.float32)
        return cls(classes, owner, scaled, vectors * scale[:, None])

    @cached_property
    def sizes(self) -> Indices:
        """(k,) the number of records that belong to each prototype."""
        return np.bincount(self.owner[self.owner >= 0], minlength=len(self.classes))


class Shortlist(NamedTuple):
    """A few prototypes for each of m records, with both terms of their distances."""

    prototypes: Indices
    """(m, s), padded with -1. One may be listed twice."""
    cosines: Floats
    """(m, s)"""
    hits: Floats
    """(m, s) the term of the best hit."""
    beyond: Floats
    """(m,) that term for a prototype which is not listed."""

    @property
    def geometric(self) -> Floats:
        """(m, s) equation 1, which between unit vectors is 2 - 2 cos.

        A record identical to one of a prototype's labels counts as lying on the prototype.
        A negative cosine only reflects the sizes of two separate groups, so it counts as none.
        """
        return np.where(self.hits > 0, 2 - 2 * self.cosines, np.float32(0)).clip(0, UNRELATED)

    def of(self, rows: Indices) -> "Shortlist":
        """Return the lists of some of the records."""
        return Shortlist._make(part[rows] for part in self)


def shortlist(points: Floats, hits: Hits, mixtures: Mixtures, hit_weight: float) -> Shortlist:
    """List the prototypes that could be nearest to each point."""
    count, size = len(mixtures.classes), len(points)
    listed = np.append(mixtures.owner, -1)[hits.indices]
    cosines, terms = np.zeros(listed.shape, np.float32), hits.terms.copy()
    everything = (listed[:, 0] < 0) | (len(mixtures.owner) * count <= _MOST_CELLS)

    rows = np.flatnonzero(everything)
    for band in np.array_split(rows, 1 + len(rows) * count // _CELLS_AT_ONCE):
        all_cosines = points[band] @ mixtures.vectors.T
        # The last column takes the padding.
        all_terms = np.full((len(band), count + 1), np.inf, np.float32)
        at = np.arange(len(band))
        for owners, found in zip(listed[band].T, terms[band].T, strict=True):
            all_terms[at, owners] = np.minimum(all_terms[at, owners], found)
        all_terms = all_terms[:, :-1]
        np.copyto(all_terms, hits.beyond[band, None], where=np.isinf(all_terms))
        width = min(count, HITS)
        costs = hit_weight * all_terms - 2 * all_cosines
        # The weight of the hits may yet be raised, so the best few always stay on the list.
        rows_at, places = np.nonzero(listed[band, :_KEPT_HITS] >= 0)
        costs[rows_at, listed[band[rows_at], places]] = -np.inf
        best = np.argpartition(costs, width - 1, axis=1)
        best = np.sort(best[:, :width], axis=1)
        listed[band, :width], listed[band, width:] = best, -1
        cosines[band, :width] = np.take_along_axis(all_cosines, best, axis=1)
        terms[band, :width] = np.take_along_axis(all_terms, best, axis=1)

    rows = np.flatnonzero(~everything)
    for band in np.array_split(rows, 1 + (size - everything.sum()) // _ROWS_AT_ONCE):
        cosines[band] = (mixtures.vectors[listed[band]] @ points[band, :, None])[..., 0]
    return Shortlist(listed, cosines, np.where(listed >= 0, terms, 0), hits.beyond)


def hold_out(found: Shortlist, records: Indices, mixtures: Mixtures) -> Shortlist:
    """Take each labelled record out of the prototypes on its own list.

    `records` are the numbers of the lists' records. A record moves a prototype only through its
    own coefficient, so that is set to zero, and a prototype with no other label is dropped.
    """
    listed, cosines = found.prototypes.copy(), found.cosines.copy()
    rows, places = np.nonzero((mixtures.owner[records] >= 0)[:, None] & (listed >= 0))
    if len(rows):
        prototypes, before = listed[rows, places], cosines[rows, places]
        alpha = mixtures.weights.T.tocsr()[records[rows], prototypes]
        remaining = np.sqrt((1 - 2 * alpha * before + alpha**2).clip(1e-6))
        cosines[rows, places] = ((before - alpha) / remaining).clip(-1, 1)
        alone = (prototypes == mixtures.owner[records[rows]]) & (mixtures.sizes[prototypes] == 1)
        listed[rows[alone], places[alone]] = -1
    return found._replace(prototypes=listed, cosines=cosines)


class Ranking(NamedTuple):
    """The classes of each of m records, nearest first, each by its nearest prototype."""

    classes: Indices
    """(m, s), padded with -1."""
    prototypes: Indices
    """(m, s)"""
    distances: Floats
    """(m, s), inf in the padding."""
    other: Floats
    """(m,) the distance to any class that is not listed, or has no name."""
    geometric: Floats
    """(m, s) the first term of each distance."""
    hits: Floats
    """(m, s) the second term, without its weight."""
    beyond: Floats
    """(m,) that term for a class which is not listed."""

    def of(self, rows: Indices) -> "Ranking":
        """Return the rankings of some of the records."""
        return Ranking._make(part[rows] for part in self)

    def without(self, dropped: Mask) -> "Ranking":
        """Turn the marked entries into padding, and put each row in order."""
        distances = np.where(dropped, np.inf, self.distances)
        at = np.arange(len(distances))[:, None], np.argsort(distances, axis=1, kind="stable")
        present = np.isfinite(distances[at])
        return Ranking(
            np.where(present, self.classes[at], -1),
            np.where(present, self.prototypes[at], -1),
            distances[at],
            self.other,
            np.where(present, self.geometric[at], UNRELATED),
            self.hits[at],
            self.beyond,
        )

    def shares(self, softness: float) -> Floats:
        """Return (m, s) softmax weights. What a row lacks of 1 goes to the other classes."""
        distances = np.c_[self.distances, self.other]
        odds = np.exp(-np.float32(softness) * (distances - distances.min(axis=1, keepdims=True)))
        return odds[:, :-1] / odds.sum(axis=1, keepdims=True)


def rank(
    found: Shortlist, classes: Indices, hit_weight: float, offsets: Floats, named: int
) -> Ranking:
    """Order each record's classes. `offsets` are added to each class's distances.

    Classes from `named` on have only hints. They give way to a class that people have named and
    that is nearly as close by both terms, since they are then probably other names for it.
    """
    listed, geometric = np.append(classes, -1)[found.prototypes], found.geometric
    distances = geometric + np.float32(hit_weight) * found.hits
    distances += np.append(offsets, np.inf).astype(np.float32)[listed]
    at = np.arange(len(listed))[:, None], np.lexsort((distances, listed))
    repeated = np.empty(listed.shape, bool)
    repeated[at] = np.diff(listed[at], axis=1, prepend=-2) == 0
    other = UNRELATED + np.float32(hit_weight) * found.beyond + np.float32(offsets.max())
    other = np.maximum(other, distances.max(axis=1, where=listed >= 0, initial=0))
    hits = np.where(listed >= 0, found.hits, found.beyond[:, None])
    yields, confirmed = listed >= named, (listed >= 0) & (listed < named)
    for term, margin in (geometric, UNRELATED / 4), (hits, 1):
        yields &= term.min(axis=1, where=confirmed, initial=np.inf)[:, None] < term + margin
    ranking = Ranking(listed, found.prototypes, distances, other, geometric, hits, found.beyond)
    return ranking.without(repeated | yields)
