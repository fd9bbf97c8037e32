"""Proximities that the user supplies."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ssvq.core import GivenProximity, InputError, Record, Records, Scoring
from ssvq.proximity import compare, full_matrix

NAN = np.nan
BITS = np.array([[200, 150, 30, NAN], [150, 180, NAN, NAN], [30, NAN, 90, 0], [NAN, NAN, 0, 50]])


def records(given, size):
    return Records("matrix", [Record(str(k)) for k in range(size)], given)


def in_form(form, values, similarity):
    if form == "square":
        return records(GivenProximity(form, values, None, similarity), len(values))
    pairs = np.argwhere(np.triu(~np.isnan(values)))
    return records(GivenProximity(form, values[*pairs.T], pairs, similarity), len(values))


def checked(loaded):
    values = full_matrix(loaded, Scoring(), raw=False)
    assert np.isfinite(values).all() and (values >= 0).all() and not values.diagonal().any()
    assert np.allclose(values, values.T)
    return values


@pytest.fixture(params=["square", "hits"])
def form(request):
    return request.param


def test_scores_become_log_ratios_and_missing_pairs_are_far(form):
    loaded = in_form(form, BITS, True)
    values = checked(loaded)
    assert values[0, 1] == pytest.approx(-np.log(150 / np.sqrt(200 * 180)))
    assert values[0, 3] == values[2, 3] > values[0, 2] > values[0, 1]
    found = compare(loaded, Scoring(), None).neighbours(2)
    assert found.indices.tolist() == [[1, 2], [0, -1], [0, -1], [-1, -1]]
    assert np.array_equal(full_matrix(loaded, Scoring(), raw=True), BITS, equal_nan=True)


@pytest.mark.parametrize("absent", [[0], [0, 1, 2, 3]])
def test_self_hits_may_be_absent(form, absent):
    bits = BITS.copy()
    bits[absent, absent] = NAN
    values = checked(in_form(form, bits, True))
    assert 0 < values[0, 1] < values[0, 2] < values[0, 3]


def test_negative_similarities_are_inner_products(form):
    points = np.random.default_rng(0).normal(size=(12, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    values = checked(in_form(form, points @ points.T, True))
    assert np.allclose(values, cdist(points, points, "sqeuclidean") / 2)


def test_distances_stay_as_given_and_zero_is_not_missing(form):
    loaded = in_form(form, np.array([[NAN, 0, NAN], [0, NAN, 4], [NAN, 4, NAN]]), False)
    assert checked(loaded).tolist() == [[0, 0, 5], [0, 0, 4], [5, 4, 0]]
    assert compare(loaded, Scoring(), None).neighbours(1).indices.tolist() == [[1], [0], [1]]


def test_negative_distances_are_refused(form):
    with pytest.raises(InputError, match="negative"):
        checked(in_form(form, np.array([[0, -1.0], [-1, 0]]), False))


def test_many_hits_need_no_square():
    size = 100_000
    pairs = np.column_stack([np.arange(size - 1), np.arange(1, size)])
    given = GivenProximity("hits", np.full(size - 1, 50.0), pairs, True)
    proximity = compare(records(given, size), Scoring(), None)
    assert proximity.neighbours(3).indices[500].tolist() == [499, 501, -1]
    assert proximity.block(np.arange(size), np.array([7])).argmin() == 7


def test_vectors_far_from_the_origin():
    points = 1e8 + np.random.default_rng(0).normal(size=(40, 5))
    points[7] = points[3]
    loaded = records(GivenProximity("vectors", points), 40)
    expected = cdist(points, points, "sqeuclidean")
    assert np.allclose(checked(loaded), expected, rtol=1e-9, atol=0)
    np.fill_diagonal(expected, np.inf)
    found = compare(loaded, Scoring(), None).neighbours(4)
    assert (found.indices == np.argsort(expected, axis=1, kind="stable")[:, :4]).all()


def test_missing_pairs_are_a_fact_and_subsets_keep_their_own_neighbours(form):
    proximity, kept = compare(in_form(form, BITS, True), Scoring(), None), np.array([2, 3, 0])
    assert not proximity.all_pairs
    assert proximity.subset(kept).neighbours(2).indices.tolist() == [[2, -1], [-1, -1], [0, -1]]
    assert (proximity.subset(kept).block(*[np.arange(3)] * 2) == proximity.block(kept, kept)).all()
    assert compare(in_form("square", BITS[:2, :2], True), Scoring(), None).all_pairs


def test_a_subset_of_vectors():
    points, kept = np.array([[0.0], [1], [1], [3], [7]]), np.array([4, 2, 0, 1])
    part = compare(records(GivenProximity("vectors", points), 5), Scoring(), None).subset(kept)
    assert part.neighbours(2).indices.tolist() == [[1, 3], [3, 2], [1, 3], [1, 2]]
