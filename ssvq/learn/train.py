"""From proximities and labels to everything the app shows."""

import numpy as np
from threadpoolctl import threadpool_limits

from ssvq.core import (
    MODELS,
    Fit,
    Indices,
    InputError,
    Mask,
    Progress,
    Prototypes,
    Proximity,
    Reason,
    no_progress,
)
from ssvq.core.support import NoCall
from ssvq.learn.calibration import (
    best_class,
    plain_p_values,
    reconcile,
    stratified_p_values,
    suspicion,
)
from ssvq.learn.guided.anchors import Anchors
from ssvq.learn.guided.evidence import Evidence
from ssvq.learn.guided.exemplars import describe, grow_prototypes
from ssvq.learn.guided.field import Field, field_of
from ssvq.learn.guided.weights import IMPOSSIBLE, weigh_evidence
from ssvq.learn.papers.conformal import set_b
from ssvq.learn.papers.models import cross_validated
from ssvq.learn.questions import doubts, rank_questions, reasons


def train(
    proximity: Proximity,
    y: Indices,
    *,
    model: str = "guided",
    seed: int = 0,
    avoid: Mask | None = None,
    threads: int = 1,
    progress: Progress = no_progress,
) -> Fit:
    """Train on (n,) classes 0..L-1, all present, with -1 for unlabelled. L may be 0.

    Records marked in `avoid` are never queued. Pass the same proximity object to every retrain:
    work on its graph is then reused, which changes the time taken and never the result.
    """
    if model not in MODELS:
        raise InputError(f"There is no model {model!r}. Choose from: {', '.join(MODELS)}.")
    askable = y < 0 if avoid is None else (y < 0) & ~avoid
    progress("Building the neighbour graph", 0.0)
    field = field_of(proximity)
    field.threads = threads
    # The order of a threaded sum, and so its rounding, depends on the number of threads.
    with threadpool_limits(1, user_api="blas"):
        if y.max() < 0:
            return _without_labels(field, y, askable, seed)
        return _with_labels(proximity, field, y, askable, model, seed, progress)


def _with_labels(
    proximity: Proximity,
    field: Field,
    y: Indices,
    askable: Mask,
    model: str,
    seed: int,
    progress: Progress,
) -> Fit:
    labelled = y >= 0
    progress("Spreading the labels", 0.1)
    anchors = Anchors(field, y)
    progress("Weighing the evidence", 0.3)
    evidence = Evidence(proximity, field, anchors, y)
    opinion = weigh_evidence(evidence, y)
    familiar, doubt, why = opinion.familiar, doubts(opinion, y), reasons(opinion)
    if model == "guided":
        suspect = suspicion(opinion.scores, familiar, y)
        # From here on the chances allow for a class that nobody has named.
        scores, codebook = opinion.scores, None
        scores += np.log(familiar)[:, None]
        p = stratified_p_values(np.maximum(scores, IMPOSSIBLE, out=scores), y)
    else:
        scores, codebook = cross_validated(model, proximity, y, seed, progress)
        suspect, p = suspicion(scores, familiar, y), plain_p_values(scores, y)

    guesses = best_class(scores)
    predicted = np.where(labelled, y, guesses)
    called = labelled | (opinion.resembles & (predicted >= 0))
    scores[labelled, y[labelled]] = max(scores.max(), 0) + 1
    reconcile(p, scores, called, familiar, y)
    in_set_b = set_b(p) & ~labelled

    progress("Growing prototypes", 0.6)
    if codebook is None:
        codebook = grow_prototypes(proximity, anchors.records, predicted, in_set_b & called, seed)
    prototypes = describe(proximity, codebook, predicted, called, labelled)
    progress("Choosing the next questions", 0.7)
    candidates = np.argsort(-scores, axis=1, kind="stable")[:, :8]
    return Fit(
        candidates=candidates,
        chances=np.exp(np.take_along_axis(scores, candidates, 1).clip(max=0)),
        no_call=np.where(called, NoCall.NONE, NoCall.UNRELATED),
        second=np.full(len(y), -1),
        predicted=predicted,
        called=called,
        p_values=p,
        scores=scores,
        in_set_b=in_set_b,
        prototypes=prototypes,
        queue=rank_questions(field, anchors.sharp, doubt, askable, in_set_b, seed),
        reasons=why,
        best_hit=evidence.hits.best,
        held_out=np.where(labelled, guesses, -1),
        suspicion=suspect,
    )


def _without_labels(field: Field, y: Indices, askable: Mask, seed: int) -> Fit:
    n = len(y)
    nobody, nothing, everyone = np.full(n, -1), np.zeros(0, dtype=int), np.ones(n, dtype=bool)
    return Fit(
        candidates=nobody[:, None],
        chances=np.zeros((n, 1)),
        no_call=np.full(n, NoCall.NO_LABELS),
        second=nobody,
        predicted=nobody,
        called=~everyone,
        p_values=np.zeros((n, 0)),
        scores=np.zeros((n, 0)),
        in_set_b=everyone,
        prototypes=Prototypes(nothing, nothing, nothing, np.zeros((0, 0)), nobody),
        queue=rank_questions(field, Anchors(field, y).sharp, np.ones(n), askable, everyone, seed),
        reasons=np.full(n, Reason.REPRESENTATIVE),
        best_hit=nobody,
        held_out=nobody,
        suspicion=np.zeros(n),
    )
