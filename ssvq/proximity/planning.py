"""Choosing whether every pair of a set of records is aligned."""

from dataclasses import dataclass

import numpy as np

from ssvq.core import Records, Scoring
from ssvq.proximity.alignment.scoring import EDIT_COSTS, resolve
from ssvq.proximity.embed.models import embedding_seconds

# A nominal two-core laptop. The choice of path must not depend on the machine at hand.
LOCAL_CELLS_A_SECOND = 5e10
EDIT_CELLS_A_SECOND = 1e11
PAIRS_A_SECOND = 2e7
EXACT_SECONDS = 120
EXACT_SEQUENCES = 16_000
"""Their matrix takes 1 GB."""
FEW_SEQUENCES = 200
"""A prefilter would propose a large share of their pairs anyway."""
PREFILTER_RESIDUES_A_SECOND = 1.5e6
PREFILTER_SEQUENCES_A_SECOND = 5000
LOCAL_PARTNERS, EDIT_PARTNERS = 15, 400
"""About how many exact scores the prefilter asks for, for each sequence."""
BOTH_STRANDS = 1.3
"""The work of both strands over that of one, where most sequences are one way round."""


@dataclass(frozen=True)
class Plan:
    """How a set of records will be compared."""

    exact: bool
    seconds: float
    """A rough guess for two cores, with nothing cached."""
    words: str


def plan(records: Records, scoring: Scoring) -> Plan:
    """Decide whether every pair will be scored, from the work that it would take."""
    scoring = resolve(records.kind, scoring)
    if records.given:
        return Plan(True, 0.0, "The proximities that came with the records are used.")
    lengths = np.array([len(s) for s in {record.sequence for record in records.items}], float)
    count, strands = len(lengths), BOTH_STRANDS if scoring.both_strands else 1
    pairs = count * (count - 1) // 2
    cells = strands * (lengths.sum() ** 2 - lengths @ lengths) / 2
    speed = EDIT_CELLS_A_SECOND if records.kind in EDIT_COSTS else LOCAL_CELLS_A_SECOND
    seconds = float(cells / speed + pairs / PAIRS_A_SECOND)
    embedding = embedding_seconds(scoring.language_model, int(lengths.sum()), cores=2)
    affordable = count <= FEW_SEQUENCES or (seconds <= EXACT_SECONDS and count <= EXACT_SEQUENCES)
    if scoring.search == "exact" or (scoring.search == "auto" and affordable):
        words = f"Every pair of the {count:,} distinct sequences is aligned."
        return Plan(True, seconds + embedding, words)
    why = "As asked," if scoring.search == "neighbours" else f"{pairs:,} pairs are too many, so"
    partners = EDIT_PARTNERS if records.kind in EDIT_COSTS else LOCAL_PARTNERS
    a_strand = lengths.sum() / PREFILTER_RESIDUES_A_SECOND + partners * (lengths @ lengths) / speed
    return Plan(
        False,
        float(strands * a_strand + count / PREFILTER_SEQUENCES_A_SECOND) + embedding,
        f"{why} each of the {count:,} distinct sequences is aligned only with the likely "
        "neighbours that a prefilter proposes, and with others when needed.",
    )
