"""The only honest error rate: a random sample of predictions, labelled blind."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from scipy.special import betaincinv

from ssvq.core import InputError
from ssvq.curation.overview import overview
from ssvq.curation.snapshot import Snapshot
from ssvq.store.audits import AuditSample
from ssvq.store.content import now
from ssvq.store.rounds import Round

LEVEL = 0.95
RECENT_LABELS = 20
SETTLED_SHARE = 0.02
"""Predictions have settled when the recent labels changed at most this share of them."""


@dataclass(frozen=True)
class AuditReport:
    revision: int
    population: int
    size: int
    answered: int
    wrong: int
    undecided: int
    """Parked or excluded: right for the lower bound and wrong for the upper."""
    current: bool = True
    """False once the records or settings have changed: it then says nothing of today's model."""

    @property
    def finished(self) -> bool:
        return self.answered == self.size

    @property
    def interval(self) -> tuple[float, float]:
        """Clopper and Pearson's exact binomial interval for the error rate."""
        n, few, many, tail = self.answered, self.wrong, self.wrong + self.undecided, (1 - LEVEL) / 2
        low = betaincinv(few, n - few + 1, tail) if few else 0.0
        high = betaincinv(many + 1, n - many, 1 - tail) if many < n else 1.0
        return float(low), float(high)


def draw(view: Snapshot, size: int) -> AuditSample:
    table = overview(view)
    table = table[table["source"].isin(["predicted", "accepted"])]
    table = table[~table["id"].map(view.put_aside).astype(bool)].sort_values("id")
    if size < 1:
        raise InputError("An audit needs at least one record.")
    if table.empty:
        raise InputError("There are no predictions to audit yet. Label some records first.")
    rng = np.random.default_rng([view.settings.seed, view.state.revision])
    chosen = table.iloc[rng.permutation(len(table))[:size]]
    sample = dict(zip(chosen["id"], chosen["label"], strict=True))
    return AuditSample(view.state.revision, now(), len(table), sample, view.settings.fingerprint)


def report(view: Snapshot) -> AuditReport | None:
    """Counts answers up to the first open record: any start of a random order is random."""
    if (audit := view.audit) is None:
        return None
    state, pending = view.state, set(view.audit_pending)
    answered = list(takewhile(lambda record: record not in pending, audit.sample))
    decided = [record for record in answered if state.by_person(record)]
    wrong = sum(
        state.labels[record].label != state.follow(audit.sample[record], audit.revision)
        for record in decided
    )
    undecided = len(answered) - len(decided)
    return AuditReport(
        audit.revision,
        audit.population,
        len(audit.sample),
        len(answered),
        wrong,
        undecided,
        audit.fingerprint == view.settings.fingerprint,
    )


def advice(view: Snapshot, rounds: Sequence[Round]) -> str:
    """Whether to stop. An empty set B is no rule: a correct model keeps 1/L of records in it."""
    if not rounds or not rounds[-1].labels:
        return "Start by labelling the first records in the queue."
    if next(view.queue(), None) is None and not view.audit_pending:
        return "Nothing is left to ask. Export the labels."
    rounds = [each for each in rounds if each.fingerprint == view.settings.fingerprint]
    if not rounds:
        return "The records or settings have changed. Wait for the new model."
    last, audit, aim = rounds[-1], report(view), view.settings.error_rate
    if audit and not audit.current:
        audit = None
    if audit and not audit.finished:
        return f"Finish the audit: {len(view.audit_pending)} of its records are left."
    if audit and audit.interval[1] <= aim:
        verdict = f"the audit puts the error below your {100 * aim:g}%"
    else:
        verdict = ""
    earlier = [at for at, old in enumerate(rounds) if old.labels <= last.labels - RECENT_LABELS]
    if not earlier or not rounds[earlier[-1]].labels:
        trend = "it is too early to tell whether predictions have settled"
    elif last.classes > rounds[earlier[-1]].classes:
        trend = f"the last {last.labels - rounds[earlier[-1]].labels} labels found a new class"
    else:
        changed = sum(recent.changed for recent in rounds[earlier[-1] + 1 :])
        labels = last.labels - rounds[earlier[-1]].labels
        trend = f"the last {labels} labels changed {changed:,} predictions"
        if changed <= SETTLED_SHARE * len(view.records.items):
            if verdict:
                return f"You can stop: {verdict}, and {trend}."
            if audit:
                return (
                    f"Predictions have settled ({trend}), but the audit allows an error of up to "
                    f"{audit.interval[1]:.0%}. Label more, or run a larger audit."
                )
            return f"Predictions have settled: {trend}. Run an audit to measure the error."
    if verdict:
        return f"You could stop, since {verdict}; but more labels may still help: {trend}."
    return f"Keep labelling: {trend}."
