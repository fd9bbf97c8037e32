"""Review: the names that records came with, against those that are proposed for them."""

import streamlit as st

from ssvq.ui import review
from ssvq.ui.shell import frame

project, view = frame.begin("Here you check the names that your records came with.")
frame.need_model(view)
names, synonyms = st.tabs(["Names", "Synonyms"], key="review part", bind="query-params")
if names.open:
    with names:
        review.names(project, view)
else:
    with synonyms:
        review.synonyms(project, view)
