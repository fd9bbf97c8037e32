"""FASTA. Biopython's parser gives no line numbers and reads a glued header as residues."""

import re

from ssvq.io import limits
from ssvq.io.receipt import Receipt, counted, quoted, refuse, some
from ssvq.io.sequences.entries import Entry, header_fields
from ssvq.io.sequences.residues import is_prose, read_residues

COMMENT_MARKS = (";", "#")

_HEADER = re.compile(r'^[^\S\n]*"?>', re.MULTILINE)
_AFTER_RESIDUES = re.compile(r"([A-Za-z\d*=.~\-\s]+)>(\s?[^\s>].*)")
_AFTER_TEXT = re.compile(r"([^>]*[^\s>=-])>([A-Za-z].*)")
# Headers hold > for other reasons too (c.76A>T), so only a database's ID counts here.
_AFTER_HEADER = re.compile(r"(>[^>]++)(?<=\S)>((?:(?:sp|tr|gi|ref|lcl)\||[A-Z]P_\d{6}).*)")


def is_fasta(text: str) -> bool:
    return ">" in text and _HEADER.search(text) is not None


def read_fasta(name: str, text: str, receipt: Receipt) -> list[Entry]:
    for soft_break in "\v\x85\u2028\u2029":  # From word processors.
        text = text.replace(soft_break, "\n")
    limits.check_count(name, text.count("\n>") + 1, limits.RECORDS, "records")
    preamble: list[tuple[int, str]] = []
    headers: list[tuple[int, str]] = []
    bodies: list[list[str]] = []
    glued, problems = [], []
    hidden = 0  # The line of a comment that may hold the header of what follows.
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line[0] in COMMENT_MARKS:
            hidden = number if _AFTER_TEXT.match(line) else hidden
            continue
        parts = _split_glued(line) if ">" in line else (line,)
        if len(parts) > 1:
            glued.append(f"{parts[1][1:].split()[0]} (line {number})")
        for part in parts:
            if part[0] == ">":
                headers.append((number, part[1:]))
                bodies.append([])
            elif not headers:
                preamble.append((number, part))
            elif hidden and bodies[-1]:
                problems.append(
                    f"{name}, line {hidden}: a header inside a comment, with residues below it. "
                    "Put the header on its own line, or remove it."
                )
            else:
                bodies[-1].append(part)
        hidden = 0

    problems += [
        f"{name}, line {number}: a sequence before the first header: {quoted(line)}."
        for number, line in preamble
        if _is_sequence(line)
    ]
    entries = []
    for (number, header), body in zip(headers, bodies, strict=True):
        record_id, description, *_ = [*header.split(maxsplit=1), "", ""]
        if not record_id:
            problems.append(f"{name}, line {number}: the header has no ID.")
        fields = header_fields(description) if description else {}
        entries.append(Entry(name, number, record_id, description, "\n".join(body), fields))
    refuse(problems)
    if preamble:
        skipped = counted(len(preamble), "line")
        receipt.warnings.append(f"{name}: skipped {skipped} of text before the first header.")
    if glued:
        receipt.facts.append(f"{name}: headers split from the line before: {some(glued)}.")
    return entries


def _split_glued(line: str) -> tuple[str, ...]:
    """The line; or its two parts, where `cat` has glued a header to it."""
    if line.startswith('">') and line.endswith('"'):  # A spreadsheet quotes a header with a comma.
        return (line[1:-1].replace('""', '"'),)
    if line[0] == ">":
        parts = _AFTER_HEADER.match(line)
    else:
        parts = _AFTER_RESIDUES.match(line)
        if not parts or is_prose(parts[1]):
            parts = _AFTER_TEXT.match(line)
    return (parts[1].strip(), f">{parts[2]}") if parts else (line,)


def _is_sequence(line: str) -> bool:
    letters = line.partition(">")[0]
    if re.fullmatch("[=A-Fa-f]+", letters) and letters.strip("="):
        return True
    return not letters.istitle() and not read_residues(letters).fault
