"""Checking existing labels and unverified names."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from ssvq.core import InputError
from ssvq.core.arguments import require_type
from ssvq.core.labels import twin_conflicts
from ssvq.curation.snapshot import Snapshot
from ssvq.project.base import ProjectBase

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.project import Project


class ReviewingMethods(ProjectBase):
    """Checking existing labels and unverified names."""

    def suspects(self, view: Snapshot | None = None) -> pd.DataFrame:
        """Rank people's labels and the unverified names, the most doubtful first.

        Parameters
        ----------
        view : Snapshot, optional
            The moment to judge. Without it, the project is trained first if that is due.

        Returns
        -------
        pandas.DataFrame
            `id`, `label`, the class that `others_say`, `suspicion` (from 0 to 1; above 0.5
            deserves a look), `source`, `evidence` and `description`.
        """
        from ssvq.curation.review.suspects import suspects

        return self._review_table(suspects, view)

    def review(self, view: Snapshot | None = None, *, alignments: bool = True) -> pd.DataFrame:
        """Set each record's imported name against the name that is now proposed for it.

        Parameters
        ----------
        view : Snapshot, optional
            The moment to judge. Without it, the project is trained first if that is due.
        alignments : bool, optional
            Align each record whose name would change with the nearest record of the new name.

        Returns
        -------
        pandas.DataFrame
            `id`, `old_name`, `proposed_name`, `verdict` and the evidence. Names that differ come
            first.
        """
        from ssvq.curation.review.proposals import review, with_alignments

        view = self._reviewed(view)
        table = self._review_table(review, view)
        return with_alignments(view, table) if alignments else table

    def export_review(self, form: str = "csv", view: Snapshot | None = None) -> bytes:
        """Return the `review` as the bytes of a file.

        Parameters
        ----------
        form : {"csv", "xlsx"}, optional
            The format.
        view : Snapshot, optional
            The moment to judge. Without it, the project is trained first if that is due.

        Returns
        -------
        bytes
            No cell of it runs as a formula.

        Raises
        ------
        InputError
            For any other format.
        """
        from ssvq.io.export.spreadsheets import to_csv, to_xlsx

        if form not in ("csv", "xlsx"):
            raise InputError(f"A review is written as 'csv' or 'xlsx', not {form!r}.")
        return (to_csv if form == "csv" else to_xlsx)(self.review(view))

    def synonyms(self, view: Snapshot | None = None) -> pd.DataFrame:
        """Suggest pairs of names that cover one group of records. `rename_class` merges a pair.

        Parameters
        ----------
        view : Snapshot, optional
            The moment to judge. Without it, the project is trained first if that is due.

        Returns
        -------
        pandas.DataFrame
            The rarer `name`, what it seems the `same_as`, their `records` and `other_records`, and
            how many of the first lie `among` the second.
        """
        from ssvq.curation.review.suspects import synonyms

        return self._review_table(synonyms, view)

    def confusions(self, view: Snapshot | None = None) -> pd.DataFrame:
        """List the pairs of classes that the model confuses.

        Parameters
        ----------
        view : Snapshot, optional
            The moment to judge. Without it, the project is trained first if that is due.

        Returns
        -------
        pandas.DataFrame
            `class` and `other`, the held-out labels `mistaken`, and the records `between` them.
        """
        from ssvq.curation.quality.checks import confusions

        return self._review_table(confusions, view)

    def twins(self) -> list[list[str]]:
        """Find the records that have one sequence, and that people have labelled differently.

        Returns
        -------
        list of list of str
            The IDs of each such group.
        """
        view = self.snapshot(model=False)
        return twin_conflicts(view.state.evidence, lambda record: view.records[record].sequence)

    def _review_table(
        self, make: Callable[[Snapshot], pd.DataFrame], view: Snapshot | None
    ) -> pd.DataFrame:
        """Return a copy of a table that is made once for each snapshot."""
        moment = self._reviewed(view)
        return moment.keep(make, lambda: make(moment)).copy()

    def _reviewed(self, view: Snapshot | None) -> Snapshot:
        require_type("view", view, Snapshot, "a snapshot", optional=True)
        if view is None:
            cast("Project", self).train()
        return view or self.snapshot()
