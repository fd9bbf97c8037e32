"""Reading the log of decisions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ssvq.project.base import ProjectBase

if TYPE_CHECKING:
    import pandas as pd


class HistoryMethods(ProjectBase):
    """Reading the log of decisions. Times are ISO 8601, in UTC."""

    def history(self, query: str = "") -> pd.DataFrame:
        """List the steps, newest first.

        Parameters
        ----------
        query : str, optional
            Words that a step must mention: an ID, class, curator, date or note.

        Returns
        -------
        DataFrame
            `step`, `time`, `curator`, `action`, `why_asked`, `note` and `undone`.
        """
        from ssvq.curation.decisions.history import steps

        return steps(self.snapshot(model=False).state, str(query))

    def story(self, record: str) -> pd.DataFrame:
        """List all that happened to one record, renames and deletions of its class included.

        Parameters
        ----------
        record : str
            An ID or unique alias, or the ID of a removed record.

        Returns
        -------
        DataFrame
            `step`, `time`, `curator`, `action`, `label` (after the step), `note` and `undone`.

        Raises
        ------
        InputError
            If there is no such record.
        """
        from ssvq.curation.decisions.history import story

        view, record = self.snapshot(model=False), str(record)
        if view.state.present(record):
            (record,) = view.records.resolve([record])
        return story(view.state, record)

    def conflicts(self) -> pd.DataFrame:
        """List the imported labels that wait to be settled.

        Returns
        -------
        DataFrame
            `id`, `our_label`, `ours_by`, `their_label`, `theirs_by` and `description`.
        """
        from ssvq.curation.decisions.history import conflicts

        return conflicts(self.snapshot(model=False))
