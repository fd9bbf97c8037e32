"""A class's card: its prototypes as real sequences."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from ssvq.core import Record
from ssvq.curation.evidence.exemplars import Exemplar, conservation, exemplars
from ssvq.curation.snapshot import Snapshot
from ssvq.figures.colours import colour
from ssvq.ui import drawings, records, session
from ssvq.ui.panel import names
from ssvq.ui.text import Html, counted, tag

_SHOWN = 2
_WEIGHTS = 4


def class_card(view: Snapshot, label: str) -> None:
    found = exemplars(view, label)
    people = sum(name == label for name in view.state.evidence.values())
    members = sum(len(exemplar.members) for exemplar in found)
    facts = (
        f"{counted(len(found), 'prototype')} for {counted(members, 'record')}, "
        f"{people:,} labelled by people"
    )
    with st.container(border=True):
        st.html(
            tag("div", tag("div.title", names.class_name(view, label)), tag("div.faint", facts))
        )
        for number, exemplar in enumerate(found[:_SHOWN]):
            _exemplar(view, exemplar, number)
        if rest := found[_SHOWN:]:
            more = st.expander(f"{len(rest)} more", key=f"more {label}", on_change="rerun")
            for number, exemplar in enumerate(rest if more.open else (), _SHOWN):
                with more:
                    _exemplar(view, exemplar, number)


def _exemplar(view: Snapshot, exemplar: Exemplar, number: int) -> None:
    record, key = exemplar.record, f"{number} {exemplar.record.id} {exemplar.label}"
    if record.id in view.blind:
        st.caption("This exemplar is hidden until you have labelled it in the audit.")
        return
    st.html(_summary(view, exemplar))

    def labelling(name: str) -> Callable[[], None]:
        done, seen = f"Labelled {record.id} {name}.", view.state.revision
        return session.acting(
            lambda project: project.set_labels({record.id: name}, seen=seen), done
        )

    with st.container(horizontal=True, wrap=False):
        if not exemplar.confirmed:
            st.button("Confirm", f"confirm {key}", on_click=labelling(exemplar.label))
        if name := records.choose_class(view, f"class {key} {session.version()}", "Correct to"):
            labelling(name)()
            session.drop_selections()
            st.rerun()
        listing = st.popover("Members", key=f"members {key}", on_change="rerun")
        if listing.open:
            with listing:
                records.show(
                    records.rows(view, [m.id for m in exemplar.members if m.id not in view.blind]),
                    width=760,
                )


def _summary(view: Snapshot, exemplar: Exemplar) -> Html:
    record = exemplar.record
    if exemplar.confirmed:
        standing = tag("span.badge.why", "confirmed by a person")
    else:
        standing = tag("span.badge.warning", "not confirmed")
    weights = [f"{weight:.2f} {name}" for name, weight in exemplar.mixture[:_WEIGHTS]]
    if len(exemplar.mixture) > _WEIGHTS:
        weights.append(f"{len(exemplar.mixture) - _WEIGHTS} more")
    parts = [
        tag("div.row", names.identifier(record), standing),
        tag("div.line.faint", record.description, title=record.description),
        tag("div", f"Stands for {counted(len(exemplar.members), 'record')}", _spread(exemplar)),
        tag("div.faint", f"Weights: {', '.join(weights)}"),
    ]
    if view.settings.kind == "chromosome":
        parts.append(drawings.chromosome(record.sequence))
    if (kept := conservation(view, exemplar)) is not None:
        words = "Conservation: the share of members with the exemplar's letter, at each position"
        parts.append(drawings.skyline(kept, colour(view.state, exemplar.label), words))
        parts.append(tag("div.faint", f"Conservation along the exemplar (mean {kept.mean():.0%})"))
    if record.sequence:
        parts.append(_sequence(record))
    return tag("div.hit", *parts)


def _spread(exemplar: Exemplar) -> str:
    if not exemplar.record.sequence or not exemplar.members:
        return ""
    low, middle, high = np.percentile([len(m.sequence) for m in exemplar.members], [0, 50, 100])
    return f" of length {low:,.0f} to {high:,.0f} (median {middle:,.0f})"


def _sequence(record: Record) -> Html:
    heading = tag("summary", f"Sequence ({len(record.sequence):,})")
    return tag("details", heading, tag("div.letters.sequence", record.original))
