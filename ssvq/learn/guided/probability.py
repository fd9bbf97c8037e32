"""The chance that a best guess is right, at its own level of the hierarchy and at each above it.

It is a product of two logistic terms: the chance that the record is in a class that has a name,
and the chance that the guess is then the right one. Their weights are fitted once, on many kinds
of project. A project's held-out labels then rescale the log odds.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from ssvq.core import Floats, Indices, Mask
from ssvq.core.fit import Experience
from ssvq.core.support import NoCall, Support
from ssvq.learn.guided.constants import Constants
from ssvq.learn.guided.distances import UNRELATED, Ranking
from ssvq.learn.guided.hits import Hits

_PRIOR_LONE, _PRIOR_LABELS = 0.5, 5
"""Added to the counts, so that a few labels never show that every class has been found."""
_LEAST_SHARE = 0.02
_WIDEST_LEAD = 4.0
_NEWTON_STEPS = 10
_FEW_HITS = 4
_TERM_SCALE = 6.0
_SUREST = 1e-4


class Guesses(NamedTuple):
    """All that is known of m best guesses."""

    ranking: Ranking
    support: Support
    """What the test of homology says of each."""
    hits: Indices
    """(m, few) the classes of each record's nearest labels, nearest first; padded with -1."""

    @property
    def supported(self) -> Mask:
        """(m,) whether each passes that test."""
        return self.support.no_call == NoCall.NONE

    @property
    def tie(self) -> Floats:
        """(m,) each one's cosine with its prototype; 0 without homology."""
        return self.supported * (1 - self.ranking.geometric[:, 0] / 2).clip(0)

    def of(self, rows: Indices) -> "Guesses":
        """Return the guesses for some of the records."""
        return Guesses(
            self.ranking.of(rows),
            Support._make(part[rows] for part in self.support),
            self.hits[rows],
        )


class Features(NamedTuple):
    """What is read of m guesses. The first two fields begin with a column of ones."""

    named: Floats
    """For the chance that the record's class has a name:

    - the log share of labels that are alone in their class (Good and Turing). The better a
      guess is tied to its class, the more only those count that were tied to a wrong one;
    - the log share of labels that have another class nearer than this record's best hit;
    - the log share that are farther than that from their own class;
    - the best hit's lead over the best rival's.
    """
    right: Floats
    """For the chance that the guess is then right: the log of d- / d+, and whether homology
    supports it."""
    local: Floats
    """What only a project's own labels give weight to: the shares of the nearest few labels and
    of all listed ones that agree, and both terms of the distance."""

    def log_odds(self, constants: Constants, caution: float = 0) -> Floats:
        """Multiply the terms. `caution` is taken from the log odds that a class has a name."""
        named = expit(self.named @ constants.named_odds - caution)
        both = named * expit(self.right @ constants.right_odds)
        return logit(both.clip(_SUREST, 1 - _SUREST))

    def terms(self, odds: Floats) -> Floats:
        """Return the columns whose weights a project's labels fit, to correct the log `odds`.

        All but the constant are scaled down, so that it takes many labels to give them weight.
        """
        columns = np.c_[odds, self.named[:, 2:], self.right[:, 1:], self.local] / _TERM_SCALE
        return np.c_[np.ones(len(odds)), columns]


def lies_within(classes: Indices, node: Indices, ancestors: Indices) -> Mask:
    """Mark which of the (m, k) classes are the row's node, or lie below it."""
    inside = np.zeros(classes.shape, bool)
    for level in ancestors.T:
        inside |= level[classes] == node[:, None]
    return inside & (node >= 0)[:, None]


