"""The app's folder of projects. A project's key is its folder's name."""

import os
import re
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from ssvq.core import ProjectError
from ssvq.core.files import move
from ssvq.core.places import HOME_VARIABLE
from ssvq.project import Project
from ssvq.store import content
from ssvq.store.database import FILE_NAME, Database, remove_abandoned


class Entry(NamedTuple):
    key: str
    name: str
    about: str
    changed: float


class Library:
    def __init__(self, home: Path | None = None) -> None:
        default = os.environ.get(HOME_VARIABLE) or user_data_path("ssvq", appauthor=False)
        self.home = Path(home or default).expanduser().absolute()
        self.bin = self.home / ".deleted"

    def entries(self, *, deleted: bool = False) -> list[Entry]:
        """Last changed first. A project that cannot be opened is listed with the cause."""
        files = (self.bin if deleted else self.home).glob(f"*/{FILE_NAME}")
        return sorted(map(_entry, files), key=lambda entry: -entry.changed)

    def folder(self, key: str, *, deleted: bool = False) -> Path:
        """Keys come from URLs, so they are looked up in the listing and never joined to a path."""
        for file in (self.bin if deleted else self.home).glob(f"*/{FILE_NAME}"):
            if file.parent.name == key:
                return file.parent
        raise ProjectError("There is no such project here. It may have been deleted.")

    def make(self, name: str, create: Callable[[Path], Project]) -> str:
        remove_abandoned(self.home)
        return create(self.home / f"{slug(name)}-{secrets.token_hex(3)}").folder.name

    def delete(self, key: str) -> None:
        """Only moves the project aside. Nothing in ssvq erases one."""
        _move(self.folder(key), self.bin)

    def restore(self, key: str) -> None:
        _move(self.folder(key, deleted=True), self.home)


def slug(name: str) -> str:
    """Safe in a URL, and as part of a file name on any system."""
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:40] or "project"


def _entry(file: Path) -> Entry:
    key = file.parent.name
    try:
        with Database(file).read() as db:
            settings, count = content.settings(db), content.count_records(db)
        changed = file.stat().st_mtime
    except (ProjectError, OSError) as error:
        return Entry(key, key, str(error), 0)
    return Entry(key, settings.name, f"{count:,} {settings.kind} records", changed)


def _move(folder: Path, parent: Path) -> None:
    target = parent / folder.name
    try:
        parent.mkdir(exist_ok=True)
        move(folder, Path(f"{target}-{secrets.token_hex(3)}") if target.exists() else target)
    except OSError as error:
        raise ProjectError(f"Cannot move {folder}: {error.strerror}.") from error
