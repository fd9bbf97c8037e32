"""A project at one moment: its records, its labels and the newest model."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Literal, TypeVar

import numpy as np

from ssvq.core import Indices, InputError, Mask, Reason, Record, Records, class_key
from ssvq.curation.catalogue import Catalogue
from ssvq.curation.quality.answers import verdicts
from ssvq.proximity import Plan, plan
from ssvq.store.audits import AuditSample
from ssvq.store.content import Settings
from ssvq.store.results import Result
from ssvq.store.state import LabelState

T = TypeVar("T")
Order = Literal["gain", "credibility"]


@dataclass(frozen=True)
class Snapshot:
    """A project at one moment.

    A *position* counts records in input order; a *row* counts those that the model saw.
    """

    settings: Settings
    records: Catalogue
    state: LabelState
    audits: list[AuditSample]
    """Every audit, oldest first."""
    load_result: Callable[[], Result | None]
    load_population: Callable[[int], dict[str, str]]
    """Gives the predictions that the audit of this number was drawn from."""

    def keep(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return what is derived from this snapshot under `key`, making it on first use."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    @cached_property
    def _kept(self) -> dict[Hashable, Any]:
        return {}

    @cached_property
    def result(self) -> Result | None:
        """The newest model, if there is one. It is read from disk on first use."""
        return self.load_result()

    @cached_property
    def model(self) -> Result:
        """The newest model, which must exist."""
        if self.result is None:
            raise InputError("There is no model yet. Train one first.")
        return self.result

    @cached_property
    def unseen(self) -> int:
        """The number of decisions that the model has yet to see."""
        return self.state.decisions_since(self.result.revision if self.result else 0)

    @property
    def compared(self) -> bool:
        """Whether the model was made from today's records and settings."""
        return self.result is not None and self.result.fingerprint == self.settings.fingerprint

    @property
    def stale(self) -> bool:
        """Whether training again could change the model."""
        return not self.compared or self.unseen > 0

    @cached_property
    def plan(self) -> Plan:
        """How the records are compared, and a guess at how long that takes."""
        if self.settings.kind == "matrix":
            return Plan(True, 0.0, "The proximities that came with the records are used.")
        usable = [record for record in self.records.items if not record.set_aside]
        return plan(Records(self.settings.kind, usable), self.settings.scoring)

    @cached_property
    def names(self) -> np.ndarray:
        """The model's classes by today's names, then "", so that class -1 has no name.

        Inner levels and hints' names are kept. A class that is no longer in use has no name.
        """
        state, since = self.state, self.model.revision
        names = (state.follow(name, since) for name in self.model.classes)
        return np.array([*(name if name in state.known else "" for name in names), ""], object)

    @cached_property
    def rows(self) -> Indices:
        """Each position's row; -1 for a record that the model did not see."""
        rows = np.full(len(self.records.items), -1)
        if self.result:
            rows[self.result.positions] = np.arange(len(self.result.positions))
        return rows

    def row(self, record: str) -> int:
        """Return a record's row; -1 if the model did not see it."""
        return int(self.rows[self.records.position[record]])

    def record_at(self, row: int | np.integer) -> Record:
        """Return the record of a row."""
        return self.records.items[self.model.positions[row]]

    @cached_property
    def waiting(self) -> Mask:
        """By position: the records that have no label, and are not excluded."""
        waiting, position = np.ones(len(self.records.items), bool), self.records.position
        waiting[[position[record] for record in chain(self.state.labels, self.state.excluded)]] = (
            False
        )
        return waiting

    @cached_property
    def calls(self) -> np.ndarray:
        """By position: the label that the model gives a waiting record; else empty."""
        calls = np.full(len(self.records.items), "", object)
        if self.result:
            fit, at = self.result.fit, self.result.positions
            calls[at] = self.names[np.where(self.waiting[at], fit.call, -1)]
            calls[at[self.withdrawn]] = ""
        return calls

    def find(self, query: str) -> list[str]:
        """Return the records that match a query by ID or text, then those that do by class.

        A class matches if its name holds every word. Its labelled members come first, then its
        predicted and hinted ones. An audit's records are not found by their predictions.
        """
        state, words = self.state, class_key(query).split()
        matching = {name for name in state.known if all(w in class_key(name) for w in words)}
        exact = state.spelling(query)
        members = [record for record, event in state.labels.items() if event.label in matching]
        members.sort(key=lambda record: state.labels[record].label != exact)
        guessed = [record for record, name in state.hints.items() if name in matching]
        if matching:
            guessed[:0] = self.records.ids[[name in matching for name in self.calls]]
        members += (r for r in guessed if r not in state.labels and r not in state.excluded)
        by_class = (record for record in members if record not in self.blind)
        return list(dict.fromkeys(chain(self.records.find(query), by_class)))

    def reason(self, record: str) -> str:
        """Say why the model would ask about a record; empty if it would not."""
        if record in self.blind:
            return "drawn at random for the audit"
        if record in self.state.labels or (row := self.row(record)) < 0 or not self._queued[row]:
            return ""
        return Reason(self.model.fit.reasons[row]).words

    @cached_property
    def withdrawn(self) -> list[int]:
        """The rows whose label the model learnt and has yet to forget. It would only repeat it."""
        state, model = self.state, self.model
        if not self.unseen:
            return []
        learnt = np.flatnonzero(model.y >= 0)
        ids = self.records.ids[model.positions[learnt]]
        return learnt[[record not in state.evidence for record in ids]].tolist()

    @cached_property
    def _queued(self) -> Mask:
        queued = np.zeros(len(self.model.positions), bool)
        queued[self.model.fit.queue] = True
        return queued

    @property
    def audit(self) -> AuditSample | None:
        """The newest audit, unless it was cancelled."""
        return self.audits[-1] if self.audits and not self.audits[-1].cancelled else None

    @cached_property
    def audit_pending(self) -> list[str]:
        """The audit's records that are still to be asked, in its order."""
        answered = self._verdicts
        return [r for r in (self.audit.sample if self.audit else ()) if r not in answered]

    @cached_property
    def blind(self) -> set[str]:
        """The audit's records that nobody has labelled. Their predictions stay out of sight."""
        state = self.state
        undecided = (r for r, right in self._verdicts.items() if right is None)
        return {*self.audit_pending, *(r for r in undecided if self.put_aside(r))} - {
            r for r in self._verdicts if state.by_person(r)
        }

    @cached_property
    def _verdicts(self) -> dict[str, bool | None]:
        return verdicts(self.state, self.audit) if self.audit else {}

    def put_aside(self, record: str) -> bool:
        """Tell whether a record is parked or excluded."""
        return record in self.state.parked or record in self.state.excluded

    def queue(self, order: Order = "gain") -> Iterator[str]:
        """Yield the records to ask about, best question first and skipped ones last."""
        if self.result is None:
            return
        fit, state, hidden = self.result.fit, self.state, self.blind
        rows = fit.queue
        if order == "credibility":
            rows = rows[np.lexsort((fit.credibility[rows], ~fit.in_set_b[rows]))]
        elif order != "gain":
            raise InputError(f"The order is 'gain' or 'credibility', not {order!r}.")

        def waiting(record: str) -> bool:
            return not (record in state.labels or record in hidden or self.put_aside(record))

        ranked = (self.record_at(row).id for row in rows)
        yield from (r for r in ranked if r not in state.skipped and waiting(r))
        yield from filter(waiting, state.skipped)
