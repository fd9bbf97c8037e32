"""What a curator loads, and how it is to be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from numbers import Real
from os import PathLike, fspath
from typing import Any, Literal

from numpy.typing import NDArray

from ssvq.core.arguments import require_type

Kind = Literal["protein", "nucleotide", "chromosome", "string", "matrix"]


@dataclass(frozen=True, slots=True)
class Record:
    """One sequence, or one row of given proximities, with what its file said about it."""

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
    """Records of one kind, in the order in which they were loaded."""

    kind: Kind
    items: list[Record]
    given: GivenProximity | None = None
    """Present exactly when the kind is `matrix`."""


@dataclass(frozen=True)
class Scoring:
    """How sequences are compared. None stands for the default of the records' kind.

    Parameters
    ----------
    matrix : str, optional
        The substitution matrix, by the name that BLAST gives it.
    gap_open, gap_extend : int, optional
        A gap of length k costs ``gap_open + (k - 1) * gap_extend``. MEGABLAST also takes halves.
    both_strands : bool, optional
        For nucleotides, take the better of the two strands. This is the default, except for the
        raw scores of `pair_matrix`.
    steps : bool
        For chromosomes, compare the step symbols and not the banding profile.
    search : {"auto", "exact", "neighbours"}
        Score every pair, or only those that a prefilter proposes. "auto" chooses by size.
    language_model : str, optional
        For proteins, "esm2-35m", "esm2-150m" or a folder: its similarity is added to the
        alignment's evidence.

    Raises
    ------
    InputError
        If a field has the wrong type.
    """

    matrix: str | None = None
    gap_open: float | None = None
    gap_extend: float | None = None
    both_strands: bool | None = None
    steps: bool = False
    search: Literal["auto", "exact", "neighbours"] = "auto"
    language_model: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.language_model, PathLike):
            object.__setattr__(self, "language_model", fspath(self.language_model))
        for name in ("matrix", "language_model"):
            require_type(name, getattr(self, name), str, "text", optional=True)
        for name in ("gap_open", "gap_extend"):
            require_type(name, getattr(self, name), Real, "a number", optional=True)
        require_type("both_strands", self.both_strands, bool, "True or False", optional=True)
        require_type("steps", self.steps, bool, "True or False")
        require_type("search", self.search, str, "text")


def canonical_order(items: Sequence[Record]) -> list[int]:
    """Order the records by a hash of their content, so that input order affects no result."""
    keys = [(blake2b((r.sequence or r.id).encode(), digest_size=8).digest(), r.id) for r in items]
    return sorted(range(len(items)), key=keys.__getitem__)
