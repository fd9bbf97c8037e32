"""Whether a record belongs to any labelled class at all.

Two logistic rules, fitted once on sets with classes withheld; the more doubtful one decides.
"""

import numpy as np
from scipy.special import expit

from ssvq.core import Floats, Indices
from ssvq.learn.guided.evidence import Clues, Evidence

_USUALLY_LOST = (0.06, 0.3)
_SELDOM = 0.05
_LEAST = 1e-9


def familiarity(evidence: Evidence, rows: Indices, clues: Clues) -> Floats:
    if evidence.hits.listed:
        # Every edge is a real hit, so it is enough that walks meet a label now and then.
        odds = 2 * np.log((1.001 - clues.lost) / _SELDOM)
    else:
        odds = np.minimum(_connected(evidence, rows, clues), _resembling(evidence, rows, clues))
    return np.where(evidence.hits.distance[rows] > 0, expit(odds).clip(_LEAST), 1)


def _connected(evidence: Evidence, rows: Indices, clues: Clues) -> Floats:
    """High where walks meet labels as often as elsewhere, an anchor is near, or a class leads."""
    gap = np.maximum(clues.nearest - evidence.field.radius[rows], 0)
    return (
        6.0
        - 2.95 * np.log(clues.lost + 0.02)
        + 6.1 * np.log(np.clip(evidence.usually_lost, *_USUALLY_LOST) + 0.05)
        - 2.6 * np.log(gap + 0.3)
        + 1.75 * clues.lead
    )


def _resembling(evidence: Evidence, rows: Indices, clues: Clues) -> Floats:
    """Low where a record has close relatives, and its best hit is as far off as a stranger.

    This holds however many records are unfamiliar, and where families are so small that chance
    edges lead every walk to a label.
    """
    margin = np.maximum(evidence.distant - evidence.hits.distance[rows], 0)
    looseness = np.clip(evidence.field.core[rows] / max(evidence.distant, _LEAST), 0, 1)
    return -2.9 + 4.3 * np.log(margin + 0.3) + 0.8 * np.log(1.003 - clues.lost) + 11 * looseness
