"""Groups of homologous records, and which of them might gain from learnt columns."""

from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ssvq.core import Indices, Neighbours, Proximity
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.learn.columns.relevance import LEAST_LABELS, teachable

LIMITS = (2.0, 0.15)
"""The dissimilarities that join a whole family, and the alleles of one gene (about 88% alike)."""
MOST_GROUPS = 6
_LINKS, _CLADES = 20, 100
_LENGTH_RATIO = 1.5
"""Records that differ more in length are not joined, as a fusion would chain two families."""
_LEAST_ERRORS, _LEAST_SHARE = 8, 0.005
"""A group must hold this many likely errors, and this share of the records, to be worth a try."""


class Group(NamedTuple):
    """Records that a chain of dissimilarities below `limit` joins."""

    members: Indices
    limit: float


def homologous_groups(proximity: Proximity, lengths: Indices) -> list[Group]:
    """Return the groups that are large enough to learn from: families, then tight groups."""
    (ends, distances), size = proximity.neighbours(_LINKS), len(lengths)

    def joined(rows: Indices, cols: Indices) -> Indices:
        alike = np.abs(np.log(lengths[rows] / lengths[cols])) < np.log(_LENGTH_RATIO)
        links = sparse.csr_array((np.ones(alike.sum()), (rows[alike], cols[alike])), (size, size))
        return connected_components(links, directed=False)[1]

    groups, wider = [], np.full(size, np.inf)
    for limit in LIMITS:
        rows, ranks = np.nonzero(distances < limit)
        cols = ends[rows, ranks]
        number = joined(rows, cols)
        if limit == LIMITS[0]:
            # A large clade lists only its own members, so compare one record from each.
            _, firsts, sizes = np.unique(number, return_index=True, return_counts=True)
            largest = np.argsort(-sizes, kind="stable")[:_CLADES]
            chosen = firsts[largest[sizes[largest] > _LINKS]]
            if len(chosen) > 1:
                left, right = np.nonzero(proximity.block(chosen, chosen) < limit)
                number = joined(np.r_[rows, chosen[left]], np.r_[cols, chosen[right]])
        sizes = np.bincount(number)
        for members in np.split(np.argsort(number, kind="stable"), sizes.cumsum()[:-1]):
            if LEAST_LABELS <= len(members) < 0.9 * wider[members[0]]:
                groups.append(Group(members, limit))
        wider = sizes[number]
    return groups


def cached_groups(proximity: Proximity, lengths: Indices, folder: Path | None) -> list[Group]:
    """Return `homologous_groups`, from the folder if it has them.

    Finding them needs a block of the proximity, which a new process would have to load.
    """
    stamp = blake2b(repr((LIMITS, _LENGTH_RATIO, _CLADES)).encode())
    for part in (*proximity.neighbours(_LINKS), lengths):
        stamp.update(part.tobytes())
    saved = read_arrays(folder / "groups.npz") if folder else None
    if saved and saved["stamp"] == stamp.hexdigest():
        members = np.split(saved["members"], saved["sizes"].cumsum().astype(int))
        return list(map(Group, members, saved["limits"].tolist()))
    groups = homologous_groups(proximity, lengths)
    if folder:
        save_arrays(
            folder / "groups.npz",
            stamp=stamp.hexdigest(),
            members=np.concatenate([np.zeros(0, int), *(group.members for group in groups)]),
            sizes=[len(group.members) for group in groups],
            limits=[group.limit for group in groups],
        )
    return groups


def worth_trying(groups: list[Group], near: Neighbours, y: Indices) -> list[Group]:
    """Keep the few groups whose labels show that the nearest record is often of another class.

    This aligns nothing, so it is all that most projects pay.
    """
    labels = np.append(y, -1)  # the last stands for a missing edge
    errors = np.zeros(len(groups))
    for at, (members, _) in enumerate(groups):
        labelled = members[y[members] >= 0]
        if teachable(y[labelled]):
            paired = labelled[np.bincount(y[labelled])[y[labelled]] > 1]
            around = labels[near.indices[paired]]
            nearest = around[np.arange(len(paired)), (around >= 0).argmax(axis=1)]
            errors[at] = len(members) * np.mean(nearest != y[paired]) * len(paired) / len(labelled)
    worst = np.argsort(-errors, kind="stable")[:MOST_GROUPS]
    least = max(_LEAST_ERRORS, _LEAST_SHARE * len(y))
    return [groups[at] for at in np.sort(worst) if errors[at] >= least]
