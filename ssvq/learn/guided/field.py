"""The default model's neighbour graph, and the Gaussian field on it.

Nothing here depends on the labels, so one `Field` serves every retrain on a proximity.
"""

import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from ssvq.core import Floats, Indices, Neighbours, Proximity
from ssvq.learn.guided.graph import _CLOSE, NEIGHBOURS, _mean, weighted_graph

# A walk on the graph is lost at these rates a step.
_REACH_LEAK = 0.0015
_BLUR_LEAK = 0.03
_PROFILE_LEAK = 0.07
_DIGITS = 4.0
AT_ONCE = 64
_THREAD_COLUMNS, _THREAD_CELLS = 8, 100_000
"""The least that is worth a thread."""

Group = tuple[int, ...]
"""Records whose labels spread as one."""


class Field:
    """Covariance ((1 + leak) D - W)^-1, of which only single columns are ever formed."""

    def __init__(self, neighbours: Neighbours) -> None:
        self.neighbours, self.threads = neighbours, 1
        self.unit, graph = weighted_graph(neighbours)
        """The typical depth of a neighbourhood: the scale of the dissimilarities."""
        # A record with no edge is its own neighbour.
        graph = (graph + sparse.diags_array((graph.sum(axis=1) == 0).astype(float))).tocsr()
        self.degree: Floats = graph.sum(axis=1)
        self.steps = (sparse.diags_array(1 / self.degree) @ graph).astype(np.float32).tocsr()
        """Each row holds the chances of a walk's next step."""
        # Numbering neighbours close together keeps the products in the processor's cache.
        self._order = reverse_cuthill_mckee(graph, symmetric_mode=True)
        self._places = np.argsort(self._order)
        self._ordered_steps = self.steps[self._order][:, self._order]
        self.radius, self.core = (
            self.smooth(_mean(neighbours.distances[:, :count]) / self.unit, _PROFILE_LEAK)
            for count in (NEIGHBOURS, _CLOSE)
        )
        """(n,) the usual distance to a neighbour, and to a close one, around each record."""
        self._sharp, self._blurred, self._candidates, self._profiles = (_Rows() for _ in range(4))

    def __len__(self) -> int:
        return len(self.degree)

    def smooth(self, values: Floats, leak: float, digits: float = _DIGITS) -> Floats:
        """The mean of (n, m) values where a walk from each record is lost.

        Chebyshev iteration, to a relative error near exp(-digits). Its length is fixed, so a
        column comes out the same whichever others are solved beside it.
        """
        parts = min(self.threads, values[0].size // _THREAD_COLUMNS, values.size // _THREAD_CELLS)
        if parts < 2:
            return self._smooth(values, leak, digits)
        with ThreadPoolExecutor(parts) as pool:
            columns = np.array_split(values, parts, axis=1)
            return np.hstack(list(pool.map(lambda c: self._smooth(c, leak, digits), columns)))

    def _smooth(self, values: Floats, leak: float, digits: float) -> Floats:
        stay = 1 / (1 + leak)
        # The offset keeps distant entries out of the slow subnormal range.
        source = np.ascontiguousarray(values[self._order], np.float32) * leak + 1e-20
        before, now, weight = np.zeros_like(source), stay * source, 2.0
        for _ in range(int(digits / np.sqrt(2 * leak))):
            weight = 1 / (1 - stay**2 * weight / 4)
            after = self._ordered_steps @ now
            after += source
            after *= weight * stay
            before *= 1 - weight
            after += before
            before, now = now, after
        return now[self._places]

    def covariances(self, groups: Sequence[Group]) -> Floats:
        """(len(groups), n): the covariance of each record with a group's degree-weighted mean."""
        sources = np.zeros((len(self), len(groups)), dtype=np.float32)
        for number, group in enumerate(groups):
            sources[list(group), number] = 1 / self.degree[list(group)].sum()
        return self.smooth(sources, _REACH_LEAK).T

    def influences(self, groups: Sequence[Group]) -> tuple[Floats, Floats]:
        """The labels' `covariances`, as they are and blurred by a further short walk.

        With few labels the first give a spike at each, and are nearly flat elsewhere.
        """

        def blur(missing: Sequence[Group]) -> Floats:
            return self.smooth(sharp[[places[group] for group in missing]].T, _BLUR_LEAK).T

        places = {group: place for place, group in enumerate(groups)}
        # New labels are mostly the last retrain's candidates.
        sharp = self._sharp.get(groups, self.covariances, self._candidates)
        sharp = sharp.reshape(len(groups), len(self))
        return sharp, self._blurred.get(groups, blur).reshape(sharp.shape)

    def candidates(self, records: Indices) -> Floats:
        """`covariances` of the records that may be asked about."""
        return self._candidates.get([(int(record),) for record in records], self.covariances)

    def profiles(self, proximity: Proximity, anchors: Indices) -> Floats:
        """(len(anchors), n) dissimilarities, each averaged over a record's surroundings."""

        def compute(missing: Sequence[Group]) -> Floats:
            block = proximity.block(np.arange(len(self)), np.ravel(missing))
            return self.smooth(block / self.unit, _PROFILE_LEAK, digits=6).T

        return self._profiles.get([(int(anchor),) for anchor in anchors], compute)


_fields: dict[int, Field] = {}


def field_of(proximity: Proximity) -> Field:
    """The proximity's field, built once and dropped with it."""
    key = id(proximity)
    if key not in _fields:
        _fields[key] = Field(proximity.neighbours(NEIGHBOURS))
        weakref.finalize(proximity, _fields.pop, key, None)
    return _fields[key]


class _Rows:
    """Remembers the rows of the latest request, most of which the next one repeats."""

    def __init__(self) -> None:
        self.kept: dict[Group, Floats] = {}

    def get(
        self,
        keys: Sequence[Group],
        compute: Callable[[Sequence[Group]], Floats],
        other: "_Rows | None" = None,
    ) -> Floats:
        known = self.kept | (other.kept if other else {})
        missing = [key for key in keys if key not in known]
        for start in range(0, len(missing), AT_ONCE):
            part = missing[start : start + AT_ONCE]
            known.update(zip(part, np.ascontiguousarray(compute(part)), strict=True))
        rows = np.array([known[key] for key in keys], np.float32)
        self.kept = dict(zip(keys, rows, strict=True))
        return rows
