"""Turning a curator's decisions about records into steps for the log.

Each function is given the project as it stands. It leaves out whatever would change nothing, and
returns None if nothing is left, so that a step always says what really happened.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

from ssvq.core import InputError
from ssvq.curation.decisions import unseen
from ssvq.curation.decisions.names import Spelling, text_of
from ssvq.curation.snapshot import Snapshot
from ssvq.store.log import Action, Event
from ssvq.store.state import LabelState

Mark = Literal["skip", "park", "exclude", "restore", "dismiss"]


def label(
    view: Snapshot, labels: Mapping[str, str | None], note: str, seen: int | None, curator: str
) -> Action | None:
    """Label records, or clear their labels."""
    spell = Spelling(view.state)
    events = {
        record: Event(record, "label", name, "curator", note=note)
        if name
        else Event(record, "clear", note=note)
        for record, name in _names(view, labels, spell, seen).items()
    }
    unseen.check_records(view.state, events, seen)
    news = [event for event in events.values() if _changes_label(view.state, event, curator)]
    if not news:
        return None
    asked = view.reason(news[0].record) if len(events) == 1 else ""
    return Action("label", asked=asked, events=news, details=spell.details)


def _changes_label(state: LabelState, event: Event, curator: str) -> bool:
    """Tell whether a label is news. Confirming another person's label is."""
    held = state.labels.get(event.record)
    if event.verb == "clear" or held is None:
        return event.verb != "clear" or held is not None
    return (
        (held.label, held.source, held.curator) != (event.label, "curator", curator)
        or event.note not in ("", held.note)
        or any(event.record in marks for marks in (state.parked, state.excluded, state.conflicts))
    )


def hint(view: Snapshot, hints: Mapping[str, str | None], seen: int | None) -> Action | None:
    """Give records unverified names, or take those away."""
    spell = Spelling(view.state)
    events = [
        Event(record, "hint", name, "hint")
        for record, name in _names(view, hints, spell, seen).items()
        if name != view.state.hints.get(record, "")
    ]
    return Action("hint", events=events, details=spell.details) if events else None


def name_group(
    view: Snapshot,
    representative: str,
    members: Iterable[str],
    name: str,
    note: str,
    seen: int | None,
    curator: str,
) -> Action | None:
    """Label one record, and give its name as a hint to the members that nobody has labelled."""
    state, spell = view.state, Spelling(view.state)
    ((first, name),) = _names(
        view, {representative: text_of(name, "the group")}, spell, seen
    ).items()
    event = Event(first, "label", name, "curator", note=note)
    unseen.check_records(state, {first: event}, seen)
    events = [event] if _changes_label(state, event, curator) else []
    events += [
        Event(record, "hint", name, "hint", note=f"in the group of {first}")
        for record in _records(view, members)
        if record != first and not state.by_person(record) and state.hints.get(record) != name
    ]
    return Action("group", events=events, details=spell.details) if events else None


def mark(
    view: Snapshot, verb: Mark, ids: Iterable[str], note: str, seen: int | None
) -> Action | None:
    """Skip, park, exclude or restore records, or dismiss the conflicts over them."""
    if verb not in get_args(Mark):
        raise InputError(f"{verb!r} is not one of: {', '.join(get_args(Mark))}.")
    state, events = view.state, {}
    for record in _records(view, ids):
        held = state.parked.get(record) or state.excluded.get(record)
        event = Event(record, verb, note=note)
        if verb in ("park", "exclude") and held:
            event = event._replace(note=note or held.note)
            news = (held.verb, held.note) != (verb, event.note)
        elif verb == "restore":
            news = held is not None or record in state.skipped
        else:
            news = verb != "dismiss" or record in state.conflicts
        if news:
            events[record] = event
    unseen.check_records(state, events, seen)
    return Action(verb, events=list(events.values())) if events else None


def accept(view: Snapshot, predictions: Mapping[str, str], seen: int | None) -> Action | None:
    """Take predictions as labels, for the records that have none and are not put aside."""
    state, spell, pairs = view.state, Spelling(view.state), _pairs(view, predictions)
    today = {str(given): str(given) for _, given in pairs}
    if seen is not None and unseen.unseen_steps(state, seen):
        today = {name: state.follow(name, seen) for name in today}
    names = {old: spell(new, old) for old, new in today.items() if state.spelling(new)}
    events = {
        record: Event(record, "label", names[str(given)], "accepted")
        for record, given in pairs
        if str(given) in names and record not in state.labels and not view.put_aside(record)
    }
    return Action("accept", events=list(events.values()), details=spell.details) if events else None


def release(view: Snapshot, ids: Iterable[str]) -> Action | None:
    """Clear accepted labels, so that the model predicts those records again."""
    state = view.state
    events = [
        Event(record, "clear", note="released an accepted prediction")
        for record in _records(view, ids)
        if record in state.labels and not state.by_person(record)
    ]
    return Action("clear", events=events) if events else None


def remove(
    view: Snapshot, ids: Iterable[str], note: str = "", seen: int | None = None
) -> Action | None:
    """Take records out of the project, with their labels. An undo brings both back."""
    events = {record: Event(record, "remove", note=note) for record in _records(view, ids)}
    unseen.check_records(view.state, events, seen)
    if all(record.set_aside or record.id in events for record in view.records.items):
        raise InputError("That would leave no record to compare. Nothing was changed.")
    return Action("remove", events=list(events.values())) if events else None


def _records(view: Snapshot, ids: Iterable[str]) -> list[str]:
    """Return the records' own IDs, each once."""
    return list(dict.fromkeys(view.records.resolve(ids)))


def _pairs(view: Snapshot, labels: Mapping[str, Any]) -> list[tuple[str, Any]]:
    if not (hasattr(labels, "keys") and hasattr(labels, "items")):  # a pandas Series will do
        raise InputError(f"Give labels as a mapping from ID to label, not {type(labels).__name__}.")
    values = [value for _, value in labels.items()]
    return list(zip(view.records.resolve(labels.keys()), values, strict=True))


def _names(
    view: Snapshot, labels: Mapping[str, str | None], spell: Spelling, seen: int | None
) -> dict[str, str]:
    """Return the name to store for each record's own ID; empty for None."""
    names: dict[str, str] = {}
    spelt = {"": ""}
    for record, given in _pairs(view, labels):
        text = "" if given is None else text_of(given, record)
        if text not in spelt:
            spelt[text] = spell(unseen.name_today(view.state, text, seen), record)
        if names.setdefault(record, spelt[text]) != spelt[text]:
            raise InputError(f"{record} is given two labels, under two names. Nothing was changed.")
    return names
