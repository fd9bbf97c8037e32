"""The app's folder of projects. A project's key is its folder's name."""

import os
import re
import secrets
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from ssvq.core import ProjectError
from ssvq.core.files import move
from ssvq.core.places import HOME_VARIABLE
from ssvq.core.wording import counted
from ssvq.project import Project
from ssvq.store import content, log
from ssvq.store.creating import remove_abandoned
from ssvq.store.database import FILE_NAME, Database
from ssvq.store.state import LabelState


class ListedProject(NamedTuple):
    """A project as the list shows it."""

    key: str
    name: str
    about: str
    changed: float
    labels: int = 0


class Library:
    """The folder in which the app keeps projects."""

    def __init__(self, home: Path | None = None) -> None:
        default = os.environ.get(HOME_VARIABLE) or user_data_path("ssvq", appauthor=False)
        self.home = Path(home or default).expanduser().absolute()
        self.bin = self.home / ".deleted"

    def entries(self, *, deleted: bool = False) -> list[ListedProject]:
        """List the projects, last changed first. One that cannot be opened gives the cause."""
        files = (self.bin if deleted else self.home).glob(f"*/{FILE_NAME}")
        return sorted(map(_entry, files), key=lambda entry: -entry.changed)

    def folder(self, key: str, *, deleted: bool = False) -> Path:
        """Return a project's folder. Keys come from URLs, so they are never joined to a path."""
        for file in (self.bin if deleted else self.home).glob(f"*/{FILE_NAME}"):
            if file.parent.name == key:
                return file.parent
        raise ProjectError("There is no such project here. It may have been deleted.")

    def make(self, name: str, create: Callable[[Path], Project]) -> str:
        """Make a project in a new folder, and return its key."""
        remove_abandoned(self.home)
        return create(self.home / f"{slug(name)}-{secrets.token_hex(3)}").folder.name

    def delete(self, key: str) -> None:
        """Move a project aside. Nothing in ssvq erases one."""
        _move(self.folder(key), self.bin)

    def restore(self, key: str) -> None:
        """Bring back a deleted project."""
        _move(self.folder(key, deleted=True), self.home)


def slug(name: str) -> str:
    """Make a name safe in a URL, and as part of a file name on any system."""
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:40] or "project"


def _entry(file: Path) -> ListedProject:
    key = file.parent.name
    try:
        stat = file.stat()
        return _read_entry(file, stat.st_mtime, (stat.st_ino, stat.st_mtime_ns, stat.st_size))
    except (ProjectError, OSError) as error:
        return ListedProject(key, key, str(error), 0)


@lru_cache(maxsize=1024)
def _read_entry(file: Path, changed: float, _version: object) -> ListedProject:
    """Count a project's records and labels, once for each version of its file."""
    database = Database(file)
    database.open(upgrade=False)
    with database.read() as db:
        settings, count = content.settings(db), content.count_records(db)
        state = LabelState().after(log.actions(db))
    count, labels = count + state.records_gained, len(state.labels)
    about = (
        f"{counted(count, f'{settings.kind} record')} · {counted(labels, 'label')} in "
        f"{counted(len(state.sizes), 'class', 'classes')}"
    )
    return ListedProject(file.parent.name, settings.name, about, changed, labels)


def _move(folder: Path, parent: Path) -> None:
    target = parent / folder.name
    try:
        parent.mkdir(exist_ok=True)
        move(folder, Path(f"{target}-{secrets.token_hex(3)}") if target.exists() else target)
    except OSError as error:
        raise ProjectError(f"Cannot move {folder}: {error.strerror}.") from error
