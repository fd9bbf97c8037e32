"""Reading files against what a project holds, and then storing them in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from sqlite3 import Connection

from ssvq.core import GivenLabel, Record, class_key
from ssvq.curation.decisions import actions
from ssvq.io import FileLike, Receipt, TableOptions, read_labels
from ssvq.io.files import load
from ssvq.store import content, log
from ssvq.store.state import LabelState


@dataclass
class Intake:
    """All that one import brings. Nothing is stored until everything has been read."""

    records: list[Record] = field(default_factory=list)
    labels: list[GivenLabel] = field(default_factory=list)
    receipt: Receipt = field(default_factory=Receipt)
    inputs: list[tuple[str, str]] = field(default_factory=list)
    disputed: list[GivenLabel] = field(default_factory=list)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)

    def read_table(
        self, file: FileLike, known: Sequence[Record], options: TableOptions | None
    ) -> None:
        file, everyone = load(file), [*known, *self.records]
        table = read_labels(file, everyone, options)
        from_headers = {given.id: class_key(given.label) for given in self.labels}
        for given in table.labels:
            if given.id not in from_headers:
                self.labels.append(given)
            elif from_headers[given.id] != class_key(given.label):
                self.disputed.append(given)
        self.disputed += table.conflicts
        self.columns = {r.id: r.extra | table.extra[r.id] for r in everyone if r.id in table.extra}
        self.receipt.facts += table.receipt.facts
        self.receipt.warnings += table.receipt.warnings
        self.inputs.append((file.name, sha256(file.data).hexdigest()))

    def store(self, db: Connection, state: LabelState, curator: str) -> Receipt:
        content.add_records(db, self.records)
        content.set_columns(db, self.columns)
        if action := actions.take_in(state, self.labels, self.disputed):
            log.append(db, action._replace(curator=curator))
            self._note(state, action.events)
        content.add_receipt(db, self.inputs, self.receipt.lines())
        return self.receipt

    def _note(self, state: LabelState, events: Sequence[log.Event]) -> None:
        respelt = {
            f"{event.label!r} as {name!r}"
            for event in events
            if (name := state.spelling(event.label)) not in (None, event.label)
        }
        if respelt:
            self.receipt.facts.append(f"Read as the project's class: {', '.join(sorted(respelt))}.")
        if disputed := {event.record for event in events if event.verb == "propose"}:
            self.receipt.warnings.append(
                f"Records with conflicting labels: {len(disputed):,}. Nothing was overwritten. "
                "Settle them on the History page; `ssvq status` lists them."
            )
