"""What an audit question is compared with: each class's labelled members, from A to Z."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

from ssvq.core import Record
from ssvq.ui.panel import hits
from ssvq.ui.panel.names import class_name
from ssvq.ui.widgets import drawings
from ssvq.ui.widgets.text import Html, tag

if TYPE_CHECKING:
    from ssvq.curation.evidence.hits import Hit
    from ssvq.curation.snapshot import Snapshot
    from ssvq.project import Project

CLASSES_A_PAGE = 48


def show(project: Project, view: Snapshot, record: Record, key: str) -> None:
    """Draw the references. Nothing in their order or their looks follows the prediction."""
    classes = view.state.classes
    st.caption(
        "Records that people labelled in each class, with the classes from A to Z."
        + " The numbers are edit distances to this record." * (view.settings.kind == "chromosome")
    )
    if len(classes) > CLASSES_A_PAGE:
        with st.container(horizontal=True, vertical_alignment="center"):
            query = st.text_input(
                "Find a class",
                key=f"references {key}",
                placeholder="Find a class",
                label_visibility="collapsed",
            )
            words = "Only the classes of its nearest records"
            if (
                st.pills(
                    "Classes",
                    [words],
                    default=words,
                    key=f"references near {key}",
                    label_visibility="collapsed",
                )
                and not query.strip()
            ):
                classes = list(project.references(record.id, None, view)) or classes
            classes = [name for name in classes if query.strip().casefold() in name.casefold()]
            if (pages := -(-len(classes) // CLASSES_A_PAGE)) > 1:
                page = st.pagination(pages, key=f"references page {key} {pages}")
                classes = classes[(page - 1) * CLASSES_A_PAGE :]
    found = project.references(record.id, classes[:CLASSES_A_PAGE], view)
    found = {name: members for name, members in found.items() if members}
    if view.settings.kind == "chromosome":
        cards = (_chromosomes(view, name, members) for name, members in found.items())
        st.html(tag("div.references", *cards))
        return
    rows = []
    for name, members in found.items():
        best = max(members, key=lambda hit: hit.closeness)
        cells = tag("td", hits.record_name(best)), tag("td", class_name(view, name))
        rows.append(tag("tr.reference", *cells, *hits.figures(view, best)))
    st.html(hits.table(["Best-matching reference", "Class", *hits.headings(view)], rows))


def _chromosomes(view: Snapshot, name: str, members: list[Hit]) -> Html:
    strips = [
        tag(
            "div.strip",
            drawings.chromosome(hit.record.sequence, to_scale=True),
            tag("span.faint", f"{hit.alignment.score:g}" if hit.alignment else ""),
            title=f"{hit.record.id}, {hit.likeness}",
        )
        for hit in members
    ]
    own = drawings.chromosome(members[0].query.sequence, to_scale=True)
    return tag(
        "div.reference",
        class_name(view, name),
        tag("div.strip", own, tag("span.faint", "this")),
        *strips,
    )
