"""Embeddings as vectors whose dot product says how alike two of a project's proteins are."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ssvq.core import Floats, Indices, Progress, Scoring, no_progress
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.proximity.cache.files import places, sequence_keys
from ssvq.proximity.embed.embeddings import embed, model_key
from ssvq.proximity.embed.models import resolve_model
from ssvq.proximity.workers.pool import Compute, map_tiles

AXES = 384
WHITENING = 0.25
"""Each axis is divided by its standard deviation to this power."""
SAMPLE = 10_000
"""The axes are found from at most this many proteins."""
PARTNERS = 25
"""How many neighbours the model proposes for each protein."""
SEARCHING = "Finding neighbours by the language model"
_GRID = 2048
"""Coordinates are multiples of 1/2048. Dot products are then exact in float32, in any order."""
_CELLS_AT_ONCE = 8_000_000


class Axes(NamedTuple):
    """A set's principal axes, which use no labels."""

    centre: Floats
    spread: Floats
    directions: Floats
    """(features, axes), orthonormal."""
    scales: Floats
    """Falls as an axis's variance grows, so that a few large families do not set every angle."""
    usual: Floats
    """The share of its squared length that most of the set's embeddings have on the axes."""

    @classmethod
    def of(cls, embeddings: Floats) -> "Axes":
        """Find the axes of some embeddings."""
        from sklearn.utils.extmath import randomized_svd

        values = embeddings.astype(np.float32)
        centre, spread = values.mean(axis=0), values.std(axis=0)
        spread += spread.mean() / 100 or 1
        count = min(AXES, *values.shape)
        values = (values - centre) / spread
        with threadpool_limits(1):  # the rounding of a threaded sum depends on the threads
            along, sizes, directions = randomized_svd(values, count, n_iter=2, random_state=0)
        shares = ((along * sizes) ** 2).sum(axis=1) / (values**2).sum(axis=1).clip(1e-12)
        # Axes beyond the rank of a small or repetitive set hold only rounding errors.
        real = max(np.count_nonzero(sizes > sizes[0] / 1000), 1)
        scales = sizes[:real].clip(1e-6) ** -WHITENING
        return cls(centre, spread, directions[:real].T, scales, np.quantile(shares, 0.1))

    def project(self, embeddings: Floats) -> Floats:
        """Return vectors of length up to 1, each from its own embedding alone."""
        vectors = np.empty((len(embeddings), len(self.scales)), np.float32)
        for top in range(0, len(embeddings), 1024):
            values = (embeddings[top : top + 1024].astype(float) - self.centre) / self.spread
            along = values @ self.directions
            # What lies off the axes, beyond the usual, counts in the length. Otherwise a protein
            # unlike any in a small project would be stretched until it resembled one.
            off = (self.usual * (values**2).sum(axis=1) - (along**2).sum(axis=1)).clip(0)
            along *= self.scales
            length = np.sqrt((along**2).sum(axis=1) + off * self.scales[-1] ** 2).clip(1e-12)
            vectors[top : top + 1024] = np.rint(along / length[:, None] * _GRID) / _GRID
        return vectors


class LanguageSpace:
    """A set of proteins as vectors. Their dot product runs from -1 to 1, and averages about 0."""

    def __init__(
        self,
        sequences: Iterable[str],
        model: str,
        cache: Path | None,
        compute: Compute,
        progress: Progress,
    ) -> None:
        self._model, self._folder = model, cache and cache / model_key(model)
        distinct = list(set(sequences))
        keys = sequence_keys(distinct)
        order = np.argsort(keys)  # a shuffle that the order of the input cannot change
        self._keys = keys[order]
        self._name = blake2b(self._keys.tobytes(), digest_size=8).hexdigest()
        if (saved := self._load("space")) is None:
            rows = embed([distinct[at] for at in order], model, self._folder, compute, progress)
            axes = Axes.of(rows[:SAMPLE])
            saved = {"vectors": axes.project(rows).astype(np.float16), **axes._asdict()}
            self._save("space", **saved)
        self._axes = Axes(*(saved[name] for name in Axes._fields))
        self._vectors = saved["vectors"].astype(np.float32)

    def of(self, sequences: Sequence[str]) -> Floats:
        """Return the vectors of some of the set's own proteins."""
        return self._vectors[self._rows(sequences)]

    def place(
        self, queries: Sequence[str], compute: Compute, progress: Progress = no_progress
    ) -> Floats:
        """Return the vectors of any proteins on the set's axes. Nothing is written."""
        vectors = np.zeros((len(queries), self._vectors.shape[1]), np.float32)
        known, rows = places(self._keys, sequence_keys(queries))
        vectors[known] = self._vectors[rows]
        if len(new := np.setdiff1d(np.arange(len(queries)), known)):
            distinct, back = np.unique(np.array(queries, object)[new], return_inverse=True)
            found = embed(distinct.tolist(), self._model, None, compute, progress)
            vectors[new] = self._axes.project(found)[back]
        return vectors

    def likely_pairs(
        self, sequences: Sequence[str], compute: Compute, progress: Progress = no_progress
    ) -> Indices:
        """Pair each protein with those that the model finds most like it.

        `sequences` are the set's distinct proteins, in any order. The result holds places among
        them, as distinct sorted rows (i, j) with i < j.
        """
        if (saved := self._load("partners")) is None:
            saved = {"partners": self._partners(replace(compute, scheduler=None), progress)}
            self._save("partners", **saved)
        place = np.argsort(self._rows(sequences))
        partners, size = place[saved["partners"]], len(place)
        own = place[:, None]
        codes = np.unique(np.minimum(own, partners) * size + np.maximum(own, partners))
        return np.column_stack(np.divmod(codes, size))

    def _partners(self, compute: Compute, progress: Progress) -> Indices:
        size = len(self._keys)
        count, step = min(PARTNERS, size - 1), max(_CELLS_AT_ONCE // size, 64)

        def band(top: int) -> Indices:
            unlike = -self._vectors[top : top + step] @ self._vectors.T
            np.fill_diagonal(unlike[:, top:], np.inf)
            return np.argpartition(unlike, count, axis=1)[:, :count].astype(np.int32)

        partners, tops = np.empty((size, count), np.int32), range(0, size, step)
        with threadpool_limits(1):
            for done, (number, found) in enumerate(map_tiles(band, zip(tops), compute), 1):
                partners[tops[number] : tops[number] + step] = found
                progress(SEARCHING, done / len(tops))
        return partners

    def _rows(self, sequences: Sequence[str]) -> Indices:
        known, rows = places(self._keys, sequence_keys(sequences))
        if len(known) < len(sequences):
            raise KeyError("A sequence is not of this set. New ones go to `place`.")
        return rows

    def _load(self, what: str) -> dict[str, np.ndarray] | None:
        saved = self._folder and read_arrays(self._folder / f"{what}.npz")
        return saved if saved and saved["set"] == self._name else None

    def _save(self, what: str, **arrays: np.ndarray) -> None:
        if self._folder:
            save_arrays(self._folder / f"{what}.npz", set=self._name, **arrays)


def language_space(
    sequences: Sequence[str],
    scoring: Scoring,
    cache: Path | None,
    compute: Compute,
    progress: Progress = no_progress,
) -> LanguageSpace | None:
    """Return the proteins as the scoring's language model sees them; None if it has no model.

    Only proteins that the cache folder lacks are embedded. Their order and repeats do not matter.
    """
    if scoring.language_model is None or not len(sequences):
        return None
    model = resolve_model("protein", scoring.language_model)
    return LanguageSpace(sequences, model, cache, compute, progress)
