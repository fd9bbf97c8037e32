"""The trained model, as a file that can be deleted and rebuilt."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from ssvq.core import Fit, Floats, Indices, Neighbours, Prototypes
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.core.fit import Experience, Rule, SparseRows

CANDIDATES = 3
"""How many classes are shown for a record."""
RESULT_FILE = "result.npz"


@dataclass(frozen=True)
class Result:
    """A fit, and what ties its rows and classes to a project's records and labels."""

    revision: int
    fingerprint: str
    classes: list[str]
    """Those that people have labelled, then those that only hints name, then inner levels."""
    positions: Indices
    """(n,) each row's place among the project's records."""
    y: Indices
    """(n,) people's labels, as they were learnt from."""
    fit: Fit
    members: Indices
    """For each candidate, the row of a labelled member, the nearest if that is known; or -1."""
    member_distances: Floats
    """Infinite where they are not known."""
    neighbours: Neighbours
    changes: list[tuple[str, str, str]]
    """ID, old and new call (empty for none), from the last change of records or settings."""
    geometry: str
    """The key of the saved geometry that the model was trained in."""
    learnt_columns: bool
    """Whether the dissimilarities were weighted by alignment column."""
    records_stamp: str = ""
    checksum: str = ""
    """The log's at `revision`. These two tell whether a database is the one that was learnt."""

    @property
    def candidates(self) -> Indices:
        """(n, 3) the classes that are shown for each record, best first; padded with -1."""
        return self.fit.candidates[:, :CANDIDATES]


_PARTS: dict[str, type] = {
    "fit": Fit,
    "prototypes": Prototypes,
    "rule": Rule,
    "experience": Experience,
    "coefficients": SparseRows,
    "mixtures": SparseRows,
    "neighbours": Neighbours,
}
"""The fields that hold further fields."""


def save_result(path: Path, result: Result) -> None:
    """Write a result: its arrays under dotted names, and all else as one JSON text."""
    flat = _flattened(result, "")
    arrays = {name: value for name, value in flat.items() if isinstance(value, np.ndarray)}
    facts = json.dumps({name: flat[name] for name in flat.keys() - arrays.keys()})
    save_arrays(path, facts=np.frombuffer(facts.encode(), np.uint8), **arrays)


def load_result(path: Path) -> Result | None:
    """Read a result; None if it is absent, damaged, or from a release with other fields."""
    saved = read_arrays(path) or {}
    try:
        return _rebuilt(Result, saved | json.loads(saved["facts"].tobytes()), "")
    except KeyError:
        return None


def _names(kind: Any) -> list[str]:
    return list(kind._fields) if issubclass(kind, tuple) else [each.name for each in fields(kind)]


def _flattened(value: object, prefix: str) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name in _names(type(value)):
        part = getattr(value, name)
        nested = name in _PARTS and part is not None
        flat |= _flattened(part, f"{prefix}{name}.") if nested else {prefix + name: part}
    return flat


def _rebuilt(kind: type, flat: dict[str, Any], prefix: str) -> Any:
    def part(name: str) -> Any:
        if name in _PARTS and prefix + name not in flat:
            return _rebuilt(_PARTS[name], flat, f"{prefix}{name}.")
        return flat[prefix + name]

    return kind(**{name: part(name) for name in _names(kind)})
