"""The records that a model is trained on, with all the work on them that needs no labels."""

from functools import cached_property
from pathlib import Path
from zlib import crc32

import numpy as np

from ssvq import __version__
from ssvq.core import Indices, Neighbours, Progress, Proximity, Records, no_progress
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.curation.columns.model import ColumnModel
from ssvq.curation.homology import homology_of
from ssvq.curation.snapshot import Snapshot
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
        kept = {_file(self.cache, name) for name in (key, geometry_key(self.space.neighbours))}
        for file in set(self.cache.glob("geometry-*.npz")) - kept:
            file.unlink(missing_ok=True)

    def _saved_geometry(
        self, near: Neighbours, constants: Constants, rank: int, threads: int, progress: Progress
    ) -> Geometry:
        if rank != RANK:
            return embed(near, constants, rank, threads, progress)
        key = geometry_key(near)
        if (found := load_geometry(self.cache, key)) is None:
            found = embed(near, constants, rank, threads, progress)
            arrays = {"unit": found.unit, "values": found.values, "vectors": found.vectors}
            save_arrays(_file(self.cache, key), **arrays)
        return found


def geometry_key(neighbours: Neighbours) -> str:
    """Name the geometry that this release makes from these neighbours."""
    sums = (f"{crc32(np.ascontiguousarray(part).data):08x}" for part in neighbours)
    return "-".join([__version__, *sums])


def load_geometry(cache: Path, key: str) -> Geometry | None:
    """Read a saved geometry; None if it is gone or damaged."""
    saved = read_arrays(_file(cache, key), "unit", "values", "vectors")
    return Geometry(float(saved["unit"]), saved["values"], saved["vectors"]) if saved else None


def _file(cache: Path, key: str) -> Path:
    return cache / f"geometry-{key}.npz"
