"""Writing a file so that nobody ever reads half of it."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a new file that takes the place of `path` once it is complete.

    Until then the old file stays whole. The new one has the old one's permissions and group from
    the start, so that private data is never readable by others.
    """
    partial = path.with_name(f".{uuid4().hex}.partial")
    old = path.stat() if path.is_file() else None
    try:
        partial.touch(0o600 if old else 0o666)
        with partial.open("wb") as file:
            if old:
                _copy_access(old, partial)
            yield file
        move(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _copy_access(old: os.stat_result, path: Path) -> None:
    mode = stat.S_IMODE(old.st_mode)
    if path.stat().st_gid != old.st_gid:
        try:
            os.chown(path, -1, old.st_gid)
        except OSError:  # what the old group could do must not pass to another
            mode &= ~stat.S_IRWXG
    with suppress(OSError):  # some network and FAT drives have no permissions
        path.chmod(mode)


def move(source: Path, target: Path) -> None:
    """Rename a file over another. Windows refuses while either is open, so wait a little."""
    for pause in (0.01, 0.03, 0.1, 0.3, 1.0):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)
