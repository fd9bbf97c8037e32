"""Finding the sheet, the header and the ID and label columns of a label table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ssvq.core import InputError, Record
from ssvq.io.files import File, FileLike, expand, load
from ssvq.io.ids import IdIndex
from ssvq.io.tables.columns import (
    column_key,
    distinct_names,
    find_column,
    id_columns,
    label_columns,
    sequence_columns,
)
from ssvq.io.tables.formulas import unguard
from ssvq.io.tables.reading import HEAD_ROWS, Row, Table, read_table, sheet_names

PREVIEW_ROWS = 8
_JUDGED_ROWS = 2000


@dataclass(frozen=True)
class TableOptions:
    """None leaves the choice to the reader. A column is given by its name or its number."""

    id_column: str | None = None
    label_column: str | None = None
    sheet: str | None = None


class TablePreview(NamedTuple):
    sheets: list[str]
    """Empty unless the file is a workbook."""
    columns: list[str]
    id_column: str | None
    label_column: str | None
    rows: list[list[str]]
    sheet: str | None
    """The sheet shown."""


class Layout(NamedTuple):
    table: Table
    header: Row | None
    names: list[str]
    rows: list[Row]
    at_id: int | None
    at_label: int | None


def preview_table(
    file: FileLike, records: Sequence[Record], options: TableOptions | None = None
) -> TablePreview:
    """The top of a table and the proposed columns; None where the curator must choose."""
    options = options or TableOptions()
    file = expand(load(file))
    index = IdIndex(record.id for record in records)
    sheets = sheet_names(file)
    sheet = options.sheet or propose_sheet(file, index) or next(iter(sheets), None)
    table = read_table(file, sheet)
    table = replace(table, rows=_enough_to_judge(table.rows, index))
    _, _, names, rows, *chosen = find_layout(table, index, options)
    id_column, label_column = (None if at is None else names[at] for at in chosen)
    top = [[row.cell(at) for at in range(len(names))] for row in rows[:PREVIEW_ROWS]]
    return TablePreview(sheets, names, id_column, label_column, top, sheet)


def _enough_to_judge(rows: Iterator[Row], index: IdIndex) -> Iterator[Row]:
    """Reading a long workbook to its end takes seconds."""
    naming = 0
    for row in rows:
        yield row
        naming += _names_a_record(row, index)
        if naming == _JUDGED_ROWS:
            return


def propose_sheet(file: File, index: IdIndex) -> str | None:
    """The sheet that names records, if only one does."""
    sheets = sheet_names(file)
    if len(sheets) > 1:
        sheets = [
            sheet
            for sheet in sheets
            if any(_names_a_record(row, index) for row in read_table(file, sheet).rows)
        ]
    return sheets[0] if len(sheets) == 1 else None


def find_layout(table: Table, index: IdIndex, options: TableOptions) -> Layout:
    rows = table.all_rows()
    if not rows:
        raise InputError(f"{table.name}: the table is empty.")
    header = _find_header(rows[:HEAD_ROWS], index, options)
    if header:
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        width = len(header.cells)
    else:
        widths = Counter(len(row.cells) for row in rows if row.filled > 1)
        width = max(sorted(widths), key=widths.__getitem__, default=1)
    if not table.delimiter:  # Cells of a workbook cannot slip, so those without a heading count.
        width = max([width, *(len(row.cells) for row in rows)])
    headings = [unguard(header.cell(at)) if header else "" for at in range(width)]
    names = distinct_names(headings)

    at_label = at_id = None
    if options.label_column:
        at_label = find_column(table.name, names, options.label_column)
    if options.id_column:
        at_id = find_column(table.name, names, options.id_column)
    else:
        at_id = _propose_id(headings, rows, index, at_label)
    if at_label is None:
        at_label = _propose_label(headings, rows, at_id)
    return Layout(table, header, names, rows, at_id, at_label)


def _names_a_record(row: Row, index: IdIndex) -> bool:
    return any(index.find(cell).ids for cell in row.cells if cell)


def _find_header(head: list[Row], index: IdIndex, options: TableOptions) -> Row | None:
    """Of the rows above the first record, the one that most looks like column names."""
    asked = {column_key(name) for name in (options.id_column, options.label_column) if name}
    above: list[tuple[int, Row]] = []
    for row in head:
        if row.filled < 2:
            continue
        usual = bool(id_columns(row.cells)) + bool(label_columns(row.cells))
        if usual < 2 and _names_a_record(row, index):
            if not above:
                return None
            break
        named = sum(column_key(cell) in asked for cell in row.cells if not cell.isdigit())
        above.append((usual + named, row))
        if usual == 2 and row.filled >= head[-1].filled:
            return row
    if not above:
        return None
    score, header = max(above, key=lambda pair: (pair[0], pair[1].filled))
    recurs = any(
        cell.strip() and cell == row.cell(at)
        for row in head
        if row.cells != header.cells
        for at, cell in enumerate(header.cells)
    )
    return None if recurs and not score else header


def _propose_id(
    headings: list[str], rows: list[Row], index: IdIndex, at_label: int | None
) -> int | None:
    """The column that names the most records. Row numbers can match too, so names come first."""
    named = id_columns(headings)
    labels = label_columns(headings)
    unnamed = [at for at in range(len(headings)) if at not in named + labels]
    for columns in (named, unnamed, labels):
        found = {
            at: [index.find(unguard(row.cell(at))).ids for row in rows]
            for at in columns
            if at != at_label
        }
        counts = {at: len({ids[0] for ids in column if ids}) for at, column in found.items()}
        if most := max(counts.values(), default=0):
            best = [at for at in counts if counts[at] == most]
            agree = all(found[at] == found[best[0]] for at in best)
            return best[0] if agree or column_key(headings[best[0]]) == "id" else None
    return None


def _propose_label(headings: list[str], rows: list[Row], at_id: int | None) -> int | None:
    others = [at for at in range(len(headings)) if at != at_id]
    exact = [at for at in others if column_key(headings[at]) in ("label", "labels")]
    usual = [at for at in label_columns(headings) if at != at_id]
    filled = [at for at in others if any(row.cell(at).strip() for row in rows)]
    predictions = any(column_key(headings[at]) == "predictedlabel" for at in filled)
    if predictions or set(filled) & set(sequence_columns(headings)):
        filled = []
    found = exact or usual or filled
    return found[0] if len(found) == 1 else None
