"""The scikit-learn estimators."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_classifiers_classes, parametrize_with_checks

from ssvq import learn
from ssvq.core import InputError
from ssvq.learn.memory import ArrayProximity
from ssvq.learn.train import Space, train

every_estimator = pytest.mark.parametrize("make", [getattr(learn, name) for name in learn.__all__])
graph_estimators = pytest.mark.parametrize("make", [learn.ConsistencyMethod, learn.HarmonicModel])

POINTS, TRUTH = make_blobs(180, centers=[[0, 0], [7, 0], [0, 7]], random_state=0)
OLD, NEW = POINTS[:120], POINTS[120:]
Y = np.where(np.arange(120) < 15, TRUTH[:120], -1)
MATRIX = cdist(OLD, OLD, "sqeuclidean")


@parametrize_with_checks(
    [
        getattr(learn, name)(metric=metric)
        for name in learn.__all__
        for metric in ("sqeuclidean", "precomputed")
    ]
)
def test_scikit_learns_checks(estimator, check):
    if check.func is check_classifiers_classes:
        # It uses -1 as a class, except for the semi-supervised estimators that it knows by name.
        check_classifiers_classes("LabelSpreading", estimator)
    else:
        check(estimator)


@every_estimator
def test_few_labels_classify_old_and_new_records(make):
    model = make().fit(OLD, Y)
    assert model.classes_.tolist() == [0, 1, 2]
    assert np.mean(model.transduction_ == TRUTH[:120]) > 0.97
    assert model.score(NEW, TRUTH[120:]) > 0.97
    assert np.array_equal(model.predict(OLD)[Y < 0], model.transduction_[Y < 0])


@every_estimator
def test_vectors_and_their_dissimilarities_give_the_same_answers(make):
    anywhere = np.random.default_rng(0).uniform(-2, 9, (200, 2))
    by_matrix = make(metric="precomputed").fit(MATRIX, Y)
    assert np.array_equal(
        by_matrix.predict(cdist(anywhere, OLD, "sqeuclidean")), make().fit(OLD, Y).predict(anywhere)
    )


@every_estimator
@pytest.mark.parametrize("container", [list, lambda names: np.array(names, dtype=object)])
def test_names_may_be_mixed_with_minus_one(make, container):
    model = make().fit(OLD, container([["a", "b", "c", -1][label] for label in Y]))
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert model.predict([[7, 0], [0, 7]]).tolist() == ["b", "c"]


@every_estimator
def test_one_class(make):
    model = make().fit(OLD, np.where(Y == 1, 5, -1))
    assert model.predict([[7, 0]]).tolist() == [5]


@every_estimator
def test_classes_of_one_member(make):
    y = np.full(120, -1)
    y[np.unique(TRUTH, return_index=True)[1]] = range(3)
    assert make().fit(OLD, y).score(NEW, TRUTH[120:]) > 0.95


@every_estimator
@pytest.mark.parametrize("y", [[0], [0, 1], [0, 1, 1, -1, -1, -1, -1, -1]])
def test_identical_records_keep_their_labels(make, y):
    model = make().fit(np.zeros((len(y), 2)), y)
    assert all(given in (-1, got) for given, got in zip(y, model.transduction_, strict=True))
    assert model.predict([[0, 0]])[0] in y


@every_estimator
def test_cross_validation_splits_a_matrix_and_scores_labelled_records_only(make):
    y = np.where(np.arange(120) % 2, TRUTH[:120], -1)
    assert cross_val_score(make(metric="precomputed"), MATRIX, y, cv=2).min() > 0.9


@graph_estimators
@pytest.mark.parametrize("normalise", [False, True])
@pytest.mark.parametrize("names", [[0, 1, 2], ["a", "b", "c"]])
def test_records_that_no_label_reaches_get_no_class(make, normalise, names):
    y = [[*names, -1][label] for label in Y] + [-1] * 20
    model = make(normalise=normalise).fit(np.vstack([OLD, NEW[:20] + 100]), y)
    assert model.transduction_[120:].tolist() == [-1] * 20
    assert model.predict([[100, 100], [7, 0]]).tolist() == [-1, names[1]]
    assert model.score([[100, 100], [7, 0]], [names[1]] * 2) == 0.5


@pytest.mark.parametrize("make", [learn.RPC, learn.CRPC, learn.SCRPC])
def test_p_values_favour_the_prediction_and_doubt_the_border(make):
    model = make().fit(OLD, Y)
    p = model.p_values(NEW)
    assert np.array_equal(p[np.arange(60), model.predict(NEW)], p.max(axis=1))
    assert model.p_values([[3.5, 0]]).max() < 1 / 3
    assert model.in_set_b_.any()
    assert not model.in_set_b_[Y >= 0].any()


def test_the_guided_estimator_is_the_apps_model():
    expected = train(Space(ArrayProximity(MATRIX)), Y, seed=3)
    result = learn.GuidedSCRPC(metric="precomputed", random_state=3).fit(MATRIX, Y).result_
    assert np.array_equal(result.p_values, expected.p_values)
    assert np.array_equal(result.queue, expected.queue)


@pytest.mark.parametrize(
    ("model", "values", "y", "cause"),
    [
        (learn.RPC(), OLD, [-1] * 120, "at least one record"),
        (learn.RPC(metric="cosine"), OLD, Y, "metric must be"),
        (learn.RPC(metric="precomputed"), MATRIX[:, :50], Y, "square"),
        (learn.RPC(metric="precomputed"), np.exp(-MATRIX), Y, "similarities\\?"),
        (learn.RPC(metric="precomputed"), np.triu(MATRIX), Y, "symmetric"),
        (learn.HarmonicModel(n_neighbors=0), OLD, Y, "neighbours"),
        (learn.HarmonicModel(width=0), OLD, Y, "width"),
        (learn.ConsistencyMethod(alpha=1), OLD, Y, "Alpha"),
    ],
)
def test_bad_input_is_refused_with_its_cause(model, values, y, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(values, y)


def test_training_does_not_load_scikit_learn():
    script = "import sys, ssvq.learn.train; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
