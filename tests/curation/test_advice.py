"""Advice and bulk acceptance never vouch for bad results."""

from dataclasses import replace

import numpy as np
import pytest

from ssvq import InputError, Project
from ssvq.cli import main
from ssvq.core.support import NoCall
from ssvq.curation.quality.advice import advice
from ssvq.store.rounds import Round
from tests.fixtures import invented


@pytest.fixture
def blank(tmp_path):
    """Three clear families of 80."""
    return Project.create(tmp_path / "project", invented.proteins(range(240)))


@pytest.fixture
def project(blank):
    blank.set_labels(invented.answers(range(24)))
    blank.train()
    return blank


def audit(project, size, wrong=0):
    ids = project.start_audit(size)
    numbers = [int(record[1:]) for record in ids]
    others = {f"p{number}": invented.family(number + 1) for number in numbers[:wrong]}
    project.set_labels(invented.answers(numbers) | others)
    return ids


def with_fit(view, **arrays):
    """The snapshot, with some of its model's arrays replaced."""
    result = replace(view.model, fit=replace(view.model.fit, **arrays))
    return replace(view, load_result=lambda: result)


def test_only_an_audit_of_the_present_predictions_lets_the_work_stop(project):
    assert not project.advice().may_stop
    ids = project.start_audit(60)
    assert project.advice().text.startswith("Finish the audit: 60 records")
    project.set_labels(invented.answers(int(record[1:]) for record in ids))
    assert "yet to see 60 decisions" in project.advice(project.snapshot()).text
    assert project.advice().may_stop
    project.accept(dict(project.acceptable(0.0)[["id", "label"]].to_numpy()))
    assert project.advice().may_stop
    project.add(invented.proteins(range(240, 300)))
    assert not project.advice(project.snapshot()).may_stop
    assert not project.advice().may_stop
    project.undo()
    assert project.advice().may_stop


def test_a_small_audit_is_not_enough(project):
    audit(project, 20)
    assert project.advice().text.startswith("Run a larger audit")
    project.configure(error_rate=0.2)
    assert project.advice().may_stop


def test_a_few_changed_predictions_count_as_wrong(project):
    audit(project, 40)
    assert project.advice().may_stop
    project.add(invented.proteins(range(240, 246)))
    assert "The error may be up to 11." in project.advice().text
    assert not project.advice().may_stop


def test_no_stop_while_most_records_have_no_label(blank):
    blank.set_labels(invented.answers(range(0, 24, 3)))
    audit(blank, 40)
    given = blank.advice()
    assert blank.audits()[0].wrong == 0
    assert not given.may_stop
    assert "160 of 240 records (67%) have no label" in given.text
    assert "classes may be undiscovered" in given.text
    blank.mark("exclude", [f"p{number}" for number in range(240) if number % 3])
    assert blank.advice().may_stop


def test_few_calls_are_explained(project):
    view = project.snapshot()
    unsure = np.full(240, NoCall.UNSURE)
    given = advice(with_fit(view, call=np.full(240, -1), no_call=unsure), [])
    assert not given.may_stop
    assert "For 216 the model is too unsure" in given.text
    assert "A higher error rate gives more calls" in given.text


def test_wrong_labels_imported_after_an_audit_end_its_word(project):
    asked = audit(project, 60)
    assert project.advice().may_stop
    rest = [number for number in range(24, 240) if f"p{number}" not in asked]
    wrong = {f"p{number}": invented.family(number + 1) for number in rest[:106]}
    project.import_labels(invented.table(wrong))
    given = project.advice()
    assert not given.may_stop
    assert "does not describe the present predictions" in given.text
    project.set_labels(invented.answers(rest[106:]))
    assert not project.advice().may_stop
    assert "106 imported labels contradict" in project.advice().text


def test_accepting_everything_does_not_hide_a_failed_audit(project):
    project.accept(dict(project.acceptable(0.0)[["id", "label"]].to_numpy()))
    assert not project.suggest()
    assert project.advice().text.startswith("Run an audit")
    audit(project, 20, wrong=7)
    given = project.advice()
    assert not given.may_stop
    assert given.text.startswith("Release the accepted labels")
    assert "7 of 20 predictions wrong" in given.text


