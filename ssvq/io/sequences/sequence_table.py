"""A table with a column of sequences, such as a UniProt TSV."""

from itertools import islice

from ssvq.core import InputError
from ssvq.io.ids import visible
from ssvq.io.options import ASK_FOR_VALUES, ReadOptions
from ssvq.io.receipt import choices, refuse
from ssvq.io.sequences.entries import Entry, made_up_ids
from ssvq.io.tables.columns import (
    column_key,
    distinct_names,
    find_column,
    id_columns,
    imported_name,
    sequence_columns,
)
from ssvq.io.tables.formulas import unguard
from ssvq.io.tables.numbers import is_number
from ssvq.io.tables.reading import HEAD_ROWS, Row, Table


def read_sequence_table(table: Table, options: ReadOptions) -> list[Entry]:
    head = list(islice(table.rows, HEAD_ROWS))
    header = _find_header(table.name, head, options)
    rows = [row for row in head + table.all_rows() if row.line > header.line]
    rows = [row for row in rows if row.cells != header.cells]
    names = distinct_names(header.cells)
    at_sequence = _sequence_column(table.name, header.cells, options)
    at_id = next((at for at in id_columns(names) if at != at_sequence), None)
    if options.id_column:
        at_id = find_column(table.name, names, options.id_column)
    elif at_id is None and len(names) > 1:
        raise InputError(
            f"{table.name}: choose the column of IDs (--id-column) from {choices(names)}."
        )

    texts = [unguard(row.cell(at_sequence).strip()) for row in rows]
    ids = made_up_ids(texts) if at_id is None else [visible(row.cell(at_id)) for row in rows]
    others = {at: name for at, name in enumerate(names) if at not in (at_id, at_sequence)}
    keys = {column_key(name): at for at, name in others.items()}
    at_description = keys.get("description", keys.get("proteinnames"))
    if "description" in keys:
        del others[keys["description"]]
    if "organism" in keys:
        others[keys["organism"]] = "organism"
    if "fragment" in keys:
        others[keys["fragment"]] = "fragment"

    entries = []
    problems = table.overlong(rows, len(names)) + table.joined(rows, len(names))
    for row, record_id, text in zip(rows, ids, texts, strict=True):
        description = "" if at_description is None else visible(row.cell(at_description))
        if record_id.startswith(">"):
            record_id, _, rest = record_id[1:].strip().partition(" ")
            description = description or rest
        if not record_id:
            problems.append(f"{table.name}, line {row.line}: the row has no ID.")
        elif at_id in row.dates:
            problems.append(f"{table.name}, line {row.line}: the ID has been turned into a date.")
        cells = {imported_name(name): row.cell(at).strip() for at, name in others.items()}
        fields = {name: cell for name, cell in cells.items() if cell}
        if fields.get("fragment", "").lower() in ("fragment", "fragments"):
            fields["fragment"] = "yes"
        entries.append(Entry(table.name, row.line, record_id, description, text, fields))
    refuse(problems)
    return entries


def _find_header(name: str, head: list[Row], options: ReadOptions) -> Row:
    """The row that names the sequence column, or a blank one when it is given by number."""
    wanted = column_key(options.sequence_column or "")
    width = max((row.filled for row in head), default=0)
    rows = [row for row in head if row.filled >= min(2, width)]
    if not rows:
        raise InputError(f"{name}: the table is empty.")
    for row in rows:
        if sequence_columns(row.cells):
            return row
        if wanted and not wanted.isdigit() and wanted in map(column_key, row.cells):
            return row
    if wanted.isdigit() and not id_columns(rows[0].cells):
        return Row(rows[0].line - 1, [""] * len(rows[0].cells))
    if wanted:
        return rows[0]
    numeric = any(map(is_number, rows[-1].cells))
    advice = f" If its numbers are your data, {ASK_FOR_VALUES}." if numeric else ""
    raise InputError(
        f"{name}, line {rows[0].line}: a table with no column called 'sequence'. Choose the "
        f"column (--sequence-column) from {choices(rows[0].cells)}.{advice}"
    )


def _sequence_column(name: str, header: list[str], options: ReadOptions) -> int:
    names = distinct_names(header)
    if options.sequence_column:
        return find_column(name, names, options.sequence_column)
    found = sequence_columns(header)
    if len(found) > 1:
        raise InputError(
            f"{name}: choose the column of sequences (--sequence-column) from "
            f"{choices(names[at] for at in found)}."
        )
    return found[0]
