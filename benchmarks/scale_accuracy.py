"""What the neighbour search costs in errors, on labelled sets small enough for every pair."""

import sys
from collections import deque
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import sem

from benchmarks import scale_sets as sets
from benchmarks.draws import print_row
from benchmarks.scale_measure import SPARSE
from ssvq.core import Record, Records, Scoring, canonical_order
from ssvq.learn.simulation import curate, reveal
from ssvq.learn.train import train
from ssvq.proximity import compare

EXACT = Scoring(search="exact")


def accuracy(folder, seeds=5):
    titles = ("Every pair", "Neighbours", "Difference", "Neighbours, same labels")
    print_row("Error after 200 labels (%)", *titles, header=True)
    for name in sets.LABELLED:
        items = [Record(i, sequence=s) for i, s in sets.read(folder / name / "seqs.fasta").items()]
        items = [items[at] for at in canonical_order(items)]
        records = Records("chromosome" if name == "copenhagen" else "protein", items)
        labels = pd.read_csv(folder / name / "labels.csv", dtype=str, index_col="id")["label"]
        truth = pd.factorize(labels[[item.id for item in items]])[0]
        paths = [compare(records, s, None) for s in (EXACT, SPARSE)]
        errors = np.zeros((seeds, 3))
        for seed in range(seeds):
            runs = [deque(curate(path, truth, budget=200, seed=seed), 1)[0] for path in paths]
            same = runs[0][0]
            runs.append((same, train(paths[1], reveal(truth, same)[0], seed=seed)))
            guesses = np.array([reveal(truth, asked)[1][fit.predicted] for asked, fit in runs])
            errors[seed] = 100 * (guesses != truth).mean(axis=1)
        gap = errors[:, 1] - errors[:, 0]
        exact, sparse, alike = (f"{error:.2f}" for error in errors.mean(axis=0))
        print_row(name, exact, sparse, f"{gap.mean():+.2f} ± {sem(gap):.2f}", alike)


if __name__ == "__main__":
    accuracy(Path(sys.argv[1]))
