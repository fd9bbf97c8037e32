"""Training, and choosing what to ask."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from ssvq.core import InputError, Progress, no_progress
from ssvq.curation.decisions.intake import Intake
from ssvq.curation.snapshot import Order
from ssvq.io import FileLike, TableOptions
from ssvq.store import rounds

if TYPE_CHECKING:
    import pandas as pd

from ssvq.project.base import ProjectBase


class LearningMethods(ProjectBase):
    """Training, and choosing what to ask."""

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

    def rounds(self) -> list[rounds.Round]:
        with self._database.read() as db:
            return rounds.rounds(db)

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
