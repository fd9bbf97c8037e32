"""Work on every class at once, without a table of records by classes."""

import numpy as np

from ssvq.core import Floats, Indices, Mask


class Members:
    """The labelled rows of each class, in the order of the rows but with those marked `last`."""

    def __init__(self, y: Indices, predicted: Indices, last: Mask | None = None) -> None:
        labelled = np.flatnonzero(y >= 0)
        order = 2 * y if last is None else 2 * y + last
        self._rows = labelled[np.argsort(order[labelled], kind="stable")]
        self.sizes = np.bincount(y[labelled], minlength=max(y.max(), predicted.max()) + 2)
        """The last is 0, and stands for class -1 and for any class beyond."""
        self._starts = self.sizes.cumsum() - self.sizes

    def pairs(self, rows: Indices, classes: Indices, most: int) -> tuple[Indices, Indices]:
        """Pair each row with the first few members of the class that is given for it."""
        classes = np.minimum(classes, len(self.sizes) - 1)
        at, rank = np.nonzero(np.arange(most) < self.sizes[classes, None])
        return rows[at], self._rows[self._starts[classes[at]] + rank]


def medians(classes: Indices, values: Floats | Indices, count: int, share: float = 0.5) -> Floats:
    """Return each class's median value, the lower of two, or another quantile; 0 with none."""
    ordered = np.append(values[np.lexsort((values, classes))], 0)
    sizes = np.bincount(classes, minlength=count)
    places = sizes.cumsum() - sizes + ((sizes - 1) * share).astype(int)
    return ordered[np.where(sizes > 0, places, -1)]
