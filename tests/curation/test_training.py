"""How results follow the labels."""

import csv
from types import SimpleNamespace

import numpy as np

from ssvq.curation.evidence.record import evidence
from ssvq.curation.overview import _prediction_sets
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


def test_every_empty_label_has_a_reason_and_no_figures(project):
    project.mark("exclude", project.suggest(1))
    project.delete_class(project.snapshot().state.classes[0])
    project.train()
    table = project.table()
    empty = table[table["label"] == ""]
    assert len(empty) > 20
    assert ((table["no_call_reason"] != "") == (table["label"] == "")).all()
    assert empty[["confidence", "credibility"]].isna().all(axis=None)
    assert table.loc[table["source"] == "predicted", "probability"].between(0.5, 1).all()


def test_a_prediction_set_reads_back_whatever_the_names_and_says_what_was_cut():
    names = np.array(["a | b", 'say "c"', "d", ""], object)
    said = SimpleNamespace(
        candidates=np.array([[0, 1, 2], [2, 0, -1]]),
        p_values=np.array([[0.9, 0.5, 0.2], [0.9, 0.1, 0.0]]),
        set_size=np.array([40, 1]),
    )
    long, short = _prediction_sets(names, said, 0.1)
    parts = next(csv.reader([long], delimiter="|", skipinitialspace=True))
    assert [part.strip() for part in parts] == ["a | b", 'say "c"', "d", "(+37 more)"]
    assert short == "d"
