"""The default model as a whole: learn a `Rule`, and predict with it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ssvq.core import Floats, Indices, Mask, Neighbours, Prediction, Progress
from ssvq.core.fit import Experience, Rule, SparseRows
from ssvq.core.support import NoCall, Support
from ssvq.learn.calls import CallOptions, least_called
from ssvq.learn.guided import spot_checks
from ssvq.learn.guided.adapting import size_offsets, term_weights
from ssvq.learn.guided.constants import Constants
from ssvq.learn.guided.distances import (
    UNRELATED,
    Mixtures,
    Ranking,
    rank,
    shortlist,
)
from ssvq.learn.guided.geometry import Geometry
from ssvq.learn.guided.hits import among, as_hits, nearest_labels
from ssvq.learn.guided.probability import (
    Guesses,
    calibrated,
    experience,
    lies_within,
    probabilities,
)
from ssvq.learn.guided.prototypes import Learner, spaced
from ssvq.learn.guided.strangeness import calibration_scores, conformal, is_doubtful

CANDIDATES = 8
"""How many classes are kept for each record."""
_MOST_SAMPLED = 4000

Supporter = Callable[[Indices], Support]
"""Judges the homology behind each record's predicted class."""


@dataclass(frozen=True)
class Labels:
    """What people have said about n records, and the L classes that they have named."""

    y: Indices
    """(n,) people's labels; -1 for the rest."""
    hints: Indices
    """(n,) unverified names; -1 for the rest."""
    ancestors: Indices
    """(L + 1, levels) as in `Rule`."""
    turns: Floats
    """(n,) the order in which records are drawn as tests."""

    @property
    def said(self) -> Indices:
        """(n,) each record's label, or else its hint."""
        return np.where(self.y >= 0, self.y, self.hints)


class Learnt(NamedTuple):
    """A rule, and what it says of the records that it was learnt from."""

    rule: Rule
    mixtures: Mixtures
    guesses: Guesses
    options: CallOptions


def learn_rule(
    geometry: Geometry,
    neighbours: Neighbours,
    nearest: Neighbours,
    labels: Labels,
    supporter: Supporter,
    error_rate: float,
    progress: Progress,
) -> Learnt:
    """Train the prototypes, then calibrate on people's labels, each held out in turn.

    `nearest` lists each record's nearest labelled or hinted records.
    """
    constants, y, said, ancestors = geometry.constants, labels.y, labels.said, labels.ancestors
    everyone, labelled = np.arange(len(y)), np.flatnonzero(y >= 0)
    named = int(y.max()) + 1
    trust = np.where(y >= 0, 1, constants.hint_weight).astype(np.float32)
    hits = as_hits(nearest, neighbours, geometry, said, trust)
    mixtures, found = Learner(geometry.points, hits, said, trust, named, constants).learn(progress)

    progress("Calibrating", 0.0)
    examples = spaced(labelled, _MOST_SAMPLED)
    softness, hit_weight = term_weights(
        found.of(examples), mixtures.classes, y[examples], constants
    )
    count = len(ancestors) - 1
    sample = rank(
        found.of(spaced(everyone, _MOST_SAMPLED)),
        mixtures.classes,
        hit_weight,
        np.zeros(count),
        named,
    )
    offsets = size_offsets(sample, count, constants.softness, constants.evenness)
    ranking = _without_forebears(
        rank(found, mixtures.classes, hit_weight, offsets, named), ancestors
    )

    progress("Testing the homology behind each prediction", 0.0)
    support = _judged(supporter, ranking, y)
    guesses = Guesses(ranking, support, np.append(y, -1)[hits.indices])
    tests = spot_checks.done(testable(guesses), labels.turns, y >= 0)
    seen = experience(hits.of(examples), y[examples], y, guesses, ancestors)
    seen = calibrated(guesses, y, tests, ancestors, seen, constants)
    options = _options(guesses, ancestors, seen, constants, error_rate)
    weights = mixtures.weights
    rule = Rule(
        prototype_classes=mixtures.classes,
        owner=mixtures.owner,
        mixtures=SparseRows(weights.data, weights.indices, weights.indptr),
        trust=trust,
        softness=softness,
        hit_weight=hit_weight,
        offsets=offsets,
        ancestors=ancestors,
        calibration=calibration_scores(ranking.of(labelled), y[labelled], y, constants.floor),
        experience=seen,
        error_rate=error_rate,
        threshold=least_called(options, y < 0),
    )
    return Learnt(rule, mixtures, guesses, options)


