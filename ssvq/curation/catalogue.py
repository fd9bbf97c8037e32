"""A project's records, and the ways to look them up."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ssvq.core import InputError, Record, canonical_order
from ssvq.io import id_matcher

_MOST_INDEXED = 1000


@dataclass(frozen=True)
class Catalogue:
    """The records in input order, with the look-ups that are worth keeping between snapshots."""

    items: list[Record]

    @cached_property
    def ids(self) -> np.ndarray:
        """The ID at each position."""
        return np.array([record.id for record in self.items], object)

    @cached_property
    def position(self) -> dict[str, int]:
        """The position of each ID."""
        return {record.id: at for at, record in enumerate(self.items)}

    def __getitem__(self, record: str) -> Record:
        return self.items[self.position[record]]

    @cached_property
    def comparable(self) -> list[int]:
        """The positions of the records that are not set aside, in the order that learners see."""
        return [at for at in canonical_order(self.items) if not self.items[at].set_aside]

    @cached_property
    def residues(self) -> int:
        """The total length of the sequences."""
        return sum(len(record.sequence) for record in self.items)

    @cached_property
    def columns(self) -> list[str]:
        """The names of the imported columns."""
        return list(dict.fromkeys(name for record in self.items for name in record.extra))

    @cached_property
    def _match(self) -> Callable[[str], str | None]:
        return id_matcher(self.items)

    def _own_id(self, name: str) -> str | None:
        return name if name in self.position else self._match(name)

    def resolve(self, names: Iterable[str]) -> list[str]:
        """Return the records' own IDs for IDs or unique aliases, or refuse them all."""
        if not isinstance(names, Iterable):
            raise InputError(f"Give a list of IDs, not {names!r}.")
        ids = [names] if isinstance(names, str) else list(map(str, names))
        found = list(map(self._own_id, ids))
        if unknown := [name for name, own in zip(ids, found, strict=True) if own is None]:
            shown = ", ".join(map(repr, unknown[:10])) + (" and more" if len(unknown) > 10 else "")
            raise InputError(f"No single record has the ID {shown}. Nothing was changed.")
        return [own for own in found if own is not None]

    @cached_property
    def _texts(self) -> list[str]:
        return [" ".join([r.id, r.description, *r.extra.values()]).casefold() for r in self.items]

    def find(self, query: str) -> list[str]:
        """Return the records that a query names by ID, then those whose text holds every word.

        A query is read as a list of IDs if at least half of its words are IDs.
        """
        found: Iterable[int] = range(len(self.items))
        for word in query.casefold().split():
            found = [at for at in found if word in self._texts[at]]
        words = [word for word in re.split(r"[\s,;]+", query) if word]
        matches = [self.items[at] for at in found]
        # Indexing every record's aliases takes seconds in a large project, so it is done only if
        # the text matches nothing.
        alias = id_matcher(matches[:_MOST_INDEXED]) if matches else self._own_id
        own = [word if word in self.position else alias(word) for word in [query.strip(), *words]]
        listed = list(filter(None, own[1:]))
        named = [*filter(None, own[:1]), *(listed if 2 * len(listed) >= len(words) > 1 else ())]
        return list(dict.fromkeys([*named, *(record.id for record in matches)]))
