"""Searching by seeds for some sequences among many: added records, or ones to annotate."""

import numpy as np

from ssvq.core import Indices, Progress
from ssvq.core.neighbours import nearest_listed
from ssvq.core.progress import part_of
from ssvq.proximity.alignment.encoding import Encoded
from ssvq.proximity.cache.all_pairs import STAGE
from ssvq.proximity.cache.listed_pairs import score_listed
from ssvq.proximity.cache.scores import Scores, joined
from ssvq.proximity.dissimilarity import Dissimilarity
from ssvq.proximity.search.design import design_seeds
from ssvq.proximity.search.polls import empty_polls, most_voted, poll
from ssvq.proximity.search.prefilter import quick_scores
from ssvq.proximity.search.seeds import Seed
from ssvq.proximity.workers.pool import Compute, in_step, runs

SHARING, CHANCE_HITS, HITS = 1000, 0.05, 128
"""See `design_seeds`. A place may have many hits, but few by chance, as strangers abound."""
SLOTS = 192
"""Targets that one seed may name for a query."""
TRIED, ALIGNED = 6, 1.5
"""How many targets get a quick score, and how many an exact one, for each that is wanted."""
PROMISING = 4.5
"""The evidence, -ln(E) for one pair, that a quick score needs to earn an exact alignment."""
BATCH_RESIDUES, BATCH_QUERIES = 4_000_000, 4000


def likely_partners(
    encoded: Encoded,
    distance: Dissimilarity,
    queries: Indices,
    targets: Indices,
    k: int,
    compute: Compute,
    progress: Progress,
    chance_hits: float = CHANCE_HITS,
) -> Scores:
    """Return the exact scores of each query with about its k nearest targets.

    A query without likely relatives gets few partners or none. No query affects another's.
    """
    among, found, done = encoded.take(targets), [], 0
    seeds = design_seeds(among, SHARING, chance_hits, HITS)
    shares = np.maximum(encoded.lengths[queries] / BATCH_RESIDUES, 1 / BATCH_QUERIES)
    for batch in runs(queries, shares):
        start, middle, end = (done + len(batch) * np.array([0, 0.5, 0.999])) / len(queries)
        told = part_of(progress, start, middle)
        pairs = _seeded(encoded, batch, among, seeds, TRIED * k, compute, told)
        pairs[:, 1] = targets[pairs[:, 1]]
        pairs = _most_promising(encoded, distance, pairs, int(ALIGNED * k), compute)
        values = score_listed(encoded, pairs, compute, part_of(progress, middle, end))
        found.append(Scores(pairs[:, 0], pairs[:, 1], values))
        done += len(batch)
    return joined(found)


def _seeded(
    encoded: Encoded,
    queries: Indices,
    among: Encoded,
    seeds: list[Seed],
    most: int,
    compute: Compute,
    progress: Progress,
) -> Indices:
    """Return rows of (query in `encoded.stranded`, target in `among`, diagonal) with good hits."""
    asking = encoded.take(queries)
    if encoded.scoring.both_strands:
        asking, queries = asking.stranded, np.append(queries, queries + len(encoded))
    polls = [empty_polls(len(asking), SLOTS) for _ in seeds]
    work = [poll(asking, among, seed, votes) for seed, votes in zip(seeds, polls, strict=True)]
    for done in in_step(work, compute):
        progress(STAGE, done)
    rows, cols, diagonals = most_voted(polls, len(among), most)
    return np.column_stack([queries[rows], cols, diagonals])


def _most_promising(
    encoded: Encoded, distance: Dissimilarity, pairs: Indices, most: int, compute: Compute
) -> Indices:
    """Return the rows of (query, target) with each query's best quick scores."""
    size, quick = len(encoded), np.empty(len(pairs), np.int32)
    for part, scores in quick_scores(encoded, pairs, compute):
        quick[part] = scores
    first, second = pairs[:, 0] % size, pairs[:, 1]
    distances = distance(quick, first, second)
    if not encoded.edit:
        distances[distance.evidence(quick, first, second) < PROMISING] = np.inf
    queries, rows = np.unique(first, return_inverse=True)
    near = nearest_listed(len(queries), most, rows, second, distances).indices
    codes = np.unique((queries[:, None] * size + near)[near >= 0])  # both strands may name one
    return np.column_stack(np.divmod(codes, size))
