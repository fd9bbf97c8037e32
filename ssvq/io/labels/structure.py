"""Finding the sheet, the header and the ID and label columns of a label table."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from ssvq.core import InputError
from ssvq.io.files import File, decode, plain_lines
from ssvq.io.ids import IN_DESCRIPTION, IdIndex
from ssvq.io.labels import lineages
from ssvq.io.labels.tools import ToolOutput, read_interproscan, read_tool_text
from ssvq.io.options import TableOptions
from ssvq.io.packed import unpack
from ssvq.io.receipt import asking, choices
from ssvq.io.tables import columns
from ssvq.io.tables.columns import column_key, distinct_names, find_column
from ssvq.io.tables.formulas import unguard
from ssvq.io.tables.reading import read_table, sheet_names, text_table
from ssvq.io.tables.rows import HEAD_ROWS, Row, Table

_JUDGED_ROWS = 2000
_SEQUENCES = re.compile(r"\s*(?:>[^\n]*\n[A-Za-z=*-]+\n|LOCUS {2}|ID {3}\S|# STOCKHOLM)")
_MEASUREMENT = re.compile(r"-?\d+[.,]\d+")


@dataclass(frozen=True)
class Structure:
    """A label table's rows, and which of its columns hold what."""

    table: Table
    names: list[str]
    rows: list[Row]
    id_columns: list[int]
    """One column; several where each lists members of a group; none if it must be chosen."""
    label_columns: list[int]
    """One column; several if it must be chosen from these; none in a table of metadata."""
    tool: ToolOutput | None = None


class Sheets:
    """The tables in one file: a workbook's sheets, an archive's files, or the file itself."""

    def __init__(self, file: File, index: IdIndex) -> None:
        self._name, self._index = file.name, index
        members = unpack(file)
        if len(members) > 1:
            self._parts = {m.name.removeprefix(f"{file.name}/"): (m, "") for m in members}
        else:
            self._parts = {name: (members[0], name) for name in sheet_names(members[0]) or [""]}
        self.names = [name for name in self._parts if name]

    def proposed(self) -> str | None:
        """Return the sheet that names records, if only one does."""
        names = self.names if len(self.names) < 2 else list(filter(self._names_records, self.names))
        return names[0] if len(names) == 1 else None

    def read(self, sheet: str | None, options: TableOptions, whole: bool = True) -> Structure:
        """Read one sheet; without `whole`, only as far as is needed to judge its columns."""
        found = [name for name in self._parts if column_key(name) == column_key(sheet or "")]
        found = [sheet] if sheet in self._parts else found if self.names else [""]
        if len(found) != 1:
            raise asking("sheet", f"{self._name}: choose a sheet from {choices(self.names)}.")
        table, tool = self._open(found[0])
        if not whole:
            table = replace(table, rows=_enough_to_judge(table.rows, self._index))
        rows = table.all_rows()
        if not rows:
            why = f" Left out: {tool.left_out}." if tool and tool.left_out else ""
            raise InputError(f"{table.name}: the table is empty.{why}")
        if tool := tool or read_interproscan(rows):
            return _tool_structure(table, tool, options)
        return _find_structure(table, rows, self._index, options)

    def _open(self, part: str) -> tuple[Table, ToolOutput | None]:
        file, sheet = self._parts[part]
        if file.is_zip:
            return read_table(file, sheet or None), None
        text = decode(file)
        if tool := read_tool_text(file.name, plain_lines(text), self._index):
            return Table(file.name, iter(tool.rows)), tool
        if _SEQUENCES.match(plain_lines(text[:200_000])):
            raise asking(
                "label_field",
                f"{file.name}: holds sequences, not a table. Load it as records, and take the "
                "labels from a field of its headers.",
            )
        return text_table(file.name, text, self._index.names_one), None

    def _names_records(self, part: str) -> bool:
        with suppress(InputError):
            rows = self._open(part)[0].rows
            return any(row.filled > 1 and _names_a_record(row, self._index) for row in rows)
        return False


def _enough_to_judge(rows: Iterator[Row], index: IdIndex) -> Iterator[Row]:
    """Stop early, since reading a long workbook to its end takes seconds."""
    naming = 0
    for row in rows:
        yield row
        naming += _names_a_record(row, index)
        if naming == _JUDGED_ROWS:
            return


def _chosen(table: Table, names: list[str], options: TableOptions, option: str) -> list[int]:
    wanted = getattr(options, option)
    return [find_column(table.name, names, wanted, option)] if wanted else []


def _tool_structure(table: Table, tool: ToolOutput, options: TableOptions) -> Structure:
    ids = _chosen(table, tool.names, options, "id_column") or [tool.at_id]
    labels = _chosen(table, tool.names, options, "label_column")
    labels = labels or ([] if tool.at_label is None else [tool.at_label])
    return Structure(table, tool.names, tool.rows, ids, [] if options.metadata else labels, tool)


