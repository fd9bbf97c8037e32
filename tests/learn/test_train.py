"""The promises of `train`, on small vector sets and on the sample proteins."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from ssvq.core import (
    MODELS,
    GivenProximity,
    InputError,
    Prediction,
    Reason,
    Records,
    Scoring,
    canonical_order,
    no_progress,
)
from ssvq.core.support import NoCall
from ssvq.curation.homology import homology_of
from ssvq.io import read_records
from ssvq.learn.guided import distances, hits
from ssvq.learn.memory import ArrayProximity
from ssvq.learn.papers.conformal import p_values
from ssvq.learn.papers.models import IMPOSSIBLE, PUBLISHED, cross_validated
from ssvq.learn.simulation import best_hit, reveal
from ssvq.learn.train import Space, train
from ssvq.proximity import compare
from ssvq.proximity.given import given_proximity


def blobs(sizes, spread=4.0, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    points = spread * np.eye(len(sizes), 10)[truth] + rng.normal(size=(len(truth), 10))
    return points, truth


def vectors(points):
    return Space(ArrayProximity(points, vectors=True))


def first_of_each(truth, count, classes=None):
    classes = np.unique(truth) if classes is None else classes
    return reveal(truth, np.concatenate([np.flatnonzero(truth == c)[:count] for c in classes]))


def load(folder, sequences, answers):
    records = read_records(folder / sequences).records
    items = [records.items[at] for at in canonical_order(records.items)]
    labels = pd.read_csv(folder / answers, index_col="id")["label"]
    truth = pd.factorize(labels[[record.id for record in items]])[0]
    records = Records(records.kind, items)
    proximity = compare(records, Scoring(), None)
    return Space(proximity, homology_of(records, Scoring(), proximity)), truth


@pytest.fixture(scope="module")
def proteins(samples):
    return load(samples, "proteins.fasta", "proteins_answers.csv")


def assert_consistent(fit, y):
    classes, rows = y.max() + 1, np.flatnonzero(fit.predicted >= 0)
    assert sorted(fit.queue) == np.flatnonzero(y < 0).tolist()
    assert fit.in_set_b[~fit.called].all()
    assert not fit.in_set_b[y >= 0].any()
    assert (fit.called == (fit.no_call == NoCall.NONE)).all()
    if not classes:
        assert not fit.called.any()
        return
    for figures in fit.p_values, fit.chances:
        assert ((figures >= 0) & (figures <= 1)).all()
    assert (fit.chances.sum(axis=1) <= 1 + 1e-5).all()
    assert (fit.call[y >= 0] == y[y >= 0]).all()
    assert (np.diff(fit.p_values[y < 0], axis=1) <= 0).all()
    assert (fit.set_size <= classes).all()

    prototypes = fit.prototypes
    assert set(prototypes.classes) == set(range(classes))
    assert (fit.call[prototypes.exemplars] == prototypes.classes).all()
    rows = rows[prototypes.assigned[rows] >= 0]
    assert (prototypes.classes[prototypes.assigned[rows]] == fit.predicted[rows]).all()
    np.testing.assert_allclose(prototypes.weights.sum(axis=1), 1, rtol=1e-4)


@pytest.mark.filterwarnings("error")
@given(st.integers(0, 10**6), st.sampled_from([1, 2, 3, 4, 9, 40]), st.integers(0, 4))
def test_any_small_input_gives_a_consistent_fit(seed, size, classes):
    rng = np.random.default_rng(seed)
    # Few distinct values give ties and twins, and the matrix is far from metric.
    upper = np.triu(rng.integers(rng.integers(1, 5), size=(size, size)), 1) * 10.0 ** (seed % 9 - 4)
    truth = rng.integers(max(classes, 1), size=size)
    y, _ = reveal(truth, rng.permutation(size)[: classes and rng.integers(1, size + 1)])
    assert_consistent(train(Space(ArrayProximity(upper + upper.T)), y), y)


@pytest.mark.parametrize("model", MODELS)
def test_every_model_learns_and_is_consistent(model):
    points, truth = blobs([60, 40, 50])
    y, classes = first_of_each(truth, 5)
    fit = train(vectors(points), y, model=model)
    assert_consistent(fit, y)
    assert np.mean(classes[fit.predicted] == truth) > 0.9


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("y", [[0], [-1], [0, -1], [0, 1], [0, 0, -1], [1, -1, 0]])
def test_every_model_takes_tiny_inputs(model, y):
    y = np.array(y)
    assert_consistent(train(vectors(np.arange(len(y))[:, None] ** 2), y, model=model), y)


def test_model_names():
    assert ("guided", *PUBLISHED) == MODELS
    with pytest.raises(InputError, match="no model 'best'"):
        train(vectors(np.eye(2)), np.array([0, -1]), model="best")


def test_records_with_no_hit_get_no_call():
    pairs = np.array([[0, 1], [1, 2], [0, 2], [3, 4]])
    hits = GivenProximity("hits", np.array([90.0, 80, 70, 85]), pairs, similarity=True)
    y = np.array([0, -1, -1, -1, -1, -1])
    fit = train(Space(given_proximity(hits, 6)), y)
    assert_consistent(fit, y)
    assert fit.called.tolist() == [True] * 3 + [False] * 3


def test_a_short_list_of_hits_is_followed_beyond_the_labels_own_hits():
    points, truth = blobs([150, 150], spread=8)
    indices, distances = vectors(points).proximity.neighbours(8)
    pairs = np.sort(np.c_[np.arange(300).repeat(8), indices.ravel()])
    pairs, first = np.unique(pairs, axis=0, return_index=True)
    hits = given_proximity(GivenProximity("hits", distances.ravel()[first], pairs), 300)
    fit = train(Space(hits), first_of_each(truth, 2, [0])[0])
    assert fit.called[truth == 0].mean() > 0.9
    assert not fit.called[truth == 1].any()
    assert (fit.best_hit[truth == 1] == -1).all()


def test_the_first_batch_meets_every_cluster_without_a_column():
    points, truth = blobs([200, 100, 60, 30, 30, 30], spread=8)
    proximity = vectors(points)
    proximity.proximity.neighbours(80)
    proximity.proximity.block = None
    assert len(set(truth[train(proximity, np.full(len(truth), -1)).queue[:8]])) == 6


def test_avoided_records_are_not_queued():
    points, truth = blobs([30, 30])
    y, _ = first_of_each(truth, 2)
    avoid = np.arange(60) % 2 == 0
    assert set(train(vectors(points), y, avoid=avoid).queue) == set(
        np.flatnonzero((y < 0) & ~avoid)
    )


def test_results_depend_on_neither_history_nor_threads_nor_scale():
    points, truth = blobs([200, 150, 150], spread=3)
    y, used = first_of_each(truth, 8)[0], vectors(points)
    with threadpool_limits(2):
        train(used, first_of_each(truth, 3)[0], threads=3)
        warm = train(used, y, threads=3)
    cold, scaled = train(vectors(points), y), train(vectors(points * 1024), y)
    for name in ["queue", *(field.name for field in dataclasses.fields(Prediction))]:
        np.testing.assert_array_equal(getattr(warm, name), getattr(cold, name))
    np.testing.assert_allclose(scaled.chances, cold.chances, atol=1e-3)


def test_prediction_sets_cover_overlapping_classes():
    points, truth = blobs([200] * 4, spread=2)
    proximity, covered = vectors(points), []
    for seed in range(5):
        y, classes = reveal(truth, np.random.default_rng(seed).permutation(800)[:80])
        fit = train(proximity, y)
        sets, right = fit.p_values[y < 0] > 0.1, (classes[fit.candidates] == truth[:, None])[y < 0]
        covered.append((sets & right).any(axis=1).mean())
        assert sets.sum(axis=1).mean() < 2.5
    assert np.mean(covered) > 0.88


@pytest.mark.parametrize("cells", [10**9, 0])
def test_a_label_is_held_out_of_its_own_prediction(cells, monkeypatch):
    monkeypatch.setattr(distances, "_MOST_CELLS", cells)
    monkeypatch.setattr(hits, "_MOST_CELLS", cells)
    points, truth = blobs([100] * 3, spread=6)
    y = np.where(np.arange(300) < 90, truth, -1)
    y[:4] = (y[:4] + 1) % 3
    fit = train(vectors(points), y)
    assert (fit.held_out[:4] == truth[:4]).all()
    assert np.mean(fit.held_out[:90] == truth[:90]) > 0.9
    assert (fit.suspicion[:4] > 0.5).all()


def test_best_hits_are_the_nearest_other_labels():
    points, truth = blobs([80, 80])
    y, _ = first_of_each(truth, 20)
    distances = ((points[:, None] - points) ** 2).sum(axis=2)
    distances[:, y < 0] = np.inf
    np.fill_diagonal(distances, np.inf)
    assert (train(vectors(points), y).best_hit == distances.argmin(axis=1)).all()


def test_a_twin_follows_its_label_against_the_cluster():
    points, truth = blobs([60, 60], spread=8)
    y = np.where(np.arange(120) < 30, truth, -1)
    y[0], points[-1] = 1 - y[0], points[0]
    fit = train(vectors(points), y)
    assert fit.called[-1]
    assert fit.predicted[-1] == y[0]


def test_default_p_values_are_counts_of_held_out_labels():
    points, truth = blobs([80] * 3, spread=2)
    fit = train(vectors(points), first_of_each(truth, 10)[0])
    counts = fit.p_values[:, :3] * 31
    np.testing.assert_allclose(counts, counts.round(), atol=1e-4)
    assert counts.min() > 0.99 and len(np.unique(counts.round())) > 20


@pytest.mark.parametrize("model", ["rpc", "harmonic"])
def test_nothing_edits_a_published_models_p_values(model):
    points, truth = blobs([60, 60, 30], spread=3)
    y, space = first_of_each(truth, 6, [0, 1])[0], vectors(points)
    scores = cross_validated(model, space.proximity, y, 0, no_progress)[0]
    own = scores[y >= 0, y[y >= 0]]
    expected = np.sort(p_values(-own[own > IMPOSSIBLE], -scores), axis=1)[:, ::-1]
    np.testing.assert_array_equal(train(space, y, model=model).p_values[y < 0, :2], expected[y < 0])


def test_one_label_a_class_is_enough_for_the_sample(proteins):
    proximity, truth = proteins
    y, classes = first_of_each(truth, 1)
    fit = train(proximity, y)
    assert_consistent(fit, y)
    assert np.mean(classes[fit.predicted] == truth) > 0.97
    assert fit.called.mean() > 0.9


@pytest.mark.parametrize("labels", [1, 3, 20])
@pytest.mark.parametrize("named", [1, 4])
def test_no_call_while_most_families_are_unnamed(proteins, named, labels):
    proximity, truth = proteins
    y, classes = first_of_each(truth, labels, np.argsort(-np.bincount(truth))[:named])
    fit, known = train(proximity, y), np.isin(truth, classes)
    assert fit.called[known].mean() > {1: 0.4, 3: 0.8, 20: 0.9}[labels]
    assert fit.called[~known].mean() < 0.1
    questions = fit.queue[:10]
    assert not known[questions[fit.reasons[questions] != Reason.TEST]].any()
    assert (fit.reasons[fit.no_call == NoCall.UNRELATED] == Reason.UNLIKE).all()


@pytest.mark.parametrize(("name", "least"), [("toxins", 0.87), ("copenhagen", 0.8)])
def test_calls_on_real_data(real_data, name, least):
    proximity, truth = load(real_data / name, "seqs.fasta", "labels.csv")
    order = np.random.default_rng(0).permutation(len(truth))
    firsts = np.unique(truth[order], return_index=True)[1]
    y, classes = reveal(truth, np.r_[order[firsts], np.delete(order, firsts)][:100])
    fit = train(proximity, y)
    right = classes[fit.predicted] == truth
    assert np.mean(right & fit.called) > least
    assert np.mean(~right) < 0.7 * np.mean(classes[best_hit(proximity.proximity, y)] != truth)
