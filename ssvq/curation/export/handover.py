"""Gathers what the hand-over zip holds."""

from collections import Counter
from collections.abc import Sequence
from importlib.metadata import distributions

import numpy as np
import pandas as pd

from ssvq import __version__
from ssvq.core import PEOPLE, Neighbours, Records
from ssvq.curation.decisions.history import history
from ssvq.curation.quality import audit
from ssvq.curation.snapshot import Snapshot
from ssvq.figures.colours import colour
from ssvq.io.export.handover import Handover
from ssvq.proximity import describe
from ssvq.store.content import Loading

_EDGES_A_RECORD = 5
_LIBRARIES = ("numpy", "scipy", "numba", "parasail", "biopython", "scikit-learn")


def gather(view: Snapshot, table: pd.DataFrame, receipts: Sequence[Loading]) -> Handover:
    exemplars, edges = [], pd.DataFrame(columns=["source", "target", "dissimilarity"])
    if view.result:
        prototypes = view.result.fit.prototypes
        pairs = zip(prototypes.exemplars, view.names[prototypes.classes], strict=True)
        exemplars = list({view.record_at(row).id: name for row, name in pairs if name}.items())
        edges = _edges(view)
    return Handover(
        table=table,
        records=Records(view.settings.kind, view.records.items),
        exemplars=exemplars,
        edges=edges,
        history=history(view.state),
        methods=methods(view, table, receipts),
        colours={name: colour(view.state, name) for name in view.state.classes},
    )


def _edges(view: Snapshot) -> pd.DataFrame:
    near = Neighbours._make(part[:, :_EDGES_A_RECORD] for part in view.model.neighbours)
    rows, places = np.nonzero(near.indices >= 0)
    ends = np.sort(view.model.positions[np.c_[rows, near.indices[rows, places]]], axis=1)
    ends, first = np.unique(ends, axis=0, return_index=True)
    ids = np.array([record.id for record in view.records.items], object)[ends]
    distances = near.distances[rows, places][first]
    return pd.DataFrame({"source": ids[:, 0], "target": ids[:, 1], "dissimilarity": distances})


def methods(view: Snapshot, table: pd.DataFrame, receipts: Sequence[Loading]) -> str:
    """A paragraph for a paper, then the checksums of the inputs."""
    settings, sources = view.settings, Counter(table["source"])
    used = (each for name in _LIBRARIES for each in distributions(name=name))
    libraries = ", ".join(dict.fromkeys(f"{each.name} {each.version}" for each in used))
    sentences = [
        f"{len(table):,} {settings.kind} records were classified with ssvq {__version__} "
        f"({libraries}), compared by {describe(settings.kind, settings.scoring)}.",
        f"People labelled {sum(sources[s] for s in PEOPLE):,} records in "
        f"{len(view.state.classes)} classes ({sources['imported']:,} of these were imported).",
    ]
    if view.result:
        sentences.append(
            f"The '{settings.model}' model (seed {settings.seed}), trained on the labels of "
            f"revision {view.result.revision}, labelled {sources['predicted']:,} more; "
            f"{sources['accepted']:,} predictions were accepted in bulk, and no label was "
            f"given to {sources['none']:,}. Conformal prediction sets use an error rate of "
            f"{100 * settings.error_rate:g}%."
        )
    else:
        sentences.append("No model was trained.")
    if (report := audit.report(view)) and report.answered:
        low, high = report.interval
        sentences.append(
            f"In a blind audit of {report.answered} random predictions of revision "
            f"{report.revision}, {report.wrong} were wrong and {report.undecided} undecided "
            f"(exact {audit.LEVEL:.0%} interval for the error rate: {low:.1%} to {high:.1%})."
        )
        if not report.current:
            sentences.append("The records or settings have changed since that audit.")
    inputs = dict.fromkeys(f"{sha}  {name}" for each in receipts for name, sha in each.inputs)
    return "\n".join([" ".join(sentences), "", "Inputs (SHA-256):", *inputs, ""])
