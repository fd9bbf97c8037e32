"""The label log against a model that keeps nothing but the list of steps."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from ssvq import InputError, Project
from tests.fixtures import invented

IDS = [f"p{number}" for number in range(4)]
ids = st.sampled_from(IDS)
names = st.sampled_from(["Red", "RED", "Green", "Blue"])
curators = st.sampled_from(["curator-a", "curator-b"])


class Model:
    """Class names are in lower case."""

    def __init__(self, steps):
        self.labels, self.aside, self.waiting = {}, {}, {record: set() for record in IDS}
        for number, (_, verb, *details) in enumerate(steps, 1):
            if verb != "undo" and stands(steps, number):
                getattr(self, verb)(*details)
            for record in IDS:
                self.waiting[record].discard(self.persons(record))

    def persons(self, record):
        name, source = self.labels.get(record, (None, None))
        return None if source == "accepted" else name

    def classes(self):
        return Counter(name for name, _ in self.labels.values())

    def label(self, labels):
        for record, name in labels.items():
            if name is None:
                self.labels.pop(record, None)
            else:
                self.labels[record] = name.lower(), "curator"
                self.aside.pop(record, None)
                self.waiting[record] = set()

    def bulk(self, source, labels, proposals):
        for record, name in labels.items():
            if not self.persons(record):
                self.labels[record] = name.lower(), source
                if self.aside.get(record) == "park":
                    del self.aside[record]
            elif source == "imported":
                self.waiting[record].add(name.lower())
        for record, name in proposals.items():
            self.waiting[record].add(name.lower())

    def mark(self, verb, record):
        if verb in ("park", "exclude"):
            self.aside[record] = verb
        elif verb == "restore":
            self.aside.pop(record, None)
        elif verb == "dismiss":
            self.waiting[record] = set()

    def rename(self, old, new):
        for record, (name, source) in list(self.labels.items()):
            if name == old:
                self.labels[record] = new, source
        self.labels = {record: held for record, held in self.labels.items() if held[0]}
        for waiting in self.waiting.values():
            if new and old in waiting:
                waiting.remove(old)
                waiting.add(new)


def stands(steps, number):
    undos = [at for at, step in enumerate(steps, 1) if step[1:] == ("undo", number)]
    return not any(stands(steps, undo) for undo in undos)


class Log(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch, self.steps = TemporaryDirectory(), []
        self.project = Project.create(Path(self.scratch.name), invented.proteins(range(len(IDS))))

    def teardown(self):
        self.project.export("archive")  # which checks the whole file
        self.scratch.cleanup()

    @property
    def model(self):
        return Model(self.steps)

    def note(self, revision, *step, curator=None):
        self.steps.append((curator or self.project.curator, *step))
        assert revision == len(self.steps)

    def note_news(self, revision, *step, curator=None):
        """Note only what was stored, after checking that the rest would have changed nothing."""
        expected = vars(Model([*self.steps, (curator, *step)]))
        if revision and step[0] == "label":
            stored = {event.record for event in self.project.snapshot().state.log[-1].events}
            step = "label", {record: name for record, name in step[1].items() if record in stored}
        if revision:
            self.note(revision, *step, curator=curator)
        assert vars(self.model) == expected

    @rule(labels=st.dictionaries(ids, names | st.none(), min_size=1), curator=curators)
    def label(self, labels, curator):
        revision = self.project.as_curator(curator).set_labels(labels)
        self.note_news(revision, "label", labels, curator=curator)

    @rule(labels=st.dictionaries(ids, st.sampled_from(["Red", "Green", "Blue"]), min_size=1))
    def take_in(self, labels):
        model, state, gaps, proposals = self.model, self.project.snapshot().state, {}, {}
        for record, name in labels.items():
            if not model.persons(record) and model.aside.get(record) != "exclude":
                gaps[record] = name
            elif state.settled(record, name):
                continue
            elif name.lower() not in {model.persons(record), *model.waiting[record]}:
                proposals[record] = name
        self.project.import_labels(invented.table(labels))
        if gaps or proposals:
            self.note(self.project.snapshot().state.revision, "bulk", "imported", gaps, proposals)

    @precondition(lambda self: self.model.labels)
    @rule(records=st.lists(ids, min_size=1), data=st.data())
    def accept(self, records, data):
        model, name = self.model, self.some_class(data)
        free = {r: name for r in records if r not in model.labels and r not in model.aside}
        revision = self.project.accept(dict.fromkeys(records, name))
        if free or revision:
            self.note(revision, "bulk", "accepted", free, {})

    @rule(verb=st.sampled_from(["park", "exclude", "restore", "skip", "dismiss"]), record=ids)
    def mark(self, verb, record):
        self.note_news(self.project.mark(verb, [record]), "mark", verb, record)

    @precondition(lambda self: self.model.labels)
    @rule(new=names | st.none(), data=st.data())
    def rename_merge_or_delete(self, new, data):
        old = self.some_class(data)
        if new == old:
            assert self.project.rename_class(old, new) is None
            return
        revision = self.project.rename_class(old, new) if new else self.project.delete_class(old)
        self.note(revision, "rename", old.lower(), new and new.lower())

    @precondition(lambda self: self.steps)
    @rule(back=st.integers(0, 8))
    def undo_any_step(self, back):
        number = max(len(self.steps) - back, 1)
        try:
            revision = self.project.undo(number)
        except InputError:  # it would have joined two classes, or voided a later step
            assert self.steps[number - 1][1] in ("rename", "undo")
            return
        if stands(self.steps, number):
            self.note(revision, "undo", number)
        else:
            assert revision is None

    @rule(curator=curators)
    def undo_own_last_step(self, curator):
        own = [
            number
            for number, (who, verb, *_) in enumerate(self.steps, 1)
            if who == curator and verb != "undo" and stands(self.steps, number)
        ]
        revision = self.project.as_curator(curator).undo()
        if own or revision:
            self.note(revision, "undo", own[-1], curator=curator)

    def some_class(self, data):
        return data.draw(st.sampled_from(self.project.snapshot().state.classes))

    @invariant()
    def agrees(self):
        model, state = self.model, self.project.snapshot().state
        assert state.revision == len(self.steps)
        assert {r: (e.label.lower(), e.source) for r, e in state.labels.items()} == model.labels
        assert sorted((name.lower(), size) for name, size in state.sizes.items()) == sorted(
            model.classes().items()
        )
        aside = [*state.parked.items(), *state.excluded.items()]
        assert sorted((r, event.verb) for r, event in aside) == sorted(model.aside.items())
        waiting = {r: {e.label.lower() for e in state.conflicts.get(r, ())} for r in IDS}
        assert waiting == model.waiting
        assert set(state.evidence) == {
            r for r in IDS if model.persons(r) and model.aside.get(r) != "exclude"
        }
        assert Project.open(self.project.folder).snapshot().state == state


TestLog = Log.TestCase
TestLog.settings = settings(max_examples=20, stateful_step_count=30)


def test_an_undo_never_lets_an_import_overwrite_a_person(project):
    cleared = project.set_labels({"p0": None})
    project.import_labels(invented.table({"p0": "Beta"}))
    project.undo(cleared)
    state = project.snapshot().state
    assert state.labels["p0"].label == "Alpha"
    assert [event.label for event in state.conflicts["p0"]] == ["Beta"]


def test_conflicts_follow_a_rename_and_end_with_a_merge(project):
    project.import_labels(invented.table({"p0": "Beta"}))
    project.rename_class("Beta", "Second")
    assert [event.label for event in project.snapshot().state.conflicts["p0"]] == ["Second"]
    project.rename_class("Second", "Alpha")
    assert not project.snapshot().state.conflicts


def test_a_class_is_followed_through_renames_that_are_undone_or_redone(project):
    def follow(label, since):
        return project.snapshot().state.follow(label, since)

    renamed = project.rename_class("Alpha", "Typo")
    assert follow("Alpha", 1) == "Typo"
    undone = project.undo(renamed)
    assert [follow(name, renamed) for name in ("Typo", "Beta")] == ["Alpha", "Beta"]
    project.undo(undone)
    project.rename_class("Typo", "First")
    assert follow("Alpha", undone) == follow("Typo", renamed) == "First"
    project.delete_class("Beta")
    assert follow("Beta", undone) == ""


def test_an_undone_merge_leaves_the_larger_part_its_heir(project):
    project.set_labels({"p7": "Beta"})
    merged = project.rename_class("Alpha", "Beta")
    project.undo(merged)
    assert project.snapshot().state.follow("Beta", merged) == "Beta"


def test_only_the_first_answer_to_a_question_is_stored(project):
    assert project.set_labels({"p9": "Alpha"}, token="showing") == 2
    assert project.set_labels({"p9": "Beta"}, token="showing") is None
    assert project.snapshot().state.labels["p9"].label == "Alpha"


@pytest.mark.parametrize("label", ["", " \t", np.nan, pd.NA, pd.NaT, ["Alpha"], "bad \udcff byte"])
def test_a_bad_label_changes_nothing(project, label):
    with pytest.raises(InputError, match="Nothing was changed"):
        project.set_labels({"p8": "Gamma", "p9": label})
    assert Project.open(project.folder).snapshot().state.revision == 1


@pytest.mark.parametrize("note", [5, True, 0.5, "a\0b", "'); DROP TABLE events; --", "🧬"])
def test_any_note_that_is_stored_can_be_read(project, note):
    project.set_labels({"p9": 7}, note=note)
    event = Project.open(project.folder).snapshot().state.labels["p9"]
    assert event.label == "7"
    assert event.note == note or not isinstance(note, str)
