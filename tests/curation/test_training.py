"""How results follow the labels."""

import numpy as np

from ssvq.curation.evidence.record import evidence
from ssvq.curation.training.subset import Subset
from ssvq.figures.colours import colour
from ssvq.learn.memory import ArrayProximity


def test_renaming_keeps_colour_and_predictions_before_any_retrain(project):
    before = project.snapshot()
    old, table = before.state.classes[0], project.table()
    project.rename_class(old, "zzz")
    assert colour(project.snapshot().state, "zzz") == colour(before.state, old)
    assert project.table()["label"].tolist() == table["label"].replace(old, "zzz").tolist()


def test_subset_is_the_proximity_of_its_records():
    rng = np.random.default_rng(0)
    points = rng.random((60, 2))
    matrix = np.linalg.norm(points[:, None] - points, axis=2)
    kept = rng.permutation(60)[:50]
    part, own = Subset(ArrayProximity(matrix), kept), ArrayProximity(matrix[np.ix_(kept, kept)])
    assert np.array_equal(part.neighbours(8).indices, own.neighbours(8).indices)
    assert np.array_equal(part.block(kept[:5] % 50, [3]), own.block(kept[:5] % 50, [3]))


def test_withdrawn_label_does_not_return_as_a_prediction(project):
    record = project.suggest(1)[0]
    project.set_labels({record: project.snapshot().state.classes[0]})
    project.train()
    project.undo()
    assert project.table().set_index("id").loc[record, "source"] == "none"
    assert not evidence(project.snapshot(), record).called
