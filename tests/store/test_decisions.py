"""A step holds what changed, and never overrules what its curator has not seen."""

import pytest

from ssvq import InputError, Project, Scoring
from ssvq.cli import main
from ssvq.core.labels import GivenMark
from ssvq.curation.decisions.importing import import_step
from ssvq.project.deciding import summary
from ssvq.project.folders import Library
from tests.fixtures import invented


def state(project):
    return project.snapshot().state


def said(project):
    return summary(state(project).log[-1])


@pytest.mark.parametrize(
    "stale",
    [
        lambda project: project.mark("exclude", ["p9"], seen=1),
        lambda project: project.mark("park", ["p9"], seen=1),
        lambda project: project.set_labels({"p9": "Beta"}, seen=1),
        lambda project: project.set_labels({"p9": None}, seen=1),
        lambda project: project.name_group("p9", ["p12"], "Beta", seen=1),
        lambda project: project.remove(["p9"], seen=1),
        lambda project: project.undo(seen=1),
    ],
)
def test_a_stale_page_does_not_overrule_a_label(project, stale):
    project.set_labels({"p9": "Alpha"})
    with pytest.raises(InputError, match="Meanwhile curator-a has labelled p9 as Alpha"):
        stale(project)
    assert state(project).revision == 2


def test_a_stale_page_may_decide_other_records(project):
    own = project.set_labels({"p8": "Gamma"})
    other = project.as_curator("curator-b")
    other.set_labels({"p9": "Alpha", "p0": "Beta"})
    assert project.mark("exclude", ["p10"], seen=own)
    assert project.undo(own, seen=own)
    with pytest.raises(InputError, match="Meanwhile curator-b"):
        project.undo(1, seen=own)


def test_a_stale_page_follows_a_rename_and_does_not_repeat_one(project):
    project.rename_class("Alpha", "First")
    project.accept({"p9": "Alpha"}, seen=1)
    assert state(project).labels["p9"].label == "First"
    with pytest.raises(InputError, match="has renamed class Alpha to First"):
        project.rename_class("Beta", "Alpha", seen=1)
    with pytest.raises(InputError, match="has renamed class Alpha to First"):
        project.delete_class("Alpha", seen=1)


@pytest.mark.parametrize("first", ["Renamed", "Beta"])
def test_an_undo_does_not_bring_back_a_deleted_class(project, first):
    moved = project.rename_class("Alpha", first)
    deleted = project.delete_class(first)
    with pytest.raises(InputError, match=f"Undo step {deleted} first"):
        project.undo(moved)
    project.undo(deleted)
    project.undo(moved)
    assert state(project).classes == invented.CLASSES


def test_a_redo_does_not_bring_back_a_deleted_class(project):
    renamed = project.rename_class("Alpha", "Renamed")
    project.undo()
    project.delete_class("Alpha")
    with pytest.raises(InputError, match="would no longer hold"):
        project.redo(renamed)


def test_parking_or_excluding_keeps_the_note(project):
    project.mark("park", ["p9"], note="ask later")
    assert project.mark("park", ["p9"]) is None
    project.mark("exclude", ["p9"])
    assert state(project).excluded["p9"].note == "ask later"
    project.mark("park", ["p9"], note="a fragment?")
    assert state(project).parked["p9"].note == "a fragment?"


def test_settings_saved_from_two_pages_both_hold(project):
    seen = project.snapshot().settings
    form = {"name": seen.name, "seed": seen.seed, "scoring": seen.scoring}
    assert project.configure(seen=seen, **form | {"name": "Renamed"}) == ["name"]
    assert project.configure(seen=seen, **form | {"seed": 3}) == ["seed"]
    assert project.configure(seen=seen, **form) == []
    with pytest.raises(InputError, match="Meanwhile the name has been changed to Renamed"):
        project.configure(seen=seen, **form | {"name": "Other", "scoring": Scoring("PAM30")})
    now = project.snapshot().settings
    assert (now.name, now.seed, now.scoring) == ("Renamed", 3, seen.scoring)


def test_a_step_holds_only_what_changed(project):
    assert project.set_labels({"p0": "alpha", "p9": None}) is None
    assert project.mark("restore", ["p9"]) is project.mark("dismiss", ["p9"]) is None
    assert project.rename_class("Alpha", " Alpha ") is None
    project.accept({"p9": "Alpha", "p10": "Beta"})
    project.accept({"p0": "Beta", "p9": "Alpha", "p10": "Beta", "p11": "Gamma"})
    assert said(project) == "Accepted 1 prediction"
    assert project.accept({"p9": "Alpha"}) is None
    project.set_labels(dict.fromkeys(["p0", "p9", "p12"], "Alpha"))
    assert said(project) == "Labelled 2 records as Alpha"
    assert project.as_curator("curator-b").set_labels({"p0": "Alpha"})


def test_redo_retraces_the_undos_until_something_new_is_decided(project):
    assert project.redo() is None
    first, second = (project.set_labels({record: "Alpha"}) for record in ("p9", "p12"))
    project.undo()
    project.undo()
    assert project.as_curator("curator-b").redo() is None
    project.redo()
    assert said(project) == f"Redid step {first}"
    project.redo()
    assert {"p9", "p12"} <= state(project).labels.keys()
    assert project.redo() is None
    project.undo()
    project.mark("skip", ["p20"])
    assert project.redo() is None
    assert project.redo(second)


def test_a_record_s_story_includes_what_happened_to_its_class(project):
    project.rename_class("Beta", "Other")
    project.rename_class("Alpha", "First")
    project.set_labels({"p9": "First"})
    project.delete_class("First")
    project.undo()
    project.mark("park", ["p0"], note="odd")
    story = project.story("p0")
    assert story[["step", "action", "label", "undone"]].to_numpy().tolist() == [
        [1, "Labelled p0 as Alpha", "Alpha", False],
        [3, "Renamed class Alpha to First", "First", False],
        [5, "Deleted class First", "", True],
        [6, "Undid step 5", "First", False],
        [7, "Parked p0", "First", False],
    ]
    assert project.history("p0")["step"].tolist() == story["step"].tolist()[::-1]


