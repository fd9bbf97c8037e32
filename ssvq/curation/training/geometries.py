"""The default model's geometries, kept in the project's cache folder."""

from pathlib import Path
from zlib import crc32

import numpy as np

from ssvq import __version__
from ssvq.core import Indices, Neighbours
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.learn.guided.geometry import Geometry

MOST_CARRIED = 0.05
"""The share of the records that may come or go before a large set is embedded again."""


def geometry_key(neighbours: Neighbours) -> str:
    """Name the geometry that this release makes from these neighbours."""
    sums = (f"{crc32(np.ascontiguousarray(part).data):08x}" for part in neighbours)
    return "-".join([__version__, *sums])


def load_geometry(cache: Path, key: str) -> Geometry | None:
    """Read a saved geometry; None if it is gone or damaged."""
    return _read(_file(cache, key))


def save_geometry(
    cache: Path, key: str, geometry: Geometry, records: Indices, scoring: str, changed: int
) -> None:
    """Write a geometry, with its records' checksums and how many changed since it was embedded."""
    arrays = {"unit": geometry.unit, "values": geometry.values, "vectors": geometry.vectors}
    save_arrays(_file(cache, key), records=records, scoring=scoring, changed=changed, **arrays)


def carried_over(
    cache: Path, records: Indices, scoring: str, neighbours: Neighbours
) -> tuple[Geometry, int] | None:
    """Adapt a saved geometry of nearly the same records. Return it, and how many have changed."""
    for file in sorted(cache.glob(f"geometry-{__version__}-*.npz")):
        saved = read_arrays(file, "records", "scoring", "changed")
        if not saved or saved["scoring"] != scoring:
            continue
        old, order = saved["records"], np.argsort(saved["records"])
        rows = order[np.searchsorted(old, records, sorter=order).clip(max=len(old) - 1)]
        rows = np.where(old[rows] == records, rows, -1)
        changed = int(saved["changed"] + len(old) + len(records) - 2 * (rows >= 0).sum())
        if changed <= MOST_CARRIED * len(records) and (geometry := _read(file)):
            return geometry.carried(rows, neighbours), changed
    return None


def drop_others(cache: Path, *keys: str) -> None:
    """Delete the saved geometries that have none of these keys."""
    for file in set(cache.glob("geometry-*.npz")) - {_file(cache, key) for key in keys}:
        file.unlink(missing_ok=True)


def _read(file: Path) -> Geometry | None:
    saved = read_arrays(file, "unit", "values", "vectors")
    return Geometry(float(saved["unit"]), saved["values"], saved["vectors"]) if saved else None


def _file(cache: Path, key: str) -> Path:
    return cache / f"geometry-{key}.npz"
