"""Renaming, merging and deleting classes."""

import pandas as pd
import streamlit as st

from ssvq.curation.snapshot import Snapshot
from ssvq.ui import records, session
from ssvq.ui.text import counted, literal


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
