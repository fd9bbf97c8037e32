"""A class's card: its prototypes as real sequences."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import streamlit as st

from ssvq.figures.colours import colour
from ssvq.project.exploring import name_of, taxon_of
from ssvq.ui.exploring import groups
from ssvq.ui.panel.names import class_name, identifier, warning
from ssvq.ui.widgets import drawings
from ssvq.ui.widgets.picker import Button, Choice, class_picker
from ssvq.ui.widgets.text import Html, counted, tag

if TYPE_CHECKING:
    from ssvq.curation.evidence.exemplars import Exemplar
    from ssvq.curation.snapshot import Snapshot
    from ssvq.project import Project

ORDERS = {
    "Largest": ("members", False),
    "Smallest": ("members", True),
    "Most doubt": ("doubt", False),
    "A to Z": ("spelling", True),
}
"""For each way of sorting, its column and whether that rises."""
_MORE_A_PAGE = 5
_WEIGHTS = 3


def _totals(table: pd.DataFrame) -> pd.DataFrame:
    """Sum the prototypes of each class."""
    size = table["members"] + table["unsure"]
    parts = table[["members", "unsure"]].assign(size=size, wrong=size * table["doubt"])
    sums = parts.groupby(table["label"]).sum()
    return sums.assign(doubt=sums["wrong"] / sums["size"].clip(1), spelling=sums.index.str.lower())


def classes(table: pd.DataFrame, query: str, order: str, *, unconfirmed: bool) -> list[str]:
    """Return, in one of the `ORDERS`, the classes with an exemplar that matches every word."""
    texts = (table["label"] + " " + table["id"] + " " + table["name"]).str.casefold()
    wanted = ~(table["confirmed"] & unconfirmed)
    for word in query.casefold().split():
        wanted &= texts.str.contains(word, regex=False)
    column, rising = ORDERS[order]
    ranked = _totals(table).sort_values(column, ascending=rising, kind="stable").index
    return ranked[ranked.isin(table.loc[wanted, "label"])].tolist()


def class_card(project: Project, view: Snapshot, label: str, rows: pd.DataFrame) -> None:
    """Draw a class's main exemplar, with the others behind a fold. `rows` are its prototypes."""
    total, open_ones = _totals(rows).iloc[0], int((~rows["confirmed"]).sum())
    facts = [
        f"{counted(len(rows), 'prototype')} for {counted(total['members'], 'record')}",
        *[f"{total['unsure']:,} more too unsure to call"] * bool(total["unsure"]),
        f"doubt {total['doubt']:.0%}",
    ]
    with st.container(border=True, key=f"class {label}"):
        title = tag("span.title", class_name(view, label))
        st.html(tag("div.row", title, tag("span.faint", " · ".join(facts))))
        # Two prototypes can share an exemplar, so a key also counts the repeats.
        keys = rows["id"] + " " + rows.groupby("id").cumcount().astype(str) + f" {label}"
        first, *rest = keys.items()
        _exemplar(project, view, *first)
        if rest:
            open_ones -= not rows["confirmed"].iloc[0]
            words = f"{len(rest)} more" + f", {open_ones} not confirmed" * bool(open_ones)
            if st.toggle(words, key=f"more {label}", persist_state="session"):
                for number, key in groups.one_page(rest, _MORE_A_PAGE, f"more page {label}"):
                    _exemplar(project, view, number, key)


def _exemplar(project: Project, view: Snapshot, number: int, key: str) -> None:
    found = project.exemplar(number, view)
    record = found.record
    if record.id in view.blind:
        st.caption("This exemplar is hidden until you have labelled it in the audit.")
        return

    def label(project: Project, choice: Choice) -> int | None:
        return project.set_labels({record.id: choice.label}, seen=view.state.revision)

    button = Button("Correct", label)
    if not found.confirmed:
        button = Button("Confirm", label, default=found.label)
    with st.container(horizontal=True):
        st.html(_summary(found))
        with st.container(width=groups.BOX_WIDTH):
            class_picker(f"exemplar {key}", [button], subject=[record.id], prompt="Correct to")
            opened = groups.offer_details(f"exemplar {key}")
    st.html(_strip(view, found))
    members = [member.id for member in found.members]
    groups.show_details(project, view, opened, record.id, members, f"exemplar {key}")


def _summary(found: Exemplar) -> Html:
    record = found.record
    confirmed = tag("span.badge.why", "confirmed by a person")
    standing = confirmed if found.confirmed else warning("not confirmed")
    weights = [f"{weight:.2f} {name}" for name, weight in found.mixture[:_WEIGHTS]]
    if len(found.mixture) > _WEIGHTS:
        weights.append(f"{len(found.mixture) - _WEIGHTS:,} more")
    spread = ""
    if record.sequence and found.members:
        low, middle, high = np.percentile([len(m.sequence) for m in found.members], [0, 50, 100])
        spread = f" of length {low:,.0f} to {high:,.0f} (median {middle:,.0f})"
    about = tag("b", name_of(record)), identifier(record), tag("i", taxon_of(record))
    return tag(
        "div.exemplar",
        tag("div.row", *about, standing),
        tag("div", f"Stands for {counted(len(found.members), 'record')}", spread),
        tag("div.faint", f"Weights: {', '.join(weights)}"),
    )


def _strip(view: Snapshot, found: Exemplar) -> Html:
    """Return the exemplar's letters, under bars for their conservation where it has members."""
    sequence, kept = found.record.sequence, found.conservation
    bands = drawings.chromosome(sequence) if view.settings.kind == "chromosome" else ""
    if kept is None:
        return tag("div", bands, tag("div.scroll", tag("div.letters", sequence)))
    words = f"Conservation along the exemplar in {counted(found.compared, 'member')}"
    return tag(
        "div",
        bands,
        tag("div.faint.small", f"{words} (mean {kept.mean():.0%})"),
        drawings.conservation(kept, sequence, colour(view.state, found.label)),
    )
