"""The tables of each format, and the migrations that lead from one format to the next.

A new project is made in format 1 and migrated, so that new and upgraded projects cannot differ.
No table is STRICT, as the SQLite of Red Hat 9 and its kin could not open it.
"""

import json
from collections.abc import Callable
from sqlite3 import Connection

from ssvq.store import rows

APPLICATION_ID = int.from_bytes(b"ssvq")

_FORMAT_1 = """
CREATE TABLE sizes (name TEXT PRIMARY KEY, size INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE settings (number INTEGER PRIMARY KEY, json TEXT NOT NULL, checksum INTEGER NOT NULL);
CREATE TABLE receipts (
    number INTEGER PRIMARY KEY, time TEXT NOT NULL, inputs TEXT NOT NULL, lines TEXT NOT NULL,
    checksum INTEGER NOT NULL
);
CREATE TABLE records (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, description TEXT NOT NULL,
    sequence TEXT NOT NULL, original TEXT, extra TEXT NOT NULL, set_aside TEXT NOT NULL,
    checksum INTEGER NOT NULL
);
CREATE TABLE given (part INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE actions (
    revision INTEGER PRIMARY KEY, verb TEXT NOT NULL, curator TEXT NOT NULL, time TEXT NOT NULL,
    asked TEXT NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL,
    undoes INTEGER REFERENCES actions, token TEXT UNIQUE, checksum TEXT NOT NULL
);
CREATE TABLE events (
    revision INTEGER NOT NULL REFERENCES actions, place INTEGER NOT NULL, record TEXT NOT NULL,
    verb TEXT NOT NULL, label TEXT NOT NULL, source TEXT NOT NULL,
    curator TEXT NOT NULL, time TEXT NOT NULL, note TEXT NOT NULL,
    PRIMARY KEY (revision, place)
) WITHOUT ROWID;
CREATE TABLE rounds (
    number INTEGER PRIMARY KEY, revision INTEGER NOT NULL, time TEXT NOT NULL,
    labels INTEGER NOT NULL, classes INTEGER NOT NULL, called INTEGER NOT NULL,
    set_b INTEGER NOT NULL, changed INTEGER NOT NULL, fingerprint TEXT NOT NULL,
    checksum INTEGER NOT NULL
);
CREATE TABLE audits (
    number INTEGER PRIMARY KEY, revision INTEGER NOT NULL, time TEXT NOT NULL,
    population INTEGER NOT NULL, sample TEXT NOT NULL, fingerprint TEXT NOT NULL,
    checksum INTEGER NOT NULL
);
"""

_ADDED_IN_FORMAT_2 = """
CREATE TABLE details (revision INTEGER PRIMARY KEY REFERENCES actions, json TEXT NOT NULL);
CREATE TABLE additions (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL, description TEXT NOT NULL,
    sequence TEXT NOT NULL, original TEXT, extra TEXT NOT NULL, set_aside TEXT NOT NULL,
    revision INTEGER NOT NULL REFERENCES actions, checksum INTEGER NOT NULL
);
CREATE TABLE audit_facts (
    number INTEGER PRIMARY KEY REFERENCES audits, strata TEXT NOT NULL,
    cancelled INTEGER NOT NULL, checksum INTEGER NOT NULL
);
CREATE TABLE audit_populations (
    number INTEGER PRIMARY KEY REFERENCES audits, predictions TEXT NOT NULL,
    checksum INTEGER NOT NULL
);
"""


def _to_format_2(db: Connection) -> None:
    """Add hints, class facts, additions as steps and fuller audits. Compare both strands."""
    _run(db, _ADDED_IN_FORMAT_2)
    for _ in range(rows.count(db, "audits")):
        rows.add(db, "audit_facts", "{}", 0)
        rows.add(db, "audit_populations", "")
    for (text,) in list(rows.read(db, "settings")):
        settings = json.loads(text)
        scoring = settings["scoring"]
        scoring["both_strands"] = settings["kind"] == "nucleotide"
        if scoring["matrix"] == "BLOSUM80":  # the name now means BLAST's half-bit table
            scoring["matrix"] = "BLOSUM80_3"
        rows.put(db, "settings", [(1, json.dumps(settings))])


MIGRATIONS: list[Callable[[Connection], None]] = [_to_format_2]
"""The first leads from format 1 to 2, and so on. A released migration is never edited."""
FORMAT = len(MIGRATIONS) + 1


def version(db: Connection) -> int:
    """Return the format of a database."""
    return db.execute("PRAGMA user_version").fetchone()[0]


def create(db: Connection, up_to: int = FORMAT) -> None:
    """Make the tables of a format in an empty database."""
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")
    _run(db, _FORMAT_1)
    migrate(db, up_to)


def migrate(db: Connection, up_to: int = FORMAT) -> None:
    """Bring a database up to a format, within the caller's transaction."""
    with rows.expecting_sense():
        for migration in MIGRATIONS[version(db) - 1 : up_to - 1]:
            migration(db)
    db.execute(f"PRAGMA user_version = {up_to}")


def _run(db: Connection, script: str) -> None:
    """Run statements one by one, as `executescript` would commit the open transaction."""
    for statement in script.split(";"):
        db.execute(statement)
