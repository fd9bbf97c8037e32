"""What a step did, in a curator's words."""

from collections import defaultdict
from collections.abc import Sequence

from ssvq.core.wording import counted
from ssvq.store.log import Action, Event

_DONE = {
    "add": "added",
    "replace": "replaced the sequence of",
    "remove": "removed",
    "label": "labelled",
    "clear": "cleared the label of",
    "skip": "skipped",
    "park": "parked",
    "exclude": "excluded",
    "restore": "restored",
    "dismiss": "turned down the imported label of",
}


def summary(action: Action) -> str:
    """Say what a step stored, as a sentence without its full stop."""
    match action.verb:
        case "undo":
            return f"Undid step {action.undoes}"
        case "redo":
            return f"Redid step {action.details['step']}"
        case "rename":
            return f"Renamed class {action.old} to {action.new}"
        case "merge":
            return f"Merged class {action.old} into {action.new}"
        case "delete":
            return f"Deleted class {action.old}"
        case "levels":
            return f"Made paths of the class names, split at {action.details['levels']!r}"
        case "describe":
            facts = [name.replace("_", "-") for name in action.details["facts"] if name != "seed"]
            return f"Changed the {', '.join(facts or ['seed'])} of class {action.details['class']}"
    groups = defaultdict(list)
    for event in action.events:
        groups[event.verb, event.source, bool(event.label)].append(event)
    text = ", ".join(map(_deed, groups.values()))
    return text[0].upper() + text[1:]


def _deed(events: Sequence[Event]) -> str:
    """Say what was done by events of one kind."""
    first, count, names = events[0], len(events), {event.label for event in events}
    subject = first.record if count == 1 else counted(count, "record")
    as_name = f" as {first.label}" if first.label and len(names) == 1 else ""
    if first.verb == "propose":
        return f"imported {counted(count, 'conflicting label')}"
    if first.verb == "hint" and not first.label:
        return f"cleared the unverified name of {subject}"
    if first.verb == "hint":
        return f"hinted {subject}{as_name}" if as_name else f"imported {count:,} unverified names"
    if first.source == "accepted":
        return f"accepted {counted(count, 'prediction')}"
    if first.source == "imported":
        return f"imported {counted(count, 'label')}"
    return f"{_DONE[first.verb]} {subject}{as_name}"
