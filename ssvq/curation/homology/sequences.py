"""The homology test for proteins and nucleotides."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ssvq.core import Floats, Indices, Mask, Neighbours
from ssvq.core.support import NoCall, Support
from ssvq.curation.homology import limits
from ssvq.curation.homology.fusions import second_classes
from ssvq.curation.homology.links import Edges, Ties, flaws
from ssvq.curation.homology.matcher import Matcher
from ssvq.curation.homology.tracing import TRIES, Records, Tracing
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.significance import karlin_altschul

SURELY_RELATED = 0.5
"""A pair with this share of its own evidence is related, with no need to look at the match."""
RELATIVES_TRIED = 3


class SequenceHomology:
    """Ties records to labelled ones by chains of significant alignments.

    Parameters
    ----------
    sequences
        One for each row.
    neighbours
        Each row's nearest others, by the project's dissimilarities.
    matcher
        The source of alignments.
    """

    def __init__(self, sequences: Sequence[str], neighbours: Neighbours, matcher: Matcher) -> None:
        self.matcher, self._neighbours = matcher, neighbours
        self._numbers = matcher.numbers(sequences)
        distinct = max(len(matcher.texts), 1)
        self._least = max(float(np.log(distinct / limits.EVALUE)), limits.LEAST_EVIDENCE)
        self._own = self._own_evidence(sequences)

    def related(self) -> Mask:
        """Mark the records that have a real relative, labelled or not."""
        return self._related.copy()

    def links(self, neighbours: Neighbours) -> Mask:
        """Mark which of each record's neighbours are real relatives of it."""
        real = self._real(neighbours, np.ones(neighbours.indices.shape, bool))
        self.matcher.save()
        return real

    def support(self, y: Indices, predicted: Indices) -> Support:
        """Judge each record's predicted class; a labelled record without its own label."""
        labelled = y >= 0
        if not labelled.any():
            return Support(np.full(len(y), NoCall.NO_LABELS), np.full(len(y), -1), labelled)
        try:
            tracing = self.trace(y, predicted)
            held_out = Records(self._numbers, tracing.held_out(predicted, self._crowded))
            twins = [tracing.twins(records, self._edges) for records in (held_out, tracing.own)]
            seconds = second_classes(tracing, tracing.own, np.flatnonzero(~labelled), self._edges)
        finally:
            self.matcher.save()
        no_call = np.where(labelled, held_out.ties.no_call, tracing.ties.no_call)
        return Support(no_call, seconds.classes, np.where(labelled, *twins))

    def trace(self, y: Indices, predicted: Indices) -> Tracing:
        """Tie the project's records to the labelled ones."""
        tracing = Tracing(self.matcher, self._numbers, self._edges, y, predicted, self._least)
        tracing.reach_crowds(self._crowded)
        return tracing

    def support_new(
        self, tracing: Tracing, sequences: Sequence[str], near: Neighbours, predicted: Indices
    ) -> tuple[Support, Indices]:
        """Judge sequences from outside the project, each by itself. Nothing is kept.

        Also returns (m, 2, 2): the stretches that match the class and the second class, which
        are empty where there is no match.
        """
        tracing = tracing.forked()
        records = Records(tracing.matcher.numbers(sequences), Ties.untied(predicted))
        possible = self._possible(near, self._own_evidence(sequences))
        edges = Edges(np.nonzero(possible)[0], near.indices[possible])
        ties = tracing.ties
        usable = ties.firm[edges.parent] & (ties.classes[edges.parent] == predicted[edges.child])
        tracing.try_in_turn(records, edges.where(usable), TRIES)
        crowded = possible.sum(axis=1) >= limits.NEIGHBOURS
        tracing.try_labelled(records, np.flatnonzero(crowded & (records.ties.root < 0)))
        seconds = second_classes(tracing, records, np.arange(len(predicted)), edges)
        support = Support(records.ties.no_call, seconds.classes, tracing.twins(records, edges))
        first = records.ties.matched.clip(records.ties.region[:, :1], records.ties.region[:, 1:])
        return support, np.stack([first, seconds.regions], axis=1)

    def _own_evidence(self, sequences: Sequence[str]) -> Floats:
        """Estimate each sequence's evidence against itself, from the main diagonal."""
        encoded = encode(sequences, self.matcher.kind, self.matcher.scoring)
        own = encoded.matrix.scores.diagonal().clip(0).astype(np.int8)[encoded.codes]
        scores = np.add.reduceat(own, encoded.offsets[:-1], dtype=np.int32)
        return karlin_altschul(encoded.kind, encoded.scoring)[0] * scores

    def _possible(self, near: Neighbours, own: Floats) -> Mask:
        """Mark the neighbours that are near enough for their match to be significant.

        A dissimilarity is -ln(evidence / own evidence), so this needs no alignment.
        """
        shares, least = np.exp(-near.distances), limits.last_link(self._least)
        evidence = shares * np.sqrt(own[:, None] * self._own[near.indices])
        return (near.indices >= 0) & ((evidence >= least) | (shares >= SURELY_RELATED))

    @cached_property
    def _edges(self) -> Edges:
        near, size = self._neighbours, len(self._own)
        possible = self._possible(near, self._own)
        first, second = np.nonzero(possible)[0], near.indices[possible]
        pairs = np.append(first * size + second, second * size + first)
        pairs, at = np.unique(pairs, return_index=True)
        child, parent = np.divmod(pairs, size)
        return Edges(child, parent).where(
            np.lexsort((np.tile(near.distances[possible], 2)[at], child))
        )

    @cached_property
    def _crowded(self) -> Mask:
        """Mark the records that may have more relatives than their list holds."""
        return self._possible(self._neighbours, self._own).sum(axis=1) >= limits.NEIGHBOURS // 2

    @cached_property
    def _related(self) -> Mask:
        related = np.zeros(len(self._own), bool)
        for rank in range(min(RELATIVES_TRIED, self._neighbours.indices.shape[1])):
            column = Neighbours(*(part[:, rank, None] for part in self._neighbours))
            related |= self._real(column, ~related[:, None])[:, 0]
        self.matcher.save()
        return related

    def _real(self, near: Neighbours, asked: Mask) -> Mask:
        real = asked & self._possible(near, self._own) & (self._own[:, None] > 0)
        doubtful = real & (np.exp(-near.distances) < SURELY_RELATED)
        pairs = self._numbers[np.column_stack([np.nonzero(doubtful)[0], near.indices[doubtful]])]
        matches, lengths = self.matcher.between(*pairs.T), self.matcher.lengths[pairs]
        real[doubtful] = flaws(matches, lengths, self.matcher.kind, self._least) == NoCall.NONE
        return real
