"""Square and triangular matrices: labelled tables and PHYLIP."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ssvq.core import GivenProximity, InputError, Record, Records
from ssvq.core.errors import Message
from ssvq.io import limits
from ssvq.io.ids import visible
from ssvq.io.receipt import MOST_PROBLEMS, Receipt, asking, capped, counted, quoted, refuse, some
from ssvq.io.tables.numbers import LARGEST, NumberReader, is_number
from ssvq.io.tables.reading import text_lines
from ssvq.io.tables.rows import Row, Table

Matrix = NDArray[np.float64]
_NAME_WIDTH = 10


def is_square(head: list[Row]) -> bool:
    """Tell whether the first row names the rows below it."""
    corner, *names = map(visible, head[0].cells)
    rows = [visible(row.cells[0]) for row in head[1:]]
    return len(set(rows)) == len(rows) > 0 and set(rows) in ({*names} - {""}, {corner, *names})


def read_square(table: Table, similarity: bool, receipt: Receipt) -> Records:
    """Read a matrix with IDs along its first row and column."""
    header = next(table.rows)
    headings = [visible(cell) for cell in header.cells]
    while headings and not headings[-1]:
        headings.pop()
    limits.check_count(table.name, len(headings) - 1, limits.MATRIX_RECORDS, "records in a matrix")
    numbers = NumberReader(table.name, points_may_group=table.delimiter == ";")
    ids, lines, values = [], [], []
    for row in table.rows:
        ids.append(visible(row.cells[0]))
        lines.append(row.line)
        values.append(numbers.read(row.line, row.cells[1:]))
        if len(ids) > len(headings) + MOST_PROBLEMS:
            break
    # R writes no heading above the row names.
    columns = headings if sorted(headings) == sorted(ids) else headings[1:]
    if columns is not headings and is_number(header.cells[0]):
        # Or a symmetric matrix's first row and column would pass for IDs.
        raise InputError(
            f"{table.name}, line {header.line}: starts with a number. A square matrix needs the "
            "same IDs along its first row and first column, and an empty corner."
        )
    if not ids or set(columns) != set(ids):
        raise InputError(_not_square(table.name, header.line, columns, ids))

    n = len(ids)
    problems = _repeats(table.name, ids) or _repeats(table.name, columns)
    lengths = [len(row) for row in values]
    triangle = lengths in (list(range(n)), list(range(1, n + 1)))
    for line, cells in zip(lines, values, strict=True):
        # A workbook leaves out the empty cells that end a row; in text, a cell was lost.
        short = len(cells) < n and table.delimiter and not triangle
        if short or not np.isnan(cells[n:]).all():
            problems.append(f"{table.name}, line {line}: {len(cells)} values, but {n} columns.")
    refuse(problems + numbers.problems())
    matrix = np.full((n, n), np.nan)
    place = {name: at for at, name in enumerate(ids)}
    order = np.array([place[name] for name in columns])
    for at, cells in enumerate(values):
        matrix[at, order[: len(cells)]] = cells[:n]
    return _records(table.name, ids, lines, matrix, similarity, receipt)


def _not_square(name: str, line: int, columns: list[str], ids: list[str]) -> str:
    sides = {"columns": (columns, set(ids)), "rows": (ids, set(columns))}
    lone = {
        side: [quoted(x) for x in own if x not in other] for side, (own, other) in sides.items()
    }
    details = "".join(
        f" Only in the {side}: {some(names)}." for side, names in lone.items() if names
    )
    return (
        f"{name}, line {line}: neither a list of hits nor a square matrix with the same IDs "
        f"along its first row and first column.{details}"
    )


def _repeats(name: str, ids: list[str]) -> list[str]:
    return [
        f"{name}: the ID {quoted(text)} occurs {count} times."
        if text
        else f"{name}: an ID is empty."
        for text, count in Counter(ids).items()
        if count > 1 or not text
    ]


def read_phylip(name: str, text: str, similarity: bool, receipt: Receipt) -> Records:
    """Read a PHYLIP distance matrix, square or triangular."""
    (_, count), *body = (
        (number, line.rstrip()) for number, line in enumerate(text_lines(text), 1) if line.strip()
    )
    n = int(count.strip())
    limits.check_count(name, n, limits.MATRIX_RECORDS, "records in a matrix")
    # For each row, the first column and the number of values.
    shapes = [
        [(0, n)] * n,
        [(0, at) for at in range(n)],
        [(0, at + 1) for at in range(n)],
        [(at, n - at) for at in range(n)],
        [(at + 1, n - at - 1) for at in range(n)],
    ]
    complaints = []
    for fixed_width in (False, True):
        ids, lines, values, problems = _phylip_rows(name, body, fixed_width)
        lengths = [len(row) for row in values]
        shape = max(
            shapes, key=lambda s: sum(a == b for a, (_, b) in zip(lengths, s, strict=False))
        )
        if len(ids) != n or not n:
            problems.append(f"{name}: the first line states {n} rows, but there are {len(ids)}.")
        problems += _repeats(name, ids) + [
            f"{name}, line {line}, record {record_id}: {length} values, where {wanted} are due."
            for line, record_id, length, (_, wanted) in zip(
                lines, ids, lengths, shape, strict=False
            )
            if length != wanted
        ]
        if not problems:
            matrix = np.full((n, n), np.nan)
            for at, (start, length) in enumerate(shape):
                matrix[at, start : start + length] = values[at]
            return _records(name, ids, lines, matrix, similarity, receipt)
        complaints.append(problems)
    raise InputError(*capped(complaints[0]))


def _phylip_rows(
    name: str, body: list[tuple[int, str]], fixed_width: bool
) -> tuple[list[str], list[int], list[Matrix], list[str]]:
    """Split rows into names and values. A strict name has ten columns, a relaxed one is a word."""
    numbers = NumberReader(name)
    ids: list[str] = []
    lines: list[int] = []
    parts: list[list[Matrix]] = []
    for number, line in body:
        word, *cells = line.split()
        if ids and is_number(word) and (line[0].isspace() or not word.isdigit()):
            cells.insert(0, word)  # A long row goes on over several lines.
        else:
            if fixed_width:
                word, cells = line[:_NAME_WIDTH], line[_NAME_WIDTH:].split()
            ids.append(visible(word))
            lines.append(number)
            parts.append([])
        parts[-1].append(numbers.read(number, cells))
    return ids, lines, [np.concatenate(row) for row in parts], numbers.problems()


def _records(
    name: str, ids: list[str], lines: list[int], matrix: Matrix, similarity: bool, receipt: Receipt
) -> Records:
    def check(faulty: NDArray[np.bool_], cause: str, option: str = "") -> None:
        rows = np.flatnonzero(faulty.any(axis=1))
        refuse(
            [
                Message(
                    f"{name}, line {lines[i]}, {ids[i]} against {ids[j]}: "
                    + cause.format(value=matrix[i, j], mirror=matrix[j, i]),
                    option,
                )
                for i, j in zip(rows, faulty.argmax(axis=1)[rows], strict=True)
            ]
        )

    n = len(ids)
    diagonal = np.eye(n, dtype=bool)
    if not similarity:
        matrix[matrix == np.inf] = np.nan
        if (matrix > 0).any():  # PHYLIP's programs write -1 for a distance too large to estimate.
            matrix[matrix == -1] = np.nan
    check(np.abs(matrix) > LARGEST, "{value:g} is too large.")
    known = ~np.isnan(matrix)
    if n > 1 and not (known & ~diagonal).any():
        raise InputError(f"{name}: the matrix has no values.")
    rounding = _rounding(matrix[known])
    if not similarity:
        check(matrix < -1e-3 * rounding, "a distance cannot be negative ({value:g}).")
        check(
            diagonal & (matrix > rounding),
            "the distance is {value:g}, not 0. Are these similarities?",
            "values",
        )
        matrix = np.maximum(matrix, 0)
        matrix[diagonal] = 0
    elif (matrix[diagonal] == 0).all() and (matrix > 0).any():
        raise asking(
            "values",
            f"{name}: the diagonal is 0, as it is for distances. If these are "
            "similarities without self-scores, leave the diagonal empty.",
        )
    gap = np.abs(matrix - matrix.T)
    check(
        np.triu(gap > rounding + 0.01 * np.abs(matrix)),
        "{value:g} one way and {mirror:g} the other, which is more than rounding. Make the "
        "matrix symmetric, or leave one triangle empty.",
    )
    matrix = (np.fmin(matrix, matrix.T) + np.fmax(matrix, matrix.T)) / 2

    meaning = "similarities" if similarity else "distances"
    receipt.facts.append(f"{name}: {counted(n, 'record')} (a matrix of {meaning}).")
    if averaged := int((gap > 0).sum()) // 2:
        receipt.facts.append(f"Averaged {counted(averaged, 'pair')} that differed by rounding.")
    if missing := int((np.isnan(matrix) & ~diagonal).sum()) // 2:
        receipt.warnings.append(f"No value for {counted(missing, 'pair')}: taken as unrelated.")
    given = GivenProximity("square", matrix, similarity=similarity)
    return Records("matrix", [Record(record_id) for record_id in ids], given)


def _rounding(values: Matrix) -> float:
    """Return one unit in the last decimal place written, but never much of the values' range."""
    largest = float(np.abs(values).max(initial=0))
    sample = values[:: 1 + len(values) // 10_000]
    places = next((d for d in range(6) if (np.round(sample, d) == sample).all()), 6)
    return min(max(1.001 * 10.0**-places, 1e-3 * largest), 0.05 * largest)
