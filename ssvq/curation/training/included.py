"""The records that a model is trained on, with all the work on them that needs no labels."""

from functools import cached_property
from pathlib import Path
from zlib import crc32

import numpy as np

from ssvq.core import Indices, Neighbours, Progress, Proximity, Records, no_progress
from ssvq.curation.columns.model import ColumnModel
from ssvq.curation.homology import homology_of
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.training import geometries
from ssvq.curation.training.geometries import geometry_key
from ssvq.learn.guided.constants import Constants
from ssvq.learn.guided.geometry import RANK, Geometry, embed
from ssvq.learn.train import Space
from ssvq.proximity import Compute


class Included:
    """A project's comparable records, less the excluded ones, in the order that learners see."""

    def __init__(
        self,
        view: Snapshot,
        positions: Indices,
        proximity: Proximity,
        cache: Path,
        compute: Compute,
    ) -> None:
        self.positions, self.proximity, self.cache = positions, proximity, cache
        self.progress: Progress = no_progress
        self._settings, self._compute, items = view.settings, compute, view.records.items
        self._records = Records(view.settings.kind, [items[at] for at in positions.tolist()])
        self._compared = [items[at].sequence for at in view.records.comparable]
        self.ids = [record.id for record in self._records.items]
        self.sequences = [record.sequence for record in self._records.items]
        self.columns = ColumnModel(self.sequences, view.settings.kind, proximity, cache, compute)
        self._reweighted: Space | None = None

    @cached_property
    def space(self) -> Space:
        """The records under their usual dissimilarities."""
        homology = homology_of(
            self._records,
            self._settings.scoring,
            self.proximity,
            self.cache,
            self._compute,
            lambda stage, done: self.progress(stage, done),
            compared=self._compared,
        )
        return Space(self.proximity, homology, embed=self._saved_geometry)

    def space_for(self, y: Indices) -> Space:
        """Return the space in which to learn these labels: with learnt columns, if they help."""
        proximity = self.columns.proximity(y, self.progress)
        if proximity is self.proximity:
            return self.space
        if self._reweighted is None or self._reweighted.proximity is not proximity:
            self._reweighted = self.space.over(proximity)
        return self._reweighted

    def drop_other_geometries(self, key: str) -> None:
        """Delete saved geometries, other than this one and that of the usual dissimilarities."""
        geometries.drop_others(self.cache, key, geometry_key(self.space.neighbours))

    def _saved_geometry(
        self, near: Neighbours, constants: Constants, rank: int, threads: int, progress: Progress
    ) -> Geometry:
        """Load the geometry, or else make and save it. A large set's carries over small changes."""
        if rank != RANK:
            return embed(near, constants, rank, threads, progress)
        if found := geometries.load_geometry(self.cache, key := geometry_key(near)):
            return found
        pairs = zip(self.ids, self.sequences, strict=True)
        records = np.array([crc32(a.encode()) << 32 | crc32(b.encode()) for a, b in pairs], "u8")
        searched = not self.proximity.all_pairs and self._settings.kind != "matrix"
        scoring = repr(self._settings.scoring) if near is self.space.neighbours else ""
        carried = (
            searched and scoring and geometries.carried_over(self.cache, records, scoring, near)
        )
        found, changed = carried or (embed(near, constants, rank, threads, progress), 0)
        geometries.save_geometry(self.cache, key, found, records, scoring, changed)
        return found
