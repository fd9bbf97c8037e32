"""Labelled sets, loaded as a project would see them, for the accuracy benchmarks.

Each set is a folder with `seqs.fasta` and `labels.csv` (`id,label`). `NAME:COLUMN` takes the
labels from another column, and `NAME+FILE` mixes in the unrelated records of `strangers/FILE`.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ssvq.core import Records, Scoring, canonical_order
from ssvq.curation.columns.model import ColumnModel
from ssvq.curation.homology import homology_of
from ssvq.io import read_records
from ssvq.learn.guided.constants import DEFAULTS
from ssvq.learn.simulation import curate, reveal
from ssvq.learn.train import Space, train
from ssvq.proximity import Compute, compare

FIVE = ("copenhagen", "toxins", "kinases", "scop40", "pfam")
HARD = ("nrps_adomains", "beta_lactamases", "beta_lactamases:family_spectrum", "fungal_its2")


@dataclass
class Case:
    """Records with their true classes, which are -1 for strangers."""

    records: Records
    truth: np.ndarray
    space: Space
    cache: Path | None
    columns: ColumnModel | None = None

    @classmethod
    def of(cls, records, truth, proximity, cache):
        homology = homology_of(records, Scoring(), proximity, cache)
        sequences = [record.sequence for record in records.items]
        columns = ColumnModel(sequences, records.kind, proximity, cache, Compute())
        return cls(records, truth, Space(proximity, homology), cache, columns)

    def part(self, rows):
        """The case with only these records."""
        records = Records(self.records.kind, [self.records.items[row] for row in rows])
        return Case.of(records, self.truth[rows], self.space.proximity.subset(rows), None)

    def under(self, constants=DEFAULTS):
        """The case with other constants, and without learnt columns."""
        space = Space(self.space.proximity, self.space.homology, constants)
        return Case(self.records, self.truth, space, self.cache)

    def adapt(self, y):
        return self.space.over(self.columns.proximity(y)) if self.columns else self.space

    def loop(self, budget, seed, batch=10):
        """Yield the records asked so far, and the fit, after each batch."""
        return curate(
            self.space, self.truth, budget=budget, batch=batch, seed=seed, adapt=self.adapt
        )

    def fit(self, asked, seed=0):
        y = reveal(self.truth, asked)[0]
        return train(self.adapt(y), y, seed=seed)

    def right(self, asked, fit):
        """Whether each record's best guess is its true class."""
        return (reveal(self.truth, asked)[1][fit.predicted] == self.truth) & (self.truth >= 0)


@cache
def load(data, name, cache_folder=None):
    """Read and compare a set. `cache_folder` keeps the alignments between runs."""
    name, _, strangers = name.partition("+")
    name, _, column = name.partition(":")
    files = [data / name / "seqs.fasta"] + [data / "strangers" / strangers] * bool(strangers)
    records = read_records(files).records
    items = [records.items[at] for at in canonical_order(records.items)]
    records = Records(records.kind, [record for record in items if not record.set_aside])
    labels = pd.read_csv(data / name / "labels.csv", index_col="id", dtype=str)[column or "label"]
    truth = pd.factorize(labels.reindex([record.id for record in records.items]))[0]
    folder = cache_folder and cache_folder / f"{name}{strangers}"
    return Case.of(records, truth, compare(records, Scoring(), folder), folder)


def add_arguments(parser):
    parser.add_argument("folder", type=Path, help="the folder of data sets")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the alignments")
