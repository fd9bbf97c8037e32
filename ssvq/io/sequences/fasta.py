"""FASTA and A3M. Biopython's parser gives no line numbers and reads a glued header as residues."""

import re
from collections import Counter

from ssvq.io import limits
from ssvq.io.labels.lineages import is_lineage
from ssvq.io.receipt import Receipt, counted, quoted, refuse, some
from ssvq.io.sequences.entries import Entry, is_alignment, made_up_ids
from ssvq.io.sequences.headers import header_fields
from ssvq.io.sequences.residues import is_prose, read_residues

COMMENT_MARKS = (";", "#")

_HEADER = re.compile(r'^[^\S\n]*"?>', re.MULTILINE)
_AFTER_RESIDUES = re.compile(r"([A-Za-z\d*=.~\-\s]+)>(\s?[^\s>].*)")
_AFTER_TEXT = re.compile(r"([^>]*[^\s>=-])>([A-Za-z].*)")
# Headers hold > for other reasons too (c.76A>T), so only a database's ID counts here.
_AFTER_HEADER = re.compile(r"(>[^>]++)(?<=\S)>((?:(?:sp|tr|gi|ref|lcl)\||[A-Z]P_\d{6}).*)")
_HH_ANNOTATION = re.compile(r"(?:ss|sa|aa)_(?:pred|conf|dssp)")


def is_fasta(text: str) -> bool:
    """Tell whether any line is a header."""
    return ">" in text and _HEADER.search(text) is not None


def read_fasta(name: str, text: str, receipt: Receipt) -> list[Entry]:
    """Read FASTA, mending what editors and `cat` do to it."""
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
        fields = header_fields(record_id, description) if description or ";" in record_id else {}
        entries.append(Entry(name, number, record_id, description, "\n".join(body), fields))
    refuse(problems)
    if preamble:
        skipped = counted(len(preamble), "line")
        receipt.warnings.append(f"{name}: skipped {skipped} of text before the first header.")
    if glued:
        receipt.facts.append(f"{name}: headers split from the line before: {some(glued)}.")
    entries = [entry for entry in entries if not _HH_ANNOTATION.fullmatch(entry.id)]
    return _with_ids(name, entries, receipt)


def _with_ids(name: str, entries: list[Entry], receipt: Receipt) -> list[Entry]:
    """Make IDs where headers are only lineages (DADA2), or repeat for each hit (A3M)."""
    if entries and _are_lineages(entries):
        receipt.facts.append(f"{name}: the headers are lineages, so IDs were made up.")
        headers = [f"{entry.id} {entry.description}".strip() for entry in entries]
        ids = made_up_ids([entry.text.replace("\n", "") for entry in entries])
        return [
            entry._replace(
                id=made, description=text, extra=header_fields(made, text.rstrip(";") + ";")
            )
            for entry, made, text in zip(entries, ids, headers, strict=True)
        ]
    repeats = len({entry.id for entry in entries}) < len(entries)
    if not (repeats and any("-" in entry.text for entry in entries) and _is_a3m(entries)):
        return entries
    hits: dict[tuple[str, str], Entry] = {}
    counts: Counter[str] = Counter()
    for entry in entries:
        if (entry.id, entry.text) not in hits:
            counts[entry.id] += 1
            own = entry.id if counts[entry.id] == 1 else f"{entry.id}_{counts[entry.id]}"
            hits[entry.id, entry.text] = entry._replace(id=own)
    if several := [record_id for record_id, count in counts.items() if count > 1]:
        receipt.warnings.append(f"{name}: numbered the further hits of {some(several)} from _2.")
    return list(hits.values())


def _are_lineages(entries: list[Entry]) -> bool:
    """Tell lineages from IDs with semicolons, by their shape and their few roots."""
    if ";" not in entries[0].id:
        return False
    roots = {entry.id.partition(";")[0] for entry in entries}
    shaped = sum(is_lineage(f"{entry.id} {entry.description}".strip()) for entry in entries)
    return 2 * shaped > len(entries) and len(roots) <= max(1, len(entries) // 2)


def _is_a3m(entries: list[Entry]) -> bool:
    return is_alignment(entries) and len({len(entry.text) for entry in entries}) > 1


def _split_glued(line: str) -> tuple[str, ...]:
    """Return the line, or its two parts where `cat` has glued a header to it."""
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
