"""Looking at records: evidence, groups, exemplars and the map."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ssvq.core import InputError, no_progress
from ssvq.core.arguments import require_type
from ssvq.curation.evidence.hits import Hit, evalue_words, percent, standing
from ssvq.curation.evidence.links import database_link
from ssvq.curation.evidence.names import name_of, taxon_of
from ssvq.curation.groups.grouping import DETAILS, listed
from ssvq.curation.snapshot import Snapshot
from ssvq.project.grouping import GroupingMethods
from ssvq.proximity import profile as banding
from ssvq.store.map import Clusters

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.curation.evidence.exemplars import Exemplar
    from ssvq.curation.evidence.found import Evidence

__all__ = [
    "DETAILS",
    "ExploringMethods",
    "banding",
    "database_link",
    "evalue_words",
    "listed",
    "name_of",
    "percent",
    "standing",
    "taxon_of",
]


class ExploringMethods(GroupingMethods):
    """Looking at records: evidence, groups, exemplars and the map."""

    def evidence(
        self, record: str, view: Snapshot | None = None, *, order: Sequence[str] = ()
    ) -> Evidence:
        """Gather what a curator needs to decide about one record.

        Parameters
        ----------
        record
            The record's ID, or a unique alias of it.
        view
            A snapshot to answer from as it stands. Without one, the model is first trained if
            that is due.
        order
            Classes to keep as the first candidates, in this order.

        Returns
        -------
        Evidence
            The prediction with its probability, the candidate classes and the nearest records.
            Its `table()` is the hit list.

        Raises
        ------
        InputError
            If no single record has that ID.
        """
        from ssvq.curation.evidence.record import evidence, with_nearest

        record = self._own_id(record, view)
        if view is None:
            view = self._trained()
            if record in view.state.excluded:
                self.find_groups()
        found = evidence(view, record, order)
        if view.row(record) < 0 and not found.blind and (kept := self._current(Clusters, view)):
            return with_nearest(view, found, kept)
        return found

    def references(
        self, record: str, classes: Sequence[str] | None = None, view: Snapshot | None = None
    ) -> dict[str, list[Hit]]:
        """Compare a record with labelled members of classes, without regard to any prediction.

        Parameters
        ----------
        record
            The record's ID, or a unique alias of it.
        classes
            By default, those that people gave to any of its 20 nearest records.
        view
            As for `evidence`.

        Returns
        -------
        dict
            Up to three hits for each class, with the classes in alphabetical order.
        """
        from ssvq.curation.evidence.references import labelled_neighbours, references

        record = self._own_id(record, view)
        view = view or self._trained()
        require_type("classes", classes, list | tuple, "a list of class names", optional=True)
        if classes is None:
            classes = [view.state.evidence[other] for other in labelled_neighbours(view, record)]
        return references(view, record, classes)

    def exemplars(self, view: Snapshot | None = None) -> pd.DataFrame:
        """List the model's prototypes, each by the real record that is nearest to it.

        Parameters
        ----------
        view
            As for `evidence`.

        Returns
        -------
        pandas.DataFrame
            Indexed by prototype, the largest first: its class (`label`); the exemplar's `id` and
            `name`; whether a person `confirmed` it; how many labelled and called `members` and
            `unsure` records are nearest to it; and their mean chance of being wrong (`doubt`).
        """
        from ssvq.curation.evidence.exemplars import exemplar_table

        return exemplar_table(view or self._trained())

    def exemplar(self, prototype: int, view: Snapshot | None = None) -> Exemplar:
        """Describe one of the prototypes that `exemplars` lists: its members and conservation."""
        from ssvq.curation.evidence.exemplars import exemplar

        view = view or self._trained()
        if prototype not in range(len(view.model.fit.prototypes.classes)):
            raise InputError(f"There is no prototype {prototype!r}.")
        return exemplar(view, prototype)

    def _own_id(self, record: str, view: Snapshot | None) -> str:
        require_type("record", record, str, "an ID")
        require_type("view", view, Snapshot, "a snapshot", optional=True)
        return (view or self.snapshot()).records.resolve([record])[0]

    def _trained(self) -> Snapshot:
        if self.snapshot().stale:
            self._trainer.train(self.compute, no_progress)
        return self.snapshot()
