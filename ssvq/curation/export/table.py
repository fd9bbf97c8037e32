"""The rows of the export."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ssvq.core import Floats, Indices, Progress, Record, no_progress
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.curation.overview import overview
from ssvq.curation.snapshot import Snapshot
from ssvq.io.export.columns import EXPORT_COLUMNS, HIT_COLUMNS
from ssvq.proximity import Compute
from ssvq.proximity.alignment.traceback import hit_figures
from ssvq.store.log import Event
from ssvq.store.state import LabelState

HITS_FILE = "hits.npz"
_NOTHING = Event("", "clear")


def export_table(
    view: Snapshot, cache: Path | None, compute: Compute, progress: Progress = no_progress
) -> pd.DataFrame:
    """Return a row for each record, in input order: the export's columns, then imported ones."""
    state, items = view.state, view.records.items
    nearest, second = np.full(len(items), -1), np.full(len(items), "", object)
    if view.result:
        positions = view.result.positions
        nearest[positions] = np.append(positions, -1)[view.result.fit.best_hit]
        second[positions] = view.names[view.result.fit.second]
    latest = [
        state.labels.get(r.id) or state.excluded.get(r.id) or state.parked.get(r.id, _NOTHING)
        for r in items
    ]
    table = overview(view).assign(
        second_label=second,
        hint=[state.hints.get(record.id, "") for record in items],
        **hit_columns(view, items, nearest, compute, cache, progress),
        curator=[event.curator for event in latest],
        time=[event.time for event in latest],
        note=[event.note for event in latest],
        status=[status(state, record) for record in items],
    )
    return pd.concat([table[list(EXPORT_COLUMNS)], imported_columns(items)], axis=1)


def imported_columns(records: Sequence[Record]) -> pd.DataFrame:
    """Return the header fields and imported columns, under names that the export has not taken."""
    names = dict.fromkeys(name for record in records for name in record.extra)
    columns = {}
    for name in names:
        title = name
        while title.casefold() in EXPORT_COLUMNS or (title != name and title in names):
            title += " (imported)"
        columns[title] = [record.extra.get(name, "") for record in records]
    return pd.DataFrame(columns)


def status(state: LabelState, record: Record) -> str:
    """Say whether a record is set aside, excluded or parked."""
    if record.set_aside:
        return f"set aside: {record.set_aside}"
    if record.id in state.excluded:
        return "excluded"
    return "parked" if record.id in state.parked else ""


def hit_columns(
    view: Snapshot,
    records: Sequence[Record],
    nearest: Indices,
    compute: Compute,
    cache: Path | None = None,
    progress: Progress = no_progress,
) -> dict[str, Any]:
    """Return the columns that describe each record's alignment with its nearest labelled record.

    Parameters
    ----------
    view
        The project. E-values are for a database of all its records.
    records
        Of the project, or new ones.
    nearest
        For each, the position in the project of its nearest labelled record; or -1.
    compute, progress
        How to align, and whom to tell.
    cache
        The folder that keeps these figures for the next call. None keeps nothing.
    """
    items, found = view.records.items, np.flatnonzero(nearest >= 0)
    figures = np.full((len(records), 4), np.nan)
    if view.settings.kind != "matrix" and len(found):
        pairs = [(records[at].sequence, items[nearest[at]].sequence) for at in found.tolist()]
        figures[found] = _measure(view, pairs, cache and cache / HITS_FILE, compute, progress)
    ids = [items[at].id if at >= 0 else "" for at in nearest.tolist()]
    evalues = [float(f"{value:.2g}") for value in (figures[:, 3] * view.records.residues).tolist()]
    return dict(zip(HIT_COLUMNS, (ids, *figures[:, :3].T.round(4), evalues), strict=True))


def _measure(
    view: Snapshot,
    pairs: list[tuple[str, str]],
    path: Path | None,
    compute: Compute,
    progress: Progress,
) -> Floats:
    """Align only the pairs that the file lacks, and leave just these pairs in it."""
    kind, scoring = view.settings.kind, view.settings.scoring
    keys = np.array([blake2b(f"{a}\n{b}".encode(), digest_size=16).digest() for a, b in pairs])
    figures, missing = np.empty((len(pairs), 4)), np.ones(len(pairs), bool)
    saved, scheme = (path and read_arrays(path)) or {}, f"{kind} {scoring}"
    if str(saved.get("scheme")) == scheme:
        places = np.searchsorted(saved["keys"], keys).clip(max=len(saved["keys"]) - 1)
        figures, missing = saved["figures"][places], saved["keys"][places] != keys
    if missing.any():
        new = [pairs[at] for at in np.flatnonzero(missing).tolist()]
        figures[missing] = np.column_stack(hit_figures(new, kind, scoring, compute, progress))
        if path:
            order = np.argsort(keys)
            with suppress(OSError):  # A full disk must not stop the labels from being exported.
                save_arrays(path, scheme=scheme, keys=keys[order], figures=figures[order])
    return figures
