"""Storing all that one import brings as one step, which can be undone."""

from collections.abc import Iterable, Mapping, Sequence

from ssvq.core import GivenLabel, Record
from ssvq.core.labels import GivenMark
from ssvq.curation.decisions.names import Spelling
from ssvq.store import Connection, content, log
from ssvq.store.log import Action, Event, EventVerb
from ssvq.store.state import LabelState


def store_import(
    db: Connection,
    state: LabelState | None,
    *,
    curator: str,
    records: Sequence[Record] = (),
    replaced: Sequence[Record] = (),
    labels: Iterable[GivenLabel] = (),
    disputed: Iterable[GivenLabel] = (),
    marks: Iterable[GivenMark] = (),
    columns: Mapping[str, Mapping[str, str]] | None = None,
) -> Action | None:
    """Store an import, and return its step; None if it changes no record, label or mark.

    `state` is None for a new project, whose first records are no step. `replaced` records take the
    place of those with their IDs. The settings stored in `db` decide how names are read.
    """
    if state is None:
        content.add_records(db, records)
        state, records = LabelState(), ()
    state = state.under(content.settings(db))
    action = import_step(state, records, replaced, labels=labels, disputed=disputed, marks=marks)
    if action:
        revision = log.append(db, action._replace(curator=curator))
        content.add_records_of_step(db, [*records, *replaced], revision)
        (action,) = log.actions(db, revision - 1)
    content.set_columns(db, columns or {})
    return action


def import_step(
    state: LabelState,
    records: Sequence[Record] = (),
    replaced: Sequence[Record] = (),
    *,
    labels: Iterable[GivenLabel] = (),
    disputed: Iterable[GivenLabel] = (),
    marks: Iterable[GivenMark] = (),
) -> Action | None:
    """Make the step of an import. Its labels fill gaps, or else wait as conflicts."""
    spell = Spelling(state)

    def event(given: GivenLabel, verb: EventVerb) -> Event:
        name = spell(given.label, given.id)
        return Event(given.id, verb, name, given.source, given.curator, given.time, given.note)

    events = [Event(record.id, "add") for record in records]
    events += [Event(record.id, "replace") for record in replaced]
    proposals = []
    for new in (event(given, "label") for given in labels):
        if new.source == "hint":
            if state.imported_hints.get(new.record) != new.label:
                events.append(new._replace(verb="hint"))
        elif new.source == "accepted":
            if new.record not in state.labels and not state.settled(new.record, new.label):
                events.append(new)
        elif state.by_person(new.record) or new.record in state.excluded:
            proposals.append(new._replace(verb="propose"))
        else:
            events.append(new)
    proposals += [event(given, "propose") for given in disputed if given.source != "hint"]
    events += [
        new
        for new in proposals
        if state.disputes(new.record, new.label) and not state.settled(new.record, new.label)
    ]
    events += _marks(state, list(marks))
    verb = "add" if records else "replace" if replaced else "import"
    return Action(verb, events=events, details=spell.details) if events else None


def _marks(state: LabelState, marks: Sequence[GivenMark]) -> list[Event]:
    """Keep the marks on records about which nobody here has decided."""
    if not marks:
        return []
    decided = {*state.evidence, *state.parked, *state.excluded}
    decided.update(e.record for a in state.standing() if a.verb == "restore" for e in a.events)
    return [
        Event(mark.id, mark.verb, curator=mark.curator, time=mark.time, note=mark.note)
        for mark in marks
        if mark.id not in decided
    ]
