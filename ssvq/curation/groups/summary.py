"""What a set of records has in common: a group, or what a lasso caught."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ssvq.core import Indices, Record
from ssvq.curation.evidence.names import name_of, taxon_of
from ssvq.curation.snapshot import Snapshot
from ssvq.io.labels.placeholders import is_placeholder

Counts = list[tuple[str, int]]
"""Values and how many records have each, the commonest first."""


@dataclass(frozen=True)
class Summary:
    """A set of records at a glance."""

    ids: list[str]
    representative: Record
    names: Counts
    taxa: Counts
    labels: Counts
    """The classes that people gave."""
    hints: Counts
    """The unverified names of members that have no label."""
    lengths: tuple[int, int, int] | None
    """The shortest, the median and the longest."""

    @property
    def name(self) -> str:
        """A name to offer: the commonest label, or else hint, or else name of over a third."""
        shared = [pair for pair in self.names[:3] if pair[1] > max(1, len(self.ids) / 3)]
        named = [pair for pair in shared if not is_placeholder(pair[0])]
        return next((name for name, _ in self.labels + self.hints + named), "")


def counts(values: Iterable[str]) -> Counts:
    """Count the values that are not empty. Ties are in alphabetical order."""
    return sorted(Counter(filter(None, values)).items(), key=lambda pair: (-pair[1], pair[0]))


def summarise(view: Snapshot, positions: Sequence[int] | Indices, relatives: Indices) -> Summary:
    """Sum up records. `relatives` counts, for every position, the records that it is near to."""
    records, state = [view.records.items[at] for at in positions], view.state
    ids, lengths = [r.id for r in records], np.array([len(r.sequence) for r in records])
    low, lower, middle, upper, high = np.percentile(lengths, [0, 25, 50, 75, 100], method="nearest")
    labels = counts(state.evidence.get(record, "") for record in ids)
    commonest = labels[0][0] if labels else ""

    def fitness(number: int) -> tuple[bool, bool, bool, int, str]:
        record = records[number]
        usable = not (record.set_aside or record.id in view.blind or view.put_aside(record.id))
        agrees = state.evidence.get(record.id, commonest) == commonest
        whole = bool(lower <= lengths[number] <= upper) and not record.extra.get("fragment")
        return usable, agrees, whole, relatives[positions[number]], record.id

    hints = state.hints
    return Summary(
        ids,
        records[max(range(len(records)), key=fitness)],
        counts(map(name_of, records)),
        counts(map(taxon_of, records)),
        labels,
        counts(hints.get(record, "") for record in ids if record not in state.evidence),
        (int(low), int(middle), int(high)) if high else None,
    )
