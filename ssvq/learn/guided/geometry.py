"""Places each record on a sphere, near to those records that walks on the graph join it to.

The points do not depend on the labels, so one `Geometry` serves every retrain.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from ssvq.core import Floats, Indices, Neighbours, Progress, no_progress
from ssvq.learn.guided.constants import DEFAULTS, Constants
from ssvq.learn.guided.graph import EDGES, weighted_graph

RANK = 192
"""How many of the graph's eigenvectors are kept."""
FIRST_RANK = 32
"""As many as are enough to choose the first questions, before there is a label."""
STAGE = "Placing the records on the graph"

_PASSES = 4
_HIGHEST_DEGREE = 14
_LOG_GAIN = 6.0
"""The most that one pass may amplify an eigenvector, which single precision can bear."""
_COLUMNS_AT_ONCE = 32
_SETTLING_STEPS = 10
_MEAN_EIGENVALUE = 0.8


@dataclass(frozen=True)
class Geometry:
    """The slowest modes of walks on the neighbour graph."""

    unit: float
    """The scale of the dissimilarities."""
    values: Floats
    """(r,) eigenvalues of the normalised weights."""
    vectors: Floats
    """(n, r) the eigenvectors, each record's row scaled to unit length."""
    constants: Constants = DEFAULTS

    @cached_property
    def points(self) -> Floats:
        """(n, 2r) unit vectors. A product of two is their mean cosine over both kinds of walk."""
        rank = len(self.values)
        points = np.empty((len(self.vectors), 2 * rank), np.float32)
        for half, leak in enumerate((self.constants.wide_leak, self.constants.close_leak)):
            gains = (leak / (1 + leak - self.values.clip(max=1))) ** 2
            scaled = unit_rows(self.vectors * gains.astype(np.float32))
            np.multiply(scaled, np.float32(0.5**0.5), out=points[:, half * rank :][:, :rank])
        return points

    def place(self, neighbours: Neighbours) -> Floats:
        """Return points for new records: weighted means of their neighbours' points."""
        return unit_rows(self._steps(neighbours, len(self.vectors)) @ self.points)

    def carried(self, old_rows: Indices, neighbours: Neighbours) -> "Geometry":
        """Return the geometry of nearly the same records, without embedding them again.

        `old_rows` gives each record's row here, or -1 for a new one. New records start in random
        directions and settle among their `neighbours`, so a new family keeps a place of its own.
        """
        new, vectors = np.flatnonzero(old_rows < 0), self.vectors[old_rows]
        steps = self._steps(Neighbours._make(part[new] for part in neighbours), len(vectors))
        vectors[new] = unit_rows(np.random.default_rng(0).standard_normal(vectors[new].shape))
        for _ in range(_SETTLING_STEPS):
            vectors[new] = unit_rows(vectors[new] + steps @ vectors)
        return replace(self, vectors=vectors)

    def _steps(self, neighbours: Neighbours, width: int) -> sparse.csr_array:
        indices, distances = (part[:, :EDGES] for part in neighbours)
        rows, places = np.nonzero(indices >= 0)
        excess = (distances[rows, places] - distances[rows, 0]) / self.unit
        weights = np.exp(-self.constants.sharpness * excess).astype(np.float32)
        return sparse.csr_array((weights, (rows, indices[rows, places])), (len(indices), width))


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to unit length. A row of zeros stays as it is."""
    return vectors / lengths(vectors)[:, None]


def lengths(vectors: Floats) -> Floats:
    """Return the length of each row, raised to a tiny value so that it can divide."""
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-18)


def embed(
    neighbours: Neighbours,
    constants: Constants = DEFAULTS,
    rank: int = RANK,
    threads: int = 1,
    progress: Progress = no_progress,
) -> Geometry:
    """Build the graph, and find its `rank` leading eigenvectors.

    Where more than `rank` groups are nearly cut off from the rest, the vectors are a random
    mixture of the groups' own. Each group then still gets a direction of its own, nearly at right
    angles to the others.
    """
    progress(STAGE, 0.0)
    unit, graph = weighted_graph(neighbours, constants)
    # A record with no edge is its own neighbour.
    graph = (graph + sparse.diags_array((graph.sum(axis=1) == 0).astype(float))).tocsr()
    roots = np.sqrt(graph.sum(axis=1))
    scale = sparse.diags_array(1 / roots)
    steps = (scale @ graph @ scale).astype(np.float32).tocsr()
    rng = np.random.default_rng(0)
    if len(roots) <= 2 * rank:
        values, vectors = (part[..., -rank:] for part in np.linalg.eigh(steps.toarray()))
        islands = np.zeros(0, int)
    else:
        # Small components would each use up an eigenvector, so they get a random direction.
        component = connected_components(graph, directed=False)[1]
        small = np.bincount(component)[component] <= EDGES
        islands = np.flatnonzero(small)
        # Numbering neighbours close together keeps the products in the processor's cache.
        order = reverse_cuthill_mckee(graph, symmetric_mode=True)
        order = order[~small[order]]
        values, vectors = np.ones(rank), np.zeros((len(roots), rank), np.float32)
        if len(order):
            start = rng.standard_normal((len(order), rank), np.float32)
            found, leading = _leading(steps[order][:, order], start, threads, progress)
            values[: len(found)], vectors[order, : len(found)] = found, leading

    # All records share the first eigenvector. It is counted as a quick mode, so that it matters
    # only in a graph too small to have slow ones.
    mean = np.sqrt(roots**2 / (roots**2).sum()).astype(np.float32)
    vectors = np.c_[vectors - np.outer(mean, mean @ vectors), mean]
    if len(islands):
        numbers = np.unique(component[islands], return_inverse=True)[1]
        directions = rng.standard_normal((numbers.max() + 1, vectors.shape[1]), np.float32)
        vectors[islands] = directions[numbers]
    progress(STAGE, 1.0)
    return Geometry(unit, np.append(values, _MEAN_EIGENVALUE), unit_rows(vectors), constants)


def _leading(
    steps: sparse.csr_array, basis: Floats, threads: int, progress: Progress
) -> tuple[Floats, Floats]:
    """Refine a random basis by Chebyshev-filtered subspace iteration.

    Unlike scipy's eigensolvers it takes a fixed time, however close together the eigenvalues lie.
    """
    cut = 0.5
    for done in range(_PASSES):
        progress(STAGE, done / _PASSES)
        basis = _filtered(steps, basis, cut, threads).astype(float)
        sizes, axes = np.linalg.eigh(basis.T @ basis)
        kept = sizes > 1e-10 * sizes[-1]
        basis = basis.astype(np.float32) @ (axes[:, kept] / np.sqrt(sizes[kept])).astype(np.float32)
        values, axes = np.linalg.eigh((basis.T @ (steps @ basis)).astype(float))
        cut = float(np.clip(values[0], 0.3, 0.98))
    return values, basis @ axes.astype(np.float32)


def _filtered(steps: sparse.csr_array, basis: Floats, cut: float, threads: int) -> Floats:
    """Amplify the basis's parts along eigenvalues over `cut`."""
    identity = sparse.eye_array(steps.shape[0])
    doubled = ((2 * steps + (1 - cut) * identity) * (2 / (1 + cut))).astype(np.float32).tocsr()
    degree = int(min(_HIGHEST_DEGREE, _LOG_GAIN / np.arccosh((3 - cut) / (1 + cut))))

    def chebyshev(first: int) -> Floats:
        before = np.ascontiguousarray(basis[:, first : first + _COLUMNS_AT_ONCE])
        now = doubled @ before / 2
        for _ in range(degree - 1):
            before, now = now, np.subtract(doubled @ now, before, out=before)
        return now

    with ThreadPoolExecutor(threads) as pool:
        return np.hstack(list(pool.map(chebyshev, range(0, basis.shape[1], _COLUMNS_AT_ONCE))))
