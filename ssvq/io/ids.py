"""Finding the record that an ID in a table means.

After the exact match, an ID matches where it is a whole field of exactly one record's header.
Fields of the record's own ID are tried before those of its description.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ssvq.core import Record, tidy

EXACT = "exact ID"
IN_ID = "a field of the ID"
HEADER = "the whole header"
SEQUENCE = "the sequence"
OTHER_CASE = "ID in another case"
IN_DESCRIPTION = "a field of the description"
GUESSES = (OTHER_CASE, IN_DESCRIPTION)
"""The rules whose matches a receipt points out."""

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff\xad]")
_BASE = (
    r"[A-Z]{2}_[A-Z]{0,6}\d+|GC[AF]_\d{9}|[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}"
    r"|[A-Z]{1,12}\d{3,}"
)
_VERSIONED = re.compile(rf"({_BASE})\.\d+")
_ACCESSION = re.compile(rf"(?:{_BASE})(?:[.-]\d+)?")
# Databases that join an accession to other fields with characters that IDs hold too.
_WRAPPED = re.compile(
    r"UniRef\d+_(.+)|AF-(.+)-F\d+(?:-model_v\d+)?|.+_(?:prot|cds)_(.+\.\d+)_\d+"
    rf"|({_BASE})\.\d+\.\d+|(?:cds|rna|gene)-(.+)"
)
_RANGE = re.compile(r"[/:]\d+-\d+(?:\([-+.]?\))?$")
_DATABASE = re.compile(r"(?:gi\|\d+\|)?(?:sp|tr|ref|gb|emb|dbj|pir|prf|tp[ged]|lcl|gnl\|[^|]+)\|")
_PDB = re.compile(r"(?:pdb\|)?(\d[A-Za-z\d]{3})[|:](\w{1,4})")
_FIELD = re.compile(r"[^\s|;,\[\](){}\"~@#]+")
_NUMBERING_KEY = re.compile(r"(?<!tax)(?<!tax_)id$|^(?:gi|aro|acc|accession)$", re.IGNORECASE)
_MENTION = re.compile(
    r"\b(?:to|of|with|from|by|like|than) \S+|(?<!\S)\S+ (?:homolog|ortholog|like)"
)
_HEADER_TAIL = re.compile(r"\bOS=|\]$")
_PUNCTUATION = r"[,;\n]"
_SHORTEST_SEQUENCE = 30

_Aliases = dict[str, list[str]]


class Match(NamedTuple):
    """The records that a text names: one; or none; or several, when it is ambiguous."""

    ids: list[str]
    rule: str = ""


def visible(text: str) -> str:
    """Return text without stray, non-breaking or zero-width spaces."""
    return tidy(text if text.isascii() else _INVISIBLE.sub("", text))


class IdIndex:
    """Records, looked up by their IDs and by the fields of their headers."""

    def __init__(self, records: Iterable[Record | str]) -> None:
        every = (Record(each) if isinstance(each, str) else each for each in records)
        self._records = {record.id: record for record in every}

    def find(self, text: str) -> Match:
        """Look up one ID or one whole header."""
        if text in self._records or (text := visible(text)) in self._records:
            return Match([text], EXACT)
        if " " in text or text.startswith(">"):
            return self._find_header(text)
        if ids := self._find_in_ids(text):
            return Match(ids, IN_ID)
        if ids := self._folded.get(text.casefold(), []):
            # The chains `A` and `a` of one structure are different records.
            return Match([each for each in ids if each[-1] == text[-1]] or ids, OTHER_CASE)
        if ids := self._in_descriptions.get(text, []):
            return Match(ids, IN_DESCRIPTION)
        if len(text) >= _SHORTEST_SEQUENCE and text.isalpha():
            return Match(self._sequences.get(text.upper(), []), SEQUENCE)
        return Match([])

    def find_all(self, cell: str) -> list[tuple[str, Match]]:
        """Look up a cell that may list several IDs. Return each item with its match."""
        if cell not in self._records and "|" in cell:
            items = [item.strip() for item in cell.split("|")]
            if all(item in self._records for item in items):
                return [(item, Match([item], EXACT)) for item in items]
        whole = self.find(cell)
        if not whole.ids:
            for separator in (_PUNCTUATION, r"[,;\s]"):
                items = [item.strip(" \r[]'\"") for item in re.split(separator, cell)]
                if items != [cell]:
                    found = [(item, self.find(item)) for item in items if item]
                    if _is_list(found, spaced=separator != _PUNCTUATION):
                        return found
        return [(cell, whole)]

    def names_one(self, text: str) -> bool:
        """Tell whether a text is the ID of one record."""
        return len(self.find(text).ids) == 1

    def completed(self, start: str) -> str:
        """Return the one ID that begins with `start`, or else `start` itself."""
        at = bisect_left(self._sorted, start)
        ids = [each for each in self._sorted[at : at + 2] if each.startswith(start)]
        return ids[0] if len(ids) == 1 else start

    def _find_in_ids(self, text: str) -> list[str]:
        for name in _short_forms(text):
            if name in self._records:
                return [name]
            if ids := self._in_ids.get(name):
                # `P1` is the whole protein, so it means a part of it only if nothing else.
                return [each for each in ids if not _RANGE.search(each)] or ids
            if versioned := _VERSIONED.fullmatch(name):
                base = versioned[1]
                ids = [base] if base in self._records else self._in_ids.get(base, [])
                if ids := [each for each in ids if f"{base}." not in each]:
                    return ids
        return []

    def _find_header(self, text: str) -> Match:
        """Match a header by its ID, provided that the rest is a description and not more IDs."""
        word, _, rest = text.removeprefix(">").strip().partition(" ")
        ids = [word] if word in self._records else self._find_in_ids(word)
        if len(ids) == 1:
            own = tidy(self._records[ids[0]].description)
            if text[0] == ">" or own.startswith(rest) or _HEADER_TAIL.search(rest):
                return Match(ids, HEADER)
        return Match([])

    def _index(self, aliases: Callable[[Record], Iterable[str]]) -> _Aliases:
        found = defaultdict(list)
        for record in self._records.values():
            for alias in set(aliases(record)):
                found[alias].append(record.id)
        return found

    @cached_property
    def _in_ids(self) -> _Aliases:
        return self._index(lambda record: _id_fields(record.id))

    @cached_property
    def _folded(self) -> _Aliases:
        found: _Aliases = defaultdict(list)
        for alias, ids in self._in_ids.items():
            found[alias.casefold()] += ids
        return {alias: list(dict.fromkeys(ids)) for alias, ids in found.items()}

    @cached_property
    def _in_descriptions(self) -> _Aliases:
        return self._index(_description_fields)

    @cached_property
    def _sequences(self) -> _Aliases:
        return self._index(lambda record: [record.sequence])

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._records)


def id_matcher(records: Iterable[Record | str]) -> Callable[[str], str | None]:
    """Return a function from a typed ID to the record's own, or to None if no single one fits."""
    index = IdIndex(records)

    def match(text: str) -> str | None:
        found = index.find(text).ids
        return found[0] if len(found) == 1 else None

    return match


