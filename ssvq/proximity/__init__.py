"""From records to proximities. numba is loaded only when the first score is needed."""

from ssvq.proximity.alignment.scoring import describe, matrices, profile, resolve
from ssvq.proximity.alignment.traceback import PairAlignment, align, hit_statistics
from ssvq.proximity.planning import Plan, compare, full_matrix, plan
from ssvq.proximity.workers.pool import Compute

__all__ = [
    "Compute",
    "PairAlignment",
    "Plan",
    "align",
    "compare",
    "describe",
    "full_matrix",
    "hit_statistics",
    "matrices",
    "plan",
    "profile",
    "resolve",
]
