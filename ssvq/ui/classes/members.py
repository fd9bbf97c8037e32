"""A class's prototypes and members."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from ssvq.core import PEOPLE
from ssvq.project import Project
from ssvq.project.exploring import name_of
from ssvq.ui.panel.names import identifier, warning
from ssvq.ui.widgets import drawings, records
from ssvq.ui.widgets.picker import Button, Choice
from ssvq.ui.widgets.text import Html, tag

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot

_MOST_PROTOTYPES = 6
_SOURCES = {
    "All": (*PEOPLE, "accepted", "predicted"),
    "Labelled by people": PEOPLE,
    "Accepted": ("accepted",),
    "Predicted": ("predicted",),
}


def show(project: Project, view: Snapshot, name: str) -> None:
    """List the prototypes' exemplars, then the members, which can be relabelled or split off."""
    members, seen = project.class_members(name), view.state.revision
    _prototypes(view, members[members["exemplar"]])
    source = st.pills(
        "Source", list(_SOURCES), default="All", key="member source", persist_state="session"
    )
    rows = members[members["source"].isin(_SOURCES[source or "All"])].drop(columns="exemplar")
    if (members["label"] == name).all():
        rows = rows.drop(columns="label")
    ids = records.pick("members", lambda: rows, (view.state.facts(name).accession, source))["id"]

    def split(project: Project, choice: Choice) -> int | None:
        return project.split_class(name, ids.tolist(), choice.label, seen=seen)

    tip = "Make a new class of the ticked records, without vouching for each of them."
    records.decide(view, ids.tolist(), "members", [Button("Split off", split, "text", tip=tip)])


def _prototypes(view: Snapshot, exemplars: pd.DataFrame) -> None:
    def line(record_id: str, source: str) -> Html:
        record = view.records[record_id]
        title = name_of(record) if name_of(record) != record.id else ""
        unconfirmed = warning("" if source in PEOPLE else "not confirmed by a person")
        banded = view.settings.kind == "chromosome"
        bands = drawings.chromosome(record.sequence, to_scale=True) if banded else ""
        return tag("li", identifier(record), " ", title, " ", unconfirmed, bands)

    if exemplars.empty:
        return
    first = exemplars.head(_MOST_PROTOTYPES)
    words = f"The record nearest each prototype ({len(exemplars):,})"
    words += f"; the first {len(first)}" if len(first) < len(exemplars) else ""
    lines = map(line, first["id"], first["source"])
    st.html(tag("div.class-prototypes", tag("span.faint", words), tag("ul", *lines)))