def experience(
    hits: Hits, own: Indices, y: Indices, guesses: Guesses, ancestors: Indices
) -> Experience:
    """Sum up, at each level, the `hits` of a sample of labels whose classes are `own`."""
    theirs, lone, same, other = np.append(y, -1)[hits.indices], [], [], []
    for level in ancestors.T:
        labels = level[y[y >= 0]]
        alone = (labels >= 0) & (np.bincount(labels + 1)[labels + 1] == 1)
        counts = np.array([alone.sum(), guesses.tie[y >= 0][alone].sum()])
        lone.append((counts + _PRIOR_LONE) / (len(labels) + _PRIOR_LABELS))
        inside = lies_within(theirs, level[own], ancestors)
        above = (theirs[:, :, None] == ancestors[own, None]).any(axis=2)
        rivals = (theirs >= 0) & ~inside & ~above & (level[own] >= 0)[:, None]
        same.append(np.sort(hits.terms.min(axis=1, where=inside, initial=np.inf)))
        other.append(np.sort(hits.terms.min(axis=1, where=rivals, initial=np.inf)))
    members = (y >= 0) & (guesses.ranking.classes[:, 0] == y)
    return Experience(
        _ceiling(guesses, members, y < 0),
        np.array(lone),
        np.array(same),
        np.array(other),
        np.zeros((len(lone), 0)),
        np.zeros(len(lone)),
    )


def _ceiling(guesses: Guesses, members: Mask, unlabelled: Mask) -> float:
    """Bound the probability of a record that resembles no class, by Bayes' rule.

    If few known `members` are like that and many `unlabelled` records are, those are strangers.
    """
    unrelated = guesses.support.no_call == NoCall.UNRELATED
    known, others = (
        (unrelated[rows].sum() + 1) / (rows.sum() + 2) for rows in (members, unlabelled)
    )
    return min(1.0, float(known / others))


