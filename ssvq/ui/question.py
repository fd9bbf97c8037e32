"""One record at a time, at keyboard pace.

Each showing of a record has a token of its own. Its buttons carry the token in their keys and
their arguments, and the database stores only the first answer to it. The evidence is fixed when the
showing begins, so a retrain changes neither the record nor what a digit means.
"""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Literal, get_args
from uuid import uuid4

import streamlit as st

from ssvq.curation.decisions.actions import Mark, last_step
from ssvq.curation.decisions.history import summary
from ssvq.curation.evidence.record import Evidence, evidence
from ssvq.curation.snapshot import Order, Snapshot
from ssvq.project import Project
from ssvq.store.log import Action
from ssvq.ui import cards, drawings, frame, records, session, text
from ssvq.ui.text import literal, shortened, tag

Line = Literal["queue", "audit"]
_REMEMBERED = 50


@dataclass
class Showing:
    line: Line
    order: Order
    evidence: Evidence
    revision: int
    version: Hashable = field(default_factory=session.version)
    token: str = field(default_factory=lambda: uuid4().hex)
    answered: bool = False
    then: str | None = None
    """The record to show once this is answered, if not the head of the queue."""

    @property
    def record(self) -> str:
        return self.evidence.record.id

    @property
    def note(self) -> str:
        return st.session_state.get(f"note-{self.token}", "")


def _slot(line: Line) -> str:
    return f"showing {line} {session.key()}"


def take_typed_class() -> None:
    """Call it before the page is drawn, as the buttons' callbacks are."""
    for line in get_args(Line):
        held = st.session_state.get(_slot(line))
        if held and (typed := st.session_state.get(f"search-{held.token}")):
            _label(held, typed)


def _current(view: Snapshot, line: Line, order: Order) -> Showing | None:
    held: Showing | None = st.session_state.get(_slot(line))
    record = held.then if held else None
    if held and not held.answered and held.order == order:
        if held.version == session.version():
            return held
        # This tab has changed something on another page, so the evidence may be out of date.
        decided = held.record in view.state.labels or view.put_aside(held.record)
        if not decided and (held.record in view.audit_pending) == (line == "audit"):
            record = held.record
    waiting = iter(view.audit_pending) if line == "audit" else view.queue(order)
    if (record := record or next(waiting, None)) is None:
        return None
    # After an undo, what the curator saw before is better than a model that learnt the mistake.
    seen = st.session_state.setdefault(f"{_slot(line)} seen", deque(maxlen=_REMEMBERED))
    back = held and held.then and record not in view.blind
    earlier = (old for old in seen if back and old.record.id == record and _stands(view, old))
    seen.appendleft(found := next(earlier, None) or evidence(view, record))
    showing = st.session_state[_slot(line)] = Showing(line, order, found, view.state.revision)
    return showing


def _stands(view: Snapshot, found: Evidence) -> bool:
    return all(candidate.label in view.state.sizes for candidate in found.candidates)


def _answer(showing: Showing, store: Callable[[Project], object], done: str = "") -> None:
    if not showing.answered:
        # After a refusal the same record comes back, under a new token.
        if not session.act(store, done):
            showing.then = showing.record
        showing.answered = True


def _label(showing: Showing, label: str) -> None:
    def store(project: Project) -> None:
        answer = {showing.record: label}
        project.set_labels(answer, note=showing.note, token=showing.token, seen=showing.revision)

    _answer(showing, store)


def _mark(showing: Showing, verb: Mark) -> None:
    _answer(
        showing, lambda p: p.mark(verb, [showing.record], note=showing.note, token=showing.token)
    )


def _undo(showing: Showing, step: Action) -> None:
    def store(project: Project) -> None:
        project.undo(step.revision, token=showing.token)
        showing.then = step.events[0].record if len(step.events) == 1 else showing.record

    _answer(showing, store, f"Took back: {summary(step)}")


def _undoable(view: Snapshot, line: Line, curator: str) -> Action | None:
    """One key press too many must not take back an import. History can."""
    step = last_step(view.state, curator)
    since = view.audit.revision if view.audit and line == "audit" else 0
    return step if step and step.revision > since and step.verb != "import" else None


def ask(project: Project, view: Snapshot, line: Line, order: Order = "gain") -> bool:
    """Whether there was anything to ask."""
    if (showing := _current(view, line, order)) is None:
        if step := _undoable(view, line, project.curator):
            undo = session.acting(lambda p: p.undo(step.revision), f"Took back: {summary(step)}")
            st.button("Undo", f"undo {step.revision}", literal(summary(step)), undo, shortcut="U")
        return False
    frame.hold_still()
    found = showing.evidence
    # The record goes to the browser before the buttons that answer for it.
    st.html(cards.record_card(view, found, showing.token))
    with st.container(key="answers"):
        _actions(project, view, showing)
        if found.candidates:
            _candidates(view, showing)
    if not found.candidates:
        if view.settings.kind == "chromosome" and found.record.sequence and not found.neighbours:
            st.html(drawings.chromosome(found.record.sequence))
        if not view.state.classes:
            st.caption("No classes yet. Type a name for this record's class and press Enter.")
        near = (cards.neighbour_card(view, found.record, hit) for hit in found.neighbours)
        st.html(tag("div.candidates", *near))
    st.caption(f"{text.CONFIDENCE} {text.CREDIBILITY}" if found.predicted else "")
    details = st.expander("Sequence and full alignments", key=f"details {line}", on_change="rerun")
    if details.open:
        details.html(cards.details(found))
    return True


def _actions(project: Project, view: Snapshot, showing: Showing) -> None:
    found, token = showing.evidence, showing.token
    step = _undoable(view, showing.line, project.curator)

    def button(
        name: str, key: str, on_click: Callable[..., None], answer: object, tip: str
    ) -> None:
        st.button(
            name,
            f"{name.lower()}-{token}",
            help=literal(tip) or None,
            on_click=on_click,
            args=(showing, answer),
            shortcut=key,
            disabled=not answer,
            type="primary" if key == "A" else "secondary",
        )

    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        if showing.line == "queue":
            button("Accept", "A", _label, found.called and found.predicted, "")
        records.choose_class(view, f"search-{token}", "Find a class or name a new one ( / )")
        if name := found.record.extra.get("name"):
            button("Header's name", "N", _label, name, f"Label it {name}")
        if showing.line == "queue":
            button("Skip", "S", _mark, "skip", "")
        st.text_input(
            "Note",
            key=f"note-{token}",
            placeholder="Note",
            label_visibility="collapsed",
            width=150,
        )
        button("Park", "P", _mark, "park", "")
        button("Exclude", "X", _mark, "exclude", "")
        button("Undo", "U", _undo, step, summary(step) if step else "")


def _candidates(view: Snapshot, showing: Showing) -> None:
    found = showing.evidence
    for number, (column, each) in enumerate(zip(st.columns(3), found.candidates, strict=False), 1):
        column.button(
            # A bare number could be taken for the key beside it.
            "Class " * each.label.isdigit() + literal(shortened(each.label, 62)),
            f"candidate-{number}-{showing.token}",
            on_click=_label,
            args=(showing, each.label),
            shortcut=str(number),
            width="stretch",
        )
        column.html(cards.candidate_card(view, found.record, each, named=False))
