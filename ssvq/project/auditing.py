"""Measuring the error, advice on when to stop, and choosing predictions to accept."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ssvq.curation.quality import audit
from ssvq.curation.quality.accepting import USUAL_PROBABILITY
from ssvq.curation.quality.advice import Advice, advice
from ssvq.curation.quality.audit import LEVEL, USUAL_SIZE, AuditReport, coverage, last_finished
from ssvq.curation.quality.tally import Tally, tally
from ssvq.curation.quality.wording import coverage_words, result_words
from ssvq.project.base import ProjectBase
from ssvq.store import audits, rounds

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.curation.snapshot import Snapshot

__all__ = [
    "LEVEL",
    "USUAL_PROBABILITY",
    "USUAL_SIZE",
    "Advice",
    "AuditReport",
    "AuditingMethods",
    "Tally",
    "coverage",
    "coverage_words",
    "last_finished",
    "result_words",
    "tally",
]


class AuditingMethods(ProjectBase):
    """Measuring the error, advice on when to stop, and choosing predictions to accept.

    A method that is given a snapshot as `view` reads that. Otherwise it trains first, if due.
    """

    def advice(self, view: Snapshot | None = None) -> Advice:
        """Say whether the work may stop, and what would help most.

        Parameters
        ----------
        view : Snapshot, optional
            Judge this snapshot. By default the model is first brought up to date.

        Returns
        -------
        Advice
            With `may_stop` and `text`.
        """
        view = self._view_or_trained(view)
        with self._database.read() as db:
            done = rounds.rounds(db)
        return advice(view, done)

    def start_audit(
        self, size: int = USUAL_SIZE, *, by_class: bool = False, train: bool = True
    ) -> list[str]:
        """Draw a random sample of predicted and accepted labels, to be labelled blind.

        Earlier audits are kept. One that is unfinished counts as cancelled.

        Parameters
        ----------
        size : int, optional
            How many records to draw.
        by_class : bool, optional
            Draw equally from each class, so that small ones are tested too.
        train : bool, optional
            False draws from the model as it is, even if it has yet to see some decisions.

        Returns
        -------
        list of str
            The IDs to label, in the order in which their answers count.

        Raises
        ------
        InputError
            If there are no predictions.
        """
        if train:
            self._view_or_trained(None)
        with self._database.write() as db:
            drawn, predictions = audit.draw(self._watcher.snapshot(db), size, by_class=by_class)
            audits.add_audit(db, drawn, predictions)
        return list(drawn.sample)

    def cancel_audit(self) -> bool:
        """End the unfinished audit. Its answers stay as labels, and the last finished one counts.

        Returns
        -------
        bool
            False if there was none.
        """
        with self._database.write() as db:
            view = self._watcher.snapshot(db)
            if view.audit and view.audit_pending:
                audits.cancel_audit(db, view.audit)
        return bool(view.audit_pending)

    def audits(self, view: Snapshot | None = None) -> list[AuditReport]:
        """Return the result of every audit, oldest first.

        Parameters
        ----------
        view : Snapshot, optional
            By default the project as it stands.

        Returns
        -------
        list of AuditReport
            Each with `answered`, `wrong`, `error`, `interval`, `finished` and `cancelled`.
        """
        return list(audit.reports(view or self.snapshot(model=False)))

    def acceptable(
        self, probability: float = USUAL_PROBABILITY, view: Snapshot | None = None
    ) -> pd.DataFrame:
        """List the calls that are probable enough to `accept`, least probable first.

        Parked records are left out, as are those in a conflict, an audit or a barely tested class,
        and those that match two classes. The expected number of errors is the sum of one less each
        probability.

        Parameters
        ----------
        probability : float, optional
            The least probability.
        view : Snapshot, optional
            As for `advice`.

        Returns
        -------
        DataFrame
            `id`, `label`, `probability` and `description`.
        """
        from ssvq.curation.quality import checks

        return checks.acceptable(self._view_or_trained(view), probability)

    def contradicted(self, view: Snapshot | None = None) -> pd.DataFrame:
        """List the accepted labels that the model now disputes. `release` clears them.

        Parameters
        ----------
        view : Snapshot, optional
            As for `advice`.

        Returns
        -------
        DataFrame
            `id`, `label`, `model_says` and `description`.
        """
        from ssvq.curation.quality import checks

        return checks.contradicted(self._view_or_trained(view))

    def class_tests(self, view: Snapshot | None = None) -> pd.DataFrame:
        """List how well each class is tested, those with most predictions to a label first.

        Parameters
        ----------
        view : Snapshot, optional
            As for `advice`.

        Returns
        -------
        DataFrame
            `class`; the numbers `labels`, `predicted`, `accepted`, `held_out`, `held_out_wrong`,
            `audited` and `audited_wrong`; `barely_tested`; and `how_well_tested`, in words.
        """
        from ssvq.curation.quality import checks

        return checks.class_tests(self._view_or_trained(view))

    def cross_validation(self, view: Snapshot | None = None) -> tuple[int, int, int]:
        """Compare the model with copying the best hit, on labels that are held out one by one.

        Parameters
        ----------
        view : Snapshot, optional
            As for `advice`.

        Returns
        -------
        tuple of int
            The labels tested, those that the model gets wrong, and those that best hit does.
        """
        from ssvq.curation.quality import checks

        return checks.cross_validation(self._view_or_trained(view))
