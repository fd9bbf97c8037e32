"""Which pairs deserve an exact alignment: seeds find some, and neighbours suggest more."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ssvq.core import Cancelled, Indices, Mask, Progress
from ssvq.core.arrays import read_arrays, save_arrays
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.alignment.engines import score_pairs
from ssvq.proximity.cache.listed_pairs import TILE_PAIRS, distinct_pairs, map_pairs, tile_shares
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.search.band import Array, estimate
from ssvq.proximity.search.design import design_seeds
from ssvq.proximity.search.polls import TARGET, empty_polls, poll
from ssvq.proximity.search.seeds import Seed
from ssvq.proximity.search.shortlist import Shortlists, nominate, offer, suggest
from ssvq.proximity.workers.pool import Compute, Engine, in_step

STAGE = "Looking for likely neighbours"
SHARING, CHANCE_HITS, HITS = 1000, 0.5, 2
"""See `design_seeds`."""
REMOTE = 5
"""A hit between proteins is remote if it is within this many letters of being refused."""
SLOTS = 32
"""Partners that one seed may propose for a sequence."""
LISTED = 40
ROUNDS = 6
SUGGESTED = 64
PROMISING = 2.5
"""The evidence, -ln(E) for one pair, from which a quick score is worth following up."""
FEWEST, USUAL, CLOSE_BEHIND, CHEAP_CELLS = 6, 20, 1.0, 90_000
"""See `_worth_aligning`."""
SEEDS_SHARE = 0.7
"""The part of the progress bar that the seeds take."""
SAVE_SECONDS = 3.0


def measure(encoded: Encoded, pairs: Array, engine: Engine) -> Array:
    """Score rows of (first, second, diagonal) quickly. Edit distances are quick as they are."""
    first, second, diagonals = pairs.T
    if encoded.edit:
        return score_pairs(encoded, first, second, engine)
    return estimate(encoded, first, second, diagonals)


def quick_scores(
    encoded: Encoded, pairs: Array, compute: Compute
) -> Iterator[tuple[Indices, Array]]:
    """Yield rows of `pairs` and their `measure`, a tile at a time."""
    if encoded.edit:
        return map_pairs(measure, encoded, pairs, tile_shares(encoded, pairs), compute)
    # A band is swept in less time than it takes to send its sequences to a cluster.
    stranded = encoded.stranded if encoded.scoring.both_strands else encoded
    return map_pairs(measure, stranded, pairs, np.full(len(pairs), 1 / TILE_PAIRS), compute.local)


class _Search:
    """Shortlists that grow step by step: one step for each seed, then one for each round."""

    def __init__(
        self, encoded: Encoded, own: Array, name: str, path: Path | None, compute: Compute
    ) -> None:
        self._encoded, self._name, self._path, self._compute = encoded, name, path, compute
        self._distance, self._size = Dissimilarity(encoded, own), len(encoded)
        seeds = design_seeds(encoded, SHARING, CHANCE_HITS, HITS)
        if encoded.kind == "protein":
            seeds = [seed._replace(fewest=max(seed.allowed - REMOTE, 0)) for seed in seeds]
        self._seeds = [(seed, False) for seed in seeds]
        if encoded.scoring.both_strands:
            # One seed is enough: each of a pair looks for the other, and so reads it both ways.
            self._seeds.append((seeds[-1]._replace(hits=2 * HITS), True))
        self.lists, self._done = Shortlists.empty(self._size, LISTED), 0
        if (saved := path and read_arrays(path)) and saved.pop("set") == name:
            self._done, self.lists = int(saved.pop("done")), Shortlists(**saved)
        self._saved, self._saved_at = self._done, time.monotonic()

    def save(self) -> None:
        """Keep the lists on disk, as they stood after the last finished step."""
        if self._path and self._saved < self._done:
            save_arrays(self._path, set=self._name, done=self._done, **self.lists._asdict())
        self._saved, self._saved_at = self._done, time.monotonic()

    def _share(self, steps: float) -> float:
        seeds = len(self._seeds)
        return float(np.interp(steps, [0, seeds, seeds + ROUNDS + 1], [0, SEEDS_SHARE, 1]))

    def run(self) -> Iterator[float]:
        """Do what is left, and yield the finished share now and then."""
        if self._done <= len(self._seeds) + ROUNDS:
            yield self._share(self._done)
        while group := self._seeds[self._done :][: self._compute.workers]:
            yield from self._follow_seeds(group)
        while (round_ := self._done - len(self._seeds)) <= ROUNDS:
            for done in self._step(self._suggested(round_), round_):
                yield self._share(len(self._seeds) + round_ + done)

    def _follow_seeds(self, group: list[tuple[Seed, bool]]) -> Iterator[float]:
        """Poll with a seed on each thread, and then try the pairs of each seed in turn."""
        encoded, size, first = self._encoded, self._size, self._done
        polls = [empty_polls(size, SLOTS) for _ in group]
        work = [
            poll(encoded, encoded.reversed, seed, votes)
            if reverse
            else poll(None, encoded, seed, votes)
            for (seed, reverse), votes in zip(group, polls, strict=True)
        ]
        for done in in_step(work, self._compute):
            yield self._share(first + 0.7 * done * len(group))
        for number, (_, reverse) in enumerate(group):
            votes, pairs = polls.pop(0), np.empty((size * SLOTS, 3), np.int32)
            votes[..., TARGET] += size * reverse
            pairs = pairs[: nominate(self.lists, votes, pairs)]
            for done in self._step(pairs, 0):
                yield self._share(first + 0.7 * len(group) + 0.3 * (number + done))

    def _suggested(self, round_: int) -> Array:
        size = self._size
        if round_:
            pairs = np.empty((size * SUGGESTED, 3), np.int32)
            return pairs[: suggest(self.lists, self._encoded.lengths, round_ - 1, SUGGESTED, pairs)]
        # Alphabetical neighbours fill the lists of sequences that have few hits, or no seed at all.
        wanted = LISTED // 2 if self._encoded.edit else FEWEST
        short = np.flatnonzero(self.lists.targets[:, wanted - 1] < 0).astype(np.int32)
        first = short.repeat(steps := min(wanted, size - 1))
        second = (first + np.tile(np.arange(1, steps + 1, dtype=np.int32), len(short))) % size
        return np.column_stack([first, second, 0 * first])

    def _step(self, pairs: Array, round_: int) -> Iterator[float]:
        """Score the pairs quickly, and only then enter them, so that a stop leaves whole steps."""
        encoded, count = self._encoded, 0
        distances, good = np.empty(len(pairs), np.float32), np.ones(len(pairs), bool)
        for part, scores in quick_scores(encoded, pairs, self._compute):
            first, second = pairs[part, 0], pairs[part, 1] % self._size
            distances[part] = self._distance(scores, first, second)
            if not encoded.edit:
                good[part] = self._distance.evidence(scores, first, second) >= PROMISING
            count += len(part)
            yield count / (len(pairs) + 1)
        offer(self.lists, encoded.lengths, pairs, distances, good, round_)
        self._done += 1
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            self.save()
        yield 1.0


def likely_pairs(
    encoded: Encoded,
    self_scores: Array,
    name: str,
    checkpoint: Path | None,
    compute: Compute,
    progress: Progress,
) -> Indices:
    """Return sorted rows (i, j), i < j. They depend on the sequences alone, which must be sorted.

    The checkpoint is believed only if it bears the set's `name`.
    """
    size = len(encoded)
    if size <= LISTED + 1:
        return np.column_stack(np.triu_indices(size, 1))
    search = _Search(encoded, self_scores, name, checkpoint, compute)
    try:
        for share in search.run():
            progress(STAGE, share)
    except (Cancelled, KeyboardInterrupt):
        search.save()
        raise
    search.save()
    chosen = search.lists.targets >= 0
    if not encoded.edit:
        chosen &= _worth_aligning(search.lists, encoded.lengths)
    return distinct_pairs(size, np.nonzero(chosen)[0], search.lists.targets[chosen] % size)


def _worth_aligning(lists: Shortlists, lengths: Array) -> Mask:
    """Choose among the listed partners, since those of long sequences take most of the time.

    A sequence gets its first `FEWEST`, and any that take no more than `CHEAP_CELLS`. A promising
    partner is taken if it is among the first `USUAL`, or so close behind the tenth that its exact
    score may put it ahead.
    """
    ranks, distances = np.arange(LISTED), lists.distances
    near = (ranks < USUAL) | (distances < distances[:, 9:10] + CLOSE_BEHIND)
    cheap = lengths[lists.targets % len(lengths)] <= CHEAP_CELLS // lengths[:, None].clip(1)
    return (ranks < FEWEST) | cheap | (lists.promising & near)
