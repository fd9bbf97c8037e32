"""Equations 3 to 5, on cases small enough to work on paper."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssvq.core import confidence, credibility
from ssvq.learn.papers.conformal import nonconformity, own_scores, p_values, set_b


def test_a_worked_example_from_distances_to_set_b():
    labelled = np.array([[1, 4, 8], [6, 3, 9], [4, 8, 3], [4, 2, 8], [5, 1, 10.0]])
    calibration = own_scores(nonconformity(labelled), np.array([0, 1, 2, 0, 1]))
    assert calibration == pytest.approx([1 / 4, 1 / 2, 3 / 4, 2, 1 / 5])

    clear, between, tied = [1, 10, 20], [3, 4, 12], [5, 5, 5.0]
    p = p_values(calibration, nonconformity(np.array([clear, between, tied])))
    assert 6 * p == pytest.approx(np.array([[6, 1, 1], [3, 2, 1], [2, 2, 2]]))
    assert 6 * confidence(p) == pytest.approx([5, 4, 4])
    assert 6 * credibility(p) == pytest.approx([6, 3, 2])
    assert set_b(p).tolist() == [False, True, True]


@given(st.lists(st.integers(0, 5), max_size=12), st.integers(-1, 6))
def test_a_p_value_counts_ties_and_the_record_itself(calibration, score):
    everyone = [*calibration, score]
    expected = sum(other >= score for other in everyone) / len(everyone)
    assert p_values(np.array(calibration), np.array([score]))[0] == expected


@given(st.lists(st.integers(1, 30), min_size=2, max_size=6))
def test_set_b_is_equation_5_in_exact_arithmetic(counts):
    *_, second, first = sorted(Fraction(count, 30) for count in counts)
    level = Fraction(1, len(counts))
    assert set_b(np.array([counts]) / 30)[0] == (1 - second <= 1 - level or first <= level)


def test_prediction_regions_err_at_the_chosen_rate():
    draws = np.random.default_rng(0).exponential(size=(4000, 20))
    p = np.array([p_values(draw[1:], draw[:1])[0] for draw in draws])
    assert np.mean(p <= 0.1) == pytest.approx(0.1, abs=0.015)


def test_with_one_class_the_farther_record_is_the_stranger():
    p = p_values(np.array([1.0, 2, 3]), nonconformity(np.array([[0.5], [9.0]])))
    assert p.ravel().tolist() == [1, 1 / 4]
