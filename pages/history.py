"""History: who decided what, and the means to correct it."""

import streamlit as st

from ssvq.ui import corrections, frame
from ssvq.ui.classes import classes as show_classes
from ssvq.ui.text import counted

project, view = frame.begin("Here you see every decision, and can undo any of them.")
frame.hold_still()
if view.state.conflicts:
    st.warning(f"Imported labels conflict over {counted(len(view.state.conflicts), 'record')}.")
steps, classes, conflicts = st.tabs(
    ["Steps", "Classes", "Conflicts"], key="list", bind="query-params"
)
if steps.open:
    with steps:
        corrections.steps(view)
elif classes.open:
    with classes:
        show_classes(view)
else:
    with conflicts:
        corrections.conflicts(view)
