"""Turns what a curator asks for into an action for the log, given the labels as they stand.

Each function returns None where there is nothing to do.
"""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Literal, get_args

from ssvq.core import GivenLabel, InputError, class_key, tidy
from ssvq.curation.snapshot import Snapshot
from ssvq.store.log import Action, Event, EventVerb
from ssvq.store.state import LabelState

Mark = Literal["skip", "park", "exclude", "restore", "dismiss"]


def _class_name(label: object, of: str) -> str:
    # pandas hands over an empty cell as NaN, which differs from itself, or as NA or NaT.
    if isinstance(label, float) and label.is_integer():  # a column of numbers with gaps
        label = int(label)
    if not isinstance(label, str | Real) or label != label or not (name := tidy(str(label))):
        raise InputError(f"The label for {of} is empty, or not text. Nothing was changed.")
    return name


def label(
    view: Snapshot, labels: Mapping[str, str | None], note: str, seen: int | None
) -> Action | None:
    events: dict[str, Event] = {}
    for record, (_, name) in zip(view.records.resolve(labels.keys()), labels.items(), strict=True):
        if name is None:
            event = Event(record, "clear", note=note)
        else:
            event = Event(record, "label", _class_name(name, record), "curator", note=note)
        if class_key(events.setdefault(record, event).label) != class_key(event.label):
            raise InputError(f"{record} is given two labels, under two names. Nothing was changed.")
    if not events:
        return None
    if seen is not None:
        events = _as_seen(view.state, events, seen)
    asked = view.reason(next(iter(events))) if len(events) == 1 else ""
    return Action("label", asked=asked, events=list(events.values()))


def _as_seen(state: LabelState, events: dict[str, Event], seen: int) -> dict[str, Event]:
    """Follow renames since step `seen`, and refuse to overrule what the curator has not seen."""
    names = {old: old and state.follow(old, seen) for old in {e.label for e in events.values()}}
    if deleted := [old for old, new in names.items() if old and not new]:
        raise InputError(f"Meanwhile the class {deleted[0]} has been deleted. Choose again.")
    events = {record: e._replace(label=names[e.label]) for record, e in events.items()}
    since = [action for action in state.log[seen:] if action.revision not in state.undone]
    for other in (event for action in since for event in action.events if event.record in events):
        record, held = other.record, state.evidence.get(other.record)
        if other.verb == "exclude" and record in state.excluded:
            deed = f"excluded {record}"
        elif other.verb == "label" and held not in (None, events[record].label):
            deed = f"labelled {record} as {held}"
        else:
            continue
        raise InputError(f"Meanwhile {other.curator} has {deed}. Choose again to overrule that.")
    return events


def mark(view: Snapshot, verb: Mark, ids: Iterable[str], note: str) -> Action | None:
    if verb not in get_args(Mark):
        raise InputError(f"{verb!r} is not one of: {', '.join(get_args(Mark))}.")
    records = view.records.resolve([ids] if isinstance(ids, str) else ids)
    events = [Event(record, verb, note=note) for record in records]
    return Action(verb, events=events) if events else None


def accept(view: Snapshot, predictions: Mapping[str, str]) -> Action | None:
    state, records = view.state, view.records.resolve(predictions.keys())
    events = [
        Event(record, "label", name, "accepted")
        for record, (_, given) in zip(records, predictions.items(), strict=True)
        if record not in state.labels and not view.put_aside(record)
        if (name := state.spelling(str(given)))
    ]
    return Action("accept", events=events) if events else None


def take_in(
    state: LabelState, labels: Iterable[GivenLabel], disputed: Iterable[GivenLabel]
) -> Action | None:
    """Imported labels fill gaps. Where they differ from a person's, they wait as conflicts."""

    def event(given: GivenLabel, verb: EventVerb) -> Event:
        name = _class_name(given.label, given.id)
        return Event(given.id, verb, name, given.source, given.curator, given.time, given.note)

    events, proposals = [], list(disputed)
    for given in labels:
        if given.source == "accepted":
            if given.id not in state.labels:
                events.append(event(given, "label"))
        elif state.by_person(given.id) or given.id in state.excluded:
            proposals.append(given)
        else:
            events.append(event(given, "label"))
    events += [event(each, "propose") for each in proposals if state.disputes(each.id, each.label)]
    return Action("import", events=events) if events else None


def rename(state: LabelState, old: str, new: str | None) -> Action | None:
    """Onto another class's name this is a merge, and onto None a deletion."""
    if (current := state.spelling(str(old))) is None:
        raise InputError(f"There is no class named {old!r}.")
    if new is None:
        return Action("delete", old=current)
    name = _class_name(new, "the class")
    if (other := state.spelling(name)) and other != current:
        return Action("merge", old=current, new=other)
    return Action("rename", old=current, new=name) if name != current else None


def undo(state: LabelState, revision: int | None, curator: str) -> Action | None:
    if revision is None:
        if (step := last_step(state, curator)) is None:
            return None
        revision = step.revision
    if not 1 <= revision <= state.revision:
        raise InputError(f"There is no step {revision} to undo.")
    if revision in state.undone:
        return None
    action, step = Action("undo", undoes=int(revision)), state.log[revision - 1]
    if step.verb == "rename":
        then = state.after([action._replace(revision=state.revision + 1)])
        if len(then.sizes) < len(state.sizes):
            raise InputError(
                f"The name {step.old!r} has been used again since, so undoing step {revision} "
                "would join two classes. Rename the class instead."
            )
    return action


def last_step(state: LabelState, curator: str) -> Action | None:
    """What a plain undo takes back: this curator's newest action that still stands."""
    standing = (a for a in reversed(state.log) if not a.undoes and a.revision not in state.undone)
    return next((action for action in standing if action.curator == curator), None)
