"""Putting things right: undoing steps, renaming classes and settling conflicts."""

import pandas as pd
import streamlit as st

from ssvq.curation.export import table
from ssvq.curation.snapshot import Snapshot
from ssvq.project import Project
from ssvq.ui import records, session
from ssvq.ui.text import counted, literal


def steps(view: Snapshot) -> None:
    if not view.state.log:
        st.info("Nothing has been decided yet. Label a record, and the step appears here.")
        return
    query = st.text_input("Search by record, class, curator, date or note")
    chosen = records.pick("steps", lambda: table.steps(view.state, query), query)
    if len(chosen) != 1:
        st.caption("Tick one step to see its records, or to undo it. An undo can be undone too.")
        return
    step = int(chosen["step"].iloc[0])
    st.button(
        f"Undo step {step}",
        type="primary",
        disabled=step in view.state.undone,
        on_click=session.acting(lambda project: project.undo(step), f"Took back step {step}."),
    )
    if events := view.state.log[step - 1].events:
        records.show(pd.DataFrame(events).rename(columns={"record": "id", "verb": "action"}))


def classes(view: Snapshot) -> None:
    state = view.state
    if not state.classes:
        st.info("There are no classes yet. Label a record to make the first.")
        return
    key = session.version()
    left, right = st.columns(2, gap="large")
    with left:
        sizes = [(name, state.sizes[name]) for name in state.classes]
        records.show(pd.DataFrame(sizes, columns=["class", "labels"]))
    with right:
        old = st.selectbox("Class to change", state.classes, None, key=f"old {key}")
        if old is None:
            return
        new = st.text_input("New name", key=f"new {key} {old}")
        st.button(
            "Rename",
            on_click=session.acting(
                lambda p: p.rename_class(old, st.session_state[f"new {key} {old}"]), "Renamed."
            ),
        )
        if state.spelling(new) not in (None, old):
            st.warning("That is another class's name, so renaming merges the two.")
        others = [name for name in state.classes if name != old]
        into = st.selectbox("Or merge it into", others, None, key=f"into {key} {old}")
        st.button(
            "Merge",
            disabled=into is None,
            on_click=session.acting(
                lambda project: project.rename_class(old, into or old), "Merged."
            ),
        )
        st.caption(
            f"Deleting {literal(old)} clears {counted(state.sizes[old], 'label')}. "
            "Each of these is one step, which you can undo."
        )
        st.button(
            "Delete class",
            on_click=session.acting(lambda project: project.delete_class(old), "Deleted."),
        )


def conflicts(view: Snapshot) -> None:
    if not view.state.conflicts:
        st.info(
            "No conflicts. When you import a colleague's labels under Load, those that differ from "
            "this project's wait here."
        )
        return
    chosen = records.pick("conflicts", lambda: table.conflicts(view))
    if chosen.empty:
        st.caption("Tick the rows to settle. Until then, this project's labels stand.")
        return
    theirs = dict(zip(chosen["id"], chosen["their_label"], strict=True))

    def take(project: Project) -> None:
        project.set_labels(theirs, note="took the imported label", seen=view.state.revision)

    with st.container(horizontal=True):
        keep = session.acting(lambda project: project.mark("dismiss", theirs), "Kept ours.")
        st.button("Keep ours", on_click=keep)
        st.button(
            "Take theirs",
            on_click=session.acting(take, "Took theirs."),
            disabled=len(theirs) < len(chosen),
            help="Tick only one row for each record.",
        )
    if len(theirs) == 1:
        records.decide(view, list(theirs), "conflict")
