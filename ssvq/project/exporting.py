"""Writing the results."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal, cast, get_args

from ssvq.core import InputError, Progress, ProjectError, no_progress
from ssvq.io.export import archive
from ssvq.project.base import ProjectBase
from ssvq.store.database import FILE_NAME

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.curation.export.release import Release
    from ssvq.curation.snapshot import Snapshot
    from ssvq.project import Project

Format = Literal["csv", "xlsx", "handover", "report", "archive"]
ClassFormat = Literal["alignment", "hmm", "logo"]

_QUICK_MAP_RECORDS = 20_000
"""A larger map takes minutes, so it is exported only if it has already been drawn."""


class ExportingMethods(ProjectBase):
    """Writing the results. These methods use the newest model as it stands, and never train."""

    def table(self, progress: Progress = no_progress) -> pd.DataFrame:
        """Return the rows of the CSV: today's labels, with the newest model's predictions.

        Parameters
        ----------
        progress : callable, optional
            Called with the stage and the finished share of it.

        Returns
        -------
        DataFrame
            A row for each record, in input order.
        """
        return self._export_table(self.snapshot(), progress)

    def export(self, form: Format = "csv", progress: Progress = no_progress) -> bytes:
        """Return the contents of an exported file.

        Parameters
        ----------
        form : {"csv", "xlsx", "handover", "report", "archive"}
            The table in either format, the hand-over zip, its report.html alone, or the whole
            project for another machine.
        progress : callable, optional
            Called with the stage and the finished share of it.

        Returns
        -------
        bytes

        Raises
        ------
        InputError
            If the format is none of these.
        ProjectError
            If there is no room for temporary files.
        """
        _check_format(form, Format)
        try:
            return self._export(form, progress)
        except OSError as error:
            raise ProjectError(
                f"There is no room for temporary files ({error}). Export CSV, which needs none."
            ) from error

    def export_class(self, name: str, form: ClassFormat, progress: Progress = no_progress) -> bytes:
        """Return one of the hand-over's files for one class.

        Parameters
        ----------
        name : str
            A class or an inner level.
        form : {"alignment", "hmm", "logo"}
            Aligned FASTA, a profile in HMMER's format, or SVG.
        progress : callable, optional
            Called with the stage and the finished share of it.

        Returns
        -------
        bytes

        Raises
        ------
        InputError
            If there is no such class or format, or the records are not proteins or nucleotides.
        """
        from ssvq.curation.export.profiles import class_file

        _check_format(form, ClassFormat)
        release = self._release(progress)
        return class_file(release, release.membership.name(name), form).encode(errors="replace")

    def _export_table(self, view: Snapshot, progress: Progress) -> pd.DataFrame:
        from ssvq.curation.export.table import export_table

        return export_table(view, self._cache, self.compute, progress)

    def _export(self, form: Format, progress: Progress) -> bytes:
        if form == "archive":
            with TemporaryDirectory() as scratch:
                self._database.copy_to(still := Path(scratch, FILE_NAME))
                return archive.pack(still)
        if form in ("csv", "xlsx"):
            from ssvq.io.export.spreadsheets import to_csv, to_xlsx

            return (to_csv if form == "csv" else to_xlsx)(self.table(progress))
        from ssvq.curation.export.handover import handover
        from ssvq.curation.export.report import report

        release = self._release(progress)
        self._add_map(release)
        if form == "report":
            return report(release).encode(errors="replace")
        return handover(release, self._export_table(release.view, progress))

    def _release(self, progress: Progress) -> Release:
        from ssvq.curation.export.release import Release

        membership, receipts = cast("Project", self)._membership(), self.receipts()
        return Release(membership, receipts, self._trainer, self._cache, self.compute, progress)

    def _add_map(self, release: Release) -> None:
        project, view = cast("Project", self), release.view
        if project.layout() is None and not view.compared:
            release.left_out.append("There is no map, as the records have yet to be compared.")
        elif project.layout() is None and len(view.records.items) > _QUICK_MAP_RECORDS:
            release.left_out.append("There is no map. Draw it first, and then export again.")
        else:
            try:
                release.map_svg = project.map_svg(progress=release.progress)
            except ProjectError:
                release.left_out.append("There is no map, as the project cannot be written to.")


def _check_format(form: object, formats: object) -> None:
    *most, last = names = get_args(formats)
    if form not in names:
        raise InputError(f"The format is {', '.join(most)} or {last}, not {form!r}.")
