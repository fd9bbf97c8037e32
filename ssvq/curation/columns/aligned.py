"""A group's profile and its members' aligned residues, made when first needed and kept on disk."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyhmmer import plan7

from ssvq.core import Mask, Progress
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.learn.columns.residues import OTHER, Codes, encode
from ssvq.profiles import Profile, build_profile
from ssvq.proximity import Compute
from ssvq.proximity.cache.files import digest
from ssvq.proximity.workers.pool import map_tiles

STAGE = "Aligning a family to learn its columns"
SEEDS = 100
LEAST_COVERAGE = 0.6
"""A record that fills fewer of the profile's columns is a fragment, or of another family."""
_TILE = 64
_UNSAVED_ROWS = 20


def fills_profile(codes: Codes) -> Mask:
    """Mark the aligned rows that count as members of the profile's family."""
    return (codes != OTHER).mean(axis=1) >= LEAST_COVERAGE


def read_profile(data: NDArray[np.uint8]) -> Profile:
    """Read a profile from `AlignedGroup.stored`."""
    with plan7.HMMFile(io.BytesIO(data.tobytes())) as file:
        hmm = next(file)
    return Profile("protein", hmm)


class AlignedGroup:
    """Aligns proteins to the profile of a group. No label has a part in it."""

    def __init__(self, sequences: Sequence[str], folder: Path | None) -> None:
        seeds = sorted(set(sequences), key=digest)[:SEEDS]
        name = digest(" ".join(seeds)).hex()[:16]
        self.path = folder and folder / f"aligned-{name}.npz"
        self._rows: dict[bytes, Codes] = {}
        if saved := self.path and read_arrays(self.path):
            self.profile = read_profile(saved["profile"])
            self._rows = dict(zip(map(bytes, saved["keys"]), saved["codes"], strict=True))
        else:
            self.profile = build_profile(seeds, "protein", limit=SEEDS)
        self._saved = len(self._rows)

    @property
    def stored(self) -> NDArray[np.uint8]:
        """The profile in HMMER's binary format, which loses nothing."""
        self.profile.hmm.write(out := io.BytesIO(), binary=True)
        return np.frombuffer(out.getvalue(), np.uint8)

    def codes(self, sequences: Sequence[str], compute: Compute, progress: Progress) -> Codes:
        """Return the aligned rows of some of the group's proteins."""
        keys = [digest(sequence) for sequence in sequences]
        lacking = [pair for pair in zip(keys, sequences, strict=True) if pair[0] not in self._rows]
        tiles = [dict(lacking[at : at + _TILE]) for at in range(0, len(lacking), _TILE)]
        jobs = ((list(tile.values()),) for tile in tiles)
        try:
            found = map_tiles(self.align, jobs, replace(compute, scheduler=None))
            for done, (number, rows) in enumerate(found, 1):
                self._rows.update(zip(tiles[number], rows, strict=True))
                progress(STAGE, done / len(tiles))
        finally:
            if len(self._rows) >= self._saved + _UNSAVED_ROWS:
                self._save()
        return np.array([self._rows[key] for key in keys])

    def align(self, sequences: Sequence[str]) -> Codes:
        """Return the aligned rows of any proteins, and keep nothing."""
        return encode(self.profile.align(sequences).residues)

    def _save(self) -> None:
        if self.path:
            save_arrays(
                self.path,
                profile=self.stored,
                keys=np.frombuffer(b"".join(self._rows), np.uint8).reshape(len(self._rows), -1),
                codes=np.array(list(self._rows.values())),
            )
        self._saved = len(self._rows)
