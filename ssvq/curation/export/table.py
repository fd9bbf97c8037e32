"""The rows of the export."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ssvq.core import Indices, Record
from ssvq.curation.overview import overview
from ssvq.curation.snapshot import Snapshot
from ssvq.proximity import hit_statistics
from ssvq.store.log import Event
from ssvq.store.state import LabelState

HitCache = dict[tuple[str, str], Sequence[float]]
"""Identity and coverage of pairs of sequences, under one scoring."""

_NOTHING = Event("", "clear")


def export_table(view: Snapshot, known_hits: HitCache) -> pd.DataFrame:
    state, items = view.state, view.records.items
    hits = np.full(len(items), -1)
    if view.result:
        positions = view.result.positions
        hits[positions] = np.append(positions, -1)[view.result.fit.best_hit]
    identity, coverage = _hit_figures(view, hits, known_hits).T
    latest = [
        state.labels.get(r.id) or state.excluded.get(r.id) or state.parked.get(r.id, _NOTHING)
        for r in items
    ]
    table = overview(view).assign(
        nearest_labelled=[items[at].id if at >= 0 else "" for at in hits.tolist()],
        nearest_identity=identity.round(4),
        nearest_coverage=coverage.round(4),
        curator=[event.curator for event in latest],
        time=[event.time for event in latest],
        note=[event.note for event in latest],
        status=[status(state, record) for record in items],
    )
    imported = {name: [r.extra.get(name, "") for r in items] for name in view.records.columns}
    return pd.concat([table, pd.DataFrame(imported)], axis=1)


def status(state: LabelState, record: Record) -> str:
    if record.set_aside:
        return f"set aside: {record.set_aside}"
    if record.id in state.excluded:
        return "excluded"
    return "parked" if record.id in state.parked else ""


def _hit_figures(view: Snapshot, hits: Indices, known: HitCache) -> np.ndarray:
    figures = np.full((len(hits), 2), np.nan)
    items, found = view.records.items, np.flatnonzero(hits >= 0)
    if view.settings.kind != "matrix" and len(found):
        pairs = [(items[at].sequence, items[hits[at]].sequence) for at in found]
        if new := list(set(pairs) - known.keys()):
            measured = hit_statistics(new, view.settings.kind, view.settings.scoring)
            known.update(zip(new, measured.tolist(), strict=True))
        figures[found] = [known[pair] for pair in pairs]
    return figures
