"""Applying the thresholds that curators have set to predictions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from ssvq.core import Mask, Prediction, levels
from ssvq.core.profiles import PROFILED_KINDS
from ssvq.core.support import NoCall
from ssvq.curation.classes.seeds import cached_profile, seed_of
from ssvq.curation.snapshot import Snapshot

_Said = TypeVar("_Said", bound=Prediction)


def below_threshold(
    view: Snapshot, sequences: Sequence[str], labels: Sequence[str], cache: Path | None = None
) -> Mask:
    """Mark the sequences that score under a threshold set for their class, or for one above it.

    Parameters
    ----------
    view
        The project whose thresholds apply.
    sequences
        Of records in the project, or new ones.
    labels
        The class that each would be given; "" for none.
    cache
        The project's cache folder, to keep profiles and scores in. None writes nothing.
    """
    below, thresholds = np.zeros(len(sequences), bool), view.state.thresholds
    if not thresholds or view.settings.kind not in PROFILED_KINDS:
        return below
    tested = defaultdict(list)
    for at, label in enumerate(labels):
        for name in (*levels.ancestors(label, view.settings.levels), label):
            if name in thresholds:
                tested[name].append(at)
    for name, places in tested.items():
        if seed := seed_of(view, name):
            profile = cached_profile(view, name, seed, cache)
            scores = profile.scores([sequences[at] for at in places])[:, 0]
            below[places] |= ~(scores >= thresholds[name])
            profile.save()
    return below


def with_thresholds(
    view: Snapshot,
    said: _Said,
    sequences: Sequence[str],
    labels: Sequence[str],
    cache: Path | None = None,
) -> _Said:
    """Take back the calls in `said` that `below_threshold` marks, given the other arguments."""
    below = below_threshold(view, sequences, labels, cache)
    return replace(
        said,
        call=np.where(below, -1, said.call),
        no_call=np.where(below, NoCall.BELOW_THRESHOLD, said.no_call).astype(np.int8),
        in_set_b=said.in_set_b | below,
    )
