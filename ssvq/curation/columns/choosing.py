"""Choosing the two classes to compare, and the members that stand for them."""

from ssvq.core import InputError, Record, canonical_order, levels
from ssvq.curation.snapshot import Snapshot

MOST_MEMBERS = 200
"""A larger class is stood for by a sample of this size."""
_RIVALS = 4
_PLAUSIBLE = 0.02


def class_pairs(
    view: Snapshot, first: str | None, second: str | None, record: str | None
) -> list[tuple[str, str]]:
    """Return the two named classes as the project spells them.

    Where a name is left out, return a few pairs with the record's classes, the likeliest first.
    """

    def nested(one: str, other: str) -> bool:
        separator = view.settings.levels
        return levels.within(one, other, separator) or levels.within(other, one, separator)

    named = []
    for name in (name for name in (first, second) if name is not None):
        if (spelt := view.state.spelling(name)) is None:
            raise InputError(f"There is no class {name!r}.")
        named.append(spelt)
    if len(named) == 2:
        if nested(*named):
            raise InputError(f"Choose two separate classes, not {named[0]} and {named[1]}.")
        return [(named[0], named[1])]
    names = named + (_likely_classes(view, record) if record else [])
    pairs = [(names[0], name) for name in names[1:] if not nested(name, names[0])][:_RIVALS]
    if not pairs:
        lack = f"{record} has no two candidate classes. " if record else ""
        raise InputError(f"{lack}Name two classes to compare.")
    return [(b, a) for a, b in pairs] if second is not None else pairs


def _likely_classes(view: Snapshot, record: str) -> list[str]:
    """List its label, plausible candidates, neighbours' labels and then any other candidates."""
    if (row := view.row(record)) < 0:
        return []
    labels, fit, near = view.state.evidence, view.model.fit, view.model.neighbours.indices[row]
    candidates = view.names[fit.candidates[row]]
    likely = [
        labels.get(record, ""),
        *candidates[fit.chances[row] >= _PLAUSIBLE],
        *(labels.get(view.record_at(other).id, "") for other in near[near >= 0]),
        *candidates,
    ]
    with_members = {label for other, label in labels.items() if other != record}
    return [name for name in dict.fromkeys(likely) if name in with_members]


def class_members(view: Snapshot, name: str, predicted: bool, without: str | None) -> list[Record]:
    """Return a sample of the records that people put in a class or below it, then called ones."""
    state, separator = view.state, view.settings.levels
    inside = {label for label in state.known if levels.within(label, name, separator)}
    sources = [[record for record, label in state.evidence.items() if label in inside]]
    if predicted:
        guesses = dict(zip(view.records.ids, view.calls, strict=True))
        guesses |= {record: event.label for record, event in state.labels.items()}
        hidden = {*state.evidence, *state.excluded, *view.blind}
        sources.append([r for r, label in guesses.items() if label in inside and r not in hidden])
    members: list[Record] = []
    for ids in sources:
        records = [view.records[record] for record in ids if record != without]
        members += (records[at] for at in canonical_order(records) if not records[at].set_aside)
    if not members:
        raise InputError(f"{name} has no {'other ' * bool(without)}labelled member to compare.")
    return members[:MOST_MEMBERS]
