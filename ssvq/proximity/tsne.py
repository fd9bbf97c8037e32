"""The map: t-SNE on the neighbour graph, which is first coarsened when it is large."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

from ssvq.core import Floats, Indices, Mask, Neighbours, Progress, no_progress

STAGE = "Drawing the map"
FEW = 1_500
"""More records than this are placed in small groups: quicker, and families stand further apart."""
LARGEST = 15_000
"""The most points given to t-SNE."""
EDGES = 600_000
"""Records get more than 30 neighbours each while that makes no more edges than this."""


class _Graph(NamedTuple):
    """Edges in both directions, each once, sorted by source and then by length."""

    size: int
    source: Indices
    target: Indices
    length: Floats

    def merged(self, groups: Indices) -> "_Graph":
        """Return the graph between groups of points, keeping the shortest edge of each pair."""
        size = int(groups.max()) + 1
        source, target = groups[self.source].astype(np.int64), groups[self.target]
        order = np.argsort(self.length, kind="stable")
        order = order[(source != target)[order]]
        order = order[np.unique((source * size + target)[order], return_index=True)[1]]
        order = order[np.lexsort((self.length[order], source[order]))]
        return _Graph(size, source[order], target[order], self.length[order])

    def nearest(self, k: int) -> Indices:
        """Return each point's k shortest edges, shortest first; repeated where it has fewer."""
        degree = np.bincount(self.source, minlength=self.size)[:, None]
        first = degree.cumsum()[:, None] - degree
        return first + np.arange(k) * np.minimum(degree, k) // k


def embed(
    neighbours: Neighbours, real: Mask, seed: int = 0, progress: Progress = no_progress
) -> Floats:
    """Return (n, 2) places within the unit circle, from the edges that `real` marks.

    Records with no such edge lie in a ring around the rest.
    """
    progress(STAGE, 0.0)
    indices, distances = neighbours
    n = len(indices)
    k = min(n - 1, indices.shape[1], max(EDGES // max(n, 1), 30))
    if k < 1:
        return np.zeros((n, 2))
    source, rank = np.nonzero(real[:, :k])
    target, length = indices[source, rank], distances[source, rank]
    edges = _Graph(n, np.r_[source, target], np.r_[target, source], np.r_[length, length])
    progress(STAGE, 0.1)
    places = _place(edges.merged(np.arange(n)), k, np.random.default_rng(seed), FEW)
    progress(STAGE, 1.0)
    return places / np.linalg.norm(places, axis=1).max()


def _place(graph: _Graph, k: int, rng: np.random.Generator, most: int) -> Floats:
    linked = np.bincount(graph.source, minlength=graph.size) > 0
    angles = np.linspace(0, 2 * np.pi, graph.size - linked.sum(), endpoint=False)
    # Neighbours on the ring take turns in a few lanes, so that each can be clicked.
    radii = 1 - np.arange(len(angles)) % min(1 + len(angles) // 300, 5) * 0.015
    places = np.zeros((graph.size, 2))
    places[~linked] = radii[:, None] * np.c_[np.cos(angles), np.sin(angles)]
    if linked.any():
        rest = graph.merged(linked.cumsum() - 1)
        inner = _tsne(rest, k, rng) if rest.size <= most else _place_in_groups(rest, k, rng)
        inner -= inner.mean(axis=0)
        places[linked] = 0.9 * inner / (np.linalg.norm(inner, axis=1).max() or 1)
    return places


def _place_in_groups(graph: _Graph, k: int, rng: np.random.Generator) -> Floats:
    """Join each point to its nearest, place the groups, and spread each about its place."""
    near = graph.target[graph.nearest(5)]
    ties = (np.ones(graph.size), (np.arange(graph.size), near[:, 0]))
    _, groups = connected_components(sparse.coo_array(ties, shape=(graph.size,) * 2))
    places = _place(graph.merged(groups), k, rng, LARGEST)[groups]
    # The median ignores a neighbour that lies in another cluster.
    leaning = (np.median(places[near], axis=1) - places) / 2
    room = np.sqrt(np.bincount(groups)[groups, None] / graph.size) / 3
    return places + leaning.clip(-room, room) + rng.normal(0, room / 2, places.shape)


def _tsne(graph: _Graph, k: int, rng: np.random.Generator) -> Floats:
    k = min(k, graph.size - 1)
    # scikit-learn takes each row's first entry for the point itself.
    targets = np.c_[np.arange(graph.size), graph.target[graph.nearest(k)]]
    lengths = np.c_[np.zeros(graph.size), graph.length[graph.nearest(k)]]
    lengths /= lengths.mean() or 1
    rows = np.arange(graph.size + 1) * (k + 1)
    tsne = TSNE(
        perplexity=(k - 0.5) / 3,
        metric="precomputed",
        init="random",
        max_iter=450,
        angle=0.8,
        random_state=int(rng.integers(2**31)),
    )
    distances = sparse.csr_matrix((lengths.ravel(), targets.ravel(), rows), (graph.size,) * 2)
    # The order of a threaded sum, and so the picture, would depend on the number of threads.
    with threadpool_limits(1, user_api="openmp"):
        return np.asarray(tsne.fit_transform(distances), float)
