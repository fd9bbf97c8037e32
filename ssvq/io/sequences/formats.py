"""Telling the forms of sequence file apart by their content, and reading the simple ones."""

import re
from collections.abc import Iterable
from itertools import islice

from ssvq.core import InputError
from ssvq.io import limits
from ssvq.io.files import File, decode
from ssvq.io.options import ASK_FOR_VALUES, ReadOptions
from ssvq.io.receipt import Receipt, quoted, refuse
from ssvq.io.sequences.entries import Entry, made_up_ids
from ssvq.io.sequences.fasta import COMMENT_MARKS, is_fasta, read_fasta
from ssvq.io.sequences.flatfiles import flatfile_format, format_name, read_flatfile
from ssvq.io.sequences.sequence_table import read_sequence_table
from ssvq.io.tables.columns import sequence_columns
from ssvq.io.tables.numbers import is_number
from ssvq.io.tables.reading import HEAD_ROWS, read_table, text_lines, text_table

_COPENHAGEN = re.compile(r"/\s*(\d+)\s+(\d+)\s+(\d+)\s+(\d{1,9})\s+(\d+)\s*/\s*(.*)")
_NAMED = re.compile(r"(?![A-Z]{10}\s|[a-z]{10}\s|\d+\s)\S+\s+[A-Za-z=*-]{8,}")
# Read as FASTA or as one sequence a line, these would give their names and notes as residues.
_OTHER_FORMATS = {
    "FASTQ": r"@.*\n.*\n\+",
    "PIR": r">(?:P1|F1|D[LC]|R[LC]|N[13]);",
    "NEXUS": r"(?i:#NEXUS)",
    "MEGA": r"(?i:#MEGA)\s",
    "MSF": r"PileUp\n|!![AN]A_MULTIPLE_ALIGNMENT",
    "a PHYLIP alignment": r"\d+ +\d+ *\n\S+ +[A-Za-z-]{10}",
}


def read_entries(file: File, options: ReadOptions, receipt: Receipt) -> tuple[str, list[Entry]]:
    """The name of the file's form, and its entries."""
    name = file.name
    if file.is_zip:
        return "table", read_sequence_table(read_table(file, options.sheet), options)
    # Files joined by `cat` keep their byte-order marks; DOS ends a file with Ctrl-Z.
    text = decode(file).replace("\ufeff", "").replace("\u200b", "").rstrip("\x1a")
    if "\r" in text:
        text = re.sub(r"\r\r?\n|\r", "\n", text)
    if form := flatfile_format(text):
        return format_name(form), read_flatfile(name, text, form)
    for form, opening in _OTHER_FORMATS.items():
        if options.kind != "string" and re.match(rf"\s*(?:{opening})", text):
            raise InputError(f"{name}: {form} is not read. Convert it to FASTA.")
    head = [line for _, line in islice(_content(text_lines(text)), HEAD_ROWS)]
    if is_fasta(text) and not _starts_with_columns(head, options):
        return "FASTA", read_fasta(name, text, receipt)
    if any(map(_COPENHAGEN.fullmatch, head)):
        return "Copenhagen chromosomes", _read_copenhagen(name, text)
    if options.sequence_column or _is_table(name, text, head, options):
        return "table", read_sequence_table(text_table(name, text), options)
    if not options.kind and any(sum(map(is_number, line.split())) > 2 for line in head[-2:]):
        raise InputError(
            f"{name}: holds no sequences. If its numbers are your data, {ASK_FOR_VALUES}."
        )
    return "one sequence a line", _read_lines(name, text, options)


def _content(lines: Iterable[str]) -> Iterable[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and line[0] not in COMMENT_MARKS:
            yield number, line


def _starts_with_columns(head: list[str], options: ReadOptions) -> bool:
    """A table's cells may start with > too, as a column of FASTA headers does."""
    if not head or head[0].startswith((">", '">')):
        return False
    cells = re.split(r"[,;\t]", head[0], maxsplit=1000)
    return len(cells) > 1 and bool(options.sequence_column or sequence_columns(cells))


def _read_copenhagen(name: str, text: str) -> list[Entry]:
    entries, problems = [], []
    for number, line in _content(re.sub(r"(?<=[=A-Fa-f])(?=/ *\d)", "\r", text).split("\n")):
        for part in line.split("\r"):  # More than one where `cat` has glued two lines.
            if not (found := _COPENHAGEN.fullmatch(part)):
                expected = "expected '/ ID cell class length centromere /' and a string"
                problems.append(f"{name}, line {number}: {expected}, not {quoted(part)}.")
                continue
            record_id, cell, group, length, centromere, steps = found.groups()
            fields = {"class": group, "cell": cell, "centromere": centromere}
            entries.append(Entry(name, number, record_id, "", steps, fields))
            if len(steps) != int(length):
                cause = f"the string has {len(steps)} symbols, but the line states {length}"
                problems.append(f"{entries[-1].place}: {cause}.")
        limits.check_count(name, len(entries) + len(problems), limits.RECORDS, "records")
    refuse(problems)
    return entries


def _read_lines(name: str, text: str, options: ReadOptions) -> list[Entry]:
    lines = list(islice(_content(text_lines(text)), limits.RECORDS + 1))
    limits.check_count(name, len(lines), limits.RECORDS, "records")
    texts = [line for _, line in lines]
    if not options.kind and "=" not in text and _looks_wrapped(texts):
        raise InputError(
            f"{name}: this may be one sequence over several lines. If so, put a line such as "
            "'>name' above it. If each line is a sequence, choose the kind (--kind)."
        )
    named = [(number, line) for number, line in lines if _NAMED.fullmatch(line)]
    if options.kind != "string" and 2 * len(named) > len(lines):
        raise InputError(
            f"{name}, line {named[0][0]}: {quoted(named[0][1])} looks like a name and a sequence. "
            "Save the file as FASTA, or as a table with the columns 'id' and 'sequence'."
        )
    ids = made_up_ids(texts)
    return [
        Entry(name, number, record_id, "", line, {})
        for record_id, (number, line) in zip(ids, lines, strict=True)
    ]


def _looks_wrapped(lines: list[str]) -> bool:
    if lines and re.match(r"\d+\s+[A-Za-z]{10}\s", lines[0]):
        return True
    widths = {len(line) for line in lines[:-1]}
    if len(widths) != 1 or len(lines[-1]) > len(lines[0]):
        return False
    usual = len(lines[0]) in (50, 60, 70, 80) or re.match(r"(?:[A-Za-z]{10} ){2}", lines[0])
    return bool(usual) or (len(lines) > 2 and max(len(lines[-1]) + 1, 40) <= len(lines[0]))


def _is_table(name: str, text: str, head: list[str], options: ReadOptions) -> bool:
    if head and sequence_columns(head[:1]):
        return True
    delimiter = text_table(name, text).delimiter
    if options.kind == "string":  # Free text has commas too.
        return any(delimiter in line and sequence_columns(line.split(delimiter)) for line in head)
    return 2 * sum(delimiter in line for line in head) > len(head)
