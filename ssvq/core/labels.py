"""Labels, where they come from, and which spellings name one class."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

Source = Literal["curator", "imported", "accepted", "hint"]
"""`accepted` is a prediction taken in bulk, and `hint` a name that nobody has verified."""
PEOPLE = ("curator", "imported")
"""The sources that stand for a person's decision."""

_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201b\u2032\u2035\u02b9\u02bc\xb4`", "'")
    | dict.fromkeys('"\u201c\u201d\u2033\u02ba', "''")
    | {"\u2034": "'''"}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad", "")
)
_DASHES = re.compile("-{2,}")


@dataclass(frozen=True, slots=True)
class GivenLabel:
    """A label on its way into a project. Only a re-imported export fills the last three."""

    id: str
    label: str
    source: Source = "imported"
    curator: str = ""
    time: str = ""
    note: str = ""


@dataclass(frozen=True, slots=True)
class GivenMark:
    """A record that was parked or excluded in the project that an export came from."""

    id: str
    verb: Literal["park", "exclude"]
    curator: str = ""
    time: str = ""
    note: str = ""


def tidy(text: str) -> str:
    """Drop stray spaces of any kind."""
    return " ".join(unicodedata.normalize("NFC", text).split())


@lru_cache(maxsize=1 << 16)
def class_key(label: str, keep_case: bool = False) -> str:
    """Return what all spellings of one class share.

    Spacing and typography (curly primes, long dashes, ligatures) never tell classes apart. Case
    does only with `keep_case`.
    """
    key = unicodedata.normalize("NFKC", label.translate(_TYPOGRAPHY))
    key = _DASHES.sub("-", " ".join(key.split()))
    return key if keep_case else key.casefold()


def twin_conflicts(labels: Mapping[str, str], sequence: Callable[[str], str]) -> list[list[str]]:
    """Return the groups of records that share one sequence but not one label.

    `labels` maps IDs to class names, and `sequence` gives the sequence of an ID.
    """
    twins = defaultdict(list)
    for record in labels:
        if letters := sequence(record):
            twins[letters].append(record)
    return [group for group in twins.values() if len({labels[record] for record in group}) > 1]
