"""What was loaded into a project, and its settings."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from secrets import token_hex
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ssvq import __version__
from ssvq.core import GivenProximity, Kind, Record, Scoring
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.core.receipt import Receipt
from ssvq.store import rows

if TYPE_CHECKING:
    from ssvq.store.log import Action

_PART_BYTES = 1 << 26  # SQLite holds under 1 GB in one value


@dataclass(frozen=True)
class Settings:
    """A project's name, and how its records are compared and classified."""

    name: str
    kind: Kind
    scoring: Scoring = field(default_factory=Scoring)
    model: str = "guided"
    seed: int = 0
    error_rate: float = 0.1
    levels: str = ""
    """What separates the levels of a class's path; empty in a flat project."""
    keep_case: bool = False
    """Whether a new name that differs from a class's only in case is another class."""
    records_stamp: str = ""
    """Names the set of records. While records are only added, it begins with its earlier values."""
    columns_stamp: str = ""
    """New whenever imported columns change."""

    @property
    def content_stamp(self) -> str:
        """All that the records and their columns depend on."""
        return self.records_stamp + self.columns_stamp

    @property
    def comparison(self) -> str:
        """All that the proximities depend on."""
        return json.dumps([self.records_stamp, asdict(self.scoring)])

    @property
    def fingerprint(self) -> str:
        """All that a result depends on, apart from the labels."""
        learning = json.dumps([self.model, self.seed, self.error_rate, self.levels])
        return f"{self.comparison} {learning} {__version__}"


class Loading(NamedTuple):
    """The receipt of one import."""

    time: str
    inputs: list[tuple[str, str]]
    """File names and their SHA-256."""
    receipt: Receipt

    @property
    def lines(self) -> list[str]:
        """The receipt as text."""
        return self.receipt.lines()


def now() -> str:
    """Return the time in UTC, as the log writes it."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def settings(db: Connection) -> Settings:
    """Return the stored settings. A snapshot's `records_stamp` also covers later steps."""
    found = [json.loads(text) for (text,) in rows.read(db, "settings")]
    rows.require(len(found) == 1)
    return Settings(**found[0] | {"scoring": Scoring(**found[0]["scoring"])})


def save_settings(db: Connection, new: Settings) -> None:
    """Replace the settings."""
    number = rows.count(db, "settings") or rows.grow(db, "settings", 1)
    rows.put(db, "settings", [(number, json.dumps(asdict(new)))])


def count_records(db: Connection) -> int:
    """Count the records that the project was made with."""
    return rows.count(db, "records")


def records(db: Connection, steps: Sequence["Action"] = ()) -> list[Record]:
    """Return the records that the project was made with, as these later steps have changed them."""
    first = [_record(row) for row in rows.read(db, "records")]
    if not steps:
        return first
    held, added = {record.id: record for record in first}, additions(db)
    for step in steps:
        for name, verb, *_ in step.events:
            if verb == "remove":
                held.pop(name, None)
            elif verb == "add" or (verb == "replace" and name in held):
                rows.require((step.revision, name) in added)
                held[name] = added[step.revision, name]
    return list(held.values())


def additions(db: Connection) -> dict[tuple[int, str], Record]:
    """Return every record that a step has brought, by step and ID, even if it was undone."""
    return {(row[-1], row[0]): _record(row[:-1]) for row in rows.read(db, "additions")}


def add_records(db: Connection, new: Sequence[Record]) -> None:
    """Store the records that a project is made with."""
    if not new:
        return
    old, first = settings(db), rows.grow(db, "records", len(new))
    rows.put(db, "records", (_row(*each) for each in enumerate(new, first)))
    save_settings(db, replace(old, records_stamp=old.records_stamp + token_hex(8)))


def add_records_of_step(db: Connection, new: Sequence[Record], revision: int) -> None:
    """Store the records that a step adds, or puts in the place of others."""
    first = rows.grow(db, "additions", len(new))
    rows.put(db, "additions", ((*_row(*each), revision) for each in enumerate(new, first)))


def set_columns(db: Connection, extra: Mapping[str, Mapping[str, str]]) -> None:
    """Replace the imported columns of the records with these IDs."""
    if not extra:
        return
    for table in ("records", "additions"):
        changed = [
            (number, *row[:4], json.dumps(dict(extra[row[0]])), *row[5:])
            for number, row in enumerate(rows.read(db, table), 1)
            if row[0] in extra
        ]
        rows.put(db, table, changed)
    save_settings(db, replace(settings(db), columns_stamp=token_hex(8)))


def _row(number: int, r: Record) -> tuple[str | int | None, ...]:
    original = None if r.original == r.sequence else r.original
    return number, r.id, r.description, r.sequence, original, json.dumps(r.extra), r.set_aside


def _record(row: Sequence[Any]) -> Record:
    name, text, letters, original, extra, aside = row
    columns = {} if extra == "{}" else json.loads(extra)
    return Record(name, text, letters, letters if original is None else original, columns, aside)


def given(db: Connection, of: Sequence[Record] | None = None) -> GivenProximity | None:
    """Return the user's own proximities, if any: among the records `of`, or else as loaded."""
    if settings(db).kind != "matrix":
        return None
    parts = db.execute("SELECT CAST(bytes AS BLOB) FROM given ORDER BY part")
    if (saved := read_arrays(io.BytesIO(b"".join(part or b"" for (part,) in parts)))) is None:
        raise rows.Damaged
    whole = GivenProximity(
        saved["form"].item(), saved["values"], saved.get("pairs"), saved["similarity"].item()
    )
    if of is None or len(of) == count_records(db):
        return whole
    ids = {record.id for record in of}
    kept = np.array([record.id in ids for record in records(db)])
    if whole.pairs is not None:
        within = kept[whole.pairs].all(axis=1)
        pairs = (np.cumsum(kept) - 1)[whole.pairs[within]]
        return replace(whole, values=whole.values[within], pairs=pairs)
    values = whole.values[kept]
    return replace(whole, values=values[:, kept] if whole.form == "square" else values)


def save_given(db: Connection, proximity: GivenProximity) -> None:
    """Store the user's own proximities."""
    buffer = io.BytesIO()
    save_arrays(
        buffer, **{key: value for key, value in vars(proximity).items() if value is not None}
    )
    data = buffer.getbuffer()
    parts = ((data[at : at + _PART_BYTES],) for at in range(0, len(data), _PART_BYTES))
    db.executemany("INSERT INTO given VALUES (NULL, ?)", parts)


def receipts(db: Connection) -> list[Loading]:
    """Return the receipt of every import, oldest first."""
    return [
        Loading(time, json.loads(inputs), Receipt.from_json(json.loads(saved)))
        for time, inputs, saved in rows.read(db, "receipts")
    ]


def add_receipt(db: Connection, inputs: list[tuple[str, str]], receipt: Receipt) -> None:
    """Store the receipt of an import."""
    rows.add(db, "receipts", now(), json.dumps(inputs), json.dumps(receipt.to_json()))
