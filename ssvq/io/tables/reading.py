"""Delimited text and workbooks as numbered rows of text cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from ssvq.core import InputError
from ssvq.io import limits
from ssvq.io.files import File, decode

HEAD_ROWS = 50
"""How far down a delimiter or a header is looked for."""

_LINE = re.compile(r"[^\r\n]+(?:\r*\n|\r)?|\r?\n|\r")
_R_TABLE = re.compile(r'"[^"\r\n]+"([ \t])(?:"[^"\r\n]+"\1)*"[^"\r\n]+"\r?\n"')

csv.field_size_limit(limits.EXPANDED_BYTES)


class Row(NamedTuple):
    line: int
    cells: list[str]
    dates: tuple[int, ...] = ()
    """The cells that a workbook holds as dates."""

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


@dataclass(frozen=True)
class Table:
    name: str
    """The file and, in a workbook, the sheet."""
    rows: Iterator[Row]
    """The rows that are not empty, read on demand."""
    delimiter: str = ""

    def all_rows(self) -> list[Row]:
        rows, width = [], 0
        for row in self.rows:
            rows.append(row)
            width = max(width, len(row.cells))
            limits.check_count(self.name, width * len(rows), limits.TABLE_CELLS, "cells")
            limits.check_count(self.name, len(rows) - HEAD_ROWS, limits.RECORDS, "rows")
        return rows

    def overlong(self, rows: list[Row], width: int) -> list[str]:
        """Problems for the rows whose cells have slipped through an unquoted delimiter."""
        return [
            f"{self.name}, line {row.line}: {len(row.cells)} cells in a table of {width} "
            f"columns. Put quotes around text that contains {self.delimiter!r}."
            for row in rows
            if self.delimiter and any(cell.strip() for cell in row.cells[width:])
        ]

    def joined(self, rows: list[Row], width: int) -> list[str]:
        """Problems for the rows that two stray quotes have folded into one cell."""
        return [
            f'{self.name}, line {row.line}: a stray " joins this row to the next ones. '
            "Remove it or, if the cell is meant to span lines, save the table as XLSX."
            for row in rows
            for at, cell in enumerate(row.cells)
            if self.delimiter and "\n" in cell and self._swallows_rows(row, at, width)
        ]

    def _swallows_rows(self, row: Row, at: int, width: int) -> bool:
        """Whether every line would be a full row without the quotes, unlike those of a note."""
        lines = [line for line in row.cells[at].split("\n") if line.strip("\r")]
        marks = [line.count(self.delimiter) for line in lines]
        if len(marks) < 2 or self.delimiter == "\t":  # A note holds commas, but hardly tabs.
            return len(marks) > 1 and any(marks)
        marks[0] += at
        marks[-1] += len(row.cells) - 1 - at
        return width > 1 and set(marks) == {width - 1}


def sheet_names(file: File) -> list[str]:
    if not file.is_zip:
        return []
    from ssvq.io.tables import workbook

    return workbook.sheet_names(file)


def read_table(file: File, sheet: str | None = None) -> Table:
    if file.is_zip:
        from ssvq.io.tables import workbook

        return workbook.read_sheet(file, sheet)
    return text_table(file.name, decode(file))


def text_table(name: str, text: str) -> Table:
    if len(text) > limits.TABLE_LINE:
        longest = max(match.end() - match.start() for match in _LINE.finditer(text))
        limits.check_count(name, longest, limits.TABLE_LINE, "characters in a line")
    from_r = _R_TABLE.match(text)
    delimiter = from_r[1] if from_r else max("\t;,", key=lambda mark: _fit(text, mark))
    rows = _rows(name, text, delimiter)
    return Table(name, _with_row_names(rows) if from_r else rows, delimiter)


def _with_row_names(rows: Iterator[Row]) -> Iterator[Row]:
    """R's `write.table` puts no heading above the row names."""
    head = list(islice(rows, HEAD_ROWS))
    if head and {len(row.cells) - 1 for row in head[1:]} == {len(head[0].cells)}:
        head[0].cells.insert(0, "")
    return chain(head, rows)


def text_lines(text: str) -> Iterator[str]:
    """Lines with their ends, of any convention, without a second copy of the text."""
    return (match[0] for match in _LINE.finditer(text))


def _fit(text: str, delimiter: str) -> tuple[float, int]:
    """The share of the first rows that a delimiter splits, and how many into the same width.

    `csv.Sniffer` is misled by a title above the header.
    """
    lines = (line for line in text_lines(text) if not line.startswith("# "))
    rows = filter(None, csv.reader(lines, delimiter=delimiter))
    widths = Counter(len(row) for row in islice(rows, HEAD_ROWS))
    whole = widths.pop(1, 0)
    return widths.total() / max(widths.total() + whole, 1), max(widths.values(), default=0)


def _rows(name: str, text: str, delimiter: str) -> Iterator[Row]:
    unquoted = delimiter == "\t" and '"' in text and not _quotes_pair_up(text)
    reader = csv.reader(
        text_lines(text),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f'{name}, line {line}: a quote (") is stray or never closed.') from error


def _quotes_pair_up(text: str) -> bool:
    """Spreadsheets quote the cells of a TSV; in one from UniProt a quote is just text."""
    try:
        deque(csv.reader(text_lines(text), delimiter="\t", strict=True), maxlen=0)
    except csv.Error:
        return False
    return True
