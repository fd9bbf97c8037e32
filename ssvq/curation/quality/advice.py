"""Advice on whether to stop labelling, and on what would help most."""

from collections.abc import Sequence
from dataclasses import dataclass

from ssvq.core.support import NoCall
from ssvq.core.wording import counted
from ssvq.curation.quality import audit
from ssvq.curation.quality.accepting import contradicted
from ssvq.curation.quality.tally import Tally, tally
from ssvq.curation.quality.wording import coverage_words, result_words
from ssvq.curation.snapshot import Snapshot
from ssvq.store.rounds import Round

MOST_UNLABELLED = 0.1
"""The share of records that may be left without a label when the work stops."""
MOST_UNDISCOVERED = 0.05
"""The share that may resemble no labelled class, and so may belong to classes yet to be named."""
RECENT_LABELS = 20
SETTLED_SHARE = 0.02
"""Predictions have settled when the recent labels changed at most this share of them."""


@dataclass(frozen=True)
class Advice:
    """Whether the work may stop, and why.

    Attributes
    ----------
    may_stop : bool
        True only if nearly every record has a label, and those that no person gave are covered by
        an audit that puts their error within the project's error rate.
    headline : str
        What to do next, in one sentence.
    reasons : tuple of str
        What was weighed, and what would help.
    """

    may_stop: bool
    headline: str
    reasons: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """The headline and the reasons, as one paragraph."""
        return " ".join([self.headline, *self.reasons])

    def __str__(self) -> str:
        return self.text


def advice(view: Snapshot, rounds: Sequence[Round]) -> Advice:
    """Weigh the records without a label, the audits, and how well each class is tested."""
    state = view.state
    if not state.labels:
        hints = ("Unverified names guide the model, but confirm nothing.",) * bool(state.hints)
        return Advice(False, "Start by labelling the first records in the queue.", hints)
    if not view.compared:
        return Advice(False, "Wait for the model: it has yet to see today's records and settings.")
    counts, last = tally(view), audit.last_finished(view)
    if not counts.records:
        return Advice(False, "Every record is excluded. Restore some to go on.")
    gaps, corrections = _gaps(view, counts), _corrections(view, last)
    measured, findings = _measured(view, last)
    measured |= not counts.unconfirmed
    thin = _thin_evidence(counts)
    reasons = (*findings, *corrections, *gaps, *thin)

    if left := len(view.audit_pending):
        return Advice(False, f"Finish the audit: {counted(left, 'record')} to go.", reasons)
    if measured and not gaps and not corrections:
        if view.stale:
            unseen = counted(view.unseen, "decision")
            return Advice(False, f"Wait for the model: it has yet to see {unseen}.", reasons)
        return _stop(counts, (*findings, *_thin_classes(counts)) if counts.unconfirmed else ())
    covered = last is not None and audit.coverage(view, last).holds
    if counts.unconfirmed and covered and last and last.error > view.settings.error_rate:
        remedy = "Release the accepted labels, and label more" if counts.accepted else "Label more"
        return Advice(False, f"{remedy}: too many predictions are wrong.", reasons)
    if gaps or corrections:
        first = "Settle the disputed labels." if corrections else "Keep labelling."
        return Advice(False, first, (*corrections, *gaps, *findings, *thin))
    if covered:
        return Advice(False, "Run a larger audit, or label more.", reasons)
    if next(view.queue(), None) is None:
        return Advice(False, "Run an audit: no person has checked the accepted labels.", reasons)
    if thin:
        headline = "Keep labelling, or run an audit: the predictions rest on few labels."
        return Advice(False, headline, reasons)
    settled, trend = _trend(view, rounds)
    if settled or last:
        return Advice(False, "Run an audit to measure the error.", (*reasons, trend))
    return Advice(False, "Keep labelling, or run an audit to measure the error.", (*reasons, trend))


def _stop(counts: Tally, reasons: tuple[str, ...]) -> Advice:
    if left := counts.unlabelled.total():
        reasons += (f"{counted(left, 'record')} will be exported without a label.",)
    if counts.unconfirmed:
        return Advice(True, "You can stop: the audit puts the error within your rate.", reasons)
    reasons += ("No audit tests people's labels, so look over the suspect ones.",)
    return Advice(True, "You can stop: every label is a person's.", reasons)


