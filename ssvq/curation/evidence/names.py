"""What to call a record, and where it comes from."""

import re

from ssvq.core import Record

_FIELD = re.compile(r"\[?\b[\w.-]+=|\s\[[^\]]*\]$")
_NAMES = ("name", "product", "protein", "gene", "gene_name")
_TAXA = ("organism", "species", "taxon", "scientific_name", "genus")


def _column(record: Record, names: tuple[str, ...]) -> str:
    cells = {name.casefold().replace(" ", "_"): cell for name, cell in record.extra.items()}
    return next(filter(None, map(cells.get, names)), "")


def name_of(record: Record) -> str:
    """Return a record's name without the header's other fields; "" if it has none."""
    words = _FIELD.split(record.description, maxsplit=1)[0].strip(" ,;|")
    words = words if any(map(str.isalpha, words)) else ""  # a gene caller's coordinates
    return record.extra.get("name") or words or _column(record, _NAMES)


def taxon_of(record: Record) -> str:
    """Return a record's organism; "" if neither its header nor its columns give one."""
    return _column(record, _TAXA)
