"""The table of results as CSV and XLSX."""

import csv
import io
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
import xlsxwriter

from ssvq.io.tables.formulas import guard, starts_formula, unguard


def to_csv(table: pd.DataFrame) -> bytes:
    """Write UTF-8 as RFC 4180 lays out. Text that could run as a formula gets an apostrophe."""
    out = io.StringIO()
    csv.writer(out).writerows(_rows(table, _csv_text))
    return out.getvalue().encode(errors="replace")


def _csv_text(cell: Any) -> str:
    return guard(cell) if isinstance(cell, str) else str(cell)


def to_xlsx(table: pd.DataFrame) -> bytes:
    """Write one sheet. Text is stored as text, so `007` stays and `=1+1` does not run."""
    out = io.BytesIO()
    try:
        _write_workbook(table, out)
    except xlsxwriter.exceptions.FileCreateError as error:  # one of its temporary files
        raise OSError(str(error)) from error
    return out.getvalue()


def _write_workbook(table: pd.DataFrame, out: io.BytesIO) -> None:
    with xlsxwriter.Workbook(out, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet("labels")
        stays_text = book.add_format({"quote_prefix": True})  # Even after the cell is edited.
        sheet.freeze_panes(1, 1)
        sheet.set_column(0, table.shape[1] - 1, 18)
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
        for line, row in enumerate(_rows(table, lambda cell: cell)):
            for at, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write_number(line, at, cell)
                elif cell:
                    # Import would take the apostrophe off text that looks guarded.
                    text = cell if unguard(cell) == cell else guard(cell)
                    sheet.write_string(line, at, text, stays_text if starts_formula(text) else None)


def _rows(table: pd.DataFrame, finish: Callable[[Any], Any]) -> Iterator[tuple[Any, ...]]:
    """Yield the header, then each row. `finish` is given each cell as text or a number."""
    yield tuple(finish(str(name)) for name in table.columns)
    yield from zip(*(_cells(column, finish) for _, column in table.items()), strict=True)


def _cells(column: pd.Series, finish: Callable[[Any], Any]) -> list[Any]:
    values = column.to_numpy(object, na_value="").tolist()
    # Most columns repeat a few values, so each is converted only once.
    cells = {value: finish(_plain(value)) for value in set(values)}
    return [cells[value] for value in values]


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    if isinstance(value, bool):
        return "true" if value else "false"
    # Single precision would print as 0.8999999761581421.
    return float(f"{value:.6g}") if isinstance(value, float) else value
