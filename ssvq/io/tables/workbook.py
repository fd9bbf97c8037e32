"""Reading XLSX workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import openpyxl
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from ssvq.core import InputError, class_key
from ssvq.io import limits
from ssvq.io.files import File
from ssvq.io.receipt import asking, choices, quoted
from ssvq.io.tables.rows import Row, Table

_DATES = (datetime.date, datetime.time, datetime.timedelta)
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")

# They concern styles and validation rules, which are not read.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def sheet_names(file: File) -> list[str]:
    """List the sheets that hold anything."""
    return _filled_sheets(file, _open(file))


def read_sheet(file: File, wanted: str | None) -> Table:
    """Read the named sheet, or the only one that holds anything."""
    book = _open(file)
    names = _filled_sheets(file, book)
    found = [name for name in names if wanted is None or class_key(name) == class_key(wanted)]
    if len(found) != 1:
        missing = "" if wanted is None else f"no sheet with data is called {quoted(wanted)}; "
        raise asking("sheet", f"{file.name}: {missing}choose a sheet from {choices(names)}.")
    return Table(f"{file.name}, sheet {quoted(found[0])}", _merged_rows(file, book[found[0]]))


@contextmanager
def _reading(file: File) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError(f"{file.name}: not a readable XLSX workbook.") from error


def _open(file: File) -> Any:
    with _reading(file):
        members = zipfile.ZipFile(io.BytesIO(file.data)).infolist()
        limits.check_zip(file.name, members, limits.EXPANDED_BYTES)
        return openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)


def _filled_sheets(file: File, book: Any) -> list[str]:
    names = [sheet.title for sheet in book.worksheets if any(_rows(file, sheet))]
    if not names:
        raise InputError(f"{file.name}: the workbook is empty.")
    return names


def _rows(file: File, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
    seen = 0
    with _reading(file):
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            seen += len(values) + 1
            limits.check_count(file.name, seen, limits.TABLE_CELLS, "cells")
            cells = [_text(value) for value in values]
            if any(map(str.strip, cells)):
                dates = (at for at, value in enumerate(values) if isinstance(value, _DATES))
                yield Row(line, cells, tuple(dates))


def _merged_rows(file: File, sheet: Any) -> Iterator[Row]:
    """Yield a sheet's rows, with each merged cell repeated in all the rows that it spans."""
    starts = defaultdict(list)
    # openpyxl lists merged ranges only if it builds every cell of the workbook in memory.
    with _reading(file), sheet._get_source() as source:
        for span in _MERGED.findall(source.read()):
            column, top, _, bottom = range_boundaries(span.decode())
            starts[top].append((column - 1, bottom))
    spans: dict[int, tuple[int, Row]] = {}
    for row in _rows(file, sheet):
        spans = {at: span for at, span in spans.items() if row.line <= span[0]}
        for at, (_, first) in spans.items():
            row.cells.extend([""] * (at + 1 - len(row.cells)))
            row.cells[at] = first.cell(at)
        spans |= {at: (bottom, row) for at, bottom in starts.get(row.line, ())}
        yield row


def _text(value: object) -> str:
    if isinstance(value, str):
        return unescape(value).encode(errors="replace").decode()  # No lone surrogates.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
