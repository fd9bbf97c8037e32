"""Sequences aligned to the columns of one profile."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, Mask

GAP = ord("-")


@dataclass(frozen=True)
class Alignment:
    """Where each of n sequences lies in the m columns of a profile."""

    sequences: list[str]
    """As aligned: a nucleotide sequence from the other strand is reverse-complemented."""
    places: NDArray[np.int32]
    """(n, m) the 0-based place in its sequence of each column's residue; -1 for a gap."""
    reverse: Mask
    """(n,) True where the sequence was reverse-complemented."""

    @cached_property
    def residues(self) -> NDArray[np.uint8]:
        """(n, m) the ASCII code in each column; `GAP` where there is none."""
        residues = np.empty(self.places.shape, np.uint8)
        for row, sequence in enumerate(self.sequences):
            residues[row] = np.frombuffer(f"{sequence}-".encode(), np.uint8)[self.places[row]]
        return residues

    @property
    def rows(self) -> list[str]:
        """Each sequence in the profile's columns alone, without its insertions."""
        return [row.tobytes().decode() for row in self.residues]

    @property
    def spans(self) -> Indices:
        """(n, 2) the aligned part of each sequence, 0-based and half open."""
        stops = self.places.max(axis=1) + 1
        return np.c_[np.where(self.places < 0, stops[:, None], self.places).min(axis=1), stops]

    def take(self, rows: Sequence[int] | Indices) -> "Alignment":
        """Return the alignment of some of the sequences."""
        rows = np.asarray(rows, int)
        return Alignment([self.sequences[r] for r in rows], self.places[rows], self.reverse[rows])

    def with_insertions(self, flanks: bool = False) -> list[str]:
        """Return rows of equal length in which residues between columns are in lower case.

        Parameters
        ----------
        flanks
            Whether to keep the residues before the first aligned column and after the last.
        """
        count, columns = self.places.shape
        # room[c] is the longest insertion before column c; the last entry is for the end.
        room = np.zeros(columns + 1, int)
        layouts = [self._layout(row, flanks) for row in range(count)]
        for _, slots, _ in layouts:
            room = np.maximum(room, np.bincount(slots, minlength=columns + 1))
        ends = np.cumsum(room) + np.arange(columns + 1)
        rows = []
        for residues, (letters, slots, offsets) in zip(self.residues, layouts, strict=True):
            row = np.full(ends[-1], GAP, np.uint8)
            row[ends[:-1]] = residues
            # The leading flank is pushed against the first column; all else to the left.
            taken = np.where(slots == 0, np.count_nonzero(slots == 0), room[slots])
            row[ends[slots] - taken + offsets] = letters
            rows.append(row.tobytes().decode())
        return rows

    def _layout(self, row: int, flanks: bool) -> tuple[NDArray[np.uint8], Indices, Indices]:
        """Return a row's inserted letters, the column that each precedes, and its rank there."""
        letters = np.frombuffer(self.sequences[row].lower().encode(), np.uint8)
        columns = np.flatnonzero(self.places[row] >= 0)
        places = self.places[row, columns]
        inserted = np.setdiff1d(np.arange(len(letters)), places, assume_unique=True)
        before = np.searchsorted(places, inserted)
        if not flanks:
            inside = (before > 0) & (before < len(places))
            inserted, before = inserted[inside], before[inside]
        slots = np.r_[0, columns[:-1] + 1, self.places.shape[1]][before]
        return letters[inserted], slots, inserted - np.r_[0, places + 1][before]
