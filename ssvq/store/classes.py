"""What stays with a class when its name changes: its colour, accession and description."""

import re
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from ssvq.core import levels, tidy
from ssvq.store.log import Action


@lru_cache(maxsize=1 << 16)
def stored_key(name: str) -> str:
    """Return what two names in the log share if they mean one class.

    Unlike `class_key`, which reads new input, this never changes: old logs must replay as before.
    """
    return tidy(name).casefold()


def concerned(names: Iterable[str], action: Action) -> list[str]:
    """Quickly narrow names down to those that a step could move, or move others onto."""
    starts = stored_key(action.old), stored_key(action.new or action.old)
    return [name for name in names if stored_key(name).startswith(starts)]


def is_automatic(accession: str) -> bool:
    """Tell whether an accession has the form of those that ssvq gives."""
    return re.fullmatch(r"SSVQ[\d.]+", accession) is not None


@dataclass(frozen=True)
class ClassFacts:
    """What is known of a class, apart from its members."""

    accession: str = ""
    """Given when the class is first used, and never given to another."""
    definition: str = ""
    references: tuple[str, ...] = ()
    cross_references: tuple[str, ...] = ()
    """Such as ``EC:2.7.11.1``, ``GO:0004672`` or ``IPR000719``."""
    threshold: float | None = None
    """The least score of a member, if the curator has set one."""
    seed: tuple[str, ...] = ()
    """The members of the profile that the threshold was set against."""

    def changed(self, facts: Mapping[str, Any]) -> "ClassFacts":
        """Return a copy with the facts of a `describe` step."""
        new: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in facts.items()}
        return replace(self, **new)

    def joined(self, other: "ClassFacts") -> "ClassFacts":
        """Return these facts after the class `other` has been merged into this one."""
        return replace(
            self,
            definition=self.definition or other.definition,
            references=tuple(dict.fromkeys(self.references + other.references)),
            cross_references=tuple(dict.fromkeys(self.cross_references + other.cross_references)),
        )


class Identity(NamedTuple):
    """A class's place in order of first use, and its facts."""

    number: int
    facts: ClassFacts


@dataclass
class ClassRegister:
    """Tells which names mean one class, and holds each class's identity during a replay.

    Accessions must not shift when an earlier step is undone. Every step therefore reserves a
    serial number for each new name in it, whether it stands or not, and a class takes the number
    that is reserved for its name when it is first used.
    """

    apart: set[str] = field(default_factory=set)
    """Names that are told from others by their case."""
    identities: dict[str, Identity] = field(default_factory=dict)
    """By `key`. A class that has lost its members keeps its entry."""
    _reserved: dict[str, int] = field(default_factory=dict)
    _claims: dict[int, int] = field(default_factory=dict)
    _serials: int = 0
    _births: int = 0

    def __copy__(self) -> "ClassRegister":
        return ClassRegister(**{name: copy(value) for name, value in vars(self).items()})

    def key(self, name: str) -> str:
        """Return what all spellings of a class share."""
        return f" {name}" if name in self.apart else stored_key(name)

    def reserve(self, action: Action) -> None:
        """Reserve serial numbers for a step's new names, and free the names that it gives up."""
        if action.moves_classes:
            old, separator = stored_key(action.old), action.details.get("levels", "").casefold()
            for name in concerned(self._reserved, action):
                if not old or levels.within(stored_key(name), old, separator):
                    del self._reserved[name]
        names = [event.label for event in action.events if event.verb in ("label", "propose")]
        for name in dict.fromkeys(
            [*names, *action.details.get("inner", ()), action.details.get("class", "")]
        ):
            if name and name not in self._reserved:
                self._serials = self._reserved[name] = self._serials + 1

    def enter(self, name: str) -> Identity:
        """Return a class's identity, giving it one on first use."""
        if (key := self.key(name)) not in self.identities:
            # After undos among names that differ only in case, two classes may claim one number.
            serial = self._reserved.get(name, self._serials)
            claim = self._claims[serial] = self._claims.get(serial, 0) + 1
            accession = f"SSVQ{serial:05d}" + f".{claim}" * (claim > 1)
            self.identities[key] = Identity(self._births, ClassFacts(accession))
            self._births += 1
        return self.identities[key]

    def describe(self, name: str, facts: Mapping[str, Any]) -> None:
        """Change some of a class's facts."""
        number, old = self.enter(name)
        self.identities[self.key(name)] = Identity(number, old.changed(facts))

    def renamed(self, name: str, action: Action) -> str:
        """Return a class's name after a step that moves classes; empty if it deletes this one."""
        separator = action.details.get("levels", "")
        if action.verb == "levels":
            return levels.clean(name, separator) or name
        old = self.key(action.old)
        for head in (*levels.ancestors(name, separator), name):
            if self.key(head) == old:
                return action.new and action.new + name[len(head) :]
        return name

    def move(self, moves: Mapping[str, str], staying: Iterable[str]) -> None:
        """Carry identities to new names. A class that is merged into another gives its own up."""
        taken = set(map(self.key, staying))
        keys = ((self.key(old), new) for old, new in moves.items())
        leaving = [(self.identities.pop(key, None), new) for key, new in keys if key not in taken]
        for identity, new in leaving:
            if not (identity and new):
                continue
            key = self.key(new)
            if key in taken and (heir := self.identities.get(key)):
                identity = Identity(heir.number, heir.facts.joined(identity.facts))
            self.identities[key] = identity
            taken.add(key)
