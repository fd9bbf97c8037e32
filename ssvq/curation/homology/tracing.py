"""Following links outwards from the labelled records."""

from copy import copy
from typing import NamedTuple

import numpy as np

from ssvq.core import Indices, Mask
from ssvq.core.support import NoCall
from ssvq.curation.homology import limits
from ssvq.curation.homology.links import (
    Edges,
    Ties,
    carried_over,
    flaws,
    near_identical,
    off_region,
    too_weak,
)
from ssvq.curation.homology.matcher import Matcher
from ssvq.curation.homology.matching import Matches
from ssvq.learn.support.classes import Members, medians

PARTNERS = 3
"""A labelled record is aligned with this many of its class, to find the region that they share."""
TRIES = 6
"""The most links that are tried for a record, besides those with its class's first members."""
DIRECT_TRIES = 12


class Claimants(NamedTuple):
    """Records that need support: their sequences' numbers in the matcher, and their ties."""

    numbers: Indices
    ties: Ties
    suggestive: bool = False
    """Their ties lead to no label, so weak matches and those of small projects count too."""


class Tracing:
    """The ties of a project's records under one set of labels and predictions.

    Parameters
    ----------
    matcher, numbers
        The source of alignments, and each record's number in it.
    edges
        The links that may be real, from both of their ends.
    y, predicted
        Classes; -1 for none.
    least
        The evidence that makes a match significant.
    """

    def __init__(
        self,
        matcher: Matcher,
        numbers: Indices,
        edges: Edges,
        y: Indices,
        predicted: Indices,
        least: float,
    ) -> None:
        self.matcher, self.numbers, self.y, self.least = matcher, numbers, y, least
        lengths = matcher.lengths[numbers]
        long, longest = (medians(y[y >= 0], lengths[y >= 0], y.max() + 1, at) for at in (0.75, 1))
        # One long member may be a fusion, so it shows up only what is too short to be a domain.
        tiny = lengths < limits.residues(matcher.kind, limits.DOMAIN)
        self._fragments = lengths < limits.FRAGMENT * np.where(tiny, longest[y], long[y])
        self.members = Members(y, predicted, self._fragments)
        self.ties = ties = Ties.untied(np.where(y >= 0, y, predicted))
        self.own = Claimants(numbers, ties)
        self.edges, self.least_similarity = edges, limits.MODEL_SIMILARITY
        classes = ties.classes[edges.child]
        self.within = edges.where((classes == ties.classes[edges.parent]) & (classes >= 0))
        self._learn_classes()
        self._tried, self._nearest = np.zeros(len(y), int), np.full(len(y), len(y))
        self._done = np.zeros(len(self.within.child), bool)
        self.spread()

    def forked(self) -> "Tracing":
        """Return the same ties with a matcher of their own, to take in sequences from outside."""
        other = copy(self)
        other.matcher = self.matcher.forked()
        return other

    def lengths(self, first: Indices, second: Indices) -> Indices:
        """Return (m, 2) the lengths of pairs of sequences, given by their numbers."""
        return self.matcher.lengths[np.column_stack([first, second])]

    def _learn_classes(self) -> None:
        """Find the region that each labelled record shares with its class, and how strongly."""
        ties, labelled = self.ties, np.flatnonzero(self.y >= 0)
        ties.root[labelled], ties.close[labelled] = labelled, True
        ties.no_call[labelled], ties.firm[labelled] = NoCall.NONE, True
        ties.region[labelled, 1] = self.matcher.lengths[self.numbers[labelled]]
        pairs = Edges(*self.members.pairs(labelled, self.y[labelled], PARTNERS + 1))
        pairs = pairs.where((pairs.child != pairs.parent) & ~self._fragments[pairs.parent])
        pairs = pairs.where(pairs.ranks() < PARTNERS)
        # A label with no other to compare has only its predicted neighbours to go by.
        alone = (self.y >= 0) & (np.bincount(pairs.child, minlength=len(self.y)) == 0)
        lone = self.within.where(alone[self.within.child])
        lone = lone.where(lone.ranks() < PARTNERS)
        child, parent = np.hstack([pairs, lone])
        first, second = self.numbers[child], self.numbers[parent]
        matches = self.matcher.between(first, second)
        real = flaws(matches, self.lengths(first, second), self.matcher.kind, self.least) == 0
        spans = matches["spans"][:, 0]
        sizes, count = np.diff(spans)[:, 0], len(self.members.sizes)
        fair = ~self._fragments[child]
        few = self.members.sizes[self.y[child]] < PARTNERS
        trust = np.select([alone[child], few], [limits.NEAREST_SHARE, limits.PAIR_SHARE], 1)
        figures = (np.array([trust * matches["raw"], sizes, matches["identity"]]) * real)[:, fair]
        self.usual = np.column_stack([medians(self.y[child[fair]], of, count) for of in figures])

        # Unlabelled records can show that a whole sequence is typical, but not which part counts.
        lengths = self.matcher.lengths[first]
        hits = np.flatnonzero(real & (~alone[child] | (sizes >= limits.WHOLE * lengths)))
        hits = hits[np.lexsort((sizes[hits], child[hits]))]
        records, starts, counts = np.unique(child[hits], return_index=True, return_counts=True)
        region, whole = spans[hits[starts + (counts - 1) // 2]], ties.region[records]
        spare = np.abs(region - whole) < limits.residues(self.matcher.kind, limits.DOMAIN)
        ties.region[records] = np.where(spare, whole, region)
        ties.shared[records] = 2 * counts >= np.bincount(child)[records]

    def attach(self, records: Claimants, edges: Edges, *, screen: bool = False) -> None:
        """Tie each child by the first of its edges that holds, or note why none does."""
        ties, own, kind = self.ties, records.ties, self.matcher.kind
        first, second = records.numbers[edges.child], self.numbers[edges.parent]
        matches = self.matcher.between(first, second, screen=screen)
        lengths, region = self.lengths(first, second), ties.region[edges.parent]
        self._look_in_region(matches, first, edges.parent)
        floor = limits.CHANCE if records.suggestive else limits.LEAST_EVIDENCE
        least = max(limits.last_link(self.least), floor)
        usual = self.usual[ties.classes[edges.parent]] * (not records.suggestive)
        flaw, close = flaws(matches, lengths, kind, least), near_identical(matches)
        firm = flaws(matches, lengths, kind, self.least) == NoCall.NONE
        reasons = np.select(
            [
                (flaw != NoCall.NONE) | close,
                off_region(matches, lengths, kind, region, ties.shared[edges.parent]),
                too_weak(matches, lengths, kind, usual),
            ],
            [flaw, NoCall.PARTIAL, NoCall.WEAK],
            NoCall.NONE,
        )
        # The reasons are numbered so that the link that came nearest to holding gives its own.
        np.maximum.at(own.no_call, edges.child, reasons * (own.root[edges.child] < 0))
        good = np.flatnonzero(reasons == NoCall.NONE)
        good = good[np.lexsort((~firm[good], edges.child[good]))]
        good = good[edges.where(good).ranks() == 0]
        child, parent = edges.where(good)
        own.firm[child], own.matched[child] = firm[good], matches["spans"][good, 0]
        own.region[child] = carried_over(matches[good], lengths[good], kind, region[good])
        own.root[child], own.shared[child] = ties.root[parent], ties.shared[parent]
        own.close[child], own.no_call[child] = ties.close[parent] & close[good], NoCall.NONE

    def _look_in_region(self, matches: Matches, first: Indices, parents: Indices) -> None:
        """Replace each match that lies off the class's region by any good one within it.

        Proteins that share several domains may align best in another than the class's.
        """
        kind, second = self.matcher.kind, self.numbers[parents]
        lengths = self.lengths(first, second)
        region, shared = (
            self.ties.region[parents].clip(0, lengths[:, 1:]),
            self.ties.shared[parents],
        )
        off = off_region(matches, lengths, kind, region, shared)
        off &= np.diff(region)[:, 0] < limits.WHOLE * lengths[:, 1]
        rows = np.flatnonzero(off & (matches["evidence"] >= self.least))
        cores = self.matcher.cut(second[rows], region[rows])
        inner = self.matcher.between(first[rows], cores, screen=True)
        inner["spans"][:, 1] += region[rows, :1]
        inner["coverage"] = 0
        good = inner["evidence"] >= limits.last_link(self.least)
        matches[rows[good]] = inner[good]

    def try_in_turn(
        self, records: Claimants, edges: Edges, most: int, *, screen: bool = False
    ) -> None:
        """Try up to `most` edges of each child, aligning the later ones only if need be."""
        ranks, start = edges.ranks(), 0
        while start < most:
            stop = min(2 * start + 1, most)
            now = (ranks >= start) & (ranks < stop) & (records.ties.root[edges.child] < 0)
            self.attach(records, edges.where(now), screen=screen)
            start = stop

    def try_labelled(self, records: Claimants, rows: Indices, *, own_rows: bool = False) -> None:
        """Try records against labelled members of their class that are not among their nearest."""
        edges = Edges(*self.members.pairs(rows, records.ties.classes[rows], DIRECT_TRIES))
        if own_rows:
            edges = edges.where(edges.child != edges.parent)
        self.try_in_turn(records, edges, DIRECT_TRIES, screen=True)

    def spread(self) -> None:
        """Tie every record that a chain of links within its class leads to."""
        ties, edges, ranks = self.ties, self.within, self.within.ranks()
        waiting = np.flatnonzero(~self._done)
        while True:
            waiting = waiting[~ties.firm[edges.child[waiting]] & ~self._done[waiting]]
            ready = waiting[ties.firm[edges.parent[waiting]]]
            # A record that has failed often is only tried with nearer ones than before.
            tried, nearest = (count[edges.child[ready]] for count in (self._tried, self._nearest))
            worth = (tried < 2 * TRIES) | (ranks[ready] < nearest)
            ready = ready[worth][edges.where(ready[worth]).ranks() <= tried[worth]]
            if not len(ready):
                return
            self.attach(self.own, edges.where(ready))
            self._done[ready] = True
            np.add.at(self._tried, edges.child[ready], 1)
            np.minimum.at(self._nearest, edges.child[ready], ranks[ready])

    def reach_crowds(self, crowded: Mask) -> None:
        """Tie clusters whose records have so many relatives that no member is among the nearest.

        One record of each cluster is aligned with labelled members, and the rest follow it.
        """
        waiting = crowded & (self.ties.root < 0) & (self.ties.classes >= 0)
        leads, (child, parent) = waiting.copy(), self.within
        leads[child[waiting[parent] & (parent < child)]] = False
        self.try_labelled(self.own, np.flatnonzero(leads))
        self.spread()

    def explain_followers(self) -> None:
        """Say why the records that follow one with a real but flawed match are not tied.

        They were never aligned with a labelled member, so they would pass for unrelated. Each is
        now aligned with one. None is tied by that: in a large cluster, some would pass by luck.
        """
        ties = self.ties
        untied = ties.root < 0
        child, parent = self.within.where(untied[self.within.child] & untied[self.within.parent])
        handed = ties.no_call.copy()
        while (rising := handed[parent] > handed[child]).any():
            np.maximum.at(handed, child[rising], handed[parent[rising]])
        rows = np.flatnonzero((ties.no_call == NoCall.UNRELATED) & (handed != NoCall.UNRELATED))
        trial = Claimants(self.numbers, Ties.untied(ties.classes))
        self.attach(trial, Edges(*self.members.pairs(rows, ties.classes[rows], 1)), screen=True)
        ties.no_call[rows] = np.where(trial.ties.root < 0, trial.ties.no_call, handed)[rows]

    def held_out(self, predicted: Indices, crowded: Mask) -> Ties:
        """Tie each labelled record to its predicted class, without the help of its own label."""
        ties, labelled = self.ties, self.y >= 0
        records = Claimants(self.numbers, Ties.untied(np.where(labelled, predicted, -1)))
        wanted, (child, parent) = records.ties.classes, self.edges
        usable = ties.firm[parent] & (ties.root[parent] != child)
        edges = self.edges.where(usable & (ties.classes[parent] == wanted[child]))
        self.try_in_turn(records, edges, TRIES)
        rows = np.flatnonzero(crowded & (wanted >= 0) & (records.ties.root < 0))
        self.try_labelled(records, rows, own_rows=True)

        # The records that lean on a label may themselves be linked to those of another.
        lacking = np.append(labelled & (wanted == self.y) & (records.ties.root < 0), False)
        near, far = (ties.root[side] for side in self.within)
        borders = self.within.where(lacking[near] & ties.firm[self.within.parent] & (near != far))
        order = np.lexsort((borders.ranks(), ties.root[borders.child]))
        order = order[Edges(ties.root[borders.child[order]], order).ranks() < TRIES]
        across = Claimants(self.numbers, Ties.untied(ties.classes))
        self.try_in_turn(across, borders.where(np.sort(order)), TRIES)
        records.ties.no_call[ties.root[across.ties.root >= 0]] = NoCall.NONE
        return records.ties

    def twins(self, records: Claimants, edges: Edges, contested: Indices) -> Mask:
        """Mark the records that a labelled member of their class matches nearly exactly.

        `edges` lead to their closest relatives. The `contested` classes are left out.
        """
        own, found = records.ties, np.zeros(len(records.numbers), bool)
        edges = edges.where(self.y[edges.parent] >= 0)
        edges = edges.where(self.y[edges.parent] == own.classes[edges.child])
        edges, chained = edges.where(edges.ranks() == 0), np.flatnonzero(own.close)
        child, member = np.hstack([edges, (chained, own.root[chained])])
        found[child[self._alike(records.numbers[child], self.numbers[member])]] = True
        return found & ~np.isin(own.classes, contested) & (own.no_call == NoCall.NONE)

    def contested(self, edges: Edges) -> Indices:
        """Return the classes that have a labelled member near-identical to another class's."""
        ties = self.ties
        rivals = edges.where(ties.close[edges.child] & ties.close[edges.parent])
        rivals = rivals.where(ties.classes[rivals.child] != ties.classes[rivals.parent])
        first, second = (ties.root[side] for side in rivals.where(rivals.ranks() == 0))
        alike = self._alike(self.numbers[first], self.numbers[second])
        return self.y[np.append(first[alike], second[alike])]

    def _alike(self, first: Indices, second: Indices) -> Mask:
        lengths = self.lengths(first, second)
        alike = lengths.min(axis=1) >= limits.NEAR_COVER * lengths.max(axis=1)
        asked = alike & (first != second)
        alike[asked] = near_identical(self.matcher.between(first[asked], second[asked]))
        return alike
