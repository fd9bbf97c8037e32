"""Reading a table of labels or metadata, which may be one of our own exports."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ssvq.core import GivenLabel, InputError, Record
from ssvq.core.errors import Message
from ssvq.core.labels import GivenMark
from ssvq.io.files import FileLike, load
from ssvq.io.ids import EXACT, GUESSES, IdIndex
from ssvq.io.labels import lineages
from ssvq.io.labels.checks import clean_labels, settle, tally
from ssvq.io.labels.own_export import OwnExport
from ssvq.io.labels.structure import Sheets, Structure
from ssvq.io.options import TableOptions
from ssvq.io.receipt import Receipt, asking, capped, choices, counted, quoted, refuse, some
from ssvq.io.tables.columns import column_key, imported_name, sequence_columns
from ssvq.io.tables.formulas import unguard
from ssvq.io.tables.rows import Row

PREVIEW_ROWS = 8
_PROGRAMS_COLUMNS = ("product", "orthogroup", "hog", "taxon", "taxonomy")

_Matched = list[tuple[str, Row]]


class LabelTable(NamedTuple):
    """All that a table says about the records, under their own IDs."""

    labels: list[GivenLabel]
    conflicts: list[GivenLabel]
    """Every row of the IDs that the table labels in two ways. None of them is in `labels`."""
    extra: dict[str, dict[str, str]]
    """The other columns, by record."""
    receipt: Receipt
    marks: Sequence[GivenMark] = ()


class TablePreview(NamedTuple):
    """The top of a table and the proposed columns; None where there is no single one."""

    sheets: list[str]
    """Empty unless the file is a workbook, or an archive of several files."""
    columns: list[str]
    id_column: str | None
    label_column: str | None
    rows: list[list[str]]
    sheet: str | None
    """The sheet shown."""
    is_export: bool
    """Whether ssvq wrote the table, which then says for each label where it came from."""
    by_program: bool
    """Whether the labels look like an annotation tool's, which no person may have checked."""

    @property
    def label_choices(self) -> list[str]:
        """The columns, and `lineage` if those named for ranks can be joined into one."""
        return lineages.with_lineage(self.columns)


def preview_table(
    file: FileLike, records: Sequence[Record], options: TableOptions | None = None
) -> TablePreview:
    """Return the first rows of a table, with the sheet and columns that would be read."""
    options = options or TableOptions()
    sheets = Sheets(load(file), IdIndex(records))
    sheet = options.sheet or sheets.proposed() or next(iter(sheets.names), None)
    found = sheets.read(sheet, options, whole=False)
    id_column, label_column = (
        found.names[chosen[0]] if len(chosen) == 1 else None
        for chosen in (found.id_columns, found.label_columns)
    )
    top = [[row.cell(at) for at in range(len(found.names))] for row in found.rows[:PREVIEW_ROWS]]
    by_program = bool(found.tool) or column_key(label_column or "") in _PROGRAMS_COLUMNS
    return TablePreview(
        sheets.names,
        found.names,
        id_column,
        label_column,
        top,
        sheet,
        OwnExport.wrote(found),
        by_program,
    )


def read_labels(
    file: FileLike,
    records: Sequence[Record],
    options: TableOptions | None = None,
    held: Mapping[str, GivenLabel] | None = None,
) -> LabelTable:
    """Read a table against the records. `held` has the labels that they carry already."""
    options, index = options or TableOptions(), IdIndex(records)
    sheets = Sheets(load(file), index)
    found = sheets.read(options.sheet or sheets.proposed(), options)
    at_label = _label_column(found, records)
    export = OwnExport.recognise(found, at_label)
    receipt = Receipt([_summary(found, at_label)])
    if found.tool and found.tool.left_out:
        receipt.warnings.append(f"Left out {found.tool.left_out}.")

    problems = found.table.overlong(found.rows, len(found.names))
    if not export:  # Its quoting is sound, and a note in it may look like rows.
        problems += found.table.joined(found.rows, len(found.names))
    matched = _match_rows(found, index, receipt)
    if not matched:
        problems.append(_nothing_matches(found, records))
    refuse(problems + _dates(found, at_label))

    taken = {*found.id_columns, at_label, *(export.columns.values() if export else ())}
    if at_label is None:
        return _metadata(found, matched, taken, options, receipt)
    marks: list[GivenMark] = []
    if export and export.holds_labels:
        given, marks = export.read(matched, options, held or {}, receipt)
    else:
        given = _plain_labels(found, matched, at_label, options, receipt)
    labels, conflicts = settle(given, records, options, receipt)
    receipt.facts.append(f"Read {tally(labels)}.")
    others = [at for at in range(len(found.names)) if at not in taken]
    # The other columns of a tool's output or of a list of groups say little about one record.
    by_record = not found.tool and len(found.id_columns) == 1
    return LabelTable(labels, conflicts, _extra(found, matched, others * by_record), receipt, marks)


def _label_column(found: Structure, records: Sequence[Record]) -> int | None:
    """Refuse a table whose columns are in doubt. Return None for a table of metadata."""
    name, names = found.table.name, found.names
    if not found.rows:
        raise InputError(f"{name}: the table has no rows below its header.")
    if len(names) < 2:
        raise InputError(
            f"{name}, line {found.rows[0].line}: only one column. A label table needs IDs and "
            "labels, separated by commas, semicolons or tabs."
        )
    if not found.id_columns:
        raise InputError(_nothing_matches(found, records))
    if len(found.label_columns) > 1 or set(found.label_columns) & set(found.id_columns):
        raise _choose_labels(found)
    return next(iter(found.label_columns), None)


