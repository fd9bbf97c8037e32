"""Measuring the error rate on a random sample of predictions, which a person labels blind."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from numbers import Integral

import numpy as np

from ssvq.core import InputError, levels
from ssvq.curation.quality.answers import verdicts
from ssvq.curation.quality.tally import unconfirmed_labels
from ssvq.curation.snapshot import Snapshot
from ssvq.store.audits import AuditSample
from ssvq.store.content import now

LEVEL = 0.95
USUAL_SIZE = 60
MOST_DRIFT = 0.05
"""An audit describes today's predictions until this share of them has changed."""
OTHER_CLASSES = ""
"""The stratum that pools the classes which are too many to be sampled one by one."""


@dataclass(frozen=True)
class Stratum:
    """The predictions of one class, or of all, and the answers to those that were drawn."""

    population: int
    answered: int = 0
    wrong: int = 0
    undecided: int = 0


@dataclass(frozen=True)
class AuditReport:
    """The result of one audit.

    Attributes
    ----------
    revision : int
        The step at which it was drawn.
    population, size, answered, wrong : int
        The predictions that it was drawn from, and those drawn, answered and found wrong.
    undecided : int
        Those parked, excluded or answered at a higher level. They widen the interval.
    number : int
        From 1 up.
    time : str
        When it was drawn, in UTC.
    cancelled : bool
        Whether it was cancelled, or left unfinished for a newer one.
    strata : dict
        For an audit by class, each class's own figures.
    """

    revision: int
    population: int
    size: int
    answered: int
    wrong: int
    undecided: int
    number: int = 0
    time: str = ""
    cancelled: bool = False
    strata: Mapping[str, Stratum] = field(default_factory=dict)

    @property
    def finished(self) -> bool:
        """Whether every record has been answered."""
        return self.answered == self.size

    @property
    def error(self) -> float:
        """The share of wrong predictions. In an audit by class, each class weighs as its size."""
        return sum(s.population * s.wrong / s.answered for s in self._parts if s.answered) / max(
            sum(s.population for s in self._parts if s.answered), 1
        )

    @property
    def interval(self) -> tuple[float, float]:
        """Clopper and Pearson's interval for the error rate, exact for a simple random sample.

        An audit by class uses it with the weighted rate and Kish's effective sample size.
        """
        from scipy.special import betaincinv

        parts, total = self._parts, sum(s.population for s in self._parts)
        if not all(s.answered for s in parts):
            return 0.0, 1.0
        size = total**2 / sum(s.population**2 / s.answered for s in parts)
        least = self.error
        most = least + sum(s.population * s.undecided / s.answered for s in parts) / total
        tail = (1 - LEVEL) / 2
        low = betaincinv(least * size, (1 - least) * size + 1, tail) if least else 0.0
        sure_of_one = self.wrong + self.undecided < self.answered
        high = betaincinv(most * size + 1, (1 - most) * size, 1 - tail) if sure_of_one else 1.0
        return float(low), float(high)

    @property
    def _parts(self) -> list[Stratum]:
        whole = Stratum(self.population, self.answered, self.wrong, self.undecided)
        return list(self.strata.values()) or [whole]


@dataclass(frozen=True)
class Coverage:
    """How today's predicted and accepted labels differ from those that an audit was drawn from."""

    population: int
    today: int
    unchecked: int
    """Today's that were made or changed since."""
    lost: int
    """The audit's that have since been withdrawn, or that a person has overruled."""
    overruled_by_imports: int
    """Those of them that an imported label contradicts."""

    @property
    def holds(self) -> bool:
        """Whether the audit still describes today's labels."""
        drift = self.unchecked + self.lost
        return self.population > 0 and drift <= MOST_DRIFT * max(self.population, self.today)

    def worst_error(self, report: AuditReport) -> float:
        """Return the interval's upper end, with every unchecked prediction counted as wrong."""
        share = self.unchecked / max(self.today, 1)
        return share + (1 - share) * report.interval[1]


