"""The test that a prediction must pass to become a label."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ssvq.core import Kind, Progress, Proximity, Records, Scoring, no_progress
from ssvq.core.support import Homology, NoCall
from ssvq.curation.homology import limits
from ssvq.curation.homology.links import flaws
from ssvq.curation.homology.matcher import Matcher
from ssvq.curation.homology.sequences import SequenceHomology
from ssvq.learn.support import DistanceHomology
from ssvq.proximity import Compute, resolve
from ssvq.proximity.cache.files import scoring_key
from ssvq.proximity.embed.space import language_space

ALL_CORES = Compute()
FORMAT = 4
"""Raise this when `match` would give another result for a pair."""


def homology_of(
    records: Records,
    scoring: Scoring,
    proximity: Proximity,
    cache: Path | None = None,
    compute: Compute = ALL_CORES,
    progress: Progress = no_progress,
    compared: Sequence[str] = (),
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
    compared
        All the sequences that were compared, if the records are only some of them.
    """
    if records.kind not in limits.ALIGNED_KINDS:
        return DistanceHomology(proximity)
    sequences = [record.sequence for record in records.items]
    # The model's axes are those of every record compared, excluded ones too.
    space = language_space(compared or sequences, scoring, cache, compute, progress)
    near, vectors = proximity.neighbours(limits.NEIGHBOURS), space.of(sequences) if space else None
    matcher = matcher_for(records.kind, scoring, cache, compute)
    matcher.progress = progress
    return SequenceHomology(sequences, near, matcher, vectors)


def matcher_for(kind: Kind, scoring: Scoring, cache: Path | None, compute: Compute) -> Matcher:
    """Open the matches that a cache folder holds for this scoring."""
    scoring = resolve(kind, scoring)
    file = cache and cache / "matches" / f"{FORMAT}-{scoring_key(kind, scoring)}.npz"
    return Matcher(kind, scoring, file, compute)


def flaw(a: str, b: str, kind: Kind, scoring: Scoring) -> NoCall:
    """Say why the alignment of two proteins or nucleotides shows no homology; else `NONE`."""
    matcher = matcher_for(kind, scoring, None, Compute(1))
    pair = matcher.numbers([a, b])
    matches, lengths = matcher.between(pair[:1], pair[1:]), matcher.lengths[pair[np.newaxis]]
    return NoCall(flaws(matches, lengths, kind, limits.LEAST_EVIDENCE)[0])
