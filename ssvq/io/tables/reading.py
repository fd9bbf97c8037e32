"""Reading delimited text, and choosing between that and a workbook."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice

from ssvq.core import InputError
from ssvq.io import limits
from ssvq.io.files import File, decode
from ssvq.io.tables.rows import HEAD_ROWS, Row, Table

_LINE = re.compile(r"[^\r\n]+(?:\r*\n|\r)?|\r?\n|\r")
_R_TABLE = re.compile(r'"[^"\r\n]+"([ \t])(?:"[^"\r\n]+"\1)*"[^"\r\n]+"\r?\n"')


def sheet_names(file: File) -> list[str]:
    """List the sheets that hold anything; none for a file of text."""
    if not file.is_zip:
        return []
    from ssvq.io.tables import workbook  # openpyxl is slow to import.

    return workbook.sheet_names(file)


def read_table(file: File, sheet: str | None = None) -> Table:
    """Read a workbook's sheet, or delimited text."""
    if file.is_zip:
        from ssvq.io.tables import workbook

        return workbook.read_sheet(file, sheet)
    return text_table(file.name, decode(file))


def text_table(name: str, text: str, is_id: Callable[[str], bool] | None = None) -> Table:
    """Split text at its tabs, semicolons or commas.

    Where more than one of them would do, `is_id` picks the one that leaves IDs in the cells.
    """
    if len(text) > limits.TABLE_LINE:
        longest = max(match.end() - match.start() for match in _LINE.finditer(text))
        limits.check_count(name, longest, limits.TABLE_LINE, "characters in a line")
    if from_r := _R_TABLE.match(text):
        return Table(name, _with_row_names(_rows(name, text, from_r[1])), from_r[1])
    delimiter = _delimiter(text, is_id)
    return Table(name, _rows(name, text, delimiter), delimiter)


def text_lines(text: str) -> Iterator[str]:
    """Yield lines with their ends, of any convention, without a second copy of the text."""
    return (match[0] for match in _LINE.finditer(text))


def _with_row_names(rows: Iterator[Row]) -> Iterator[Row]:
    """Add the heading that R's `write.table` leaves out above the row names."""
    head = list(islice(rows, HEAD_ROWS))
    if head and {len(row.cells) - 1 for row in head[1:]} == {len(head[0].cells)}:
        head[0].cells.insert(0, "")
    return chain(head, rows)


def _delimiter(text: str, is_id: Callable[[str], bool] | None) -> str:
    """Choose the delimiter that splits most rows. `csv.Sniffer` is misled by a title."""
    heads = {mark: _head(text, mark) for mark in "\t;,"}
    fits = {mark: _fit(head) for mark, head in heads.items()}
    marks = sorted(heads, key=fits.__getitem__, reverse=True)
    rivals = [mark for mark in marks if fits[mark][0] == fits[marks[0]][0] > 0]
    if is_id and len(rivals) > 1:
        if "\t" in rivals:  # Cells hold lists and lineages, but hardly tabs.
            return "\t"
        return max(rivals, key=lambda mark: sum(any(map(is_id, row)) for row in heads[mark]))
    return marks[0]


def _head(text: str, delimiter: str) -> list[list[str]]:
    lines = (line for line in text_lines(text) if not line.startswith(("# ", "##")))
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows += islice(filter(None, _split(lines, delimiter, '"' in text)), HEAD_ROWS)
    return rows


def _fit(rows: list[list[str]]) -> tuple[float, int]:
    """Return the share of rows that were split, and how many into the commonest width."""
    widths = Counter(map(len, rows))
    whole = widths.pop(1, 0)
    return widths.total() / max(widths.total() + whole, 1), max(widths.values(), default=0)


def _split(lines: Iterator[str], delimiter: str, quotes: bool) -> Iterator[list[str]]:
    if quotes:
        return csv.reader(lines, delimiter=delimiter)
    # The csv module limits the length of a cell, and a cell may list thousands of IDs.
    cut = (line.rstrip("\r\n") for line in lines)
    return ([cell.lstrip(" ") for cell in line.split(delimiter)] if line else [] for line in cut)


def _rows(name: str, text: str, delimiter: str) -> Iterator[Row]:
    if '"' not in text or (delimiter == "\t" and not _quotes_pair_up(text)):
        rows = enumerate(_split(text_lines(text), delimiter, quotes=False), 1)
        yield from (Row(line, cells) for line, cells in rows if any(map(str.strip, cells)))
        return
    reader = csv.reader(text_lines(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        long = f", or a cell has over {csv.field_size_limit():,} characters"
        raise InputError(
            f'{name}, line {line}: a quote (") is stray or never closed'
            f"{long if 'limit' in str(error) else ''}."
        ) from error


def _quotes_pair_up(text: str) -> bool:
    """Tell a TSV whose cells a spreadsheet has quoted from one where a quote is just text."""
    try:
        deque(csv.reader(text_lines(text), delimiter="\t", strict=True), maxlen=0)
    except csv.Error:
        return False
    return True