def draw(view: Snapshot, size: int, *, by_class: bool) -> tuple[AuditSample, dict[str, str]]:
    """Draw an audit. Return it with the predictions that it was drawn from."""
    if not isinstance(size, Integral) or size < 1:
        raise InputError(f"An audit needs a whole number of records from 1 up, not {size!r}.")
    labels = unconfirmed_labels(view)
    ids = sorted(record for record in labels if not view.put_aside(record))
    if not ids:
        raise InputError("There are no predictions to audit: the model makes no call. Label more.")
    rng = np.random.default_rng([view.settings.seed, view.state.revision, len(view.audits)])
    shuffled = {ids[at]: labels[ids[at]] for at in rng.permutation(len(ids))}
    chosen, strata = _by_class(shuffled, size) if by_class else (list(shuffled)[:size], {})
    sample = {chosen[at]: labels[chosen[at]] for at in rng.permutation(len(chosen))}
    stamp = view.settings.fingerprint
    return AuditSample(view.state.revision, now(), len(ids), sample, stamp, strata), labels


def _by_class(shuffled: Mapping[str, str], size: int) -> tuple[list[str], dict[str, int]]:
    """Take records from each class in turn. Return them, and each stratum's population.

    If there are more classes than records to draw, the smaller ones are pooled and get half.
    """
    sizes = Counter(shuffled.values())
    own = dict(sizes.most_common(None if len(sizes) <= size else size // 2))
    members = defaultdict(list)
    for record, name in shuffled.items():
        members[name if name in own else OTHER_CLASSES].append(record)
    strata = {name: len(records) for name, records in members.items()}
    pooled = members.pop(OTHER_CLASSES, [])[: size - len(own)]
    turns = sorted(
        (turn, -own[name], record)
        for name, records in members.items()
        for turn, record in enumerate(records[:size])
    )
    return [*pooled, *(record for *_, record in turns[: size - len(pooled)])], strata


def reports(view: Snapshot) -> list[AuditReport]:
    """Return the result of every audit, oldest first."""
    return view.keep("audit reports", lambda: [_report(view, audit) for audit in view.audits])


def last_finished(view: Snapshot) -> AuditReport | None:
    """Return the result of the newest audit that was finished."""
    return next((r for r in reversed(reports(view)) if r.finished and not r.cancelled), None)


def _report(view: Snapshot, audit: AuditSample) -> AuditReport:
    """Count the answers up to the first open record, as any start of a random order is random."""
    right = verdicts(view.state, audit)
    answered = list(takewhile(right.__contains__, audit.sample))

    def count(records: list[str]) -> tuple[int, int, int]:
        found = [right[record] for record in records]
        return len(found), found.count(False), found.count(None)

    by_stratum = defaultdict(list)
    for record in answered:
        name = audit.sample[record]
        by_stratum[name if name in audit.strata else OTHER_CLASSES].append(record)
    replaced = audit.number < len(view.audits) and len(answered) < len(audit.sample)
    return AuditReport(
        audit.revision,
        audit.population,
        len(audit.sample),
        *count(answered),
        audit.number,
        audit.time,
        audit.cancelled or replaced,
        {name: Stratum(n, *count(by_stratum[name])) for name, n in audit.strata.items()},
    )


def coverage(view: Snapshot, audit: AuditReport) -> Coverage:
    """Compare today's predicted and accepted labels with those that an audit was drawn from."""
    return view.keep(("coverage", audit.number), lambda: _coverage(view, audit))


def _coverage(view: Snapshot, audit: AuditReport) -> Coverage:
    state, sample = view.state, view.audits[audit.number - 1].sample
    then, today = view.load_population(audit.number), unconfirmed_labels(view)
    names = {name: state.follow(name, audit.revision) for name in set(then.values())}
    unchecked = sum(
        record not in then or not levels.within(names[then[record]], name, state.levels)
        for record, name in today.items()
    )
    lost = [
        record
        for record, name in then.items()
        if record not in today and record not in sample
        if not levels.within(state.evidence.get(record, ""), names[name], state.levels)
    ]
    imported = sum(state.labels[r].source == "imported" for r in lost if r in state.evidence)
    return Coverage(len(then), len(today), unchecked, len(lost), imported)
