"""Judging what kind of sequences a file holds."""

import re
from collections import Counter

from ssvq.core import InputError, Kind
from ssvq.core.errors import Message
from ssvq.io.receipt import asking, capped, counted
from ssvq.io.sequences.entries import Entry
from ssvq.io.sequences.residues import CleanedSequence

NOT_A_STEP = re.compile(r"[^=A-Fa-f]")
NOT_A_BASE = re.compile(r"[^ACGTUNRYKMSWBDHVX]")

_SURE_LENGTH = 30
"""Shorter runs of A, C, G and T occur as real peptides."""


def is_surely_nucleotide(sequence: str) -> bool:
    """Tell whether a sequence is too long a run of bases to be a peptide."""
    return (
        len(sequence) >= _SURE_LENGTH
        and _base_share(sequence) >= 0.9
        and all(base in sequence for base in "ACG")
    )


def judge(entries: list[Entry], residues: list[CleanedSequence]) -> Kind | None:
    """Judge the kind of one file by most of its records. Return None if all are empty."""
    texts = [entry.text for entry in entries if entry.text]
    if not texts:
        return None
    if 2 * sum(map(_is_chromosome, texts)) >= len(texts):
        return "chromosome"
    sequences = [found.sequence for found in residues if found.sequence]
    if 2 * len(sequences) >= len(texts):
        return "string" if _are_words(texts, sequences) else _polymer(entries[0].file, sequences)
    if _are_damaged_residues(texts):
        return _polymer(entries[0].file, sequences)
    if 2 * sum(" " in text or "\t" in text for text in texts) < len(texts):
        return "string"
    faults = [f"{e.place}: {r.fault}." for e, r in zip(entries, residues, strict=True) if r.fault]
    raise InputError(
        Message(
            f"{entries[0].file}: this does not look like sequences. To compare it as plain "
            "text, choose the kind 'string'.",
            "kind",
        ),
        *capped(faults),
    )


def _is_chromosome(text: str) -> bool:
    steps = text.replace("\n", "")
    if "=" in steps:
        return len(NOT_A_STEP.findall(steps)) <= len(steps) // 5
    # A profile that rises must fall again, so both cases occur.
    return not (NOT_A_STEP.search(steps) or steps.isupper() or steps.islower())


def _base_share(sequence: str) -> float:
    if NOT_A_BASE.search(sequence):
        return 0.0
    return sum(map(sequence.count, "ACGTUN")) / len(sequence)


def _are_words(texts: list[str], sequences: list[str]) -> bool:
    """Tell words by B, J, O and Z, which are a tenth of English and rare in proteins."""
    letters = "".join(sequences)
    enough = len(letters) >= 200 or (len(texts) >= 3 and not any(map(str.isupper, texts)))
    return enough and sum(map(letters.count, "BJOZ")) > 0.05 * len(letters)


def _are_damaged_residues(texts: list[str]) -> bool:
    characters = "".join("".join(texts).split())
    return sum(map(characters.count, "ACDEFGHIKLMNPQRSTVWY")) >= 0.7 * len(characters)


def _polymer(file_name: str, sequences: list[str]) -> Kind:
    votes = Counter(
        "protein"
        if _base_share(sequence) < 0.5
        else "nucleotide"
        if is_surely_nucleotide(sequence)
        else "either"
        for sequence in sequences
    )
    proteins, nucleotides = votes["protein"], votes["nucleotide"]
    if 3 * min(proteins, nucleotides) > max(proteins, nucleotides):
        raise asking(
            "kind",
            f"{file_name}: holds {counted(proteins, 'protein')} and "
            f"{counted(nucleotides, 'nucleotide sequence')}, which cannot be compared. "
            "Split the file, or choose the kind.",
        )
    return "nucleotide" if nucleotides > proteins or votes["either"] > 9 * proteins else "protein"
