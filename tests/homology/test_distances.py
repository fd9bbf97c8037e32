"""Which records may be called when there are only distances."""

import numpy as np

from ssvq.core import GivenProximity
from ssvq.learn.support import DistanceHomology
from ssvq.proximity.given import VectorProximity, given_proximity


def clouds(*parts):
    """Points around (centre, spread, count), and the part that each is of."""
    random = np.random.default_rng(0)
    points = [centre + spread * random.normal(size=(count, 8)) for centre, spread, count in parts]
    part = np.repeat(np.arange(len(parts)), [count for *_, count in parts])
    return DistanceHomology(VectorProximity(np.vstack(points))), part


def labels(classes, each):
    y = np.full(len(classes), -1)
    for number in range(classes.max() + 1):
        y[np.flatnonzero(classes == number)[:each]] = number
    return y


def test_strangers_are_refused_however_much_is_labelled():
    homology, part = clouds((0, 1, 150), (9, 1, 150), (-7, 1, 60), (40, 12, 20))
    for each in (1, 10, 140):
        y = labels(np.where(part < 2, part, -1), each)
        called = homology.support(y, np.where(part < 2, part, 0)).no_call == 0
        assert called[(part < 2) & (y < 0)].mean() > 0.95
        assert not called[part >= 2].any()
    assert homology.related()[part < 3].mean() > 0.95
    assert not homology.related()[part == 3].any()


def test_each_class_has_its_own_scale():
    homology, part = clouds((0, 0.5, 100), (30, 3, 100), (2, 0.1, 3))
    y = labels(np.where(part < 2, part, -1), 5)
    called = homology.support(y, part % 2).no_call == 0
    assert called[part == 1].mean() > 0.95
    assert not called[part == 2].any()


def test_labels_can_show_that_a_class_has_gaps():
    corners = [(2 * corner, 0.01, 30) for corner in np.eye(8)[:4]]
    homology, part = clouds(*corners, (30, 0.01, 30))
    y, predicted = np.full(len(part), -1), np.zeros(len(part), int)
    y[0] = 0
    assert set(part[homology.support(y, predicted).no_call == 0]) == {0}
    y[[30, 60]] = 0
    assert set(part[homology.support(y, predicted).no_call == 0]) == {0, 1, 2, 3}


def test_a_labelled_record_gets_nothing_from_its_own_label():
    homology, part = clouds((0, 1, 60), (20, 1, 60))
    y = labels(part, 3)
    y[61:] = -1
    no_call = homology.support(y, part).no_call
    assert no_call[60] and not no_call[:3].any()


def test_a_copy_of_a_labelled_record_is_near_identical_until_labels_differ():
    points = np.random.default_rng(0).normal(size=(50, 8))
    points[1:3] = points[0]
    homology, y = DistanceHomology(VectorProximity(points)), np.append(0, np.full(49, -1))
    assert np.flatnonzero(homology.support(y, 0 * y).near_identical).tolist() == [1, 2]
    y[1] = 1
    assert not homology.support(y, 0 * y).near_identical.any()


def test_a_missing_pair_is_no_link():
    pairs = np.array([(0, 1), (0, 2), (1, 2), (3, 4), (5, 6), (7, 8)])
    hits = given_proximity(GivenProximity("hits", np.ones(len(pairs)), pairs), 10)
    y = np.array([0, -1, -1, 0, -1, 0, -1, -1, -1, -1])
    no_call = DistanceHomology(hits).support(y, 0 * y).no_call
    assert np.flatnonzero(no_call == 0).tolist() == [1, 2, 4, 6]
