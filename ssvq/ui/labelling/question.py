"""One record at a time, at keyboard pace.

Each showing of a record has a token of its own. An answer carries the token, and the database
stores only the first answer to it. A retrain brings the evidence up to date, but changes neither
the record nor what a digit means.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Literal
from uuid import uuid4

import streamlit as st

from ssvq.project import Project
from ssvq.project.deciding import last_step, summary
from ssvq.project.listing import header_name
from ssvq.ui import panel
from ssvq.ui.shell import session
from ssvq.ui.widgets import feedback
from ssvq.ui.widgets.picker import Button, Choice, class_picker
from ssvq.ui.widgets.text import literal, tag

if TYPE_CHECKING:
    from ssvq.curation.decisions.actions import Mark
    from ssvq.curation.evidence.found import Evidence
    from ssvq.curation.snapshot import Order, Snapshot
    from ssvq.store.log import Action

Line = Literal["queue", "audit"]


@dataclass
class Showing:
    """A record on screen, from when it appears until it is answered."""

    order: Order
    evidence: Evidence
    seen: int
    """The project's newest step when the record appeared."""
    drawn_from: tuple[int, int]
    """The newest step, and the model's step, when the evidence was gathered."""
    version: Hashable = field(default_factory=session.version)
    token: str = field(default_factory=lambda: uuid4().hex)
    answered: Literal["", "stored", "refused"] = ""

    @property
    def record(self) -> str:
        """The record's ID."""
        return self.evidence.record.id


def ask(project: Project, view: Snapshot, line: Line, order: Order = "gain") -> bool:
    """Show the next question of the queue or the audit. Return whether there was one."""
    if (showing := _current(project, view, line, order)) is None:
        if step := _undoable(view, line, project.curator):
            undo = partial(Project.undo, revision=step.revision, seen=view.state.revision)
            tip = literal(f"Take back: {summary(step)}")
            feedback.button("Undo", f"undo {step.revision}", undo, shortcut="U", help=tip)
        return False
    found = showing.evidence
    # The record goes to the browser before the buttons that answer for it.
    st.html(tag("div", panel.record_card(view, found), data_ssvq_showing=showing.token))
    with st.container(key="answers"):
        class_picker(
            line,
            _buttons(project, view, line, showing),
            subject=showing.token,
            prompt=(
                "Find a class or name a new one ( / )"
                if view.state.sizes
                else "No classes yet. Type a name for this record's class ( / )"
            ),
            note=True,
            instant=True,
            draft=showing.record,
        )
    panel.below(project, view, found, line)
    return True


def _current(project: Project, view: Snapshot, line: Line, order: Order) -> Showing | None:
    slot = f"showing {line} {session.key()}"
    held: Showing | None = st.session_state.get(slot)
    stamp = view.state.revision, view.result.revision if view.result else 0
    if held and (held.order != order or held.record not in view.records.position):
        held = None
    if held and not held.answered and held.version == session.version():
        if held.drawn_from != stamp:
            since = held.drawn_from[0]
            digits = [view.state.follow(each.label, since) for each in held.evidence.candidates]
            held.evidence = project.evidence(held.record, view, order=digits)
            held.drawn_from = stamp
        return held
    waiting = iter(view.audit_pending) if line == "audit" else view.queue(order)
    if (record := (held and _returning(view, line, held)) or next(waiting, None)) is None:
        return None
    showing = Showing(order, project.evidence(record, view), view.state.revision, stamp)
    st.session_state[slot] = showing
    return showing


def _returning(view: Snapshot, line: Line, last: Showing) -> str | None:
    """Return the record to show after `last`, where that is not simply the next one waiting."""
    if last.answered == "refused":
        return last.record
    candidates = [] if last.answered else [last.record]
    step = session.tab().outcome.step
    if step and step > last.seen and (undone := view.state.log[step - 1].undoes):
        events = view.state.log[undone - 1].events
        candidates = [events[0].record, last.record] if len(events) == 1 else [last.record]
    for record in candidates:
        decided = record in view.state.evidence or view.put_aside(record)
        in_line = (record in view.audit_pending) == (line == "audit")
        if record in view.records.position and in_line and not decided:
            return record
    return None


def _undoable(view: Snapshot, line: Line, curator: str) -> Action | None:
    """Return the step that U takes back. One press too many must not undo a loading of files."""
    step = last_step(view.state, curator)
    since = view.audit.revision if view.audit and line == "audit" else 0
    loading = step and step.verb in ("import", "add", "replace", "remove")
    return step if step and step.revision > since and not loading else None


def _buttons(project: Project, view: Snapshot, line: Line, showing: Showing) -> list[Button]:
    found, token, seen = showing.evidence, showing.token, showing.seen
    step = _undoable(view, line, project.curator)

    def answer(store: Callable[[Project, Choice], int | None]) -> Callable[..., int | None]:
        def once(project: Project, choice: Choice) -> int | None:
            showing.answered = "refused"  # the same record then comes back, under a new token
            if revision := store(project, choice):
                showing.answered = "stored"
            return revision

        return once

    @answer
    def label(project: Project, choice: Choice) -> int | None:
        labels = {showing.record: choice.label}
        return project.set_labels(labels, note=choice.note, token=token, seen=seen)

    @answer
    def undo(project: Project, choice: Choice) -> int | None:
        # If this curator has decided more in another tab, it is unclear which step is meant.
        # Asked for no step in particular, the project then refuses, and says what has happened.
        last = last_step(project.snapshot().state, project.curator)
        meant = last.revision if last and last == step and last.revision <= seen else None
        return project.undo(meant, token=token, seen=seen)

    def marking(verb: Mark, shortcut: str) -> Button:
        def mark(project: Project, choice: Choice) -> int | None:
            return project.mark(verb, [showing.record], note=choice.note, token=token, seen=seen)

        return Button(verb.capitalize(), answer(mark), "nothing", shortcut=shortcut)

    if line == "audit":
        buttons = [Button("Label", label)]
    else:
        called = found.predicted if found.called else ""
        buttons = [Button("Accept", label, default=called, once_typed="Label", shortcut="A")]
    if name := header_name(found.record):
        tip = f"Label it {name}"
        buttons.append(
            Button("Header's name", label, "nothing", default=name, shortcut="N", tip=tip)
        )
    if line == "queue":
        buttons.append(marking("skip", "S"))
    tip = f"Take back: {summary(step)}" if step else ""
    buttons += [
        marking("park", "P"),
        marking("exclude", "X"),
        Button("Undo", undo, "nothing", shortcut="U", tip=tip, disabled=not step),
    ]
    for digit, each in enumerate(found.candidates, 1):
        # A bare number could be taken for the key beside it.
        text = "Class " * each.label.isdigit() + each.label
        buttons.append(
            Button(text, label, "nothing", default=each.label, shortcut=str(digit), below=True)
        )
    return buttons
