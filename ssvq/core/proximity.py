"""All that a learner may know about the records."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ssvq.core.progress import Progress, no_progress

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


class Neighbours(NamedTuple):
    """Each record's nearest others, nearest first, ties by index; both (n, k).

    A missing edge has index -1 and distance inf, and comes last.
    """

    indices: Indices
    distances: Floats


class Proximity(Protocol):
    """Symmetric, finite, non-negative dissimilarities with a zero diagonal; not always metric.

    Without `all_pairs`, rely on `neighbours`. A column of a `block` may then cost n alignments,
    or hold a stand-in beyond every known value for the pairs that a user's file lacks.
    """

    @property
    def all_pairs(self) -> bool:
        """Whether every pair's value is at hand, so that any block is cheap and true."""
        ...

    def __len__(self) -> int: ...

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""
        ...

    def neighbours(self, k: int) -> Neighbours:
        """Return each record's k nearest others."""
        ...

    def subset(self, kept: Indices, progress: Progress = no_progress) -> "Proximity":
        """Return the proximity of these records, in this order, with neighbours among them."""
        ...
