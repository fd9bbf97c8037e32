"""Each record's imported name against the name that is now proposed for it."""

from functools import cache

import numpy as np
import pandas as pd

from ssvq.core import Mask
from ssvq.core.levels import within
from ssvq.core.support import NoCall
from ssvq.curation.overview import overview
from ssvq.curation.review.suspects import HEARD, SUSPECT, Names
from ssvq.curation.snapshot import Snapshot
from ssvq.proximity.alignment.traceback import hit_figures
from ssvq.store.state import LabelState

VERDICTS = (
    "differs",
    "doubtful",
    "new name",
    "unsupported",
    "agrees",
    "renamed",
    "corrected",
    "confirmed",
)
"""In the order in which they need a curator's time."""

CLEAR_VOTE = 0.75
"""The share of the neighbours' vote that proposes a name for a record that has none."""

_IMPORTS = ("import", "add", "replace", "hint")
"""The steps that bring names from elsewhere."""


def review(view: Snapshot) -> pd.DataFrame:
    """List the records that came with a name, and the unnamed ones that can be named."""
    state, found = view.state, Names(view)
    imported = _imported_names(state)
    calls = overview(view).iloc[view.model.positions]
    call = np.where(calls["source"].isin(["predicted", "accepted"]), calls["label"], "")
    old, renamed = (
        np.array([imported.get(record, ("", ""))[at] for record in found.ids], object)
        for at in (0, 1)
    )
    sources = np.array([_source(state, record) for record in found.ids])
    decided, labelled = sources == "curator", sources != ""
    doubted = ~decided & (found.misfits.suspicion > SUSPECT)
    others = np.where(found.others_say != found.names, found.others_say, "")
    backed = np.where(found.misfits.own_vote > HEARD, found.names, "")
    by_model = ~labelled & (call != "") & ~(doubted & (call == found.names))
    # Hints, and a long tail, leave the model few calls. Clear neighbours may name a record too.
    surrounded = (found.names == "") & (found.misfits.rival_vote > CLEAR_VOTE)
    surrounded &= np.isin(view.model.fit.no_call, [NoCall.HINTS_ONLY, NoCall.UNSURE])
    ways = [decided, by_model, doubted | surrounded, labelled]
    proposed = np.select(ways, [found.names, call, others, found.names], backed)
    changed = _differ(renamed, proposed, view.settings.levels)
    verdicts = {
        "corrected": decided & changed,
        "confirmed": decided,
        "new name": old == "",
        "doubtful": (proposed == "") & doubted,
        "unsupported": proposed == "",
        "differs": changed,
        "renamed": old != renamed,
    }
    verdict = np.select(list(verdicts.values()), list(verdicts), "agrees")
    hidden = np.array([r in view.blind or r in state.excluded for r in found.ids], bool)
    rows = np.flatnonzero(((old != "") | by_model | surrounded) & ~hidden)
    table = pd.DataFrame(
        {
            "id": found.ids[rows],
            "old_name": old[rows],
            "proposed_name": proposed[rows],
            "verdict": verdict[rows],
            "probability": np.where(by_model, calls["probability"], np.nan)[rows],
            "suspicion": np.where(old != "", found.misfits.suspicion.round(4), np.nan)[rows],
            "evidence": found.evidence(rows, proposed[rows]),
            "nearest": found.nearest(rows, proposed[rows]),
            "description": calls["description"].to_numpy()[rows],
        }
    )
    urgency = table["verdict"].map(VERDICTS.index)
    weight = table["suspicion"].fillna(table["probability"])
    return table.iloc[np.lexsort((-weight, urgency))].reset_index(drop=True)


def with_alignments(view: Snapshot, table: pd.DataFrame) -> pd.DataFrame:
    """Add the alignment with `nearest` to the rows of a review whose name would change."""
    changing = table["verdict"].isin(["differs", "new name", "corrected"]) & (
        table["nearest"] != ""
    )
    pairs = [
        (view.records[record].sequence, view.records[nearest].sequence)
        for record, nearest in zip(table["id"][changing], table["nearest"][changing], strict=True)
    ]
    hits = hit_figures(pairs, view.settings.kind, view.settings.scoring)
    figures = {
        "nearest_identity": hits.identity.round(4),
        "nearest_coverage": hits.a_coverage.round(4),
        "nearest_evalue": [
            float(f"{e:.2g}") for e in hits.evalue_per_residue * view.records.residues
        ],
    }
    joined = table.join(pd.DataFrame(figures, index=table.index[changing], dtype=float))
    return joined[[*joined.columns.drop("description"), "description"]]


def _differ(first: np.ndarray, second: np.ndarray, separator: str) -> Mask:
    """Mark the pairs of names of which neither is the other, nor lies below it."""
    pairs = zip(first, second, strict=True)
    return ~np.array([within(a, b, separator) or within(b, a, separator) for a, b in pairs], bool)


def _source(state: LabelState, record: str) -> str:
    return state.labels[record].source if record in state.evidence else ""


def _imported_names(state: LabelState) -> dict[str, tuple[str, str]]:
    """Return each record's name as it was imported, and that class's name today."""
    follow = cache(state.follow)
    names: dict[str, tuple[str, str]] = {}
    for wanted in ("imported", "hint"):  # Where a record has both, the hint is the older name.
        latest: dict[str, tuple[str, str]] = {}
        for step in (step for step in state.standing() if step.verb in _IMPORTS):
            latest |= {
                event.record: (event.label, follow(event.label, step.revision))
                for event in step.events
                if event.verb in ("label", "hint") and event.source == wanted
            }
        # A hint that was taken away has no name.
        names |= {record: pair for record, pair in latest.items() if pair[0]}
    return names
