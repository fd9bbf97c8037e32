"""What a curator needs to decide about one record, or to judge one class."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ssvq.core import InputError, Kind, Record, Scoring
from ssvq.curation.snapshot import Snapshot
from ssvq.proximity import PairAlignment, align
from ssvq.store.results import CANDIDATES


@dataclass(frozen=True)
class Hit:
    role: str
    record: Record
    alignment: PairAlignment | None
    """None for own proximities, and for pairs too long to trace."""
    dissimilarity: float | None
    """Where the result holds it."""


@dataclass(frozen=True)
class Candidate:
    label: str
    p_value: float | None
    """None for a class that the model has yet to see."""
    lengths: tuple[int, int]
    """The shortest and longest of the members that people labelled."""
    hits: list[Hit]


@dataclass(frozen=True)
class Evidence:
    record: Record
    reason: str
    candidates: list[Candidate]
    """The prediction comes first."""
    predicted: str = ""
    called: bool = False
    confidence: float = 0.0
    credibility: float = 0.0
    in_set_b: bool = False
    neighbours: list[Hit] = field(default_factory=list)
    """The nearest records, shown while there are no candidates."""


@lru_cache(maxsize=4096)
def _alignment(a: str, b: str, kind: Kind, scoring: Scoring) -> PairAlignment | None:
    try:
        return None if kind == "matrix" else align(a, b, kind, scoring)
    except InputError:
        return None


def compare(view: Snapshot, a: Record, b: Record) -> PairAlignment | None:
    return _alignment(a.sequence, b.sequence, view.settings.kind, view.settings.scoring)


def evidence(view: Snapshot, record_id: str) -> Evidence:
    """A record that waits in an audit gets nothing that would give its prediction away."""
    record, row = view.records[record_id], view.row(record_id)
    if row < 0 or record_id in view.blind:
        return Evidence(record, view.reason(record_id), [])
    model, fit = view.model, view.model.fit
    candidates: dict[str, Candidate] = {}
    for number, member in zip(model.candidates[row], model.members[row], strict=True):
        if (name := view.names[number]) and name not in candidates:
            candidates[name] = _candidate(view, row, number, member)
    known = set(view.names)
    for other, name in reversed(view.state.evidence.items()):
        if len(candidates) == CANDIDATES:
            break
        usable = other != record_id and not view.records[other].set_aside
        if name not in known and name not in candidates and usable:
            hit = _hit(view, record, "Labelled", view.records[other])
            candidates[name] = Candidate(name, None, (len(hit.record.sequence),) * 2, [hit])
    near = [] if candidates else [at for at in model.neighbours.indices[row] if at >= 0]
    predicted = "" if row in view.withdrawn else view.names[fit.predicted[row]]
    return Evidence(
        record,
        view.reason(record_id),
        list(candidates.values()),
        predicted,
        bool(fit.called[row] and predicted),
        float(fit.confidence[row]),
        float(fit.credibility[row]),
        bool(fit.in_set_b[row]),
        [_hit(view, record, "Neighbour", view.record_at(at)) for at in near[:CANDIDATES]],
    )


def _hit(view: Snapshot, record: Record, role: str, other: Record) -> Hit:
    model, row = view.model, view.row(record.id)
    rows = np.r_[model.members[row], model.neighbours.indices[row]].tolist()
    known = dict(
        zip(
            rows,
            np.r_[model.member_distances[row], model.neighbours.distances[row]].tolist(),
            strict=True,
        )
    )
    known.pop(-1, None)
    return Hit(role, other, compare(view, record, other), known.get(view.row(other.id)))


def _candidate(view: Snapshot, row: int, number: int, member: int) -> Candidate:
    model, record = view.model, view.record_at(row)
    prototypes = model.fit.prototypes

    own = np.flatnonzero(prototypes.classes == number)
    assigned = prototypes.assigned[[row, member]]
    # The record's own prototype, or else that of its nearest member, or else the first.
    exemplar = prototypes.exemplars[next((k for k in assigned if k in own), own[0])]
    roles = {exemplar: "Exemplar", member: "Nearest labelled"}
    if exemplar == member:
        roles[member] = "Exemplar, nearest labelled"
    hits = [
        _hit(view, record, role, view.record_at(at))
        for at, role in roles.items()
        if at not in (-1, row)
    ]
    lengths = [len(view.record_at(at).sequence) for at in np.flatnonzero(model.y == number)]
    p_value = model.fit.p_value(row, number)
    return Candidate(view.names[number], p_value, (min(lengths), max(lengths)), hits)
