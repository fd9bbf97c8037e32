"""Tables of records, and what can be done with the selected ones."""

from collections.abc import Callable, Hashable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from ssvq.curation.decisions.actions import Mark
from ssvq.curation.evidence.record import evidence
from ssvq.curation.export.table import status
from ssvq.curation.overview import overview
from ssvq.curation.snapshot import Snapshot
from ssvq.ui import cards, frame, session, text
from ssvq.ui.text import counted, tag

MOST_ROWS = 10_000
COLUMNS: dict[str, Any] = {
    "confidence": st.column_config.NumberColumn(format="%.2f", help=text.CONFIDENCE),
    "credibility": st.column_config.NumberColumn(format="%.2f", help=text.CREDIBILITY),
    "suspicion": st.column_config.NumberColumn(
        format="%.2f", help="How much the other labels disagree with this one, from 0 to 1."
    ),
}


class _Held(NamedTuple):
    version: Hashable
    key: str
    table: pd.DataFrame


def blind_overview(view: Snapshot) -> pd.DataFrame:
    """Every record, without the predictions that an audit is waiting to test."""
    table = overview(view)
    hidden = table["id"].isin(view.blind)
    table.loc[hidden, ["label", "predicted_label", "prediction_set"]] = ""
    table.loc[hidden, ["confidence", "credibility", "source"]] = [None, None, "in audit"]
    return table


def rows(view: Snapshot, ids: Sequence[str]) -> pd.DataFrame:
    at = [view.records.position[record] for record in ids]
    table = blind_overview(view).iloc[at].drop(columns=["prediction_set", "in_set_b"])
    standing = [status(view.state, view.records.items[position]) for position in at[:MOST_ROWS]]
    if any(standing):
        table["status"] = pd.Series(standing, index=table.index[:MOST_ROWS])
    return table


def show(table: pd.DataFrame, **options: Any) -> Any:
    if len(table) > MOST_ROWS:
        st.caption(f"The first {MOST_ROWS:,} of {len(table):,} rows.")
    shown = table.head(MOST_ROWS).rename(columns=lambda name: name.replace("_", " "))
    return st.dataframe(shown, hide_index=True, column_config=COLUMNS, **options)


def pick(name: str, build: Callable[[], pd.DataFrame], query: Hashable = None) -> pd.DataFrame:
    """Show a table and return its selected rows.

    Streamlit reports row numbers, so the table is held as it is while any are selected.
    """
    held, version = st.session_state.get(name), (session.version(), query)
    selection = st.session_state.get(held.key) if held and held.version == version else None
    if not (held and selection and selection["selection"]["rows"]):
        table = build()
        digest = blake2b(repr((version, table.iloc[:MOST_ROWS, 0].tolist())).encode()).hexdigest()
        held = st.session_state[name] = _Held(version, f"{name}-{digest[:16]}", table)
    height = min(38 + 35 * len(held.table), 320)
    chosen = show(held.table, key=held.key, on_select="rerun", height=height)["selection"]["rows"]
    if chosen:
        frame.hold_still()
    return held.table.iloc[chosen]


def decide(view: Snapshot, ids: list[str], name: str) -> None:
    """Label, park or exclude these records in one step. One record also gets its evidence."""
    if not ids:
        st.caption("Tick rows to label them together, or one row to see its evidence.")
        return
    # New keys for other records: a click that arrives late must not reach them.
    key = f"{name}-{blake2b(repr((session.version(), ids)).encode()).hexdigest()[:16]}"
    many = counted(len(ids), "record")

    def note() -> str:
        return st.session_state.get(f"note {key}", "")

    def label(*, clear: bool) -> None:
        chosen = None if clear else st.session_state[f"class {key}"]
        if clear or chosen:
            done = f"Labelled {many} {chosen}." if chosen else f"Cleared the label of {many}."
            labels, seen = dict.fromkeys(ids, chosen), view.state.revision
            session.act(lambda project: project.set_labels(labels, note=note(), seen=seen), done)

    def mark(verb: Mark, done: str) -> None:
        session.act(lambda project: project.mark(verb, ids, note=note()), f"{done} {many}.")

    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = choose_class(view, f"class {key}")
        st.button(
            f"Label {many}",
            f"label {key}",
            on_click=lambda: label(clear=False),
            type="primary",
            disabled=not chosen,
        )
        st.text_input("Note", key=f"note {key}", placeholder="Note", label_visibility="collapsed")
        if not any(record in view.state.excluded for record in ids):
            st.button("Park", f"park {key}", on_click=mark, args=("park", "Parked"))
        st.button("Exclude", f"exclude {key}", on_click=mark, args=("exclude", "Excluded"))
        if any(map(view.put_aside, ids)):
            st.button("Restore", f"restore {key}", on_click=mark, args=("restore", "Restored"))
        if any(record in view.state.labels for record in ids):
            st.button("Clear label", f"clear {key}", on_click=lambda: label(clear=True))
    if chosen and (others := [r for r in ids if view.state.evidence.get(r, chosen) != chosen]):
        st.warning(f"This replaces a person's label on {counted(len(others), 'record')}.")
    if len(ids) == 1:
        found = evidence(view, ids[0])
        each = (cards.candidate_card(view, found.record, c, named=True) for c in found.candidates)
        st.html(cards.record_card(view, found))
        st.html(tag("div.candidates", *each))


def choose_class(
    view: Snapshot, key: str, prompt: str = "Find a class or name a new one"
) -> str | None:
    return st.selectbox(
        "Class",
        view.state.classes,
        index=None,
        key=key,
        accept_new_options=True,
        placeholder=prompt,
        label_visibility="collapsed",
    )


def pick_and_decide(
    view: Snapshot, name: str, build: Callable[[], pd.DataFrame], query: Hashable = None
) -> None:
    decide(view, pick(name, build, query)["id"].tolist(), name)
