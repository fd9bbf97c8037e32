"""The table of results as CSV and XLSX."""

import csv
import io
import math
from collections.abc import Iterator
from typing import Any

import pandas as pd
import xlsxwriter

from ssvq.io.tables.formulas import guard, starts_formula, unguard


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8, laid out as RFC 4180 says. Text that could run as a formula gets an apostrophe."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in row] for row in _rows(table)
    )
    return out.getvalue().encode(errors="replace")


def to_xlsx(table: pd.DataFrame) -> bytes:
    """One sheet. Text is stored as text, so `007` stays as it is and `=1+1` does not run."""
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
        for line, row in enumerate(_rows(table)):
            for at, cell in enumerate(row):
                if not isinstance(cell, str):
                    sheet.write_number(line, at, cell)
                elif cell:
                    # Import would take the apostrophe off text that looks guarded.
                    text = cell if unguard(cell) == cell else guard(cell)
                    sheet.write_string(line, at, text, stays_text if starts_formula(text) else None)


def _rows(table: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    """The header, then each row: text, numbers, and "" for what is missing."""
    yield tuple(map(str, table.columns))
    yield from zip(*(_cells(column) for _, column in table.items()), strict=True)


def _cells(column: pd.Series) -> list[Any]:
    if pd.api.types.is_bool_dtype(column):
        column = column.map({True: "true", False: "false"})
    elif pd.api.types.is_float_dtype(column):
        # Single precision would print as 0.8999999761581421.
        values = column.astype(float).tolist()
        return ["" if math.isnan(value) else float(f"{value:.6g}") for value in values]
    cells = column.astype(object).where(column.notna(), "").tolist()
    return [cell.replace("\0", "\ufffd") if isinstance(cell, str) else cell for cell in cells]
