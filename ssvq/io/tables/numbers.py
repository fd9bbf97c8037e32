"""Numbers in table cells, with either decimal mark."""

import re

import numpy as np
from numpy.typing import NDArray

from ssvq.io.receipt import quoted

LARGEST = 1e18
"""Beyond this, a square no longer fits single precision."""

_NUMBER = re.compile(r"[-+\u2212]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}")
_MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "."])


def is_number(cell: str) -> bool:
    """Tell whether a cell holds a number."""
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_missing(cell: str) -> bool:
    """Tell whether a cell says that its number is missing."""
    return cell.strip().lower() in _MISSING


class NumberReader:
    """Turns rows of cells into numbers, NaN where missing, and collects the problems."""

    def __init__(self, name: str, points_may_group: bool = False) -> None:
        # A comma may always group thousands; a point only in a file that looks European.
        self._name = name
        self._problems: list[str] = []
        self._first: dict[str, tuple[int, str]] = {}
        """The first cell with each mark, and its line."""
        self._doubtful = {",", "."} if points_may_group else {","}

    def read(self, line: int, cells: list[str]) -> NDArray[np.float64]:
        """Return the numbers of one row."""
        joined = "".join(cells)
        for mark in ".,":
            if mark in joined and (mark in self._doubtful or mark not in self._first):
                self._note_mark(line, cells, mark)
        try:
            if "_" not in joined:  # Python would read 1_2 as 12.
                pointed = [cell.replace(",", ".") for cell in cells] if "," in joined else cells
                return np.array(pointed, dtype=np.float64)
        except ValueError:
            pass
        return np.array([self._read_cell(line, cell.strip()) for cell in cells], dtype=np.float64)

    def problems(self) -> list[str]:
        """List the cells that were no numbers, and the marks whose meaning stayed in doubt."""
        both = len(self._first) == 2
        return self._problems + [
            f"{self._name}, line {line}: the {mark!r} in {quoted(cell)} may mark decimals or "
            "thousands. Write all numbers with a decimal point and no grouping, and part the "
            "columns with commas or tabs."
            for mark, (line, cell) in self._first.items()
            if mark in self._doubtful or (both and mark == "," and "." not in self._doubtful)
        ]

    def _note_mark(self, line: int, cells: list[str], mark: str) -> None:
        for cell in cells:
            if mark in cell and is_number(cell):
                self._first.setdefault(mark, (line, cell))
                if not _GROUPED.fullmatch(cell.strip()):
                    self._doubtful.discard(mark)
                    return

    def _read_cell(self, line: int, cell: str) -> float:
        if is_number(cell) or cell.lower() in ("inf", "infinity"):
            return float(cell.replace(",", ".").replace("\u2212", "-"))
        if not is_missing(cell) and len(self._problems) < 1000:
            self._problems.append(f"{self._name}, line {line}: {quoted(cell)} is not a number.")
        return np.nan
