"""Each record's nearest labelled records, by the dissimilarities as they are."""

from typing import NamedTuple

import numpy as np

from ssvq.core import Floats, Indices, Proximity
from ssvq.learn.guided.anchors import Anchors
from ssvq.learn.guided.field import AT_ONCE, Field


class Hits(NamedTuple):
    """A record is never its own hit. Distances are in the field's unit, inf with no hit."""

    best: Indices
    """(n,) the nearest labelled record, or -1."""
    distance: Floats
    """(n,) how far that is."""
    by_class: Floats
    """(n, L) the least excess of an anchor's distance over that anchor's usual level."""
    listed: bool
    """Most pairs are missing, as in a list of hits, so that a great distance says nothing."""


def find_hits(proximity: Proximity, field: Field, anchors: Anchors, levels: Floats) -> Hits:
    """Pooled labels have no column, and are found only among a record's own neighbours."""
    everyone = np.arange(len(field))
    indices, distances = field.neighbours
    distances = np.where(anchors.pool_of[indices] >= 0, distances, np.inf)
    least = distances.min(axis=1)
    best = np.where(np.isfinite(least), indices[everyone, distances.argmin(axis=1)], -1)
    by_class = np.full((anchors.classes.max() + 1, len(field)), np.inf, np.float32)
    longest = field.neighbours.distances.max(where=indices >= 0, initial=0)
    missing, farthest = 0, 0.0
    for start in range(0, len(levels), AT_ONCE):
        block = proximity.block(everyone, anchors.records[start : start + AT_ONCE])
        farthest = max(farthest, block.max())
        missing += np.count_nonzero(block == farthest) * (farthest > longest)
        for number, column in enumerate(np.array(block.T, order="C"), start):
            record, row = anchors.records[number], by_class[anchors.classes[number]]
            column[record] = np.inf
            best[column < least] = record
            np.minimum(least, column, out=least)
            np.minimum(row, column / field.unit - levels[number], out=row)
    listed = missing > len(field) * len(levels) / 2
    if listed:
        best[least >= farthest] = -1
    return Hits(best, least / field.unit, by_class.T, listed)
