"""Every audit that was drawn: its sample, and the predictions that it was drawn from."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping
from sqlite3 import Connection
from typing import NamedTuple

from ssvq.store import rows


class AuditSample(NamedTuple):
    """A random sample of predictions. The answers to it are ordinary labels in the log."""

    revision: int
    time: str
    population: int
    """How many predictions it was drawn from."""
    sample: dict[str, str]
    """Record IDs in random order, each with the label that the model then gave it."""
    fingerprint: str
    """Of the records and settings at the time."""
    strata: Mapping[str, int] = {}
    """If drawn class by class, each class's number of predictions. The key "" pools the rest."""
    cancelled: bool = False
    number: int = 0
    """From 1 up, in the order of drawing."""


def audits(db: Connection) -> list[AuditSample]:
    """Return every audit, oldest first."""
    found, facts = list(rows.read(db, "audits")), list(rows.read(db, "audit_facts"))
    rows.require(len(found) == len(facts))
    return [
        AuditSample(row[0], row[1], row[2], json.loads(row[3]), row[4])._replace(
            strata=json.loads(strata), cancelled=bool(cancelled), number=number
        )
        for number, (row, (strata, cancelled)) in enumerate(zip(found, facts, strict=True), 1)
    ]


def add_audit(db: Connection, new: AuditSample, predictions: Mapping[str, str]) -> None:
    """Store an audit, with the predictions that it was drawn from."""
    rows.add(db, "audits", *new[:3], json.dumps(new.sample), new.fingerprint)
    rows.add(db, "audit_facts", json.dumps(new.strata), 0)
    packed = zlib.compress(json.dumps(predictions).encode(), 1)
    rows.add(db, "audit_populations", b64encode(packed).decode())


def cancel_audit(db: Connection, audit: AuditSample) -> None:
    """Mark an audit as cancelled."""
    rows.put(db, "audit_facts", [(audit.number, json.dumps(audit.strata), 1)])


def population(db: Connection, number: int) -> dict[str, str]:
    """Return the predictions that an audit was drawn from. Format 1 kept none."""
    (text,) = rows.read_one(db, "audit_populations", number)
    try:
        return json.loads(zlib.decompress(b64decode(text))) if text else {}
    except zlib.error as error:
        raise rows.Damaged from error
