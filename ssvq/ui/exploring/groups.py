"""A group of records at a glance, and naming it in one action."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from ssvq.project.exploring import listed, name_of, taxon_of
from ssvq.ui import panel
from ssvq.ui.panel.names import class_name, identifier, warning
from ssvq.ui.widgets import records
from ssvq.ui.widgets.picker import Button, Choice, class_picker
from ssvq.ui.widgets.text import Html, counted, tag

if TYPE_CHECKING:
    from ssvq.curation.groups.summary import Summary
    from ssvq.curation.snapshot import Snapshot
    from ssvq.project import Project

T = TypeVar("T")
BOX_WIDTH = 380
NAMING = (
    "Naming a group labels its representative. The other members get the name as a hint, which "
    "guides the model and never counts as checked."
)


def search_box(prompt: str, key: str) -> str:
    """Draw a box to search a list with, and return its text."""
    options: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session"}
    return st.text_input(prompt, placeholder=prompt, key=key, **options).strip()


def one_page(items: Sequence[T], size: int, key: str) -> Sequence[T]:
    """Draw page numbers if there are more than `size` items, and return those of the page."""
    pages = -(-len(items) // size)
    if pages < 2:
        return items
    if st.session_state.get(key, 1) > pages:
        st.session_state[key] = pages
    start = (st.pagination(pages, key=key, max_visible_pages=5) - 1) * size
    return items[start : start + size]


def summary_card(view: Snapshot, found: Summary, title: str) -> Html:
    """Return the size, lengths, names, taxa and representative of some records."""
    facts = [tag("span.title", title), tag("span", counted(len(found.ids), "record"))]
    if found.lengths:
        low, middle, high = found.lengths
        span = f"{low:,} to {high:,} (median {middle:,})" if low < high else f"{low:,}"
        facts.append(tag("span.faint", f"length {span}"))
    for label, count in found.labels[:3]:
        facts.append(tag("span", class_name(view, label), f" {count:,} labelled"))
    if len(found.labels) > 1:
        facts.append(warning(f"holds {len(found.labels):,} classes"))
    record = found.representative
    about = [name_of(record), taxon_of(record), f"length {len(record.sequence):,}"]
    about = list(filter(None, about[: 3 if record.sequence else 2]))
    rows = {
        "Unverified": listed(found.hints),
        "Names": listed(found.names),
        "Taxa": listed(found.taxa),
        "Representative": tag("span", identifier(record), " ", " · ".join(about)),
    }
    cells = [
        cell
        for name, words in rows.items()
        if words
        for cell in (tag("span.faint", name), tag("span", words))
    ]
    return tag("div.group", tag("div.row", *facts), tag("div.facts", *cells))


def naming(view: Snapshot, found: Summary, text: str) -> Button:
    """Return the button that labels the representative, and hints the name to the rest."""
    chosen, state = found.representative.id, view.state

    def store(project: Project, choice: Choice) -> int | None:
        return project.name_group(
            chosen, found.ids, choice.label, note=choice.note, seen=state.revision
        )

    def warn(choice: Choice) -> str:
        name = state.spelling(choice.label)
        if (old := state.evidence.get(chosen, name)) != name:
            return f"This replaces the label {old} on the representative, {chosen}."
        if others := [(label, count) for label, count in found.labels if label != name]:
            return f"People gave some members other labels, which stay: {listed(others)}."
        return ""

    return Button(text, store, warn=warn, tip=NAMING)


def splitting(view: Snapshot, found: Summary, label: str) -> Button:
    """Return the button that moves these members of a class into a new one."""
    chosen = found.representative.id
    ids = [chosen, *(record for record in found.ids if record != chosen)]

    def store(project: Project, choice: Choice) -> int | None:
        return project.split_class(label, ids, choice.label, seen=view.state.revision)

    return Button("Split off", store, "text")


def group_card(
    project: Project, view: Snapshot, found: Summary, title: str, key: str, split_from: str = ""
) -> None:
    """Draw a group with a box to name it, or to split it from its class."""
    chosen = found.representative.id
    with st.container(border=True, key=f"card {key}"):
        with st.container(horizontal=True):
            st.html(summary_card(view, found, title))
            with st.container(width=BOX_WIDTH):
                subject = [chosen, *found.ids]
                if split_from:
                    button = splitting(view, found, split_from)
                    class_picker(key, [button], subject=subject, prompt="The new class's name")
                else:
                    button = naming(view, found, "Name group")
                    class_picker(key, [button], subject=subject, value=found.name)
                opened = offer_details(key)
        show_details(project, view, opened, chosen, found.ids, key)


def offer_details(key: str) -> str | None:
    """Draw the choice between a record's evidence and the members that it stands for."""
    return st.pills(
        "Show",
        ["Evidence", "Members"],
        key=f"show {key}",
        label_visibility="collapsed",
        persist_state="session",
    )


def show_details(
    project: Project, view: Snapshot, opened: str | None, record: str, members: list[str], key: str
) -> None:
    """Draw what was chosen with `offer_details`."""
    if opened == "Evidence":
        panel.show(project, view, record, key)
    elif opened == "Members":
        records.pick_and_decide(view, f"members {key}", lambda: records.rows(view, members))