def features(
    guesses: Guesses, ancestors: Indices, seen: Experience, up: int, floor: float
) -> Features:
    """Describe the class that lies `up` levels above each best guess."""
    ranking = guesses.ranking
    best, rows = ranking.classes[:, 0], np.arange(len(ranking.other))
    rivals = (ranking.classes >= 0) & ~lies_within(ranking.classes, ancestors[best, up], ancestors)
    rivalled, rival = rivals.any(axis=1), (rows, rivals.argmax(axis=1))
    own, hit = np.minimum(ranking.distances[:, 0], ranking.other), ranking.hits[:, 0]
    distance = np.where(rivalled, ranking.distances[rival], ranking.other)
    lead = np.where(rivalled, ranking.hits[rival], ranking.beyond) - hit
    same, other, one = seen.same[up], seen.other[up], np.ones(len(rows))
    # In a large set, a record may never have been aligned with its class's labels. Its best hit
    # is then taken to be a usual one, and the graph says how far it leads.
    unknown = (hit >= ranking.beyond) & (guesses.hits[:, -1] < 0) & guesses.supported
    rival_on_graph = np.where(rivalled, ranking.geometric[rival], UNRELATED)
    lead = np.where(unknown, rival_on_graph - ranking.geometric[:, 0], lead)
    known = same[np.isfinite(same)]
    hit = np.where(unknown, known[len(known) // 2] if len(known) else 0, hit)
    # A lead is worth nothing if it comes from a repeat or a tag, or if another class matches too.
    real = ~np.isin(guesses.support.no_call, [NoCall.REPEATS, NoCall.PARTIAL])
    real &= guesses.support.second < 0
    lead, distance = lead * real, np.where(real, distance, own)
    # One or two distances within classes say little, so the share is drawn towards one half.
    padding = max(1, 2 * _PRIOR_LABELS - len(known))
    named = [
        one,
        np.log(np.interp(guesses.tie, [0, 1], seen.lone[up])),
        np.log(np.searchsorted(other, hit) / (len(other) + 1) + _LEAST_SHARE),
        np.log1p(-(np.searchsorted(same, hit) + padding / 2) / (len(known) + padding)),
        lead.clip(-_WIDEST_LEAD, _WIDEST_LEAD),
    ]
    right = [one, np.log((distance + floor) / (own + floor)), guesses.supported]
    agree, listed = lies_within(guesses.hits, ancestors[best, up], ancestors), guesses.hits >= 0
    local = [
        logit((agree[:, :count].sum(axis=1) + 0.5) / (listed[:, :count].sum(axis=1) + 1))
        for count in (_FEW_HITS, None)
    ]
    local += [ranking.geometric[:, 0], np.log(hit + _LEAST_SHARE)]
    return Features(*(np.stack(columns, axis=1) for columns in (named, right, local)))


def calibrated(
    guesses: Guesses,
    y: Indices,
    tests: Mask,
    ancestors: Indices,
    seen: Experience,
    constants: Constants,
) -> Experience:
    """Fit each level's log odds to the held-out guesses for the labels `y`.

    The queue asks about hard records, whose outcomes say little about the rest. So a label counts
    fully only if it was drawn as a test, or as far as the labels are as easy as all the records.
    """
    lines, cautions = [], []
    for up in range(ancestors.shape[1]):
        node = ancestors[guesses.ranking.classes[:, 0], up]
        right = lies_within(y[:, None], node, ancestors)[:, 0]
        # A label above the guess says neither that it is right nor that it is wrong.
        held = (y >= 0) & (node >= 0) & (right | ~lies_within(node[:, None], y, ancestors)[:, 0])
        found = features(guesses, ancestors, seen, up, constants.floor)
        odds = found.log_odds(constants)
        errors, terms = expit(-odds), found.terms(odds)
        likeness = min(1, errors[node >= 0].mean() / errors[held].mean()) if held.any() else 0
        weights = np.where(tests[held], 1, likeness**4)
        line, variance = _correction(
            odds[held], terms[held], right[held], weights, constants.firmness
        )
        lines.append(line)
        # Less caution is needed the more the labels show, and once new classes have dried up.
        finding = seen.lone[up, 0] / (seen.lone[up, 0] + _LEAST_SHARE)
        cautions.append(constants.caution * finding * np.sqrt(variance * constants.firmness))
    return seen._replace(lines=np.array(lines), cautions=np.array(cautions))


def _correction(
    odds: Floats, terms: Floats, right: Mask, weights: Floats, firmness: float
) -> tuple[Floats, float]:
    """Fit the terms' weights, held near zero. Return them, and the variance of the first."""
    line = np.zeros(terms.shape[1])
    for _ in range(_NEWTON_STEPS):
        p = expit(odds + terms @ line)
        curvature = (terms.T * weights * p * (1 - p)) @ terms + firmness * np.eye(len(line))
        step = np.linalg.solve(curvature, terms.T @ (weights * (right - p)) - firmness * line)
        line += step / max(1, np.abs(step).max())
    return line, float(1 / curvature[0, 0])


def probabilities(
    guesses: Guesses, ancestors: Indices, seen: Experience, constants: Constants
) -> tuple[Floats, Floats]:
    """Return (m, levels) probabilities, and cautious ones for the error rate's budget.

    Neither falls from one level to the next above. How many classes have no name is the least
    certain part of the estimate, so the cautious figure assumes more of them.
    """
    levels = []
    for up, (line, caution) in enumerate(zip(seen.lines, seen.cautions, strict=True)):
        found = features(guesses, ancestors, seen, up, constants.floor)
        both = (found.log_odds(constants, less) for less in (0, caution))
        levels.append([expit(odds + found.terms(odds) @ line) for odds in both])
    rising = np.maximum.accumulate(np.transpose(levels, (1, 2, 0)), axis=2)
    unrelated = guesses.support.no_call == NoCall.UNRELATED
    rising[:, unrelated] = rising[:, unrelated].clip(max=seen.ceiling)
    plain, cautious = (rising * (ancestors[guesses.ranking.classes[:, 0]] >= 0)).astype(np.float32)
    return plain, cautious
