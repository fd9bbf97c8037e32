"""From a path or an upload to bytes, and from bytes to text."""

import io
import math
import re
from dataclasses import dataclass, field
from hashlib import sha256
from os import PathLike
from pathlib import Path

import charset_normalizer

from ssvq.core import InputError
from ssvq.io import limits


@dataclass(frozen=True)
class File:
    """A file held in memory, such as an upload or pasted text.

    Parameters
    ----------
    name : str
        The name that messages use. It plays no part in recognising the format.
    data : bytes
        The content.
    """

    name: str
    data: bytes = field(repr=False)

    @property
    def is_zip(self) -> bool:
        """Whether this is a zip file, as a workbook is."""
        return self.data.startswith(b"PK\x03\x04")

    @property
    def provenance(self) -> tuple[str, str]:
        """The name and the SHA-256, as a project records them."""
        return self.name, sha256(self.data).hexdigest()


class FiniteText(io.StringIO):
    """Text for Biopython's parsers, some of which would read on for ever past a damaged end."""

    _reads_at_end = 0

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        """Return the next line, or raise ValueError once the end has been read many times."""
        line = super().readline(size)
        self._reads_at_end += not line
        if self._reads_at_end > 100:
            raise ValueError("it is cut short")
        return line


FileLike = str | Path | File

# How each format that is not read begins, and what to do about it.
_NOT_READ = {
    rb"(?i)\s*(?:\{\\rtf|%PDF|<!doctype html|<html)": "a web page or formatted document. "
    "Save it as plain text",
    rb"\s*<\?xml": "XML is not read. Have the program write FASTA or a table",
    rb"\s*(?:\[\s*)?\{\s*\"": "JSON is not read. Have the program write FASTA or a table",
    rb"\xd0\xcf\x11\xe0": "an old Excel or Word file. Open it, and save it as XLSX or plain text",
    rb"\x28\xb5\x2f\xfd": "Zstandard is not read. Unpack it first",
    rb"7z\xbc\xaf|Rar!\x1a": "7z and RAR archives are not read. Unpack it first",
    rb"BAM\x01|CRAM[\x01-\x04]|@HD\tVN:|@SQ\tSN:": "SAM, BAM and CRAM are not read. Convert "
    "it with samtools fasta",
    rb"##fileformat=VCF": "VCF is not read: it holds variants, not sequences",
    rb"ABIF\0": "an ABI trace is not read. Export its base calls as FASTA",
    rb"PAR1\x15|\x89HDF|\x93NUMPY|RD[XA][23]\n|X\n\0\0\0": "Parquet, HDF5, NumPy and R data files "
    "are not read. Write the table as CSV",
    rb"HEADER {4}|ATOM {2}[ \d]{5} |data_\S+\s+#\s+(?:_|loop_)": "a PDB or mmCIF structure is not "
    "read. Download its sequences as FASTA",
    rb"HMMER[23][/.]": "profile HMMs are not read. Load the table that hmmsearch writes with them",
    rb"# (?:nhmmer|nhmmscan|jackhmmer|cmsearch|cmscan) ::": "this program's report is not read. "
    "Have it write a table (--tblout)",
    rb"T?BLAST[NPX] \d+\.\d": "BLAST's pairwise report is not read. Have it write a table "
    "(-outfmt 6)",
    rb"(?i)\s*#MEGA\s": "MEGA is not read. Export the alignment as FASTA",
    rb"\s*\(+[^\s(),]+,[^\n]*\)[^\s(),]*;\s*\Z": "a Newick tree is not read. Load its sequences",
}
_AFTER_ENTRY = re.compile(r"(?<=\n)\0+|\0\Z")
"""MMseqs2 and HH-suite end each entry of their databases with a NUL."""


def load(file: FileLike, limit: int | None = None) -> File:
    """Read a path into memory, refusing a file over the size limit before reading it."""
    limit = limit or limits.FILE_BYTES
    if isinstance(file, str | PathLike):
        path = Path(file)
        try:
            limits.check_size(path.name, path.stat().st_size, limit)
            with path.open("rb") as handle:
                most = -1 if path.is_file() else limit + 1  # A pipe has no size to ask for.
                file = File(path.name, handle.read(most))
        except OSError as error:
            raise InputError(f"{file}: cannot be read ({error.strerror}).") from error
    if not isinstance(file, File) or not isinstance(file.data, bytes):
        raise InputError(
            f"A file must be a path or an ssvq.File of bytes, not {type(file).__name__}."
        )
    limits.check_size(file.name, len(file.data), limit)
    return file


def decode(file: File) -> str:
    """Return a file's text, or name its format if it is one that is not read."""
    for opening, advice in _NOT_READ.items():
        if re.match(opening, file.data[:20_000]):
            raise InputError(f"{file.name}: {advice}.")
    # Sequences and IDs are not prose: judged by its looks, valid UTF-8 can lose to cp1252.
    match = charset_normalizer.from_bytes(
        file.data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    text = str(match)
    if "\0" in text:
        text = _AFTER_ENTRY.sub("", text)
    if match is None or "\0" in text:
        raise InputError(f"{file.name}: not plain text, nor an archive or workbook that is read.")
    lines = max(text.count("\n"), text.count("\r"))
    limits.check_count(file.name, lines, limits.LINES, "lines")
    return text


def plain_lines(text: str) -> str:
    """Return a text with Unix line ends, and without the marks that editors and `cat` leave."""
    text = text.replace("\ufeff", "").replace("\u200b", "").rstrip("\x1a")
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
