"""From proximities and labels to everything that the app shows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from threadpoolctl import ThreadpoolController

from ssvq.core import (
    MODELS,
    Fit,
    Indices,
    InputError,
    Mask,
    Neighbours,
    Prediction,
    Progress,
    Prototypes,
    Proximity,
    Reason,
    no_progress,
)
from ssvq.core.fit import SparseRows
from ssvq.core.support import Homology, NoCall
from ssvq.learn import exemplars
from ssvq.learn.guided import spot_checks
from ssvq.learn.guided.constants import DEFAULTS, Constants
from ssvq.learn.guided.geometry import FIRST_RANK, RANK, Geometry, embed
from ssvq.learn.guided.graph import NEIGHBOURS
from ssvq.learn.guided.hits import nearest_labels, nearest_marked
from ssvq.learn.guided.model import CANDIDATES, Labels, learn_rule, prediction, testable
from ssvq.learn.papers.models import cross_validated
from ssvq.learn.published import published_prediction
from ssvq.learn.questions import PICKS, Doubts, rank_questions, reasons, with_tests, worth
from ssvq.learn.support import DistanceHomology

Embed = Callable[[Neighbours, Constants, int, int, Progress], Geometry]
_BLAS = ThreadpoolController()


@dataclass
class Space:
    """A proximity, with the work on it that needs no labels. Keep it between retrains."""

    proximity: Proximity
    homology: Homology | None = None
    """The test for a call. By default it is made from the distances."""
    constants: Constants = DEFAULTS
    embed: Embed = embed
    """Replace it to keep the geometry on disk."""
    _geometries: dict[int, Geometry] = field(default_factory=dict, init=False)

    @cached_property
    def neighbours(self) -> Neighbours:
        """Each record's nearest others."""
        return self.proximity.neighbours(NEIGHBOURS)

    @cached_property
    def judge(self) -> Homology:
        """The test for a call."""
        return self.homology or DistanceHomology(self.proximity)

    def geometry(self, rank: int, threads: int = 1, progress: Progress = no_progress) -> Geometry:
        """Return the records' points, which are computed once."""
        if rank not in self._geometries:
            found = self.embed(self.neighbours, self.constants, rank, threads, progress)
            self._geometries[rank] = found
        return self._geometries[rank]

    def over(self, proximity: Proximity) -> "Space":
        """Return the same records under other dissimilarities, with the same test for a call."""
        return (
            self
            if proximity is self.proximity
            else replace(self, proximity=proximity, homology=self.judge)
        )


