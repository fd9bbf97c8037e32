"""Making a project, and bringing files into it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ssvq.core import Records
from ssvq.curation.decisions.intake import Intake
from ssvq.curation.decisions.settings import checked
from ssvq.io import FileLike, ReadOptions, Receipt, TableOptions, merge, read_records
from ssvq.io.export import archive
from ssvq.store import content
from ssvq.store.database import arriving
from ssvq.store.state import LabelState

if TYPE_CHECKING:
    pass
from ssvq.project.base import ProjectBase, login_name

Files = FileLike | Sequence[FileLike]


class LoadingMethods(ProjectBase):
    """Making a project, and bringing files into it."""

    @classmethod
    def create(
        cls,
        folder: str | Path,
        files: Files,
        labels: FileLike | None = None,
        *,
        options: ReadOptions | None = None,
        table: TableOptions | None = None,
        curator: str | None = None,
        **settings: Any,
    ) -> Self:
        """Bad input creates nothing. `settings` are those of `configure`."""
        records, given, receipt, inputs = read_records(files, options)
        intake = Intake(records.items, given, receipt, inputs)
        if labels is not None:
            intake.read_table(labels, [], table)
        first = checked(content.Settings(Path(folder).absolute().name, records.kind), settings)
        with arriving(Path(folder)) as database:
            database.create()
            with database.write() as db:
                content.save_settings(db, first)
                if records.given:
                    content.save_given(db, records.given)
                intake.store(db, LabelState(), login_name() if curator is None else curator)
        return cls(folder, curator)

    @classmethod
    def from_archive(cls, folder: str | Path, file: FileLike) -> Self:
        with arriving(Path(folder)) as database:
            archive.unpack(file, database.path)
            database.check_foreign()
        return cls(folder)

    def add(
        self,
        files: Files,
        labels: FileLike | None = None,
        *,
        options: ReadOptions | None = None,
        table: TableOptions | None = None,
    ) -> Receipt:
        """Add records, all or none. Every decision is kept, and only new pairs are compared."""
        options = options or ReadOptions()
        if self.snapshot().settings.kind == "string":  # any letters fit, so nothing is to be judged
            options = replace(options, kind=options.kind or "string")
        new, given, receipt, inputs = read_records(files, options)
        with self._database.write() as db:
            view = self._watcher.snapshot(db)
            fresh, _ = merge(Records(view.settings.kind, view.records.items), new, receipt)
            intake = Intake(fresh, given, receipt, inputs)
            if labels is not None:
                intake.read_table(labels, view.records.items, table)
            return intake.store(db, view.state, self.curator)

    def import_labels(self, file: FileLike, table: TableOptions | None = None) -> Receipt:
        """Fill gaps from a table. A label that differs from a person's waits as a conflict."""
        with self._database.write() as db:
            view, intake = self._watcher.snapshot(db), Intake()
            intake.read_table(file, view.records.items, table)
            return intake.store(db, view.state, self.curator)
