"""Export: the labels, in the form that the next tool wants."""

from functools import partial

import streamlit as st

from ssvq.project.exporting import Format
from ssvq.project.folders import slug
from ssvq.ui.shell import frame
from ssvq.ui.widgets import records
from ssvq.ui.widgets.download import download_button, slow_download_button

DOWNLOADS: dict[Format, tuple[str, str, str]] = {
    "csv": ("CSV", ".csv", "One row for every record, in input order."),
    "xlsx": ("Excel", ".xlsx", "The same table, safe from Excel's guessing of dates."),
    "handover": ("hand-over", ".zip", "Alignments, profile HMMs, a tree, FASTA files and methods."),
    "report": ("report", ".html", "One page for a group leader: classes, map, tree and audit."),
    "archive": ("project archive", ".ssvq", "The whole project, to open on another machine."),
}
SLOW = ("handover", "report")
"""These build a profile for each class, so they are made in the background."""

project, view = frame.begin("Here you download the labels.")
row = st.container(horizontal=True, gap="medium")
for form, (name, suffix, about) in DOWNLOADS.items():
    words, file = f"Download {name}", slug(view.settings.name) + suffix
    with row.container(width=230):
        if form in SLOW:
            slow_download_button(words, project, "export", form, name=file, key=form)
        else:
            make = partial(project.export, form)
            download_button(words, make, file, key=form, primary=form == "csv")
        st.caption(about)
notice = st.empty()  # always there, so that the table keeps its place
if view.stale:
    notice.warning("Every label is included, but the predictions are not yet up to date.")
elif not view.state.labels:
    notice.info("There are no labels yet. Label a few records, and the model predicts the rest.")
st.caption(
    "The main columns. **label** is a person's label, or else the prediction if the model makes a "
    "call; **source** says which. Point at a heading for its meaning."
)
records.show(records.blind_overview(view), key="export")
