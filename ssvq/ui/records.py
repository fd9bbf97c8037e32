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
from ssvq.project import Project
from ssvq.ui import cards, frame, session, text
from ssvq.ui.picker import Button, Choice, class_picker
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


def decide(view: Snapshot, ids: list[str], name: str, extra: Sequence[Button] = ()) -> None:
    """Label, park or exclude these records in one step. One record also gets its evidence."""
    if not ids:
        st.caption("Tick rows to label them together, or one row to see its evidence.")
        return
    class_picker(name, [*_buttons(view, ids), *extra], subject=ids, note=True, keep=True)
    if len(ids) == 1:
        found = evidence(view, ids[0])
        each = (cards.candidate_card(view, found.record, c, named=True) for c in found.candidates)
        st.html(cards.record_card(view, found))
        st.html(tag("div.candidates", *each))


def _buttons(view: Snapshot, ids: list[str]) -> list[Button]:
    state, seen = view.state, view.state.revision

    def label(project: Project, choice: Choice) -> int | None:
        return project.set_labels(dict.fromkeys(ids, choice.label), note=choice.note, seen=seen)

    def clear(project: Project, choice: Choice) -> int | None:
        labelled = [record for record in ids if record in state.labels]
        return project.set_labels(dict.fromkeys(labelled), note=choice.note, seen=seen)

    def marking(verb: Mark) -> Button:
        return Button(
            verb.capitalize(),
            lambda project, choice: project.mark(verb, ids, note=choice.note),
            "nothing",
        )

    def replaces(choice: Choice) -> str:
        others = sum(state.evidence.get(record, choice.label) != choice.label for record in ids)
        # The evidence for a single record shows its label already.
        if others and len(ids) > 1:
            return f"This replaces a person's label on {counted(others, 'record')}."
        return ""

    buttons = [Button(f"Label {counted(len(ids), 'record')}", label, warn=replaces)]
    if not any(record in state.excluded for record in ids):
        buttons.append(marking("park"))
    buttons.append(marking("exclude"))
    if any(map(view.put_aside, ids)):
        buttons.append(marking("restore"))
    if any(record in state.labels for record in ids):
        buttons.append(Button("Clear label", clear, "nothing"))
    return buttons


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
