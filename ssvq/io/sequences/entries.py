"""A record as a file gives it."""

import hashlib
from typing import NamedTuple


class Entry(NamedTuple):
    """A record before its letters are checked, with its place in the file."""

    file: str
    line: int
    id: str
    description: str
    text: str
    """The sequence as written, with its line breaks."""
    extra: dict[str, str]

    @property
    def place(self) -> str:
        """The file, line and ID, as messages give them."""
        return f"{self.file}, line {self.line}, record {self.id[:80]}"


def made_up_ids(sequences: list[str]) -> list[str]:
    """Return numbers behind a checksum of the content, so that no two files share an ID."""
    digest = hashlib.sha256("\n".join(sequences).encode()).hexdigest()[:6]
    return [f"s{digest}_{number}" for number in range(1, len(sequences) + 1)]


def is_alignment(entries: list[Entry]) -> bool:
    """Tell whether all the entries have as many columns, leaving aside A3M's insertions."""
    widths, matched = set(), set()
    for entry in entries:
        letters = "".join(entry.text.split()).encode()
        widths.add(len(letters))
        matched.add(len(letters.translate(None, b"abcdefghijklmnopqrstuvwxyz.")))
        if len(widths) > 1 and len(matched) > 1:
            return False
    return len(entries) > 1 and (len(widths) == 1 or matched != {0})
