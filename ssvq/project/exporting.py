"""Writing the results."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal

from ssvq.core import InputError, ProjectError
from ssvq.curation.snapshot import Snapshot
from ssvq.io.export import archive
from ssvq.store.database import FILE_NAME

if TYPE_CHECKING:
    import pandas as pd

from ssvq.project.base import ProjectBase

Format = Literal["csv", "xlsx", "handover", "archive"]


class ExportingMethods(ProjectBase):
    """Writing the results."""

    def table(self) -> pd.DataFrame:
        """The rows of the CSV: today's labels, with the predictions of the newest model, if any."""
        return self._table(self.snapshot())

    def _table(self, view: Snapshot) -> pd.DataFrame:
        from ssvq.curation.export.table import export_table

        return export_table(view, self._keep(("hits", view.settings.scoring), dict))

    def export(self, form: Format = "csv") -> bytes:
        try:
            return self._export(form)
        except OSError as error:
            raise ProjectError(
                f"There is no room for temporary files ({error}). Export CSV, which needs none."
            ) from error

    def _export(self, form: Format) -> bytes:
        if form == "archive":
            with TemporaryDirectory() as scratch:
                self._database.copy_to(still := Path(scratch, FILE_NAME))
                return archive.pack(still)
        from ssvq.curation.export.handover import gather
        from ssvq.io.export.handover import to_handover
        from ssvq.io.export.spreadsheets import to_csv, to_xlsx

        view = self.snapshot()
        if form == "handover":
            return to_handover(gather(view, self._table(view), self.receipts()))
        if form not in ("csv", "xlsx"):
            raise InputError(f"The format is csv, xlsx, handover or archive, not {form!r}.")
        return (to_csv if form == "csv" else to_xlsx)(self._table(view))
