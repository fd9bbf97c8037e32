"""How well each column of an alignment tells two classes apart."""

from typing import NamedTuple

import numpy as np

from ssvq.core import Floats, Mask

SHUFFLES = 999


class Separation(NamedTuple):
    """One value for each column."""

    separation: Floats
    """The mean difference between the classes' residues, less the mean within the classes."""
    p_value: Floats
    """How often shuffled classes give any column as high a separation."""


def separate(points: Floats, first: Mask) -> Separation:
    """Compare the rows marked `first` with the others.

    `points` is (rows, columns, dimensions), and two residues differ by their squared distance.
    A class of one row is taken to vary as the other class does.
    """
    random = np.random.default_rng(0)
    splits = np.vstack([first, random.permuted(np.tile(first, (SHUFFLES, 1)), axis=1)])
    found = np.vstack([_separations(points, part) for part in np.array_split(splits, 10)])
    best = np.sort(found.max(axis=1))
    return Separation(found[0], 1 - np.searchsorted(best, found[0] - 1e-5) / len(best))


def _separations(points: Floats, splits: Mask) -> Floats:
    """Return (splits, columns), from each class's mean and variance."""
    squares, means, variances, sizes = (points**2).sum(axis=2), [], [], []
    for side in (splits, ~splits):
        size = int(side[0].sum())
        shares = side.astype(np.float32) / size
        mean = np.tensordot(shares, points, 1)
        means.append(mean)
        sizes.append(size)
        variances.append((shares @ squares - (mean**2).sum(axis=2)) * size / max(size - 1, 1))
    if 1 in sizes:
        variances = [variances[0] + variances[1]] * 2
    chance = variances[0] / sizes[0] + variances[1] / sizes[1]
    return ((means[0] - means[1]) ** 2).sum(axis=2) - chance
