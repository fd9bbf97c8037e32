"""The sequence files of one import, loose or in an archive."""

import re
from typing import NamedTuple

from ssvq.core import InputError, Kind
from ssvq.core.errors import Message
from ssvq.io import limits
from ssvq.io.files import File
from ssvq.io.options import ReadOptions
from ssvq.io.receipt import Receipt, counted, refuse, some
from ssvq.io.sequences.entries import Entry, is_alignment
from ssvq.io.sequences.formats import has_headers, read_entries
from ssvq.io.sequences.kinds import NOT_A_BASE, judge
from ssvq.io.sequences.residues import CleanedSequence, read_residues


class Part(NamedTuple):
    """The entries of one file."""

    name: str
    form: str
    kind: Kind | None
    entries: list[Entry]
    residues: list[CleanedSequence]


def read_part(file: File, options: ReadOptions, receipt: Receipt) -> Part:
    """Read one file of any form, and judge its kind."""
    form, entries = read_entries(file, options, receipt)
    _check_sizes(file.name, entries)
    residues = [read_residues(entry.text) for entry in entries]
    return Part(file.name, form, options.kind or judge(entries, residues), entries, residues)


def read_archive(
    name: str, members: list[File], options: ReadOptions, receipt: Receipt
) -> list[Part]:
    """Read an archive's sequence files; of a genome's, the proteins unless told otherwise."""
    chosen = list(filter(has_headers, members))
    if not chosen:
        files = some([member.name.removeprefix(f"{name}/") for member in members])
        raise InputError(f"{name}: holds no file of sequences with headers, only {files}.")
    kinds = {member.name: _opening_kind(member) for member in chosen}
    wanted = options.kind or "protein"
    if wanted in kinds.values():
        other = [member.name for member in chosen if kinds[member.name] not in (wanted, None)]
        chosen = [member for member in chosen if member.name not in other]
        if other:
            text = f"Left out, as their sequences are not of the kind '{wanted}': {some(other)}."
            receipt.warnings.append(Message(text, "kind"))
    if rest := [member.name for member in members if member.name not in kinds]:
        receipt.warnings.append(f"Not read, as they are not sequence files: {some(rest)}.")
    return [read_part(member, options, receipt) for member in chosen]


def _opening_kind(file: File) -> Kind | None:
    """Tell proteins from nucleotides by a file's start, since a genome is too long to be read."""
    start = file.data[:20_000].decode("latin-1")
    if stated := re.match(r"(?:LOCUS|ID) .*\d (aa|bp)\b", start, re.IGNORECASE):
        return "protein" if stated[1].lower() == "aa" else "nucleotide"
    letters = re.sub(r"(?m)^>.*|[\s*.-]", "", start).upper()
    if not (start.startswith(">") and letters.isalpha()):
        return None
    return "protein" if NOT_A_BASE.search(letters) else "nucleotide"


def blemishes(parts: list[Part], kind: Kind) -> list[str]:
    """Name the records that are compared as they are, but may be pseudogenes or mostly unread."""
    unknown = "X" if kind == "protein" else "N"
    stops, dots, blanks = [], [], []
    for part in parts:
        aligned = is_alignment(part.entries)
        for entry, (sequence, original, _, _) in zip(part.entries, part.residues, strict=True):
            if "*" in sequence:
                stops.append(entry.id)
            if sequence and not aligned and "." in original.strip("."):
                dots.append(entry.id)
            if 2 * sequence.count(unknown) > len(sequence):
                blanks.append(f"{entry.id} ({sequence.count(unknown) / len(sequence):.0%})")
    found = {
        "A stop (*) inside the sequence": stops,
        "A '.' inside the sequence, read as a gap though it may mark a stop,": dots,
        f"Mostly {unknown}": blanks,
    }
    return [
        f"{what} in {counted(len(ids), 'record')}: {some(ids, most=25)}."
        for what, ids in found.items()
        if ids
    ]


def _check_sizes(name: str, entries: list[Entry]) -> None:
    if not entries:
        raise InputError(f"{name}: holds no records.")
    limit = limits.SEQUENCE_LENGTH
    refuse(
        [
            f"{entry.place}: longer than the limit of {limit:,} letters."
            for entry in entries
            if len(entry.text) > limit and _letters(entry.text) > limit
        ]
    )


def _letters(text: str) -> int:
    """Count the letters. Digits count too, unless spaces mark them as position numbers."""
    return len(text) - sum(map(text.count, " \n0123456789" if " " in text else "\n"))
