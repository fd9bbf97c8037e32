"""Reading one of our own exports back, without taking a prediction for a label."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self, get_args

from ssvq.core import GivenLabel, InputError, Source, class_key, tidy
from ssvq.core.errors import Message
from ssvq.core.labels import GivenMark
from ssvq.io.export.columns import EXPORT_COLUMNS
from ssvq.io.labels.checks import clean_labels
from ssvq.io.labels.structure import Structure
from ssvq.io.options import TableOptions
from ssvq.io.receipt import Receipt, capped, counted, quoted, refuse, some
from ssvq.io.tables.columns import column_key
from ssvq.io.tables.formulas import unguard
from ssvq.io.tables.rows import Row

_STORED: dict[str, Source] = {source: source for source in get_args(Source)}
_SOURCES = (*_STORED, "predicted", "none")
_PREDICTIONS = ("predicted_label", "prediction_set", "second_label")
_USUAL_SEPARATORS = ";:>|/."
_IF_DECIDED = "If a person decided that, set the row's source to 'curator'"


@dataclass(frozen=True)
class OwnExport:
    """A table that ssvq wrote, and that a curator may have worked on since."""

    name: str
    columns: dict[str, int]
    """Where the export's own columns are. A curator may have moved or deleted some."""
    holds_labels: bool
    """False when the labels are to come from a column that was added to the export."""

    @staticmethod
    def wrote(found: Structure) -> bool:
        """Tell an export by its columns, or by the words in its `source` column."""
        columns, sources = _own_columns(found), set()
        if "source" in columns:
            sources = {class_key(row.cell(columns["source"])) for row in found.rows} - {""}
        marks = columns.keys() & {"predicted_label", "credibility", "prediction_set", "in_set_b"}
        ours = sources & set(_SOURCES)
        return len(marks) > 1 or len(ours) > 1 or bool(ours and ours == sources)

    @classmethod
    def recognise(cls, found: Structure, at_label: int | None) -> Self | None:
        """Return the export, or None for any other table. Refuse one whose labels are in doubt."""
        name, columns = found.table.name, _own_columns(found)
        if {"revision", "action", "undone"} <= set(map(column_key, found.names)):
            raise InputError(
                f"{name}: a label history, which holds undone and replaced labels too. "
                "Import the table of labels instead."
            )
        if not cls.wrote(found):
            return None
        if at_label is None:
            return cls(name, columns, holds_labels=False)
        if at_label in map(columns.get, _PREDICTIONS):
            raise InputError(f"{name}: {quoted(found.names[at_label])} holds predictions.")
        holds_labels = at_label == columns.setdefault("label", at_label)
        if holds_labels and "source" not in columns:
            raise InputError(
                f"{name}: an export without its 'source' column, so people's labels cannot be "
                "told from predictions. Put the column back, or keep only checked IDs and labels."
            )
        return cls(name, columns, holds_labels)

    def read(
        self,
        matched: list[tuple[str, Row]],
        options: TableOptions,
        held: Mapping[str, GivenLabel],
        receipt: Receipt,
    ) -> tuple[list[GivenLabel], list[GivenMark]]:
        """Return people's labels and the unverified names; and the parked and excluded records.

        Names that were classes in the other project are taken as they are, even `unknown`.
        """
        rows = defaultdict(list)
        for record_id, row in matched:
            rows[self._kind(row)].append((record_id, row))
        refuse(
            [
                f"{self._place(*each)}: the source {quoted(self._cell(each[1], 'source'))} is "
                f"none of {some(_SOURCES)}."
                for each in rows["strange"]
            ]
            + [
                f"{self._place(record_id, row)}: the prediction "
                f"{quoted(self._cell(row, 'predicted_label'))} was changed to "
                f"{quoted(self._cell(row, 'label'))}. {_IF_DECIDED}; if not, clear its label."
                for record_id, row in rows["predicted"]
                if self._differs(row, options.levels)
            ]
        )
        receipt.facts.append(
            f"An ssvq export: left out {counted(len(rows['predicted']), 'prediction')}."
        )
        given = [self._stored(*each) for each in rows["stored"]]
        given += self._accepted(rows["accepted"], options, held, receipt)
        given += self._typed(rows["typed"], options, receipt)
        if cleared := [record_id for record_id, _ in rows["cleared"]]:
            receipt.warnings.append(
                f"Emptied in the table, but an import removes no label: {some(cleared)}."
            )
        named = {label.id for label in given if label.source == "hint"}
        given += [
            GivenLabel(record_id, hint, "hint")
            for record_id, row in matched
            if (hint := tidy(self._cell(row, "hint"))) and record_id not in named
        ]
        return given, self._marks(matched)

    def _kind(self, row: Row) -> str:
        source = class_key(self._cell(row, "source"))
        if not self._cell(row, "label").strip():
            return "cleared" if source in _STORED else "empty"
        if source in ("accepted", "predicted"):
            return source
        if source == "none" or (not source and not self._cell(row, "predicted_label")):
            return "typed"  # The export left this label empty, or did not have the row.
        return "stored" if source in _STORED else "strange"

    def _stored(self, record_id: str, row: Row) -> GivenLabel:
        source = _STORED[class_key(self._cell(row, "source"))]
        return GivenLabel(record_id, tidy(self._cell(row, "label")), source, *self._history(row))

    def _accepted(
        self,
        rows: list[tuple[str, Row]],
        options: TableOptions,
        held: Mapping[str, GivenLabel],
        receipt: Receipt,
    ) -> list[GivenLabel]:
        """Restore accepted rows if asked to, and name each that may have been edited."""
        restored, edited = [], []
        for record_id, row in rows:
            label = self._stored(record_id, row)
            here = held.get(record_id)
            # A label that differs from this project's, or from the row's prediction, may be an
            # edit. It may also be a colleague's, or older than the model, so it is not stored.
            accepted_here = here and here.source == "accepted"
            odd = accepted_here or self._differs(row, options.levels)
            if options.restore_accepted and not here:
                restored.append(label)
            elif odd and not (here and here.label == label.label):
                edited.append(
                    f"Not imported: {self._place(record_id, row)}: the accepted label "
                    f"{quoted(label.label)} may have been edited. {_IF_DECIDED}."
                )
        receipt.warnings += capped(edited)
        if rows and not options.restore_accepted:
            text = f"Left out {counted(len(rows), 'prediction')} accepted in bulk there."
            advice = "If the export is your own, they can be restored."
            receipt.warnings.append(Message(f"{text} {advice}", "restore_accepted"))
        return restored

    def _typed(
        self, rows: list[tuple[str, Row]], options: TableOptions, receipt: Receipt
    ) -> list[GivenLabel]:
        typed = [
            GivenLabel(record_id, self._cell(row, "label"), note=self._cell(row, "note"))
            for record_id, row in rows
        ]
        typed = clean_labels(typed, replace(options, keep_brackets=True), receipt)
        if typed:
            receipt.warnings.append(
                f"Imported {counted(len(typed), 'label')} typed where the export had none: "
                f"{some([label.id for label in typed])}."
            )
        return typed

    def _marks(self, matched: list[tuple[str, Row]]) -> list[GivenMark]:
        return [
            GivenMark(record_id, "park" if status == "parked" else "exclude", *self._history(row))
            for record_id, row in matched
            if (status := class_key(self._cell(row, "status"))) in ("parked", "excluded")
        ]

    def _history(self, row: Row) -> tuple[str, str, str]:
        return self._cell(row, "curator"), self._cell(row, "time"), self._cell(row, "note")

    def _place(self, record_id: str, row: Row) -> str:
        return f"{self.name}, line {row.line}, record {record_id}"

    def _cell(self, row: Row, column: str) -> str:
        return unguard(row.cell(self.columns[column])) if column in self.columns else ""

    def _differs(self, row: Row, levels: str | None) -> bool:
        """Tell whether a label is neither the row's prediction nor a level above it."""
        label, predicted = (
            class_key(self._cell(row, column), keep_case=True)
            for column in ("label", "predicted_label")
        )
        above = tuple(label + mark for mark in ([levels] if levels else _USUAL_SEPARATORS))
        same = label == predicted or predicted.startswith(above)
        return "predicted_label" in self.columns and not same


def _own_columns(found: Structure) -> dict[str, int]:
    keys = [column_key(heading) for heading in found.names]
    return {own: keys.index(column_key(own)) for own in EXPORT_COLUMNS if column_key(own) in keys}
