"""Each record's nearest labelled records, by the dissimilarities as they are."""

from typing import NamedTuple

import numpy as np

from ssvq.core import Floats, Indices, Mask, Neighbours, Proximity
from ssvq.core.neighbours import nearest_in_bands
from ssvq.learn.guided.geometry import Geometry

HITS = 16
"""How many are kept for each record."""
_ENOUGH = 4
"""With fewer among its neighbours, a record is compared with every label, where that is cheap."""
_MOST_CELLS = 20_000_000
_CELLS_AT_ONCE = 1_000_000
_NO_HIT = 3
_LEAST_COSINE = 0.25
"""Unrelated points have a smaller one."""


class Hits(NamedTuple):
    """The best hits of m records, as the term that they add to a prototype's distance."""

    indices: Indices
    """(m, HITS) labelled or hinted records, nearest first; padded with -1."""
    terms: Floats
    """(m, HITS) the logarithm of each one's dissimilarity."""
    beyond: Floats
    """(m,) the term for a prototype that has no label in the list."""

    def of(self, rows: Indices | slice) -> "Hits":
        """Return the hits of some of the records."""
        return Hits._make(part[rows] for part in self)


def among(neighbours: Neighbours, marked: Mask) -> Neighbours:
    """Keep the first `HITS` neighbours of each record that are marked."""
    kept = np.append(marked, False)[neighbours.indices]
    places = kept.cumsum(axis=1, dtype=np.int16)
    rows, cols = np.nonzero(kept & (places <= HITS))
    indices, distances = np.full((len(kept), HITS), -1), np.full((len(kept), HITS), np.inf, "f4")
    at = rows, places[rows, cols] - 1
    indices[at], distances[at] = neighbours.indices[rows, cols], neighbours.distances[rows, cols]
    return Neighbours(indices, distances)


def nearest_marked(proximity: Proximity, neighbours: Neighbours, marked: Mask) -> Neighbours:
    """Return each record's nearest marked others, as far as they are known without aligning."""
    found, columns = among(neighbours, marked), np.flatnonzero(marked)
    lacking = np.flatnonzero(found.indices[:, _ENOUGH - 1] < 0)
    if proximity.all_pairs and len(lacking) and len(columns):

        def to_marked(at: Indices) -> Floats:
            rows = lacking[at]
            return np.where(rows[:, None] == columns, np.inf, proximity.block(rows, columns))

        best = nearest_in_bands(to_marked, len(lacking), len(columns), HITS)
        found.indices[lacking] = np.append(columns, -1)[best.indices]
        found.distances[lacking] = best.distances
    return found


def as_hits(
    found: Neighbours, neighbours: Neighbours, geometry: Geometry, classes: Indices, trust: Floats
) -> Hits:
    """Turn dissimilarities into terms. A record that is trusted less counts as farther away."""

    def term(distances: Floats) -> Floats:
        return np.log1p(distances / np.float32(geometry.unit * geometry.constants.floor))

    def last(listed: Neighbours) -> Floats:
        return listed.distances.max(axis=1, where=listed.indices >= 0, initial=0)

    unlisted = np.maximum(last(found), last(neighbours)) + np.float32(geometry.unit)
    # A list that ends early holds every real hit, so all else is far beyond it.
    unlisted[(neighbours.indices < 0).any(axis=1)] *= _NO_HIT
    beyond = term(np.where(found.indices[:, -1] >= 0, found.distances[:, -1], unlisted))
    terms = term(found.distances) - np.log(np.where(found.indices >= 0, trust[found.indices], 1))
    terms, owners = terms.astype(np.float32), classes[found.indices]
    for band in np.array_split(np.arange(len(terms)), 1 + terms.size * HITS // _CELLS_AT_ONCE):
        terms[band] = _with_votes(terms[band], owners[band], geometry.constants.vote)
    return Hits(found.indices, terms, beyond.astype(np.float32))


def _with_votes(terms: Floats, classes: Indices, width: float) -> Floats:
    """Favour a class that has several hits of about the same strength. The least term is kept.

    Without this, one odd label among many identical ones would win as often as all the others.
    """
    present = np.isfinite(terms)
    finite = np.where(present, terms, np.float32(0))
    scale = np.float32(width) * finite
    behind = np.abs(finite[:, None] - finite[:, :, None]) / (scale[:, :, None] + np.float32(1e-9))
    votes = (np.exp(-behind) * (classes[:, None] == classes[:, :, None]) * present[:, None]).sum(2)
    favoured = terms - np.where(finite > 0, scale, np.float32(width)) * np.log(votes.clip(1))
    least, best = (
        a.min(axis=1, keepdims=True, where=present, initial=1e9) for a in (terms, favoured)
    )
    return np.where(favoured == best, least, favoured + (least - best))


def nearest_labels(
    found: Neighbours, points: Floats, geometry: Geometry, labelled: Mask
) -> tuple[Indices, Floats]:
    """Return each point's best hit, and its highest cosine with a label, from 0 to 1.

    The best hit is the first that was `found`. Where no dissimilarity to a label is known, it is
    the nearest label on the graph, or -1 if none is near.
    """
    best, labels = found.indices[:, 0].copy(), np.flatnonzero(labelled)
    closeness = np.zeros(len(points), np.float32)
    if not len(labels):
        return best, closeness
    # With many labels, the best hit stands in for the nearest of all.
    everything = (best < 0) | (len(labelled) * len(labels) <= _MOST_CELLS)
    rows, targets = np.flatnonzero(everything), geometry.points[labels]
    for band in np.array_split(rows, 1 + len(rows) * len(labels) // _CELLS_AT_ONCE):
        cosines = points[band] @ targets.T
        if points is geometry.points:
            own = np.flatnonzero(labelled[band])
            cosines[own, np.searchsorted(labels, band[own])] = 0
        closeness[band] = cosines.max(axis=1)
        nearest = np.where(closeness[band] > _LEAST_COSINE, labels[cosines.argmax(axis=1)], -1)
        best[band] = np.where(best[band] < 0, nearest, best[band])
    rows = np.flatnonzero(~everything)
    for band in np.array_split(rows, 1 + len(rows) * points.shape[1] // _CELLS_AT_ONCE):
        closeness[band] = np.einsum("ij,ij->i", points[band], geometry.points[best[band]])
    return best, closeness.clip(0, 1)
