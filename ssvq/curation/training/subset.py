"""Some of a proximity's records, in another order, with nothing computed again."""

import numpy as np

from ssvq.core import Floats, Indices, Neighbours, Proximity

_SPARE_NEIGHBOURS = 20


class Subset:
    def __init__(self, whole: Proximity, kept: Indices) -> None:
        self._whole, self._kept = whole, kept

    def __len__(self) -> int:
        return len(self._kept)

    def block(self, rows: Indices, cols: Indices) -> Floats:
        return self._whole.block(self._kept[rows], self._kept[cols])

    def neighbours(self, k: int) -> Neighbours:
        spare = min(len(self._whole) - len(self), _SPARE_NEIGHBOURS)
        near = self._whole.neighbours(k + spare)
        place = np.full(len(self._whole) + 1, -1)  # the last stands for a missing edge
        place[self._kept] = np.arange(len(self))
        indices = place[near.indices[self._kept]]
        distances = np.where(indices < 0, np.inf, near.distances[self._kept])
        order = np.lexsort((indices, distances))[:, :k]
        return Neighbours(*(np.take_along_axis(part, order, 1) for part in (indices, distances)))
