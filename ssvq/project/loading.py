"""Making a project, and bringing records and labels into it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ssvq.core import GivenLabel, InputError, Records
from ssvq.core.arguments import require_type
from ssvq.curation.decisions import actions
from ssvq.curation.decisions.intake import Intake, settings_for, under
from ssvq.curation.decisions.settings import checked
from ssvq.curation.snapshot import Snapshot
from ssvq.io import FileLike, Loaded, ReadOptions, Receipt, TableOptions, merge
from ssvq.io import limits as limits
from ssvq.io import preview_table as preview_table
from ssvq.io import read_records as read_records
from ssvq.io.export import archive
from ssvq.io.labels.fields import offered_fields as offered_fields
from ssvq.io.receipt import choices
from ssvq.project.base import ProjectBase, login_name
from ssvq.store import Connection, content
from ssvq.store.creating import new_database

Files = FileLike | Sequence[FileLike]


class LoadingMethods(ProjectBase):
    """Making a project, and bringing records and labels into it."""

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
        """Create a project in `folder` from files of records.

        Parameters
        ----------
        folder : str or Path
            It is made if need be, and must not hold a project.
        files : path or File, or a list of them
            Sequences, or one file of your own proximities.
        labels : path or File, optional
            A table of labels or metadata, or another program's output.
        options : ReadOptions, optional
            How to read `files`.
        table : TableOptions, optional
            How to read `labels`.
        curator : str, optional
            Who signs the decisions; by default the login name.
        **settings
            Any that `configure` takes.

        Returns
        -------
        Project
            The new project. `receipts()` tells what was read.

        Raises
        ------
        InputError
            If a file or a setting is refused. Nothing is then created.
        ProjectError
            If the folder holds a project, or cannot be written.
        """
        require_type("folder", folder, str | PathLike, "a path")
        require_type("curator", curator, str, "text", optional=True)
        options, table = _options(options, table)
        # How names are read must be known before the files tell the kind of sequence.
        naming = {key: value for key, value in settings.items() if key in ("levels", "keep_case")}
        first = content.Settings(Path(folder).absolute().name or "project", "matrix")
        first = settings_for(checked(first, naming), options, table)
        records, given, receipt, inputs = read_records(files, under(options, first))
        intake = Intake(records.items, given, receipt, inputs)
        if labels is not None:
            intake.read_table(labels, [], under(table, first))
        naming = {"levels": first.levels, "keep_case": first.keep_case}
        first = checked(content.Settings(first.name, records.kind), settings | naming)
        with new_database(Path(folder)) as database:
            database.create()
            with database.write() as db:
                content.save_settings(db, first)
                if records.given:
                    content.save_given(db, records.given)
                intake.store(db, None, login_name() if curator is None else curator)
        return cls(folder, curator)

    @classmethod
    def from_archive(cls, folder: str | Path, file: FileLike) -> Self:
        """Create a project in `folder` from a `.ssvq` archive.

        Parameters
        ----------
        folder : str or Path
            It is made if need be, and must not hold a project.
        file : path or File
            The archive.

        Returns
        -------
        Project
            The project as it was saved.

        Raises
        ------
        InputError
            If the file is not an archive of a project.
        ProjectError
            If the project in it is damaged, or the folder cannot be used.
        """
        require_type("folder", folder, str | PathLike, "a path")
        with new_database(Path(folder)) as database:
            archive.unpack(file, database.path)
            database.adopt()
        return cls(folder)

    def add(
        self,
        files: Files,
        labels: FileLike | None = None,
        *,
        options: ReadOptions | None = None,
        table: TableOptions | None = None,
        replace: bool = False,
        only: Sequence[str] | None = None,
    ) -> Receipt:
        """Add records, as one step that can be undone. Only the new pairs are compared.

        A record that was set aside is replaced by a usable sequence with the same ID.

        Parameters
        ----------
        files : path or File, or a list of them
            Sequences of the project's kind.
        labels : path or File, optional
            A table of labels, for new records and old.
        options : ReadOptions, optional
            How to read `files`.
        table : TableOptions, optional
            How to read `labels`.
        replace : bool, optional
            Let a sequence replace any record that has its ID. The record keeps its labels.
        only : list of str, optional
            Add just the records with these IDs.

        Returns
        -------
        Receipt
            Its `warnings`, `classes`, `facts`, and what was `stored`.

        Raises
        ------
        InputError
            If a file is refused, or an ID is taken by another sequence. Nothing is then changed.
        """
        require_type("replace", replace, bool, "True or False")
        options, table = _options(options, table)
        settings = settings_for(self.snapshot(model=False).settings, options, table)
        if settings.kind == "string":  # Any letters fit, so there is nothing to judge.
            options = dataclasses.replace(options, kind=options.kind or "string")
        new, given, receipt, inputs = _chosen(read_records(files, under(options, settings)), only)
        with self._database.write() as db:
            view = self._watcher.snapshot(db)
            old = Records(view.settings.kind, view.records.items)
            fresh, corrected = merge(old, new, receipt, replace)
            intake = Intake(fresh, given, receipt, inputs, corrected)
            return self._take_in(db, view, intake, labels, options, table)

    def import_labels(self, file: FileLike, table: TableOptions | None = None) -> Receipt:
        """Import labels, unverified names or metadata, as one step that can be undone.

        Labels fill gaps. One that differs from a person's waits as a conflict.

        Parameters
        ----------
        file : path or File
            A table, another program's output, or an export of ssvq.
        table : TableOptions, optional
            How to read it.

        Returns
        -------
        Receipt
            Its `warnings`, `classes`, `facts`, and what was `stored`.

        Raises
        ------
        InputError
            If the file is refused. Nothing is then changed.
        """
        if file is None:
            raise InputError("No file was given.")
        options, table = _options(None, table)
        with self._database.write() as db:
            return self._take_in(db, self._watcher.snapshot(db), Intake(), file, options, table)

    def remove(self, ids: Iterable[str], *, note: str = "", seen: int | None = None) -> int | None:
        """Take records out of the project. An undo brings them back with their labels.

        Parameters
        ----------
        ids : list of str
            IDs, or unique aliases.
        note : str, optional
            Why, for the history.
        seen : int, optional
            The last step that the curator knew of. A later decision on a record is not overruled.

        Returns
        -------
        int or None
            The step's number; None if no ID was given.

        Raises
        ------
        InputError
            If an ID names no single record, or no record would be left.
        """
        require_type("note", note, str, "text")
        return self._act(lambda view: actions.remove(view, ids, note, seen))

    def _take_in(
        self,
        db: Connection,
        view: Snapshot,
        intake: Intake,
        labels: FileLike | None,
        options: ReadOptions,
        table: TableOptions,
    ) -> Receipt:
        old = content.settings(db)
        if (settings := settings_for(old, options, table)) != old:
            content.save_settings(db, settings)
        if labels is not None:
            held = {
                record: GivenLabel(
                    record, event.label, "accepted" if event.source == "accepted" else "curator"
                )
                for record, event in view.state.labels.items()
            }
            intake.read_table(labels, view.records.items, under(table, settings), held)
        return intake.store(db, view.state, self.curator)


def _options(
    options: ReadOptions | None, table: TableOptions | None
) -> tuple[ReadOptions, TableOptions]:
    require_type("options", options, ReadOptions, "an ssvq.ReadOptions", optional=True)
    require_type("table", table, TableOptions, "an ssvq.TableOptions", optional=True)
    return options or ReadOptions(), table or TableOptions()


def _chosen(loaded: Loaded, only: Sequence[str] | None) -> Loaded:
    """Keep just the records with the given IDs, and their labels."""
    if only is None:
        return loaded
    require_type("only", only, Iterable, "a list of IDs")
    wanted = {only} if isinstance(only, str) else set(map(str, only))
    items = [record for record in loaded.records.items if record.id in wanted]
    if missing := wanted.difference(record.id for record in items):
        raise InputError(f"The files hold no record with the ID {choices(sorted(missing))}.")
    labels = [label for label in loaded.labels if label.id in wanted]
    return loaded._replace(records=dataclasses.replace(loaded.records, items=items), labels=labels)
