"""PHYLIP, NEXUS, MSF, PIR and FASTQ, through Biopython."""

import io
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice

from ssvq.core import InputError
from ssvq.io import limits
from ssvq.io.files import FiniteText
from ssvq.io.sequences.entries import Entry
from ssvq.io.sequences.headers import header_fields

_Rows = list[tuple[str, str, str]]
"""ID, description and letters."""

_OPENINGS = {
    "FASTQ": r"@.*\n(?:[A-Za-z.* \t-]*\n)+\+",
    "PIR": r">(?:P1|F1|D[LC1]|R[LC]|N[13]|XX);",
    "NEXUS": r"(?i:#NEXUS)",
    "MSF": r"PileUp\n|!![AN]A_MULTIPLE_ALIGNMENT",
    "PHYLIP": r"\d+[ \t]+\d+[ \tA-Za-z]*\n[^A-Za-z]{0,200}[A-Za-z]",
}


def whole_file_format(text: str) -> str | None:
    """Name the format, if the text opens as one of those read here."""
    head = text[:1_000_000].lstrip()
    return next((form for form, opening in _OPENINGS.items() if re.match(opening, head)), None)


def read_whole_file(name: str, text: str, form: str) -> list[Entry]:
    """Read a file that Biopython parses as a whole. Its parsers give no line numbers."""
    readers: dict[str, Callable[[str], _Rows]] = {"FASTQ": _fastq, "PHYLIP": _phylip}
    read = readers.get(form, partial(_parse, form=form.lower()))
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = read(text.strip() + "\n")
    except Exception as error:  # Biopython's parsers raise all sorts on damaged text.
        cause = " ".join(str(error).split())[:200].rstrip(".") or "unexpected layout"
        raise InputError(f"{name}: damaged {form} file: {cause}.") from error
    if not rows:
        raise InputError(f"{name}: a {form} file with no complete block of sequences.")
    limits.check_count(name, len(rows), limits.RECORDS, "records")
    if not all(record_id for record_id, _, _ in rows):
        raise InputError(f"{name}: a {form} record has no ID.")
    entries, line, at = [], 1, 0
    for record_id, description, letters in rows:
        if (found := text.find(record_id, at, at + 3 * limits.SEQUENCE_LENGTH)) >= 0:
            line, at = line + text.count("\n", at, found), found + 1
        fields = header_fields(record_id, description)
        entries.append(Entry(name, line, record_id, description, letters.replace("?", "-"), fields))
    return entries


def _parse(text: str, form: str) -> _Rows:
    from Bio import SeqIO

    return [
        (record.id, record.description if form == "pir" else "", str(record.seq))
        for record in SeqIO.parse(FiniteText(text), form)
    ]


def _fastq(text: str) -> _Rows:
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    reads = islice(FastqGeneralIterator(io.StringIO(text)), limits.RECORDS + 1)
    split = (([*title.split(maxsplit=1), "", ""], letters) for title, letters, _ in reads)
    return [(words[0], words[1], letters) for words, letters in split]


def _phylip(text: str) -> _Rows:
    """Try each of PHYLIP's layouts. Only the right one has the size that the first line states."""
    first, _, body = text.partition("\n")
    count, length = map(int, first.split()[:2])
    text = f"{count} {length}\n" + body.lstrip("\n")
    forms = ("phylip-relaxed", "phylip", "phylip-sequential")
    for read in (partial(_paml, length=length), *(partial(_parse, form=form) for form in forms)):
        with suppress(ValueError, IndexError):
            rows = read(text)
            if len(rows) == count and all(len(letters) == length for *_, letters in rows):
                return rows
    raise ValueError(f"its rows are not the {count} of {length} letters that its first line states")


def _paml(text: str, length: int) -> _Rows:
    """Read the sequential layout with long names, which Biopython lacks.

    A name may have a line of its own, and a dot repeats the letter of the first sequence.
    """
    rows: _Rows = []
    words = iter(text.split()[2:])
    for name in words:
        letters = ""
        while len(letters) < length and (word := next(words, "")):
            letters += word
        if rows and "." in letters:
            letters = "".join(
                b if a == "." else a for a, b in zip(letters, rows[0][2], strict=True)
            )
        if re.search(r"[\d_|]", letters):
            raise ValueError("a name among the letters")
        rows.append((name, "", letters))
    return rows
