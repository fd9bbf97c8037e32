"""The Residues page: two classes side by side, and the columns that the model has learnt."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

from ssvq.core import InputError, levels
from ssvq.project.residues import table_csv
from ssvq.ui.shell import background, session
from ssvq.ui.widgets import drawings, records
from ssvq.ui.widgets.download import download_button
from ssvq.ui.widgets.text import counted, literal, tag

if TYPE_CHECKING:
    from ssvq.curation.columns.contrast import Residues
    from ssvq.curation.snapshot import Snapshot
    from ssvq.project import Project

DRAWN = 20
_COLUMNS_HELP = (
    "Separation is how much more the classes differ at a position than their own members do, "
    "from 0 to about 1. The p-value is how often shuffled classes give any position as much. "
    "A position that separates two classes may reflect their descent and not their function."
)


def two_classes(project: Project, view: Snapshot) -> None:
    """Draw the choice of two classes or a record, and the positions that tell them apart."""
    keys = {name: _key(name) for name in ("first", "second", "record", "predicted")}
    if linked := st.query_params.pop("record", None):
        st.session_state.update({keys["record"]: linked, keys["first"]: None, keys["second"]: None})
    labelled, separator = set(view.state.evidence.values()), view.settings.levels
    above = {inner for name in labelled for inner in levels.ancestors(name, separator)}
    names = sorted(labelled | above, key=str.casefold)
    left, middle, right = st.columns(3)
    first, second = (
        place.selectbox(text, names, None, key=keys[key], persist_state="session")
        for place, text, key in ((left, "First class", "first"), (middle, "Second class", "second"))
    )
    record = right.text_input(
        "Record (optional)",
        placeholder="An ID",
        help="Shows which class it sides with. Classes left empty are its likeliest ones.",
        key=keys["record"],
        persist_state="session",
    ).strip()
    reference, start = _numbering()
    predicted = st.toggle(
        "Count called predictions as members", key=keys["predicted"], persist_state="session"
    )
    if not (record or (first and second)):
        st.info("Choose two classes, or give a record to set against its two likeliest classes.")
        return
    inputs = first, second, record, reference, start, predicted
    job = background.run(
        project,
        "residues",
        first,
        second,
        record=record or None,
        reference=reference,
        start=start,
        predicted=predicted,
        inputs=(*inputs, view.state.revision, view.settings.fingerprint),
        words="Aligning the two classes",
    )
    if job.state == "finished":
        _show(job.result)


def _show(found: Residues) -> None:
    st.html(tag("p", found.summary()))
    if found.table.empty:
        return
    logos = found.logos(DRAWN)
    st.html(tag("div.residue-logos", drawings.image(logos, "Logos of the most telling positions")))
    with st.container(horizontal=True):
        download_button("Download table", found.csv, "residues.csv", key="residues")
        download_button("Download logos", lambda: logos, "residues.svg", key="logos")
    first, second = (f"in {name}" for name in found.classes)
    titles = {"first_residues": first, "second_residues": second, "p_value": "p-value"}
    titles |= {"residue": "reference", "record_residue": "record", "sides_with": "sides with"}
    records.show(found.table.rename(columns=titles), key="telling positions")
    relevance = " Relevance is its weight in the model." * ("relevance" in found.table)
    st.caption(_COLUMNS_HELP + relevance)


def learnt_columns(project: Project, view: Snapshot) -> None:
    """Draw the table of the columns that the model goes by."""
    reference, start = _numbering()
    try:
        table = project.learnt_columns(reference, start=start, view=view)
    except InputError as error:
        st.error(literal(str(error)))
        return
    if table.empty:
        st.info(
            "The model compares whole sequences. It starts to weight the positions of a protein "
            "family by itself, once that has 20 labels or more and held-out labels gain by it."
        )
        return
    st.caption(
        f"In {counted(table['family'].nunique(), 'family', 'families')}, held-out labels are "
        "predicted better by these positions than by whole sequences. A family's relevances sum "
        "to 1."
    )
    download_button("Download table", lambda: table_csv(table), "learnt-columns.csv", key="learnt")
    records.show(table, key="learnt columns")


def _numbering() -> tuple[str | None, int]:
    left, right = st.columns([2, 1])
    reference = left.text_input(
        "Number the positions on",
        placeholder="A record's ID, or paste a sequence without its header",
        key=_key("reference"),
        persist_state="session",
    )
    start = right.number_input(
        "Its first residue's number", value=1, key=_key("start"), persist_state="session"
    )
    return reference.strip() or None, start


def _key(name: str) -> str:
    return f"residues {name} {session.key()}"
