"""The queue: which record's label would teach the most."""

from dataclasses import dataclass

import numpy as np

from ssvq.core import Floats, Indices, Mask, Neighbours
from ssvq.learn.guided.constants import Constants

PICKS = 30
"""How many questions are chosen with regard to each other. The rest follow by their doubt."""
_CANDIDATES = 200
_WITNESSES = 1500
"""How many records are sampled to estimate what an answer would settle."""
_FOCUS = 1.5
_LOCAL = 0.5
_LONER = 0.1


@dataclass(frozen=True)
class Doubts:
    """What the queue reads of a model."""

    points: Floats
    neighbours: Neighbours
    closeness: Floats
    """(n,) the cosine with the nearest label's point, or 0."""
    doubt: Floats
    """(n,) how much is unknown about each record, from 0 to 1."""
    nearest_label: Floats
    """(n,) the dissimilarity to it; inf where none is known."""
    related: Mask
    """(n,) whether a record has any real relative."""


def rank_questions(doubts: Doubts, askable: Mask, seed: int, constants: Constants) -> Indices:
    """Return every askable record, best question first."""
    # The power keeps a slight doubt about many records from outweighing a real one. An answer
    # about a record with no relative settles nothing else.
    stakes = (
        doubts.doubt.clip(0) * askable * np.where(doubts.related, 1, _LONER)
    ) ** _FOCUS + 1e-12
    # Drawing in proportion to the stakes spreads the order over every doubtful region. The
    # draws are the same at every retrain, so the candidates change little.
    waits = np.random.default_rng(seed).exponential(size=len(stakes)) / stakes
    order = np.argsort(waits, kind="stable")
    order = order[askable[order]]
    if not len(order):
        return order
    witnesses = order[:_WITNESSES]
    drawn = (
        1 if len(order) == len(witnesses) else -np.expm1(-stakes[witnesses] * waits[witnesses[-1]])
    )
    settled = _settled(doubts, witnesses, constants)
    picks = witnesses[_pick(settled, stakes[witnesses] / drawn, stakes[witnesses[:_CANDIDATES]])]
    return np.concatenate([picks, order[~np.isin(order, picks)]])


def _settled(doubts: Doubts, witnesses: Indices, constants: Constants) -> Floats:
    """Return how far the answer about each candidate would settle each witness, from 0 to 1.

    The candidates are the first witnesses. An answer counts where it would be nearer than every
    label, in the graph's geometry or by dissimilarity.
    """
    points, count = doubts.points[witnesses], min(_CANDIDATES, len(witnesses))
    before = doubts.closeness[witnesses].astype(np.float32) ** constants.reach
    after = (points[:count] @ points.T).clip(0) ** constants.reach
    wide = (after - before).clip(0) / (1.02 - before)

    number = np.full(len(doubts.points) + 1, -1)
    number[witnesses[:count]] = np.arange(count)
    indices, distances = (part[witnesses] for part in doubts.neighbours)
    rows, places = np.nonzero(number[indices] >= 0)
    radius = distances.max(axis=1, where=indices >= 0, initial=0)
    nearest = doubts.nearest_label[witnesses]
    nearest = np.where(np.isfinite(nearest), nearest, radius)
    local = np.eye(count, len(witnesses), dtype=np.float32)
    closer = 1 - distances[rows, places] / (nearest[rows] + 1e-12)
    local[number[indices[rows, places]], rows] = closer.clip(0)
    return (1 - _LOCAL) * wide + _LOCAL * local


def _pick(settled: Floats, stakes: Floats, own: Floats) -> list[int]:
    """Choose, one by one, the candidate that settles the most after those before it."""
    stakes, picks = stakes.astype(np.float32), []
    for _ in range(min(PICKS, len(own))):
        gains = settled @ stakes * own ** (1 / _FOCUS)
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        stakes, own = stakes * (1 - settled[picks[-1]]), own * (1 - settled[picks[-1], : len(own)])
    return picks


def with_tests(queue: Indices, tests: Indices, labels: int, every: int) -> tuple[Indices, Indices]:
    """Put a test at each `every`-th label of the queue's head. Return it, and the tests used."""
    if not every:
        return queue, queue[:0]
    places = np.flatnonzero((labels + 1 + np.arange(min(PICKS, len(queue)))) % every == 0)
    places, tests = places[: len(tests)], tests[: len(places)]
    others = queue[~np.isin(queue, tests)]
    return np.insert(others, places - np.arange(len(places)), tests), tests
