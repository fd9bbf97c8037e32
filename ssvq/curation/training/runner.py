"""A project's long work: comparing, training and mapping. Each is done by one process at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from ssvq.core import Indices, InputError, Progress, ProjectError, Proximity, Records
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.training.result import fit_result
from ssvq.curation.training.subset import Subset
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
        self._part: tuple[tuple[str, bytes], Proximity] | None = None

    def train(self, compute: Compute, progress: Progress) -> None:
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
            positions, proximity = self._included(view, compute, progress)
            result, done = fit_result(view, positions, proximity, compute.workers, progress)
            stamp, checksum = view.settings.records_stamp, view.state.checksum(result.revision)
            result = replace(result, records_stamp=stamp, checksum=checksum)
            save_result(self.cache / RESULT_FILE, result)
            with self._database.write() as db:
                # A model that is only rebuilt for a deleted cache is no new round.
                last = [(old.revision, old.fingerprint) for old in rounds(db)[-1:]]
                if last != [(done.revision, done.fingerprint)]:
                    add_round(db, done)

    @contextmanager
    def proximity(
        self, compute: Compute, progress: Progress
    ) -> Iterator[tuple[list[str], Proximity]]:
        """The IDs and proximities that a model would be trained on."""
        with self.alone(WORK_LOCK, progress):
            view = self.snapshot()
            positions, proximity = self._included(view, compute, progress)
            yield [view.records.items[at].id for at in positions], proximity

    def compare(self, view: Snapshot, compute: Compute, progress: Progress) -> Proximity:
        settings, order = view.settings, view.records.comparable
        if self._whole is None or self._whole[0] != settings.comparison:
            self._whole = self._part = None
            with self._database.read() as db:
                records = Records(settings.kind, view.records.items, content.given(db))
            if records.given:
                whole: Proximity = Subset(compare(records, settings.scoring, None), np.array(order))
            else:
                records = replace(records, items=[records.items[at] for at in order])
                whole = compare(records, settings.scoring, self.cache, compute, progress)
            self._whole = settings.comparison, whole
        return self._whole[1]

    def _included(
        self, view: Snapshot, compute: Compute, progress: Progress
    ) -> tuple[Indices, Proximity]:
        whole, positions = self.compare(view, compute, progress), np.array(view.records.comparable)
        excluded = [view.records.position[record] for record in view.state.excluded]
        kept = np.flatnonzero(~np.isin(positions, excluded))
        if not len(kept):
            raise InputError("Every record is excluded. Restore some to train a model.")
        key = view.settings.comparison, kept.tobytes()
        if self._part is None or self._part[0] != key:
            self._part = key, whole if len(kept) == len(whole) else Subset(whole, kept)
        return positions[kept], self._part[1]

    @contextmanager
    def alone(self, name: str, progress: Progress) -> Iterator[None]:
        """The system frees the lock if its holder is killed."""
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
