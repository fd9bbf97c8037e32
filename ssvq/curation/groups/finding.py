"""Clustering the neighbour graph at several levels of detail."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ssvq.core import Indices, Mask, Neighbours, Progress, no_progress
from ssvq.curation.groups.louvain import louvain, merged
from ssvq.learn.guided.graph import weighted_graph

STAGE = "Finding groups"
ALIGNED_RESOLUTION = 0.12
"""Of the default level. `python -m benchmarks.groups` shows what other values give."""
DISTANCE_RESOLUTION = 0.6
"""Distances cannot show which edges are chance, so more edges run between classes."""
LARGE_FAMILY = 30
FACTORS = (0.1, 0.3, 1, 4, 20)
"""Each level's resolution as a multiple of the default's, coarsest first."""


def cluster(
    neighbours: Neighbours,
    real: Mask,
    resolution: float,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Indices:
    """Return each record's group at each level, coarsest first, numbered from the largest.

    Only the edges that `real` marks can join two records. A group at one level is made of whole
    groups of the next finer level.
    """
    progress(STAGE, 0.0)
    graph = weighted_graph(neighbours)[1] * _adjacent(neighbours, real)
    # Without this scaling, a heap of near-copies would weigh as much as many families.
    scale = sparse.diags_array(graph.sum(axis=1).clip(1e-30) ** -0.5)
    graph = (scale @ graph @ scale).tocsr()
    rng = np.random.default_rng(seed)
    groups: Indices = np.arange(len(real))
    levels: list[Indices] = []
    for factor in reversed(FACTORS):
        joined = louvain(graph, resolution * factor, rng)
        graph, groups = merged(graph, joined), joined[groups]
        levels.insert(0, np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups])
        progress(STAGE, len(levels) / len(FACTORS))
    return np.array(levels, np.int32)


def map_edges(neighbours: Neighbours, real: Mask) -> Mask:
    """Mark the edges that shape the map.

    A family is whatever real edges connect. A large one is placed by its own edges, so that no
    stranger lands in it. Small ones also use the weak edges among them, which still bring remote
    homologues together. A record with no relative has no edge.
    """
    family = connected_components(_adjacent(neighbours, real), directed=False)[1]
    size, ends = np.bincount(family)[family], neighbours.indices
    small = (size > 1) & (size < LARGE_FAMILY)
    return (ends >= 0) & ((family[:, None] == family[ends]) | (small[:, None] & small[ends]))


def _adjacent(neighbours: Neighbours, real: Mask) -> sparse.csr_array:
    ends = np.nonzero(real)[0], neighbours.indices[real]
    marked = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(len(real),) * 2)
    return marked + marked.T > 0
