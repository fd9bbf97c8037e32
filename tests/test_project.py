"""The facade: what a script sees."""

import numpy as np
import pandas as pd
import pytest

import ssvq
from ssvq import File, InputError, Project, ProjectError, ReadOptions, Scoring
from ssvq.core import MODELS
from ssvq.io.tables.columns import EXPORT_COLUMNS

DESIGNED = "id label source predicted_label confidence credibility prediction_set in_set_b"


def entries(fasta):
    return [f">{entry}\n" for entry in fasta.read_text().removeprefix(">").split("\n>")]


def joined(parts):
    return File("part.fasta", "".join(parts).encode())


def predictions(project):
    project.train()
    return project.table().set_index("id").sort_index().iloc[:, :7]


@pytest.fixture
def answers(few_proteins):
    return few_proteins[1]


@pytest.fixture
def some(answers):
    return dict(sorted(answers.items())[::5])


@pytest.fixture
def project(tmp_path, few_proteins):
    return Project.create(tmp_path / "project", [few_proteins[0]])


def test_loop_from_no_labels_finds_every_class(project, answers):
    for _ in range(3):
        asked = project.suggest(5)
        assert len(set(asked) - project.snapshot().state.labels.keys()) == 5
        project.set_labels({record: answers[record] for record in asked})
    project.train()
    table = Project.open(project.folder).table()
    assert list(table.columns[:8]) == DESIGNED.split()
    assert tuple(table.columns[: len(EXPORT_COLUMNS)]) == EXPORT_COLUMNS
    assert list(table["id"]) == list(answers)
    assert (table["source"] == "curator").sum() == 15
    assert (table["label"] == table["id"].map(answers)).mean() > 0.95
    for row in table.itertuples():
        assert row.prediction_set.split(" | ")[0] in (row.predicted_label, "")
        assert bool(row.prediction_set) == (row.credibility > 0.1)


def test_labels_are_exported_without_any_model(project, some):
    project.set_labels(some)
    table = project.table().set_index("id")
    assert table["label"][table["source"] != "none"].to_dict() == some
    assert all(project.export(form) for form in ("csv", "xlsx", "handover", "archive"))


def test_order_of_input_and_adding_later_change_nothing(tmp_path, project, few_proteins, some):
    parts = entries(few_proteins[0])[::-1]
    grown = Project.create(tmp_path / "grown", joined(parts[:40]))
    early = grown.snapshot().records.position
    grown.set_labels({record: name for record, name in some.items() if record in early})
    grown.train()
    assert grown.add(joined(parts[30:])).stored == "Stored 60 new records."
    grown.set_labels({record: name for record, name in some.items() if record not in early})
    project.set_labels(some)
    pd.testing.assert_frame_equal(predictions(grown), predictions(project))
    assert grown.suggest(10) == project.suggest(10)


def test_changed_predictions_are_listed_after_adding(tmp_path, few_proteins, answers):
    parts = entries(few_proteins[0])
    project = Project.create(tmp_path / "p", joined(parts[:-1]))
    ids = list(answers)
    project.set_labels({ids[0]: "Only class"})
    before = predictions(project)["label"]
    project.add(joined(parts[-1:]), File("new.csv", f"id,label\n{ids[-1]},New\n".encode()))
    after = predictions(project)["label"][before.index]
    changed = {(r, before[r], after[r]) for r in before.index[before != after]}
    assert changed
    assert set(map(tuple, project.snapshot().model.changes)) == changed


def test_new_scoring_keeps_labels_and_retrains(project, some):
    project.set_labels(some)
    project.train()
    before = project.snapshot().model.neighbours.distances
    project.configure(scoring=Scoring("PAM30"))
    assert project.snapshot().stale
    project.train()
    assert project.snapshot().state.evidence == some
    assert not np.array_equal(before, project.snapshot().model.neighbours.distances)


@pytest.mark.parametrize("model", MODELS)
def test_each_model_can_be_chosen(project, answers, some, model):
    project.set_labels(some)
    project.configure(model=model)
    guesses = predictions(project)["predicted_label"]
    assert (guesses == guesses.index.map(answers)).mean() > 0.7


def test_accepted_predictions_are_no_evidence(project, some):
    project.set_labels(some)
    before = predictions(project)
    project.accept(dict.fromkeys(before.index, before["label"].iloc[0]))
    after = predictions(project)
    assert after["label"][list(some)].to_dict() == some
    assert (after["source"] == "accepted").sum() == 100 - len(some)
    figures = ["predicted_label", "confidence", "credibility"]
    pd.testing.assert_frame_equal(before[figures], after[figures])


