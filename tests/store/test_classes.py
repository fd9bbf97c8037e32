"""Classes keep their identity through renames, in a hierarchy, and when only case parts them."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from ssvq import InputError, Project
from ssvq.core import levels
from tests.fixtures import invented


def state(project):
    """The state, after checking that a replay from the start gives the same."""
    held = project.snapshot().state
    assert Project.open(project.folder).snapshot().state == held
    return held


def accessions(project):
    held = state(project)
    return {name: held.facts(name).accession for name in held.known}


def test_facts_survive_a_rename_and_join_in_a_merge(project):
    project.describe_class("alpha", definition="The first", references="A\nB", threshold=25)
    project.describe_class("Beta", references=["B", "C"], cross_references=["EC:1.1.1.1"])
    alpha, beta = map(state(project).facts, ["Alpha", "Beta"])
    assert (alpha.references, alpha.threshold) == (("A", "B"), 25.0)
    assert project.describe_class("Alpha", references=["A", "B"]) is None
    project.rename_class("Alpha", "First")
    assert state(project).facts("First") == alpha
    assert state(project).thresholds == {"First": 25.0}
    project.rename_class("First", "Beta")
    merged = state(project).facts("Beta")
    assert (merged.accession, merged.threshold) == (beta.accession, None)
    assert (merged.definition, merged.references) == ("The first", ("B", "C", "A"))
    project.undo()
    assert state(project).facts("First") == alpha


def test_an_accession_never_shifts_and_is_never_given_again(project):
    early = project.set_labels({"p9": "Early", "p10": "Shared"})
    project.set_labels({"p11": "shared", "p12": "Late"})
    before = accessions(project)
    project.undo(early)
    assert accessions(project) == {name: a for name, a in before.items() if name != "Early"}
    project.rename_class("Alpha", "First")
    project.delete_class("Beta")
    project.set_labels({"p13": "Alpha", "p14": "Beta"})
    after = accessions(project)
    assert after["First"] == before["Alpha"]
    assert len({after["Alpha"], after["Beta"], *before.values()}) == len(before) + 2


@pytest.mark.parametrize("accession", ["PF00001", "SSVQ00009", "two words", ""])
def test_a_chosen_accession_must_be_one_unused_word(project, accession):
    project.describe_class("Alpha", accession="PF00001")
    with pytest.raises(InputError, match="ccession"):
        project.describe_class("Beta", accession=accession)


def test_paths_are_stored_in_one_form_and_every_level_has_an_accession(project):
    project.set_labels({"p9": "TK; Src;", "p10": "TK;Src", "p11": "TK;Abl"})
    project.configure(levels=";")
    project.set_labels({"p12": "tk ; Eph ; A1", "p13": "tk"})
    assert {name: n for name, n in state(project).sizes.items() if name.startswith("TK")} == {
        "TK;Src": 2,
        "TK;Abl": 1,
        "TK;Eph;A1": 1,
        "TK": 1,
    }
    given = accessions(project)
    assert "TK;Eph" in given
    assert len(set(filter(None, given.values()))) == len(given)


def test_an_inner_class_carries_its_children(project):
    project.configure(levels=":")
    project.set_labels({"p9": "TK:Src:A", "p10": "TK:Abl", "p11": "TKL:Raf"})
    project.set_hints({"p12": "TK:Eph"})
    project.describe_class("TK:Src", definition="Inner")
    before = accessions(project)
    step = project.rename_class("TK", "Tyr")
    held = state(project)
    assert held.known - set(invented.CLASSES) == {
        *("Tyr", "Tyr:Src", "Tyr:Src:A", "Tyr:Abl", "Tyr:Eph", "TKL", "TKL:Raf")
    }
    assert held.facts("Tyr:Src").definition == "Inner"
    assert [accessions(project)[name] for name in ("Tyr", "Tyr:Abl")] == [
        before["TK"],
        before["TK:Abl"],
    ]
    assert held.follow("TK:Src", step - 1) == "Tyr:Src"
    with pytest.raises(InputError, match="lies below it"):
        project.rename_class("Tyr", "Tyr:Src")
    project.delete_class("Tyr")
    assert state(project).classes == [*invented.CLASSES, "TKL:Raf"]


def test_setting_a_parent_makes_a_flat_project_a_hierarchy(project):
    project.rename_class("Gamma", "one;two")
    before = accessions(project)
    project.set_parent("Alpha", "Beta")
    assert state(project).classes == ["Beta", "Beta>Alpha", "one;two"]
    assert accessions(project)["Beta>Alpha"] == before["Alpha"]
    assert project.set_parent("Beta>Alpha", "Beta") is None
    with pytest.raises(InputError, match="below itself"):
        project.set_parent("Beta", "Beta>Alpha")
    project.set_parent("Beta", "Top")
    project.set_parent("Top>Beta>Alpha", None)
    assert state(project).classes == ["Alpha", "one;two", "Top>Beta"]


def test_classes_that_differ_only_in_case_can_be_kept_apart(project):
    first = project.set_labels({"p9": "aac-Ii", "p10": "aac-II"})
    assert state(project).sizes["aac-Ii"] == 2
    project.configure(keep_case=True)
    project.set_labels({"p10": "aac-II"})
    project.configure(keep_case=False)
    project.set_labels({"p11": "aac-II", "p12": "aac-Ii"})
    assert [state(project).sizes[name] for name in ("aac-Ii", "aac-II")] == [2, 2]
    with pytest.raises(InputError, match="could mean 'aac-II' or 'aac-Ii'"):
        project.set_labels({"p13": "AAC-II"})
    project.undo(first)
    renamed = project.rename_class("aac-II", "Second")
    held = state(project)
    assert [held.follow(name, renamed - 1) for name in ("aac-Ii", "aac-II")] == ["aac-Ii", "Second"]
    project.undo()
    project.rename_class("aac-II", "aac-Ii")
    project.set_labels({"p13": "aac-II"})
    assert state(project).sizes["aac-Ii"] == 4


def test_a_class_can_be_renamed_to_another_case(project):
    project.rename_class("Alpha", "ALPHA")
    assert state(project).sizes["ALPHA"] == 2
    assert state(project).log[-1].verb == "rename"


def test_the_helpers_read_paths():
    assert levels.ancestors("A;B;C", ";") == ["A", "A;B"]
    assert (levels.parent("A;B", ";"), levels.leaf("A;B", ";")) == ("A", "B")
    assert (levels.ancestors("A;B", ""), levels.leaf("A;B", "")) == ([], "A;B")
    assert levels.within("A;B", "A", ";")
    assert not levels.within("AB", "A", ";")
    assert not levels.within("A;B", "A", "")


@pytest.mark.parametrize("seed", [6, 7, 29])
def test_any_run_of_steps_leaves_a_consistent_project(project, seed):
    rng = random.Random(seed)

    def name():
        return rng.choice(["", "", "A;", "a;", "B;", "A; x;"]) + rng.choice("ABabxX")

    def record():
        return f"p{rng.randrange(8)}"

    def known():
        return rng.choice(sorted(project.snapshot().state.known) or ["A"])

    def revision():
        return max(project.snapshot().state.revision - rng.randrange(8), 1)

    steps = [
        *[lambda: project.set_labels({record(): name(), "p9": name()})] * 3,
        *[lambda: project.rename_class(known(), name())] * 2,
        *[lambda: project.undo(revision())] * 3,
        lambda: project.redo(revision()),
        lambda: project.set_hints({record(): name()}),
        lambda: project.import_labels(invented.table({record(): name()})),
        lambda: project.delete_class(known()),
        lambda: project.set_parent(known(), rng.choice([None, name()])),
        lambda: project.describe_class(known(), definition=name()),
        lambda: project.configure(keep_case=rng.random() < 0.7, levels=rng.choice(["", ";", ";"])),
        lambda: project.remove([record()]),
        lambda: project.add(invented.proteins([rng.randrange(8)])),
    ]
    for _ in range(120):
        with suppress(InputError):
            rng.choice(steps)()
        view = project.snapshot()
        held = view.state
        assert held.sizes == Counter(event.label for event in held.labels.values())
        assert {*held.labels, *held.hints, *held.conflicts} <= view.records.position.keys()
        given = [held.facts(each).accession for each in held.classes]
        assert len(set(filter(None, given))) == len(given)
    assert state(project).revision > 40
    assert project.export("archive")
    assert len(project.story("p9")) > 5
