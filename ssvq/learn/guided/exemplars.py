"""Prototypes as the sparse explanation of a set of predictions."""

import numpy as np

from ssvq.core import Indices, Mask, Prototypes, Proximity
from ssvq.learn.papers.rpc import Codebook, add_prototypes, mix, prototype_distances
from ssvq.learn.papers.scrpc import SMALLEST_B, median

_ROUNDS = 2
_MOST_A_ROUND = 15
_MOST_DOUBTFUL = 2000


def grow_prototypes(
    proximity: Proximity, anchors: Indices, classes: Indices, doubtful: Mask, seed: int
) -> Codebook:
    """Algorithm 1's growth, with the graph's `classes` in place of the nearest label.

    Each class starts with one prototype, at the mean of its anchors. Where enough of its
    `doubtful` members lie nearer to another class's prototype, their median becomes a new one.
    """
    rng = np.random.default_rng(seed)
    labels, support = np.arange(classes.max() + 1), np.sort(anchors)
    members = classes[support] == labels[:, None]
    codebook = mix(proximity, labels, support, members / members.sum(axis=1, keepdims=True))
    rows = np.flatnonzero(doubtful)
    rows = rows[:: 1 + len(rows) // _MOST_DOUBTFUL]
    for _ in range(_ROUNDS):
        if len(rows) < SMALLEST_B:
            break
        nearest = codebook.classes[prototype_distances(proximity, codebook, rows).argmin(axis=1)]
        rows = rows[nearest != classes[rows]]
        counts = np.bincount(classes[rows], minlength=len(labels))
        needy = np.argsort(-counts, kind="stable")[:_MOST_A_ROUND]
        needy = needy[counts[needy] >= SMALLEST_B]
        if not len(needy):
            break
        centres = [median(proximity, rows[classes[rows] == label], rng) for label in needy]
        codebook = add_prototypes(proximity, codebook, np.array(centres), needy)
    return codebook


def describe(
    proximity: Proximity, codebook: Codebook, classes: Indices, called: Mask, labelled: Mask
) -> Prototypes:
    """Tie prototypes to real records, given each record's label or else prediction (or -1)."""
    exemplars, assigned = np.zeros(len(codebook.classes), dtype=int), np.full(len(classes), -1)
    for label in np.unique(codebook.classes):
        own = np.flatnonzero(codebook.classes == label)
        used = codebook.weights[own].any(axis=0)
        # Labelled records come first, and so win ties.
        rows = np.flatnonzero(classes == label)
        rows = rows[np.argsort(~labelled[rows], kind="stable")]
        to_support = proximity.block(rows, codebook.support[used])
        distances = to_support @ codebook.weights[own][:, used].T - codebook.spread[own]
        assigned[rows] = own[distances.argmin(axis=1)]
        exemplars[own] = rows[np.where(called[rows, None], distances, np.inf).argmin(axis=0)]
    return Prototypes(codebook.classes, exemplars, codebook.support, codebook.weights, assigned)
