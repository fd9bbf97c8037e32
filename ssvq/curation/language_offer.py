"""When to suggest a language model: many of a project's proteins align with nothing."""

from typing import NamedTuple

import numpy as np

from ssvq.core.progress import duration
from ssvq.curation.snapshot import Snapshot
from ssvq.proximity.alignment.traceback import hit_figures
from ssvq.proximity.embed.models import LANGUAGE_MODELS, embedding_seconds, is_downloaded

SAMPLE = 300
SIGNIFICANT = 1e-3
MANY = 0.15
_FEWEST_RECORDS = 30


class Offer(NamedTuple):
    """Why a language model may help, and what it costs."""

    unmatched: float
    """The share of records without a significant hit, estimated from a sample."""
    model: str
    text: str


def unmatched_share(view: Snapshot) -> float:
    """Estimate the share of the model's records whose nearest record is a chance match."""
    nearest = view.model.neighbours.indices[:SAMPLE, 0]  # the rows are in a shuffled order
    pairs = [
        (view.record_at(row).sequence, view.record_at(other).sequence)
        for row, other in enumerate(nearest)
        if other >= 0
    ]
    figures = hit_figures(pairs, view.settings.kind, view.settings.scoring)
    hits = np.count_nonzero(figures.evalue_per_residue * view.records.residues < SIGNIFICANT)
    return float(1 - hits / len(nearest))


def may_offer(view: Snapshot) -> bool:
    """Say whether a project is of proteins that have been compared without a language model."""
    settings = view.settings
    plain = settings.kind == "protein" and not settings.scoring.language_model
    return plain and view.compared and len(view.model.positions) >= _FEWEST_RECORDS


def cost_words(view: Snapshot, model: str, cores: int) -> str:
    """Say what choosing a published model would download, and how long it would first take."""
    known = LANGUAGE_MODELS[model]
    time = duration(embedding_seconds(model, view.records.residues, cores))
    download = (
        "is already on this machine"
        if is_downloaded(model)
        else f"is a download of {known.megabytes} MB from huggingface.co"
    )
    return (
        f"{known.title} {download}. It takes {time} to read these proteins, once. "
        "Your sequences stay on this machine."
    )


def offer(view: Snapshot, unmatched: float, model: str, cores: int) -> Offer | None:
    """Return the offer of a model, if that share of unmatched records calls for one."""
    if unmatched < MANY:
        return None
    return Offer(
        unmatched,
        model,
        f"About {unmatched:.0%} of the records have no significant hit in this project. A protein "
        f"language model can find remote relatives among them. {cost_words(view, model, cores)}",
    )
