"""The labelled members that an audit question is compared with.

Nothing here reads a prediction, and classes come in alphabetical order.
"""

from collections import defaultdict
from collections.abc import Sequence

from ssvq.curation.evidence.hits import Hit, hit
from ssvq.curation.snapshot import Snapshot

REFERENCES = 3


def labelled_neighbours(view: Snapshot, record_id: str) -> dict[str, float]:
    """Return the labelled records among a record's neighbours, with their dissimilarities."""
    if (row := view.row(record_id)) < 0:
        return {}
    rows, distances = (part[row].tolist() for part in view.model.neighbours)
    near = {view.record_at(at).id: far for at, far in zip(rows, distances, strict=True) if at >= 0}
    return {other: far for other, far in near.items() if other in view.state.evidence}


def references(view: Snapshot, record_id: str, classes: Sequence[str]) -> dict[str, list[Hit]]:
    """Return a few labelled members of each class: the record's neighbours, then the oldest."""
    near, labels = labelled_neighbours(view, record_id), view.state.evidence
    members: dict[str, list[str]] = defaultdict(list)
    for other in near | labels:
        if other != record_id and len(members[labels[other]]) < REFERENCES:
            members[labels[other]].append(other)
    record = view.records[record_id]
    return {
        name: [hit(view, record, view.records[other], near.get(other)) for other in members[name]]
        for name in sorted(classes, key=str.casefold)
    }
