"""What was loaded into a project, and its settings."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from secrets import token_hex
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from ssvq import __version__
from ssvq.core import GivenProximity, Kind, Record, Scoring
from ssvq.core.arrays import read_arrays
from ssvq.store import rows

_PART_BYTES = 1 << 26  # SQLite holds under 1 GB in one value


@dataclass(frozen=True)
class Settings:
    name: str
    kind: Kind
    scoring: Scoring = field(default_factory=Scoring)
    model: str = "guided"
    seed: int = 0
    error_rate: float = 0.1
    records_stamp: str = ""
    """Grows whenever records are added, so it begins with each of its earlier values."""
    columns_stamp: str = ""
    """New whenever imported columns change."""

    @property
    def content_stamp(self) -> str:
        return self.records_stamp + self.columns_stamp

    @property
    def comparison(self) -> str:
        """All that the proximities depend on."""
        return json.dumps([self.records_stamp, asdict(self.scoring)])

    @property
    def fingerprint(self) -> str:
        """All that a result depends on, apart from the labels."""
        return f"{self.comparison} {self.model} {self.seed} {__version__}"


class Loading(NamedTuple):
    """The receipt of one import."""

    time: str
    inputs: list[tuple[str, str]]
    """File names and their SHA-256."""
    lines: list[str]


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def settings(db: Connection) -> Settings:
    found = [json.loads(text) for (text,) in rows.read(db, "settings")]
    rows.require(len(found) == 1)
    return Settings(**found[0] | {"scoring": Scoring(**found[0]["scoring"])})


def save_settings(db: Connection, new: Settings) -> None:
    number = rows.count(db, "settings") or rows.grow(db, "settings", 1)
    rows.put(db, "settings", [(number, json.dumps(asdict(new)))])


def count_records(db: Connection) -> int:
    return rows.count(db, "records")


def records(db: Connection) -> list[Record]:
    return [
        Record(name, text, letters, letters if given is None else given, json.loads(extra), aside)
        for name, text, letters, given, extra, aside in rows.read(db, "records")
    ]


def add_records(db: Connection, new: Sequence[Record]) -> None:
    if not new:
        return
    old, first = settings(db), rows.grow(db, "records", len(new))
    rows.put(db, "records", (_row(*each) for each in enumerate(new, first)))
    save_settings(db, replace(old, records_stamp=old.records_stamp + token_hex(8)))


def set_columns(db: Connection, extra: Mapping[str, Mapping[str, str]]) -> None:
    if not extra:
        return
    changed = (
        _row(number, replace(record, extra=dict(extra[record.id])))
        for number, record in enumerate(records(db), 1)
        if record.id in extra
    )
    rows.put(db, "records", changed)
    save_settings(db, replace(settings(db), columns_stamp=token_hex(8)))


def _row(number: int, r: Record) -> tuple[str | int | None, ...]:
    original = None if r.original == r.sequence else r.original
    return number, r.id, r.description, r.sequence, original, json.dumps(r.extra), r.set_aside


def given(db: Connection) -> GivenProximity | None:
    if settings(db).kind != "matrix":
        return None
    parts = db.execute("SELECT CAST(bytes AS BLOB) FROM given ORDER BY part")
    if (saved := read_arrays(io.BytesIO(b"".join(part or b"" for (part,) in parts)))) is None:
        raise rows.Damaged
    return GivenProximity(
        saved["form"].item(), saved["values"], saved.get("pairs"), saved["similarity"].item()
    )


def save_given(db: Connection, proximity: GivenProximity) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, **{key: value for key, value in vars(proximity).items() if value is not None})
    data = buffer.getbuffer()
    parts = ((data[at : at + _PART_BYTES],) for at in range(0, len(data), _PART_BYTES))
    db.executemany("INSERT INTO given VALUES (NULL, ?)", parts)


def receipts(db: Connection) -> list[Loading]:
    found = rows.read(db, "receipts")
    return [Loading(time, json.loads(inputs), json.loads(lines)) for time, inputs, lines in found]


def add_receipt(db: Connection, inputs: list[tuple[str, str]], lines: list[str]) -> None:
    rows.add(db, "receipts", now(), json.dumps(inputs), json.dumps(lines))
