"""From exact scores to the dissimilarities that the learners see."""

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Floats, Indices
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.significance import karlin_altschul

MOST_MODEL_EVIDENCE = 30.0
"""The most that a language model adds: as much as an alignment with an E-value of exp(-30)."""
MODEL_STEEPNESS = 2.0
TRUSTED_LENGTH = 60
"""The model's evidence about a shorter peptide shrinks with its length."""
_PAIRS_AT_ONCE = 4096


def model_evidence(similarity: Floats) -> Floats:
    """Return what a language model's similarity (-1 to 1) adds to an alignment's evidence.

    It is bounded, so that it decides only where alignments are weak.
    """
    return MOST_MODEL_EVIDENCE * np.exp(MODEL_STEEPNESS * (similarity - 1))


def model_trust(lengths: NDArray[np.number]) -> Floats:
    """Return a factor for each protein. A pair's `model_evidence` is multiplied by both.

    A peptide has too few residues for even a perfect alignment to outweigh the whole of it.
    """
    return np.minimum(lengths / TRUSTED_LENGTH, 1).astype(np.float32)


def similarities(vectors: Floats, i: Indices, j: Indices) -> Floats:
    """Return the dot products of rows i and j of `vectors`, where i and j broadcast."""
    if i.ndim == 2 and i.shape[1] == 1 and j.ndim == 1:
        return vectors[i[:, 0]] @ vectors[j].T
    i, j = np.broadcast_arrays(i, j)
    first, second, found = i.ravel(), j.ravel(), np.empty(i.size, np.float32)
    for start in range(0, i.size, _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        found[part] = np.einsum("ij,ij->i", vectors[first[part]], vectors[second[part]])
    return found.reshape(i.shape)


class Dissimilarity:
    """Edit distances as they are; for local alignments, -ln(b_ij / sqrt(b_ii b_jj)).

    The evidence b = softplus(lambda S - ln(K m n)) is a smoothed -ln(E-value). It grows with the
    score of a significant match, and fades to nothing among chance matches.

    Parameters
    ----------
    encoded
        The sequences.
    self_scores
        The score of each against itself.
    vectors
        A language model's unit vector for each. Their `model_evidence` is added to b.
    """

    def __init__(
        self, encoded: Encoded, self_scores: NDArray[np.integer], vectors: Floats | None = None
    ) -> None:
        self._edit, self._vectors = encoded.edit, vectors
        self._lengths = encoded.lengths.astype(np.float32)
        if not self._edit:
            self._lambda, k = karlin_altschul(encoded.kind, encoded.scoring)
            self._log_size = np.log(self._lengths.clip(1) * np.float32(k**0.5))
            everyone = np.arange(len(encoded))
            # A sequence that does not even match itself (all X) must not seem close to others.
            self._half_own = self._log_evidence(self_scores, everyone, everyone).clip(0) / 2

    def evidence(self, scores: NDArray[np.integer], i: Indices, j: Indices) -> Floats:
        """Return the alignments' part of b, in steps that neither overflow nor reach 0."""
        x = scores.astype(np.float32) * np.float32(self._lambda)
        x -= self._log_size[i] + self._log_size[j]
        np.maximum(x, -30, out=x)
        return np.maximum(x, 0) + np.log1p(np.exp(-np.minimum(np.abs(x), 30)))

    def _log_evidence(self, scores: NDArray[np.integer], i: Indices, j: Indices) -> Floats:
        evidence = self.evidence(scores, i, j)
        if self._vectors is not None:
            trust = model_trust(self._lengths[i]) * model_trust(self._lengths[j])
            evidence += trust * model_evidence(similarities(self._vectors, i, j))
        return np.log(evidence)

    def __call__(self, scores: NDArray[np.integer], i: Indices, j: Indices) -> Floats:
        """Return float32, for the scores of sequences i and j; the three broadcast to `scores`.

        Exactly 0 where i == j, so give identical sequences one index. With `vectors`, a block
        is quickest as `i` of shape (rows, 1) and `j` of shape (columns,).
        """
        if self._edit:
            total = self._lengths[i] + self._lengths[j]
            return np.float32(self._edit.indel) * total - scores.astype(np.float32)
        distances = self._half_own[i] + self._half_own[j] - self._log_evidence(scores, i, j)
        return np.where(i == j, np.float32(0), distances.clip(0))
