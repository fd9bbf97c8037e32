"""Classifying new sequences without adding them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from ssvq.core import InputError, Progress, Record, no_progress
from ssvq.io import FileLike, ReadOptions
from ssvq.project.base import ProjectBase

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.curation.annotating.annotator import Annotator
    from ssvq.curation.evidence.found import Evidence
    from ssvq.curation.snapshot import Snapshot


class Annotation(NamedTuple):
    """New records, and what a project makes of them."""

    table: pd.DataFrame
    """A row for each record, as `Project.annotate` returns it."""
    records: dict[str, Record]
    """By ID."""
    warnings: list[str]
    """What was set aside or repaired in reading them."""
    options: ReadOptions
    """How they were read. Give these to `Project.add` to move some into the project."""

    @property
    def doubtful(self) -> list[str]:
        """The IDs in set B that match a class, which a person's label would settle."""
        from ssvq.core.support import NoCall

        others = [reason.words for reason in (NoCall.UNRELATED, NoCall.REPEATS, NoCall.PARTIAL)]
        related = ~self.table["no_call_reason"].isin(others)
        return self.table["id"][self.table["in_set_b"] & related].tolist()

    @property
    def summary(self) -> str:
        """A sentence that counts the calls."""
        labels = self.table["label"][self.table["label"] != ""]
        return (
            f"Sequences: {len(self.table):,}. Called: {len(labels):,}. "
            f"Classes found: {labels.nunique():,}. Doubtful: {len(self.doubtful):,}."
        )

    def export(self, form: Literal["csv", "xlsx"] = "csv") -> bytes:
        """Return the table as the bytes of a CSV file or an Excel workbook."""
        from ssvq.io.export.spreadsheets import to_csv, to_xlsx

        if form not in ("csv", "xlsx"):
            raise InputError(f"The format is csv or xlsx, not {form!r}.")
        return (to_csv if form == "csv" else to_xlsx)(self.table)


class AnnotatingMethods(ProjectBase):
    """Classifying new sequences without adding them."""

    def annotate(
        self,
        files: FileLike | Sequence[FileLike],
        *,
        options: ReadOptions | None = None,
        progress: Progress = no_progress,
    ) -> pd.DataFrame:
        """Classify new sequences against the project, which is left as it is.

        A sequence's result does not depend on the others. The model is trained first if that is
        due, which writes only to the project's cache.

        Parameters
        ----------
        files : path or File, or a list of them
            Sequences of the project's kind, in any format that `Project.create` reads.
        options : ReadOptions, optional
            How to read them.
        progress : callable, optional
            Called with the stage and the finished share of it.

        Returns
        -------
        pandas.DataFrame
            A row for each sequence, in input order, with the export's columns. `match_start` and
            `match_end` give the stretch that matches `predicted_label`, and `second_start` and
            `second_end` that of `second_label`. They count from 1 and include both ends.

        Raises
        ------
        InputError
            If the files cannot be read as the project's kind, or the project has no labels or no
            sequences.
        """
        return self.annotation(files, options=options, progress=progress).table

    def annotation(
        self,
        files: FileLike | Sequence[FileLike],
        *,
        options: ReadOptions | None = None,
        train: bool = True,
        progress: Progress = no_progress,
    ) -> Annotation:
        """Classify new sequences as `annotate` does, and keep the records with the table.

        Parameters
        ----------
        files, options, progress
            As for `annotate`.
        train : bool, default True
            If False, the newest model is used even if it has yet to see some decisions.

        Returns
        -------
        Annotation
            Has `table`, `records`, `warnings`, `doubtful` and `export()`.

        Raises
        ------
        InputError
            As for `annotate`.
        """
        from ssvq.curation.annotating.reading import options_for, read_new

        options = options_for(self.snapshot().settings.kind, options)
        records, warnings = read_new(files, options)
        view, annotator = self._annotator(train, progress)
        table = annotator.table(view, records, self.compute, progress)
        return Annotation(table, {record.id: record for record in records}, warnings, options)

    def annotation_evidence(self, record: Record, view: Snapshot | None = None) -> Evidence:
        """Gather the evidence about a new sequence, as `evidence` does for the project's own.

        Parameters
        ----------
        record : Record
            One of an annotation's `records`.
        view : Snapshot, optional
            Use this snapshot's model, and never train.

        Returns
        -------
        Evidence
            Its candidate classes and its nearest records in the project.

        Raises
        ------
        InputError
            If the project has no labels.
        """
        if not isinstance(record, Record):
            raise InputError("Give one of an annotation's records, such as `records[id]`.")
        view, annotator = self._annotator(view is None, no_progress, view)
        return annotator.evidence(view, record, self.compute, no_progress)

    def _annotator(
        self, train: bool, progress: Progress, view: Snapshot | None = None
    ) -> tuple[Snapshot, Annotator]:
        from ssvq.curation.annotating.annotator import Annotator

        view = view or self.snapshot()
        if not view.state.evidence:
            raise InputError("The project has no labels yet. Label some records first.")
        if train and view.stale:
            self._trainer.train(self.compute, progress, keep_round=False)
            view = self.snapshot()
        kept: Annotator | None = self._kept.get("annotator")
        if kept is None or kept.result is not view.result:
            kept = self._kept["annotator"] = Annotator(view, self._trainer, self.compute, progress)
        return view, kept
