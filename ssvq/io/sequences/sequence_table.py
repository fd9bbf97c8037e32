"""A table with a column of sequences, such as a UniProt TSV."""

import re
from itertools import islice

from ssvq.core import InputError
from ssvq.core.errors import Message
from ssvq.io.ids import visible
from ssvq.io.options import ASK_FOR_VALUES, ReadOptions
from ssvq.io.receipt import asking, choices, refuse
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
from ssvq.io.tables.rows import HEAD_ROWS, Row, Table

_LONG_SEQUENCE = re.compile(r"[A-Za-z*-]{30,}")


def read_sequence_table(table: Table, options: ReadOptions) -> list[Entry]:
    """Read a record from each row. The other columns become its fields."""
    head = list(islice(table.rows, HEAD_ROWS))
    header = _find_header(table.name, head, options)
    rows = [row for row in head + table.all_rows() if row.line > header.line]
    rows = [row for row in rows if row.cells != header.cells]
    names = distinct_names(header.cells)
    at_sequence = _sequence_column(table.name, header.cells, rows, options)
    at_id = _id_column(table.name, header.cells, rows, at_sequence, options)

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


def _holding_sequences(rows: list[Row]) -> list[int]:
    """List the columns in which most cells are long runs of letters."""
    rows = rows[:HEAD_ROWS]
    return [
        at
        for at in range(len(rows[-1].cells) if rows else 0)
        if 2 * sum(bool(_LONG_SEQUENCE.fullmatch(row.cell(at).strip())) for row in rows) > len(rows)
    ]


def _find_header(name: str, head: list[Row], options: ReadOptions) -> Row:
    """Return the row that names the columns, or a blank one above a table that has none."""
    wanted = column_key(options.sequence_column or "")
    width = max((row.filled for row in head), default=0)
    rows = [row for row in head if row.filled >= min(2, width - 1)]
    if not rows:
        raise InputError(f"{name}: the table is empty.")
    for row in rows:
        if sequence_columns(row.cells) and row.filled >= min(2, width):
            return row
        if wanted and not wanted.isdigit() and wanted in map(column_key, row.cells):
            return row
    rows = [row for row in rows if len(row.cells) >= width] or rows
    blank = Row(rows[0].line - 1, [""] * len(rows[0].cells))
    if found := _holding_sequences(rows[1:] or rows):
        starts = next(row for row in rows if _LONG_SEQUENCE.fullmatch(row.cell(found[0]).strip()))
        return blank if starts is rows[0] else rows[rows.index(starts) - 1]
    if wanted:
        return blank if wanted.isdigit() and not id_columns(rows[0].cells) else rows[0]
    problems = [
        Message(
            f"{name}, line {rows[0].line}: a table with no column called 'sequence'. Choose the "
            f"column from {choices(rows[0].cells)}.",
            "sequence_column",
        )
    ]
    if any(map(is_number, rows[-1].cells)):
        problems.append(Message(f"If its numbers are your data, {ASK_FOR_VALUES}.", "values"))
    raise InputError(*problems)


def _sequence_column(name: str, header: list[str], rows: list[Row], options: ReadOptions) -> int:
    names = distinct_names(header)
    if options.sequence_column:
        return find_column(name, names, options.sequence_column, "sequence_column")
    found = sequence_columns(header) or _holding_sequences(rows)
    if len(found) != 1 or found[0] >= len(names):
        among = choices(names[at] for at in sequence_columns(header) or range(len(names)))
        raise asking("sequence_column", f"{name}: choose the column of sequences from {among}.")
    return found[0]


def _id_column(
    name: str, header: list[str], rows: list[Row], at_sequence: int, options: ReadOptions
) -> int | None:
    """Return the column of IDs, or None where the sequences name the rows, as DADA2's do."""
    names = distinct_names(header)
    if options.id_column:
        return find_column(name, names, options.id_column, "id_column")
    if named := [at for at in id_columns(names) if at != at_sequence]:
        return named[0]
    if at_sequence == 0 or (not header[at_sequence].strip() and header[0].strip()):
        return None
    if len({row.cell(0) for row in rows}) < len(rows):
        raise asking("id_column", f"{name}: choose the column of IDs from {choices(names)}.")
    return 0
