"""Each record's label or prediction, as the leading columns of the export."""

import numpy as np
import pandas as pd

from ssvq.core.support import NoCall
from ssvq.curation.snapshot import Snapshot
from ssvq.store.log import Event

_NOTHING = Event("", "clear")


def overview(view: Snapshot) -> pd.DataFrame:
    """The export's leading columns and the description, which need no alignment."""
    state, items = view.state, view.records.items
    given = [state.labels.get(record.id, _NOTHING) for record in items]
    labels = np.array([event.label for event in given], object)
    sources = np.array([event.source for event in given], object)
    guesses, sets, reasons = np.full((3, len(items)), "", object)
    confidence, credibility, probability = np.full((3, len(items)), np.nan)
    called, in_set_b = np.zeros((2, len(items)), bool)
    if view.result and view.result.classes:
        fit, at = view.result.fit, view.result.positions
        guesses[at] = view.names[fit.predicted]
        confidence[at], credibility[at] = fit.confidence, fit.credibility
        sets[at] = _prediction_sets(view)
        called[at], probability[at] = fit.called, fit.probability
        reasons[at] = [NoCall(code).words for code in fit.no_call]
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
            "probability": probability.round(6),
            "no_call_reason": np.where(waiting, reasons, ""),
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
