"""What a curator loads, and how it is to be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal

from numpy.typing import NDArray

Kind = Literal["protein", "nucleotide", "chromosome", "string", "matrix"]


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    description: str = ""
    """The header after the ID."""
    sequence: str = ""
    """What is compared. Proteins and nucleotides: A to Z and inner `*` only."""
    original: str = ""
    """The letters as given, for exports."""
    extra: dict[str, str] = field(default_factory=dict)
    set_aside: str = ""
    """Why the record cannot be compared. It still has its row in every export."""


@dataclass(frozen=True)
class GivenProximity:
    """A user's own proximities, in the order of the records."""

    form: Literal["square", "hits", "vectors"]
    values: NDArray[Any]
    """square: (n, n), symmetric, NaN where missing. hits: (m,). vectors: (n, features)."""
    pairs: NDArray[Any] | None = None
    """hits: (m, 2) record numbers, i <= j, each pair once. Self hits may be absent."""
    similarity: bool = False


@dataclass(frozen=True)
class Records:
    kind: Kind
    items: list[Record]
    given: GivenProximity | None = None
    """Present exactly when the kind is `matrix`."""


@dataclass(frozen=True)
class Scoring:
    """How sequences are compared. None stands for the default of the kind.

    A gap of length k costs `gap_open + (k - 1) * gap_extend`.
    """

    matrix: str | None = None
    gap_open: int | None = None
    gap_extend: int | None = None
    both_strands: bool = False
    """Nucleotides: take the better of the two strands."""
    steps: bool = False
    """Chromosomes: compare the step symbols, not the profile."""
    search: Literal["auto", "exact", "neighbours"] = "auto"
    """Score every pair, or only those that a prefilter proposes."""
    language_model: str | None = None
    """Proteins: `esm2-35m`, `esm2-150m` or a folder, to add its similarity to the alignment's."""


def canonical_order(items: Sequence[Record]) -> list[int]:
    """A shuffle fixed by content, so that no result depends on the order of the input."""
    keys = [(blake2b((r.sequence or r.id).encode(), digest_size=8).digest(), r.id) for r in items]
    return sorted(range(len(items)), key=keys.__getitem__)
