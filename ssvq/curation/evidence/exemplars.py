"""The model's prototypes, each shown as its nearest real sequence."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ssvq.core import Floats, Indices, Record
from ssvq.core.support import NoCall
from ssvq.curation.evidence.columns import codes, under
from ssvq.curation.evidence.hits import hit
from ssvq.curation.evidence.names import name_of
from ssvq.curation.snapshot import Snapshot

if TYPE_CHECKING:
    import pandas as pd

_CONSERVATION_SAMPLE = 40
_CONSERVATION_CELLS = 60_000_000
"""Long sequences get a smaller sample, so that the alignments stay under this total size."""


@dataclass(frozen=True)
class Exemplar:
    """A prototype, shown as its nearest real sequence."""

    record: Record
    label: str
    confirmed: bool
    """Whether a person gave the record this label."""
    members: list[Record]
    """The labelled and called records that it stands for."""
    mixture: list[tuple[str, float]]
    """The prototype's coefficients by record ID, largest first."""
    conservation: Floats | None
    """At each position, the share of members with the same letter. None if none aligns."""
    compared: int
    """How many members that share is of."""


def _standing_for(view: Snapshot) -> Indices:
    """Return each row's prototype; -1 for a record with no call, which none stands for."""
    fit = view.model.fit
    counted = (view.model.y >= 0) | fit.called
    counted[[row for row in map(view.row, view.blind) if row >= 0]] = False
    return np.where(counted, fit.prototypes.assigned, -1)


def exemplar_table(view: Snapshot) -> pd.DataFrame:
    """Return a row for each prototype, indexed by its number, those that stand for most first.

    `doubt` is the mean chance of being wrong among the records nearest to it: one less the
    probability of a best guess, and the suspicion of a label. Unrelated records do not count.
    """
    import pandas as pd

    fit, prototypes, labelled = view.model.fit, view.model.fit.prototypes, view.model.y >= 0

    def total(assigned: Indices, weights: Floats | None = None) -> np.ndarray:
        return np.bincount(assigned + 1, weights, len(prototypes.classes) + 1)[1:]

    members = _standing_for(view)
    unsure = np.where((fit.no_call == NoCall.UNSURE) & ~labelled, prototypes.assigned, -1)
    near, risk = np.maximum(members, unsure), np.where(labelled, fit.suspicion, 1 - fit.probability)
    records, labels = (
        list(map(view.record_at, prototypes.exemplars)),
        view.names[prototypes.classes],
    )
    given = view.state.evidence
    table = pd.DataFrame(
        {
            "label": labels,
            "id": [record.id for record in records],
            "name": list(map(name_of, records)),
            "confirmed": [given.get(r.id) == name for r, name in zip(records, labels, strict=True)],
            "members": total(members),
            "unsure": total(unsure),
            "doubt": total(near, np.nan_to_num(risk)) / np.maximum(total(near), 1),
        }
    )
    table.loc[table["id"].isin(view.blind), ["id", "name"]] = ""
    return table[table["label"] != ""].sort_values("members", ascending=False, kind="stable")


def exemplar(view: Snapshot, number: int) -> Exemplar:
    """Describe one prototype."""
    from scipy import sparse

    prototypes = view.model.fit.prototypes
    record = view.record_at(prototypes.exemplars[number])
    label = view.names[prototypes.classes[number]]
    weights = sparse.csr_array(prototypes.weights[[number]])
    parts = zip(prototypes.support[weights.indices], weights.data.tolist(), strict=True)
    members = [view.record_at(row) for row in np.flatnonzero(_standing_for(view) == number)]
    return Exemplar(
        record,
        label,
        view.state.evidence.get(record.id) == label,
        members,
        sorted(((view.record_at(row).id, w) for row, w in parts), key=lambda part: -abs(part[1])),
        *_conservation(view, record, members),
    )


def _conservation(
    view: Snapshot, record: Record, members: list[Record]
) -> tuple[Floats | None, int]:
    # Members come in an order that is shuffled by content, so the first few are a fair sample.
    others = [member for member in members if member is not record]
    hits = [hit(view, record, other) for other in others[:_CONSERVATION_SAMPLE]]
    affordable = np.count_nonzero(np.cumsum([each.cells for each in hits]) <= _CONSERVATION_CELLS)
    pairs = [each.alignment for each in hits[: int(affordable) or 1] if each.alignment]
    if not pairs:
        return None, 0
    if view.settings.kind == "chromosome":  # equal bands, which need not be equal step letters
        tops = (zip(pair.top, pair.marks, strict=True) for pair in pairs)
        same = np.array([[mark == "|" for top, mark in columns if top != "-"] for columns in tops])
    else:
        same = codes([under(p, len(record.sequence)) for p in pairs]) == codes([record.sequence])
    return same.mean(axis=0), len(pairs)
