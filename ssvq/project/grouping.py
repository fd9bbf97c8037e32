"""Groups of similar records, and the map."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from ssvq.core import Progress, no_progress
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.watcher import WatchedFile
from ssvq.project.base import ProjectBase
from ssvq.store.map import Arrangement, Clusters, MapPoints

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.curation.evidence.map import MapView
    from ssvq.curation.groups.grouping import Grouping, Split

Made = TypeVar("Made", bound=Arrangement)


class GroupingMethods(ProjectBase):
    """Groups of similar records, and the map."""

    def groups(self, detail: int = 0, progress: Progress = no_progress) -> pd.DataFrame:
        """Cluster the records. This needs no labels, and does not depend on them.

        Parameters
        ----------
        detail
            From -2, the coarsest, to 2, the finest. Each group is made of whole groups of the
            next finer level.
        progress
            Called with a stage's name and the share of it that is done.

        Returns
        -------
        pandas.DataFrame
            `id`, `group` and the group's `size`, for every record in input order. Groups are
            numbered from 1, largest first. After them, each record that has no relative, or is
            excluded or set aside, has a number of its own.

        Raises
        ------
        InputError
            If there is no such level of detail.
        """
        import pandas as pd

        found = self.grouping(detail, progress=progress)
        ids = [record.id for record in found.view.records.items]
        return pd.DataFrame({"id": ids, "group": found.numbers, "size": found.sizes[found.numbers]})

    def groups_csv(self, detail: int = 0) -> bytes:
        """Return what `groups` does, as a CSV file that is safe to open in a spreadsheet."""
        from ssvq.io.export.spreadsheets import to_csv

        return to_csv(self.groups(detail))

    def grouping(self, detail: int = 0, progress: Progress = no_progress) -> Grouping:
        """Return the groups with what their members have in common, finding them if need be.

        Parameters
        ----------
        detail, progress
            As for `groups`.

        Returns
        -------
        Grouping
            Its `table()` has a row for each group. `summary(number)` gives one group's `ids`,
            `representative`, and commonest `names`, `taxa`, `labels` and `hints`.
        """
        from ssvq.curation.groups.grouping import Grouping, checked

        detail = checked(detail)
        while (clusters := self._current(Clusters, view := self.snapshot())) is None:
            self.find_groups(progress)
        last = self._kept.get("grouping")
        if not (last and last.view is view and last.detail == detail):
            last = self._kept["grouping"] = Grouping(view, clusters, detail)
        return last

    def splits(self, detail: int = 0) -> list[Split]:
        """List the classes whose members fall into distinct groups, the most divided first.

        Parameters
        ----------
        detail
            As for `groups`.

        Returns
        -------
        list of Split
            Each has the class's `label`, the numbers of its `groups`, and its `members` in each.
            A group counts if it holds five of the labelled and called members, and a tenth.
        """
        return self.grouping(detail).splits

    def find_groups(self, progress: Progress = no_progress) -> None:
        """Find the groups and keep them, unless that is done."""
        from ssvq.curation.groups.arranging import arrange

        arrange(self._trainer, self.compute, progress, draw=False)

    def has_groups(self) -> bool:
        """Tell whether the groups have been found for today's records and scoring."""
        return self._current(Clusters, self.snapshot()) is not None

    def draw_map(self, progress: Progress = no_progress) -> None:
        """Place the records on the map, and find their groups, unless that is done."""
        from ssvq.curation.groups.arranging import arrange

        arrange(self._trainer, self.compute, progress, draw=True)

    def layout(self) -> MapPoints | None:
        """Return the map's points, if they have been placed for today's records and scoring."""
        return self._current(MapPoints, self.snapshot())

    def map_view(self, progress: Progress = no_progress) -> MapView:
        """Return the map with today's labels and predictions, drawing it if need be."""
        from ssvq.curation.evidence.map import MapView

        while True:
            grouping = self.grouping(progress=progress)
            if layout := self._current(MapPoints, grouping.view):
                return MapView(layout, grouping)
            self.draw_map(progress)

    def map_svg(self, level: int | None = None, progress: Progress = no_progress) -> str:
        """Draw the map as a figure, coloured by the labels and the newest model's calls.

        Parameters
        ----------
        level
            In a hierarchy, the level to colour by, from 1 at the top. By default, whole classes.
        progress
            As for `groups`.

        Returns
        -------
        str
            An SVG document.
        """
        from ssvq.figures.map import map_svg

        shown = self.map_view(progress)
        colouring = shown.by_class(level)
        return map_svg(shown.points, colouring.values, colouring.colours)

    def _current(self, kind: type[Made], view: Snapshot) -> Made | None:
        made = self._keep(kind, lambda: WatchedFile(self._cache / kind.FILE, kind.load)).get()
        return made if made and made.fingerprint == view.settings.comparison else None
