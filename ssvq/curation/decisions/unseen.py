"""Refusing a decision that would overrule a step which the curator has not seen.

`seen` is the last revision that the curator knew of, such as the one that a browser tab shows.
None means that the caller knows the project as it stands.
"""

from collections.abc import Mapping
from numbers import Integral
from typing import NoReturn

from ssvq.core import InputError, levels
from ssvq.curation.decisions.wording import summary
from ssvq.store.log import Action, Event
from ssvq.store.state import LabelState


def unseen_steps(state: LabelState, seen: int | None) -> list[Action]:
    """Return the standing steps after `seen`."""
    if seen is None:
        return []
    if not isinstance(seen, Integral) or seen < 0:
        raise InputError(f"`seen` must be the number of a step, not {seen!r}.")
    return list(state.standing(seen))


def name_today(state: LabelState, name: str, seen: int | None) -> str:
    """Follow a class through the renames after `seen`, and refuse it if it was deleted."""
    if not unseen_steps(state, seen) or seen is None:
        return name
    if not (today := state.follow(name, seen)):
        raise InputError(f"Meanwhile the class {name} has been deleted. Choose again.")
    return today


def check_records(state: LabelState, mine: Mapping[str, Event], seen: int | None) -> None:
    """Refuse events that undo what was decided about the same records after `seen`."""
    for action in unseen_steps(state, seen):
        for other in action.events:
            if other.record in mine and (deed := _overruled(state, mine[other.record], other)):
                raise InputError(
                    f"Meanwhile {other.curator or 'someone'} has {deed}. "
                    "Choose again to overrule that."
                )


def _overruled(state: LabelState, mine: Event, other: Event) -> str:
    record = mine.record
    if mine.verb == "skip":
        return ""
    if other.verb == "exclude" and record in state.excluded and mine.verb != "exclude":
        return f"excluded {record}"
    if other.verb == "label" and state.evidence.get(record) not in (None, mine.label):
        return f"labelled {record} as {state.evidence[record]}"
    if other.verb == "propose" and mine.verb == "dismiss":
        return f"imported the label {other.label} for {record}"
    return ""


def check_classes(state: LabelState, names: list[str], seen: int | None) -> None:
    """Refuse a change to classes that were renamed, merged or deleted after `seen`."""
    for action in unseen_steps(state, seen):
        touched = [name for name in (action.old, action.new) if name]
        if any(levels.within(name, other, state.levels) for name in names for other in touched):
            refuse_after(action)


def refuse_after(action: Action) -> NoReturn:
    """Refuse, naming the step that the curator has not seen."""
    deed = summary(action)
    deed = f"undone step {action.undoes}" if action.undoes else deed[0].lower() + deed[1:]
    raise InputError(
        f"Meanwhile {action.curator or 'someone'} has {deed}. Nothing was changed. Choose again."
    )
