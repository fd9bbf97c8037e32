"""Which pairs deserve an exact alignment: seeds find some, and neighbours suggest more."""

from collections.abc import Iterator
from dataclasses import replace
from math import comb
from pathlib import Path

import numpy as np

from ssvq.core import Indices, Progress
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.engines import score_pairs
from ssvq.proximity.cache.files import load_arrays, save_arrays
from ssvq.proximity.cache.listed_pairs import TILE_PAIRS, map_pairs, tile_shares
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.search.band import Array, estimate
from ssvq.proximity.search.seeds import DIAGONAL, SPAN, TARGET, UNKNOWN, WINDOW, Seed, poll
from ssvq.proximity.search.shortlist import Shortlists, offer, suggest
from ssvq.proximity.workers.pool import Compute, Engine, map_tiles

STAGE = "Looking for likely neighbours"
SHAPES = 4
SLOTS = 32
"""Partners that one shape may propose for a sequence."""
SHARING = 1000
"""Seeds are just long enough for no more places than this to share one by chance."""
CHANCE_HITS = 1.5
"""Windows must agree well enough to leave a place no more chance hits than this."""
LISTED = 40
ROUNDS = 6
SUGGESTED = 64

# Residues that often replace one another count as equal.
_SEED_GROUPS = ("AST", "C", "DEKNQR", "F", "G", "H", "ILV", "M", "P", "W", "Y")
_WINDOW_GROUPS = ("AST", "C", "DEN", "FWY", "G", "HKQR", "ILMV", "P")


def _groups(encoded: Encoded) -> tuple[Array, Array]:
    """Each code's group in a seed, and in a window."""
    codes = np.arange(encoded.letters)
    if encoded.edit:
        return codes % UNKNOWN, codes % 8
    protein = encoded.kind == "protein"
    tables = np.full((2, len(codes)), [[UNKNOWN], [7]])
    for table, groups in zip(tables, (_SEED_GROUPS, _WINDOW_GROUPS), strict=True):
        for number, letters in enumerate(groups if protein else "ACGT"):
            table[encoded.matrix.encode(letters)] = number
    return tables[0], tables[1]


