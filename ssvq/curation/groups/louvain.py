"""Communities of a weighted graph by the Louvain method, in whole-array steps."""

import numpy as np
from scipy import sparse

from ssvq.core import Indices

_MOST_SWEEPS = 60
_MOVING = 0.6
"""The share of nodes that may move in one sweep. If all did, pairs would swap places for ever."""


def merged(graph: sparse.csr_array, groups: Indices) -> sparse.csr_array:
    """Return the graph between groups, with each group's inner weight on the diagonal."""
    member = _membership(groups, groups.max() + 1)
    return (member.T @ graph @ member).tocsr()


def _membership(groups: Indices, count: int) -> sparse.csr_array:
    size = len(groups)
    return sparse.csr_array((np.ones(size), groups, np.arange(size + 1)), shape=(size, count))


def louvain(graph: sparse.csr_array, resolution: float, rng: np.random.Generator) -> Indices:
    """Find each node's community in a symmetric graph (Blondel et al. 2008).

    A higher `resolution` gives smaller communities.
    """
    groups = _move(graph, np.arange(graph.shape[0]), resolution, rng)
    if groups.max() + 1 == len(groups):
        return groups
    coarse = louvain(merged(graph, groups), resolution, rng)[groups]
    return _move(graph, coarse, resolution, rng)


def _move(
    graph: sparse.csr_array, groups: Indices, resolution: float, rng: np.random.Generator
) -> Indices:
    """Move nodes to the neighbouring group that raises modularity most, until none would."""
    size, degrees = len(groups), graph.sum(axis=1)
    cost = resolution * degrees / (degrees.sum() or 1)
    links = (graph - sparse.diags_array(graph.diagonal())).tocsr()
    groups = groups.copy()
    for _ in range(_MOST_SWEEPS):
        ties = (links @ _membership(groups, size)).tocoo()
        node, to = ties.coords
        volumes, own = np.bincount(groups, degrees, size), to == groups[node]
        staying = np.bincount(node[own], ties.data[own], size) - cost * (volumes[groups] - degrees)
        gains = ties.data - cost[node] * volumes[to] - staying[node]
        better = np.flatnonzero(~own & (gains > 1e-9 * degrees[node]))
        if not len(better):
            break
        # A group either gives or takes in one sweep, so nobody joins a group that is dissolving.
        giving = rng.random(size) < _MOVING
        better = better[np.lexsort((-gains[better], node[better]))]
        best = better[np.unique(node[better], return_index=True)[1]]
        best = best[giving[groups[node[best]]] & ~giving[to[best]]]
        groups[node[best]] = to[best]
    return np.unique(groups, return_inverse=True)[1]
