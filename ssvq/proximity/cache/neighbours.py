"""Neighbour lists kept on disk, so that a new process need not load any scores to retrain."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import numpy as np

from ssvq.core import Floats, Indices, Neighbours, Progress, Proximity, no_progress
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.core.neighbours import Searched


class Remembered(Searched):
    """A proximity that is made only when its saved neighbour lists do not answer.

    Parameters
    ----------
    path
        The file of the lists.
    name
        Stands for all that the lists depend on. A file with another name is not believed.
    size, all_pairs
        Those of the proximity.
    make
        Makes the proximity. It is called at once, with `progress`, unless the lists are saved.
    """

    def __init__(
        self,
        path: Path,
        name: str,
        size: int,
        all_pairs: bool,
        make: Callable[[Progress], Proximity],
        progress: Progress,
    ) -> None:
        self._path, self._name, self._size, self._make = path, name, size, make
        self.all_pairs = all_pairs
        self._made: Proximity | None = None
        saved = read_arrays(path, "name")
        if not saved or saved["name"] != name:
            self._whole(progress)

    def __len__(self) -> int:
        return self._size

    def _whole(self, progress: Progress = no_progress) -> Proximity:
        if self._made is None:
            self._made = self._make(progress)
        return self._made

    def block(self, rows: Indices, cols: Indices) -> Floats:
        """Return the dissimilarities, (len(rows), len(cols))."""
        return self._whole().block(rows, cols)

    def subset(self, kept: Indices, progress: Progress = no_progress) -> Proximity:
        """Return the proximity of these records. The latest subset's lists are saved too."""
        mark = blake2b(np.asarray(kept, np.int64).tobytes(), digest_size=16).hexdigest()
        return Remembered(
            self._path.with_name("subset-neighbours.npz"),
            self._name + mark,
            len(kept),
            self.all_pairs,
            lambda progress: self._whole(progress).subset(kept, progress),
            progress,
        )

    def _search(self, k: int) -> Neighbours:
        saved = read_arrays(self._path)
        if saved and saved["name"] == self._name and saved["indices"].shape[1] >= k:
            return Neighbours(saved["indices"], saved["distances"])
        indices, distances = self._whole().neighbours(k)
        found = Neighbours(indices.astype(np.int32), distances)
        with suppress(OSError):  # the lists only save time, so a full disk need not stop the work
            save_arrays(self._path, name=self._name, **found._asdict())
        return found
