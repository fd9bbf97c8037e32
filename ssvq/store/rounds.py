"""How the work has gone: one row for each training."""

from sqlite3 import Connection
from typing import NamedTuple

from ssvq.store import rows


class Round(NamedTuple):
    """What one training learnt from, and what it gave."""

    revision: int
    time: str
    labels: int
    classes: int
    called: int
    set_b: int
    changed: int
    """Unlabelled records whose best guess differs from the round before."""
    fingerprint: str
    """Of the records and settings at the time."""


def rounds(db: Connection) -> list[Round]:
    """Return every round, oldest first."""
    return [Round(*row) for row in rows.read(db, "rounds")]


def add_round(db: Connection, new: Round) -> None:
    """Store a round."""
    rows.add(db, "rounds", *new)
