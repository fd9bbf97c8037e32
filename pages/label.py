"""Label: the queue one record at a time, and the lists around it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from ssvq.project.listing import found_rows
from ssvq.ui.labelling import question
from ssvq.ui.shell import frame
from ssvq.ui.widgets import records, text

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Order

ORDERS: dict[Order, str] = {"gain": "Most instructive", "credibility": "Lowest credibility"}

project, view = frame.begin("Here you label the records that teach the model most.")
frame.follow_model(view)
queue, set_b, find, parked, audit = st.tabs(
    ["Queue", "Set B", "Find", "Parked", "Audit"], key="view", bind="query-params"
)


def set_b_rows() -> pd.DataFrame:
    """List set B in the queue's order."""
    every = records.blind_overview(view)
    waiting = set(every["id"][every["in_set_b"]].tolist())
    ids = [record for record in view.queue() if record in waiting]
    return records.rows(view, ids).drop(columns=["label", "source"])


def parked_rows() -> pd.DataFrame:
    """List the parked and the excluded records, with their notes."""
    aside = view.state.parked | view.state.excluded
    rows = records.rows(view, list(aside))
    rows.insert(2, "note", [event.note for event in aside.values()])
    rows.insert(3, "curator", [event.curator for event in aside.values()])
    return rows


if queue.open:
    with queue:
        frame.need_model(view)
        if not question.ask(project, view, "queue", st.session_state.get("order") or "gain"):
            st.success("Nothing is left to ask.")
            st.page_link("pages/quality.py", label="Go to Quality", icon=":material/fact_check:")
        st.pills(
            "Ask first",
            list(ORDERS),
            default="gain",
            required=True,
            format_func=ORDERS.__getitem__,
            key="order",
            persist_state="session",
        )
elif set_b.open:
    with set_b:
        frame.need_model(view)
        st.caption(text.SET_B)
        records.pick_and_decide(view, "set-b", lambda: view.keep("set B rows", set_b_rows))
elif find.open:
    with find:
        query = st.text_input(
            "Find by ID, description, column or class",
            key="find",
            placeholder="Words, part of a class's name, or several IDs",
            persist_state="session",
        )
        records.pick_and_decide(view, "found", lambda: found_rows(view, query), query)
elif parked.open:
    with parked:
        if view.state.parked or view.state.excluded:
            st.caption("Parked records wait for you here. Excluded ones play no part in the model.")
            records.pick_and_decide(view, "parked", parked_rows)
        else:
            st.info(
                "Nothing is parked or excluded. Press P in the queue to keep a record for later."
            )
else:
    with audit:
        if left := len(view.audit_pending):
            st.caption(f"{left} to go. The prediction is hidden. Park what you cannot decide.")
        if not question.ask(project, view, "audit"):
            st.info("No audit is waiting. Start one, or see the last one's result, under Quality.")
            st.page_link("pages/quality.py", label="Go to Quality", icon=":material/fact_check:")
