"""A class's prototypes, shown as real sequences."""

from dataclasses import dataclass

import numpy as np

from ssvq.core import Floats, Record
from ssvq.curation.evidence.hits import Aligner
from ssvq.curation.snapshot import Snapshot

_CONSERVATION_SAMPLE = 40


@dataclass(frozen=True)
class Exemplar:
    """A prototype, shown as its nearest real sequence."""

    record: Record
    label: str
    confirmed: bool
    members: list[Record]
    mixture: list[tuple[str, float]]
    """The prototype's coefficients by record ID, largest first."""


def exemplars(view: Snapshot, label: str) -> list[Exemplar]:
    """A class's prototypes, those that stand for most records first."""
    prototypes, found = view.model.fit.prototypes, []
    for k in np.flatnonzero(view.names[prototypes.classes] == label):
        record, weights = view.record_at(prototypes.exemplars[k]), prototypes.weights[k]
        heaviest = np.argsort(-np.abs(weights))[: np.count_nonzero(weights)]
        found.append(
            Exemplar(
                record,
                label,
                view.state.evidence.get(record.id) == label,
                [view.record_at(row) for row in np.flatnonzero(prototypes.assigned == k)],
                [(view.record_at(prototypes.support[s]).id, float(weights[s])) for s in heaviest],
            )
        )
    return sorted(found, key=lambda exemplar: -len(exemplar.members))


def conservation(view: Snapshot, exemplar: Exemplar) -> Floats | None:
    """At each position of the exemplar, the share of its members with the same letter."""
    # Members come in canonical order, so the first few are a fair sample.
    others = [m for m in exemplar.members if m is not exemplar.record][:_CONSERVATION_SAMPLE]
    alignments = list(filter(None, (Aligner.of(view)(exemplar.record, other) for other in others)))
    if not alignments:
        return None
    same = np.zeros(len(exemplar.record.sequence))
    for pair in alignments:
        marks = [
            mark == "|"
            for top, mark in zip(pair.top, pair.marks, strict=True)
            if mark != " " or top != "-"
        ]
        same[pair.a_span[0] : pair.a_span[0] + len(marks)] += marks
    return same / len(alignments)