def _measured(view: Snapshot, last: audit.AuditReport | None) -> tuple[bool, list[str]]:
    """Tell whether an audit vouches for today's predictions, and say what it found."""
    if last is None:
        return False, []
    covers, aim = audit.coverage(view, last), view.settings.error_rate
    words = [f"The last audit found {result_words(last)}.", coverage_words(view, last)]
    worst = covers.worst_error(last)
    if covers.holds and last.error <= aim < worst:
        words.append(f"The error may be up to {worst:.1%}, and your rate is {100 * aim:g}%.")
    return covers.holds and worst <= aim, words


def _gaps(view: Snapshot, counts: Tally) -> list[str]:
    """Say how many records have no label and what would help, if they are too many."""
    total, unsure = counts.unlabelled.total(), counts.unlabelled[NoCall.UNSURE]
    below, fused = counts.unlabelled[NoCall.BELOW_THRESHOLD], counts.unlabelled[NoCall.TWO_CLASSES]
    hinted = counts.unlabelled[NoCall.HINTS_ONLY]
    unlike = total - unsure - below - fused - hinted
    undiscovered = (unlike + hinted) / counts.records
    if total <= MOST_UNLABELLED * counts.records and undiscovered <= MOST_UNDISCOVERED:
        return []
    words = [
        f"{total:,} of {counts.records:,} records ({total / counts.records:.0%}) have no label."
    ]
    if unlike:
        words.append(
            f"{unlike:,} of them are tied to no labelled class, so classes may be undiscovered: "
            "label some from the queue, or exclude them if they do not belong here."
        )
        scoring = view.settings.scoring
        if view.settings.kind == "protein" and not scoring.language_model and 2 * unlike > total:
            words.append("If they are remote homologues, the language model can link them.")
    if unsure:
        words.append(
            f"For {unsure:,} the model is too unsure to stay within your error rate of "
            f"{100 * view.settings.error_rate:g}%. More labels would help, as would broader "
            "classes. A higher error rate gives more calls, and more wrong ones."
        )
    if hinted:
        words.append(f"{hinted:,} have only unverified names to go by: confirm one of each class.")
    if fused:
        words.append(f"{fused:,} match two classes, and need your decision in set B.")
    if below:
        words.append(f"{below:,} score below a threshold that was set for their class.")
    return words


def _corrections(view: Snapshot, last: audit.AuditReport | None) -> list[str]:
    """Say which labels are in dispute."""
    words = []
    imported = audit.coverage(view, last).overruled_by_imports if last else 0
    if last and imported > last.interval[1] * last.population:
        words.append(
            f"{imported:,} imported labels contradict the predictions that were audited, which is "
            "more than the audit's error allows. Check them, or undo the import."
        )
    if disputed := len(contradicted(view)):
        words.append(f"The model now contradicts {counted(disputed, 'accepted label')}.")
    if conflicts := len(view.state.conflicts):
        words.append(f"Imported labels conflict over {counted(conflicts, 'record')}.")
    return words


def _thin_evidence(counts: Tally) -> list[str]:
    """Say where the labels are too few for an unchanging prediction to mean much."""
    words = _thin_classes(counts)
    if counts.undiscovered > MOST_UNDISCOVERED:
        alone = counted(sum(n == 1 for n in counts.labelled.values()), "class has", "classes have")
        words.append(f"{alone} only one label, which suggests that more are undiscovered.")
    return words


def _thin_classes(counts: Tally) -> list[str]:
    if not (thin := counts.barely_tested()):
        return []
    (name, resting), *others = thin.items()
    more = f". The same holds for {counted(len(others), 'other class', 'other classes')}" * bool(
        others
    )
    return [
        f"{name} is barely tested, with {resting:,} predictions resting on "
        f"{counted(counts.tested_by[name], 'label')}{more}."
    ]


def _trend(view: Snapshot, rounds: Sequence[Round]) -> tuple[bool, str]:
    """Tell whether the recent labels left the predictions nearly as they were, and say so."""
    rounds = [each for each in rounds if each.fingerprint == view.settings.fingerprint]
    earlier = [
        at for at, r in enumerate(rounds) if 0 < r.labels <= rounds[-1].labels - RECENT_LABELS
    ]
    if not earlier:
        return False, "It is too early to tell how much more labels would change."
    before, recent = rounds[earlier[-1]], rounds[earlier[-1] + 1 :]
    labels = f"The last {recent[-1].labels - before.labels:,} labels"
    if recent[-1].classes > before.classes:
        return False, f"{labels} found a new class."
    changed = sum(each.changed for each in recent)
    words = f"{labels} changed {counted(changed, 'prediction')}."
    return changed <= SETTLED_SHARE * len(view.records.items), words
