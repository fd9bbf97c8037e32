"""What every part of `Project` shares: its folder, its database and its snapshot."""

from __future__ import annotations

import getpass
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ssvq.curation.snapshot import Snapshot
from ssvq.curation.watcher import Watcher
from ssvq.proximity import Compute
from ssvq.store import content, log
from ssvq.store.database import FILE_NAME, Database

if TYPE_CHECKING:
    from ssvq.curation.training.runner import Trainer

T = TypeVar("T")


def login_name() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return ""


class ProjectBase:
    """A project's folder, opened."""

    def __init__(self, folder: str | Path, curator: str | None = None) -> None:
        self.folder = Path(folder).absolute()
        self.curator = login_name() if curator is None else curator
        self.compute = Compute()
        self._database, self._cache = Database(self.folder / FILE_NAME), self.folder / "cache"
        self._database.check()
        self._watcher = Watcher(self._cache)
        self._kept: dict[object, Any] = {}

    @classmethod
    def open(cls, folder: str | Path, curator: str | None = None) -> Self:
        return cls(folder, curator)

    def as_curator(self, name: str) -> Self:
        """The same project, sharing what is held in memory, with decisions signed by another."""
        other = copy(self)
        other.curator = name
        return other

    def snapshot(self) -> Snapshot:
        """The records, labels and newest model as they stand. Cheap to call again."""
        with self._database.read() as db:
            return self._watcher.snapshot(db)

    def receipts(self) -> list[content.Loading]:
        with self._database.read() as db:
            return content.receipts(db)

    def _act(
        self, decide: Callable[[Snapshot], log.Action | None], token: str | None = None
    ) -> int | None:
        with self._database.write() as db:
            if token and log.answered(db, token):
                return None
            action = decide(self._watcher.snapshot(db))
            return log.append(db, action._replace(curator=self.curator), token) if action else None

    @cached_property
    def _trainer(self) -> Trainer:
        from ssvq.curation.training.runner import Trainer

        return Trainer(self._database, self._cache, self.snapshot)

    def _keep(self, key: object, make: Callable[[], T]) -> T:
        """Return the value held in memory under `key`, making it on first use."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]
