"""Putting things right: undoing steps, renaming classes and settling conflicts."""

import pandas as pd
import streamlit as st

from ssvq.curation.decisions import history
from ssvq.curation.snapshot import Snapshot
from ssvq.project import Project
from ssvq.ui import records, session


def steps(view: Snapshot) -> None:
    if not view.state.log:
        st.info("Nothing has been decided yet. Label a record, and the step appears here.")
        return
    query = st.text_input("Search by record, class, curator, date or note")
    chosen = records.pick("steps", lambda: history.steps(view.state, query), query)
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


def conflicts(view: Snapshot) -> None:
    if not view.state.conflicts:
        st.info(
            "No conflicts. When you import a colleague's labels under Load, those that differ from "
            "this project's wait here."
        )
        return
    chosen = records.pick("conflicts", lambda: history.conflicts(view))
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