def test_excluded_and_parked_records_are_not_asked(project, some):
    project.set_labels(some)
    excluded, parked, skipped = project.suggest(3)
    project.mark("exclude", [excluded])
    project.mark("park", [parked], note="later")
    project.mark("skip", [skipped])
    queue = project.suggest(100)
    assert not {excluded, parked} & set(queue)
    assert queue[-1] == skipped
    table = project.table().set_index("id")
    assert table.loc[excluded, ["label", "source", "status"]].tolist() == ["", "none", "excluded"]
    assert table.loc[parked, ["status", "note"]].tolist() == ["parked", "later"]


def test_a_token_takes_one_answer(project, answers):
    record = next(iter(answers))
    assert project.set_labels({record.split("|")[1]: "First"}, token="t") == 1
    assert project.set_labels({record: "Second"}, token="t") is None
    assert project.snapshot().state.evidence == {record: "First"}


@pytest.mark.parametrize(
    "change",
    [
        lambda p, known: p.set_labels({known: "A", "nobody": "A"}),
        lambda p, known: p.set_labels({known: " "}),
        lambda p, known: p.set_labels({known: float("nan")}),
        lambda p, known: p.set_labels({known: "A", known.split("|")[1]: "B"}),
        lambda p, known: p.add(File("dna.fa", b">d\n" + b"ACGTTGCA" * 20)),
        lambda p, known: p.add(File("new.fa", b">n\nMKVLAAGIW"), File("l.csv", b"id,label\nx,y")),
        lambda p, known: p.add(File("clash.fa", f">n\nMKVLAW\n>{known}\nMKVLAAGIW".encode())),
        lambda p, known: p.configure(model="oracle"),
        lambda p, known: p.configure(error_rate=0),
        lambda p, known: p.configure(scoring=Scoring(gap_open=1, gap_extend=5)),
    ],
)
def test_bad_input_changes_nothing(project, answers, change):
    file = project.folder / "project.sqlite"
    before = file.read_bytes()
    with pytest.raises(InputError):
        change(project, next(iter(answers)))
    assert file.read_bytes() == before


def test_create_neither_replaces_a_project_nor_leaves_half_of_one(tmp_path, project, few_proteins):
    with pytest.raises(ProjectError, match="already a project"):
        Project.create(project.folder, few_proteins[0])
    with pytest.raises(InputError):
        Project.create(tmp_path / "new", few_proteins[0], File("l.csv", b"id,label\nx,y"))
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("count", [1, 2, 3])
def test_tiny_projects(tmp_path, few_proteins, count):
    project = Project.create(
        tmp_path / "p", joined([*entries(few_proteins[0])[:count], ">empty\n"])
    )
    for left in range(count, 0, -1):
        asked = project.suggest(5)
        assert len(asked) == left
        project.set_labels({asked[0]: f"class {left}"})
    assert project.suggest(5) == []
    project.draw_map()
    assert np.isfinite(project.layout().points).all()
    assert project.table()["source"].tolist() == ["curator"] * count + ["none"]
    assert project.export("handover")


def test_own_distances_give_what_the_sequences_give(tmp_path, few_proteins, answers, some):
    ids, matrix, _ = ssvq.pair_matrix(few_proteins[0])
    square = File("d.csv", pd.DataFrame(matrix, ids, ids).to_csv().encode())
    project = Project.create(tmp_path / "p", square, options=ReadOptions(values="distance"))
    project.set_labels(some)
    project.mark("exclude", project.suggest(1))
    labels = predictions(project)["predicted_label"]
    assert (labels == labels.index.map(answers)).sum() >= 97


def test_an_undo_never_joins_two_classes(project, answers):
    project.set_labels(dict(zip(answers, "AB", strict=False)))
    steps = [project.rename_class(*names) for names in ("AX", "BA", "XB")]
    with pytest.raises(InputError, match="would join two classes"):
        project.undo(steps[0])


def test_what_the_curator_has_not_seen_is_not_overruled(project, answers):
    a, b, c, d = list(answers)[:4]
    seen = project.set_labels({a: "Old"})
    project.rename_class("Old", "New")
    project.set_labels({b: "Other"})
    project.mark("exclude", [c])
    for record in b, c:
        with pytest.raises(InputError, match="Meanwhile"):
            project.set_labels({record: "Old"}, seen=seen)
    project.set_labels({d: "Old"}, seen=seen)
    assert project.snapshot().state.evidence == {a: "New", b: "Other", d: "New"}


def test_no_two_subjects_define_a_method_of_one_name():
    names = [name for part in Project.__mro__[:-1] for name in vars(part) if name[:2] != "__"]
    assert {name for name in names if names.count(name) > 1} == set()
