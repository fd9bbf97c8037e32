"""Algorithm 1."""

import numpy as np
import pytest
from sklearn.datasets import make_blobs

from ssvq.core import Cancelled
from ssvq.learn.memory import ArrayProximity
from ssvq.learn.papers import scrpc
from ssvq.learn.papers.rpc import class_distances, train_rpc

GROWERS = [scrpc.train_scrpc, scrpc.train_crpc]


@pytest.fixture
def added(monkeypatch):
    """The arguments of each call that adds a prototype."""
    calls, add = [], scrpc.add_prototypes
    monkeypatch.setattr(scrpc, "add_prototypes", lambda *args: calls.append(args) or add(*args))
    return calls


def problem(centres, classes, spread, labels, n=600):
    points, blob = make_blobs(n, centers=np.array(centres), cluster_std=spread, random_state=0)
    truth = np.array(classes)[blob]
    return ArrayProximity(points, vectors=True), truth, np.where(np.arange(n) < labels, truth, -1)


def crossed(labels):
    """Each class is two opposite corners, so one prototype a class cannot serve."""
    return problem([[0, 0], [8, 8], [0, 8], [8, 0]], [0, 0, 1, 1], 1.0, labels)


def accuracy(proximity, codebook, truth):
    distances = class_distances(proximity, codebook, np.arange(len(truth)))
    return np.mean(distances.argmin(axis=1) == truth)


@pytest.mark.parametrize(("train", "labels"), [(scrpc.train_scrpc, 40), (scrpc.train_crpc, 200)])
def test_prototypes_grow_where_one_a_class_fails(train, labels):
    proximity, truth, y = crossed(labels)
    assert accuracy(proximity, train_rpc(proximity, y), truth) < 0.8
    codebook = train(proximity, y)
    assert accuracy(proximity, codebook, truth) > 0.95
    assert 2 < len(codebook.classes) < 15


@pytest.mark.parametrize("train", GROWERS)
def test_separate_classes_keep_one_prototype_each(train):
    proximity, truth, y = problem([[0, 0], [20, 0], [0, 20]], [0, 1, 2], 1.0, 60)
    codebook = train(proximity, y)
    assert codebook.classes.tolist() == [0, 1, 2]
    assert accuracy(proximity, codebook, truth) == 1


def test_nothing_grows_from_fewer_than_five_doubtful_records():
    proximity, _, y = crossed(596)
    assert len(scrpc.train_scrpc(proximity, y).classes) == 2


def test_growth_gives_up_after_eleven_idle_rounds_and_returns_the_best_model(monkeypatch, added):
    # Each point is labelled both ways, so no model can be right on more than half.
    points = np.random.default_rng(0).normal(size=(60, 2))
    points[10:20] = points[:10]
    y = np.repeat([0, 1, -1], [10, 10, 40])
    monkeypatch.setattr(scrpc, "set_b", lambda p: np.ones(len(p), dtype=bool))
    codebook = scrpc.train_scrpc(ArrayProximity(points, vectors=True), y)
    assert len(added) == 11
    assert len(codebook.classes) == 2


def test_a_new_prototype_is_unlabelled_and_takes_its_nearest_label(added):
    proximity, _, y = crossed(40)
    scrpc.train_scrpc(proximity, y)
    assert added
    for *_, records, classes in added:
        assert y[records] == -1
        assert classes == y[proximity.block(records, np.arange(40)).argmin()]


def test_c_rpc_never_looks_at_unlabelled_records():
    proximity, _, y = crossed(100)
    alone = ArrayProximity(proximity.block(np.arange(100), np.arange(100)))
    assert scrpc.train_crpc(proximity, y).weights == pytest.approx(
        scrpc.train_crpc(alone, y[:100]).weights
    )


def test_the_median_has_the_least_summed_dissimilarity():
    proximity = ArrayProximity(np.array([[100.0], [0], [1], [4], [5], [9]]), vectors=True)
    assert scrpc.median(proximity, np.arange(1, 6), np.random.default_rng(0)) == 3


@pytest.mark.parametrize("train", GROWERS)
def test_the_seed_fixes_the_result(train):
    proximity, _, y = crossed(100)
    first, again, other = (train(proximity, y, seed=seed).weights for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_progress_callback_can_cancel():
    def cancel(stage, share):
        raise Cancelled

    proximity, _, y = crossed(40)
    with pytest.raises(Cancelled):
        scrpc.train_scrpc(proximity, y, progress=cancel)
