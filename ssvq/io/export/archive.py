"""A whole project as one file: a zip that holds its SQLite database and nothing else."""

import io
import shutil
import zipfile
import zlib
from pathlib import Path

from ssvq.core import InputError
from ssvq.core.files import replacing
from ssvq.io import limits
from ssvq.io.files import FileLike, load

MEMBER = "project.sqlite"

_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


def pack(database: Path) -> bytes:
    """`database` must be a copy that nothing is writing to."""
    limits.check_size("The project", database.stat().st_size, limits.ARCHIVE_BYTES)
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.write(database, MEMBER)
    return out.getvalue()


def unpack(file: FileLike, database: Path) -> None:
    """Write the database, whole or not at all. No name in the archive is used as a path."""
    file = load(file, limits.ARCHIVE_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            if archive.namelist() != [MEMBER]:
                raise InputError(f"{file.name}: not a project archive, which holds only {MEMBER}.")
            # zipfile stops at the stated size, and fails on the checksum if that was false.
            member = archive.getinfo(MEMBER)
            limits.check_zip(file.name, [member], limits.ARCHIVE_BYTES)
            with archive.open(member) as source, replacing(database) as target:
                shutil.copyfileobj(source, target)
    except InputError:
        raise
    except _DAMAGED as error:
        raise InputError(f"{file.name}: not a project archive, or a damaged one.") from error
