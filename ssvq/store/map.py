"""The map's points and the groups, as files that can be deleted and rebuilt."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import ClassVar, Self

from ssvq.core import Floats, Indices
from ssvq.core.arrays import read_arrays, save_arrays


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Something that follows from the comparison alone, and needs no labels."""

    FILE: ClassVar[str]

    fingerprint: str
    """Names the records and the scoring that it was made from."""
    positions: Indices
    """(n,) each row's place among the project's records."""

    def save(self, cache: Path) -> None:
        """Write it into a project's cache folder."""
        save_arrays(cache / self.FILE, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """Read it from a file. None if that is absent, damaged or from another release."""
        saved = read_arrays(path) or {}
        if saved.keys() != {field.name for field in fields(cls)}:
            return None
        return cls(**saved | {"fingerprint": saved["fingerprint"].item()})


@dataclass(frozen=True, eq=False)
class MapPoints(Arrangement):
    """The map: a point for each record."""

    FILE = "map.npz"

    points: Floats
    """(n, 2) places within the unit circle."""


@dataclass(frozen=True, eq=False)
class Clusters(Arrangement):
    """The records' groups, at every level of detail."""

    FILE = "groups.npz"

    levels: Indices
    """(levels, n) each record's group, coarsest level first. 0 is the largest group."""
    relatives: Indices
    """(n,) how many records list each among their related neighbours."""
    nearest: Indices
    """(n, k) each record's nearest rows, or -1. A model has none for the records it leaves out."""
    distances: Floats
