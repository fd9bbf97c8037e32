"""Residues: the positions that tell classes apart."""

import streamlit as st

from ssvq.core.profiles import PROFILED_KINDS
from ssvq.ui.classes import residues
from ssvq.ui.shell import frame

PURPOSE = "Here you see which positions tell two classes apart."

project, view = frame.begin(PURPOSE)
if view.settings.kind not in PROFILED_KINDS:
    st.info("Only proteins and nucleotides have residues to compare.")
    st.stop()
frame.need_classes(view, PURPOSE)

pair, learnt = st.tabs(["Two classes", "What the model learnt"], key="residues", on_change="rerun")
if learnt.open:
    with learnt:
        residues.learnt_columns(project, view)
else:
    with pair:
        residues.two_classes(project, view)
