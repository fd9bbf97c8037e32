"""The map's points, as a file that can be deleted and rebuilt."""

from dataclasses import dataclass
from pathlib import Path

from ssvq.core import Floats, Indices
from ssvq.core.arrays import read_arrays, save_arrays

LAYOUT_FILE = "map.npz"


@dataclass(frozen=True)
class Layout:
    """The map: a point for each record."""

    fingerprint: str
    positions: Indices
    points: Floats


def save_layout(path: Path, layout: Layout) -> None:
    save_arrays(path, **vars(layout))


def load_layout(path: Path) -> Layout | None:
    saved = read_arrays(path) or {}
    if saved.keys() != Layout.__annotations__.keys():
        return None
    return Layout(saved["fingerprint"].item(), saved["positions"], saved["points"])
