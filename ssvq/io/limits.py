"""The largest inputs that are read. docs/reference/files.md lists them."""

import zipfile

from ssvq.core import InputError

MEGABYTE = 1 << 20
FILE_BYTES = 200 * MEGABYTE
EXPANDED_BYTES = 500 * MEGABYTE
ARCHIVE_BYTES = 2000 * MEGABYTE
MEMBERS = 20_000
LINES = 10_000_000
RECORDS = 500_000
SEQUENCE_LENGTH = 100_000
TABLE_CELLS = 20_000_000
TABLE_LINE = 1_000_000
MATRIX_RECORDS = 10_000


def check_count(name: str, count: int, limit: int, things: str) -> None:
    """Refuse the file `name` if it holds too many things."""
    if count > limit:
        raise InputError(f"{name}: more than the limit of {limit:,} {things}.")


def check_size(name: str, size: int, limit: int, state: str = "") -> None:
    """Refuse the file `name` if it has too many bytes."""
    if size > limit:
        raise InputError(f"{name}: larger{state} than the limit of {limit // MEGABYTE:,} MB.")


def check_zip(name: str, members: list[zipfile.ZipInfo], limit: int) -> None:
    """Refuse a zip file that cannot be expanded within the limit."""
    check_size(name, sum(member.file_size for member in members), limit, " when expanded")
    # zipfile expands the other methods with no bound on memory.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise InputError(f"{name}: the zip file is damaged, or compressed in an unusual way.")