def predict_new(
    rule: Rule,
    geometry: Geometry,
    y: Indices,
    neighbours: Neighbours,
    supporter: Supporter,
) -> Prediction:
    """Classify records that the model did not see, each without regard to the others.

    Parameters
    ----------
    rule, geometry
        The trained model.
    y
        The labels of its own records.
    neighbours
        The nearest of its own records to each new one.
    supporter
        Judges the new records' predicted classes.
    """
    weights = rule.mixtures.matrix(len(y))
    mixtures = Mixtures.of(rule.prototype_classes, rule.owner, weights, geometry.points)
    said = rule.prototype_classes[rule.owner]
    hits = as_hits(among(neighbours, rule.owner >= 0), neighbours, geometry, said, rule.trust)
    points = geometry.place(neighbours)
    found = shortlist(points, hits, mixtures, geometry.constants.hit_weight)
    found.prototypes[neighbours.indices[:, 0] < 0] = -1
    ranking = rank(found, mixtures.classes, rule.hit_weight, rule.offsets, int(y.max()) + 1)
    ranking = _without_forebears(ranking, rule.ancestors)
    support = _judged(supporter, ranking, y)
    guesses = Guesses(ranking, support, np.append(y, -1)[hits.indices])
    options = _options(
        guesses, rule.ancestors, rule.experience, geometry.constants, rule.error_rate
    )
    best_hit = nearest_labels(among(neighbours, y >= 0), points, geometry, y >= 0)[0]
    return prediction(rule, guesses, options, best_hit, geometry.constants.floor)


def prediction(
    rule: Rule, guesses: Guesses, options: CallOptions, best_hit: Indices, floor: float
) -> Prediction:
    """Give each record's candidates their probabilities and p-values, and make the calls."""
    ranking, shares, best = (
        guesses.ranking,
        guesses.ranking.shares(rule.softness),
        options.probability[:, :1],
    )
    # The rivals keep their proportions, and neither pass the best guess nor bring the sum over 1.
    first = shares[:, :1].clip(1e-6, 1 - 1e-6)
    chances = np.c_[best, shares[:, 1:] * np.minimum(best / first, (1 - best) / (1 - first))]
    p, other = conformal(ranking, rule.calibration, floor)
    listed, count = ranking.classes >= 0, len(np.unique(rule.prototype_classes))
    unlisted = count - listed.sum(axis=1)
    # Padding stands for the classes that are not listed, if there are any.
    p = np.where(listed | (unlisted > 0)[:, None], p, np.float32(0))
    call, no_call = options.call(rule.threshold)
    return Prediction(
        candidates=ranking.classes[:, :CANDIDATES].astype(np.int32),
        chances=chances[:, :CANDIDATES].astype(np.float32),
        p_values=p[:, :CANDIDATES],
        set_size=(listed & (p > rule.error_rate)).sum(axis=1)
        + unlisted * (other > rule.error_rate),
        call=call,
        no_call=no_call.astype(np.int8),
        second=options.support.second,
        in_set_b=(call < 0) | is_doubtful(p, len(rule.calibration), rule.error_rate),
        prototype=ranking.prototypes[:, 0],
        best_hit=best_hit,
    )


def _judged(supporter: Supporter, ranking: Ranking, y: Indices) -> Support:
    """Test the homology behind each best guess. A class that only hints name has none."""
    best = ranking.classes[:, 0]
    support = supporter(best)
    unconfirmed: Mask = (best >= 0) & ~np.isin(best, y)
    return support._replace(no_call=np.where(unconfirmed, NoCall.HINTS_ONLY, support.no_call))


def testable(guesses: Guesses) -> Indices:
    """Return each best guess that homology supports, and so could be called; else -1."""
    return np.where(guesses.supported, guesses.ranking.classes[:, 0], -1)


def _options(
    guesses: Guesses,
    ancestors: Indices,
    seen: Experience,
    constants: Constants,
    error_rate: float,
) -> CallOptions:
    classes = ancestors[guesses.ranking.classes[:, 0]]
    return CallOptions(
        classes, *probabilities(guesses, ancestors, seen, constants), guesses.support, error_rate
    )


def _without_forebears(ranking: Ranking, ancestors: Indices) -> Ranking:
    """Drop a class where its closest rival lies below it, and is ahead or not far behind.

    A label at an inner level means "somewhere below here", so it is no rival of its children.
    """
    for _ in range(ancestors.shape[1] - 1):
        classes, distances = ranking.classes, ranking.distances
        forebear = (classes[:, :, None] == ancestors[classes[:, 0], None, 1:]).any(axis=2)
        forebear[:, 0] = lies_within(classes[:, 1:2], classes[:, 0], ancestors)[:, 0]
        forebear[:, 0] &= distances[:, 1] < distances[:, 0] + UNRELATED / 2
        forebear &= classes >= 0
        if not forebear.any():
            break
        ranking = ranking.without(forebear)
    return ranking
