"""Looking at records: evidence, groups, exemplars and the map."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ssvq.core import InputError, Progress, no_progress
from ssvq.curation.evidence.hits import Hit, evalue_words, percent
from ssvq.curation.evidence.links import database_link
from ssvq.curation.evidence.names import name_of, taxon_of
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.watcher import WatchedFile
from ssvq.project.base import ProjectBase
from ssvq.proximity import profile as banding
from ssvq.store.map import LAYOUT_FILE, Layout, load_layout

if TYPE_CHECKING:
    from ssvq.curation.evidence.found import Evidence

__all__ = [
    "ExploringMethods",
    "banding",
    "database_link",
    "evalue_words",
    "name_of",
    "percent",
    "taxon_of",
]


class ExploringMethods(ProjectBase):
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
        from ssvq.curation.evidence.record import evidence

        record = self._own_id(record, view)
        return evidence(view or self._trained(), record, order)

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
        if classes is None:
            classes = [view.state.evidence[other] for other in labelled_neighbours(view, record)]
        return references(view, record, classes)

    def _own_id(self, record: str, view: Snapshot | None) -> str:
        if not isinstance(record, str):
            raise InputError(f"A record is named by its ID as text, not by {record!r}.")
        return (view or self.snapshot()).records.resolve([record])[0]

    def _trained(self, progress: Progress = no_progress) -> Snapshot:
        if self.snapshot().stale:
            self._trainer.train(self.compute, progress)
        return self.snapshot()

    def draw_map(self, progress: Progress = no_progress) -> None:
        from ssvq.curation.evidence.map import draw_map

        draw_map(self._trainer, self.compute, progress)

    def layout(self) -> Layout | None:
        """The map, if it has been drawn for today's records and scoring."""
        layout = self._keep(
            "map", lambda: WatchedFile(self._cache / LAYOUT_FILE, load_layout)
        ).get()
        current = layout and layout.fingerprint == self.snapshot().settings.comparison
        return layout if current else None
