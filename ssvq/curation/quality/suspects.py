"""Labels that the other labels contradict."""

from collections import defaultdict

import numpy as np
import pandas as pd

from ssvq.curation.snapshot import Snapshot


def suspects(view: Snapshot) -> pd.DataFrame:
    """People's labels, those that the rest disagree with most first."""
    model, fit = view.model, view.model.fit
    labelled = np.flatnonzero(model.y >= 0)
    rows = labelled[np.argsort(-fit.suspicion[labelled], kind="stable")]
    table = pd.DataFrame(
        {
            "id": [view.record_at(row).id for row in rows],
            "label": view.names[model.y[rows]],
            "others_say": view.names[fit.held_out[rows]],
            "suspicion": fit.suspicion[rows],
            "description": [view.record_at(row).description for row in rows],
        }
    )
    return table[table["id"].map(view.state.evidence) == table["label"]].reset_index(drop=True)


def split_twins(view: Snapshot) -> list[str]:
    """Records with one sequence that people have labelled in different ways."""
    twins = defaultdict(list)
    for record in view.state.evidence:
        if sequence := view.records[record].sequence:
            twins[sequence].append(record)
    groups = (g for g in twins.values() if len({view.state.evidence[r] for r in g}) > 1)
    return [record for group in groups for record in group]
