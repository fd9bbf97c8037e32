"""From records to proximities. numba is loaded only when the first score is needed."""

from ssvq.proximity.alignment.scoring import describe, matrices, profile, resolve
from ssvq.proximity.alignment.traceback import PairAlignment, align
from ssvq.proximity.comparison import compare, full_matrix
from ssvq.proximity.embed.space import LanguageSpace, language_space
from ssvq.proximity.planning import Plan, plan
from ssvq.proximity.search.index import SequenceIndex
from ssvq.proximity.workers.pool import Compute

__all__ = [
    "Compute",
    "LanguageSpace",
    "PairAlignment",
    "Plan",
    "SequenceIndex",
    "align",
    "compare",
    "describe",
    "full_matrix",
    "language_space",
    "matrices",
    "plan",
    "profile",
    "resolve",
]
