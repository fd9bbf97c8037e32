"""The SQLite file: opening it, upgrading it, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory

from ssvq.core import InputError, ProjectError
from ssvq.core.files import move
from ssvq.store import content, schema
from ssvq.store.rows import require
from ssvq.store.schema import FORMAT
from ssvq.store.soundness import check_contents

FILE_NAME = "project.sqlite"
WORK_LOCK = "train.lock"

_BUSY_SECONDS = 120
_DAMAGED = "the file is damaged, or was changed by another program. Restore it from an archive"
_CAUSES = {
    "SQLITE_FULL": "the disk is full. Free some space and try again",
    "SQLITE_IOERR": "the disk refused the request. It may be full",
    "SQLITE_READONLY": "the folder is read-only. Copy the project somewhere you can write",
    "SQLITE_CANTOPEN": "the file is gone, or its folder is read-only or full",
    "SQLITE_NOTADB": "this is not an ssvq project, or it is damaged",
    "SQLITE_BUSY": "another program has held the file for two minutes",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_ERROR": _DAMAGED,  # a table or column is missing
}


class _NotOurs(sqlite3.DatabaseError):
    sqlite_errorname = "SQLITE_NOTADB"


class Database:
    """A project's SQLite file. Connections are short-lived, so any thread may use it.

    The rollback journal is kept on purpose. Unlike WAL it needs no write access to read, needs
    no shared memory, and leaves one file between transactions. Nothing else in the process may
    open that file: on POSIX, closing it would drop SQLite's locks.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._stand_in: TemporaryDirectory[str] | None = None
        """Holds an upgraded copy, which is read in place of an old project that stays as it is."""
        self._why_not_upgraded = ""

    def create(self) -> None:
        """Make the file, with empty tables."""
        self.path.touch(exist_ok=False)
        with self._connect() as db:
            db.execute("BEGIN")
            schema.create(db)
            db.execute("COMMIT")

    def open(self, *, upgrade: bool = True) -> None:
        """Refuse what this release cannot read, and upgrade an older format.

        An older project that cannot be written, or may not be upgraded, can still be read.
        """
        with suppress(PermissionError):  # reading gives the cause
            if not self.path.is_file():
                raise ProjectError(f"There is no project in {self.path.parent}.")
        with self._connect() as db:
            old = _known_format(db) < FORMAT
        if old and not upgrade:
            self._read_from_copy(f"{self.path} has not been upgraded.")
        elif old:
            try:
                self._upgrade()
            except ProjectError as error:
                self._read_from_copy(str(error))
        with self.read() as db:
            content.settings(db)

    def adopt(self) -> None:
        """Check a file from an archive, and upgrade it. The archive itself is the saved copy."""
        with self._connect("the project in this archive") as db:
            db.execute("BEGIN IMMEDIATE")
            _check_tables(db)
            schema.migrate(db)
            check_contents(db)
            db.execute("COMMIT")

    def copy_to(self, path: Path) -> None:
        """Write a copy and check it, so that a damaged project never passes for a backup."""
        with self._connect() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)
            _check_tables(copy)
            check_contents(copy)

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """Begin a transaction that reads. No write can finish until the block ends."""
        with self._connect() as db:
            db.execute("BEGIN")
            require(_known_format(db) == FORMAT)
            yield db

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """Begin a transaction that writes: all or nothing, and on disk when the block ends."""
        if self._stand_in:
            raise ProjectError(self._why_not_upgraded)
        with self._connect() as db:
            db.execute("BEGIN IMMEDIATE")
            require(_known_format(db) == FORMAT)
            try:
                yield db
            except UnicodeEncodeError as error:
                raise InputError(
                    f"{error.object[:60]!r} is not valid text. Nothing was changed."
                ) from error
            db.execute("COMMIT")

    def _upgrade(self) -> None:
        """Save a copy beside the project, then migrate it in one transaction."""
        with self._connect() as db:
            db.execute("BEGIN IMMEDIATE")
            if (old := _known_format(db)) == FORMAT:  # another process has just done it
                return
            saved = self.path.with_suffix(f".format-{old}.sqlite")
            partial = saved.with_suffix(".partial")
            try:
                partial.unlink(missing_ok=True)
                self._back_up(partial)
                copymode(self.path, partial)
                move(partial, saved)
            except OSError as error:
                raise ProjectError(f"Cannot upgrade {self.path}: {error.strerror}.") from error
            finally:
                with suppress(OSError):
                    partial.unlink()
            schema.migrate(db)
            db.execute("COMMIT")

    def _read_from_copy(self, why: str) -> None:
        try:
            scratch = TemporaryDirectory()
        except OSError as error:
            raise ProjectError(why) from error
        self._back_up(Path(scratch.name, FILE_NAME))
        self._stand_in, self._why_not_upgraded = scratch, why
        with self._connect() as db:
            db.execute("BEGIN")
            schema.migrate(db)
            db.execute("COMMIT")

    def _back_up(self, path: Path) -> None:
        with self._connect() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)

    @contextmanager
    def _connect(self, name: str = "") -> Iterator[sqlite3.Connection]:
        # Only an empty authority lets a Windows network path through as a URI.
        file = Path(self._stand_in.name, FILE_NAME) if self._stand_in else self.path
        path = file.as_uri().removeprefix("file:")
        uri = f"file:{path}" if path.startswith("///") else f"file://{path}"
        try:
            with closing(
                sqlite3.connect(
                    f"{uri}?mode=rw", timeout=_BUSY_SECONDS, isolation_level=None, uri=True
                )
            ) as db:
                db.executescript(
                    "PRAGMA trusted_schema = OFF; PRAGMA foreign_keys = ON;"
                    "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;"
                )
                yield db
        except UnicodeDecodeError as error:  # a name in the schema
            raise ProjectError(f"Cannot use {name or self.path}: {_DAMAGED}.") from error
        except sqlite3.DatabaseError as error:
            undecodable = isinstance(error, sqlite3.OperationalError)  # if it has no code
            code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT" if undecodable else "")
            cause = _CAUSES.get("_".join(code.split("_")[:2]), error)
            raise ProjectError(f"Cannot use {name or self.path}: {cause}.") from error


def _known_format(db: sqlite3.Connection) -> int:
    """Return the format. Every transaction asks, as a newer release may upgrade an open project."""
    if db.execute("PRAGMA application_id").fetchone() != (schema.APPLICATION_ID,):
        raise _NotOurs
    if (version := schema.version(db)) > FORMAT:
        raise ProjectError(
            f"This project was saved by a newer ssvq (format {version}; this one reads up to "
            f"{FORMAT}). It has not been touched. Upgrade ssvq to open it."
        )
    require(version >= 1)
    return version


def _check_tables(db: sqlite3.Connection) -> None:
    """Check that the file is intact, and holds its format's tables and no views or triggers."""
    listing = "SELECT type, name, sql FROM sqlite_master ORDER BY name"
    with closing(sqlite3.connect(":memory:")) as ours:
        schema.create(ours, _known_format(db))
        require(db.execute(listing).fetchall() == ours.execute(listing).fetchall())
    require(db.execute("PRAGMA integrity_check").fetchone() == ("ok",))
