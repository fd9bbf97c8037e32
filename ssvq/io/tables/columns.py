"""The usual names of columns in curators' tables."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ssvq.core import class_key, tidy
from ssvq.io.export.columns import EXPORT_COLUMNS as EXPORT_COLUMNS
from ssvq.io.receipt import asking, choices, quoted

_ID = re.compile(
    r"(seq|sequence|protein|record|sample|uniprot|uniprotkb|gene|query)?"
    r"(id|identifier|accession|acc|entry)s?(number|no)?"
)
_NAME = re.compile(r"(entry|seq|sequence|record|sample)?name|header|protein|uniprot")
_LABEL = re.compile(
    r"(protein|true|class)?(label|class|(sub|super)?famil(y|ies)|group|category|type|cluster"
    r"|clade|annotation|classification|target)(s|es|name)?"
)
_LOOSE_LABEL = re.compile(
    r"product|function|lineage|taxonomy|taxon|orthogroup|hog|(?!predicted|second)\w*(label|famil(y|ies))"
)
_FACT = re.compile(
    r"organism|host|strain|isolate|sample|tissue|country|location|site|habitat|source|date|year"
    r"|(seq|sequence)?length|size|mass|ph|temp(erature)?|abundance|count|notes?|comments?"
)
_SEQUENCE = re.compile(
    r"(protein|aa|aminoacid|peptide|dna|rna|nt|nucleotide)?(seq|sequence)s?|string|peptide"
)


def column_key(name: str) -> str:
    """Return a name without the case, spacing and punctuation that tell no columns apart."""
    return re.sub(r"[\W_]", "", class_key(name))


def id_columns(names: Sequence[str]) -> list[int]:
    """List the columns named like IDs, likeliest first."""
    return _named(_ID, names) + _named(_NAME, names)


def label_columns(names: Sequence[str]) -> list[int]:
    """List the columns named like labels."""
    return _named(_LABEL, names)


def loose_label_columns(names: Sequence[str]) -> list[int]:
    """List the columns named as annotation tools name their result."""
    return _named(_LOOSE_LABEL, names)


def fact_columns(names: Sequence[str]) -> list[int]:
    """List the columns named like facts about a sample, which are seldom its class."""
    return _named(_FACT, names)


def sequence_columns(names: Sequence[str]) -> list[int]:
    """List the columns named like sequences."""
    return _named(_SEQUENCE, names)


def _named(pattern: re.Pattern[str], names: Sequence[str]) -> list[int]:
    return [at for at, name in enumerate(names) if pattern.fullmatch(column_key(name[:50]))]


def find_column(file_name: str, names: Sequence[str], wanted: str, option: str) -> int:
    """Find a column by its name or, failing that, by its number counted from 1."""
    if wanted in names:
        return names.index(wanted)
    found = [at for at, name in enumerate(names) if column_key(name) == column_key(wanted)]
    found = found or [at for at in range(len(names)) if str(at + 1) == wanted]
    if len(found) != 1:
        raise asking(
            option,
            f"{file_name}: no single column is called {quoted(wanted)}. "
            f"The columns are {choices(names)}.",
        )
    return found[0]


def distinct_names(header: Sequence[str]) -> list[str]:
    """Name the unnamed columns by number, and number the repeated ones."""
    names: dict[str, str] = {}
    for number, cell in enumerate(header, 1):
        name = tidy(cell) or f"column {number}"
        while name.casefold() in names:
            name = f"{name} ({number})"
        names[name.casefold()] = name
    return list(names.values())


@lru_cache(maxsize=1024)
def imported_name(name: str) -> str:
    """Return a name under which an imported column cannot overwrite one of the export's own."""
    return f"{name} (imported)" if name.casefold() in EXPORT_COLUMNS else name
