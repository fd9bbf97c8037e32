"""Putting things right: undoing and redoing steps, a record's story, and settling conflicts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from ssvq.core import InputError
from ssvq.project import Project
from ssvq.project.deciding import last_undone, summary
from ssvq.ui.shell import session
from ssvq.ui.widgets import feedback, records
from ssvq.ui.widgets.text import literal

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot
    from ssvq.store.log import Action


def steps(project: Project, view: Snapshot) -> None:
    """List the steps, and offer to undo or redo the ticked one."""
    if not view.state.log:
        st.info("Nothing has been decided yet. Label a record, and the step appears here.")
        return
    query = st.text_input(
        "Search by record, class, curator, date or note", key="steps", persist_state="session"
    )
    ticked = records.pick("steps", lambda: project.history(query), query)["step"].tolist()
    if len(ticked) == 1 and ticked[0] <= view.state.revision:
        step = view.state.log[ticked[0] - 1]
        _switch(view, step)
        if step.events:
            events = pd.DataFrame(step.events).rename(columns={"record": "id", "verb": "action"})
            records.show(events, key="events")
        return
    st.caption("Tick one step to see its records, and to undo or redo it. Times are your own.")
    if step := last_undone(view.state, project.curator):
        _switch(view, step)


def _switch(view: Snapshot, step: Action) -> None:
    """Draw the button that undoes a step, or redoes it if it is undone."""
    number, seen = step.revision, view.state.revision
    word, method = ("Redo", Project.redo) if number in view.state.undone else ("Undo", Project.undo)
    feedback.button(
        f"{word} step {number}",
        f"{word} {number}",
        lambda project: method(project, number, seen=seen),
        type="primary",
        help=literal(summary(step)),
    )


def story(project: Project) -> None:
    """Show all that happened to the record whose ID is typed."""
    record = st.text_input("A record's ID", key="story", persist_state="session").strip()
    if not record:
        st.caption("See every step that bore on a record, renames and deletions of its class too.")
        return
    try:
        told = project.story(record)
    except InputError:
        st.error(
            f"No single record has the ID {literal(record)}. Find, under Label, searches them."
        )
        return
    if told.empty:
        st.info("Nothing has been decided about this record.")
    else:
        records.show(told, key="story")


def conflicts(project: Project, view: Snapshot) -> None:
    """List the imported labels that differ from the project's, and offer to settle them."""
    if not view.state.conflicts:
        st.info(
            "No conflicts. When you import a colleague's labels under Load, those that differ from "
            "this project's wait here."
        )
        return
    chosen = records.pick("conflicts", project.conflicts)
    if chosen.empty:
        st.caption("Tick the rows to settle. Until then, this project's labels stand.")
        return
    theirs, seen = dict(zip(chosen["id"], chosen["their_label"], strict=True)), view.state.revision

    def keep(project: Project) -> int | None:
        return project.mark("dismiss", theirs, seen=seen)

    def take(project: Project) -> int | None:
        if len(theirs) < len(chosen):
            raise InputError("Two ticked rows are about one record. Tick only the label to take.")
        return project.set_labels(theirs, note="took the imported label", seen=seen)

    with st.container(horizontal=True):
        # With the rows in its key, a click that arrives late cannot reach other rows.
        for words, change in ("Keep ours", keep), ("Take theirs", take):
            key = f"{words} {hash(tuple(theirs.items()))}"
            st.button(words, key, on_click=session.acting(change, at="conflicts"))
    feedback.error_at("conflicts")
    if len(theirs) == 1:
        records.decide(view, list(theirs), "conflict")
