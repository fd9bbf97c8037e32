"""A record as a file gives it, and the fields in its header."""

import hashlib
import re
from typing import NamedTuple

from ssvq.io.tables.columns import imported_name


class Entry(NamedTuple):
    file: str
    line: int
    id: str
    description: str
    text: str
    """The sequence as written, with its line breaks."""
    extra: dict[str, str]

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}, record {self.id[:80]}"


_KEY = re.compile(r"(?:^|\s)([A-Za-z]\w{0,30})=")
_BRACKETED = re.compile(r"\[([A-Za-z]\w{0,30})=([^\[\]]*)\]")
_ENSEMBL = re.compile(r"(?:^|\s)(gene\w{0,20}|transcript\w{0,20}):(\S+)")
_NCBI_ORGANISM = re.compile(r"\[((?:\[\w+\])?[^\[\]=]+)\]$")
_FRAGMENT = re.compile(r" ?\(Fragments?\)|, partial\b")


def header_fields(description: str) -> dict[str, str]:
    """UniProt's `OS=...`, NCBI's `[gene=...]` and `[organism]`, and Ensembl's `gene:...`."""
    fields: dict[str, str] = {}
    if "[" in description:
        fields.update(_BRACKETED.findall(description))
        description = _BRACKETED.sub("", description)
    name, *pairs = _KEY.split(description)
    for key, value in zip(pairs[::2], pairs[1::2], strict=True):
        fields[key] = value.strip(' \t";,')
    if not fields and ":" in description:
        fields.update(_ENSEMBL.findall(description))
    if "OS" not in fields and (ncbi := _NCBI_ORGANISM.search(name)):
        fields["organism"], name = ncbi[1], name[: ncbi.start()]
    name, fragment = _FRAGMENT.subn("", name)
    if name.strip() and ("OS" in fields or "organism" in fields):
        fields.setdefault("name", name.strip())
    if organism := fields.get("OS") or fields.get("species") or fields.get("Tax"):
        fields.setdefault("organism", organism)
    if fragment:
        fields["fragment"] = "yes"
    return {imported_name(key): value for key, value in fields.items() if value}


def made_up_ids(sequences: list[str]) -> list[str]:
    """Numbers behind a checksum of the content: no two files share an ID, whatever their names."""
    digest = hashlib.sha256("\n".join(sequences).encode()).hexdigest()[:6]
    return [f"s{digest}_{number}" for number in range(1, len(sequences) + 1)]
