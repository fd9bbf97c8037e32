"""Tables that show how good the labels and the predictions are."""

from collections import Counter

import numpy as np
import pandas as pd

from ssvq.core import Indices, Mask, levels
from ssvq.core.wording import counted
from ssvq.curation.quality import accepting
from ssvq.curation.quality.answers import verdicts
from ssvq.curation.quality.tally import tally
from ssvq.curation.snapshot import Snapshot

_RIVAL_CHANCE = 0.2
"""A record lies between two classes if the second has at least this probability."""


def _held_out(view: Snapshot) -> Indices:
    """Return the rows whose label can be predicted from others: all but a class's only one."""
    y = view.model.y
    rows = np.flatnonzero(y >= 0)
    return rows[np.bincount(y[rows])[y[rows]] > 1]


def _wrong(view: Snapshot, guesses: Indices, rows: Indices) -> Mask:
    pairs = zip(view.names[guesses], view.names[view.model.y[rows]], strict=True)
    return np.array([not levels.related(*pair, view.state.levels) for pair in pairs], bool)


def cross_validation(view: Snapshot) -> tuple[int, int, int]:
    """Count the labels tested, and those that the model and best hit get wrong when held out."""
    fit, rows = view.model.fit, _held_out(view)
    by_best_hit = np.append(view.model.y, -1)[fit.best_hit[rows]]
    ours, theirs = (
        int(_wrong(view, guess, rows).sum()) for guess in (fit.held_out[rows], by_best_hit)
    )
    return len(rows), ours, theirs


def confusions(view: Snapshot) -> pd.DataFrame:
    """List pairs of classes, by held-out labels mistaken and by records that lie between them."""
    model, fit = view.model, view.model.fit

    def count(first: Indices, second: Indices) -> Counter[tuple[str, ...]]:
        pairs = zip(view.names[first], view.names[second], strict=True)
        return Counter(
            tuple(sorted(pair))
            for pair in pairs
            if all(pair) and not levels.related(*pair, view.state.levels)
        )

    labelled = model.y >= 0
    mistaken, between = count(model.y[labelled], fit.held_out[labelled]), Counter[tuple[str, ...]]()
    if fit.chances.shape[1] > 1:
        torn = ~labelled & (fit.chances[:, 1] >= _RIVAL_CHANCE)
        between = count(fit.candidates[torn, 0], fit.candidates[torn, 1])
    rows = [(*pair, mistaken[pair], between[pair]) for pair in mistaken | between]
    table = pd.DataFrame(rows, columns=["class", "other", "mistaken", "between"])
    return table.sort_values(["mistaken", "between"], ascending=False, ignore_index=True)


def class_tests(view: Snapshot) -> pd.DataFrame:
    """List how well each class is tested, those with most predictions to a label first."""
    return view.keep("class tests", lambda: _class_tests(view)).copy()


def _class_tests(view: Snapshot) -> pd.DataFrame:
    counts, state = tally(view), view.state
    held_out, missed, audited, refuted = (Counter[str]() for _ in range(4))
    if view.result:
        rows = _held_out(view)
        names = view.names[view.model.y[rows]]
        held_out.update(names)
        missed.update(names[_wrong(view, view.model.fit.held_out[rows], rows)])
    for audit in view.audits:
        for record, right in verdicts(state, audit).items():
            name = state.follow(audit.sample[record], audit.revision)
            audited[name] += right is not None
            refuted[name] += right is False
    thin = counts.barely_tested()

    def words(name: str) -> str:
        resting = counted(counts.predicted[name] + counts.accepted[name], "prediction")
        parts = [f"{resting} on {counted(counts.tested_by[name], 'label')}"]
        if held_out[name]:
            parts.append(f"{missed[name]:,} of {held_out[name]:,} labels missed when held out")
        if audited[name]:
            parts.append(f"{refuted[name]:,} of {audited[name]:,} audited predictions wrong")
        untested = not held_out[name] and not audited[name]
        return ("Barely tested: " if name in thin else "Untested: " * untested) + "; ".join(parts)

    columns = {
        "labels": counts.labelled,
        "predicted": counts.predicted,
        "accepted": counts.accepted,
        "held_out": held_out,
        "held_out_wrong": missed,
        "audited": audited,
        "audited_wrong": refuted,
    }
    classes = sorted(
        {*state.classes, *counts.predicted},
        key=lambda n: (
            -(counts.predicted[n] + counts.accepted[n]) / max(counts.tested_by[n], 1),
            n,
        ),
    )
    return pd.DataFrame(
        [
            (name, *(column[name] for column in columns.values()), name in thin, words(name))
            for name in classes
        ],
        columns=["class", *columns, "barely_tested", "how_well_tested"],
    )


def acceptable(view: Snapshot, probability: float) -> pd.DataFrame:
    """List the calls that reach a probability, least probable first."""
    rows = accepting.acceptable(view, probability)
    at = view.model.positions[rows] if len(rows) else rows
    return pd.DataFrame(
        {
            "id": view.records.ids[at],
            "label": view.calls[at],
            "probability": view.model.fit.probability[rows].astype(float) if len(rows) else [],
            "description": [view.records.items[position].description for position in at],
        }
    )


def contradicted(view: Snapshot) -> pd.DataFrame:
    """List the accepted labels that the model now disputes."""
    rows = [
        (record, view.state.labels[record].label, words, view.records[record].description)
        for record, words in accepting.contradicted(view).items()
    ]
    return pd.DataFrame(rows, columns=["id", "label", "model_says", "description"])
