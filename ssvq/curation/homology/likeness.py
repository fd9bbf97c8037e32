"""Links that rest on a language model, for records that no alignment speaks for or against."""

import numpy as np

from ssvq.core import Floats, Indices, Neighbours
from ssvq.core.support import NoCall
from ssvq.curation.homology import limits
from ssvq.curation.homology.links import Edges, Ties


class Likeness:
    """Some records' neighbours in a project, with the model's (m, k) similarity to each."""

    def __init__(self, near: Neighbours, similarity: Floats) -> None:
        listed = near.indices >= 0
        self._edges = Edges(np.nonzero(listed)[0], near.indices[listed])
        self._similarity = similarity[listed]

    def least(self, ties: Ties) -> float:
        """Return the similarity that a link needs, given the project's own ties by alignment.

        Its scale depends on the model and on the project, so it is raised to what is usual
        between records that alignments tie to one class.
        """
        child, parent = self._edges
        known = ties.firm[child] & ties.firm[parent] & (ties.classes[child] == ties.classes[parent])
        usual = np.quantile(self._similarity[known], limits.MODEL_QUANTILE) if known.any() else 0
        return max(limits.MODEL_SIMILARITY, float(usual))

    def attach(
        self, own: Ties, lengths: Indices, ties: Ties, least: Floats, *, held_out: bool = False
    ) -> bool:
        """Tie records of these lengths to tied ones of their class, and say whether any was.

        `least` is the similarity that each needs. A record whose alignment was refused, as a tag
        or another domain, stays refused: the model would see the same stretch.
        """
        child, parent = self._edges
        usable = (self._similarity >= least[child]) & (own.no_call[child] == NoCall.UNRELATED)
        usable &= (ties.root[parent] >= 0) & (ties.classes[parent] == own.classes[child])
        edges = self._edges.where(usable & (ties.root[parent] != child) if held_out else usable)
        child, parent = edges.where(edges.ranks() == 0)
        own.root[child], own.no_call[child] = ties.root[parent], NoCall.NONE
        own.region[child, 1] = lengths[child]
        return len(child) > 0
