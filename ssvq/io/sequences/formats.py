"""Telling the forms of sequence file apart by their content."""

import re
from collections.abc import Iterable
from itertools import islice

from ssvq.io import limits
from ssvq.io.files import File, decode, plain_lines
from ssvq.io.ids import IdIndex
from ssvq.io.labels.tools import read_tool_text
from ssvq.io.options import ASK_FOR_VALUES, ReadOptions
from ssvq.io.receipt import Receipt, asking, quoted, refuse
from ssvq.io.sequences.alignments import read_whole_file, whole_file_format
from ssvq.io.sequences.entries import Entry
from ssvq.io.sequences.fasta import COMMENT_MARKS, is_fasta, read_fasta
from ssvq.io.sequences.flatfiles import flatfile_format, format_name, read_flatfile
from ssvq.io.sequences.headerless import read_headerless
from ssvq.io.sequences.sequence_table import read_sequence_table
from ssvq.io.tables.columns import sequence_columns
from ssvq.io.tables.numbers import is_number
from ssvq.io.tables.reading import read_table, text_lines, text_table
from ssvq.io.tables.rows import HEAD_ROWS

_COPENHAGEN = re.compile(r"/\s*(\d+)\s+(\d+)\s+(\d+)\s+(\d{1,9})\s+(\d+)\s*/\s*(.*)")


def read_entries(file: File, options: ReadOptions, receipt: Receipt) -> tuple[str, list[Entry]]:
    """Return the name of the file's form, and its entries."""
    name = file.name
    if file.is_zip:
        return "table", read_sequence_table(read_table(file, options.sheet), options)
    text = plain_lines(decode(file))
    if form := flatfile_format(text):
        return format_name(form), read_flatfile(name, text, form)
    if options.kind != "string":
        if form := whole_file_format(text):
            return form, read_whole_file(name, text, form)
        if not re.match(r">(?!Cluster )", text) and (
            tool := read_tool_text(name, text, IdIndex([]))
        ):
            cause = f"holds annotation ({tool.form}), not sequences. Load it as the label table."
            raise asking("labels", f"{name}: {cause}")
    head = [line for _, line in islice(_content(text_lines(text)), HEAD_ROWS)]
    if is_fasta(text) and not _starts_with_columns(head, options):
        return "FASTA", read_fasta(name, text, receipt)
    if any(map(_COPENHAGEN.fullmatch, head)):
        return "Copenhagen chromosomes", _read_copenhagen(name, text)
    if options.sequence_column or _is_table(name, text, head, options):
        return "table", read_sequence_table(text_table(name, text), options)
    if not options.kind and any(sum(map(is_number, line.split())) > 2 for line in head[-2:]):
        cause = f"holds no sequences. If its numbers are your data, {ASK_FOR_VALUES}."
        raise asking("values", f"{name}: {cause}")
    return "no headers", read_headerless(name, text, options, receipt)


def has_headers(file: File) -> bool:
    """Tell whether a file of an archive opens as a format that is made for sequences."""
    text = plain_lines(file.data[:100_000].decode("latin-1").removeprefix("\xef\xbb\xbf"))
    first = next((line for _, line in _content(text_lines(text))), "")
    fasta = first.startswith(">") and not first.startswith(">Cluster ")
    return bool(
        fasta or _COPENHAGEN.fullmatch(first) or flatfile_format(text) or whole_file_format(text)
    )


def _content(lines: Iterable[str]) -> Iterable[tuple[int, str]]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and line[0] not in COMMENT_MARKS:
            yield number, line


def _starts_with_columns(head: list[str], options: ReadOptions) -> bool:
    """Tell a table from FASTA, though a column of headers starts its lines with > too."""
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


def _is_table(name: str, text: str, head: list[str], options: ReadOptions) -> bool:
    if head and sequence_columns(head[:1]):
        return True
    delimiter = text_table(name, text).delimiter
    if options.kind == "string":  # Free text has commas too.
        return any(delimiter in line and sequence_columns(line.split(delimiter)) for line in head)
    return 2 * sum(delimiter in line for line in head) > len(head)
