"""The trained model, as a file that can be deleted and rebuilt."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ssvq.core import Fit, Floats, Indices, Neighbours, Prototypes
from ssvq.core.arrays import read_arrays, save_arrays

CANDIDATES = 3
RESULT_FILE = "result.npz"


@dataclass(frozen=True)
class Result:
    """A fit, and what ties its rows and classes to a project's records and labels."""

    revision: int
    fingerprint: str
    classes: list[str]
    positions: Indices
    """(n,) each row's place among the project's records."""
    y: Indices
    """(n,) the labels that were learnt from."""
    fit: Fit
    members: Indices
    """For each candidate, the row of its nearest labelled member; or -1."""
    member_distances: Floats
    neighbours: Neighbours
    changes: list[tuple[str, str, str]]
    """ID, old and new best guess, from the last time that records or settings changed."""
    records_stamp: str = ""
    checksum: str = ""
    """The log's at `revision`. These two tell whether a database is the one that was learnt."""

    @property
    def candidates(self) -> Indices:
        """(n, up to 3) the classes that are shown for each record, best first."""
        return self.fit.candidates[:, :CANDIDATES]


def save_result(path: Path, result: Result) -> None:
    facts = {name: getattr(result, name) for name in _FACTS}
    save_arrays(
        path,
        facts=np.frombuffer(json.dumps(facts).encode(), np.uint8),
        **{name: getattr(result, name) for name in _RESULT_ARRAYS},
        **{name: getattr(result.fit, name) for name in _FIT_ARRAYS},
        **vars(result.fit.prototypes),
        **result.neighbours._asdict(),
    )


def load_result(path: Path) -> Result | None:
    saved = read_arrays(path) or {}
    try:
        prototypes = Prototypes(**{name: saved[name] for name in Prototypes.__annotations__})
        return Result(
            fit=Fit(prototypes=prototypes, **{name: saved[name] for name in _FIT_ARRAYS}),
            neighbours=Neighbours(saved["indices"], saved["distances"]),
            **{name: saved[name] for name in _RESULT_ARRAYS},
            **json.loads(saved["facts"].tobytes()),
        )
    except (KeyError, TypeError):  # absent, damaged, or from a release with other fields
        return None


_FACTS = ("revision", "fingerprint", "classes", "changes", "records_stamp", "checksum")
_RESULT_ARRAYS = ("positions", "y", "members", "member_distances")
_FIT_ARRAYS = [name for name in Fit.__annotations__ if name != "prototypes"]
