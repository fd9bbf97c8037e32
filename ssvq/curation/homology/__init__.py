"""The test that a prediction must pass to become a label."""

from pathlib import Path

import numpy as np

from ssvq.core import Kind, Neighbours, Progress, Proximity, Records, Scoring, no_progress
from ssvq.core.support import Homology, NoCall
from ssvq.curation.homology import limits
from ssvq.curation.homology.links import flaws
from ssvq.curation.homology.matcher import Matcher
from ssvq.curation.homology.sequences import SequenceHomology
from ssvq.learn.support import DistanceHomology
from ssvq.proximity import Compute, resolve
from ssvq.proximity.cache.files import scoring_key

ALIGNED_KINDS = ("protein", "nucleotide")
ALL_CORES = Compute()
FORMAT = 1
"""Raise this when `match` would give another result for a pair."""


def homology_of(
    records: Records,
    scoring: Scoring,
    proximity: Proximity,
    cache: Path | None = None,
    compute: Compute = ALL_CORES,
    progress: Progress = no_progress,
) -> Homology:
    """Make the homology test that suits the records. Keep it from one retrain to the next.

    Parameters
    ----------
    records
        In the order of the proximity's rows.
    scoring, proximity
        How they were compared, and what that gave.
    cache
        A folder in which to keep alignments.
    compute, progress
        The threads to align on, and whom to tell.
    """
    if records.kind not in ALIGNED_KINDS:
        return DistanceHomology(proximity)
    near = proximity.neighbours(limits.NEIGHBOURS)
    return sequence_homology(records, scoring, near, cache, compute, progress)


def sequence_homology(
    records: Records,
    scoring: Scoring,
    neighbours: Neighbours,
    cache: Path | None,
    compute: Compute,
    progress: Progress,
) -> SequenceHomology:
    """Make the test for proteins or nucleotides, whose nearest neighbours are known."""
    scoring = resolve(records.kind, scoring)
    file = cache and cache / f"matches-{FORMAT}-{scoring_key(records.kind, scoring)}.npz"
    matcher = Matcher(records.kind, scoring, file, compute)
    matcher.progress = progress
    return SequenceHomology([record.sequence for record in records.items], neighbours, matcher)


def flaw(a: str, b: str, kind: Kind, scoring: Scoring) -> NoCall:
    """Say why the alignment of two proteins or nucleotides shows no homology; else `NONE`."""
    matcher = Matcher(kind, resolve(kind, scoring), None, Compute(1))
    pair = matcher.numbers([a, b])
    matches, lengths = matcher.between(pair[:1], pair[1:]), matcher.lengths[pair[np.newaxis]]
    return NoCall(flaws(matches, lengths, kind, limits.LEAST_EVIDENCE)[0])
