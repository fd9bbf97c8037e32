"""Learnt columns help where a few residues decide, and stay out of the way elsewhere."""

import numpy as np
import pytest

from ssvq.core import Record, Records, Scoring
from ssvq.curation.columns import aligned, groups
from ssvq.curation.columns.model import ColumnModel
from ssvq.learn.columns import relevance, residues, reweighted
from ssvq.proximity import Compute, compare
from tests.language.invented import Enzymes, random_proteins


def usual_proximity(sequences):
    records = Records("protein", [Record(str(n), sequence=s) for n, s in enumerate(sequences)])
    return compare(records, Scoring(), None, Compute(1))


def first_labels(truth, count):
    return np.where(np.arange(len(truth)) < count, truth, -1)


def codes_of(sequences):
    return residues.encode(np.array([list(text.encode()) for text in sequences], np.uint8))


@pytest.fixture(scope="module")
def mixed(enzymes):
    """The enzymes, then 39 unrelated proteins, a fragment, and one that shares only a part."""
    first, strangers = enzymes.sequences[0], random_proteins(39, 90)
    sequences = [*enzymes.sequences, *strangers, first[:30], first[:35] + "P" * 55]
    truth = np.r_[enzymes.truth, np.full(41, -1)]
    return sequences, truth, usual_proximity(sequences)


@pytest.fixture(scope="module")
def model(mixed):
    return ColumnModel(mixed[0], "protein", mixed[2], None, Compute(1))


def test_the_deciding_columns_get_the_weight(enzymes):
    weights = relevance.learn_weights(codes_of(enzymes.sequences[:60]), enzymes.truth[:60])
    assert set(np.argsort(-weights)[:3]) == set(enzymes.SITES)
    assert weights.sum() == pytest.approx(1) and weights[list(enzymes.SITES)].sum() > 0.9


