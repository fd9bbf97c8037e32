"""Exemplars: what the model takes each class to look like."""

import streamlit as st

from ssvq.ui.exploring import exemplars, groups
from ssvq.ui.shell import frame

PURPOSE = "Here each class is shown by the real sequences nearest its prototypes."
CLASSES_A_PAGE = 8

project, view = frame.begin(PURPOSE)
frame.need_classes(view, PURPOSE)
table = project.exemplars(view)
with st.container(horizontal=True, vertical_alignment="center"):
    query = groups.search_box("Find a class, or an exemplar's ID or name", "exemplar query")
    order = st.segmented_control(
        "Sort",
        list(exemplars.ORDERS),
        default="Largest",
        required=True,
        key="exemplar order",
        label_visibility="collapsed",
        persist_state="session",
    )
    unconfirmed = st.toggle("Not confirmed", key="exemplars unconfirmed", persist_state="session")
    classes = exemplars.classes(table, query, order or "Largest", unconfirmed=unconfirmed)
    page = groups.one_page(classes, CLASSES_A_PAGE, f"exemplars {query} {order}")
st.caption(
    "A prototype is a weighted mixture of records, and its exemplar is the real record nearest to "
    "it. Doubt is the mean chance that a record nearest to it is in the wrong class."
    if page
    else "No class matches."
)
for name in page:
    exemplars.class_card(project, view, name, table[table["label"] == name])
