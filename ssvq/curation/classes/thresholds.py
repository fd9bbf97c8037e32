"""Applying the thresholds that curators have set to predictions."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ssvq.core import Mask, levels
from ssvq.core.profiles import PROFILED_KINDS
from ssvq.curation.classes.seeds import cached_profile, seed_of
from ssvq.curation.snapshot import Snapshot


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
