"""The labels at one revision: the log replayed without the steps that were undone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from ssvq.core import class_key, levels, tidy
from ssvq.store.classes import ClassFacts
from ssvq.store.content import Settings
from ssvq.store.log import Action, Event
from ssvq.store.replay import Replay, undone_steps

_IGNORED_BY_MODELS = {"skip", "dismiss"}


@dataclass
class LabelState(Replay):
    """Labels, hints, marks and classes at one revision.

    It is never changed once `after` has returned it, so threads may share it.
    """

    levels: str = ""
    """The project's separator of paths."""
    keep_case: bool = False
    log: list[Action] = field(default_factory=list)
    undone: set[int] = field(default_factory=set)

    @property
    def revision(self) -> int:
        """The number of steps."""
        return len(self.log)

    def checksum(self, revision: int) -> str:
        """Return the log's checksum at a revision; empty if it holds no such revision."""
        return self.log[revision - 1].checksum if 0 < revision <= self.revision else ""

    def standing(self, since: int = 0) -> Iterator[Action]:
        """Yield the steps after revision `since` that have not been undone."""
        return (action for action in self.log[since:] if action.revision not in self.undone)

    def under(self, settings: Settings) -> "LabelState":
        """Return the same labels, with names read as these settings say."""
        if (self.levels, self.keep_case) == (settings.levels, settings.keep_case):
            return self
        return replace(self, levels=settings.levels, keep_case=settings.keep_case)

    def after(self, actions: Sequence[Action]) -> "LabelState":
        """Return the state after further steps. An undo replays the log from its start."""
        if not actions:
            return self
        log = [*self.log, *actions]
        if any(action.undoes for action in actions):
            state, actions = LabelState(levels=self.levels, keep_case=self.keep_case), log
            state.undone = undone_steps(log)
        else:
            state = LabelState(**{key: copy(vars(self)[key]) for key in self.__dataclass_fields__})
        state.log = log
        for action in actions:
            state.play(action, undone=action.revision in state.undone)
        return state

    @cached_property
    def classes(self) -> list[str]:
        """The classes that have a labelled record, in alphabetical order."""
        return sorted(self.sizes, key=str.casefold)

    @cached_property
    def known(self) -> set[str]:
        """Every name in use: the classes, the hints' names, and the levels above either."""
        names = {*self.sizes, *self.hints.values()}
        if self.levels:
            names.update(*(levels.ancestors(name, self.levels) for name in names))
        return names

    @cached_property
    def evidence(self) -> dict[str, str]:
        """The labels that a model may learn from: people's, on records that are not excluded."""
        return {
            record: event.label
            for record, event in self.labels.items()
            if event.source != "accepted" and record not in self.excluded
        }

    @cached_property
    def hints(self) -> dict[str, str]:
        """Each record's newest unverified name, even if it has since been labelled or excluded."""
        return self._spelt(self.hint_events)

    @cached_property
    def imported_hints(self) -> dict[str, str]:
        """Each record's unverified name as imported, even if its group has since been named."""
        return self._spelt(self.imported_hint_events)

    @cached_property
    def open_hints(self) -> dict[str, str]:
        """The hints that a model may use: on records that nobody has labelled or excluded."""
        return {
            record: name
            for record, name in self.hints.items()
            if not self.by_person(record) and record not in self.excluded
        }

    def _spelt(self, hints: Mapping[str, Event]) -> dict[str, str]:
        spellings, key = dict(self._spellings), self._register.key
        given = dict.fromkeys(event.label for event in hints.values())
        names = {name: spellings.setdefault(key(name), name) for name in given}
        return {record: names[event.label] for record, event in hints.items()}

    def spellings(self, label: str) -> list[str]:
        """Return the names in use that differ from `label` only in case or typography."""
        return self._by_key.get(class_key(levels.clean(label, self.levels)), [])

    def spelling(self, label: str) -> str | None:
        """Return the name in use that `label` means; None if there is none, or it is ambiguous."""
        if (name := levels.clean(tidy(label), self.levels)) in self.known:
            return name
        found, cased = self.spellings(label), class_key(name, keep_case=True)
        same_case = [other for other in found if class_key(other, keep_case=True) == cased]
        found = same_case if same_case or self.keep_case else found
        return found[0] if len(found) == 1 else None

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in sorted(self.known):
            names[class_key(name)].append(name)
        return dict(names)

    def kept_apart(self, name: str) -> bool:
        """Tell whether a name was declared to differ from another by its case."""
        return name in self._register.apart

    def number(self, label: str) -> int:
        """Return a class's place in order of first use. It survives renaming, so colours do too."""
        identity = self._register.identities.get(self._register.key(label))
        return identity.number if identity else 0

    def facts(self, label: str) -> ClassFacts:
        """Return a class's accession, definition, references and threshold."""
        identity = self._register.identities.get(self._register.key(label))
        return identity.facts if identity else ClassFacts()

    @cached_property
    def thresholds(self) -> dict[str, float]:
        """The thresholds that curators have set, by class."""
        found = ((name, self.facts(name).threshold) for name in self.known)
        return {name: threshold for name, threshold in found if threshold is not None}

    def follow(self, label: str, since: int, until: int | None = None) -> str:
        """Return today's name for a class of revision `since`; empty if it was deleted.

        With `until`, steps after that revision are left out.
        """
        if heir := self._heirs(since).get(self._register.key(label)):
            return heir
        for action in self.class_moves:
            if since < action.revision <= (until or self.revision):
                label = self._register.renamed(label, action)
        if label in self.sizes:
            return label
        key = self._register.key
        return next((name for name in self.spellings(label) if key(name) == key(label)), label)

    def _heirs(self, since: int) -> dict[str, str]:
        """Find where most of each class of revision `since` is today, by its members.

        This is needed only if an earlier rename or merge has since been undone or redone, which
        the names in later steps would not show. Otherwise the result is empty.
        """
        if since in self._heirs_found:
            return self._heirs_found[since]
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        if any(action.undoes for action in self.log[since:]):
            before = self.log[:since]
            switched = undone_steps(before) ^ self.undone
            if any(
                a.moves_classes and a.verb != "delete" for a in before if a.revision in switched
            ):
                earlier = LabelState().after(before)
                for record, then, today in chain(
                    ((r, e, self.labels) for r, e in earlier.labels.items()),
                    ((r, e, self.hint_events) for r, e in earlier.hint_events.items()),
                ):
                    if (now := today.get(record)) and now._replace(label=then.label) == then:
                        votes[self._register.key(then.label)][now.label] += 1
        heirs = {key: names.most_common(1)[0][0] for key, names in votes.items()}
        return self._heirs_found.setdefault(since, heirs)

    @cached_property
    def _heirs_found(self) -> dict[int, dict[str, str]]:
        return {}

    def decisions_since(self, revision: int) -> int:
        """Count the decisions after a revision that could change a model."""
        return sum(
            max(len(action.events), 1)
            for action in self.log[revision:]
            if action.verb not in _IGNORED_BY_MODELS
            if action.verb != "describe" or "threshold" in action.details["facts"]
        )
