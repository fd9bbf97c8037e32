"""Moving some of a class's members into a new class."""

from collections.abc import Iterable

from ssvq.core import InputError, levels
from ssvq.curation.classes.members import Membership
from ssvq.curation.decisions import unseen
from ssvq.curation.decisions.names import Spelling, existing
from ssvq.store.log import Action, Event


def split(
    membership: Membership, name: str, ids: Iterable[str], new: str, seen: int | None
) -> Action:
    """Move people's labels and accepted ones as they are, and hint the predicted members.

    A class needs a person's label, so if none moves, the first record gets the curator's.
    """
    view, state = membership.view, membership.view.state
    spell = Spelling(state)
    unseen.check_classes(state, [str(name)], seen)
    name, new = existing(state, name), spell(new, "the new class")
    if new in state.known:
        raise InputError(f"There is already a class {new}. Label the records with it instead.")
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        raise InputError("Give the records to split off as a list of IDs.")
    if not (records := list(dict.fromkeys(view.records.resolve(ids)))):
        raise InputError("Choose the records to split off.")
    members = set(membership.ids(membership.members(name)))
    for record in records:
        guess = membership.table["predicted_label"].iloc[view.records.position[record]]
        held = state.labels[record].label if record in state.labels else guess
        if record not in members and not levels.within(held, name, state.levels):
            raise InputError(f"{record} is not in {name}. Nothing was changed.")
    if not any(map(state.by_person, members.difference(records))) and not levels.within(
        new, name, state.levels
    ):
        raise InputError(
            f"That would leave {name} with no person's label. First label one of the records "
            "that stay, or split off the others."
        )
    vouched = {*filter(state.by_person, records)} or {records[0]}
    note = f"split from {name}"
    events = {
        record: Event(record, "label", new, "curator", note=note)
        if record in vouched
        else Event(record, "label", new, "accepted", note=note)
        if record in state.labels
        else Event(record, "hint", new, "hint", note=note)
        for record in records
    }
    unseen.check_records(state, {r: e for r, e in events.items() if e.verb == "label"}, seen)
    return Action("group", events=list(events.values()), details=spell.details)
