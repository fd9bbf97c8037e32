"""Probabilities, calls, tests in the queue, hints and levels."""

import numpy as np
import pytest

from ssvq.core import Reason
from ssvq.core.support import NoCall, Support
from ssvq.learn.calls import CallOptions, least_called
from ssvq.learn.guided import spot_checks
from ssvq.learn.guided.geometry import embed
from ssvq.learn.simulation import curate, reveal
from ssvq.learn.train import train
from tests.learn.test_train import blobs, first_of_each, vectors


def options(probability, error_rate=0.1, no_call=NoCall.NONE):
    probability = np.array(probability).reshape(len(probability), -1)
    count, levels = probability.shape
    support = Support(np.full(count, no_call), np.full(count, -1), np.zeros(count, bool))
    classes = np.tile(np.arange(levels), (count, 1))
    return CallOptions(classes, probability, probability, support, error_rate)


def calls(found):
    return found.call(least_called(found, np.ones(len(found.classes), bool)))[0].tolist()


def test_calls_stop_where_their_expected_errors_would_pass_the_rate():
    assert calls(options([0.99, 0.95, 0.8, 0.7, 0.6])) == [0, 0, 0, -1, -1]
    assert calls(options([0.99, 0.95, 0.8, 0.7, 0.6], error_rate=0.2)) == [0] * 5


def test_sure_calls_never_pay_for_a_guess_that_is_probably_wrong():
    assert calls(options([0.999] * 99 + [0.4]))[-1] == -1


def test_a_call_falls_back_to_the_deepest_level_that_meets_the_rate():
    levels = [[0.99, 1, 1], [0.3, 0.95, 1], [0.3, 0.8, 0.95], [0.1, 0.2, 0.3]]
    assert calls(options(levels)) == [0, 1, 2, -1]
    assert calls(options(levels[:1], no_call=NoCall.WEAK)) == [1]
    assert calls(options(levels[:1], no_call=NoCall.UNRELATED)) == [-1]


@pytest.mark.parametrize("spread", [1.2, 2, 3.5])
def test_probability_follows_the_real_accuracy(spread):
    points, truth = blobs([250] * 4, spread=spread)
    y, classes = reveal(truth, np.arange(400))
    fit = train(vectors(points), y)
    right = (classes[fit.predicted] == truth)[400:]
    assert abs(fit.probability[400:].mean() - right.mean()) < 0.1
    assert np.sum(~right & fit.called[400:]) <= 0.15 * max(fit.called[400:].sum(), 40)


def test_tests_show_that_clear_clusters_hide_other_classes():
    points, groups = blobs([200] * 3, spread=12)
    hidden = np.where(np.random.default_rng(0).random(600) < 0.4, groups + 3, groups)
    space = vectors(points)
    clean, mixed = (list(curate(space, truth, budget=100))[-1][1] for truth in (groups, hidden))
    assert clean.called.mean() > 0.95
    assert mixed.called[mixed.queue].mean() < 0.4


def test_a_large_class_with_few_labels_is_tested_first():
    points, truth = blobs([300, 40, 40], spread=12)
    y = first_of_each(truth, 3)[0]
    fit = train(vectors(points), y)
    tests = fit.queue[fit.reasons[fit.queue] == Reason.TEST]
    assert tests.tolist() == fit.queue[[0, 10, 20]].tolist()
    assert (truth[tests] == 0).all()


def test_only_labels_given_in_turn_count_as_tests():
    guessed, turn = np.array([0, 0, 0, 1, 1, -1]), np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0])
    labelled = np.array([True, False, True, True, True, True])
    assert np.flatnonzero(spot_checks.done(guessed, turn, labelled)).tolist() == [0, 3, 4]


def test_hints_guide_the_guess_but_never_make_a_call_or_calibrate():
    points, truth = blobs([60, 60], spread=10)
    y = np.where((truth == 0) & (np.arange(120) < 20), 0, -1)
    fit = train(vectors(points), y, hints=np.where(truth == 1, 1, -1))
    assert (fit.predicted == truth).all()
    assert (fit.no_call[truth == 1] == NoCall.HINTS_ONLY).all()
    assert len(fit.rule.calibration) == (y >= 0).sum()
    assert len(fit.queue) == (y < 0).sum()


def test_other_names_for_a_labelled_family_do_not_take_its_records():
    points, truth = blobs([80, 80], spread=10)
    y, classes = first_of_each(truth, 4)
    fit = train(vectors(points), y, hints=np.where(y < 0, 2 + truth, -1))
    assert (classes[fit.predicted] == truth).all()


def test_an_inner_label_is_no_rival_of_its_children():
    points, truth = blobs([60, 60, 60], spread=10)
    y = np.where(np.arange(180) < 30, truth, -1)
    y[30 + np.flatnonzero(truth[30:] == 0)[:20]] = 3
    fit = train(vectors(points), y, ancestors=np.array([[0, 3], [1, 3], [2, -1], [3, -1]]))
    assert (fit.predicted[y < 0] == truth[y < 0]).all()


def test_mixed_children_are_called_at_their_parent():
    points, groups = blobs([120, 120], spread=10)
    truth = np.where(groups, 2, np.arange(240) % 2)
    y = np.where(np.arange(240) < 120, truth, -1)
    fit = train(vectors(points), y, ancestors=np.array([[0, 3], [1, 3], [2, -1], [3, -1]]))
    assert np.mean(fit.call[120:] == np.where(groups, 2, 3)[120:]) > 0.85


def test_a_family_added_to_a_carried_geometry_keeps_a_place_of_its_own():
    points, truth = blobs([300, 300, 25], spread=12)
    old = np.flatnonzero(truth < 2)
    rows = np.where(truth < 2, np.cumsum(truth < 2) - 1, -1)
    before = embed(vectors(points[old]).neighbours)
    after = before.carried(rows, vectors(points).neighbours).points
    np.testing.assert_array_equal(after[old], before.points)
    new = after[truth == 2]
    assert (new @ new.T).mean() > 0.9 > (new @ after[old].T).max()


def test_strangers_in_a_fully_labelled_set_are_improbable():
    points, truth = blobs([100, 100], spread=10)
    strangers = np.random.default_rng(1).normal(0, 30, (20, 10))
    fit = train(vectors(np.r_[points, strangers]), np.r_[truth, np.full(20, -1)])
    assert not fit.called[200:].any()
    assert fit.probability[200:].max() < 0.05
