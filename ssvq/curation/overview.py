"""Each record's label or prediction, as the leading columns of the export."""

from functools import cache

import numpy as np
import pandas as pd

from ssvq.core import Prediction
from ssvq.core.support import NoCall
from ssvq.curation.snapshot import Snapshot
from ssvq.store.log import Event

_NOTHING = Event("", "clear")


def overview(view: Snapshot) -> pd.DataFrame:
    """Return the export's leading columns and the description, which need no alignment."""
    state, items = view.state, view.records.items
    given = [state.labels.get(record.id, _NOTHING) for record in items]
    labels = np.array([event.label for event in given], object)
    sources = np.array([event.source for event in given], object)
    columns = _blank(len(items))
    if view.result:
        rows = np.delete(np.arange(len(view.result.positions)), view.withdrawn)
        at, learnt = view.result.positions, view.result.y >= 0
        for name, values in _predictions(view, view.result.fit).items():
            columns[name][at[rows]] = values[rows]
        # A person's label is taken as right. It is no prediction, so it has no p-values.
        taught = at[rows[learnt[rows]]]
        columns["probability"][taught], columns["prediction_set"][taught] = 1, ""
        columns["predicted_label"][taught] = labels[taught]
        columns["confidence"][taught] = columns["credibility"][taught] = np.nan
    waiting = view.waiting
    called = waiting & (columns["label"] != "")
    columns["label"] = np.where(called, columns["label"], labels)
    columns["source"] = np.where(labels != "", sources, np.where(called, "predicted", "none"))
    columns["in_set_b"] &= waiting
    reasons = np.where(waiting, columns["no_call_reason"], "")
    for position in np.flatnonzero((columns["label"] == "") & (reasons == "")).tolist():
        reasons[position] = _not_judged(view, position)
    columns["no_call_reason"] = reasons
    described = [record.description for record in items]
    return pd.DataFrame(
        {"id": [record.id for record in items], **columns, "description": described}
    )


def prediction_columns(view: Snapshot, prediction: Prediction) -> pd.DataFrame:
    """Return the export's columns from `label` to `no_call_reason`, for records with no label."""
    return pd.DataFrame(_predictions(view, prediction))


def _not_judged(view: Snapshot, position: int) -> str:
    """Say why the model has said nothing about a record."""
    record = view.records.items[position]
    if record.set_aside:
        return f"set aside: {record.set_aside}"
    return "excluded" if record.id in view.state.excluded else "the model is not up to date"


def _blank(count: int) -> dict[str, np.ndarray]:
    def texts() -> np.ndarray:
        return np.full(count, "", object)

    return {
        "label": texts(),
        "source": texts(),
        "predicted_label": texts(),
        "confidence": np.full(count, np.nan),
        "credibility": np.full(count, np.nan),
        "prediction_set": texts(),
        "in_set_b": np.zeros(count, bool),
        "probability": np.full(count, np.nan),
        "no_call_reason": texts(),
    }


def _predictions(view: Snapshot, said: Prediction) -> dict[str, np.ndarray]:
    names = view.names
    calls, guesses = names[said.call], names[said.predicted]
    reasons = np.array([reason.words for reason in NoCall], object)[said.no_call]
    fused = said.no_call == NoCall.TWO_CLASSES
    reasons[fused] += ": " + guesses[fused] + " and " + names[said.second[fused]]

    def figure(values: np.ndarray, shown: np.ndarray) -> np.ndarray:
        return np.where(shown != "", values.astype(float).round(6), np.nan)

    return {
        "label": calls,
        "source": np.where(calls != "", "predicted", "none").astype(object),
        "predicted_label": guesses,
        # A record with no call may fit its best class far better than the second, and yet belong
        # to neither. Its figures would mislead, so the reason stands in their place.
        "confidence": figure(said.confidence, calls),
        "credibility": figure(said.credibility, calls),
        "prediction_set": _prediction_sets(names, said, view.settings.error_rate),
        "in_set_b": said.in_set_b,
        "probability": figure(said.probability, guesses),
        "no_call_reason": reasons,
    }


def _prediction_sets(names: np.ndarray, said: Prediction, error_rate: float) -> np.ndarray:
    """List the classes whose p-value is over the error rate, likeliest first.

    A name that could be misread is put in double quotes, as in a CSV file.
    """

    @cache
    def quoted(number: int) -> str:
        name = names[number]
        plain = "|" not in name and '"' not in name and not name.startswith("(+")
        return name if plain else '"' + name.replace('"', '""') + '"'

    @cache
    def joined(*row: int) -> str:
        listed = [number for number in row[1:] if number >= 0]
        more = [f"(+{row[0] - len(listed)} more)"] * (row[0] > len(listed))
        return " | ".join([*dict.fromkeys(filter(None, map(quoted, listed))), *more])

    members = np.where(said.p_values > error_rate, said.candidates, -1)
    return np.array([joined(*row) for row in np.c_[said.set_size, members].tolist()], object)
