"""Reading files against what a project holds, and then storing them as one step."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ssvq.core import GivenLabel, InputError, Record, class_key
from ssvq.core.errors import Message
from ssvq.core.labels import GivenMark
from ssvq.curation.decisions.importing import store_import
from ssvq.curation.decisions.settings import checked
from ssvq.io import FileLike, ReadOptions, Receipt, TableOptions, read_labels
from ssvq.io.files import load
from ssvq.io.receipt import counted, quoted, some
from ssvq.io.records import with_lineage_levels
from ssvq.store import Connection, content
from ssvq.store.content import Settings
from ssvq.store.log import Event
from ssvq.store.state import LabelState

Options = TypeVar("Options", ReadOptions, TableOptions)


def settings_for(settings: Settings, options: ReadOptions, table: TableOptions) -> Settings:
    """Return a project's settings once an import has brought it a hierarchy or exact case."""
    levels = options.levels or table.levels
    if levels and settings.levels and levels.strip() != settings.levels.strip():
        text = f"The project parts levels with {settings.levels!r}, not {levels!r}."
        raise InputError(Message(f"{text} Write the labels so, or change the setting.", "levels"))
    by_lineage = ReadOptions(label_field=table.label_column)
    implied = with_lineage_levels(options).levels or with_lineage_levels(by_lineage).levels
    levels = settings.levels or levels or implied or ""
    keep_case = settings.keep_case or options.keep_case or table.keep_case
    if (levels, keep_case) == (settings.levels, settings.keep_case):
        return settings
    return checked(settings, {"levels": levels, "keep_case": keep_case})


def under(options: Options, settings: Settings) -> Options:
    """Return options that read names as the project does."""
    return replace(options, levels=settings.levels, keep_case=settings.keep_case)


