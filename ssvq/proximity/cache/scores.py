"""The score cache: a folder of files to which finished work is added as it comes.

A file names its sequences by their digests. It therefore serves any set that shares some of them,
and losing it loses only its own pairs.
"""

import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.proximity.cache.files import numbers_of

SAVE_SECONDS = 2.0
FILE_SCORES = 4_000_000
"""Scores are written when this many are waiting, or after `SAVE_SECONDS`."""
SPARE_FILES = 4
SPARE_SHARE, SPARE_SCORES = 0.25, 100_000
"""A folder is rewritten when it holds more files, or more useless scores, than these allow."""


class Scores(NamedTuple):
    """Scores of pairs of sequences: a list, or a block of each `first` with each `second`."""

    first: Indices
    second: Indices
    values: NDArray[np.integer]
    """One for each listed pair; or (len(first), len(second)) for a block."""

    def renumbered(self, numbers: Indices) -> "Scores":
        """Give the sequences new numbers, and drop those whose number is -1."""
        first, second = numbers[self.first], numbers[self.second]
        rows, cols = first >= 0, second >= 0
        if rows.all() and cols.all():
            return Scores(first, second, self.values)
        if self.values.ndim == 2:
            return Scores(first[rows], second[cols], self.values[rows][:, cols])
        both = rows & cols
        return Scores(first[both], second[both], self.values[both])


def joined(lists: Iterable[Scores]) -> Scores:
    """Join lists of scored pairs into one."""
    return Scores(*map(np.concatenate, zip(np.zeros((3, 0), np.int32), *lists, strict=True)))


class ScoreCache:
    """The saved scores among sequences with these keys. With no folder, nothing is kept.

    Use it in a `with` block while adding, so that work is saved however the block ends.
    """

    def __init__(self, folder: Path | None, keys: NDArray[np.bytes_]) -> None:
        self._folder, self._keys = folder, keys
        self._files: dict[Path, float] = {}
        """How many scores each file that was read or written holds; inf if it is damaged."""
        self._waiting: list[Scores] = []
        self._count, self._saved_at = 0, time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._save()

    def read(self) -> Iterator[Scores]:
        """Yield what the folder holds about these sequences, the oldest first."""
        paths = sorted(self._folder.glob("*.npz")) if self._folder else []
        order = np.argsort(self._keys) if paths else None
        for path in paths:
            saved = read_arrays(path, "keys", "shapes", "numbers", "values")
            self._files[path] = len(saved["values"]) if saved else np.inf
            if saved:
                numbers = numbers_of(self._keys, saved.pop("keys"), order)
                yield from (scores.renumbered(numbers) for scores in _unpack(**saved))

    def add(self, scores: Scores) -> None:
        """Keep these scores. They reach the disk within `SAVE_SECONDS` of the next call."""
        if self._folder and scores.values.size:
            self._waiting.append(scores)
            self._count += scores.values.size
            if self._count >= FILE_SCORES or time.monotonic() - self._saved_at > SAVE_SECONDS:
                self._save()

    def compact(self, count: int, everything: Iterable[Scores]) -> None:
        """Replace an untidy folder's files with `everything` that is still wanted: `count` scores.

        The old files go only once the new are whole. `everything` is read only if it is needed.
        """
        self._save()
        few = len(self._files) <= SPARE_FILES + 2 * count // FILE_SCORES
        if few and sum(self._files.values()) <= (1 + SPARE_SHARE) * count + SPARE_SCORES:
            return
        old, self._files = self._files, {}
        for scores in everything:
            self.add(scores)
        self._save()
        for path in old:
            with suppress(OSError):  # on Windows, another process may have it open
                path.unlink()

    def _save(self) -> None:
        waiting, count, self._waiting, self._count = self._waiting, self._count, [], 0
        if self._folder and waiting:
            path = self._folder / f"{time.time_ns():020}-{uuid.uuid4().hex[:8]}.npz"
            save_arrays(path, **_pack(self._keys, waiting))
            self._files[path] = count
        self._saved_at = time.monotonic()


def _pack(keys: NDArray[np.bytes_], parts: list[Scores]) -> dict[str, NDArray[np.generic]]:
    """Join scores into a few arrays, with the keys of only the sequences that they use."""
    numbers = np.concatenate([side for part in parts for side in part[:2]])
    used = np.bincount(numbers, minlength=len(keys)) > 0
    return {
        "keys": keys[used],
        "shapes": np.array([(len(p.first), len(p.second), p.values.ndim) for p in parts]),
        "numbers": narrowed(used.cumsum() - used)[numbers],
        "values": narrowed(np.concatenate([part.values.ravel() for part in parts])),
    }


def _unpack(shapes: Indices, numbers: Indices, values: Indices) -> Iterator[Scores]:
    for rows, cols, dimensions in shapes.tolist():
        size = rows * cols if dimensions == 2 else rows
        shaped = values[:size].astype(np.int32).reshape((rows, cols)[:dimensions])
        yield Scores(numbers[:rows], numbers[rows : rows + cols], shaped)
        numbers, values = numbers[rows + cols :], values[size:]


def narrowed(values: NDArray[np.integer]) -> NDArray[np.integer]:
    """Return numbers that are not negative in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))
