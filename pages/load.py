"""Load: start a project, reopen one, or add to the open one."""

import streamlit as st

from ssvq.ui import loading
from ssvq.ui.loading import receipts, settings
from ssvq.ui.shell import frame, projects

opened = frame.begin_any()
if opened:
    project, view = opened
    this, others = st.tabs(
        ["This project", "All projects"], key=f"tabs {project.folder}", on_change="rerun"
    )
else:
    st.title("ssvq")
    st.markdown(
        "Label a few sequences, and let the model label the rest. Nothing leaves this machine."
    )

if opened and this.open:
    left, right = this.columns(2, gap="large")
    with left:
        if st.button("Start labelling", type="primary", icon=":material/arrow_forward:"):
            projects.enter(project.folder.name, "pages/label.py")
        receipts.show(project)
        st.caption(view.plan.words)
        with st.container():  # always there, so that an open Settings panel keeps its place
            settings.language_offer(project, view)
        with st.container():
            receipts.changes(view)
        panel = st.expander("Settings", key="settings panel", on_change="rerun")
        if panel.open:
            with panel:
                settings.form(view)
    with right:
        loading.add_to(view)
        panel = st.expander("Remove records", key="removal panel", on_change="rerun")
        if panel.open:
            with panel:
                loading.remove_from(view)
else:
    left, right = (others if opened else st).columns(2, gap="large")
    with left:
        loading.new_project()
    with right:
        loading.samples()
        projects.listing(then="pages/label.py")
        with st.expander("Open a project archive"):
            loading.from_archive()
