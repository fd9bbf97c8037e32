"""How results follow the labels."""

from ssvq.curation.evidence.record import evidence
from ssvq.figures.colours import colour


def test_renaming_keeps_colour_and_predictions_before_any_retrain(project):
    before = project.snapshot()
    old, table = before.state.classes[0], project.table()
    project.rename_class(old, "zzz")
    assert colour(project.snapshot().state, "zzz") == colour(before.state, old)
    assert project.table()["label"].tolist() == table["label"].replace(old, "zzz").tolist()


def test_withdrawn_label_does_not_return_as_a_prediction(project):
    record = project.suggest(1)[0]
    project.set_labels({record: project.snapshot().state.classes[0]})
    project.train()
    project.undo()
    assert project.table().set_index("id").loc[record, "source"] == "none"
    assert not evidence(project.snapshot(), record).called
