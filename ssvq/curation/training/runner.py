"""A project's long work: comparing, training and mapping. Each is done by one process at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from ssvq.core import (
    Indices,
    InputError,
    Neighbours,
    Prediction,
    Progress,
    ProjectError,
    Proximity,
    Records,
    no_progress,
)
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.training.geometries import load_geometry
from ssvq.curation.training.included import Included
from ssvq.curation.training.result import fit_result
from ssvq.learn.guided.geometry import RANK, Geometry
from ssvq.learn.guided.model import Supporter, predict_new
from ssvq.proximity import Compute, compare
from ssvq.store import content
from ssvq.store.database import WORK_LOCK, Database
from ssvq.store.results import RESULT_FILE, save_result
from ssvq.store.rounds import add_round, rounds


class Trainer:
    """Keeps the proximities in memory from one round to the next."""

    def __init__(self, database: Database, cache: Path, snapshot: Callable[[], Snapshot]) -> None:
        self._database, self.cache, self.snapshot = database, cache, snapshot
        self._whole: tuple[str, Proximity] | None = None
        self._part: tuple[tuple[str, bytes], Included] | None = None
        self._placed: tuple[str, Geometry | None] | None = None

    def train(self, compute: Compute, progress: Progress, *, keep_round: bool = True) -> None:
        """Train and save a result, if the last is stale. Without `keep_round`, store no round."""
        # The labels are read under the lock, so a slow old job cannot replace a newer result.
        with self.alone(WORK_LOCK, progress):
            view = self.snapshot()
            if not view.stale:
                return
            # The cache is only written under this lock, so these were left by killed processes.
            for partial in self.cache.rglob(".*.partial"):
                partial.unlink()
            self.compare(view, compute, progress)
            if (newer := self.snapshot()).settings.comparison == view.settings.comparison:
                view = newer
            included = self._included(view, compute, progress)
            result, done = fit_result(view, included, compute.workers, progress)
            stamp, checksum = view.settings.records_stamp, view.state.checksum(result.revision)
            result = replace(result, records_stamp=stamp, checksum=checksum)
            save_result(self.cache / RESULT_FILE, result)
            if view.settings.model == "guided":
                included.columns.keep(result.y, result)
            included.drop_other_geometries(result.geometry)
            if not keep_round:
                return
            with self._database.write() as db:
                # A model that is only rebuilt for a deleted cache is no new round.
                last = [(old.revision, old.fingerprint) for old in rounds(db)[-1:]]
                if last != [(done.revision, done.fingerprint)]:
                    add_round(db, done)

    @contextmanager
    def included(self, compute: Compute, progress: Progress) -> Iterator[Included]:
        """Hold the lock, and give the records that a model would be trained on."""
        with self.alone(WORK_LOCK, progress):
            yield self._included(self.snapshot(), compute, progress)

    @contextmanager
    def proximity(
        self, compute: Compute, progress: Progress
    ) -> Iterator[tuple[list[str], Proximity]]:
        """Hold the lock, and give the IDs and proximities that a model would be trained on."""
        with self.included(compute, progress) as included:
            yield included.ids, included.proximity

    def compare(self, view: Snapshot, compute: Compute, progress: Progress) -> Proximity:
        """Return the proximities of all comparable records. Call it under the work lock."""
        settings, order = view.settings, view.records.comparable
        if self._whole is None or self._whole[0] != settings.comparison:
            self._whole = self._part = None
            with self._database.read() as db:
                given = content.given(db, view.records.items)
            records = Records(settings.kind, view.records.items, given)
            if records.given:
                whole = compare(records, settings.scoring, None).subset(np.array(order))
            else:
                records = replace(records, items=[records.items[at] for at in order])
                whole = compare(records, settings.scoring, self.cache, compute, progress)
            self._whole = settings.comparison, whole
        return self._whole[1]

    def classify_new(
        self,
        view: Snapshot,
        sequences: Sequence[str],
        neighbours: Neighbours,
        supporter: Supporter,
        compute: Compute,
    ) -> Prediction:
        """Classify new sequences with the snapshot's model, given their nearest rows.

        The default model decides, whichever the project uses: the others have no way to.
        """
        model = view.model
        if model.fit.rule is None:
            raise InputError("There are no labels yet. Label some records first.")
        if self._placed is None or self._placed[0] != model.geometry:
            self._placed = model.geometry, load_geometry(self.cache, model.geometry)
        geometry = self._placed[1]
        if geometry is None or model.learnt_columns:
            with self.alone(WORK_LOCK, no_progress):
                included = self._included(view, compute, no_progress, model.positions)
                neighbours = included.columns.place(model.y, sequences, neighbours)
                geometry = geometry or included.space_for(model.y).geometry(RANK)
        return predict_new(model.fit.rule, geometry, model.y, neighbours, supporter)

    def _included(
        self, view: Snapshot, compute: Compute, progress: Progress, wanted: Indices | None = None
    ) -> Included:
        """Return the records at the `wanted` positions; by default, all that are not excluded."""
        whole, positions = self.compare(view, compute, progress), np.array(view.records.comparable)
        excluded = [view.records.position[record] for record in view.state.excluded]
        marked = ~np.isin(positions, excluded) if wanted is None else np.isin(positions, wanted)
        kept = np.flatnonzero(marked)
        if not len(kept):
            raise InputError("Every record is excluded. Restore some to train a model.")
        key = view.settings.comparison, kept.tobytes()
        if self._part is None or self._part[0] != key:
            proximity = whole if len(kept) == len(whole) else whole.subset(kept, progress)
            self._part = key, Included(view, positions[kept], proximity, self.cache, compute)
        self._part[1].progress = progress
        return self._part[1]

    @contextmanager
    def alone(self, name: str, progress: Progress) -> Iterator[None]:
        """Hold one of the project's locks. The system frees it if its holder is killed."""
        folder = self.cache.parent
        lock = FileLock(folder / name)
        try:
            while not lock.is_locked:
                try:
                    lock.acquire(timeout=0.5)
                except Timeout:
                    progress("Waiting for other work on this project", 0.0)
            self.cache.mkdir(exist_ok=True)
            yield
        except OSError as error:
            raise ProjectError(
                f"Cannot write in {folder}: {error.strerror or error}. No label is lost. Free some "
                f"space, delete {self.cache}, or copy the project somewhere you can write, and "
                "try again."
            ) from error
        finally:
            lock.release()
