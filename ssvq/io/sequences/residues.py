"""From a sequence as written to the letters that are compared."""

import re
from typing import NamedTuple

from ssvq.io.receipt import quoted

# Each is too long, or has too rare a letter, to be the last line of a real sequence.
_WORDS = frozenset(
    """NOT NONE NULL NOTE TODO FOR FROM FOUND ERROR UNKNOWN MISSING PENDING DELETED REMOVED
    OBSOLETE SEQUENCE SEQUENCES PROTEIN PARTIAL FRAGMENT AVAILABLE UNAVAILABLE TRUNCATED
    HYPOTHETICAL PUTATIVE PLEASE""".split()  # noqa: SIM905
)
# One of these can be a run of residues; two in a line are a sentence.
_SMALL_WORDS = frozenset(
    "THE THIS THAT IS ARE WAS HAS AND IN AT IT WITH SEE HERE WE BE BY OF ON TO NO".split()  # noqa: SIM905
)
_POSITION = re.compile(
    r"(?<!\S)\d+(?!\S)|^\d+(?=[A-Za-z]{10})|(?<=[A-Za-z]{10})\d+(?=[A-Za-z]{10}|$)", re.MULTILINE
)
_FOREIGN = re.compile(r"[^A-Za-z*.~\-\s]")
_BASES = re.compile(r"[ACGTUNacgtun\s]*")
_THREE_LETTER = re.compile(
    "(?:(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val|Xaa)"
    r"[\s\d-]*){3,}",
    re.IGNORECASE,
)
_NO_GAPS = str.maketrans("", "", "-.~")
_LONGEST_WORD = 20


class CleanedSequence(NamedTuple):
    """The letters to compare, the letters as given, and what was done to them."""

    sequence: str
    original: str
    repairs: tuple[str, ...] = ()
    fault: str = ""
    """Why the text is not a sequence."""


def read_residues(text: str) -> CleanedSequence:
    """Clean the text of a protein or nucleotide. In other strings every character counts."""
    words = text.split()
    letters = "".join(words)
    if letters in ("NA", "N/A", "nan", "NaN"):
        return CleanedSequence("", letters, fault="no sequence")
    plain = letters.isascii() and letters.encode().isalpha()
    spaced = len(words) > text.count("\n") + 1 or " " in text
    if plain and not spaced and letters.encode().isupper() and _WORDS.isdisjoint(words):
        return CleanedSequence(letters, letters)

    if _THREE_LETTER.fullmatch(text):
        return CleanedSequence("", " ".join(words), fault="written in three-letter codes")
    unnumbered = text if plain else _POSITION.sub("", text)
    mixed_case = not (letters.isupper() or letters.islower())
    for line in unnumbered.split("\n"):
        if is_prose(line, mixed_case):
            fault = f"text inside the sequence: {quoted(line.strip())}"
            return CleanedSequence("", " ".join(words), fault=fault)
        if foreign := _FOREIGN.search(line):
            fault = f"{foreign[0]!r} is not a residue, in {quoted(line.strip())}"
            return CleanedSequence("", " ".join(words), fault=fault)

    original = "".join(unnumbered.split())
    ungapped = original.translate(_NO_GAPS)
    sequence = ungapped.rstrip("*").upper()
    repairs = {
        "spaces or position numbers removed": spaced or original != letters,
        "alignment gaps removed": ungapped != original,
        "final * removed": ungapped.endswith("*"),
        "lower case read as upper case": ungapped != ungapped.upper(),
    }
    done = tuple(repair for repair, needed in repairs.items() if needed)
    return CleanedSequence(sequence, original, done, "" if sequence else "no sequence")


def is_prose(line: str, mixed_case: bool = False) -> bool:
    """Tell words from residues by their shape, since every letter is some amino acid."""
    words = line.split()
    if not words or max(map(len, words)) > _LONGEST_WORD or _BASES.fullmatch(line):
        return False
    *blocks, last = map(len, words)
    in_blocks = len(set(blocks)) == 1 and last <= blocks[0]
    if in_blocks and blocks[0] == 10 and len(blocks) > 1:
        return False
    if not _WORDS.isdisjoint(word.strip(".").upper() for word in words):
        return True
    if in_blocks and (blocks[0] == 10 or len(blocks) > 2):
        return False
    if len(_SMALL_WORDS.intersection(map(str.upper, words))) > max(1, len(words) / 4):
        return True
    if not any(word[1:].islower() for word in words):
        return False
    # Selenocysteine and pyrrolysine are rare; the vowels U and O are not.
    signs = len(words) > 1, mixed_case, "o" in line or "u" in line
    return sum(signs) >= 2
