"""The field's iterative and closed forms, against dense algebra and against retraining."""

import numpy as np
import pytest

from ssvq.learn.guided import anchors
from ssvq.learn.guided.anchors import Anchors
from ssvq.learn.guided.field import Field
from ssvq.learn.memory import ArrayProximity


@pytest.fixture(scope="module")
def field():
    points = np.random.default_rng(0).normal(size=(200, 3))
    return Field(ArrayProximity(points, vectors=True).neighbours(30))


@pytest.mark.parametrize("leak", [0.002, 0.1])
def test_smoothing_solves_the_linear_system(field, leak):
    values = np.random.default_rng(1).random((200, 2))
    exact = np.linalg.solve((1 + leak) * np.eye(200) - field.steps.toarray(), leak * values)
    np.testing.assert_allclose(field.smooth(values, leak, digits=10), exact, atol=2e-3)


@pytest.mark.parametrize("kind", ["sharp", "blurred"])
def test_a_held_out_row_is_what_training_without_its_label_gives(field, kind):
    y = np.where(np.arange(200) < 12, np.arange(200) % 3, -1)
    with_all = getattr(Anchors(field, y), kind)
    for row in np.arange(12)[:, None]:
        without = getattr(Anchors(field, np.where(np.arange(200) == row, -1, y)), kind)
        np.testing.assert_allclose(with_all.arrivals(row), without.arrivals(row), atol=1e-3)


def test_a_new_label_changes_one_pool(field, monkeypatch):
    monkeypatch.setattr(anchors, "_MOST_COLUMNS", 16)
    y = np.where(np.arange(200) > 80, np.arange(200) // 50 % 2, -1)
    before = Anchors(field, y)
    y[5] = 0
    after = Anchors(field, y)
    assert len(after.records) <= 16
    assert set(after.records) - set(before.records) == {5}