@dataclass
class Intake:
    """All that one import brings. Nothing is stored until everything has been read."""

    records: list[Record] = field(default_factory=list)
    labels: list[GivenLabel] = field(default_factory=list)
    receipt: Receipt = field(default_factory=Receipt)
    inputs: list[tuple[str, str]] = field(default_factory=list)
    replaced: list[Record] = field(default_factory=list)
    disputed: list[GivenLabel] = field(default_factory=list)
    marks: list[GivenMark] = field(default_factory=list)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)

    def read_table(
        self,
        file: FileLike,
        known: Sequence[Record],
        options: TableOptions | None,
        held: Mapping[str, GivenLabel] | None = None,
    ) -> None:
        """Add a table's labels and columns, for the `known` records and those being added."""
        everyone = {record.id: record for record in (*known, *self.records, *self.replaced)}
        file = load(file)
        table = read_labels(file, list(everyone.values()), options, held)
        self._join(table.labels, bool(options and options.keep_case))
        self.disputed += table.conflicts
        self.marks += table.marks
        self.receipt.facts += table.receipt.facts
        self.receipt.warnings += table.receipt.warnings
        self.inputs.append(file.provenance)
        overwritten: Counter[str] = Counter()
        for record, cells in table.extra.items():
            old = everyone[record].extra
            overwritten.update(name for name, cell in cells.items() if old.get(name, cell) != cell)
            if old | cells != old:
                self.columns[record] = old | cells
        if overwritten:
            each = some([f"{quoted(name)} ({count:,})" for name, count in overwritten.items()])
            self.receipt.warnings.append(f"Replaced earlier values in the columns {each}.")

    def _join(self, from_table: list[GivenLabel], keep_case: bool) -> None:
        """Add a table's names to the headers'. Of two hints the table's holds; labels conflict."""
        joined = {(given.id, given.source == "hint"): given for given in self.labels}
        for given in from_table:
            first = joined.setdefault((given.id, given.source == "hint"), given)
            if given.source == "hint":
                joined[given.id, True] = given
            elif class_key(first.label, keep_case) != class_key(given.label, keep_case):
                self.disputed += [given] * (given.source != "accepted")
        self.labels = list(joined.values())
        hints_first = sorted(self.labels, key=lambda given: given.source != "hint")
        named = {given.id: given.label for given in hints_first}
        self.receipt.classes = dict(Counter(named.values()).most_common())

    def store(self, db: Connection, state: LabelState | None, curator: str) -> Receipt:
        """Store everything as one step, with its receipt. `state` is None for a new project."""
        action = store_import(
            db,
            state,
            curator=curator,
            records=self.records,
            replaced=self.replaced,
            labels=self.labels,
            disputed=self.disputed,
            marks=self.marks,
            columns=self.columns,
        )
        events = action.events if action else ()
        before = (state or LabelState()).under(content.settings(db))
        self.receipt.warnings += [*self._respelt(before), *self._clashes(before, events)]
        self.receipt.stored = self._summary(events)
        if not self.receipt.stored:
            self.receipt.warnings.insert(0, "Nothing was changed.")
        content.add_receipt(db, self.inputs, self.receipt)
        return self.receipt

    def _respelt(self, state: LabelState) -> list[str]:
        respelt = [
            f"{quoted(given)} as {quoted(name)}"
            for given in dict.fromkeys(label.label for label in self.labels)
            if (name := state.spelling(given))
            and class_key(name, keep_case=True) != class_key(given, keep_case=True)
        ]
        text = f"Read as the project's class: {some(respelt)}. They can be kept apart by case."
        return [Message(text, "keep_case")] if respelt else []

    def _clashes(self, state: LabelState, events: Sequence[Event]) -> list[str]:
        """Say where the import met what the project held, and which of the two stands."""
        accepted = {record: event.label for record, event in state.labels.items()}
        lines = []
        for verb, held, what in (
            ("label", accepted, "accepted prediction"),
            ("hint", state.hints, "unverified name"),
        ):
            changes = [
                f"{event.record} ({quoted(held[event.record])} to {quoted(event.label)})"
                for event in events
                if event.verb == verb and held.get(event.record, event.label) != event.label
            ]
            if changes:
                lines.append(f"Replaced {counted(len(changes), what)}: {some(changes)}.")
        if self.replaced:
            ids = some([record.id for record in self.replaced])
            lines.append(f"Replaced the sequence of {ids}. Labels and notes are kept.")
        settled = {
            given.id: None
            for given in (*self.labels, *self.disputed)
            if given.source != "hint" and given.id in state.rejected
            if state.settled(given.id, state.spelling(given.label) or given.label)
        }
        if settled:
            count = counted(len(settled), "record")
            lines.append(
                f"Not raised again, as already settled here, for {count}: {some(settled)}."
            )
        if disputed := {event.record for event in events if event.verb == "propose"}:
            lines.append(
                f"Records with conflicting labels: {len(disputed):,}. Nothing was overwritten. "
                "Settle them on the History page."
            )
        marked = {event.record for event in events if event.verb in ("park", "exclude")}
        marked.update(state.parked, state.excluded)
        if kept := [mark.id for mark in self.marks if mark.id not in marked]:
            lines.append(f"Parked or excluded there, but decided otherwise here: {some(kept)}.")
        return lines

    def _summary(self, events: Sequence[Event]) -> str:
        verbs = Counter("accept" if e.source == "accepted" else e.verb for e in events)
        counts = {
            "new record": len(self.records),
            "corrected sequence": len(self.replaced),
            "label": verbs["label"],
            "accepted prediction": verbs["accept"],
            "unverified name": verbs["hint"],
            "conflict": verbs["propose"],
            "parked record": verbs["park"],
            "excluded record": verbs["exclude"],
        }
        parts = [counted(count, noun) for noun, count in counts.items() if count]
        if self.columns:
            parts.append(f"metadata for {counted(len(self.columns), 'record')}")
        return f"Stored {', '.join(parts)}." if parts else ""
