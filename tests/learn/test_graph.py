"""The two graph models, against dense solves and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors, kneighbors_graph
from sklearn.semi_supervised import LabelPropagation, LabelSpreading

from ssvq.core import Neighbours
from ssvq.core import neighbours as searching
from ssvq.core.neighbours import nearest_in_rows
from ssvq.learn.memory import ArrayProximity
from ssvq.learn.papers import graph

MODELS = [graph.consistency, graph.harmonic]
POINTS, TRUTH = make_blobs(120, cluster_std=4.0, random_state=2)
Y = np.where(np.arange(120) < 12, TRUTH, -1)
W = graph.affinity(ArrayProximity(POINTS, vectors=True), width=3.0)


def dense_harmonic(weights, y):
    free = y < 0
    laplacian = np.diag(weights.sum(axis=1)) - weights
    given = np.eye(y.max() + 1)[y[~free]]
    return np.linalg.solve(laplacian[free][:, free], weights[free][:, ~free] @ given)


def test_the_affinity_is_a_gaussian_on_the_ten_nearest_neighbours():
    joined = kneighbors_graph(POINTS, 10).toarray()
    gaussian = np.exp(-cdist(POINTS, POINTS, "sqeuclidean") / (2 * 3.0**2))
    assert W.toarray() == pytest.approx(np.maximum(joined, joined.T) * gaussian)


def test_the_default_width_does_not_depend_on_the_unit():
    small, large = (graph.affinity(ArrayProximity(POINTS * s, vectors=True)) for s in (1e-6, 1e6))
    assert small.toarray() == pytest.approx(large.toarray())


@pytest.mark.parametrize("alpha", [0.5, 0.99])
def test_consistency_equals_a_dense_solve(alpha):
    root = np.sqrt(W.sum(axis=1))
    system = np.eye(120) - alpha * W.toarray() / np.outer(root, root)
    expected = np.linalg.solve(system, Y[:, None] == np.arange(3))
    assert graph.consistency(W, Y, alpha) == pytest.approx(expected, abs=1e-6)


def test_harmonic_equals_a_dense_solve_and_keeps_the_labels():
    outputs = graph.harmonic(W, Y)
    assert outputs[12:] == pytest.approx(dense_harmonic(W.toarray(), Y), abs=1e-6)
    assert np.array_equal(outputs[:12], np.eye(3)[Y[:12]])


@pytest.mark.parametrize(
    ("model", "peer"),
    [(graph.consistency, LabelSpreading(alpha=0.99)), (graph.harmonic, LabelPropagation())],
)
def test_outputs_agree_with_scikit_learn(model, peer):
    peer.set_params(kernel=lambda *_: W.toarray(), max_iter=50_000, tol=1e-9).fit(POINTS, Y)
    outputs = model(W, Y)
    shares = outputs / outputs.sum(axis=1, keepdims=True)
    assert shares == pytest.approx(peer.label_distributions_, abs=1e-5)


def test_harmonic_is_exact_in_few_steps_when_weights_span_nine_orders(monkeypatch):
    rng = np.random.default_rng(0)
    upper = np.triu(1e-9 * (rng.random((300, 300)) < 0.03), 1)
    upper[np.arange(0, 300, 2), np.arange(1, 300, 2)] = 10 ** rng.uniform(-8, 0, 150)
    weights, y = upper + upper.T, np.r_[0, -1, 1, -1, 2, np.full(295, -1)]
    steps, solve = [], graph._conjugate_gradients

    def counting(system, targets, precondition):
        return solve(system, targets, lambda r: steps.append(1) or precondition(r))

    monkeypatch.setattr(graph, "_conjugate_gradients", counting)
    outputs = graph.harmonic(sparse.csr_array(weights), y)
    assert outputs[y < 0] == pytest.approx(dense_harmonic(weights, y), abs=1e-5)
    assert len(steps) < 100


def test_harmonic_interpolates_along_a_long_chain():
    chain = sparse.diags_array([np.ones(999)] * 2, offsets=[-1, 1], format="csr")
    outputs = graph.harmonic(chain, np.r_[0, np.full(998, -1), 1])
    assert outputs[:, 1] == pytest.approx(np.linspace(0, 1, 1000), abs=1e-6)


@pytest.mark.parametrize("model", MODELS)
def test_islands_and_lone_nodes_get_no_class_and_change_no_other(model):
    whole = block_diag(W.toarray(), 1 - np.eye(4), 0)
    outputs, alone = model(sparse.csr_array(whole), np.r_[Y, [-1] * 5]), model(W, Y)
    assert graph.decide(outputs).tolist() == [*graph.decide(alone), *[-1] * 5]
    normalised = graph.normalise(outputs)
    assert normalised[:120] == pytest.approx(zscore(alone), abs=1e-5)
    assert (graph.decide(outputs, normalised)[120:] == -1).all()


@pytest.mark.parametrize("model", MODELS)
def test_normalising_repairs_unbalanced_labels(model):
    points, truth = make_blobs(400, centers=[[0] * 10, [1.2] * 10], random_state=0)
    y = np.full(400, -1)
    y[np.flatnonzero(truth == 0)[:30]], y[np.flatnonzero(truth == 1)[:2]] = 0, 1
    outputs = model(graph.affinity(ArrayProximity(points, vectors=True)), y)
    assert np.mean(graph.decide(outputs) == truth) < 0.7
    assert np.mean(graph.decide(outputs, graph.normalise(outputs)) == truth) > 0.9


def test_a_missing_edge_is_no_edge():
    neighbours = Neighbours(np.array([[1], [0], [-1]]), np.array([[0.0], [0.0], [np.inf]]))
    joined = graph.symmetric_graph(neighbours, graph.edge_weights(neighbours.distances))
    assert joined.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]


def test_a_new_record_takes_its_neighbours_mean_or_its_twin():
    distances = np.array([[1, 1 + 2 * np.log(3)], [0, 0.1], [np.inf, np.inf]])
    neighbours = Neighbours(np.array([[0, 1], [1, 0], [-1, -1]]), distances)
    expected = np.array([[0.75, 0.25], [0, 1], [0, 0]])
    assert graph.extend(np.eye(2), neighbours, width=1.0) == pytest.approx(expected)


@given(
    arrays(
        float, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([0, 1, 2, np.inf])
    ),
    st.integers(1, 8),
)
def test_nearest_breaks_ties_by_index_and_marks_missing_edges(values, k):
    for row, indices, distances in zip(values, *nearest_in_rows(values, k), strict=True):
        present = sorted((value, index) for index, value in enumerate(row) if value < np.inf)
        assert list(zip(distances, indices, strict=True)) == (present + [(np.inf, -1)] * k)[:k]


def test_neighbours_found_in_bands_are_scikit_learns(monkeypatch):
    monkeypatch.setattr(searching, "CELLS_AT_ONCE", 1000)
    proximity, peer = ArrayProximity(POINTS, vectors=True), NearestNeighbors().fit(POINTS)
    assert np.array_equal(proximity.neighbours(5).indices, peer.kneighbors()[1])
    new = POINTS[:30] + 0.5
    assert np.array_equal(proximity.outside_neighbours(new, 5).indices, peer.kneighbors(new)[1])
