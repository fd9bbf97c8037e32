"""The rules by which each step of the log changes the labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import chain
from typing import get_args

from ssvq.core import levels
from ssvq.store.classes import ClassRegister, concerned
from ssvq.store.log import Action, Event, RecordVerb

RECORD_VERBS = get_args(RecordVerb)
_IN_BULK = {"import", "accept", "add", "replace"}


@dataclass
class Replay:
    """What the steps played so far add up to. Each mapping is by record ID."""

    labels: dict[str, Event] = field(default_factory=dict)
    parked: dict[str, Event] = field(default_factory=dict)
    excluded: dict[str, Event] = field(default_factory=dict)
    skipped: dict[str, Event] = field(default_factory=dict)
    """Longest skipped first."""
    conflicts: dict[str, tuple[Event, ...]] = field(default_factory=dict)
    """Imported labels that wait to be settled."""
    rejected: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Imported labels that a curator has turned down, under their old and new names."""
    hint_events: dict[str, Event] = field(default_factory=dict)
    imported_hint_events: dict[str, Event] = field(default_factory=dict)
    sizes: Counter[str] = field(default_factory=Counter)
    """The number of labels of each class."""
    class_moves: list[Action] = field(default_factory=list)
    """The standing steps that rename, merge or delete classes."""
    record_steps: list[Action] = field(default_factory=list)
    """The standing steps that add, replace or remove records."""
    records_gained: int = 0
    """How many more records there are than the project was made with."""
    added_twice: list[str] = field(default_factory=list)
    """IDs that a step adds while they are present. An undo that would cause this is refused."""
    _present: dict[str, bool] = field(default_factory=dict)
    """Only for the records that some step adds or removes."""
    _spellings: dict[str, str] = field(default_factory=dict)
    _register: ClassRegister = field(default_factory=ClassRegister)

    def present(self, record: str) -> bool:
        """Tell whether a record that was once loaded is in the project."""
        return self._present.get(record, True)

    def by_person(self, record: str) -> bool:
        """Tell whether a record has a person's label."""
        return record in self.labels and self.labels[record].source != "accepted"

    def disputes(self, record: str, label: str) -> bool:
        """Tell whether a label differs from a person's, and from those that already wait."""
        known = list(self.conflicts.get(record, ()))
        if self.by_person(record):
            known.append(self.labels[record])
        return self._register.key(label) not in {self._register.key(e.label) for e in known}

    def settled(self, record: str, label: str) -> bool:
        """Tell whether a curator has already turned this imported label down for this record."""
        return self._register.key(label) in map(self._register.key, self.rejected.get(record, ()))

    def play(self, action: Action, *, undone: bool) -> None:
        """Apply one step. One that was undone only reserves its accessions and its IDs."""
        self._register.reserve(action)
        if action.verb in RECORD_VERBS:
            for event in action.events:
                if event.verb in RECORD_VERBS:
                    self._present.setdefault(event.record, event.verb != "add")
        if undone:
            return
        for name in action.details.get("apart", ()):
            self._keep_apart(name)
        if action.moves_classes:
            self._move_classes(action)
        elif action.verb in RECORD_VERBS:
            self.record_steps.append(action)
        elif action.verb == "describe":
            self._register.describe(action.details["class"], action.details["facts"])
        for name in action.details.get("inner", ()):
            self._register.enter(name)
        in_bulk = action.verb in _IN_BULK
        for event in action.events:
            if event.verb in RECORD_VERBS:
                self._change_record(event)
            elif not self.present(event.record):
                continue
            elif event.verb == "hint":
                self._hint(event, imported=action.verb != "group")
            # An undo may have brought back a person's label, which nothing in bulk replaces.
            elif not (in_bulk and event.verb == "label" and self.by_person(event.record)):
                self._decide(event)
            elif event.source != "accepted":
                self._propose(event._replace(verb="propose"))

    def _change_record(self, event: Event) -> None:
        record, present = event.record, self.present(event.record)
        if event.verb == "add" and present:
            self.added_twice.append(record)
        elif event.verb != "add" and not present:
            return
        self._present[record] = event.verb != "remove"
        self.records_gained += self._present[record] - present
        if event.verb == "remove":
            self._clear(record)
            marks = self.parked, self.excluded, self.skipped, self.conflicts, self.rejected
            for held in (*marks, self.hint_events, self.imported_hint_events):
                held.pop(record, None)

    def _hint(self, event: Event, *, imported: bool) -> None:
        for held in (self.hint_events, self.imported_hint_events)[: 1 + imported]:
            if event.label:
                held[event.record] = event
            else:
                held.pop(event.record, None)

    def _decide(self, event: Event) -> None:
        record = event.record
        if event.verb == "propose":
            self._propose(event)
            return
        if event.verb == "dismiss":
            self._reject(record, self.conflicts.pop(record, ()))
            return
        self.skipped.pop(record, None)
        match event.verb:
            case "label":
                self._label(event)
                self.parked.pop(record, None)
                waiting = self.conflicts.pop(record, ())
                if event.source == "curator":
                    self.excluded.pop(record, None)
                    self._reject(record, [e for e in waiting if self.disputes(record, e.label)])
                else:
                    for proposal in waiting:
                        self._propose(proposal)
            case "clear":
                self._clear(record)
            case "skip":
                self.skipped[record] = event
            case "park" | "exclude" | "restore":
                self.parked.pop(record, None)
                self.excluded.pop(record, None)
                if event.verb != "restore":
                    (self.parked if event.verb == "park" else self.excluded)[record] = event

    def _propose(self, event: Event) -> None:
        if self.disputes(event.record, event.label):
            self.conflicts[event.record] = (*self.conflicts.get(event.record, ()), event)

    def _reject(self, record: str, proposals: Sequence[Event]) -> None:
        if proposals:
            self.rejected[record] = (*self.rejected.get(record, ()), *(e.label for e in proposals))

    def _label(self, event: Event) -> None:
        self._clear(event.record)
        if event.label not in self.sizes:
            self._register.enter(event.label)
            name = self._spellings.setdefault(self._register.key(event.label), event.label)
            event = event._replace(label=name)
        self.labels[event.record] = event
        self.sizes[event.label] += 1

    def _clear(self, record: str) -> None:
        if old := self.labels.pop(record, None):
            self.sizes[old.label] -= 1
            if not self.sizes[old.label]:
                del self.sizes[old.label], self._spellings[self._register.key(old.label)]

    def _keep_apart(self, name: str) -> None:
        register, shared = self._register, self._register.key(name)
        register.apart.add(name)
        if name in self.sizes:  # its namesake was undone, so it holds the key that they shared
            self._spellings[register.key(name)] = self._spellings.pop(shared)
            register.identities[register.key(name)] = register.identities.pop(shared)

    def _move_classes(self, action: Action) -> None:
        self.class_moves.append(action)
        register, separator = self._register, action.details.get("levels", "")
        hints = self.hint_events, self.imported_hint_events
        waiting = list(chain.from_iterable(self.conflicts.values()))
        in_use = dict.fromkeys(concerned([*self.sizes, *_names(hints[0].values())], action))
        in_use |= {above: None for name in in_use for above in levels.ancestors(name, separator)}
        others = [*_names(chain(hints[1].values(), waiting)), *chain(*self.rejected.values())]
        moves = {
            old: register.renamed(old, action) for old in [*in_use, *concerned(others, action)]
        }
        moves = {old: new for old, new in moves.items() if new != old}

        members = [event for event in self.labels.values() if event.label in moves]
        for event in members:
            self._clear(event.record)
        for old in sorted(register.apart & moves.keys() - {action.old}):
            self._keep_apart(moves[old])
        register.move(
            {old: new for old, new in moves.items() if old in in_use}, in_use.keys() - moves.keys()
        )
        for event in members:
            if moves[event.label]:
                self._label(event._replace(label=moves[event.label]))
        for held in hints:
            for event in [event for event in held.values() if event.label in moves]:
                held[event.record] = event._replace(label=moves[event.label])
                if not moves[event.label]:
                    del held[event.record]
        # Waiting labels follow a rename, or taking one would bring the old name back.
        self.conflicts = {}
        for event in waiting:
            self._propose(event._replace(label=moves.get(event.label) or event.label))
        for record, rejected in self.rejected.items():
            if renamed := [moves[name] for name in rejected if moves.get(name)]:
                self.rejected[record] = (*rejected, *renamed)


def _names(events: Iterable[Event]) -> dict[str, None]:
    """Return the events' labels, each once and in order."""
    return {event.label: None for event in events}


def undone_steps(log: Sequence[Action]) -> set[int]:
    """Find the steps that are undone. It works backwards, because an undo can itself be undone."""
    undone: set[int] = set()
    for action in reversed(log):
        if action.undoes and action.revision not in undone:
            undone.add(action.undoes)
    return undone


def records_stamp(first: str, steps: Sequence[Action]) -> str:
    """Name the set of records that results from the `first` ones and these steps.

    An addition lengthens the stamp. A removal shifts the records' positions, so it starts a new
    one, and no earlier result is taken to fit.
    """
    stamp = first
    for step in steps:
        stamp += step.checksum
        if step.verb == "remove":
            stamp = blake2b(stamp.encode(), digest_size=8).hexdigest()
    return stamp
