"""What the labels say through the graph: the field, conditioned on them."""

import numpy as np
from scipy import sparse

from ssvq.core import Floats, Indices, Mask
from ssvq.learn.guided.field import Field, Group

_MOST_COLUMNS = 800
_FEWEST_COLUMNS = 300
_CELLS = 30_000_000
_NOISE = 0.05


class Anchors:
    """The labelled records as sources on the graph, sorted by class.

    Each costs a column of dissimilarities and two of covariances. Past a budget, records of
    the most labelled classes are pooled, and the first of each pool is its anchor.
    """

    def __init__(self, field: Field, y: Indices) -> None:
        groups = _pool(y)
        self.records: Indices = np.array([group[0] for group in groups], dtype=int)
        self.classes: Indices = y[self.records]
        self.pool_of: Indices = np.full(len(y), -1)
        """(n,) the anchor that carries each labelled record."""
        for number, group in enumerate(groups):
            self.pool_of[list(group)] = number
        members = self.classes[:, None] == np.arange(y.max() + 1)
        self.sharp, self.blurred = (
            Spread(influences, field.degree, self.pool_of, members)
            for influences in field.influences(groups)
        )


class Spread:
    """A Gaussian field that is 1 on a class's pools and 0 on the others, for each class."""

    def __init__(self, influences: Floats, degree: Floats, pool_of: Indices, members: Mask) -> None:
        """`influences` is (pools, n) covariances, and `members` is (pools, L)."""
        self._influences, self._pool_of = influences, pool_of
        labelled = np.flatnonzero(pool_of >= 0)
        pools, degree = pool_of[labelled], degree[labelled]
        means = sparse.csr_array(
            (degree / np.bincount(pools, degree)[pools], (pools, np.arange(len(pools)))),
            shape=(len(members), len(pools)),
        )
        within = means @ influences[:, labelled].T
        # Degrees span many orders of magnitude: invert the correlations.
        scale = np.outer(*[np.diag(within) ** -0.5] * 2)
        correlations = (within + within.T) / 2 * scale + _NOISE * np.eye(len(members))
        self._precision = np.linalg.inv(correlations) * scale
        self._charges = (self._precision @ members).astype(np.float32)
        self._mean_influence = influences.mean(axis=1)
        self.masses: Floats = self._mean_influence @ self._charges
        """(L,) the share of all walks that end at each class."""

    def arrivals(self, rows: Indices) -> tuple[Floats, Floats]:
        """The chance that a walk from each row ends at each class, and its mean over all records.

        Both are (len(rows), L). A labelled row gets exactly what it would without its own pool.
        """
        influences = self._influences[:, rows].T
        arrivals = influences @ self._charges
        masses = np.tile(self.masses, (len(rows), 1))
        own = np.flatnonzero(self._pool_of[rows] >= 0)
        pools = self._pool_of[rows[own]]
        removed = self._charges[pools] / self._precision[pools, pools, None]
        arrivals[own] -= (influences[own] * self._precision[pools]).sum(axis=1)[:, None] * removed
        masses[own] -= (self._precision[pools] @ self._mean_influence)[:, None] * removed
        return np.maximum(arrivals, 0), np.maximum(masses, 0)

    def explained(self, records: Indices) -> Floats:
        """(len(records), n): the part of their covariances that the labels account for."""
        weights = self._influences[:, records].T @ self._precision
        return weights.astype(np.float32) @ self._influences


def _pool(y: Indices) -> list[Group]:
    counts = np.bincount(y[y >= 0])
    budget = np.clip(_CELLS // len(y), _FEWEST_COLUMNS, _MOST_COLUMNS)
    # Two pools a class at least, so that one can be held out.
    each = 2
    while each < counts.max(initial=0) and np.minimum(counts, 2 * each).sum() <= budget:
        each *= 2
    groups = []
    for label in range(len(counts)):
        members = np.flatnonzero(y == label)
        # A pool follows from the record's number, so a new label changes one pool only.
        pools = members % each if len(members) > each else members
        groups += [tuple(members[pools == pool].tolist()) for pool in np.unique(pools)]
    return groups
