"""The label log. It only grows: an undo is one more action."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from sqlite3 import Connection
from typing import Any, Literal, NamedTuple

from ssvq.store.content import now
from ssvq.store.rows import count, expecting_sense, grow, require

RecordVerb = Literal["add", "replace", "remove"]
EventVerb = Literal[
    "label", "clear", "hint", "skip", "park", "exclude", "restore", "propose", "dismiss", RecordVerb
]
"""`hint` gives an unverified name, or takes it away if the label is empty. `propose` is an imported
label that conflicts with another; `dismiss` turns it down."""


class Event(NamedTuple):
    """What an action did to one record."""

    record: str
    verb: EventVerb
    label: str = ""
    source: str = ""
    curator: str = ""
    time: str = ""
    note: str = ""


class Action(NamedTuple):
    """One step of a curator, undone as a whole."""

    verb: str
    """An event's verb, or `import`, `accept`, `group`, `rename`, `merge`, `delete`, `levels`,
    `describe`, `undo` or `redo`."""
    curator: str = ""
    time: str = ""
    asked: str = ""
    old: str = ""
    """The class that is renamed or merged to `new`, or deleted."""
    new: str = ""
    undoes: int | None = None
    revision: int = 0
    events: Sequence[Event] = ()
    details: Mapping[str, Any] = {}
    """`apart`: names that are classes of their own, though others differ from them only in case.
    `levels`: the separator of paths, if classes move. `class` and `facts`: what is described.
    `inner`: the levels above its names. `step`: what a redo brings back."""
    checksum: str = ""
    """Of this action and all before it. It shows damage, and tells two histories apart."""

    @property
    def moves_classes(self) -> bool:
        """Whether it renames, merges or deletes classes."""
        return bool(self.old) or self.verb == "levels"


def answered(db: Connection, token: str) -> bool:
    """Tell whether a step has been stored under this token."""
    return db.execute("SELECT 1 FROM actions WHERE token = ?", (token,)).fetchone() is not None


def append(db: Connection, action: Action, token: str | None = None) -> int:
    """Store a step, and return its revision. An imported event keeps its own curator and time."""
    time, revision = now(), grow(db, "actions", 1)
    db.execute(
        "INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '')",
        (revision, *action._replace(time=time)[:7], token),
    )
    db.executemany(
        "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (revision, place, *e[:4], e.curator or action.curator, e.time or time, e.note)
            for place, e in enumerate(action.events)
        ),
    )
    if action.details:
        text = json.dumps(action.details, ensure_ascii=False)
        db.execute("INSERT INTO details VALUES (?, ?)", (revision, text))
    (stored,) = _read(db, revision - 1)  # as SQLite holds it, which turns a number into text
    sealed = _chained(checksum(db, revision - 1), stored)
    db.execute("UPDATE actions SET checksum = ? WHERE revision = ?", (sealed, revision))
    return revision


def actions(db: Connection, after: int = 0) -> list[Action]:
    """Return the checked steps that follow a revision."""
    found, before = _read(db, after), checksum(db, after)
    for action in found:
        require(action.checksum == _chained(before, action))
        before = action.checksum
    return found


def checksum(db: Connection, revision: int) -> str:
    """Return the log's checksum at a revision; empty if it holds no such revision."""
    row = db.execute("SELECT checksum FROM actions WHERE revision = ?", (revision,)).fetchone()
    return row[0] if row else ""


def _read(db: Connection, after: int) -> list[Action]:
    events = defaultdict(list)
    for row in db.execute(
        "SELECT revision, record, verb, label, source, curator, time, note FROM events"
        " WHERE revision > ? ORDER BY revision, place",
        (after,),
    ):
        events[row[0]].append(Event._make(row[1:]))
    rows = db.execute(
        "SELECT verb, curator, time, asked, old, new, undoes, revision, checksum FROM actions"
        " WHERE revision > ? ORDER BY revision",
        (after,),
    )
    with expecting_sense():
        texts = db.execute("SELECT revision, json FROM details WHERE revision > ?", (after,))
        details = {revision: json.loads(text) for revision, text in texts}
    found = [
        Action._make((*row[:8], events.pop(row[7], []), details.pop(row[7], {}), row[8]))
        for row in rows
    ]
    require(not events and not details and after + len(found) == count(db, "actions"))
    return found


def _chained(before: str, action: Action) -> str:
    # Steps without details are summed as in format 1, so that its checksums still hold.
    fields = action[:-1] if action.details else action[:-2]
    text = json.dumps([before, *fields], default=repr)  # damage can turn text into bytes
    return blake2b(text.encode(), digest_size=8).hexdigest()