def _find_structure(
    table: Table, rows: list[Row], index: IdIndex, options: TableOptions
) -> Structure:
    """Find a table's structure, adding a column `lineage` if that is asked for and is missing."""
    headings, rows = _split_header(table, rows, index, options)
    names = distinct_names(headings)
    asked = column_key(options.label_column or "") == lineages.LINEAGE
    if asked and lineages.with_lineage(names) != names:
        for row in rows:
            cells = {name: row.cell(at) for at, name in enumerate(names)}
            row.cells[: len(names)] = [*cells.values(), lineages.column_lineage(cells)]
        headings, names = [*headings, "lineage"], [*names, "lineage"]
    labels = _chosen(table, names, options, "label_column")
    ids = _chosen(table, names, options, "id_column") or _propose_ids(headings, rows, index, labels)
    labels = [] if options.metadata else labels or _propose_labels(headings, rows, ids)
    return Structure(table, names, rows, ids, labels)


def _split_header(
    table: Table, rows: list[Row], index: IdIndex, options: TableOptions
) -> tuple[list[str], list[Row]]:
    """Return a heading, which may be empty, for each column; and the rows of data."""
    rows = [row for row in rows if not row.cells[0].startswith("## ")]
    header = _find_header(rows[:HEAD_ROWS], index, options)
    if header:
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        width = len(header.cells)
    else:
        widths = Counter(len(row.cells) for row in rows if row.filled > 1)
        width = max(sorted(widths), key=widths.__getitem__, default=1)
    if not table.delimiter:  # Cells of a workbook cannot slip, so those without a heading count.
        width = max([width, *(len(row.cells) for row in rows)])
    return [unguard(header.cell(at)) if header else "" for at in range(width)], rows


def _named_records(cell: str, index: IdIndex) -> list[str]:
    return [match.ids[0] for _, match in index.find_all(unguard(cell)) if match.ids] if cell else []


def _names_a_record(row: Row, index: IdIndex) -> bool:
    return any(_named_records(cell, index) for cell in row.cells)


def _find_header(head: list[Row], index: IdIndex, options: TableOptions) -> Row | None:
    """Of the rows above the first record, return the one that most looks like column names."""
    asked = {column_key(name) for name in (options.id_column, options.label_column) if name}
    above: list[tuple[int, Row]] = []
    for row in head:
        if row.filled < 2:
            continue
        usual = bool(columns.id_columns(row.cells)) + bool(columns.label_columns(row.cells))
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


def _propose_ids(
    headings: list[str], rows: list[Row], index: IdIndex, labels: list[int]
) -> list[int]:
    """Return the column that names most records, or all those that list the members of groups.

    Row numbers and gene names can match too, so columns named like IDs come first, and fields of
    descriptions last.
    """
    named = columns.id_columns(headings)
    classes = columns.label_columns(headings) + columns.loose_label_columns(headings)
    unnamed = [at for at in range(len(headings)) if at not in named + classes]
    for strict in (True, False):
        for group in (named, unnamed, classes):
            found = {at: _column_ids(rows, at, index, strict) for at in group if at not in labels}
            found = {at: column for at, column in found.items() if any(column)}
            members = {at: {each for ids in column for each in ids} for at, column in found.items()}
            if not found:
                continue
            lists = any(len(ids) > 1 for column in found.values() for ids in column)
            apart = sum(map(len, members.values())) == len(set().union(*members.values()))
            if apart and (lists or column_key(headings[0]) in ("orthogroup", "hog")):
                return list(found)
            most = max(map(len, members.values()))
            best = [at for at in found if len(members[at]) == most]
            agree = all(found[at] == found[best[0]] for at in best)
            return best[:1] if agree or column_key(headings[best[0]]) == "id" else []
    return []


def _column_ids(rows: list[Row], at: int, index: IdIndex, strict: bool) -> list[list[str]]:
    """List the records that each cell of a column names."""
    found = {
        cell: [
            match.ids[0]
            for _, match in index.find_all(unguard(cell))
            if match.ids and not (strict and match.rule == IN_DESCRIPTION)
        ]
        for cell in {row.cell(at) for row in rows} - {""}
    }
    return [found.get(row.cell(at), []) for row in rows]


def _propose_labels(headings: list[str], rows: list[Row], ids: list[int]) -> list[int]:
    others = [at for at in range(len(headings)) if at not in ids]
    exact = [at for at in others if column_key(headings[at]) in ("label", "labels")]
    for named in (exact, columns.label_columns(headings), columns.loose_label_columns(headings)):
        if found := [at for at in named if at in others]:
            return found
    filled = [at for at in others if any(row.cell(at).strip() for row in rows)]
    if not any(headings):
        return filled
    if len(filled) != 1 or filled[0] in columns.fact_columns(headings):
        return []
    cells = {row.cell(filled[0]).strip() for row in rows}
    measured = len(cells) > 4 and 2 * sum(map(bool, map(_MEASUREMENT.fullmatch, cells))) > len(rows)
    predicted = column_key(headings[filled[0]]) == "predictedlabel"
    return [] if measured or predicted or columns.sequence_columns(headings) else filled
