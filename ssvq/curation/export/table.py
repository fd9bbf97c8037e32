"""A snapshot as tables: the rows of the export, and the history."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ssvq.core import Indices, Record
from ssvq.curation.snapshot import Snapshot
from ssvq.proximity import hit_statistics
from ssvq.store.log import Action, Event
from ssvq.store.state import LabelState

HitCache = dict[tuple[str, str], Sequence[float]]
"""Identity and coverage of pairs of sequences, under one scoring."""

_NOTHING = Event("", "clear")


def overview(view: Snapshot) -> pd.DataFrame:
    """The export's leading columns and the description, which need no alignment."""
    state, items = view.state, view.records.items
    given = [state.labels.get(record.id, _NOTHING) for record in items]
    labels = np.array([event.label for event in given], object)
    sources = np.array([event.source for event in given], object)
    guesses, sets = np.full((2, len(items)), "", object)
    confidence, credibility = np.full((2, len(items)), np.nan)
    called, in_set_b = np.zeros((2, len(items)), bool)
    if view.result and view.result.classes:
        fit, at = view.result.fit, view.result.positions
        guesses[at] = view.names[fit.predicted]
        confidence[at], credibility[at] = fit.confidence, fit.credibility
        sets[at] = _prediction_sets(view)
        called[at] = fit.called
        gone = at[view.withdrawn]
        guesses[gone], sets[gone], confidence[gone], credibility[gone] = "", "", np.nan, np.nan
    if view.result:
        in_set_b[view.result.positions] = view.result.fit.in_set_b
    waiting = labels == ""
    waiting[[view.records.position[record] for record in state.excluded]] = False
    called &= waiting & (guesses != "")
    return pd.DataFrame(
        {
            "id": [record.id for record in items],
            "label": np.where(called, guesses, labels),
            "source": np.where(labels != "", sources, np.where(called, "predicted", "none")),
            "predicted_label": guesses,
            "confidence": confidence.round(6),
            "credibility": credibility.round(6),
            "prediction_set": sets,
            "in_set_b": in_set_b & waiting,
            "description": [record.description for record in items],
        }
    )


def _prediction_sets(view: Snapshot) -> list[str]:
    """Likeliest first. The p-values are rounded as they are shown, so the two always agree."""
    fit = view.model.fit
    sizes = (fit.p_values.astype(float).round(6) > view.settings.error_rate).sum(axis=1)
    ranked = view.names[np.lexsort((-fit.scores, -fit.p_values))[:, : sizes.max()]].tolist()
    return [
        " | ".join(dict.fromkeys(filter(None, names[:size])))
        for names, size in zip(ranked, sizes.tolist(), strict=True)
    ]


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


def summary(action: Action) -> str:
    """An action in a few words."""
    if action.undoes:
        return f"undo of step {action.undoes}"
    if action.old:
        return f"{action.verb} class {action.old}" + (f" to {action.new}" if action.new else "")
    events = action.events
    subject = events[0].record if len(events) == 1 else f"{len(events):,} records"
    names = {event.label for event in events}
    if names == {""}:
        return f"{events[0].verb} {subject}"
    return f"{action.verb} {subject}" + (f" as {names.pop()}" if len(names) == 1 else "")


def history(state: LabelState) -> pd.DataFrame:
    """Every event, oldest first. An action on a class, or an undo, is one row without an ID."""
    rows = [
        (
            action.revision,
            event.time,
            event.curator,
            event.verb if event.record else summary(action),
            event.record,
            event.label,
            event.source,
            event.note,
            action.asked,
            action.revision in state.undone,
        )
        for action in state.log
        for event in action.events or [_NOTHING._replace(curator=action.curator, time=action.time)]
    ]
    columns = "revision time curator action id label source note why_asked undone"
    return pd.DataFrame(rows, columns=columns.split())


def steps(state: LabelState, query: str) -> pd.DataFrame:
    """The actions that mention every word of the query, newest first."""
    words, rows = query.casefold().split(), []
    for action in reversed(state.log):
        note = action.events[0].note if action.events else ""
        row = (action.revision, action.time, action.curator, summary(action), action.asked, note)
        if words:
            text = " ".join([*map(str, row), *map(" ".join, action.events)]).casefold()
            if not all(word in text for word in words):
                continue
        rows.append((*row, action.revision in state.undone))
    columns = ["step", "time", "curator", "action", "why_asked", "note", "undone"]
    return pd.DataFrame(rows, columns=columns)


def conflicts(view: Snapshot) -> pd.DataFrame:
    """Each imported label that waits to be settled, beside the project's own."""
    rows = []
    for record, proposals in view.state.conflicts.items():
        ours, about = view.state.labels.get(record, _NOTHING), view.records[record].description
        rows += [(record, ours.label, ours.curator, p.label, p.curator, about) for p in proposals]
    columns = ["id", "our_label", "ours_by", "their_label", "theirs_by", "description"]
    return pd.DataFrame(rows, columns=columns)
