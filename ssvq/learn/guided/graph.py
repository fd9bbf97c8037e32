"""The weighted neighbour graph of the default model."""

import numpy as np
from scipy import sparse

from ssvq.core import Floats, Indices, Neighbours

NEIGHBOURS = 80
_EDGES = 20
_CLOSE = 5
_DEPTH_RATIO = 3.7
_LEAST_DEPTH = 0.3
_HUBNESS = 0.7
_SHARPNESS = 3.0
_SHARED = 1.0
_WIDEST_EXPONENT = 15.0


def weighted_graph(neighbours: Neighbours) -> tuple[float, sparse.csr_array]:
    """The scale of the dissimilarities, and edge weights that do not depend on that scale."""
    n = len(neighbours.indices)
    present = neighbours.indices >= 0
    if not present.any():
        return 1.0, sparse.csr_array((n, n))
    ends = np.where(present, neighbours.indices, np.arange(n)[:, None])
    distances = np.where(present, neighbours.distances, 0).astype(float)
    linked = present[:, 0]
    depth = distances.max(axis=1) - distances[:, 0]
    # Where families are small, most neighbours are strangers and say nothing about the scale.
    near_depth = (distances[:, :_CLOSE].max(axis=1) - distances[:, 0]).mean()
    if near_depth > 0:
        depth *= np.clip(_DEPTH_RATIO * near_depth / depth.mean(), _LEAST_DEPTH, 1)
    unit = float(depth[linked].mean() or distances.max() or 1.0)
    close = _mean(neighbours.distances[:, :_CLOSE])

    # A record in a dense region is near to everything: measure from each end's own neighbours.
    usual = _HUBNESS * (close[:, None] + close[ends]) / 2 + (1 - _HUBNESS) * close[linked].mean()
    width = unit / 2 + (depth[:, None] + depth[ends]) / 4
    excess = np.where(present, (distances - usual) / width, np.inf)
    places = np.argsort(excess, axis=1, kind="stable")[:, :_EDGES]
    rows, ranks = np.nonzero(np.take_along_axis(present, places, axis=1))
    places = places[rows, ranks]
    cols = ends[rows, places]

    exponent = np.clip(_SHARPNESS * excess[rows, places], -_WIDEST_EXPONENT, _WIDEST_EXPONENT)
    weights = np.exp(-exponent) * (_shared(rows, cols, n) / _EDGES) ** _SHARED
    directed = sparse.csr_array((weights, (rows, cols)), shape=(n, n))
    return unit, ((directed + directed.T) / 2).tocsr()


def _mean(distances: Floats) -> Floats:
    """Each row's mean over the edges that are present; 0 with none."""
    present = np.isfinite(distances)
    return distances.sum(axis=1, where=present, dtype=float) / np.maximum(present.sum(axis=1), 1)


def _shared(rows: Indices, cols: Indices, n: int) -> Floats:
    """How many neighbours the ends of each edge share. Chance edges have few."""
    members = sparse.csr_array((np.ones(len(rows), np.int8), (rows, cols)), shape=(n, n))
    members += sparse.eye_array(n, dtype=np.int8, format="csr")
    parts = np.array_split(np.arange(len(rows)), 1 + len(rows) // 100_000)
    return np.concatenate([(members[rows[p]] * members[cols[p]]).sum(axis=1) for p in parts])