def train(
    space: Space,
    y: Indices,
    *,
    hints: Indices | None = None,
    ancestors: Indices | None = None,
    model: str = "guided",
    seed: int = 0,
    error_rate: float = 0.1,
    avoid: Mask | None = None,
    parked: Mask | None = None,
    threads: int = 1,
    progress: Progress = no_progress,
) -> Fit:
    """Train a model, predict every record's class, and rank the next questions.

    Parameters
    ----------
    space
        The records' proximities.
    y
        (n,) people's labels, as the numbers 0 to L - 1, all present; -1 for the rest.
    hints
        (n,) unverified names, numbered likewise or from L on. Only `guided` uses them.
    ancestors
        (classes, levels): each class, then those above it, padded with -1. Flat by default.
    model, seed, error_rate
        As in the project's settings.
    avoid, parked
        (n,) records that are never queued; and those of them that a curator has seen and put off.
    threads, progress
        These never change the result.
    """
    if model not in MODELS:
        raise InputError(f"There is no model {model!r}. Choose from: {', '.join(MODELS)}.")
    askable = y < 0 if avoid is None else (y < 0) & ~avoid
    if hints is None or model != "guided":
        hints = np.full(len(y), -1)
    if ancestors is None:
        ancestors = np.arange(max(y.max(), hints.max()) + 1)[:, None]
    labels = Labels(
        y,
        hints,
        np.pad(ancestors, ((0, 1), (0, 0)), constant_values=-1),
        spot_checks.turns(askable, y >= 0, seed),
    )
    # The order of a threaded sum, and so its rounding, depends on the number of threads.
    with _BLAS.limit(limits=1, user_api="blas"):
        if labels.said.max() < 0:
            return _without_labels(space, askable, seed, threads, progress)
        geometry = space.geometry(RANK, threads, progress)
        nearest = nearest_marked(space.proximity, space.neighbours, labels.said >= 0)
        supporter = partial(space.judge.support, y)
        learnt = learn_rule(
            geometry, space.neighbours, nearest, labels, supporter, error_rate, progress
        )
        if hints.max() >= 0:
            nearest = nearest_marked(space.proximity, space.neighbours, y >= 0)
        best_hit, closeness = nearest_labels(nearest, geometry.points, geometry, y >= 0)
        floor = space.constants.floor
        said = prediction(learnt.rule, learnt.guesses, learnt.options, best_hit, floor)
        codebook = None
        if model != "guided":
            scores, codebook = cross_validated(model, space.proximity, y, seed, progress)
            said = published_prediction(scores, y, said, supporter, learnt.rule)
        held_out = np.where(y >= 0, said.predicted, -1)
        suspicion = np.where((y >= 0) & (held_out != y), said.probability, 0)
        said = _with_labels_first(said, y)

        progress("Choosing the next questions", 0.0)
        if codebook is None:
            ranking = learnt.guesses.ranking
            prototypes = exemplars.of_mixtures(
                learnt.mixtures, geometry.points, ranking, y, said.predicted, said.called
            )
        else:
            prototypes = exemplars.of_codebook(
                codebook, space.proximity, y, said.predicted, said.called
            )
        parked = np.zeros(len(y), bool) if parked is None else parked
        doubts = Doubts.of_model(learnt, geometry, space.neighbours, nearest, closeness, parked)
        weights = worth(space.judge.related(), y, parked, space.constants)
        queue = rank_questions(doubts, askable, weights, seed, space.constants)
    tests = spot_checks.due(testable(learnt.guesses), labels.turns, y, PICKS)
    queue, tests = with_tests(queue, tests, int((y >= 0).sum()), space.constants.test_every)
    why = reasons(learnt, space.constants)
    why[tests] = Reason.TEST
    said = replace(said, prototype=prototypes.assigned)
    return Fit(
        **{name: getattr(said, name) for name in Prediction.__annotations__},
        prototypes=prototypes,
        rule=learnt.rule,
        queue=queue,
        reasons=why,
        held_out=held_out,
        suspicion=suspicion,
    )


def _with_labels_first(said: Prediction, y: Indices) -> Prediction:
    """Make each given label its record's first candidate and its call. No figure is changed."""
    labelled = y >= 0
    is_own = (said.candidates == y[:, None]) & labelled[:, None]
    unlisted = labelled & ~is_own.any(axis=1)
    is_own[unlisted, -1] = True
    order = np.argsort(~is_own, axis=1, kind="stable")
    candidates = np.take_along_axis(said.candidates, order, axis=1)
    chances = np.take_along_axis(said.chances, order, axis=1)
    p_values = np.take_along_axis(said.p_values, order, axis=1)
    candidates[unlisted, 0], chances[unlisted, 0] = y[unlisted], 0
    return replace(
        said,
        candidates=candidates,
        chances=chances,
        p_values=p_values,
        call=np.where(labelled, y, said.call),
        no_call=np.where(labelled, NoCall.NONE, said.no_call).astype(np.int8),
        in_set_b=said.in_set_b & ~labelled,
    )


def _without_labels(
    space: Space, askable: Mask, seed: int, threads: int, progress: Progress
) -> Fit:
    """Queue the records that stand for the largest groups."""
    n = len(askable)
    nobody, nothing, everyone = np.full(n, -1), np.zeros(0, int), np.ones(n, bool)
    points = space.geometry(FIRST_RANK, threads, progress).points
    weights = worth(space.judge.related(), nobody, ~everyone, space.constants)
    doubts = Doubts(points, space.neighbours, np.zeros(n), np.ones(n), np.full(n, np.inf))
    mixtures = SparseRows(np.zeros(0), nothing, np.zeros(1, int))
    return Fit(
        candidates=np.full((n, CANDIDATES), -1, np.int32),
        chances=np.zeros((n, CANDIDATES), np.float32),
        p_values=np.zeros((n, CANDIDATES), np.float32),
        set_size=np.zeros(n, int),
        call=nobody,
        no_call=np.full(n, NoCall.NO_LABELS, np.int8),
        second=nobody,
        in_set_b=everyone,
        prototype=nobody,
        best_hit=nobody,
        prototypes=Prototypes(nothing, nothing, nothing, mixtures, nobody),
        rule=None,
        queue=rank_questions(doubts, askable, weights, seed, space.constants),
        reasons=np.full(n, Reason.REPRESENTATIVE, np.int8),
        held_out=nobody,
        suspicion=np.zeros(n),
    )
