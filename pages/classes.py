"""Classes: what each class is and holds, and the means to change it."""

import streamlit as st

from ssvq.core.profiles import PROFILED_KINDS
from ssvq.ui.classes import changes, facts, listing, members, scores
from ssvq.ui.shell import frame

project, view = frame.begin("Here you describe, check and arrange the classes.")
table = project.classes()
if table.empty:
    st.info("There are no classes yet. Label a record to make the first.")
    st.stop()
name = listing.chosen(view, table)
left, right = st.columns([1, 3], gap="medium")
with left:
    listing.chooser(view, table, name)
with right:
    if not name:
        listing.all_classes(project, view, table)
        st.stop()
    facts.heading(view, table[table["label"] == name].iloc[0], project.how_well_tested(name))
    scored = "Profile" if view.settings.kind in PROFILED_KINDS else "Scores"
    tabs = st.tabs(["Members", scored, "Describe", "Change"], key="view", bind="query-params")
    with next(tab for tab in tabs if tab.open):
        if tabs[0].open:
            members.show(project, view, name)
        elif tabs[1].open:
            scores.show(project, view, name)
        elif tabs[2].open:
            facts.form(view, name)
        else:
            changes.show(project, view, name)
