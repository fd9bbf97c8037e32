"""Conformal prediction (Zhu, Schleif and Hammer, equations 3 and 5).

Confidence and credibility (equation 4) are in `ssvq.core`, as every layer reads them.
"""

import numpy as np

from ssvq.core import Floats, Indices, Mask
from ssvq.learn.papers.rpc import distance_ratio


def best_rival(costs: Floats) -> Floats:
    """For each of two or more classes, the least cost among the others; (m, L)."""
    least = np.partition(costs, 1, axis=1)
    return np.where(costs == least[:, :1], least[:, 1:2], least[:, :1])


def nonconformity(class_distances: Floats) -> Floats:
    """Equation 3 for each record under each class, (m, L). A lone class has no d-: d+ serves."""
    if class_distances.shape[1] == 1:
        return class_distances
    return distance_ratio(class_distances, best_rival(class_distances))


def p_values(calibration: Floats, strangeness: Floats) -> Floats:
    """Return the paper's r: the share of calibration scores, and itself, at least as strange.

    Takes any nonconformity measure, and keeps the shape of `strangeness`.
    """
    milder = np.searchsorted(np.sort(calibration), strangeness, side="left")
    return (len(calibration) - milder + 1) / (len(calibration) + 1)


def own_scores(strangeness: Floats, y: Indices) -> Floats:
    """Each labelled record's score under its own class: the calibration scores."""
    labelled = np.flatnonzero(y >= 0)
    return strangeness[labelled, y[labelled]]


def set_b(p: Floats) -> Mask:
    """Equation 5 on (m, L) p-values: low confidence or low credibility."""
    level = 1 / p.shape[1]
    # Confidence <= 1 - 1/L says that two classes reach 1/L; counting them avoids rounding.
    return ((p >= level).sum(axis=1) >= 2) | (p.max(axis=1) <= level)
