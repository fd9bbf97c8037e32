"""Keeps a snapshot up to date by reading only what has changed, whoever changed it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Generic, TypeVar

from ssvq.curation.catalogue import Catalogue
from ssvq.curation.snapshot import Snapshot
from ssvq.store import Connection, content, log
from ssvq.store.audits import AuditSample, audits, population
from ssvq.store.database import Database
from ssvq.store.replay import records_stamp
from ssvq.store.results import RESULT_FILE, Result, load_result
from ssvq.store.state import LabelState

T = TypeVar("T")


class WatchedFile(Generic[T]):
    """A file that is only ever replaced whole, loaded once for each version."""

    def __init__(self, path: Path, load: Callable[[Path], T | None]) -> None:
        self._path, self._load = path, load
        self._latest: tuple[object, T | None] = None, None

    def version(self) -> object:
        """Return a value that changes whenever the file is replaced; None if there is no file."""
        try:
            stat = self._path.stat()
        except OSError:
            return None
        return stat.st_ino, stat.st_mtime_ns, stat.st_size

    def get(self) -> T | None:
        """Return the file's contents; None if it is absent or unreadable."""
        if (version := self.version()) is None:
            return None
        if version != self._latest[0] or self._latest[1] is None:  # a failure may be a passing one
            self._latest = version, self._load(self._path)
        return self._latest[1]


class Watcher:
    """Makes the snapshots of one project."""

    def __init__(self, database: Database, cache: Path) -> None:
        self._database = database
        self._population: tuple[object, dict[str, str]] = None, {}
        self._result = WatchedFile(cache / RESULT_FILE, load_result)
        self._last: tuple[Snapshot, object] | None = None
        """With the version of the result's file at the time."""
        self._lock = Lock()

    def snapshot(self, db: Connection) -> Snapshot:
        """Return the project as it stands. Call it before the transaction writes, as it is kept."""
        settings, every_audit = content.settings(db), audits(db)
        with self._lock:
            last, last_version = self._last or (None, None)
            # Checksums differ if the file was put back from a copy, or the cache is another's.
            state = last.state if last else LabelState()
            if state.checksum(state.revision) != log.checksum(db, state.revision):
                state = LabelState()
            state = state.under(settings).after(log.actions(db, state.revision))
            stamp = records_stamp(settings.records_stamp, state.record_steps)
            settings, version = replace(settings, records_stamp=stamp), self._result.version()
            if (
                last
                and state is last.state
                and (settings, every_audit, version) == (last.settings, last.audits, last_version)
                and (version is None or vars(last).get("result", True))  # or reading it failed
            ):
                return last
            if last and last.settings.content_stamp == settings.content_stamp:
                records = last.records
            else:
                records = Catalogue(content.records(db, state.record_steps))
            result = partial(self._fitting_result, state, stamp)
            drawn_from = partial(self._audit_population, every_audit)
            self._last = (
                Snapshot(settings, records, state, every_audit, result, drawn_from),
                version,
            )
            return self._last[0]

    def _audit_population(self, every_audit: list[AuditSample], number: int) -> dict[str, str]:
        """Read the predictions that an audit was drawn from. The last ones read are kept."""
        held = self._population
        if held[0] != every_audit[number - 1]:
            with self._database.read() as db:
                held = self._population = every_audit[number - 1], population(db, number)
        return held[1]

    def _fitting_result(self, state: LabelState, stamp: str) -> Result | None:
        """Return the saved result if it was learnt from this log and these records."""
        result = self._result.get()
        if result and result.checksum == state.checksum(result.revision):
            return result if stamp.startswith(result.records_stamp) else None
        return None