def _is_list(items: list[tuple[str, Match]], spaced: bool) -> bool:
    """Tell a list of IDs, of which some may be unknown, from an ID with words after it."""
    known = [text for text, match in items if match.ids]
    unknown = [text for text, match in items if not match.ids]
    if not known or any(" " in text for text in unknown):
        return False
    if len(known) > len(unknown):
        return True
    if len(known) > 1 or not spaced:
        return all(re.search(r"\d", text) for text in unknown)
    return all(_shape(text) == _shape(known[0]) for text in unknown)


def _shape(text: str) -> str:
    """Return what the IDs of one series have in common."""
    return "accession" if _ACCESSION.fullmatch(text) or "|" in text else re.sub(r"\d+", "0", text)


def _short_forms(text: str) -> Iterator[str]:
    """Yield a table's ID, and then what is left of it without a database's wrapping."""
    yield text
    if pdb := _PDB.fullmatch(text):
        yield f"{pdb[1]}_{pdb[2]}"
    if annotated := re.match(r"([^;]+);\w+=", text):
        yield annotated[1]
    if not _RANGE.search(text):
        if database := _DATABASE.match(text):
            yield text[database.end() :].partition("|")[0]
        elif "|" in text and (first := next(filter(_ACCESSION.fullmatch, text.split("|")), "")):
            yield first


def _id_fields(record_id: str) -> Iterator[str]:
    whole = _RANGE.sub("", record_id)
    yield from (record_id, whole)
    yield whole.partition(";")[0]
    yield from whole.split("|")
    if pdb := _PDB.fullmatch(whole):
        yield f"{pdb[1]}_{pdb[2]}"
    for field in _FIELD.findall(whole):
        if "=" not in field:
            yield from _with_accession(field)
        yield from _values(field)


def _description_fields(record: Record) -> Iterator[str]:
    """Yield keyed values and words shaped like IDs, but not those that name other records."""
    if name := record.extra.get("entry name"):
        yield name
    for field in _FIELD.findall(_MENTION.sub(" ", record.description)):
        if "=" in field or ":" in field:
            yield from _values(field)
        if len(field) > 4 and re.search(r"[\d_]", field) and re.search("[A-Za-z]", field):
            yield from _with_accession(field)
    yield from (part.strip() for part in record.description.split("|")[1:] if not part.isdigit())


def _values(field: str) -> Iterator[str]:
    """Yield the value of `key=value` or `key:value`. A number counts only under an ID's key."""
    parts = re.split("[=:]", field, maxsplit=4)
    if "=" in field and ":" in field:
        yield field.partition("=")[2]
    if len(parts) > 1 and (re.search("[A-Za-z]", parts[-1]) or _NUMBERING_KEY.search(parts[-2])):
        yield from _with_accession(parts[-1])
    if len(parts) > 1 and _ACCESSION.fullmatch(parts[0]):
        yield from _with_accession(parts[0])


def _with_accession(field: str) -> Iterator[str]:
    """Yield a field, the accession wrapped in it, and that without its version."""
    yield field
    if wrapped := _WRAPPED.fullmatch(field):
        yield (field := wrapped[wrapped.lastindex or 0])
    if versioned := _VERSIONED.fullmatch(field):
        yield versioned[1]
