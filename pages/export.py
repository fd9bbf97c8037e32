"""Export: the labels, in the form that the next tool wants."""

from functools import partial

import streamlit as st

from ssvq.project.exporting import Format
from ssvq.project.folders import slug
from ssvq.ui import frame, records, text
from ssvq.ui.download import download_button

DOWNLOADS: dict[Format, tuple[str, str, str]] = {
    "csv": ("CSV", ".csv", "One row for every record, in input order."),
    "xlsx": ("Excel", ".xlsx", "The same table, safe from Excel's guessing of dates."),
    "handover": ("hand-over", ".zip", "FASTA by class, iTOL, Cytoscape, history and methods."),
    "archive": ("project archive", ".ssvq", "The whole project, to open on another machine."),
}

project, view = frame.begin("Here you download the labels.")
for column, (form, (name, suffix, about)) in zip(st.columns(4), DOWNLOADS.items(), strict=True):
    with column:
        file = slug(view.settings.name) + suffix
        make = partial(project.export, form)
        download_button(f"Download {name}", make, file, key=form, primary=form == "csv")
    column.caption(about)
if view.stale:
    st.warning("Every label is included, but the predictions are not yet up to date.")
elif not view.state.labels:
    st.info("There are no labels yet. Label a few records, and the model predicts the rest.")
st.caption(
    "**label** is a person's label, or else the prediction if the model makes a call; **source** "
    f"says which. {text.CONFIDENCE} {text.CREDIBILITY} The first rows:"
)
records.show(records.blind_overview(view).head(100))
