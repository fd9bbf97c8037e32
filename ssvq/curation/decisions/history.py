"""The label log as tables: steps, events, one record's story, and conflicts."""

import pandas as pd

from ssvq.curation.decisions.wording import summary
from ssvq.curation.snapshot import Snapshot
from ssvq.store.log import Action, Event
from ssvq.store.state import LabelState

_NOTHING = Event("", "clear")


def history(state: LabelState) -> pd.DataFrame:
    """List every event, oldest first. A step on a class, or an undo, is one row without an ID."""
    rows = [
        (
            action.revision,
            event.time,
            event.curator,
            event.verb if event.record else _in_brief(action),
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


def _in_brief(action: Action) -> str:
    """Word a step without events as the exported log does: its verb first."""
    if action.undoes:
        return f"{action.verb} of step {action.details.get('step', action.undoes)}"
    if action.old:
        return f"{action.verb} class {action.old}" + (f" to {action.new}" if action.new else "")
    return f"{action.verb}: {summary(action)}"


def steps(state: LabelState, query: str) -> pd.DataFrame:
    """List the steps that mention every word of the query, newest first.

    A query that is a record's ID finds all the steps of its story.
    """
    words, rows = query.casefold().split(), []
    own = set(story(state, query.strip())["step"]) if words else set()
    for action in reversed(state.log):
        note = action.events[0].note if action.events else ""
        row = (action.revision, action.time, action.curator, summary(action), action.asked, note)
        if words and action.revision not in own:
            text = " ".join([*map(str, row), *map(" ".join, action.events)]).casefold()
            if not all(word in text for word in words):
                continue
        rows.append((*row, action.revision in state.undone))
    columns = ["step", "time", "curator", "action", "why_asked", "note", "undone"]
    return pd.DataFrame(rows, columns=columns)


def story(state: LabelState, record: str) -> pd.DataFrame:
    """List the steps that bore on one record, oldest first, with its label after each.

    These are its own events, the renames, merges and deletions of its class, and their undoing.
    """
    rows: list[tuple[object, ...]] = []
    told: set[int] = set()
    alone = LabelState()  # the project as it was at each step, had it held only this record
    for action in state.log:
        own = [event for event in action.events if event.record == record]
        before = _names(alone, record)
        if own or action.moves_classes or action.details.get("apart"):
            alone = alone.after([_renumbered(action, alone, own)])
        elif action.undoes and (target := _place(alone, action.undoes)):
            alone = alone.after([_renumbered(action, alone, [])._replace(undoes=target)])
        if own or action.undoes in told or _names(alone, record) != before:
            told.add(action.revision)
            event = own[-1] if own else _NOTHING._replace(curator=action.curator, time=action.time)
            what, label = summary(action._replace(events=own)), _names(alone, record)[0]
            undone = action.revision in state.undone
            rows.append(
                (action.revision, event.time, event.curator, what, label, event.note, undone)
            )
    columns = ["step", "time", "curator", "action", "label", "note", "undone"]
    return pd.DataFrame(rows, columns=columns)


def _names(state: LabelState, record: str) -> tuple[str, str]:
    return state.labels.get(record, _NOTHING).label, state.hint_events.get(record, _NOTHING).label


def _renumbered(action: Action, alone: LabelState, events: list[Event]) -> Action:
    """Fit a step into one record's own log, noting its number in the project's."""
    details = {**action.details, "number": action.revision}
    return action._replace(revision=alone.revision + 1, events=events, details=details)


def _place(alone: LabelState, revision: int) -> int | None:
    return next((a.revision for a in alone.log if a.details["number"] == revision), None)


def conflicts(view: Snapshot) -> pd.DataFrame:
    """List each imported label that waits to be settled, beside the project's own."""
    rows = []
    for record, proposals in view.state.conflicts.items():
        ours, about = view.state.labels.get(record, _NOTHING), view.records[record].description
        rows += [(record, ours.label, ours.curator, p.label, p.curator, about) for p in proposals]
    columns = ["id", "our_label", "ours_by", "their_label", "theirs_by", "description"]
    return pd.DataFrame(rows, columns=columns)
