"""Making a project's folder so that a failure or a kill leaves no half-made project."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from uuid import uuid4

from filelock import FileLock

from ssvq.core import ProjectError
from ssvq.core.files import move
from ssvq.store.database import FILE_NAME, WORK_LOCK, Database

_UNFINISHED = ".arriving-"
"""Begins the name of the scratch folder in which a new database is filled."""


@contextmanager
def new_database(folder: Path) -> Iterator[Database]:
    """Yield a database that becomes the folder's project only once it is complete."""
    final, scratch = folder / FILE_NAME, folder / f"{_UNFINISHED}{uuid4().hex[:8]}"

    def refuse_to_replace() -> None:
        if final.exists():
            raise ProjectError(f"There is already a project in {folder}. It has not been touched.")

    try:
        refuse_to_replace()
        was_there = folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(folder / WORK_LOCK):
                refuse_to_replace()
                scratch.mkdir()
                try:
                    yield Database(scratch / FILE_NAME)
                    # SQLite would play a lost project's journal back into this one.
                    (folder / f"{FILE_NAME}-journal").unlink(missing_ok=True)
                    move(scratch / FILE_NAME, final)
                finally:
                    _remove_scratch(folder)
        finally:
            _remove_if_unused(folder, keep=was_there)
    except OSError as error:
        raise ProjectError(f"Cannot make a project in {folder}: {error.strerror}.") from error


def remove_abandoned(home: Path) -> None:
    """Clear away the folders of projects whose making was killed."""
    for scratch in list(home.glob(f"*/{_UNFINISHED}*")):
        with suppress(OSError):  # which includes finding the lock held
            with FileLock(scratch.parent / WORK_LOCK, blocking=False):
                _remove_scratch(scratch.parent)
            _remove_if_unused(scratch.parent, keep=False)


def _remove_scratch(folder: Path) -> None:
    for scratch in folder.glob(f"{_UNFINISHED}*"):
        rmtree(scratch, ignore_errors=True)


def _remove_if_unused(folder: Path, *, keep: bool) -> None:
    with suppress(OSError):
        if not (folder / FILE_NAME).exists():
            (folder / WORK_LOCK).unlink(missing_ok=True)
            if not keep:
                folder.rmdir()