def design_seeds(encoded: Encoded) -> list[Seed]:
    """Seeds as sensitive as the amount of text, and the mix of its letters, can afford."""
    in_seed, in_window = _groups(encoded)
    places = len(encoded.codes)
    sample = encoded.codes[:: 1 + places // 1_000_000]
    shares = np.bincount(sample, minlength=encoded.letters) / max(len(sample), 1)
    same_seed, same = ((np.bincount(g, shares) ** 2).sum() for g in (in_seed, in_window))
    weight = 3
    while weight < SPAN - 3 and places * same_seed**weight > SHARING:
        weight += 1
    others, allowed, chance = WINDOW - weight, -1, 0.0
    while allowed < others and chance * places * same_seed**weight <= CHANCE_HITS:
        allowed += 1
        chance += comb(others, allowed) * (1 - same) ** allowed * same ** (others - allowed)
    letters = (in_seed | in_window << 4).astype(np.int64)
    # RandomState's stream, unlike Generator's, is the same in every version of numpy.
    random, seeds = np.random.RandomState(0), []
    for number in range(SHAPES):
        span = min(weight + number, SPAN)
        cared = [0, span - 1, *1 + random.permutation(span - 2)[: weight - 2]]
        shape = np.uint64(sum(15 << 4 * int(at) for at in cared)).view(np.int64)
        seeds.append(Seed(letters, int(shape), span, max(allowed - 1, 0)))
    return seeds


def measure(encoded: Encoded, pairs: Array, engine: Engine) -> Array:
    """A quick score for rows of (first, second, diagonal). Edit distances are quick as they are."""
    first, second, diagonals = pairs.T
    if encoded.edit:
        return score_pairs(encoded, first, second, engine)
    return estimate(encoded, first, second, diagonals)


def seed_tile(encoded: Encoded, seed: Seed, engine: Engine) -> tuple[Array, Array]:
    """The pairs that one seed proposes, and their quick scores."""
    polls = poll(encoded.codes, encoded.offsets, seed, SLOTS)
    filled = polls[..., TARGET] >= 0
    owners = np.nonzero(filled)[0].astype(np.int32)
    pairs = np.column_stack([owners, polls[filled, TARGET], polls[filled, DIAGONAL]])
    return pairs, measure(encoded, pairs, engine)


class _Search:
    """Shortlists that grow step by step: one step for each seed, then one for each round."""

    def __init__(
        self, encoded: Encoded, own: Array, name: str, path: Path | None, compute: Compute
    ) -> None:
        self._encoded, self._name, self._path, self._compute = encoded, name, path, compute
        self._distance = Dissimilarity(encoded, own)
        self.lists = Shortlists.empty(len(encoded), LISTED)
        self._done = np.zeros(SHAPES + ROUNDS + 1, bool)
        saved = path and load_arrays(path, "set", "done", *Shortlists._fields)
        if saved and saved[0] == name:
            self._done, self.lists = saved[1], Shortlists(*saved[2:])

    def _enter(self, pairs: Array, scores: Array, round_: int) -> None:
        offer(self.lists, pairs, self._distance(scores, pairs[:, 0], pairs[:, 1]), round_)

    def _finish(self, step: int) -> float:
        self._done[step] = True
        if self._path:
            save_arrays(self._path, set=self._name, done=self._done, **self.lists._asdict())
        return float(self._done.mean())

    def _suggested(self, round_: int) -> Array:
        size = len(self._encoded)
        if round_:
            pairs = np.empty((size * SUGGESTED, 3), np.int32)
            return pairs[: suggest(self.lists, round_ - 1, SUGGESTED, pairs)]
        # Alphabetical neighbours fill the lists of sequences that have no hit, or no seed at all.
        first, step = np.indices((size, min(LISTED // 2, size - 1)), np.int32).reshape(2, -1)
        return np.column_stack([first, (first + step + 1) % size, 0 * first])

    def run(self) -> Iterator[float]:
        """Do what is left, and yield the finished share now and then."""
        encoded, compute = self._encoded, self._compute
        yield (share := float(self._done.mean()))
        if todo := np.flatnonzero(~self._done[:SHAPES]).tolist():
            seeds = design_seeds(encoded)
            jobs = ((encoded, seeds[step], compute.engine) for step in todo)
            for number, (pairs, scores) in map_tiles(seed_tile, jobs, compute):
                self._enter(pairs, scores, 0)
                yield (share := self._finish(todo[number]))
        for round_ in np.flatnonzero(~self._done[SHAPES:]).tolist():
            pairs = self._suggested(round_)
            if encoded.edit:
                sizes, where = tile_shares(encoded, pairs), compute
            else:  # a band is swept in less time than it takes to send its sequences
                sizes, where = np.full(len(pairs), 1 / TILE_PAIRS), replace(compute, scheduler=None)
            for part, scores in map_pairs(measure, encoded, pairs, sizes, where):
                self._enter(pairs[part], scores, round_)
                yield share
            yield (share := self._finish(SHAPES + round_))


def likely_pairs(
    encoded: Encoded,
    self_scores: Array,
    name: str,
    checkpoint: Path | None,
    compute: Compute,
    progress: Progress,
) -> Indices:
    """Sorted rows (i, j), i < j. They depend on the sequences alone, which must be sorted.

    The checkpoint is believed only if it bears the set's `name`.
    """
    size = len(encoded)
    stranded = encoded.stranded if encoded.scoring.both_strands else encoded
    search = _Search(stranded, np.resize(self_scores, len(stranded)), name, checkpoint, compute)
    for share in search.run():
        progress(STAGE, share)
    targets = search.lists.targets[:size]
    first, second = np.nonzero(targets >= 0)[0], targets[targets >= 0] % size
    codes = np.minimum(first, second) * size + np.maximum(first, second)
    codes = np.sort(codes[first != second])
    return np.column_stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], size))