def _choose_labels(found: Structure) -> InputError:
    others = choices(name for at, name in enumerate(found.names) if at not in found.id_columns)
    return asking("label_column", f"{found.table.name}: choose the column of labels from {others}.")


def _summary(found: Structure, at_label: int | None) -> str:
    form = f" ({found.tool.form})" if found.tool else ""
    ids = choices(found.names[at] for at in found.id_columns)
    labels = "" if at_label is None else f", labels from {quoted(found.names[at_label])}"
    return f"{found.table.name}: {counted(len(found.rows), 'row')}{form}; IDs from {ids}{labels}."


def _nothing_matches(found: Structure, records: Sequence[Record]) -> str:
    row = found.rows[0]
    return Message(
        f"{found.table.name}: no single column matches the records' IDs, which are like "
        f"{choices(record.id for record in records[:3])}. Line {row.line} has "
        f"{choices(row.cells[:6])}. Check the file, or choose the column.",
        "id_column",
    )


def _match_rows(found: Structure, index: IdIndex, receipt: Receipt) -> _Matched:
    matched, unmatched, ambiguous = [], [], []
    rules: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for row in found.rows:
        cells = [cell for at in found.id_columns if (cell := row.cell(at)).strip()]
        for cell in cells or [""]:
            items = index.find_all(unguard(cell))
            if not items[0][1].ids and cell != unguard(cell):
                items = index.find_all(cell)
            for text, (ids, rule) in items:
                if len(ids) == 1:
                    matched.append((ids[0], row))
                    rules[rule] += 1
                    if rule not in examples:
                        examples[rule] = f", such as {quoted(text)} for {ids[0]}"
                elif ids:
                    could = f"{quoted(text)} could be {some(ids)}"
                    ambiguous.append(f"Not imported: line {row.line}, {could}.")
                else:
                    unmatched.append(f"{quoted(text)} (line {row.line})")
    unit = "row" if len(matched) + len(unmatched) + len(ambiguous) == len(found.rows) else "ID"
    if unmatched:
        lost = counted(len(unmatched), unit)
        receipt.warnings.append(f"Unmatched, not imported: {lost}: {some(unmatched, most=25)}.")
    receipt.warnings += capped(ambiguous)
    for rule, count in rules.items():
        line = f"Matched {counted(count, unit)} by {rule}{examples[rule] * (rule != EXACT)}."
        (receipt.warnings if rule in GUESSES else receipt.facts).append(line)
    return matched


def _dates(found: Structure, at_label: int | None) -> list[str]:
    return [
        f"{found.table.name}, line {row.line}: the spreadsheet has turned the ID or label into "
        f"a date ({quoted(row.cell(at))}). Type it again in a text cell."
        for row in found.rows
        for at in row.dates
        if at in (*found.id_columns, at_label)
    ]


def _plain_labels(
    found: Structure, matched: _Matched, at_label: int, options: TableOptions, receipt: Receipt
) -> list[GivenLabel]:
    given = [GivenLabel(record_id, unguard(row.cell(at_label))) for record_id, row in matched]
    if column_key(found.names[at_label]) == "lineage":
        given = [replace(g, label=lineages.rejoined(g.label, options.levels)) for g in given]
    given = clean_labels(given, options, receipt)
    if not (found.tool and found.tool.ranked_by):
        return given
    best: dict[str, GivenLabel] = {}
    torn = {g.id: None for g in given if best.setdefault(g.id, g).label != g.label}
    if torn:
        receipt.warnings.append(
            f"Took the best of several matches ({found.tool.ranked_by}) for "
            f"{counted(len(torn), 'record')}: {some(torn)}."
        )
    return list(best.values())


def _metadata(
    found: Structure,
    matched: _Matched,
    taken: set[int | None],
    options: TableOptions,
    receipt: Receipt,
) -> LabelTable:
    taken = taken.union(sequence_columns(found.names))
    kept = [at for at in range(len(found.names)) if at not in taken]
    kept = [at for at in kept if column_key(found.names[at]) != "predictedlabel"]
    if not kept:
        raise _choose_labels(found)
    text = f"Kept as metadata: {choices(found.names[at] for at in kept)}."
    if options.metadata:
        receipt.facts.append(text)
    else:
        text = f"No column is named like labels, so none were read. {text} One can be chosen."
        receipt.warnings.insert(0, Message(text, "label_column"))
    return LabelTable([], [], _extra(found, matched, kept), receipt)


def _extra(found: Structure, matched: _Matched, kept: list[int]) -> dict[str, dict[str, str]]:
    names = {at: imported_name(_field_name(found.names[at])) for at in kept}
    extra: dict[str, dict[str, str]] = {}
    for record_id, row in matched:
        for at, name in names.items():
            if cell := unguard(row.cell(at).strip()):
                extra.setdefault(record_id, {}).setdefault(name, cell)
    return extra


def _field_name(heading: str) -> str:
    """Spell the organism's column as the cards and the groups look for it."""
    return "organism" if column_key(heading) == "organism" else heading
