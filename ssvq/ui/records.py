"""Tables of records, and what can be done with the selected ones."""

from collections.abc import Callable, Hashable, Sequence

import pandas as pd
import streamlit as st

from ssvq.curation.decisions.actions import Mark
from ssvq.curation.evidence.record import evidence
from ssvq.curation.export.table import status
from ssvq.curation.overview import overview
from ssvq.curation.snapshot import Snapshot
from ssvq.project import Project
from ssvq.ui import cards, session, table
from ssvq.ui.picker import Button, Choice, class_picker
from ssvq.ui.text import counted, tag

MOST_ROWS = 10_000


def blind_overview(view: Snapshot) -> pd.DataFrame:
    """Every record, without the predictions that an audit is waiting to test."""
    every = overview(view)
    hidden = every["id"].isin(view.blind)
    every.loc[hidden, ["label", "predicted_label", "prediction_set", "no_call_reason"]] = ""
    every.loc[hidden, ["probability", "confidence", "credibility"]] = None
    every.loc[hidden, "source"] = "in audit"
    return every


def rows(view: Snapshot, ids: Sequence[str]) -> pd.DataFrame:
    at = [view.records.position[record] for record in ids]
    found = blind_overview(view).iloc[at].drop(columns=["prediction_set", "in_set_b"])
    standing = [status(view.state, view.records.items[position]) for position in at[:MOST_ROWS]]
    if any(standing):
        found["status"] = pd.Series(standing, index=found.index[:MOST_ROWS])
    return found


def show(rows: pd.DataFrame, *, key: str = "", height: int = 400, width: object = None) -> None:
    """Show a table. Its sorting is kept under `key`, or else under its columns' names."""
    name = key or session.tab().numbered(" ".join(map(str, rows.columns)))
    table.draw(name, rows, table.place(name), ticks=False, height=height)


def pick(name: str, build: Callable[[], pd.DataFrame], query: Hashable = None) -> pd.DataFrame:
    """Show a table with a tick box on each row, and return the ticked rows.

    Ticks last until `query` changes or this tab decides those records. A ticked record stays in
    the table even if a new model would take it out.
    """
    project, at = session.project(), table.place(name)
    state = project.snapshot().state
    if at.query != query:
        at.move(query=query, ticked=[], page=0)
    undecided = at.ticked or []
    for step in state.log[at.revision :] if undecided else ():
        decided = {event.record for event in step.events}
        undecided = [record for record in undecided if record not in decided]
        if (project.folder, step.revision) in session.tab().steps:
            at.move(ticked=[record for record in at.ticked or [] if record not in decided])
    at.revision, rows = state.revision, build()
    stay = undecided if "id" in rows and rows["id"].is_unique else []
    if stay:
        known = project.snapshot().records.position
        stay = [record for record in stay if record in known]
    return table.draw(name, rows, at, ticks=True, height=300, stay=stay).reset_index(drop=True)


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
    """Show a table of records, and below it what can be done with the ticked ones."""
    decide(view, pick(name, build, query)["id"].tolist(), name)
