"""Sequences as one array of integer codes, which is all that the engines see."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, Kind, Scoring
from ssvq.proximity.alignment.scoring import (
    EDIT_COSTS,
    EditCosts,
    Substitution,
    code_points,
    resolve,
    reverse_complement,
    steps,
    substitution,
)

Row = NDArray[np.int32]
"""(depth, 2, lanes): H and F of a local alignment, query letter j at [j % depth, :, j // depth]."""
Sweep = Callable[[Row, Indices], tuple[Row, int]]
"""From a row and the target's next codes, to the row after them and the best score on the way."""


@dataclass(frozen=True, eq=False)
class Encoded:
    """Sequences with their resolved scoring. Picklable, so it can travel to a cluster."""

    kind: Kind
    scoring: Scoring
    letters: int
    """Codes run from 0 to letters - 1."""
    codes: NDArray[np.integer]
    """uint8 places in the matrix's alphabet; int32 levels or symbols for edit distances."""
    offsets: NDArray[np.int64]
    """(n + 1,): sequence i is codes[offsets[i]:offsets[i + 1]]."""
    screened: bool = True
    """With both strands, the second is aligned only where a quick test finds it promising."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> NDArray[np.integer]:
        return self.codes[self.offsets[index] : self.offsets[index + 1]]

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """The number of letters in each sequence."""
        return np.diff(self.offsets)

    @property
    def arrays(self) -> tuple[NDArray[np.integer], NDArray[np.int64]]:
        """Codes and offsets, always with the same flags, since numba compiles anew for each."""
        return np.require(self.codes, None, ["C", "W"]), np.require(self.offsets, None, ["C", "W"])

    @property
    def edit(self) -> EditCosts | None:
        """None for proteins and nucleotides, which are aligned locally."""
        return EDIT_COSTS.get(self.kind)

    @property
    def matrix(self) -> Substitution:
        """The substitution matrix, for proteins and nucleotides."""
        return substitution(self.scoring.matrix)

    @property
    def gaps(self) -> tuple[int, int]:
        """The costs of opening and of extending a gap, on the scale of `matrix.scores`."""
        if self.edit:
            return 0, 0
        costs = self.scoring.gap_open or 0, self.scoring.gap_extend or 0
        return round(costs[0] * self.matrix.scale), round(costs[1] * self.matrix.scale)

    @cached_property
    def stranded(self) -> "Encoded":
        """These n sequences and then their n reverse complements, to be scored as they stand."""
        complement = self.matrix.encode(reverse_complement(self.matrix.alphabet)[::-1])
        backwards = replace(
            self, codes=complement[self.codes[::-1]], offsets=_offsets(self.lengths[::-1])
        ).take(np.arange(len(self))[::-1])
        return replace(
            self,
            scoring=replace(self.scoring, both_strands=False),
            codes=np.concatenate([self.codes, backwards.codes]),
            offsets=_offsets(np.tile(self.lengths, 2)),
        )

    @property
    def reversed(self) -> "Encoded":
        """The reverse complements alone."""
        return replace(
            self.stranded, codes=self.stranded.codes[len(self.codes) :], offsets=self.offsets
        )

    def take(self, indices: Indices) -> "Encoded":
        """Return these sequences alone, in this order."""
        lengths, starts = self.lengths[indices], self.offsets[indices]
        # Sequences that follow one another are copied as one.
        first = np.flatnonzero(np.diff(indices, prepend=-2) != 1)
        stops = (starts + lengths)[np.append(first[1:], len(indices))[: len(first)] - 1]
        parts = (
            self.codes[a:b] for a, b in zip(starts[first].tolist(), stops.tolist(), strict=True)
        )
        return replace(
            self, codes=np.concatenate([self.codes[:0], *parts]), offsets=_offsets(lengths)
        )


def encode(sequences: Sequence[str], kind: Kind, scoring: Scoring) -> Encoded:
    """Turn sequences into codes."""
    scoring = resolve(kind, scoring)
    lengths = np.array([len(sequence) for sequence in sequences], np.int64)
    offsets, text = _offsets(lengths), "".join(sequences)
    if kind not in EDIT_COSTS:
        matrix = substitution(scoring.matrix)
        return Encoded(kind, scoring, len(matrix.alphabet), matrix.encode(text), offsets)
    values: Indices
    if kind == "string":
        values = np.unique(code_points(text), return_inverse=True)[1]
    elif scoring.steps:
        values = steps(text)
    else:
        running = np.cumsum(np.append(0, steps(text)))
        values = running[1:] - np.repeat(running[offsets[:-1]], lengths)
    codes = (values - values.min(initial=0)).astype(np.int32)
    return Encoded(kind, scoring, int(codes.max(initial=0)) + 1, codes, offsets)


def _offsets(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.append(0, np.cumsum(lengths)).astype(np.int64)
