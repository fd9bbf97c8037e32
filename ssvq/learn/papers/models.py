"""The papers' own models, scored so that they can be calibrated like the default."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ssvq.core import Floats, Indices, Progress, Proximity
from ssvq.learn.papers import graph
from ssvq.learn.papers.conformal import best_rival, nonconformity
from ssvq.learn.papers.rpc import Codebook, class_distances, train_rpc
from ssvq.learn.papers.scrpc import train_crpc, train_scrpc

IMPOSSIBLE = -1e4
"""The score of a class about which there is no evidence at all."""
_FOLDS = 5

Scored = tuple[Floats, Codebook | None]


def _prototypes(
    learn: Callable[..., Codebook], proximity: Proximity, y: Indices, seed: int
) -> Scored:
    codebook = learn(proximity, y, seed=seed)
    strangeness = nonconformity(class_distances(proximity, codebook, np.arange(len(y))))
    return -np.log(np.maximum(strangeness, 1e-30)), codebook


def _graph(
    spread: Callable[..., Floats], normalised: bool, proximity: Proximity, y: Indices, seed: int
) -> Scored:
    """Score each class by its lead over the best rival, as a share of the row's range."""
    outputs = spread(graph.affinity(proximity), y)
    values = graph.normalise(outputs) if normalised else outputs
    if values.shape[1] > 1:
        total = np.abs(values).sum(axis=1, keepdims=True)
        values = (values + best_rival(-values)) / np.where(total > 0, total, 1)
    return np.where(outputs.any(axis=1, keepdims=True), values, IMPOSSIBLE), None


PUBLISHED: dict[str, Callable[[Proximity, Indices, int], Scored]] = {
    "sc-rpc": partial(_prototypes, train_scrpc),
    "c-rpc": partial(_prototypes, train_crpc),
    "rpc": partial(_prototypes, lambda proximity, y, seed: train_rpc(proximity, y)),
    "consistency": partial(_graph, graph.consistency, False),
    "consistency-normalised": partial(_graph, graph.consistency, True),
    "harmonic": partial(_graph, graph.harmonic, False),
    "harmonic-normalised": partial(_graph, graph.harmonic, True),
}


def cross_validated(
    model: str, proximity: Proximity, y: Indices, seed: int, progress: Progress
) -> Scored:
    """(n, L) scores, a labelled record's from a model trained without its fold."""
    scores, codebook = PUBLISHED[model](proximity, y, seed)
    shuffled = np.random.default_rng(seed).permutation(np.flatnonzero(y >= 0))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    scores[by_class] = IMPOSSIBLE
    for fold in range(min(_FOLDS, len(by_class))):
        progress("Calibrating", fold / _FOLDS)
        held = by_class[fold::_FOLDS]
        kept = np.setdiff1d(by_class, held)
        if len(kept):
            rest = np.full(len(y), -1)
            present, rest[kept] = np.unique(y[kept], return_inverse=True)
            scores[np.ix_(held, present)] = PUBLISHED[model](proximity, rest, seed)[0][held]
    return scores, codebook
