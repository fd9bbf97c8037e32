"""A table as numbered rows of text cells, whatever file it came from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ssvq.io import limits

HEAD_ROWS = 50
"""How far down a delimiter or a header is looked for."""


class Row(NamedTuple):
    """The cells of one row, with its line in the file."""

    line: int
    cells: list[str]
    dates: tuple[int, ...] = ()
    """The cells that a workbook holds as dates."""

    def cell(self, at: int) -> str:
        """Return a cell, which is empty beyond the row's end."""
        return self.cells[at] if at < len(self.cells) else ""

    @property
    def filled(self) -> int:
        """The number of cells that hold anything."""
        return sum(1 for cell in self.cells if cell.strip())


@dataclass(frozen=True)
class Table:
    """Rows that are read on demand, and only once."""

    name: str
    """The file and, in a workbook, the sheet."""
    rows: Iterator[Row]
    """The rows that are not empty."""
    delimiter: str = ""

    def all_rows(self) -> list[Row]:
        """Read the remaining rows, within the limits."""
        rows, width = [], 0
        for row in self.rows:
            rows.append(row)
            width = max(width, len(row.cells))
            limits.check_count(self.name, width * len(rows), limits.TABLE_CELLS, "cells")
            limits.check_count(self.name, len(rows) - HEAD_ROWS, limits.RECORDS, "rows")
        return rows

    def overlong(self, rows: list[Row], width: int) -> list[str]:
        """Name the rows whose cells have slipped through an unquoted delimiter."""
        return [
            f"{self.name}, line {row.line}: {len(row.cells)} cells in a table of {width} "
            f"columns. Put quotes around text that contains {self.delimiter!r}."
            for row in rows
            if self.delimiter and any(cell.strip() for cell in row.cells[width:])
        ]

    def joined(self, rows: list[Row], width: int) -> list[str]:
        """Name the rows that two stray quotes have folded into one cell."""
        return [
            f'{self.name}, line {row.line}: a stray " joins this row to the next ones. '
            "Remove it or, if the cell is meant to span lines, save the table as XLSX."
            for row in rows
            for at, cell in enumerate(row.cells)
            if self.delimiter and "\n" in cell and self._swallows_rows(row, at, width)
        ]

    def _swallows_rows(self, row: Row, at: int, width: int) -> bool:
        """Tell whether every line would be a full row without the quotes, unlike a note's."""
        lines = [line for line in row.cells[at].split("\n") if line.strip("\r")]
        marks = [line.count(self.delimiter) for line in lines]
        if len(marks) < 2 or self.delimiter == "\t":  # A note holds commas, but hardly tabs.
            return len(marks) > 1 and any(marks)
        marks[0] += at
        marks[-1] += len(row.cells) - 1 - at
        return width > 1 and set(marks) == {width - 1}
