"""C-RPC and SC-RPC (Zhu, Schleif and Hammer, Algorithm 1): prototypes grow from set B."""

import numpy as np

from ssvq.core import Indices, Progress, Proximity, no_progress
from ssvq.learn.papers.conformal import nonconformity, own_scores, p_values, set_b
from ssvq.learn.papers.rpc import (
    Codebook,
    add_prototypes,
    class_distances,
    first_prototypes,
    train_rpc,
)

SMALLEST_B = 5
IMPROVE = 0.01
MAX_ROUNDS = 100
PATIENCE = 10

LANDMARKS = 500
_STEPS_A_ROUND = 30
_MEDIAN_SAMPLE = 50
_HELD_OUT = 5


def train_scrpc(
    proximity: Proximity, y: Indices, *, seed: int = 0, progress: Progress = no_progress
) -> Codebook:
    """Algorithm 1, with the unlabelled records as T2."""
    rng = np.random.default_rng(seed)
    # Drawn without regard to y, so that a retrain finds these columns already computed.
    landmarks = rng.permutation(len(y))[:LANDMARKS]
    start = first_prototypes(proximity, y, landmarks)
    return _grow(proximity, y, np.flatnonzero(y < 0), start, rng, progress)


def train_crpc(
    proximity: Proximity, y: Indices, *, seed: int = 0, progress: Progress = no_progress
) -> Codebook:
    """Algorithm 1 on the labelled records alone: a fifth of each class stands in for T2."""
    rng = np.random.default_rng(seed)
    shuffled = [rng.permutation(np.flatnonzero(y == label)) for label in range(y.max() + 1)]
    held_out = np.concatenate([members[_HELD_OUT - 1 :: _HELD_OUT] for members in shuffled])
    kept = y.copy()
    kept[held_out] = -1
    start = first_prototypes(proximity, kept, held_out)
    grown = _grow(proximity, kept, held_out, start, rng, progress)
    return train_rpc(proximity, y, grown)


def median(proximity: Proximity, records: Indices, rng: np.random.Generator) -> int:
    """Return the record least dissimilar in sum to the rest, within a capped sample."""
    sample = np.sort(rng.permutation(records)[:_MEDIAN_SAMPLE])
    return int(sample[proximity.block(sample, sample).sum(axis=1).argmin()])


def _grow(
    proximity: Proximity,
    y: Indices,
    t2: Indices,
    start: Codebook,
    rng: np.random.Generator,
    progress: Progress,
) -> Codebook:
    t1 = np.flatnonzero(y >= 0)

    def accuracy(codebook: Codebook) -> float:
        return float(np.mean(class_distances(proximity, codebook, t1).argmin(axis=1) == y[t1]))

    def doubtful(codebook: Codebook) -> Indices:
        calibration = own_scores(nonconformity(class_distances(proximity, codebook, t1)), y[t1])
        strangeness = nonconformity(class_distances(proximity, codebook, t2))
        return t2[set_b(p_values(calibration, strangeness))]

    best = current = train_rpc(proximity, y, start)
    best_accuracy, stale = accuracy(best), 0
    # Rounding must not decide whether one record in a hundred is a gain of 1%.
    needed = IMPROVE - 1e-9
    for done in range(MAX_ROUNDS):
        progress("Growing prototypes", done / MAX_ROUNDS)
        if stale > PATIENCE or best_accuracy + needed > 1 or len(t2) < SMALLEST_B:
            break
        b = doubtful(current)
        if len(b) < SMALLEST_B:
            break
        centre = np.array([median(proximity, b, rng)])
        label = y[t1[proximity.block(centre, t1).argmin(axis=1)]]
        grown = add_prototypes(proximity, current, centre, label)
        current = train_rpc(proximity, y, grown, steps=_STEPS_A_ROUND)
        stale += 1
        if (reached := accuracy(current)) >= best_accuracy + needed:
            best, best_accuracy, stale = current, reached, 0
    return best
