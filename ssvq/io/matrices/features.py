"""A table of feature vectors, one record a row."""

from itertools import islice

import numpy as np

from ssvq.core import GivenProximity, InputError, Record, Records
from ssvq.io.ids import visible
from ssvq.io.options import ReadOptions
from ssvq.io.receipt import Receipt, choices, counted, quoted, refuse
from ssvq.io.tables.columns import (
    column_key,
    distinct_names,
    find_column,
    id_columns,
    imported_name,
    label_columns,
)
from ssvq.io.tables.numbers import LARGEST, NumberReader, is_missing, is_number
from ssvq.io.tables.rows import HEAD_ROWS, Row, Table

_SUMMARIES = ("total", "grandtotal", "sum", "mean", "average")


def read_features(table: Table, options: ReadOptions, receipt: Receipt) -> Records:
    """Read the columns of numbers as features, and keep the others as fields."""
    rows = table.all_rows()
    first = rows[0]
    numeric = [at for at in range(len(first.cells)) if _holds_numbers(rows[1:], at)]
    has_header = _is_header(first, numeric)
    headings = first.cells if has_header else [""] * len(first.cells)
    rows = [row for row in rows if not has_header or row.cells != first.cells]
    if not rows:
        raise InputError(f"{table.name}: the table has no rows below its header.")
    names = distinct_names(headings)
    counts_rows = _counts_rows([row.cells[0].strip() for row in rows])
    at_id = _id_column(table.name, headings, 0 in numeric and not counts_rows, options)

    # Classes and row numbers may be written as numbers, but must not reach the model.
    barred = {at_id, *id_columns(headings), *label_columns(headings)}
    barred |= {at for at, name in enumerate(names) if _is_label_field(name, options)}
    if has_header and not headings[0].strip():
        barred.add(0)
    features = [at for at in numeric if at not in barred]
    if not features:
        raise InputError(f"{table.name}: no column holds numbers to use as features.")
    others = {at: names[at] for at in sorted(set(range(len(names))) - {at_id, *features})}

    numbers = NumberReader(table.name, points_may_group=table.delimiter == ";")
    vectors = np.array([numbers.read(row.line, [row.cell(at) for at in features]) for row in rows])
    problems = table.overlong(rows, len(names)) + numbers.problems()
    refuse(problems)
    records: dict[str, Record] = {}
    for number, (row, unusable) in enumerate(zip(rows, ~(abs(vectors) <= LARGEST), strict=True), 1):
        record_id = str(number) if at_id is None else visible(row.cell(at_id))
        place = f"{table.name}, line {row.line}"
        if not record_id or record_id in records:
            problems.append(f"{place}: the ID {quoted(record_id)} is empty or repeated.")
        if number == len(rows) and column_key(record_id) in _SUMMARIES:
            problems.append(f"{place}: {quoted(record_id)} sums up the table. Remove the row.")
        if unusable.any():
            columns = choices(names[features[at]] for at in np.flatnonzero(unusable))
            problems.append(f"{place}, record {record_id}: no usable number in {columns}.")
        cells = {imported_name(name): row.cell(at).strip() for at, name in others.items()}
        records[record_id] = Record(record_id, extra={k: v for k, v in cells.items() if v})
    refuse(problems)

    ids = "row numbers as IDs" if at_id is None else f"IDs from {quoted(names[at_id])}"
    size = f"{counted(len(rows), 'record')} with {counted(len(features), 'feature')}"
    receipt.facts.append(f"{table.name}: {size}; {ids}.")
    if others:
        receipt.facts.append(f"Not used as features: {choices(others.values())}.")
    return Records("matrix", list(records.values()), GivenProximity("vectors", vectors))


def _holds_numbers(rows: list[Row], at: int) -> bool:
    """Judge a column by most of its cells, so that a mistyped number is reported, not dropped."""
    filled = (row.cell(at) for row in rows if not is_missing(row.cell(at)))
    cells = list(islice(filled, HEAD_ROWS))
    return 2 * sum(map(is_number, cells)) >= len(cells) > 0


def _is_header(first: Row, numeric: list[int]) -> bool:
    cells = [cell.strip() for cell in first.cells]
    # pandas calls unnamed columns 0, 1, 2...
    counting = [str(number) for number in range(len(cells))]
    if len(cells) > 2 and (cells == counting or cells[1:] == counting[:-1]):
        return True
    words = sum(not is_number(cells[at]) and not is_missing(cells[at]) for at in numeric)
    return 2 * words >= len(numeric) or bool(id_columns(cells))


def _counts_rows(cells: list[str]) -> bool:
    counting = [str(number) for number in range(len(cells) + 1)]
    return len(cells) > 3 and cells in (counting[1:], counting[:-1])


def _id_column(
    name: str, headings: list[str], starts_with_feature: bool, options: ReadOptions
) -> int | None:
    if options.id_column:
        return find_column(name, distinct_names(headings), options.id_column, "id_column")
    if named := id_columns(headings):
        return named[0]
    if label_columns(headings[:1]) or _is_label_field(headings[0], options):
        return None
    unnamed_index = any(headings) and not headings[0].strip()
    return 0 if unnamed_index or not starts_with_feature else None


def _is_label_field(name: str, options: ReadOptions) -> bool:
    return options.label_field is not None and column_key(name) == column_key(options.label_field)
