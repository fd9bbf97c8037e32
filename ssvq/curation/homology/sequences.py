"""The homology test for proteins and nucleotides."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ssvq.core import Floats, Indices, Mask, Neighbours
from ssvq.core.support import NoCall, Support
from ssvq.curation.homology import limits
from ssvq.curation.homology.fusions import second_classes
from ssvq.curation.homology.likeness import Likeness
from ssvq.curation.homology.links import Edges, Ties, flaws
from ssvq.curation.homology.matcher import Matcher
from ssvq.curation.homology.tracing import Claimants, Tracing
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.significance import karlin_altschul
from ssvq.proximity.dissimilarity import (
    MOST_MODEL_EVIDENCE,
    model_evidence,
    model_trust,
    similarities,
)

SURELY_RELATED = 0.5
"""A pair with this share of its own evidence is related, with no need to look at the match."""
CLOSE = 0.7
"""A pair with less than this share of its own evidence is not near-identical."""
RELATIVES_TRIED = 3


class _Selves(NamedTuple):
    """Each sequence's evidence against itself, and its length."""

    evidence: Floats
    lengths: Indices


class _Prospects(NamedTuple):
    """What the dissimilarities alone say of each listed neighbour; all (m, k)."""

    possible: Mask
    """The alignment may be significant."""
    sure: Mask
    close: Mask
    """The two may be near-identical."""
    similarity: Floats
    """The language model's, or -1."""

    def crowded(self) -> Mask:
        """Mark the records that may have more relatives than their list holds."""
        return self.possible.sum(axis=1) >= limits.NEIGHBOURS // 2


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
    vectors
        The language model's vector for each row, if the dissimilarities include its similarity.
    """

    def __init__(
        self,
        sequences: Sequence[str],
        neighbours: Neighbours,
        matcher: Matcher,
        vectors: Floats | None = None,
    ) -> None:
        self.matcher, self._neighbours, self._vectors = matcher, neighbours, vectors
        self._numbers = matcher.numbers(sequences)
        distinct = max(len(matcher.texts), 1)
        self._least = max(float(np.log(distinct / limits.EVALUE)), limits.LEAST_EVIDENCE)
        self._own = self._selves(sequences)
        self._prospects = self._foresee(neighbours, self._own, vectors)

    def related(self) -> Mask:
        """Mark the records that have a real relative, labelled or not."""
        return self._related.copy()

    def links(self, neighbours: Neighbours) -> Mask:
        """Mark which of each record's neighbours are real relatives of it."""
        prospects = self._foresee(neighbours, self._own, self._vectors)
        real = self._real(neighbours, prospects, prospects.possible)
        self.matcher.save()
        return real

    def support(self, y: Indices, predicted: Indices) -> Support:
        """Judge each record's predicted class; a labelled record without its own label."""
        labelled = y >= 0
        if not labelled.any():
            return Support(np.full(len(y), NoCall.NO_LABELS), np.full(len(y), -1), labelled)
        try:
            tracing = self.trace(y, predicted)
            held_out = Claimants(
                self._numbers, tracing.held_out(predicted, self._prospects.crowded())
            )
            self._ask_model(tracing, held_out, self._likeness, held_out=True)
            close = _listed(self._neighbours, self._prospects.close)
            contested = tracing.contested(close)
            twins = [tracing.twins(each, close, contested) for each in (held_out, tracing.own)]
            # A person has said what a record like the labelled twin is, whatever parts it has.
            rows = np.flatnonzero(~labelled & ~twins[1])
            seconds = second_classes(tracing, tracing.own, rows, self._edges)
            tracing.explain_followers()
        finally:
            self.matcher.save()
        no_call = np.where(labelled, held_out.ties.no_call, tracing.ties.no_call)
        return Support(no_call, seconds.classes, np.where(labelled, *twins))

    def trace(self, y: Indices, predicted: Indices) -> Tracing:
        """Tie the project's records to the labelled ones."""
        tracing = Tracing(self.matcher, self._numbers, self._edges, y, predicted, self._least)
        tracing.reach_crowds(self._prospects.crowded())
        if self._vectors is not None:
            tracing.least_similarity = self._likeness.least(tracing.ties)
            while self._ask_model(tracing, tracing.own, self._likeness):
                pass
        return tracing

    def support_new(
        self,
        tracing: Tracing,
        sequences: Sequence[str],
        vectors: Floats | None,
        near: Neighbours,
        predicted: Indices,
    ) -> tuple[Support, Indices]:
        """Judge sequences from outside the project, each by itself. Nothing is kept.

        Also returns (m, 2, 2): the stretches that match the class and the second class, which
        are empty where there is no match.
        """
        tracing, ties = tracing.forked(), tracing.ties
        records = Claimants(tracing.matcher.numbers(sequences), Ties.untied(predicted))
        prospects = self._foresee(near, self._selves(sequences), vectors)
        edges = _listed(near, prospects.possible)
        usable = ties.firm[edges.parent] & (ties.classes[edges.parent] == predicted[edges.child])
        # Few are tried, as a genome has many proteins that share a domain and fail every link.
        tracing.try_in_turn(records, edges.where(usable), RELATIVES_TRIED)
        tracing.try_in_turn(records, edges.where(usable & (tracing.y[edges.parent] >= 0)), 1)
        # Only a sequence with no member of the class among its nearest is tried with others.
        apart = np.setdiff1d(np.flatnonzero(prospects.crowded()), edges.child[usable])
        tracing.try_labelled(records, apart)
        self._ask_model(tracing, records, Likeness(near, prospects.similarity))
        contested = tracing.contested(_listed(self._neighbours, self._prospects.close))
        twins = tracing.twins(records, _listed(near, prospects.close), contested)
        seconds = second_classes(tracing, records, np.flatnonzero(~twins), edges)
        support = Support(records.ties.no_call, seconds.classes, twins)
        first = records.ties.matched.clip(records.ties.region[:, :1], records.ties.region[:, 1:])
        return support, np.stack([first, seconds.regions], axis=1)

    def _ask_model(
        self, tracing: Tracing, records: Claimants, likeness: Likeness, *, held_out: bool = False
    ) -> bool:
        # The model's word is far weaker than the alignments within a class of close relatives.
        usual = tracing.usual[:, 0].take(records.ties.classes, mode="clip")
        least = np.where(
            limits.WEAK * usual > MOST_MODEL_EVIDENCE, np.inf, tracing.least_similarity
        )
        lengths = tracing.matcher.lengths[records.numbers]
        return self._vectors is not None and likeness.attach(
            records.ties, lengths, tracing.ties, least, held_out=held_out
        )

    def _selves(self, sequences: Sequence[str]) -> _Selves:
        """Estimate each sequence's evidence against itself, from the main diagonal."""
        encoded = encode(sequences, self.matcher.kind, self.matcher.scoring)
        own = encoded.matrix.scores.diagonal().clip(0).astype(np.int8)[encoded.codes]
        scores = np.add.reduceat(own, encoded.offsets[:-1], dtype=np.int32)
        lambda_ = karlin_altschul(encoded.kind, encoded.scoring)[0]
        return _Selves((lambda_ * scores).astype(np.float32), encoded.lengths)

    def _foresee(self, near: Neighbours, own: _Selves, vectors: Floats | None) -> _Prospects:
        """Read the alignments' evidence back from the dissimilarities, with no aligning.

        A dissimilarity is -ln(evidence / own evidence), where both may include the model's.
        """
        listed, sides = near.indices >= 0, (own.evidence[:, None], self._own.evidence[near.indices])
        most, similarity = np.sqrt(sides[0] * sides[1]), np.full(listed.shape, -1, np.float32)
        evidence = np.exp(-near.distances) * most
        if vectors is not None and self._vectors is not None:
            rows = len(self._vectors) + np.nonzero(listed)[0]
            both = np.vstack([self._vectors, vectors])
            similarity[listed] = similarities(both, rows, near.indices[listed])
            trust = model_trust(own.lengths)[:, None], model_trust(self._own.lengths)[near.indices]
            first, second = (
                b + MOST_MODEL_EVIDENCE * t**2 for b, t in zip(sides, trust, strict=True)
            )
            evidence = np.exp(-near.distances) * np.sqrt(first * second)
            evidence -= trust[0] * trust[1] * model_evidence(similarity)
            # The model says little of peptides, here as in the dissimilarities.
            similarity *= np.sqrt(trust[0] * trust[1])
        sure = listed & (evidence > SURELY_RELATED * most)
        shorter = np.minimum(own.lengths[:, None], self._own.lengths[near.indices])
        gain = np.float32(limits.WHOLE_EVIDENCE) * (shorter <= limits.PEPTIDE)
        possible = sure | (listed & (evidence + gain >= limits.last_link(self._least)))
        return _Prospects(possible, sure, sure & (evidence > CLOSE * most), similarity)

    @cached_property
    def _edges(self) -> Edges:
        near, possible, size = self._neighbours, self._prospects.possible, len(self._numbers)
        first, second = np.nonzero(possible)[0], near.indices[possible].astype(np.int64)
        pairs = np.append(first * size + second, second * size + first)
        pairs, at = np.unique(pairs, return_index=True)
        edges = Edges(*np.divmod(pairs, size))
        return edges.where(np.lexsort((np.tile(near.distances[possible], 2)[at], edges.child)))

    @cached_property
    def _likeness(self) -> Likeness:
        return Likeness(self._neighbours, self._prospects.similarity)

    @cached_property
    def _related(self) -> Mask:
        prospects = self._prospects
        related = np.zeros(len(self._numbers), bool)
        # Turn 0 aligns nothing, and finds the links that need no alignment.
        turn = prospects.possible.cumsum(axis=1)
        for number in range(RELATIVES_TRIED + 1):
            asked = prospects.possible & (turn == number) & ~related[:, None]
            related |= self._real(self._neighbours, prospects, asked).any(axis=1)
        self.matcher.save()
        return related

    def _real(self, near: Neighbours, prospects: _Prospects, asked: Mask) -> Mask:
        """Mark the real links, of those that are `asked` about or need no alignment."""
        real = prospects.sure | (prospects.similarity >= limits.MODEL_SIMILARITY)
        doubtful = asked & ~real
        pairs = self._numbers[np.column_stack([np.nonzero(doubtful)[0], near.indices[doubtful]])]
        matches, lengths = self.matcher.between(*pairs.T), self.matcher.lengths[pairs]
        real[doubtful] = flaws(matches, lengths, self.matcher.kind, self._least) == NoCall.NONE
        return real


def _listed(near: Neighbours, chosen: Mask) -> Edges:
    return Edges(np.nonzero(chosen)[0], near.indices[chosen])
