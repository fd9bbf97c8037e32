"""Taxonomic lineages in headers and in columns, as names joined by semicolons."""

import re
from collections.abc import Mapping

LINEAGE = "lineage"
SEPARATOR = ";"
RANKS = (
    "domain",
    "superkingdom",
    "kingdom",
    "supergroup",
    "division",
    "phylum",
    "subphylum",
    "class",
    "subclass",
    "order",
    "suborder",
    "family",
    "subfamily",
    "tribe",
    "genus",
    "species",
)

_SINTAX = re.compile(r"(?:^|[;\s])tax=([a-z]:[^;]*)")
_PREFIXED = re.compile(r"(?:^|[\s|;=])((?:[kdr]|sk|D_0)__[^|;\t]*;[^|\t]*?)(?= \[|[|\t]|$)")
_RDP = re.compile(r"Lineage=Root;rootrank;(.*)")
_PLAIN = re.compile(r"(?:[kd]__)?[A-Z][A-Za-z_]+;(?:[^;=]++;[^=]*)?")
_TWO_LEVELS = re.compile(r"[A-Z][a-z]+;[A-Z][^;=]+")
_RANK_PREFIX = re.compile(r"^(?:(?:[a-z]|sk|D_\d+)__|[a-z]:)")


def header_lineage(record_id: str, description: str) -> str:
    """Return the lineage in a SINTAX, UNITE, GTDB, RDP, SILVA or DADA2 header, or ""."""
    header = f"{record_id} {description}".strip()
    if found := _SINTAX.search(header):
        return _joined(re.split(r",(?=[a-z]:)", found[1]))
    if found := _PREFIXED.search(header):
        return _joined(found[1].split(";"))
    if found := _RDP.search(header):
        return _joined(found[1].replace('"', "").split(";")[::2])
    for text in (description, header.partition(";")[2] if ";" in record_id else ""):
        if is_lineage(text) or _TWO_LEVELS.fullmatch(text):
            return _joined(text.split(";"))
    return ""


def is_lineage(text: str) -> bool:
    """Tell whether a text is a lineage and nothing else."""
    return _PLAIN.fullmatch(text) is not None


def with_lineage(names: list[str]) -> list[str]:
    """Add `lineage` to columns of which two or more are named for ranks."""
    keys = {name.casefold() for name in names}
    joins = LINEAGE not in keys and len(keys.intersection(RANKS)) > 1
    return [*names, LINEAGE] if joins else names


def column_lineage(cells: Mapping[str, str]) -> str:
    """Join the cells of the columns that are named for ranks, from the highest down."""
    by_rank = {name.casefold(): cell for name, cell in cells.items()}
    levels = [by_rank[rank] for rank in RANKS if rank in by_rank]
    return _joined(levels)


def _joined(levels: list[str]) -> str:
    names = (_RANK_PREFIX.sub("", level.strip()) for level in levels)
    return SEPARATOR.join(filter(None, names))


def rejoined(lineage: str, separator: str | None) -> str:
    """Return a lineage with the project's separator between its levels."""
    if not separator or separator == SEPARATOR or SEPARATOR not in lineage:
        return lineage
    return separator.join(level.replace(separator, " ") for level in lineage.split(SEPARATOR))
