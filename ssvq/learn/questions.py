"""The queue: which record's label would teach the most."""

from dataclasses import dataclass

import numpy as np

from ssvq.core import Floats, Indices, Mask, Neighbours, Reason
from ssvq.core.support import NoCall
from ssvq.learn.guided.constants import Constants
from ssvq.learn.guided.geometry import Geometry
from ssvq.learn.guided.hits import among, nearest_labels
from ssvq.learn.guided.model import Learnt

PICKS = 30
"""How many questions are chosen with regard to each other. The rest follow by their doubt."""
_CANDIDATES = 200
_WITNESSES = 1500
"""How many records are sampled to estimate what an answer would settle."""
_TORN = 0.75
"""Under this share of the known classes' weight, a record is said to be between two."""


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

    @classmethod
    def of_model(
        cls,
        learnt: Learnt,
        geometry: Geometry,
        neighbours: Neighbours,
        nearest: Neighbours,
        closeness: Floats,
        parked: Mask,
    ) -> "Doubts":
        """Combine each record's rivals, its distance from all labels, and its chance of error.

        While many classes have a single label, more are still to be found (Good and Turing), so a
        record with no label near it is in doubt however clear its best class.
        """
        constants, points = geometry.constants, geometry.points
        exploring = min(1, constants.exploration * np.sqrt(learnt.rule.experience.lone[0, 0]))
        unknown = (1 - closeness) + (1 - learnt.options.probability[:, 0]) * closeness
        doubt = 1 - _lead(learnt, constants) * (1 - exploring * unknown)
        # Each parked stranger makes it likelier that the next one is of no interest either.
        strange, found = (
            learnt.options.support.no_call == NoCall.UNRELATED,
            len(learnt.rule.offsets),
        )
        doubt[strange] *= found / (found + (parked & strange).sum())
        if parked.any():
            asked = nearest_labels(among(neighbours, parked), points, geometry, parked)[1]
            closeness = np.maximum(closeness, asked)
        return cls(points, neighbours, closeness, doubt, nearest.distances[:, 0])


def reasons(learnt: Learnt, constants: Constants) -> Indices:
    """Say why each record would be asked about, as a `Reason`."""
    cases = [~learnt.guesses.supported, _lead(learnt, constants) < _TORN]
    return np.select(cases, [Reason.UNLIKE, Reason.BETWEEN], Reason.REPRESENTATIVE).astype(np.int8)


def _lead(learnt: Learnt, constants: Constants) -> Floats:
    """Return the best guess's share of the weight of all known classes."""
    shares = learnt.guesses.ranking.shares(constants.softness)
    return shares[:, 0] / shares.sum(axis=1).clip(1e-20)


def worth(related: Mask, y: Indices, parked: Mask, constants: Constants) -> Floats:
    """Weigh each record as a question. Those that are not `related` have no real relative.

    Such singletons count for little, unless most of those asked about proved to be in a family.
    """
    lone = (y >= 0) & ~related
    in_family = np.isin(y[lone], y[related]).sum() / (lone.sum() + (parked & ~related).sum() + 1)
    return np.where(related, 1, max(constants.singleton, in_family))


def rank_questions(
    doubts: Doubts, askable: Mask, weights: Floats, seed: int, constants: Constants
) -> Indices:
    """Return every askable record, best question first."""
    stakes = (doubts.doubt.clip(0) * askable * weights) ** constants.focus + 1e-12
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
    picks = witnesses[
        _pick(
            settled,
            stakes[witnesses] / drawn,
            stakes[witnesses[:_CANDIDATES]] ** (1 / constants.focus),
        )
    ]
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
    indices = doubts.neighbours.indices[witnesses]
    distances = doubts.neighbours.distances[witnesses]
    rows, places = np.nonzero(number[indices] >= 0)
    radius = distances.max(axis=1, where=indices >= 0, initial=0)
    nearest = doubts.nearest_label[witnesses]
    nearest = np.where(np.isfinite(nearest), nearest, radius)
    local = np.eye(count, len(witnesses), dtype=np.float32)
    closer = 1 - distances[rows, places] / (nearest[rows] + 1e-12)
    local[number[indices[rows, places]], rows] = closer.clip(0)
    return (wide + local) / 2


def _pick(settled: Floats, stakes: Floats, own: Floats) -> list[int]:
    """Choose, one by one, the candidate that settles the most after those before it.

    What it would settle counts by the witnesses' `stakes`, times its `own` doubt.
    """
    stakes = stakes.astype(np.float32)
    picks: list[int] = []
    for _ in range(min(PICKS, len(own))):
        gains = settled @ stakes * own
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
