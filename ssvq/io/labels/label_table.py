"""Reading a table of labels, which may be one of our own exports."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ssvq.core import GivenLabel, InputError, Record
from ssvq.io.files import FileLike, expand, load
from ssvq.io.ids import IdIndex, without_invisible
from ssvq.io.labels.layout import Layout, TableOptions, find_layout, propose_sheet
from ssvq.io.labels.own_export import OwnExport
from ssvq.io.labels.spellings import settle
from ssvq.io.receipt import Receipt, capped, choices, counted, quoted, refuse, some
from ssvq.io.tables.columns import imported_name
from ssvq.io.tables.formulas import unguard
from ssvq.io.tables.reading import Row, read_table

_SPREADSHEET_ERRORS = ("#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!")


class LabelTable(NamedTuple):
    labels: list[GivenLabel]
    conflicts: list[GivenLabel]
    """Every row of the IDs that the table labels in two ways. None of them is in `labels`."""
    extra: dict[str, dict[str, str]]
    """The other columns, by record."""
    receipt: Receipt


def read_labels(
    file: FileLike, records: Sequence[Record], options: TableOptions | None = None
) -> LabelTable:
    """The table's labels, under the records' own IDs."""
    options = options or TableOptions()
    file = expand(load(file))
    index = IdIndex(record.id for record in records)
    table = read_table(file, options.sheet or propose_sheet(file, index))
    layout = find_layout(table, index, options)
    at_id, at_label = _chosen_columns(layout, records)
    export = OwnExport.recognise(layout, at_label)
    columns = (
        f"IDs from {quoted(layout.names[at_id])}, labels from {quoted(layout.names[at_label])}"
    )
    receipt = Receipt([f"{table.name}: {counted(len(layout.rows), 'row')}; {columns}."])

    problems = table.overlong(layout.rows, len(layout.names))
    if not export:  # Its quoting is sound, and a note in it may look like rows.
        problems += table.joined(layout.rows, len(layout.names))
    matched = _match_rows(layout, at_id, index, receipt)
    if not matched:
        problems.append(_nothing_matches(layout, records))
    refuse(problems + _dates(layout, at_id, at_label))

    if export and export.holds_labels:
        given = export.people_labels(matched, receipt)
    else:
        given = _plain_labels(matched, at_label, receipt)
    labels, conflicts = settle(given, records, receipt)
    receipt.facts.append(f"Read {counted(len(labels), 'label')}.")
    ours = {at_id, at_label, *(export.columns.values() if export else ())}
    others = {at: imported_name(name) for at, name in enumerate(layout.names) if at not in ours}
    return LabelTable(labels, conflicts, _extra(matched, others), receipt)


def _chosen_columns(layout: Layout, records: Sequence[Record]) -> tuple[int, int]:
    name, names = layout.table.name, layout.names
    if not layout.rows:
        raise InputError(f"{name}: the table has no rows below its header.")
    if len(names) < 2:
        raise InputError(
            f"{name}, line {layout.rows[0].line}: only one column. A label table needs IDs and "
            "labels, separated by commas, semicolons or tabs."
        )
    if layout.at_id is None:
        raise InputError(_nothing_matches(layout, records))
    if layout.at_label is None or layout.at_label == layout.at_id:
        others = choices(name for at, name in enumerate(names) if at != layout.at_id)
        raise InputError(f"{name}: choose the column of labels (--label-column) from {others}.")
    return layout.at_id, layout.at_label


def _nothing_matches(layout: Layout, records: Sequence[Record]) -> str:
    row = layout.rows[0]
    return (
        f"{layout.table.name}: no single column matches the records' IDs, which are like "
        f"{choices(record.id for record in records[:3])}. Line {row.line} has "
        f"{choices(row.cells[:6])}. Check the file, or choose the column (--id-column)."
    )


def _match_rows(
    layout: Layout, at_id: int, index: IdIndex, receipt: Receipt
) -> list[tuple[str, Row]]:
    matched, unmatched, ambiguous = [], [], []
    rules: Counter[str] = Counter()
    for row in layout.rows:
        text = row.cell(at_id)
        ids, rule = index.find(unguard(text))
        if not ids:
            ids, rule = index.find(text)
        if len(ids) == 1:
            matched.append((ids[0], row))
            rules[rule] += 1
        elif ids:
            ambiguous.append(f"Not imported: line {row.line}, {quoted(text)} could be {some(ids)}.")
        else:
            unmatched.append(f"{quoted(text)} (line {row.line})")
    receipt.facts += [f"Matched {counted(n, 'row')} by {rule}." for rule, n in rules.items()]
    if unmatched:
        rows = counted(len(unmatched), "row")
        receipt.warnings.append(f"Unmatched, not imported: {rows}: {some(unmatched, most=25)}.")
    receipt.warnings += capped(ambiguous)
    return matched


def _dates(layout: Layout, at_id: int, at_label: int) -> list[str]:
    return [
        f"{layout.table.name}, line {row.line}: the spreadsheet has turned the ID or label into "
        f"a date ({choices([row.cell(at_id), row.cell(at_label)])}). Type it again in a text cell."
        for row in layout.rows
        if at_id in row.dates or at_label in row.dates
    ]


def _plain_labels(
    matched: list[tuple[str, Row]], at_label: int, receipt: Receipt
) -> list[GivenLabel]:
    given, errors = [], []
    for record_id, row in matched:
        label = without_invisible(unguard(row.cell(at_label)))
        if label.strip() in _SPREADSHEET_ERRORS:
            errors.append(f"{label.strip()} (line {row.line})")
        elif label.strip():
            given.append(GivenLabel(record_id, label))
    if errors:
        receipt.warnings.append(f"Spreadsheet errors, not imported as labels: {some(errors)}.")
    if unsure := sum(each.label.strip() == "NA" for each in given):
        receipt.warnings.append(
            f"'NA' is read as a class, in {counted(unsure, 'row')}. For no label, leave the cell "
            "empty (in R: na = '')."
        )
    if blank := len(matched) - len(given) - len(errors):
        lines = receipt.facts if given else receipt.warnings
        lines.append(f"No label in {counted(blank, 'row')}.")
    return given


def _extra(matched: list[tuple[str, Row]], columns: dict[int, str]) -> dict[str, dict[str, str]]:
    extra: dict[str, dict[str, str]] = {}
    for record_id, row in matched:
        for at, name in columns.items():
            if cell := unguard(row.cell(at).strip()):
                extra.setdefault(record_id, {}).setdefault(name, cell)
    return extra
