"""Looking at classes as a whole, setting their thresholds, and splitting them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ssvq.core import InputError, Progress, no_progress
from ssvq.core.profiles import PROFILED_KINDS
from ssvq.curation.classes.cross_references import link as cross_reference_link
from ssvq.curation.classes.seeds import seed_of
from ssvq.curation.decisions.classes import describe
from ssvq.curation.snapshot import Snapshot
from ssvq.io.tables.formulas import guard
from ssvq.project.base import ProjectBase
from ssvq.store.log import Action

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.curation.classes.members import Membership
    from ssvq.curation.classes.scores import ClassScores

__all__ = ["ClassesMethods", "cross_reference_link", "guard"]


class ClassesMethods(ProjectBase):
    """Looking at classes as a whole, setting their thresholds, and splitting them.

    A class's members are the records that are labelled, accepted or called as it, or as a class
    below it. These methods use the newest model as it stands, and never train.
    """

    def classes(self, level: int | None = None) -> pd.DataFrame:
        """List the classes alphabetically, each directly before those below it.

        Parameters
        ----------
        level : int, optional
            Only the classes at this level of the hierarchy. The top is 1.

        Returns
        -------
        DataFrame
            `label`, `accession`, `parent`, `level`, the number of `records` and how many of them
            are `labelled`, `accepted` and `predicted`, any `threshold` that a curator has set,
            `definition`, `references` and `cross_references`.

        Raises
        ------
        InputError
            If `level` is not a whole number from 1 up.
        """
        if level is not None and not (hasattr(level, "__index__") and level >= 1):
            raise InputError(f"The level is a whole number from 1 up, not {level!r}.")
        table = self._membership().classes
        return (
            table.copy() if level is None else table[table["level"] == level].reset_index(drop=True)
        )

    def level_report(self) -> pd.DataFrame:
        """Count how far down the hierarchy the records are named.

        Returns
        -------
        DataFrame
            For each `level`: its `classes`; the `records` named at least that far, and how many
            are `labelled`, `accepted` and `predicted`; their `share` of the records that are not
            excluded or set aside; and those `ending_here`.
        """
        return self._membership().by_level()

    def class_members(self, name: str) -> pd.DataFrame:
        """List a class's members, except those that wait in an audit.

        Parameters
        ----------
        name : str
            A class or an inner level.

        Returns
        -------
        DataFrame
            `id`, `label`, `source`, `probability`, whether it is the `exemplar` of a prototype,
            and `description`.

        Raises
        ------
        InputError
            If there is no such class.
        """
        membership = self._membership()
        rows = membership.table.iloc[membership.members(membership.name(name))]
        rows = rows[~rows["id"].isin(membership.view.blind)].reset_index(drop=True)
        rows["exemplar"] = rows["id"].isin(list(membership.exemplars))
        # The model's chance is for its own guess, which need not be a person's label.
        rows["probability"] = rows["probability"].where(rows["source"] == "predicted")
        return rows[["id", "label", "source", "probability", "exemplar", "description"]]

    def how_well_tested(self, name: str) -> str:
        """Say in a phrase how well a class's predictions are tested.

        Parameters
        ----------
        name : str
            A class or an inner level.

        Returns
        -------
        str
            From `class_tests`. Empty for a level that only holds other classes.

        Raises
        ------
        InputError
            If there is no such class.
        """
        membership = self._membership()
        return membership.testing.get(membership.name(name), "")

    def class_scores(self, name: str, progress: Progress = no_progress) -> ClassScores:
        """Score a class's members and best outsiders, and draw its logo.

        Parameters
        ----------
        name : str
            A class or an inner level.
        progress : callable, optional
            Called with the stage and the finished share of it.

        Returns
        -------
        ClassScores
            With `weakest_member`, `best_outsider`, `threshold`, the tables `members` and
            `outsiders`, and `logo`.

        Raises
        ------
        InputError
            If there is no such class, or all its members are excluded.
        """
        from ssvq.curation.classes.families import Families
        from ssvq.curation.classes.scores import distance_scores, profile_scores

        membership = self._membership()
        name = membership.name(name)
        if membership.view.settings.kind in PROFILED_KINDS:
            progress("Building the profile", 0.0)
            scores = profile_scores(Families(membership, self._cache), name)
        else:
            with self._trainer.proximity(self.compute, progress) as (ids, proximity):
                scores = distance_scores(membership, name, ids, proximity)
        if scores is None:
            raise InputError(f"Every member of {name} is excluded or set aside.")
        return scores

    def set_threshold(
        self,
        name: str,
        bits: float | None,
        *,
        seed: Sequence[str] | None = None,
        seen: int | None = None,
    ) -> int | None:
        """Set a class's gathering threshold. A record that scores less is not called as the class.

        People's labels and accepted ones stay. The profile's seed is fixed for as long as the class
        has a threshold, so that the number keeps its meaning.

        Parameters
        ----------
        name : str
            A class or an inner level.
        bits : float or None
            The least bit score. None takes the threshold away, and frees the seed.
        seed : list of str, optional
            `ClassScores.seed`, to fix the profile whose scores were seen. By default, today's.
        seen : int, optional
            As for `set_labels`.

        Returns
        -------
        int or None
            The new step; None if nothing changed.

        Raises
        ------
        InputError
            If there is no such class, `bits` is not a number, or the records have no profiles.
        """

        def decide(view: Snapshot) -> Action | None:
            if view.settings.kind not in PROFILED_KINDS:
                raise InputError("Only classes of proteins or nucleotides have a threshold.")
            fixed = () if bits is None else seed
            if fixed is None:
                membership = self._membership(view)
                own = membership.name(name)
                fixed = seed_of(view, own, membership.ids(membership.members(own)))
            return describe(view.state, name, {"threshold": bits, "seed": fixed}, seen)

        return self._act(decide)

    def split_class(
        self, name: str, ids: Iterable[str], new: str, *, seen: int | None = None
    ) -> int | None:
        """Move some of a class's members into a new class, in one step.

        People's labels and accepted ones move. Predicted members get the new name as a hint. If no
        person has labelled any of the records, the first becomes the curator's label.

        Parameters
        ----------
        name : str
            The class.
        ids : iterable of str
            The members to move, such as a group from `splits`.
        new : str
            The whole path of the new class.
        seen : int, optional
            As for `set_labels`.

        Returns
        -------
        int
            The new step.

        Raises
        ------
        InputError
            If `new` exists, a record is not in the class, or no person's label would stay in it.
        """
        from ssvq.curation.classes.splitting import split

        return self._act(lambda view: split(self._membership(view), name, ids, new, seen))

    def _membership(self, view: Snapshot | None = None) -> Membership:
        """Return the classes' members, working them out once for each snapshot."""
        from ssvq.curation.classes.members import Membership

        view, held = view or self.snapshot(), self._kept.get("membership")
        if held is None or held.view is not view:
            held = self._kept["membership"] = Membership(view)
        return held
