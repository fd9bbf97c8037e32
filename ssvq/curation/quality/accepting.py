"""Choosing predictions to accept in bulk, and finding accepted ones that the model now disputes."""

from numbers import Real

import numpy as np

from ssvq.core import Indices, InputError, levels
from ssvq.core.support import NoCall
from ssvq.curation.quality.tally import accepted_labels, tally
from ssvq.curation.snapshot import Snapshot

USUAL_PROBABILITY = 0.95


def acceptable(view: Snapshot, probability: float) -> Indices:
    """Return the rows of the calls that reach a probability, least probable first.

    Left out are those that wait for a person: parked ones, those with a conflict or in an audit,
    those that match two classes, and those of barely tested classes, whose probabilities no label
    has had a chance to refute.
    """
    if not isinstance(probability, Real) or not 0 <= probability <= 1:
        raise InputError(f"The probability must lie between 0 and 1, not {probability!r}.")
    if view.result is None or not view.result.classes:
        return np.zeros(0, int)
    fit, free = view.result.fit, view.calls != ""
    waiting = {
        *view.state.parked,
        *view.state.conflicts,
        *view.blind,
    } & view.records.position.keys()
    free[[view.records.position[record] for record in waiting]] = False
    thin = tally(view).barely_tested()
    tested = np.array([name not in thin for name in view.names])[fit.call]
    sure = (fit.probability >= probability) & (fit.second < 0) & tested
    rows = np.flatnonzero(free[view.result.positions] & sure)
    return rows[np.argsort(fit.probability[rows], kind="stable")]


def contradicted(view: Snapshot) -> dict[str, str]:
    """Return the accepted labels that the model now disputes, by ID, with what it says instead.

    Mere doubt is no contradiction, and nor is a prediction above or below the label in a hierarchy.
    """
    found: dict[str, str] = {}
    if view.result is None:
        return found
    fit, separator, withdrawn = view.result.fit, view.state.levels, set(view.withdrawn)
    for record, label in accepted_labels(view).items():
        if (row := view.row(record)) < 0 or row in withdrawn or record in view.blind:
            continue
        guess, reason = view.names[fit.predicted[row]], fit.no_call[row]
        if reason not in (NoCall.NONE, NoCall.UNSURE):
            found[record] = NoCall(reason).words
        elif guess and not levels.related(guess, label, separator):
            found[record] = f"its best guess is {guess}"
    return found
