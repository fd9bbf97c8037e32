"""Map: every record as a point, similar ones close together."""

import streamlit as st

from ssvq.ui.exploring import groups
from ssvq.ui.exploring.map import select_on
from ssvq.ui.shell import background, frame
from ssvq.ui.widgets import records

project, view = frame.begin("Here the records are laid out so that families lie apart.")
frame.need_model(view)
if project.layout() is None:
    st.info("The map is drawn once, in the background. You can go on labelling meanwhile.")
    if not view.compared:
        st.stop()
    if background.run(project, "draw_map", inputs=view.settings.comparison).state != "finished":
        st.stop()

shown = project.map_view()
view = shown.grouping.view
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown("Colour by", width="content")
    choices = shown.choices()
    by = st.selectbox(
        "Colour by",
        choices,
        width=240,
        key="colour by",
        label_visibility="collapsed",
        persist_state="session",
    )
    st.caption("Click a point for its evidence, or lasso several to sum them up and label them.")
ids = select_on(view, shown, by or choices[0])
if len(ids) > 1:
    found = shown.grouping.summary_of(ids)
    st.html(groups.summary_card(view, found, "Selection"))
    records.decide(view, ids, "map", [groups.naming(view, found, "Name as a group")])
    records.show(records.rows(view, ids), key="map members", height=300)
elif ids:
    records.decide(view, ids, "map")
