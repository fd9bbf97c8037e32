"""The label log as tables: steps, events and conflicts."""

import pandas as pd

from ssvq.curation.snapshot import Snapshot
from ssvq.store.log import Action, Event
from ssvq.store.state import LabelState

_NOTHING = Event("", "clear")


def summary(action: Action) -> str:
    """An action in a few words."""
    if action.undoes:
        return f"undo of step {action.undoes}"
    if action.old:
        return f"{action.verb} class {action.old}" + (f" to {action.new}" if action.new else "")
    events = action.events
    subject = events[0].record if len(events) == 1 else f"{len(events):,} records"
    names = {event.label for event in events}
    if names == {""}:
        return f"{events[0].verb} {subject}"
    return f"{action.verb} {subject}" + (f" as {names.pop()}" if len(names) == 1 else "")


def history(state: LabelState) -> pd.DataFrame:
    """Every event, oldest first. An action on a class, or an undo, is one row without an ID."""
    rows = [
        (
            action.revision,
            event.time,
            event.curator,
            event.verb if event.record else summary(action),
            event.record,
            event.label,
            event.source,
            event.note,
            action.asked,
            action.revision in state.undone,
        )
        for action in state.log
        for event in action.events or [_NOTHING._replace(curator=action.curator, time=action.time)]
    ]
    columns = "revision time curator action id label source note why_asked undone"
    return pd.DataFrame(rows, columns=columns.split())


def steps(state: LabelState, query: str) -> pd.DataFrame:
    """The actions that mention every word of the query, newest first."""
    words, rows = query.casefold().split(), []
    for action in reversed(state.log):
        note = action.events[0].note if action.events else ""
        row = (action.revision, action.time, action.curator, summary(action), action.asked, note)
        if words:
            text = " ".join([*map(str, row), *map(" ".join, action.events)]).casefold()
            if not all(word in text for word in words):
                continue
        rows.append((*row, action.revision in state.undone))
    columns = ["step", "time", "curator", "action", "why_asked", "note", "undone"]
    return pd.DataFrame(rows, columns=columns)


def conflicts(view: Snapshot) -> pd.DataFrame:
    """Each imported label that waits to be settled, beside the project's own."""
    rows = []
    for record, proposals in view.state.conflicts.items():
        ours, about = view.state.labels.get(record, _NOTHING), view.records[record].description
        rows += [(record, ours.label, ours.curator, p.label, p.curator, about) for p in proposals]
    columns = ["id", "our_label", "ours_by", "their_label", "theirs_by", "description"]
    return pd.DataFrame(rows, columns=columns)
