"""History: who decided what, and the means to correct it."""

import streamlit as st

from ssvq.ui.labelling import corrections
from ssvq.ui.shell import frame
from ssvq.ui.widgets.text import counted

project, view = frame.begin("Here you see every decision, and can undo any of them.")
frame.hold_still()
notice = st.empty()  # always there, so that the tabs keep their place
if view.state.conflicts:
    notice.warning(f"Imported labels conflict over {counted(len(view.state.conflicts), 'record')}.")
steps, story, conflicts = st.tabs(
    ["Steps", "One record", "Conflicts"], key="list", bind="query-params"
)
if steps.open:
    with steps:
        corrections.steps(project, view)
elif story.open:
    with story:
        corrections.story(project)
else:
    with conflicts:
        corrections.conflicts(project, view)
