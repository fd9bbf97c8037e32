"""Reading one of our own exports back, without taking a prediction for a label."""

from dataclasses import dataclass
from typing import Self, get_args

from ssvq.core import GivenLabel, InputError, Source, class_key
from ssvq.io.labels.layout import Layout
from ssvq.io.receipt import Receipt, counted, quoted, refuse, some
from ssvq.io.tables.columns import EXPORT_COLUMNS, column_key
from ssvq.io.tables.formulas import unguard
from ssvq.io.tables.reading import Row

_PEOPLE: dict[str, Source] = {source: source for source in get_args(Source)}
_SOURCES = (*_PEOPLE, "predicted", "none")


@dataclass(frozen=True)
class OwnExport:
    name: str
    columns: dict[str, int]
    """Where the export's own columns are. A curator may have moved or deleted some."""
    holds_labels: bool
    """False when the labels are to come from a column that was added to the export."""

    @classmethod
    def recognise(cls, layout: Layout, at_label: int) -> Self | None:
        name = layout.table.name
        keys = [column_key(heading) for heading in layout.names]
        columns = {
            own: keys.index(column_key(own)) for own in EXPORT_COLUMNS if column_key(own) in keys
        }
        if {"revision", "action", "undone"} <= set(keys):
            raise InputError(
                f"{name}: a label history, which holds undone and replaced labels too. "
                "Import the table of labels instead."
            )
        sources = set()
        if "source" in columns:
            sources = {class_key(row.cell(columns["source"])) for row in layout.rows} - {""}
        marks = columns.keys() & {"predicted_label", "credibility", "prediction_set", "in_set_b"}
        ours = sources & set(_SOURCES)
        if not (len(marks) > 1 or len(ours) > 1 or (ours and ours == sources)):
            return None
        if at_label in (columns.get("predicted_label"), columns.get("prediction_set")):
            raise InputError(f"{name}: {quoted(layout.names[at_label])} holds predictions.")
        holds_labels = at_label == columns.setdefault("label", at_label)
        if holds_labels and "source" not in columns:
            raise InputError(
                f"{name}: an export without its 'source' column, so people's labels cannot be "
                "told from predictions. Put the column back, or keep only checked IDs and labels."
            )
        return cls(name, columns, holds_labels)

    def people_labels(self, matched: list[tuple[str, Row]], receipt: Receipt) -> list[GivenLabel]:
        given, typed, problems = [], [], []
        predictions = 0
        for record_id, row in matched:
            label, source = self._cell(row, "label"), class_key(self._cell(row, "source"))
            place = f"{self.name}, line {row.line}, record {record_id}"
            if not label.strip():
                continue
            if source in _PEOPLE:
                history = (self._cell(row, column) for column in ("curator", "time", "note"))
                given.append(GivenLabel(record_id, label, _PEOPLE[source], *history))
            elif source == "none" or (not source and not self._cell(row, "predicted_label")):
                # The export left this label empty, or did not have the row.
                typed.append(record_id)
                given.append(GivenLabel(record_id, label, note=self._cell(row, "note")))
            elif source != "predicted":
                problems.append(
                    f"{place}: the source {quoted(source)} is none of {some(_SOURCES)}."
                )
            elif self._is_edited(row):
                problems.append(
                    f"{place}: the prediction {quoted(self._cell(row, 'predicted_label'))} was "
                    f"changed to {quoted(label)}. If a person decided that, set the row's source "
                    "to 'curator'; if not, clear its label."
                )
            else:
                predictions += 1
        refuse(problems)
        receipt.facts.append(f"An ssvq export: left out {counted(predictions, 'prediction')}.")
        marked = [r for r, row in matched if self._cell(row, "status") in ("excluded", "parked")]
        if marked:
            receipt.warnings.append(
                f"Excluded or parked there, which an import does not carry over: {some(marked)}."
            )
        if typed:
            labels = counted(len(typed), "label")
            receipt.warnings.append(
                f"Imported {labels} typed where the export had none: {some(typed)}."
            )
        return given

    def _cell(self, row: Row, column: str) -> str:
        return unguard(row.cell(self.columns[column])) if column in self.columns else ""

    def _is_edited(self, row: Row) -> bool:
        label, predicted = (self._cell(row, column) for column in ("label", "predicted_label"))
        return "predicted_label" in self.columns and class_key(label) != class_key(predicted)
