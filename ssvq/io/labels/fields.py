"""Labels from a field of the records' headers, or from a column of their table."""

from ssvq.core import GivenLabel, Record
from ssvq.core.errors import Message
from ssvq.io.labels import lineages
from ssvq.io.labels.checks import clean_labels, settle, tally
from ssvq.io.labels.lineages import LINEAGE
from ssvq.io.options import ReadOptions
from ssvq.io.receipt import Receipt, asking, choices, quoted
from ssvq.io.tables.columns import column_key, imported_name


def offered_fields(records: list[Record]) -> list[str]:
    """List the fields that can give labels. Columns named for ranks give a lineage together."""
    return lineages.with_lineage(list(dict.fromkeys(n for record in records for n in record.extra)))


def field_labels(records: list[Record], options: ReadOptions, receipt: Receipt) -> list[GivenLabel]:
    """Return the labels in the field that `options` names."""
    offered = offered_fields(records)
    if options.label_field is None:
        if offered:
            text = f"Fields that can give labels: {choices(offered)}."
            receipt.facts.append(Message(text, "label_field"))
        return []
    field = _find_field(options.label_field, offered)
    _refuse_predictions(field, records)
    given = [GivenLabel(record.id, _value(record, field, options.levels)) for record in records]
    labels, _ = settle(clean_labels(given, options, receipt), records, options, receipt)
    receipt.facts.append(f"Took {tally(labels)} from {quoted(field)}.")
    return labels


def _value(record: Record, field: str, levels: str | None) -> str:
    if column_key(field) != LINEAGE:
        return record.extra.get(field, "")
    lineage = record.extra.get(field) or lineages.column_lineage(record.extra)
    return lineages.rejoined(lineage, levels)


def _find_field(wanted: str, offered: list[str]) -> str:
    keys = column_key(wanted), column_key(imported_name(wanted))
    found = [wanted] if wanted in offered else [f for f in offered if column_key(f) in keys]
    if len(found) != 1:
        others = f"The fields are {choices(offered)}." if offered else "The records have none."
        raise asking(
            "label_field", f"No single header field or column is called {quoted(wanted)}. {others}"
        )
    return found[0]


def _refuse_predictions(field: str, records: list[Record]) -> None:
    """Refuse the labels of an export or of a hand-over's FASTA, which mix in predictions."""
    sources = {
        record.extra.get(name)
        for record in records
        for name in (imported_name("source"), "label_source")
    }
    if field == imported_name("label") and sources & {"predicted", "accepted", "hint"}:
        raise asking(
            "labels",
            f"Some labels in {quoted(field)} are predictions. Load the exported table as a label "
            "table, which leaves them out.",
        )
