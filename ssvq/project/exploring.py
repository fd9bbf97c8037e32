"""Looking at records: evidence, groups, exemplars and the map."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ssvq.core import Progress, no_progress
from ssvq.curation.watcher import WatchedFile
from ssvq.store.map import LAYOUT_FILE, Layout, load_layout

if TYPE_CHECKING:
    pass
from ssvq.project.base import ProjectBase


class ExploringMethods(ProjectBase):
    """Looking at records: evidence, groups, exemplars and the map."""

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
