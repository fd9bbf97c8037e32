"""The weighted neighbour graph of the default model."""

import numpy as np
from scipy import sparse

from ssvq.core import Floats, Indices, Neighbours
from ssvq.learn.guided.constants import DEFAULTS, Constants

NEIGHBOURS = 80
"""How many of each record's nearest others the model reads."""
EDGES = 20
"""How many of them become edges."""
CLOSE = 5
"""How many of them count as its close neighbours."""
_WIDEST_EXPONENT = 15.0
_EDGES_AT_ONCE = 100_000


def weighted_graph(
    neighbours: Neighbours, constants: Constants = DEFAULTS
) -> tuple[float, sparse.csr_array]:
    """Return the scale of the dissimilarities, and edge weights that do not depend on it.

    The scale, or *unit*, is the mean depth of a neighbourhood: the distance to a record's last
    neighbour less that to its first.
    """
    n = len(neighbours.indices)
    present = neighbours.indices >= 0
    if not present.any():
        return 1.0, sparse.csr_array((n, n))
    ends = np.where(present, neighbours.indices, np.arange(n)[:, None])
    distances = np.where(present, neighbours.distances, np.float32(0))
    linked = present[:, 0]
    depth = distances.max(axis=1) - distances[:, 0]
    unit = float(depth[linked].mean() or distances.max() or 1.0)
    close = distances[:, :CLOSE].sum(axis=1) / present[:, :CLOSE].sum(axis=1).clip(1)
    close = close.astype(distances.dtype)

    # A record in a dense region is near to everything: measure from each end's own neighbours.
    hubness = constants.hubness
    usual = hubness * (close[:, None] + close[ends]) / 2 + (1 - hubness) * close[linked].mean()
    width = unit / 2 + (depth[:, None] + depth[ends]) / 4
    excess = np.where(present, (distances - usual) / width, np.inf)
    places = np.argsort(excess, axis=1, kind="stable")[:, :EDGES]
    rows, ranks = np.nonzero(np.take_along_axis(present, places, axis=1))
    places = places[rows, ranks]
    cols = ends[rows, places]

    exponent = (constants.sharpness * excess[rows, places]).clip(
        -_WIDEST_EXPONENT, _WIDEST_EXPONENT
    )
    weights = np.exp(-exponent.astype(float)) * _shared(rows, cols, n) / EDGES
    directed = sparse.csr_array((weights, (rows, cols)), shape=(n, n))
    return unit, ((directed + directed.T) / 2).tocsr()


def _shared(rows: Indices, cols: Indices, n: int) -> Floats:
    """Count the neighbours that the ends of each edge share. Chance edges have few."""
    members = sparse.csr_array((np.ones(len(rows), np.int8), (rows, cols)), shape=(n, n))
    members += sparse.eye_array(n, dtype=np.int8, format="csr")
    parts = np.array_split(np.arange(len(rows)), 1 + len(rows) // _EDGES_AT_ONCE)
    return np.concatenate([(members[rows[p]] * members[cols[p]]).sum(axis=1) for p in parts])
