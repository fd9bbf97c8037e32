"""The distance tree of a project's exemplars and labelled records."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ssvq.core import Floats, Progress, Records
from ssvq.curation.classes.members import Membership
from ssvq.curation.classes.seeds import surest_first
from ssvq.curation.training.runner import Trainer
from ssvq.figures.tree import Tree, distance_tree
from ssvq.proximity import Compute, compare, plan

MOST_LEAVES = 5_000
_MOST_SECONDS = 60


@dataclass(frozen=True)
class Leaves:
    """The records on a tree, and the dissimilarities between them."""

    ids: list[str]
    """Any first few are spread over as many classes as they can be."""
    distances: Floats
    eligible: int
    """How many records would be on the tree if it had no limit."""
    by_alignment_alone: bool = False
    """True where the project's language model played no part in the distances."""

    def tree(self, count: int | None = None) -> Tree:
        """Build the tree of the first `count` leaves; by default of all."""
        return distance_tree(self.distances[:count, :count])


def choose_leaves(membership: Membership) -> list[str]:
    """Take the exemplars and people's labels from each class in turn, the largest class first."""
    view, exemplars = membership.view, membership.exemplars
    ids = surest_first(view, {*exemplars, *view.state.evidence})
    ids.sort(key=lambda record: record not in exemplars)
    taken: Counter[str] = Counter()
    turns = {}
    for record in ids:
        if membership.usable[at := view.records.position[record]]:
            taken[label := membership.labels[at]] += 1
            turns[record] = taken[label], -len(membership.own.get(label, ())), label
    return sorted(turns, key=turns.__getitem__)


def measure_leaves(
    membership: Membership, trainer: Trainer, compute: Compute, progress: Progress
) -> Leaves | None:
    """Compare every pair of leaves. None if there are fewer than two."""
    view, eligible = membership.view, choose_leaves(membership)
    settings, ids = view.settings, eligible[:MOST_LEAVES]
    if len(ids) < 2:
        return None
    learnt = bool(settings.scoring.language_model)
    if settings.kind == "matrix" or (learnt and view.compared and view.plan.exact):
        with trainer.proximity(compute, progress) as (known, proximity):
            rows = {record: row for row, record in enumerate(known)}
            ids = [record for record in ids if record in rows]
            chosen = np.array([rows[record] for record in ids])
            return Leaves(ids, proximity.block(chosen, chosen), len(eligible))

    scoring = replace(settings.scoring, search="exact", language_model=None)
    records = Records(settings.kind, [view.records[record] for record in ids])
    while len(ids) > 10 and plan(records, scoring).seconds > _MOST_SECONDS:
        ids = ids[: 4 * len(ids) // 5]
        records = replace(records, items=records.items[: len(ids)])
    proximity = compare(
        records, scoring, None, compute, lambda _, done: progress("Building the tree", done)
    )
    everyone = np.arange(len(ids))
    return Leaves(ids, proximity.block(everyone, everyone), len(eligible), learnt)
