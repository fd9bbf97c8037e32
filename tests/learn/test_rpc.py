"""Equations 1 and 2, against prototypes that are explicit vectors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.datasets import make_blobs

from ssvq.learn.memory import ArrayProximity
from ssvq.learn.papers import rpc


def blobs(n=60, spread=3.0):
    points, y = make_blobs(n, n_features=4, cluster_std=spread, random_state=1)
    return points, y, ArrayProximity(points, vectors=True)


def glvq_cost(distances, classes, y, steepness=1.0):
    """Sato and Yamada's cost, a record at a time."""
    losses = []
    for row, label in zip(distances, y, strict=True):
        own, other = row[classes == label].min(), row[classes != label].min()
        losses.append(expit(steepness * (own - other) / (own + other)))
    return np.mean(losses)


def vector_cost(points, y, prototypes, classes):
    return glvq_cost(cdist(points, prototypes, "sqeuclidean"), classes, y)


def affine_weights(k, s):
    weights = np.random.default_rng(0).normal(0, 0.1, (k, s))
    return weights + (1 - weights.sum(axis=1, keepdims=True)) / s


def test_equation_1_is_the_squared_distance_to_the_mixed_vector():
    points, _, proximity = blobs()
    support, weights = np.arange(0, 60, 3), affine_weights(3, 20)
    codebook = rpc.mix(proximity, np.arange(3), support, weights)
    expected = cdist(points, weights @ points[support], "sqeuclidean")
    assert rpc.prototype_distances(proximity, codebook, np.arange(60)) == pytest.approx(expected)


def test_equation_1_holds_in_a_pseudo_euclidean_space():
    points, signs = np.random.default_rng(0).normal(size=(12, 3)), np.array([1, 1, -1])
    proximity = ArrayProximity((points[:, None] - points) ** 2 @ signs)
    everyone, weights = np.arange(12), affine_weights(2, 12)
    codebook = rpc.mix(proximity, np.arange(2), everyone, weights)
    expected = (points[:, None] - weights @ points) ** 2 @ signs
    assert rpc.prototype_distances(proximity, codebook, everyone) == pytest.approx(expected)


def test_cost_and_gradient_are_those_of_vector_glvq():
    points, y, _ = blobs(30)
    classes, weights = np.array([0, 1, 2, 0]), affine_weights(4, 30)
    matrix = cdist(points, points, "sqeuclidean")
    cost = rpc._Cost(matrix, matrix, y[:, None] == classes)
    value, slopes = cost(weights)
    assert value == pytest.approx(vector_cost(points, y, weights @ points, classes))

    by_vectors = approx_fprime(
        (weights @ points).ravel(), lambda w: vector_cost(points, y, w.reshape(4, -1), classes)
    )
    # Rows sum to 1, so a gradient matters only up to a constant in each row.
    difference = cost.gradient(weights, slopes) - by_vectors.reshape(4, -1) @ points.T
    assert np.ptp(difference, axis=1).max() < 1e-6


def test_training_reaches_the_minimum_of_vector_glvq():
    points, y, proximity = blobs()
    classes = np.arange(3)
    means = np.array([points[y == label].mean(axis=0) for label in classes])
    best = minimize(lambda w: vector_cost(points, y, w.reshape(3, -1), classes), means.ravel())
    codebook = rpc.train_rpc(proximity, y, steepness=1.0, steps=1000)
    reached = vector_cost(points, y, codebook.weights @ points, classes)
    assert reached - best.fun < 0.05 * (vector_cost(points, y, means, classes) - best.fun)


@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from([1e-12, 1, 1e12]))
def test_training_cannot_diverge_on_an_indefinite_matrix(seed, classes, scale):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.exponential(size=(16, 16)) ** 3 * (rng.random((16, 16)) < 0.8), 1)
    proximity, everyone = ArrayProximity(scale * (upper + upper.T)), np.arange(16)
    y = everyone % classes

    def cost(codebook):
        distances = rpc.class_distances(proximity, codebook, everyone)
        rivals = np.where(y[:, None] == np.arange(classes), np.inf, distances).min(axis=1)
        ratio = rpc.distance_ratio(distances[everyone, y], rivals)
        return expit((ratio - 1) / (ratio + 1)).mean()

    codebooks = [rpc.train_rpc(proximity, y, steps=steps, steepness=1.0) for steps in (0, 3, 60)]
    assert (np.diff([cost(codebook) for codebook in codebooks]) <= 1e-9).all()
    weights = codebooks[-1].weights
    assert weights.sum(axis=1) == pytest.approx(1)
    assert np.abs(weights).sum(axis=1).max() <= 1 + 2 * rpc.SLACK + 1e-6


def test_bounds_are_met_by_the_nearest_point():
    point = np.array([2.0, -3.0, 0.4, 0.1, -0.2])
    nearest = minimize(
        lambda x: ((x - point) ** 2).sum(),
        np.full(5, 0.2),
        bounds=[(-rpc.SLACK / 5, None)] * 5,
        constraints={"type": "eq", "fun": lambda x: x.sum() - 1},
    )
    assert rpc._into_bounds(point[None])[0] == pytest.approx(nearest.x, abs=1e-5)


@pytest.mark.parametrize(
    ("own", "other", "ratio"),
    [(1, 4, 0.25), (0, 4, 1e-9), (-3, 4, 1e-9), (4, -3, 1e9), (0, 0, 1), (-1, -2, 1)],
)
def test_a_distance_below_zero_lies_on_the_prototype(own, other, ratio):
    assert rpc.distance_ratio(np.array([own]), np.array([other]))[0] == pytest.approx(ratio)


def test_the_unit_of_the_dissimilarities_does_not_matter():
    points, y, proximity = blobs()
    rescaled = rpc.train_rpc(ArrayProximity(points * 1024, vectors=True), y)
    assert rescaled.weights == pytest.approx(rpc.train_rpc(proximity, y).weights)


def test_a_lone_class_sits_at_its_mean():
    points, y, proximity = blobs()
    start = rpc.first_prototypes(proximity, np.where(y == 0, 0, -1), np.arange(60))
    codebook = rpc.train_rpc(proximity, np.where(y == 0, 0, -1), start)
    assert (codebook.weights @ points)[0] == pytest.approx(points[y == 0].mean(axis=0))


def test_a_new_prototype_sits_on_its_record_and_moves_no_other():
    points, y, proximity = blobs()
    y[:10] = -1
    before = rpc.train_rpc(proximity, y)
    after = rpc.add_prototypes(proximity, before, np.array([4]), np.array([2]))
    expected = np.vstack([before.weights @ points[before.support], points[4]])
    assert after.weights @ points[after.support] == pytest.approx(expected)
    assert after.classes.tolist() == [0, 1, 2, 2]
