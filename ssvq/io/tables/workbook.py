"""Reading XLSX workbooks."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from ssvq.core import InputError, class_key
from ssvq.io import limits
from ssvq.io.files import File
from ssvq.io.receipt import choices, quoted
from ssvq.io.tables.reading import Row, Table

_DATES = (datetime.date, datetime.time, datetime.timedelta)

# They concern styles and validation rules, which are not read.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def sheet_names(file: File) -> list[str]:
    """The sheets that hold anything."""
    return _filled_sheets(file, _open(file))


def read_sheet(file: File, wanted: str | None) -> Table:
    book = _open(file)
    names = _filled_sheets(file, book)
    found = [name for name in names if wanted is None or class_key(name) == class_key(wanted)]
    if len(found) != 1:
        missing = "" if wanted is None else f"no sheet with data is called {quoted(wanted)}; "
        raise InputError(f"{file.name}: {missing}choose a sheet (--sheet) from {choices(names)}.")
    return Table(f"{file.name}, sheet {quoted(found[0])}", _rows(file, book[found[0]]))


@contextmanager
def _reading(file: File) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise InputError(
            f"{file.name}: a zip file, but not a readable XLSX workbook. "
            "Unpack it or, from Numbers or LibreOffice, export it as XLSX or CSV."
        ) from error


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


def _text(value: object) -> str:
    if isinstance(value, str):
        return unescape(value).encode(errors="replace").decode()  # No lone surrogates.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
