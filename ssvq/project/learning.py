"""Training, and choosing what to ask."""

from __future__ import annotations

from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING

from ssvq.core import InputError, Progress, no_progress
from ssvq.core.arguments import require_type
from ssvq.curation.decisions.intake import Intake, under
from ssvq.curation.snapshot import Order
from ssvq.io import FileLike, TableOptions
from ssvq.project.base import ProjectBase
from ssvq.store import rounds

if TYPE_CHECKING:
    import pandas as pd


class LearningMethods(ProjectBase):
    """Training, and choosing what to ask."""

    def train(self, progress: Progress = no_progress) -> None:
        """Compare the records and train the model, as far as that is still to be done.

        Parameters
        ----------
        progress
            Called with the stage's name and the finished share of it.

        Raises
        ------
        ProjectError
            If the project's cache cannot be written. No label is lost.
        """
        if not callable(progress):
            raise InputError(f"The progress must be a function, not {progress!r}.")
        if self.snapshot().stale:
            self._trainer.train(self.compute, progress)

    def suggest(self, count: int = 10, order: Order = "gain") -> list[str]:
        """List the records to label next, after training if that is due.

        Parameters
        ----------
        count
            How many.
        order
            ``"gain"`` puts first what would teach the model most, with a few tests of sure
            predictions among them. ``"credibility"`` starts with set B, least credible first.

        Returns
        -------
        list of str
            Their IDs.
        """
        require_type("The number of records", count, Integral, "a whole number")
        if count < 0:
            raise InputError(f"The number of records cannot be {count}.")
        self.train()
        return list(islice(self.snapshot().queue(order), count))

    def rounds(self) -> list[rounds.Round]:
        """Return a summary of each training so far, oldest first."""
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
        """Run the labelling loop against known answers. The project is not changed.

        Parameters
        ----------
        truth
            A table of the answers.
        budget
            How many labels to spend.
        batch
            How many to give before each retrain.
        table
            How to read the table.
        progress
            As for `train`.

        Returns
        -------
        pandas.DataFrame
            The columns ``labels``, ``method`` and ``error``, for the loop and its rivals.
        """
        from ssvq.curation.training.result import class_numbers
        from ssvq.learn.simulation import simulate

        require_type("The budget", budget, Integral, "a whole number")
        require_type("The batch size", batch, Integral, "a whole number")
        view, known = self.snapshot(), Intake()
        known.read_table(truth, view.records.items, under(table or TableOptions(), view.settings))
        answers = {given.id: given.label for given in known.labels if given.source != "hint"}
        with self._trainer.included(self.compute, progress) as included:
            return simulate(
                included.space,
                class_numbers([answers.get(record) for record in included.ids])[1],
                budget=budget,
                batch=batch,
                seed=view.settings.seed,
                model=view.settings.model,
                adapt=included.space_for if view.settings.model == "guided" else None,
                progress=progress,
            )
