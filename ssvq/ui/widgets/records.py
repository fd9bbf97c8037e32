"""Tables of records, and what can be done with the ticked ones."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from ssvq.project import Project
from ssvq.project.listing import blind_overview
from ssvq.project.listing import record_rows as rows
from ssvq.ui import panel
from ssvq.ui.shell import session
from ssvq.ui.widgets import table
from ssvq.ui.widgets.picker import Button, Choice, class_picker
from ssvq.ui.widgets.text import counted

if TYPE_CHECKING:
    from ssvq.curation.decisions.actions import Mark
    from ssvq.curation.snapshot import Snapshot

__all__ = ["blind_overview", "decide", "pick", "pick_and_decide", "rows", "show"]

Build = Callable[[], pd.DataFrame]


def show(shown: pd.DataFrame, *, key: str = "", height: int = 400) -> None:
    """Show a table. Its sorting is kept under `key`, or else under its columns' names."""
    name = key or session.tab().numbered(" ".join(map(str, shown.columns)))
    table.draw(name, shown, table.place(name), ticks=False, height=height)


def pick(name: str, build: Build, query: Hashable = None) -> pd.DataFrame:
    """Show a table with a tick box on each row, and return the ticked rows.

    Ticks last until `query` changes or this tab decides those records. A ticked record stays in
    the table even if a new model would take it out.
    """
    project, at = session.project(), table.place(name)
    view = project.snapshot()
    if at.query != query:
        at.move(query=query, ticked=[], page=0)
    stay = [record for record in at.ticked or () if record in view.records.position]
    for step in view.state.log[at.revision :] if stay else ():
        decided = {event.record for event in step.events}
        stay = [record for record in stay if record not in decided]
        if (project.folder, step.revision) in session.tab().steps:
            at.move(ticked=[record for record in at.ticked or () if record not in decided])
    at.revision = view.state.revision
    return table.draw(name, build(), at, ticks=True, height=300, stay=stay).reset_index(drop=True)


def decide(view: Snapshot, ids: list[str], name: str, extra: Sequence[Button] = ()) -> None:
    """Offer to label, park or exclude these records in one step, with `extra` buttons besides.

    A single record also gets its evidence.
    """
    if not ids:
        st.caption("Tick rows to label them together, or one row to see its evidence.")
        return
    class_picker(name, [*_buttons(view, ids), *extra], subject=ids, note=True, keep=True)
    if len(ids) == 1:
        panel.show(session.project(), view, ids[0], name)


def pick_and_decide(view: Snapshot, name: str, build: Build, query: Hashable = None) -> None:
    """Show a table of records, and below it what can be done with the ticked ones."""
    decide(view, pick(name, build, query)["id"].tolist(), name)


def _buttons(view: Snapshot, ids: list[str]) -> list[Button]:
    state, seen = view.state, view.state.revision

    def label(project: Project, choice: Choice) -> int | None:
        return project.set_labels(dict.fromkeys(ids, choice.label), note=choice.note, seen=seen)

    def clear(project: Project, choice: Choice) -> int | None:
        labelled = [record for record in ids if record in state.labels]
        return project.set_labels(dict.fromkeys(labelled), note=choice.note, seen=seen)

    def marking(verb: Mark) -> Button:
        def mark(project: Project, choice: Choice) -> int | None:
            return project.mark(verb, ids, note=choice.note, seen=seen)

        return Button(verb.capitalize(), mark, "nothing")

    def replaces(choice: Choice) -> str:
        others = sum(state.evidence.get(record, choice.label) != choice.label for record in ids)
        # The evidence for a single record shows its label already.
        if others and len(ids) > 1:
            return f"This replaces a person's label on {counted(others, 'record')}."
        return ""

    buttons = [Button(f"Label {counted(len(ids), 'record')}", label, warn=replaces)]
    if not any(record in state.excluded for record in ids):
        buttons.append(marking("park"))
    buttons.append(marking("exclude"))
    if any(map(view.put_aside, ids)):
        buttons.append(marking("restore"))
    if any(record in state.labels for record in ids):
        buttons.append(Button("Clear label", clear, "nothing"))
    return buttons
