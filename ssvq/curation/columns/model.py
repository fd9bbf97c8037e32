"""From a proximity and labels to the proximity that the model should use."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from ssvq.core import Indices, Kind, Neighbours, Progress, Proximity, no_progress
from ssvq.core.neighbours import nearest_in_rows
from ssvq.curation.columns.groups import (
    MOST_GROUPS,
    Group,
    cached_groups,
    worth_trying,
)
from ssvq.curation.columns.learnt import LearntColumns, save_learnt
from ssvq.learn.columns.relevance import LEAST_LABELS, learn_relevances
from ssvq.learn.columns.reweighted import LISTED, Reweighted, ReweightedFamily, with_family
from ssvq.proximity import Compute

if TYPE_CHECKING:
    from ssvq.curation.columns.aligned import AlignedGroup
    from ssvq.store.results import Result

MOST_TAUGHT = 600
"""A family's columns are learnt from at most this many labels."""


class ColumnModel:
    """Learns which columns matter in each family of proteins. Make one for each proximity.

    Parameters
    ----------
    sequences
        Those of the proximity's records, in its order.
    kind
        Only proteins have their columns learnt.
    proximity
        The usual dissimilarities.
    cache
        The project's cache folder, which keeps the alignments; or None to write nothing.
    compute
        Its threads align the families.
    """

    def __init__(
        self,
        sequences: Sequence[str],
        kind: Kind,
        proximity: Proximity,
        cache: Path | None,
        compute: Compute,
    ) -> None:
        self._sequences, self._kind, self._usual = sequences, kind, proximity
        self._folder, self._compute = cache and cache / "columns", compute
        self._aligned: dict[tuple[int, float], AlignedGroup] = {}
        self._learnt: dict[tuple[int, float], tuple[bytes, ReweightedFamily | None]] = {}
        self._last = proximity

    def proximity(self, y: Indices, progress: Progress = no_progress) -> Proximity:
        """Return the proximity to train on, given classes `y` with -1 for unlabelled.

        It is the usual one, the very same object, unless held-out labels gain by learnt columns.
        """
        families = [family for family, _ in self._families(y, progress)]
        if not families:
            return self._usual
        if not isinstance(self._last, Reweighted) or self._last.families != families:
            self._last = Reweighted(self._usual, families)
        return self._last

    def keep(self, y: Indices, result: Result) -> None:
        """Save the columns that `result` was trained on, for the Residues page."""
        if self._folder is None:
            return
        families = []
        for family, aligned in self._families(y, no_progress):
            weights, _, share = family.relevances
            families.append(
                LearntColumns(family.members, aligned.stored, weights[-1], np.array(share))
            )
        save_learnt(self._folder.parent, result, families)
        # Added records change a group's profile. Keep the newest few that may still serve.
        files = sorted(self._folder.glob("aligned-*.npz"), key=lambda path: path.stat().st_mtime)
        for path in set(files[:-MOST_GROUPS]) - {each.path for each in self._aligned.values()}:
            path.unlink(missing_ok=True)

    def place(self, y: Indices, queries: Sequence[str], usual: Neighbours) -> Neighbours:
        """Return new proteins' neighbours as `proximity(y)` would have them, given the usual ones.

        A query's row does not depend on the other queries.
        """
        found = Neighbours._make(map(np.array, usual))
        for family, aligned in self._families(y, no_progress):
            from ssvq.curation.columns.aligned import fills_profile

            linked = (family.place[usual.indices] >= 0) & (usual.distances < family.limit)
            candidates = np.flatnonzero(linked.any(axis=1))
            for part in np.array_split(candidates, 1 + len(candidates) // 256):
                codes = aligned.align([queries[row] for row in part])
                rows, codes = part[fills_profile(codes)], codes[fills_profile(codes)]
                block = family.outside(codes, Neighbours._make(side[rows] for side in usual))
                near = nearest_in_rows(block, min(usual.indices.shape[1], len(family.members)))
                inside = Neighbours(family.members[near.indices], near.distances)
                own = Neighbours._make(side[rows] for side in found)
                new = with_family(own, family, inside)
                found.indices[rows], found.distances[rows] = new
        return found

    def _families(
        self, y: Indices, progress: Progress
    ) -> list[tuple[ReweightedFamily, AlignedGroup]]:
        if self._kind != "protein" or np.count_nonzero(y >= 0) < LEAST_LABELS:
            return []
        found = []
        for group in worth_trying(self._groups, self._near, y):
            key, labels = (int(group.members[0]), group.limit), _as_met(y[group.members])
            if key not in self._learnt or self._learnt[key][0] != labels.tobytes():
                with threadpool_limits(1, user_api="blas"):
                    self._learnt[key] = labels.tobytes(), self._learn(key, group, labels, progress)
            if family := self._learnt[key][1]:
                found.append((family, self._aligned[key]))
        return found

    def _learn(
        self, key: tuple[int, float], group: Group, y: Indices, progress: Progress
    ) -> ReweightedFamily | None:
        """Align the labelled members, and the others only once the columns prove of use."""
        from ssvq.curation.columns.aligned import AlignedGroup, fills_profile

        sequences = [self._sequences[member] for member in group.members]
        if key not in self._aligned:
            self._aligned[key] = AlignedGroup(sequences, self._folder)
        aligned, taught = self._aligned[key], _teaching_sample(y)
        codes = aligned.codes([sequences[row] for row in taught], self._compute, progress)
        taught, codes = taught[fills_profile(codes)], codes[fills_profile(codes)]
        if not (relevances := learn_relevances(codes, y[taught])):
            return None
        codes = aligned.codes(sequences, self._compute, progress)
        kept = np.flatnonzero(fills_profile(codes))
        places = np.searchsorted(kept, taught)
        return ReweightedFamily(
            group.members[kept], codes[kept], places, relevances, self._near, group.limit
        )

    @cached_property
    def _near(self) -> Neighbours:
        return self._usual.neighbours(LISTED)

    @cached_property
    def _groups(self) -> list[Group]:
        lengths = np.array([len(text) for text in self._sequences])
        return cached_groups(self._usual, lengths, self._folder)


def _as_met(y: Indices) -> Indices:
    """Renumber the classes as they are met, so that labels elsewhere change nothing here."""
    numbers = {-1: -1}
    return np.array([numbers.setdefault(label, len(numbers) - 1) for label in y.tolist()])


def _teaching_sample(y: Indices) -> Indices:
    """Choose labelled rows. Of too many, take each class's first few, the larger classes first."""
    labelled = np.flatnonzero(y >= 0)
    by_class = labelled[np.argsort(y[labelled], kind="stable")]
    classes = y[by_class]
    rank = np.arange(len(classes)) - np.searchsorted(classes, classes)
    sizes = np.bincount(classes)[classes]
    return np.sort(by_class[np.lexsort((-sizes, rank // 4, sizes < 2))[:MOST_TAUGHT]])
