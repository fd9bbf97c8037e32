"""A class's heading, and the form for its definition and references."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from ssvq.project import Project
from ssvq.project.classes import cross_reference_link
from ssvq.ui.panel.names import swatch
from ssvq.ui.shell import session
from ssvq.ui.widgets import feedback
from ssvq.ui.widgets.text import Html, counted, tag

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot


def heading(view: Snapshot, row: pd.Series, tested: str) -> None:
    """Show a class's name, accession, counts and description."""
    name, facts = row["label"], view.state.facts(row["label"])
    sources = {"labelled": "labelled by people", "accepted": "accepted", "predicted": "predicted"}
    counts = ", ".join(f"{row[key]:,} {words}" for key, words in sources.items() if row[key])
    members = counted(row["records"], "member") + (f": {counts}." if counts else ".")
    st.html(
        tag(
            "div.class-heading",
            tag("h3", swatch(view, name), name, " ", tag("span.faint", facts.accession)),
            tag("p.definition", facts.definition) if facts.definition else "",
            tag("p.links", *map(_linked, facts.cross_references)) if facts.cross_references else "",
            *(tag("p.faint", _linked(reference)) for reference in facts.references),
            tag("p", members),
            tag("p.faint", f"{tested}.") if tested else "",
        )
    )


def _linked(reference: str) -> Html:
    address = cross_reference_link(reference)
    if address is None:
        return tag("span", reference)
    return tag("a", reference, href=address, target="_blank", rel="noreferrer")


def form(view: Snapshot, name: str) -> None:
    """Edit a class's description. A form sends what its boxes show, with or without Enter."""
    facts, seen = view.state.facts(name), view.state.revision
    shown = {
        "definition": facts.definition,
        "references": "\n".join(facts.references),
        "cross_references": "\n".join(facts.cross_references),
        "accession": facts.accession,
    }
    keys = {
        fact: f"class {session.key()} {facts.accession} {fact} {text}"
        for fact, text in shown.items()
    }

    def save(project: Project) -> int | None:
        typed = {fact: st.session_state[key] for fact, key in keys.items()}
        changed = {fact: text for fact, text in typed.items() if text != shown[fact]}
        return project.describe_class(name, seen=seen, **changed)

    with st.form(f"describe {facts.accession}", border=False):
        for fact, title in (
            ("definition", "Definition"),
            ("references", "References, one a line"),
            (
                "cross_references",
                "Cross-references, one a line: EC:2.7.11.1, GO:0004672, IPR000719",
            ),
        ):
            st.text_area(title, shown[fact], key=keys[fact], height=80, persist_state="session")
        words = "It stays with the class through every rename. You may give one of your own."
        st.text_input("Accession", facts.accession, key=keys["accession"], help=words)
        st.form_submit_button("Save", type="primary", on_click=session.acting(save, at="describe"))
    feedback.error_at("describe")
