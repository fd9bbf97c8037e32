"""The consistency method and the harmonic Gaussian model (Huang and Kecman).

`y` is (n,) throughout: -1 for unlabelled, else a class in 0..L-1, each of them present.
Outputs are (n, L), with a row of zeros for a node that no label reaches.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ssvq.core import Floats, Indices, InputError, Neighbours, Proximity

NEIGHBOURS = 10
ALPHA = 0.99
_TOLERANCE = 1e-8
_SHARPNESS = 4.0
_RESOLUTION = 1e-12
_LEVEL = 10.0


def edge_weights(distances: Floats, width: float | None = None) -> Floats:
    """Gaussian weights for (m, k) neighbour dissimilarities, which stand for squared distances.

    With no width, each record has its own, set by its farthest neighbour. A missing edge gets 0.
    """
    distances = np.asarray(distances, dtype=float)
    if width is not None:
        return np.exp(-distances / (2 * width**2))
    reach = distances.max(axis=1, keepdims=True, where=np.isfinite(distances), initial=0)
    return np.exp(-_SHARPNESS * distances / np.where(reach > 0, reach, 1))


def symmetric_graph(neighbours: Neighbours, weights: Floats) -> sparse.csr_array:
    """W from (n, k) weights: two records are joined if either is a neighbour of the other."""
    n = len(weights)
    rows, places = np.nonzero((neighbours.indices >= 0) & (weights > 0))
    edges = (rows, neighbours.indices[rows, places])
    directed = sparse.csr_array((weights[rows, places], edges), shape=(n, n))
    return directed.maximum(directed.T).tocsr()


def affinity(
    proximity: Proximity, k: int = NEIGHBOURS, width: float | None = None
) -> sparse.csr_array:
    """Step 1 of both models, on the k-nearest-neighbour graph."""
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"The number of neighbours must be a whole number from 1, not {k!r}.")
    if width is not None and not 0 < width < np.inf:
        raise InputError(f"The width must be a positive number, not {width}.")
    neighbours = proximity.neighbours(k)
    return symmetric_graph(neighbours, edge_weights(neighbours.distances, width))


def consistency(graph: sparse.csr_array, y: Indices, alpha: float = ALPHA) -> Floats:
    """Section 2.1: solve (I - alpha S) F = Y."""
    if not 0 < alpha < 1:
        raise InputError(f"Alpha must lie between 0 and 1, not {alpha}.")
    degree = graph.sum(axis=1)
    scale = sparse.diags_array(1 / np.sqrt(np.where(degree > 0, degree, 1)))
    system = sparse.eye_array(len(y), format="csr") - alpha * (scale @ graph @ scale)
    return np.maximum(_conjugate_gradients(system, indicators(y), np.copy), 0)


def harmonic(graph: sparse.csr_array, y: Indices) -> Floats:
    """Section 2.2: solve (D_uu - W_uu) f_u = W_ul f_l. Labelled rows keep their labels."""
    outputs = indicators(y)
    free = np.flatnonzero(y < 0)
    edges = graph[free]
    within, targets = edges[:, free], edges @ outputs
    system = sparse.diags_array(edges.sum(axis=1), format="csr") - within
    clumps = _clumps(within, targets.sum(axis=1))
    totals = clumps.T.tocsr()
    solution = _conjugate_gradients(system, targets, lambda residual: clumps @ (totals @ residual))
    # A true row sums to 1. Any other is tied to the labels by edges that are lost in rounding.
    reached = np.abs(solution.sum(axis=1) - 1) < 1e-3
    outputs[free[reached]] = np.maximum(solution[reached], 0)
    return outputs


def extend(outputs: Floats, neighbours: Neighbours, width: float | None = None) -> Floats:
    """Return new records' outputs: the weighted mean over their `neighbours` in the graph.

    A record that coincides with a node takes that node's outputs.
    """
    same = neighbours.distances == 0
    weights = np.where(same[:, :1], same, edge_weights(neighbours.distances, width))
    total = weights.sum(axis=1, keepdims=True)
    shares = weights / np.where(total > 0, total, 1)
    return np.einsum("mk,mkl->ml", shares, outputs[neighbours.indices])


def normalise(outputs: Floats, reference: Floats | None = None) -> Floats:
    """Section 3: bring each column to mean 0 and deviation 1 over the nodes that labels reach.

    New records are scaled by the `reference` outputs of the graph's own nodes.
    """
    reference = outputs if reference is None else reference
    reached = reference[reference.any(axis=1)]
    deviation = reached.std(axis=0)
    return (outputs - reached.mean(axis=0)) / np.where(deviation > 0, deviation, 1)


def decide(outputs: Floats, scores: Floats | None = None) -> Indices:
    """Return the class with the highest score (by default, output); -1 where no label reaches."""
    return np.where(outputs.any(axis=1), (outputs if scores is None else scores).argmax(axis=1), -1)


def _conjugate_gradients(
    system: sparse.csr_array, targets: Floats, precondition: Callable[[Floats], Floats]
) -> Floats:
    """Solve a symmetric positive semi-definite system for all (n, L) targets in step.

    scipy's solver takes one target at a time, and so one product with the graph for each class.
    Starts from zero, so a component of the graph with no target stays at exactly zero.
    """

    def dots(a: Floats, b: Floats) -> Floats:
        return np.einsum("ij,ij->j", a, b)

    def quotient(a: Floats, b: Floats) -> Floats:
        return np.divide(a, b, out=np.zeros_like(a), where=active & (b > 0))

    solution = np.zeros(targets.shape)
    residual = np.array(targets, dtype=float)
    direction = precondition(residual)
    error = dots(residual, direction)
    goal = _TOLERANCE**2 * error
    for _ in range(10 * len(targets)):
        active = error > goal
        if not active.any():
            break
        image = system @ direction
        step = quotient(error, dots(direction, image))
        solution += step * direction
        residual -= step * image
        downhill = precondition(residual)
        previous, error = error, dots(residual, downhill)
        direction *= quotient(error, previous)
        direction += downhill
    return solution


def _clumps(within: sparse.csr_array, to_labels: Floats) -> sparse.csr_array:
    """Q, for the harmonic model's preconditioner Q Q'.

    Under a narrow Gaussian, near-duplicates cling together a million times more strongly than to
    the rest, and plain conjugate gradients take as many steps as there are such clumps. Q has a
    column for each node, and for each clump that forms as ever weaker edges are let in: its
    indicator, over the root of the weight that leaves it.
    """
    n, edges = len(to_labels), within.tocoo()
    degree = within.sum(axis=1) + to_labels
    strength = np.floor(np.log(edges.data) / np.log(_LEVEL))
    columns, sizes_before = [], np.zeros(n)
    for level in [np.inf, *np.unique(strength)[::-1]]:
        strong = strength >= level
        joined = sparse.csr_array(
            (edges.data[strong], (edges.row[strong], edges.col[strong])), (n, n)
        )
        clump = connected_components(joined, directed=False)[1]
        leaving = edges.data * (clump[edges.row] != clump[edges.col])
        cut = np.bincount(clump, np.bincount(edges.row, leaving, n) + to_labels)[clump]
        sizes = np.bincount(clump)[clump]
        rows = np.flatnonzero(
            (sizes > sizes_before) & (cut > _RESOLUTION * np.bincount(clump, degree)[clump])
        )
        columns.append(sparse.csr_array((cut[rows] ** -0.5, (rows, clump[rows])), (n, n)))
        sizes_before = sizes
    basis = sparse.hstack(columns, format="csr")
    return basis[:, np.unique(basis.indices)]


def indicators(y: Indices) -> Floats:
    """Return the paper's Y."""
    return (y[:, None] == np.arange(y.max() + 1)).astype(float)
