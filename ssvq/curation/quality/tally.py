"""Counting where a project's records stand: labelled, accepted, predicted or without a label."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ssvq.core import levels
from ssvq.core.support import NoCall
from ssvq.curation.snapshot import Snapshot

WELL_TESTED_LABELS = 5
"""A class with this many labels by people is not called barely tested."""
RECORDS_A_LABEL = 20
"""With fewer, it is, once this many predictions rest on each label."""


@dataclass(frozen=True)
class Tally:
    """The records that are not excluded, by class and by where their label comes from."""

    labelled: Counter[str]
    """By people."""
    accepted: Counter[str]
    predicted: Counter[str]
    unlabelled: Counter[NoCall]
    """The records that the model saw and that have no label, by the reason."""
    expected_wrong: float
    """How many of the predicted labels are wrong, by the model's own probabilities."""
    in_set_b: int
    tested_by: Counter[str]
    """People's labels in each class and below it."""

    @property
    def records(self) -> int:
        """How many there are in all."""
        return self.labelled.total() + self.unconfirmed + self.unlabelled.total()

    @property
    def unconfirmed(self) -> int:
        """How many have a label that no person gave."""
        return self.accepted.total() + self.predicted.total()

    @property
    def undiscovered(self) -> float:
        """Estimate the share of the records that belong to classes which nobody has named.

        This is Good and Turing's estimate: the share of labels that are their class's only one,
        applied to the records that no person has labelled.
        """
        alone = sum(size == 1 for size in self.labelled.values())
        return alone / max(self.labelled.total(), 1) * (1 - self.labelled.total() / self.records)

    def barely_tested(self) -> dict[str, int]:
        """Return the large classes that rest on very few labels, with their predictions' number."""
        return {
            name: resting
            for name, resting in (self.predicted + self.accepted).most_common()
            if self.tested_by[name] < WELL_TESTED_LABELS
            and resting >= RECORDS_A_LABEL * max(self.tested_by[name], 1)
        }


def tally(view: Snapshot) -> Tally:
    """Count the records of a snapshot."""
    return view.keep("tally", lambda: _count(view))


def _count(view: Snapshot) -> Tally:
    state = view.state
    labelled, predicted = Counter(state.evidence.values()), Counter(view.calls[view.calls != ""])
    tested_by = labelled.copy()
    for name, size in labelled.items():
        tested_by.update(dict.fromkeys(levels.ancestors(name, state.levels), size))
    unlabelled, wrong, in_set_b = Counter[NoCall](), 0.0, 0
    if view.result:
        fit, at = view.result.fit, view.result.positions
        waiting, called = view.waiting[at], view.calls[at] != ""
        # A call is lost if its class has been deleted, or its label withdrawn, since training.
        reasons = np.where(fit.called, NoCall.UNSURE, fit.no_call)[waiting & ~called]
        unlabelled.update(
            {NoCall(code): int(n) for code, n in enumerate(np.bincount(reasons)) if n}
        )
        wrong = float((1 - fit.probability[called]).sum()) if called.any() else 0.0
        in_set_b = int((fit.in_set_b & waiting).sum())
    accepted = Counter(accepted_labels(view).values())
    return Tally(labelled, accepted, predicted, unlabelled, wrong, in_set_b, tested_by)


def accepted_labels(view: Snapshot) -> dict[str, str]:
    """Return the labels that were accepted in bulk, on records that are not excluded."""
    return {
        record: event.label
        for record, event in view.state.labels.items()
        if event.source == "accepted" and record not in view.state.excluded
    }


def unconfirmed_labels(view: Snapshot) -> dict[str, str]:
    """Return the labels that would be exported without a person having given them."""
    at = np.flatnonzero(view.calls != "")
    return dict(zip(view.records.ids[at], view.calls[at], strict=True)) | accepted_labels(view)
