"""From exact scores to the dissimilarities that the learners see."""

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.significance import karlin_altschul


class Dissimilarity:
    """Edit distances as they are; for local alignments, -ln(b_ij / sqrt(b_ii b_jj)).

    b = softplus(lambda S - ln(K m n)) is a smoothed -ln(E-value). It grows with the score of a
    significant match, and fades to nothing among chance matches.
    """

    def __init__(self, encoded: Encoded, self_scores: NDArray[np.integer]) -> None:
        self._edit = encoded.edit
        self._lengths = encoded.lengths.astype(np.float32)
        if not self._edit:
            self._lambda, k = karlin_altschul(encoded.kind, encoded.scoring)
            self._log_size = np.log(self._lengths.clip(1) * np.float32(k**0.5))
            everyone = np.arange(len(encoded))
            # A sequence that does not even match itself (all X) must not seem close to others.
            self._half_own = self._log_evidence(self_scores, everyone, everyone).clip(0) / 2

    def _log_evidence(self, scores: NDArray[np.integer], i: Indices, j: Indices) -> Floats:
        """ln b, in steps that neither overflow nor reach ln 0."""
        x = scores.astype(np.float32) * np.float32(self._lambda)
        x -= self._log_size[i] + self._log_size[j]
        np.maximum(x, -30, out=x)
        return np.log(np.maximum(x, 0) + np.log1p(np.exp(-np.minimum(np.abs(x), 30))))

    def __call__(self, scores: NDArray[np.integer], i: Indices, j: Indices) -> Floats:
        """float32, for the scores of sequences i and j; the three broadcast to `scores`.

        Exactly 0 where i == j, so give identical sequences one index.
        """
        if self._edit:
            total = self._lengths[i] + self._lengths[j]
            return np.float32(self._edit.indel) * total - scores.astype(np.float32)
        distances = self._half_own[i] + self._half_own[j] - self._log_evidence(scores, i, j)
        return np.where(i == j, np.float32(0), distances.clip(0))
