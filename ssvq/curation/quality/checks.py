"""How good the labels and the predictions are."""

from collections import Counter

import numpy as np
import pandas as pd

from ssvq.curation.overview import overview
from ssvq.curation.snapshot import Snapshot


def cross_validation(view: Snapshot) -> tuple[int, int, int]:
    """Labels tested, and how many the model and best hit get wrong when each is held out.

    A class's only label is left out, since nothing could predict it.
    """
    y, fit = view.model.y, view.model.fit
    rows = np.flatnonzero(y >= 0)
    rows = rows[np.bincount(y[rows])[y[rows]] > 1]
    by_best_hit = np.append(y, -1)[fit.best_hit[rows]]
    wrong = [int((guess != y[rows]).sum()) for guess in (fit.held_out[rows], by_best_hit)]
    return len(rows), wrong[0], wrong[1]


def confusions(view: Snapshot) -> pd.DataFrame:
    """Pairs of classes, by held-out labels mistaken and by records that sit between them."""
    model, fit = view.model, view.model.fit

    def count(first: np.ndarray, second: np.ndarray) -> Counter[tuple[str, ...]]:
        pairs = zip(view.names[first], view.names[second], strict=True)
        return Counter(tuple(sorted(pair)) for pair in pairs if all(pair) and len(set(pair)) == 2)

    mistaken = count(model.y, fit.held_out)
    torn = fit.called & (model.y < 0) & (1 - fit.confidence > view.settings.error_rate)
    between = count(model.candidates[torn, 0], model.candidates[torn, :2][:, -1])
    rows = [(*pair, mistaken[pair], between[pair]) for pair in mistaken | between]
    table = pd.DataFrame(rows, columns=["class", "other", "mistaken", "between"])
    return table.sort_values(["mistaken", "between"], ascending=False, ignore_index=True)


def confident(view: Snapshot, confidence: float, credibility: float) -> pd.DataFrame:
    """The predictions that reach both thresholds, parked records and the audit's aside."""
    table = overview(view)
    return table[
        (table["source"] == "predicted")
        & (table["confidence"] >= confidence)
        & (table["credibility"] >= credibility)
        & ~table["id"].isin([*view.state.parked, *view.state.conflicts, *view.audit_pending])
    ]
