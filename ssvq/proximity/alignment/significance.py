"""Karlin-Altschul parameters: E = K m n exp(-lambda S)."""

from functools import cache

import numpy as np

from ssvq.core import Kind, Scoring
from ssvq.proximity.alignment.encoding import Encoded, encode
from ssvq.proximity.alignment.libraries import score_pairs

# What blastp and blastn report for each matrix with its default gap costs.
_KNOWN: dict[tuple[str | None, float | None, float | None], tuple[float, float]] = {
    ("BLOSUM45", 16, 2): (0.195, 0.032),
    ("BLOSUM50", 15, 2): (0.193, 0.035),
    ("BLOSUM62", 12, 1): (0.267, 0.041),
    ("BLOSUM80", 11, 1): (0.299, 0.071),
    ("BLOSUM90", 11, 1): (0.290, 0.075),
    ("PAM30", 10, 1): (0.294, 0.11),
    ("PAM70", 11, 1): (0.291, 0.091),
    ("PAM250", 16, 2): (0.182, 0.024),
    ("BLASTN", 7, 2): (0.625, 0.41),
    ("MEGABLAST", 2.5, 2.5): (1.28 / 2, 0.46),  # its scores are doubled
}
# Letters per thousand; for proteins, after Robinson and Robinson (1991).
_BACKGROUND = {
    "protein": (
        "ARNDCQEGHILKMFPSTWYV",
        [78, 51, 45, 54, 19, 43, 63, 74, 22, 51, 90, 57, 22, 39, 52, 71, 58, 13, 32, 64],
    ),
    "nucleotide": ("ACGT", [250, 250, 250, 250]),
}
_PAIRS, _LENGTH = 2000, 300


def karlin_altschul(kind: Kind, scoring: Scoring) -> tuple[float, float]:
    """Return (lambda, K) for the engines' scores under a resolved scoring.

    Searching both strands doubles K.
    """
    scheme = (scoring.matrix, scoring.gap_open, scoring.gap_extend)
    lambda_, k = _KNOWN[scheme] if scheme in _KNOWN else fit_gumbel(kind, Scoring(*scheme, False))
    return lambda_, 2 * k if scoring.both_strands else k


@cache
def fit_gumbel(kind: Kind, scoring: Scoring) -> tuple[float, float]:
    """Match the mean and variance of the scores of random pairs, always the same ones."""
    scores = score_pairs(_random(kind, scoring), *np.arange(2 * _PAIRS).reshape(2, -1))
    lambda_ = np.pi / np.sqrt(6 * scores.var())
    return float(lambda_), float(np.exp(lambda_ * scores.mean() - np.euler_gamma) / _LENGTH**2)


def _random(kind: Kind, scoring: Scoring) -> Encoded:
    letters, counts = _BACKGROUND[kind]
    pool = np.repeat(np.frombuffer(letters.encode(), np.uint8), counts)
    # RandomState's stream, unlike Generator's, is the same in every version of numpy.
    drawn = np.random.RandomState(0).choice(pool, (2 * _PAIRS, _LENGTH))
    return encode([row.tobytes().decode() for row in drawn], kind, scoring)