def test_people_s_labels_alone_need_no_audit_but_hints_confirm_nothing(blank):
    blank.set_hints(invented.answers(range(240)))
    assert not blank.advice().may_stop
    assert blank.suggest(1)
    blank.set_labels(invented.answers(range(240)))
    assert blank.advice().may_stop
    blank.import_labels(invented.table({"p0": "Beta"}))
    assert "conflict over 1 record" in blank.advice().text
    assert not blank.advice().may_stop


def test_settled_predictions_on_two_labels_are_called_barely_tested(project):
    def given(changed, classes=3):
        view = project.snapshot()
        today = view.settings.fingerprint
        first = Round(1, "", 20, 3, 200, 10, 0, today)
        return advice(view, [first, Round(2, "", 40, classes, 200, 10, changed, today)]).text

    assert given(30).startswith("Keep labelling")
    assert "new class" in given(0, classes=4)
    assert given(0).startswith("Run an audit")
    project.set_labels({f"p{number}": None for number in range(6, 24, 3)})
    project.train()
    assert given(0).startswith("Keep labelling")
    assert "Alpha is barely tested, with 78 predictions resting on 2 labels" in given(0)
    assert set(project.acceptable(0.0)["label"]) == {"Beta", "Gamma"}
    tests = project.class_tests().set_index("class")
    assert tests["barely_tested"].to_dict() == {"Alpha": True, "Beta": False, "Gamma": False}
    assert tests.loc["Beta", ["labels", "predicted", "held_out"]].tolist() == [8, 72, 8]


def test_bulk_acceptance_selects_by_probability_and_spares_what_waits_for_a_person(project):
    sample = project.start_audit(5)
    free = [f"p{number}" for number in range(24, 240) if f"p{number}" not in sample]
    parked, excluded, fused, *rest = free
    project.mark("park", [parked])
    project.mark("exclude", [excluded])
    view = project.snapshot()
    chances, second = np.full_like(view.model.fit.chances, 0.5), np.full(240, -1)
    for record in [*sample, parked, excluded, fused, "p0", *rest[:3]]:
        chances[view.row(record), 0] = 0.99
    chances[view.row(rest[3]), 0], second[view.row(fused)] = 0.96, 1
    chosen = project.acceptable(0.95, with_fit(view, chances=chances, second=second))
    assert chosen["id"][0] == rest[3]
    assert set(chosen["id"]) == set(rest[:4])
    assert (1 - chosen["probability"]).sum() == pytest.approx(0.07, abs=1e-5)
    assert chosen["label"].tolist() == [invented.family(int(r[1:])) for r in chosen["id"]]
    with pytest.raises(InputError, match="between 0 and 1"):
        project.acceptable(95)


def test_accepted_labels_that_the_model_contradicts_are_listed_and_released(project, capsys):
    project.accept({"p30": "Alpha", "p31": "Alpha"})
    disputed = project.contradicted()
    assert disputed[["id", "model_says"]].to_numpy().tolist() == [["p31", "its best guess is Beta"]]
    assert "contradicts 1 accepted label" in project.advice().text
    assert project.release(["p0"]) is None
    assert main(["accept", str(project.folder), "--release"]) == 0
    project.train()
    table = project.table().set_index("id")
    assert table.loc[["p30", "p31"], "source"].tolist() == ["accepted", "predicted"]
    assert main(["accept", str(project.folder), "--probability", "0"]) == 0
    said = capsys.readouterr()
    assert "Accepted 215 predictions" in said.out
    assert "The model expects" in said.err


def test_a_small_undiscovered_class_keeps_the_work_going(blank):
    blank.remove([f"p{number}" for number in range(44, 240, 3)])
    blank.set_labels(invented.answers(number for number in range(24) if number % 3 < 2))
    audit(blank, 60)
    assert "14 of 174 records (8%) have no label" in blank.advice().text
    assert not blank.advice().may_stop


def test_a_record_in_conflict_is_not_accepted(project):
    project.set_labels({"p30": "Alpha"})
    project.import_labels(invented.table({"p30": "Beta"}))
    project.set_labels({"p30": None})
    assert set(project.acceptable(0.0)["id"]) == {f"p{n}" for n in range(24, 240)} - {"p30"}
