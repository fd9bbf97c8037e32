import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.neighbors import KNeighborsClassifier

from ssvq.core import InputError
from ssvq.learn.memory import ArrayProximity
from ssvq.learn.simulation import BEST_HIT, LOOP, best_hit, curate, reveal, simulate
from ssvq.learn.train import Space

POINTS, TRUTH = make_blobs([150, 60, 30, 20, 20, 20], n_features=8, random_state=0)
PROXIMITY = ArrayProximity(POINTS, vectors=True)
SPACE = Space(PROXIMITY)


def test_the_loop_finds_small_classes_that_random_order_misses():
    curves = simulate(SPACE, TRUTH, budget=8, batch=3)
    errors = curves.pivot_table("error", "labels", "method")
    assert errors.index.tolist() == [3, 6, 8]
    assert errors.shape[1] == 4
    assert errors.loc[8, LOOP] == 0 < errors.loc[8, BEST_HIT]
    assert curves.equals(simulate(SPACE, TRUTH, budget=8, batch=3))


def test_unknown_answers_are_neither_asked_nor_counted():
    truth = np.where(np.arange(300) < 12, TRUTH, -1)
    *_, (asked, _) = curate(SPACE, truth, budget=50)
    assert sorted(asked) == list(range(12))
    last = simulate(SPACE, truth, budget=50).tail(4)
    assert last["labels"].tolist() == [12] * 4
    assert not last["error"].any()


def test_questions_do_not_depend_on_answers_that_were_not_given():
    *_, (asked, _) = curate(SPACE, TRUTH, budget=20)
    others = np.random.default_rng(0).integers(6, size=300)
    others[asked] = 5 - TRUTH[asked]
    *_, (again, _) = curate(SPACE, others, budget=20)
    assert again.tolist() == asked.tolist()


def test_best_hit_is_the_nearest_neighbour_rule():
    y, _ = reveal(np.arange(300) % 5, np.arange(40))
    expected = KNeighborsClassifier(1).fit(POINTS[:40], y[:40]).predict(POINTS)
    assert best_hit(PROXIMITY, y).tolist() == expected.tolist()


@pytest.mark.parametrize(("truth", "budget"), [(np.full(300, -1), 5), (TRUTH, 0)])
def test_nothing_to_simulate(truth, budget):
    with pytest.raises(InputError):
        simulate(SPACE, truth, budget=budget)