def test_find_matches_parts_of_class_names_predictions_and_several_ids(project):
    project.set_labels(invented.answers(range(6, 15)))
    project.train()
    find = project.snapshot().find
    assert find("lph") == [f"p{number}" for number in range(0, 30, 3)]
    assert find("p21, p4 nobody\np13") == ["p21", "p4", "p13"]
    assert find("protein 29") == ["p29"]
    assert find("nothing like it") == []


def test_hints_are_never_labels_and_follow_their_class(project):
    project.import_labels(invented.table({"p9": "Alpha"}))
    project.name_group("p12", ["p9", "p12", "p15", "p18"], "Named")
    assert said(project) == "Labelled p12 as Named, hinted 2 records as Named"
    project.set_hints({"p0": "Synonym", "p21": "synonym"})
    assert state(project).sizes == {"Alpha": 3, "Beta": 2, "Gamma": 2, "Named": 1}
    assert state(project).open_hints == {"p15": "Named", "p18": "Named", "p21": "Synonym"}
    assert {"p15", "p18", "p21"} <= set(project.suggest(30))
    project.rename_class("Synonym", "Alpha")
    project.rename_class("Named", "Second")
    assert state(project).hints == {"p0": "Alpha", "p21": "Alpha", "p15": "Second", "p18": "Second"}
    assert state(project).imported_hints == {"p0": "Alpha", "p21": "Alpha"}
    project.delete_class("Second")
    assert set(state(project).hints) == {"p0", "p21"}


def test_a_conflict_that_was_turned_down_stays_settled(project):
    project.import_labels(invented.table({"p0": "Beta", "p3": "Beta"}))
    project.mark("dismiss", ["p0"])
    project.set_labels({"p3": "Alpha"})
    project.rename_class("Beta", "Second")
    project.import_labels(invented.table({"p0": "Second", "p3": "Beta"}))
    assert not state(project).conflicts


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        (lambda project: project.configure(error_rate=0.2), True),
        (lambda project: project.configure(levels=";"), True),
        (lambda project: project.set_hints({"p9": "Alpha"}), True),
        (lambda project: project.describe_class("Alpha", threshold=20), True),
        (lambda project: project.describe_class("Alpha", definition="The first"), False),
        (lambda project: project.configure(name="Other", keep_case=True), False),
    ],
)
def test_what_can_change_a_result_makes_it_stale(project, change, stale):
    project.train()
    assert change(project)
    assert project.snapshot().stale == stale


@pytest.mark.parametrize(
    "call",
    [
        lambda project: Project.open(5),
        lambda project: project.set_labels(["p0"]),
        lambda project: project.set_labels({"p9": "Alpha"}, seen="1"),
        lambda project: project.mark("park", 5),
        lambda project: project.accept(None),
        lambda project: project.undo("1"),
        lambda project: project.rename_class("Alpha", None),
        lambda project: project.configure(name=5),
        lambda project: project.configure(levels="and"),
        lambda project: project.describe_class("Alpha", references=[1]),
        lambda project: project.describe_class("Alpha", threshold=float("nan")),
        lambda project: project.advice(view="today"),
        lambda project: setattr(project, "compute", 4),
    ],
)
def test_a_wrong_argument_is_refused(project, call):
    with pytest.raises(InputError):
        call(project)
    assert state(project).revision == 1


def test_labelling_from_the_shell_does_not_read_the_model(project, monkeypatch):
    project.train()
    monkeypatch.setattr(
        "ssvq.curation.watcher.load_result", lambda path: pytest.fail("it was read")
    )
    assert main(["label", str(project.folder), "p9=Alpha", "p10=Beta"]) == 0
    assert main(["undo", str(project.folder)]) == 0


def test_the_commands_say_what_they_stored(project, capsys):
    def run(command, *words):
        assert main([command, str(project.folder), *words]) == 0
        return capsys.readouterr().out

    assert run("label", "p9", "alpha") == "Stored as step 2. Labelled p9 as Alpha.\n"
    assert run("label", "p9", "Alpha") == "Nothing was changed.\n"
    assert "Parked 2 records" in run("mark", "park", "p10", "p11", "--note", "later")
    assert "Took back step 3" in run("undo")
    assert "Redid step 3" in run("redo")
    assert run("history", "later").count("\n") == 2
    assert "Parked p10" in run("history", "--record", "p10")
    assert run("find", "p9") == "p9\tAlpha\tcurator\tinvented protein 9\n"
    assert "matrix\tPAM30\ngap_open\t10\n" in run("settings", "--matrix", "pam30")
    assert "as ALPHA" in run("label", "p12", "ALPHA", "--keep-case")
    assert "Hinted p15 as Alpha" in run("label", "p15", "Alpha", "--unverified")


def test_the_project_list_counts_labels_and_today_s_records(project):
    library = Library(project.folder.parent)
    assert library.entries()[0].about == "30 protein records · 6 labels in 3 classes"
    project.add(invented.proteins(range(30, 35)))
    project.remove(["p0"])
    assert library.entries()[0].about == "34 protein records · 5 labels in 3 classes"


def test_a_colleague_s_marks_do_not_overrule_decisions_made_here(project):
    project.mark("park", ["p9"])
    project.mark("restore", ["p9"])
    marks = [GivenMark(record, "exclude") for record in ("p0", "p9", "p10")]
    assert [event.record for event in import_step(state(project), marks=marks).events] == ["p10"]
