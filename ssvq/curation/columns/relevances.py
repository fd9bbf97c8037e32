"""The model's learnt columns, numbered on a reference sequence."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ssvq.core import Floats, InputError
from ssvq.curation.columns.aligned import read_profile
from ssvq.curation.columns.learnt import LearntColumns
from ssvq.curation.columns.numbering import Reference, matching, position_names
from ssvq.curation.snapshot import Snapshot

COLUMNS = ["family", "records", "reference", "position", "residue", "relevance"]
_TRIED = 20


def learnt_table(
    view: Snapshot, families: Sequence[LearntColumns], reference: Reference | None, start: int
) -> pd.DataFrame:
    """List each family's weighted columns, the most relevant first.

    With a reference, only the families that it matches are listed.
    """
    rows = []
    for number, family in enumerate(families, 1):
        profile = read_profile(family.profile)
        if reference and not matching(profile, [reference.sequence])[0]:
            continue
        members = (view.record_at(row) for row in family.members[:_TRIED])
        choices = [reference] if reference else [Reference(r.id, r.sequence) for r in members]
        aligned = profile.align([choice.sequence for choice in choices])
        best = int((aligned.places >= 0).sum(axis=1).argmax())
        names, letters = position_names(aligned.places[best], start), aligned.rows[best]
        about = number, len(family.members), choices[best].name
        order = np.argsort(-family.relevance, kind="stable")[: (family.relevance >= 0.001).sum()]
        rows += [
            (*about, names[c], letters[c], round(float(family.relevance[c]), 4)) for c in order
        ]
    if reference and families and not rows:
        raise InputError(f"The reference, {reference.name}, matches no family with learnt columns.")
    return pd.DataFrame(rows, columns=COLUMNS)


def relevance_by_residue(
    view: Snapshot, families: Sequence[LearntColumns], members: Sequence[str], sequence: str
) -> Floats | None:
    """Return the relevance of each residue of a sequence, in the family of most of `members`."""
    rows = [view.row(record) for record in members]
    for family in reversed(families):
        if np.isin(rows, family.members).mean() > 0.5:
            places = read_profile(family.profile).align([sequence]).places[0]
            relevance = np.zeros(len(sequence))
            relevance[places[places >= 0]] = family.relevance[places >= 0]
            return relevance
    return None
