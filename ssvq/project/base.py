"""What every part of `Project` shares: its folder, its database and its snapshot."""

from __future__ import annotations

import getpass
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ssvq.core import no_progress
from ssvq.core.arguments import require_type
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.watcher import Watcher
from ssvq.proximity import Compute
from ssvq.store import content, log
from ssvq.store.database import FILE_NAME, Database

if TYPE_CHECKING:
    from ssvq.curation.training.runner import Trainer

T = TypeVar("T")


def login_name() -> str:
    """Return the name of the user who runs this process; empty if it is unknown."""
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return ""


class ProjectBase:
    """A project's folder, opened."""

    def __init__(self, folder: str | Path, curator: str | None = None) -> None:
        require_type("folder", folder, str | PathLike, "a path")
        require_type("curator", curator, str, "text", optional=True)
        self.folder = Path(folder).absolute()
        self.curator = login_name() if curator is None else curator
        self.compute = Compute()
        self._database, self._cache = Database(self.folder / FILE_NAME), self.folder / "cache"
        self._database.open()
        self._watcher = Watcher(self._database, self._cache)
        self._kept: dict[object, Any] = {}

    @property
    def compute(self) -> Compute:
        """Where comparing and training run."""
        return self._compute

    @compute.setter
    def compute(self, compute: Compute) -> None:
        require_type("compute", compute, Compute, "an ssvq.Compute")
        self._compute = compute

    @classmethod
    def open(cls, folder: str | Path, curator: str | None = None) -> Self:
        """Open a project. One of an older format is upgraded, after saving a copy beside it.

        Parameters
        ----------
        folder : str or Path
            The project's folder.
        curator : str, optional
            Who signs the decisions; by default the login name.

        Returns
        -------
        Project
            The project.

        Raises
        ------
        ProjectError
            If there is no project, or it is damaged or from a newer ssvq.
        """
        return cls(folder, curator)

    def as_curator(self, name: str) -> Self:
        """Return the same project, with decisions signed by another curator.

        Parameters
        ----------
        name : str
            The curator.

        Returns
        -------
        Project
            It shares what this one holds in memory.
        """
        require_type("name", name, str, "text")
        other = copy(self)
        other.curator = name
        return other

    def snapshot(self, *, model: bool = True) -> Snapshot:
        """Return the records, labels and newest model as they stand. It is cheap to call again.

        Parameters
        ----------
        model : bool, optional
            False saves reading the model from disk, for callers that need only records and labels.

        Returns
        -------
        Snapshot
            It never changes.
        """
        with self._database.read() as db:
            view = self._watcher.snapshot(db)
            if model:
                _ = view.result  # read while writers are kept out, so that it fits the log
            return view

    def receipts(self) -> list[content.Loading]:
        """Return the receipt of every import.

        Returns
        -------
        list of Loading
            Oldest first, each with `time`, `inputs` and `lines`.
        """
        with self._database.read() as db:
            return content.receipts(db)

    def _act(
        self, decide: Callable[[Snapshot], log.Action | None], token: str | None = None
    ) -> int | None:
        """Store the step that `decide` makes of the project as it stands, in one transaction."""
        with self._database.write() as db:
            if token and log.answered(db, token):
                return None
            action = decide(self._watcher.snapshot(db))
            return log.append(db, action._replace(curator=self.curator), token) if action else None

    @cached_property
    def _trainer(self) -> Trainer:
        from ssvq.curation.training.runner import Trainer

        return Trainer(self._database, self._cache, self.snapshot)

    def _view_or_trained(self, view: Snapshot | None) -> Snapshot:
        """Return `view`, or else a snapshot taken after training, if that is due."""
        require_type("view", view, Snapshot, "a snapshot", optional=True)
        if view is None and self.snapshot().stale:
            self._trainer.train(self.compute, no_progress)
        return view or self.snapshot()

    def _keep(self, key: object, make: Callable[[], T]) -> T:
        """Return the value held in memory under `key`, making it on first use."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]
