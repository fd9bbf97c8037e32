"""The paper's conformal p-values (equation 3), for records that list only their nearest classes."""

import numpy as np

from ssvq.core import Floats, Indices, Mask
from ssvq.learn.guided.distances import Ranking
from ssvq.learn.papers.conformal import p_values


def _nonconformity(ranking: Ranking, floor: float) -> Floats:
    """Return d+ / d- under each listed class, and in a last column under any other class."""
    other = ranking.other[:, None]
    distances = np.c_[np.minimum(ranking.distances, other), other] + floor
    rivals = np.repeat(distances[:, :1], distances.shape[1], axis=1)
    rivals[:, 0] = distances[:, 1]
    return distances / rivals


def calibration_scores(held_out: Ranking, own: Indices, y: Indices, floor: float) -> Floats:
    """Return the nonconformity of held-out labels under their `own` classes.

    A class's only record in `y` is left out, since without it there is no such class.
    """
    is_own = np.c_[held_out.classes == own[:, None], np.ones(len(own), bool)]
    scores = _nonconformity(held_out, floor)[np.arange(len(own)), is_own.argmax(axis=1)]
    return scores[np.bincount(y[y >= 0])[own] > 1]


def conformal(ranking: Ranking, calibration: Floats, floor: float) -> tuple[Floats, Floats]:
    """Return the (m, s) p-values of the listed classes, and the (m,) one of any other class."""
    p = p_values(calibration, _nonconformity(ranking, floor)).astype(np.float32)
    return p[:, :-1], p[:, -1]


def is_doubtful(p: Floats, calibrated: int, level: float) -> Mask:
    """Mark low credibility or low confidence, given p-values that come highest first.

    This is equation 5 with `level` for 1/L. With N `calibrated` scores no p-value is under
    1/(N + 1), so the runner-up must pass the level by that much.
    """
    return (p[:, 0] <= level) | (p[:, 1] > level + 1 / (calibrated + 1))
