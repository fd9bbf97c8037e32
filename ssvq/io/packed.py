"""Compressed files and archives. They are expanded in memory, and never onto the disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any

from ssvq.core import InputError
from ssvq.io import limits
from ssvq.io.files import File

_COMPRESSIONS: dict[str, tuple[bytes, Callable[[io.BytesIO], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bz2": (rb"BZh\d(?:1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\0", lzma.open),
}
# Zip files that are documents, by a member that only they have.
_DOCUMENTS = {
    "word/document.xml": "a Word document. Save it as plain text",
    "META-INF/manifest.xml": "an OpenDocument file. Save it as XLSX or CSV",
    "Index/Document.iwa": "a Numbers or Pages file. Export it as XLSX or CSV",
    "xl/workbook.bin": "a binary workbook. Save it as XLSX",
    "project.sqlite": "a project archive. Open it on its own, as a new project",
}
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)


def unpack(file: File) -> list[File]:
    """Return the files in a zip or tar archive, or else the file itself, decompressed.

    A workbook is a zip too, and stays whole. The size limit holds for all the files together.
    """
    file = _decompress(file, limits.EXPANDED_BYTES)
    if file.is_zip:
        members = _zip_members(file)
    elif file.data[257:262] == b"ustar" and b"\0" in file.data[:257]:
        members = _tar_members(file)
    else:
        return [file]
    files, room = [], limits.EXPANDED_BYTES
    for member in members:
        files.append(_decompress(member, room))
        room -= len(files[-1].data)
    if not files:
        raise InputError(f"{file.name}: the archive is empty.")
    return files


@contextmanager
def _expanding(file: File, form: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{file.name}: the {form} data is damaged or cut short.") from error


def _check_room(file: File, size: int, room: int) -> None:
    used = limits.EXPANDED_BYTES - room
    limits.check_size(file.name, used + size, limits.EXPANDED_BYTES, " when expanded")


def _decompress(file: File, room: int) -> File:
    for form, (opening, reader) in _COMPRESSIONS.items():
        if re.match(opening, file.data):
            with _expanding(file, form), reader(io.BytesIO(file.data)) as stream:
                _check_room(file, stream.seek(room + 1), room)  # Measures, and keeps nothing.
                stream.seek(0)
                return File(file.name, stream.read())
    return file


def _is_content(path: str) -> bool:
    """Tell a member from the hidden files that macOS and editors add."""
    parts = PurePosixPath(path).parts
    return bool(parts) and "__MACOSX" not in parts and not parts[-1].startswith((".", "~$"))


def _zip_members(file: File) -> list[File]:
    with _expanding(file, "zip"), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        members, names = archive.infolist(), set(archive.namelist())
        limits.check_zip(file.name, members, limits.EXPANDED_BYTES)
        for name in names & _DOCUMENTS.keys():
            raise InputError(f"{file.name}: {_DOCUMENTS[name]}.")
        if "[Content_Types].xml" in names:
            return [file]
        if any(member.flag_bits & 1 for member in members):
            raise InputError(f"{file.name}: the zip file has a password. Unpack it first.")
        limits.check_count(file.name, len(members), limits.MEMBERS, "files")
        return [
            File(f"{file.name}/{member.filename}", archive.read(member))
            for member in members
            if not member.is_dir() and _is_content(member.filename)
        ]


def _tar_members(file: File) -> list[File]:
    files, room = [], limits.EXPANDED_BYTES
    with (
        _expanding(file, "tar"),
        tarfile.open(fileobj=io.BytesIO(file.data), mode="r:", errors="replace") as archive,
    ):
        for count, member in enumerate(archive, 1):
            limits.check_count(file.name, count, limits.MEMBERS, "files")
            if member.isfile() and _is_content(member.name):
                _check_room(file, member.size, room)  # A sparse member outgrows its archive.
                room -= member.size
                if stream := archive.extractfile(member):
                    files.append(File(f"{file.name}/{PurePosixPath(member.name)}", stream.read()))
    return files
