"""From new sequences and a trained model to rows like those of the export."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ssvq.core import Floats, Indices, InputError, Neighbours, Prediction, Progress, Record
from ssvq.core.support import Support
from ssvq.curation.annotating.nearest import Finder, StoredProximity
from ssvq.curation.classes.thresholds import with_thresholds
from ssvq.curation.evidence.found import Evidence
from ssvq.curation.evidence.record import evidence_of
from ssvq.curation.export.table import hit_columns, imported_columns
from ssvq.curation.homology import limits, matcher_for
from ssvq.curation.homology.sequences import SequenceHomology
from ssvq.curation.overview import prediction_columns
from ssvq.curation.snapshot import Snapshot
from ssvq.curation.training.runner import Trainer
from ssvq.io.export.columns import EXPORT_COLUMNS
from ssvq.learn.support import DistanceHomology
from ssvq.proximity import Compute
from ssvq.proximity.embed.space import language_space

REGION_COLUMNS = ("match_start", "match_end", "second_start", "second_end")

Judge = Callable[[list[str], Floats | None, Neighbours, Indices], tuple[Support, Indices]]
"""From sequences, their vectors, neighbours and predicted classes, to support and regions."""


class _Found(NamedTuple):
    neighbours: Neighbours
    prediction: Prediction
    regions: Indices
    """(m, 2, 2) the stretches that match the class and the second class."""


class Annotator:
    """Classifies sequences with one result of a project. Threads may share it.

    Each sequence is searched for, placed and tested by itself, so none affects another's result.
    """

    def __init__(self, view: Snapshot, trainer: Trainer, compute: Compute, progress: Progress):
        if view.result is None or not view.compared or view.result.y.max() < 0:
            raise InputError("The model has yet to be trained on today's records and labels.")
        self.result, self._trainer = view.result, trainer
        items, kind, scoring = view.records.items, view.settings.kind, view.settings.scoring
        sequences = [items[at].sequence for at in self.result.positions.tolist()]
        compared = [items[at].sequence for at in view.records.comparable]
        self._space = language_space(compared, scoring, trainer.cache, compute, progress)
        vectors = self._space.of(sequences) if self._space else None
        labelled = np.flatnonzero(self.result.y >= 0)
        self._finder = Finder(sequences, labelled, kind, scoring, vectors)
        self._judge = _judge(view, sequences, vectors, trainer.cache, compute)

    def table(
        self, view: Snapshot, records: Sequence[Record], compute: Compute, progress: Progress
    ) -> pd.DataFrame:
        """Return a row for each record: the export's columns, the regions, and its own columns."""
        usable = np.flatnonzero([not record.set_aside for record in records])
        chosen = [records[at] for at in usable.tolist()]
        _, said, regions = self._classify(view, chosen, compute, progress)
        nearest = np.append(self.result.positions, -1)[said.best_hit]
        table = prediction_columns(view, said).assign(
            second_label=view.names[said.second],
            **hit_columns(view, chosen, nearest, compute, None, progress),
        )
        # Coordinates count from 1 and include both ends, as in BLAST and GFF.
        empty = np.repeat(regions[..., 0] >= regions[..., 1], 2, axis=1)
        places = (regions + np.array([1, 0])).reshape(-1, 4)
        for at, name in enumerate(REGION_COLUMNS):
            table[name] = pd.arrays.IntegerArray(places[:, at].copy(), empty[:, at].copy())

        texts = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
        table = table.set_axis(usable).reindex(range(len(records)))
        status = np.array([r.set_aside and f"set aside: {r.set_aside}" for r in records], object)
        table = table.fillna({"source": "none"}).fillna(dict.fromkeys(texts, ""))
        table = table.assign(
            id=[record.id for record in records],
            description=[record.description for record in records],
            in_set_b=table["in_set_b"].eq(True),
            no_call_reason=np.where(status != "", status, table["no_call_reason"]),
            status=status,
        ).reindex(columns=[*EXPORT_COLUMNS, *REGION_COLUMNS], fill_value="")
        imported = imported_columns(records).rename(
            columns={name: f"{name} (imported)" for name in REGION_COLUMNS}
        )
        return pd.concat([table, imported], axis=1)

    def evidence(
        self, view: Snapshot, record: Record, compute: Compute, progress: Progress
    ) -> Evidence:
        """Gather the evidence about one new record, as for a record of the project."""
        if record.set_aside:
            return Evidence(record, in_project=False)
        near, said, _ = self._classify(view, [record], compute, progress)
        return evidence_of(view, record, said, near)

    def _classify(
        self, view: Snapshot, records: Sequence[Record], compute: Compute, progress: Progress
    ) -> _Found:
        queries = [record.sequence for record in records]
        vectors = self._space.place(queries, compute, progress) if self._space else None
        near = self._finder.nearest(queries, vectors, compute, progress)
        regions = np.zeros((len(queries), 2, 2), np.int64)

        def supporter(predicted: Indices) -> Support:
            progress("Checking homology", 0.0)
            support, regions[:] = self._judge(queries, vectors, near, predicted)
            return support

        said = self._trainer.classify_new(view, queries, near, supporter, compute)
        said = with_thresholds(view, said, queries, view.names[said.call].tolist())
        return _Found(near, said, regions)


def _judge(
    view: Snapshot, sequences: list[str], vectors: Floats | None, cache: Path, compute: Compute
) -> Judge:
    """Tie the project's own records again, as training did, and return the test for new ones."""
    kind, scoring, model = view.settings.kind, view.settings.scoring, view.model
    if kind in limits.ALIGNED_KINDS:
        matcher = matcher_for(kind, scoring, cache, compute)
        homology = SequenceHomology(sequences, model.neighbours, matcher, vectors)
        tracing = homology.trace(model.y, model.fit.predicted)
        return lambda *new: homology.support_new(tracing, *new)
    stored = StoredProximity(sequences, kind, scoring, model.neighbours, view.plan.exact)
    distances = DistanceHomology(stored)
    reach = distances.trace(model.y, model.fit.predicted)
    return lambda queries, _, near, predicted: (
        distances.support_new(reach, near, predicted),
        np.zeros((len(queries), 2, 2), np.int64),
    )
