"""Clustering the neighbour graph at several levels of detail."""

import numpy as np
from scipy import sparse

from ssvq.core import Indices, Mask, Neighbours, Progress, no_progress
from ssvq.curation.groups.grouping import DETAILS
from ssvq.curation.groups.louvain import louvain, merged
from ssvq.learn.guided.graph import weighted_graph

STAGE = "Finding groups"
RESOLUTION = 0.2
"""Of the default level. `python -m benchmarks.groups` shows what other values give."""
STEP = 3.0
"""Each level's resolution is this many times the coarser one's."""


def cluster(
    neighbours: Neighbours,
    real: Mask,
    seed: int = 0,
    progress: Progress = no_progress,
    resolution: float = RESOLUTION,
) -> Indices:
    """Return each record's group at each level, coarsest first, numbered from the largest.

    Only the edges that `real` marks can join two records. A group at one level is made of whole
    groups of the next finer level.
    """
    progress(STAGE, 0.0)
    size = len(real)
    ends = np.nonzero(real)[0], neighbours.indices[real]
    allowed = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(size, size))
    graph = weighted_graph(neighbours)[1] * (allowed + allowed.T > 0)
    # Without this scaling, a heap of near-copies would weigh as much as many families.
    scale = sparse.diags_array(graph.sum(axis=1).clip(1e-30) ** -0.5)
    graph = (scale @ graph @ scale).tocsr()
    rng, groups = np.random.default_rng(seed), np.arange(size)
    levels: list[Indices] = []
    for detail in reversed(DETAILS):
        joined = louvain(graph, resolution * STEP**detail, rng)
        graph, groups = merged(graph, joined), joined[groups]
        levels.insert(0, np.argsort(np.argsort(-np.bincount(groups), kind="stable"))[groups])
        progress(STAGE, len(levels) / len(DETAILS))
    return np.array(levels, np.int32)
