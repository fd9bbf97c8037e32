"""The facade that the pages, the command line and scripts all call.

Modules that need pandas or scipy are imported where they are used, so that storing a label from
the shell does not wait for them.
"""

from __future__ import annotations

import getpass
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal

from ssvq.core import InputError, Progress, ProjectError, Records, Scoring, no_progress
from ssvq.curation.decisions import actions
from ssvq.curation.decisions.intake import Intake
from ssvq.curation.decisions.settings import checked
from ssvq.curation.snapshot import Order, Snapshot
from ssvq.curation.watcher import WatchedFile, Watcher
from ssvq.io import FileLike, ReadOptions, Receipt, TableOptions, merge, read_records
from ssvq.io.export import archive
from ssvq.proximity import Compute
from ssvq.store import content, log, results, rounds
from ssvq.store.database import FILE_NAME, Database, arriving
from ssvq.store.state import LabelState

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.curation.export.table import HitCache
    from ssvq.curation.training.runner import Trainer

Files = FileLike | Sequence[FileLike]
Format = Literal["csv", "xlsx", "handover", "archive"]


def login_name() -> str:
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return ""


class Project:
    """A folder of records and decisions. Any number of threads and processes may share it.

    Every method that decides something returns the new revision, which is on disk by then, or None
    if there was nothing to do.
    """

    def __init__(self, folder: str | Path, curator: str | None = None) -> None:
        self.folder = Path(folder).absolute()
        self.curator = login_name() if curator is None else curator
        self.compute = Compute()
        self._database, self._cache = Database(self.folder / FILE_NAME), self.folder / "cache"
        self._database.check()
        self._watcher = Watcher(self._cache)
        self._layout = WatchedFile(self._cache / results.LAYOUT_FILE, results.load_layout)
        self._hits: dict[Scoring, HitCache] = {}

    @classmethod
    def open(cls, folder: str | Path, curator: str | None = None) -> Project:
        return cls(folder, curator)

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
    ) -> Project:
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
    def from_archive(cls, folder: str | Path, file: FileLike) -> Project:
        with arriving(Path(folder)) as database:
            archive.unpack(file, database.path)
            database.check_foreign()
        return cls(folder)

    def as_curator(self, name: str) -> Project:
        """The same project, sharing what is held in memory, with decisions signed by another."""
        other = copy(self)
        other.curator = name
        return other

    def snapshot(self) -> Snapshot:
        """The records, labels and newest model as they stand. Cheap to call again."""
        with self._database.read() as db:
            return self._watcher.snapshot(db)

    # Loading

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
            fresh, notes = merge(Records(view.settings.kind, view.records.items), new)
            receipt.facts += notes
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

    def receipts(self) -> list[content.Loading]:
        with self._database.read() as db:
            return content.receipts(db)

    def configure(self, **settings: Any) -> None:
        """Change `name`, `scoring`, `model`, `seed` or `error_rate`. Labels are kept."""
        with self._database.write() as db:
            content.save_settings(db, checked(content.settings(db), settings))

    # Deciding

    def set_labels(
        self,
        labels: Mapping[str, str | None],
        *,
        note: str = "",
        token: str | None = None,
        seen: int | None = None,
    ) -> int | None:
        """Label records by ID or unique alias; None clears a label.

        A `token` names one showing of a question. Only the first answer to it is stored. `seen`
        is the last step that the curator knew of; a later decision is then not overruled.
        """
        return self._act(lambda view: actions.label(view, labels, note, seen), token)

    def mark(
        self, verb: actions.Mark, ids: Iterable[str], *, note: str = "", token: str | None = None
    ) -> int | None:
        """Skip, park, exclude or restore records, or dismiss the conflicts over them."""
        return self._act(lambda view: actions.mark(view, verb, ids, note), token)

    def accept(self, predictions: Mapping[str, str]) -> int | None:
        """Take predictions in bulk. They overwrite no label, and no model learns from them."""
        return self._act(lambda view: actions.accept(view, predictions))

    def rename_class(self, old: str, new: str) -> int | None:
        """Renaming to the name of another class merges the two."""
        return self._act(lambda view: actions.rename(view.state, old, new))

    def delete_class(self, name: str) -> int | None:
        return self._act(lambda view: actions.rename(view.state, name, None))

    def undo(self, revision: int | None = None, *, token: str | None = None) -> int | None:
        """Take back one action as a whole; by default this curator's last."""
        return self._act(lambda view: actions.undo(view.state, revision, self.curator), token)

    def _act(
        self, decide: Callable[[Snapshot], log.Action | None], token: str | None = None
    ) -> int | None:
        with self._database.write() as db:
            if token and log.answered(db, token):
                return None
            action = decide(self._watcher.snapshot(db))
            return log.append(db, action._replace(curator=self.curator), token) if action else None

    # Learning

    @cached_property
    def _trainer(self) -> Trainer:
        from ssvq.curation.training.runner import Trainer

        return Trainer(self._database, self._cache, self.snapshot)

    def train(self, progress: Progress = no_progress) -> None:
        """Compute whatever is missing. Does nothing if the model has seen every decision."""
        if self.snapshot().stale:
            self._trainer.train(self.compute, progress)

    def suggest(self, count: int = 10, order: Order = "gain") -> list[str]:
        """The IDs to label next, after training if that is due."""
        if count < 0:
            raise InputError(f"The number of records cannot be {count}.")
        self.train()
        return list(islice(self.snapshot().queue(order), count))

    def draw_map(self, progress: Progress = no_progress) -> None:
        self._trainer.draw_map(self.compute, progress)

    def layout(self) -> results.Layout | None:
        """The map, if it has been drawn for today's records and scoring."""
        layout = self._layout.get()
        current = layout and layout.fingerprint == self.snapshot().settings.comparison
        return layout if current else None

    def rounds(self) -> list[rounds.Round]:
        with self._database.read() as db:
            return rounds.rounds(db)

    def start_audit(self, size: int) -> list[str]:
        """Draw a random sample of predictions, to be labelled without seeing them."""
        from ssvq.curation.quality.audit import draw

        with self._database.write() as db:
            audit = draw(self._watcher.snapshot(db), size)
            rounds.add_audit(db, audit)
        return list(audit.sample)

    def simulate(
        self,
        truth: FileLike,
        budget: int,
        *,
        batch: int = 10,
        table: TableOptions | None = None,
        progress: Progress = no_progress,
    ) -> pd.DataFrame:
        """Error against labels spent, for the loop and its rivals. The project is not changed."""
        from ssvq.curation.training.result import class_numbers
        from ssvq.learn.simulation import simulate

        view, known = self.snapshot(), Intake()
        known.read_table(truth, view.records.items, table)
        answers = {given.id: given.label for given in known.labels}
        with self._trainer.proximity(self.compute, progress) as (ids, proximity):
            return simulate(
                proximity,
                class_numbers([answers.get(record) for record in ids])[1],
                budget=budget,
                batch=batch,
                seed=view.settings.seed,
                model=view.settings.model,
                progress=progress,
            )

    # Results

    def table(self) -> pd.DataFrame:
        """The rows of the CSV: today's labels, with the predictions of the newest model, if any."""
        return self._table(self.snapshot())

    def _table(self, view: Snapshot) -> pd.DataFrame:
        from ssvq.curation.export.table import export_table

        return export_table(view, self._hits.setdefault(view.settings.scoring, {}))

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
