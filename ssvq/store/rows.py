"""Rows that carry a checksum. SQLite keeps none, and would hand back a damaged value as it is."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from zlib import crc32


class Damaged(sqlite3.DatabaseError):
    """A stored value is missing, altered or senseless."""

    sqlite_errorname = "SQLITE_CORRUPT"


def require(sound: object) -> None:
    """Report damage unless a condition holds."""
    if not sound:
        raise Damaged


@contextmanager
def expecting_sense() -> Iterator[None]:
    """Report a stored value of the wrong type or shape as damage."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise Damaged from error


def put(db: sqlite3.Connection, table: str, rows: Iterable[Sequence[str | int | None]]) -> None:
    """Write rows. Each begins with its number, from 1 up, and replaces any row of that number."""
    names = [column[0] for column in db.execute(f"SELECT * FROM {table} LIMIT 0").description]
    places = ", ".join("?" for _ in names)
    # INSERT OR REPLACE would also drop a row that clashes on another column, such as an ID.
    updates = ", ".join(f"{name} = excluded.{name}" for name in names[1:])
    db.executemany(
        f"INSERT INTO {table} VALUES ({places}) ON CONFLICT (number) DO UPDATE SET {updates}",
        ((*row, _checksum(row)) for row in rows),
    )


def add(db: sqlite3.Connection, table: str, *values: str | int) -> None:
    """Append one row."""
    put(db, table, [(grow(db, table, 1), *values)])


def count(db: sqlite3.Connection, table: str) -> int:
    """Return a table's size. It is stored apart, so that the loss of the last rows shows."""
    (size,) = db.execute("SELECT size FROM sizes WHERE name = ?", (table,)).fetchone() or (0,)
    require(isinstance(size, int))
    return size


def grow(db: sqlite3.Connection, table: str, by: int) -> int:
    """Raise a table's size, and return the number of the first new row."""
    size = count(db, table)
    db.execute("INSERT OR REPLACE INTO sizes VALUES (?, ?)", (table, size + by))
    return size + 1


def read(db: sqlite3.Connection, table: str, after: int = 0) -> Iterator[Sequence[Any]]:
    """Yield the checked rows in order, without their numbers and checksums."""
    rows = db.execute(f"SELECT * FROM {table} WHERE number > ? ORDER BY number", (after,))
    number = after
    for number, row in enumerate(rows, after + 1):
        require(row[0] == number and row[-1] == _checksum(row[:-1]))
        yield row[1:-1]
    require(number == count(db, table))


def read_one(db: sqlite3.Connection, table: str, number: int) -> Sequence[Any]:
    """Return one checked row, without its number and checksum."""
    row = db.execute(f"SELECT * FROM {table} WHERE number = ?", (number,)).fetchone()
    require(row and row[-1] == _checksum(row[:-1]))
    return row[1:-1]


def _checksum(row: Sequence[object]) -> int:
    return crc32("\x1f".join(map(str, row)).encode())