def test_gradient_steps_raise_the_one_column_that_parts_two_classes():
    """Nine columns say the same thing, so their contrast drowns the tenth."""
    y = np.arange(80) % 4
    codes = np.c_[np.tile(y[:, None] // 2, 9), y % 2 + 17].astype(np.uint8)
    gains = relevance.contrast(codes, y) ** relevance._POWER
    assert relevance.learn_weights(codes, y)[9] > 1.5 * gains[9] / gains.sum()


@pytest.mark.parametrize("y", [[], np.arange(30), np.r_[np.arange(28), 0, 1], np.zeros(30)])
def test_labels_with_too_few_classmates_or_rivals_teach_nothing(enzymes, y):
    codes = codes_of(enzymes.sequences)[: len(y)]
    assert relevance.learn_relevances(codes, np.array(y, int)) is None


def test_neighbours_are_classmates_once_columns_are_learnt(mixed, model):
    _, truth, usual = mixed
    learnt = model.proximity(first_labels(truth, 60))
    before, after = (
        np.mean(truth[each.neighbours(10).indices[:360]] == truth[:360, None])
        for each in (usual, learnt)
    )
    assert before < 0.65 and after > 0.97
    assert model.proximity(first_labels(truth, 60)) is learnt


def test_among_equal_pockets_the_whole_sequence_decides(enzymes, mixed, model):
    nearest = model.proximity(first_labels(mixed[1], 200)).neighbours(1).indices[:360, 0]
    assert np.mean(enzymes.clade[nearest] == enzymes.clade) > 0.9


def test_it_is_a_proximity_and_leaves_other_records_as_they_were(mixed, model):
    _, truth, usual = mixed
    learnt, everyone = model.proximity(first_labels(truth, 60)), np.arange(len(truth))
    block = learnt.block(everyone, everyone)
    assert np.allclose(block, block.T, atol=1e-6) and not block.diagonal().any()
    assert block.min() >= 0 and np.array_equal(block[360:], usual.block(everyone[360:], everyone))
    assert np.array_equal(learnt.block(everyone[50:70], everyone[:9]), block[50:70, :9])
    np.fill_diagonal(block, np.inf)
    for k in (10, 100):
        near = learnt.neighbours(k)
        assert np.array_equal(near.distances, np.take_along_axis(block, near.indices, axis=1))
    assert np.array_equal(near.distances[:360, :10], np.sort(block)[:360, :10])
    kept = everyone[5:200:3]
    some = np.sort(block[np.ix_(kept, kept)])[:, :5]
    assert np.array_equal(learnt.subset(kept).neighbours(5).distances, some)


def test_a_family_too_large_for_one_search_finds_classmates_too(mixed, monkeypatch):
    sequences, truth, usual = mixed
    monkeypatch.setattr(reweighted, "_PART", 170)
    model = ColumnModel(sequences, "protein", usual, None, Compute(1))
    near = model.proximity(first_labels(truth, 60)).neighbours(10).indices[:360]
    assert np.mean(truth[near] == truth[:360, None]) > 0.95


def test_the_same_proximity_comes_back_where_columns_do_not_help(enzymes, mixed, model):
    usual, nobody = mixed[2], np.full(41, -1)
    for seed in range(5):
        noise = np.r_[np.random.default_rng(seed).integers(4, size=360), nobody]
        assert model.proximity(first_labels(noise, 100)) is usual
    assert model.proximity(first_labels(np.r_[enzymes.clade, nobody], 100)) is usual


def test_nothing_is_aligned_where_the_nearest_label_is_right(enzymes, mixed, monkeypatch):
    monkeypatch.delattr(aligned, "AlignedGroup")
    model = ColumnModel(mixed[0], "protein", mixed[2], None, Compute(1))
    assert model.proximity(np.r_[enzymes.clade, np.full(41, -1)]) is mixed[2]
    assert model.proximity(np.arange(401)) is mixed[2]


def test_labelled_records_gain_nothing_from_their_own_labels(mixed, monkeypatch):
    """With labels that mean nothing, and the columns forced on, held-out hits stay at chance."""
    sequences, _, usual = mixed
    monkeypatch.setattr(relevance, "LEAST_Z", -np.inf)
    monkeypatch.setattr(relevance, "LEAST_GAIN", -np.inf)
    model, taught, right = ColumnModel(sequences, "protein", usual, None, Compute(1)), range(40), []
    for seed in range(12):
        y = np.r_[np.random.default_rng(seed).permutation(40) % 4, np.full(361, -1)]
        learnt = model.proximity(y)
        assert learnt is not usual
        block = learnt.block(np.array(taught), np.array(taught)) + 9 * np.eye(40)
        right.append(np.mean(y[block.argmin(axis=1)] == y[:40]))
    assert np.mean(right) < 0.31


def test_each_family_has_its_own_columns(enzymes):
    other = Enzymes(200, seed=1)
    sequences = enzymes.sequences[:200] + [text[::-1] for text in other.sequences]
    truth = np.r_[enzymes.truth[:200], other.truth + 4]
    model = ColumnModel(sequences, "protein", usual_proximity(sequences), None, Compute(1))
    learnt = model.proximity(np.where(np.arange(400) % 200 < 48, truth, -1))
    assert len(learnt.families) == 2
    assert np.mean(truth[learnt.neighbours(10).indices] == truth[:, None]) > 0.97


def test_alignments_are_cached(mixed, model, tmp_path, monkeypatch):
    sequences, truth, usual = mixed
    y = first_labels(truth, 60)
    ColumnModel(sequences, "protein", usual, tmp_path, Compute(2)).proximity(y)
    wanted = model.proximity(y).neighbours(20)
    monkeypatch.delattr(aligned, "build_profile")
    monkeypatch.delattr(groups, "homologous_groups")
    monkeypatch.setattr(aligned.AlignedGroup, "align", lambda *_: pytest.fail("aligned again"))
    again = ColumnModel(sequences, "protein", usual, tmp_path, Compute(1)).proximity(y)
    assert all(map(np.array_equal, again.neighbours(20), wanted))


def test_new_proteins_are_placed_by_the_learnt_columns(enzymes):
    own, queries = enzymes.sequences[:300], [*enzymes.sequences[300:], *random_proteins(1, 90)]
    block = usual_proximity(own + queries).block(np.arange(300, 361), np.arange(300))
    order = np.argsort(block)[:, :20]
    usual = reweighted.Neighbours(order, np.take_along_axis(block, order, axis=1))
    model = ColumnModel(own, "protein", usual_proximity(own), None, Compute(1))
    y = first_labels(enzymes.truth[:300], 60)
    placed = model.place(y, queries, usual)
    assert np.mean(enzymes.truth[placed.indices[:60]] == enzymes.truth[300:, None]) > 0.97
    assert np.array_equal(placed.indices[60], order[60])
    for row in (0, 60):
        alone = model.place(y, [queries[row]], usual._make(part[[row]] for part in usual))
        assert np.array_equal(alone.distances[0], placed.distances[row])
