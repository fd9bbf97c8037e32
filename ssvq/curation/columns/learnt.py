"""The columns that the newest model uses, kept beside it so that they can be shown."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ssvq.core import Floats, Indices
from ssvq.core.arrays import read_arrays, save_arrays

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ssvq.store.results import Result

FILE = "columns/learnt.npz"


class LearntColumns(NamedTuple):
    """One family's columns. Its members are rows of the model."""

    members: Indices
    profile: NDArray[np.uint8]
    """The profile, as `AlignedGroup.stored` gives it."""
    relevance: Floats
    """For each of the profile's columns; they sum to 1."""
    share: Floats
    """The weight of the learnt columns in the family's distances."""


def save_learnt(cache: Path, result: Result, families: Sequence[LearntColumns]) -> None:
    """Keep the families that a result was trained on."""
    arrays = {
        f"{name}{number}": value
        for number, family in enumerate(families)
        for name, value in family._asdict().items()
    }
    if arrays:
        save_arrays(cache / FILE, stamp=_stamp(result), count=len(families), **arrays)
    else:
        (cache / FILE).unlink(missing_ok=True)


def load_learnt(cache: Path, result: Result) -> list[LearntColumns]:
    """Return the families that a result was trained on, wider ones first."""
    saved = read_arrays(cache / FILE)
    if not saved or saved["stamp"] != _stamp(result):
        return []
    return [
        LearntColumns(*(saved[f"{name}{n}"] for name in LearntColumns._fields))
        for n in range(saved["count"])
    ]


def methods_sentence(families: int) -> str:
    """Describe the learnt columns of so many families, for a methods paragraph."""
    return bool(families) * (
        f"In {families} protein {'family' if families == 1 else 'families'}, records were aligned "
        "to a profile HMM with PyHMMER (Larralde and Zeller 2023) and compared by alignment "
        "columns whose relevances were learnt from the labels (after Hammer and Villmann 2002; "
        "Goldberger et al. 2004), with a weight set by five-fold cross-validation."
    )


def _stamp(result: Result) -> str:
    return f"{result.revision} {result.fingerprint}"
