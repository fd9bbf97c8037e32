"""The groups at one level of detail, as they stand beside today's labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ssvq.core import Indices, InputError, Record
from ssvq.core.arguments import require_type
from ssvq.curation.evidence.hits import hit, standing
from ssvq.curation.groups.summary import Counts, Summary, summarise
from ssvq.curation.snapshot import Snapshot
from ssvq.store.map import Clusters

if TYPE_CHECKING:
    import pandas as pd

DETAILS = (-2, -1, 0, 1, 2)
"""The levels of detail, coarsest first. 0 is the default."""
SMALLEST_PART = 5
SMALLEST_SHARE = 0.1
"""A group is worth splitting off if it holds that many of a class's members, and this share."""


class Split(NamedTuple):
    """A class whose members fall into distinct groups."""

    label: str
    groups: list[int]
    members: list[list[str]]
    """For each of the groups, the IDs of the class's members in it."""


def checked(detail: object) -> int:
    """Return a level of detail, or raise `InputError`."""
    if isinstance(detail, int | np.integer) and detail in DETAILS:
        return int(detail)
    raise InputError(f"The detail is a whole number from {DETAILS[0]} to {DETAILS[-1]}.")


class Grouping:
    """Groups numbered from 1, largest first, and then a number for each record that is alone.

    Excluding a record takes it out of its group, and leaves the groups' numbers as they are.
    """

    def __init__(self, view: Snapshot, clusters: Clusters, detail: int = 0) -> None:
        self.view, self.detail = view, checked(detail)
        level, size = clusters.levels[DETAILS.index(detail)], len(view.records.items)
        last = np.count_nonzero(np.bincount(level) > 1)
        numbers, self._relatives = np.zeros((2, size), int)
        numbers[clusters.positions] = np.where(level < last, level + 1, 0)
        self._relatives[clusters.positions] = clusters.relatives
        numbers[[view.records.position[record] for record in view.state.excluded]] = 0
        alone = numbers == 0
        numbers[alone] = last + 1 + np.arange(alone.sum())
        self.numbers: Indices = numbers
        """Each record's group, in input order."""
        self.sizes: Indices = np.bincount(numbers)
        """By group number."""
        self.groups: list[int] = np.flatnonzero(self.sizes > 1).tolist()
        """The numbers of the groups of two or more."""

    @cached_property
    def _by_group(self) -> tuple[Indices, Indices]:
        return np.argsort(self.numbers, kind="stable"), np.cumsum(self.sizes)

    @property
    def singletons(self) -> list[str]:
        """The records that are in no group, without those that are excluded or set aside."""
        alone = (self.view.records.items[at] for at in np.flatnonzero(self.sizes[self.numbers] < 2))
        return [r.id for r in alone if not r.set_aside and r.id not in self.view.state.excluded]

    def summary(self, group: int) -> Summary:
        """Sum up one group."""
        require_type("group", group, Integral, "a group's number")
        if not 0 < group < len(self.sizes) or not self.sizes[group]:
            raise InputError(f"There is no group {group}.")
        order, ends = self._by_group
        return summarise(self.view, order[ends[group - 1] : ends[group]], self._relatives)

    def summary_of(self, ids: Iterable[str]) -> Summary:
        """Sum up any records as if they were a group."""
        return summarise(self.view, [self.view.records.position[r] for r in ids], self._relatives)

    def likeness(self, a: Record, b: Record) -> str:
        """Say in a few words how alike two records are, such as two representatives."""
        return hit(self.view, a, b).likeness

    def holding(self, ids: Iterable[str]) -> set[int]:
        """Return the groups that these records are in."""
        return set(self.numbers[[self.view.records.position[record] for record in ids]].tolist())

    def table(self) -> pd.DataFrame:
        """Return a row for each group of two or more."""
        import pandas as pd

        rows = []
        for group in self.groups:
            found = self.summary(group)
            lists = map(listed, (found.labels, found.hints, found.names, found.taxa))
            lead = group, len(found.ids), found.name, found.representative.id
            rows.append((*lead, *lists, *(found.lengths or (None,) * 3)))
        columns = ["group", "size", "name", "representative", "labels", "hints", "names", "taxa"]
        return pd.DataFrame(rows, columns=[*columns, "shortest", "median_length", "longest"])

    @cached_property
    def splits(self) -> list[Split]:
        """The classes whose labelled and called members lie in distinct groups."""
        parts: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        for record, group in zip(self.view.records.items, self.numbers.tolist(), strict=True):
            label, source = standing(self.view, record.id)
            if label and source != "hint":
                parts[label][group].append(record.id)
        found = []
        for label, members in parts.items():
            least = max(SMALLEST_PART, SMALLEST_SHARE * sum(map(len, members.values())))
            large = sorted(group for group, ids in members.items() if len(ids) >= least)
            if len(large) > 1:
                found.append(Split(label, large, [members[group] for group in large]))
        # The more records lie outside a class's largest group, the more a split would change.
        return sorted(found, key=lambda s: max(map(len, s.members)) - sum(map(len, s.members)))


def listed(counts: Counts, most: int = 3) -> str:
    """Write the commonest few values with their counts."""
    words = [f"{value} ({count:,})" for value, count in counts[:most]]
    return "; ".join(words + [f"{len(counts) - most:,} more"] * (len(counts) > most))
