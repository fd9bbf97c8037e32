"""Table 1 of Zhu, Schleif and Hammer: SC-RPC and C-RPC with 100 labels."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from benchmarks.draws import arguments, draw_labels, print_row
from ssvq.core import Scoring
from ssvq.io import read_records
from ssvq.learn.memory import ArrayProximity
from ssvq.learn.papers.rpc import class_distances, train_rpc
from ssvq.learn.papers.scrpc import train_crpc, train_scrpc
from ssvq.proximity import full_matrix

LABELS = 100


def vectors(folder, name, standardise):
    """Squared Euclidean distances, and the labels."""
    table = pd.read_csv(folder / "vectors" / f"{name}.csv.gz")
    labels = table.pop("label")
    if standardise:
        table = table / table.std()
    return squareform(pdist(table.to_numpy(float), "sqeuclidean")), labels


def uci(folder, name):
    """These sets mix units, such as years and counts, so each feature is standardised."""
    return vectors(folder, name, standardise=True)


def ssl_book(folder, name):
    return vectors(folder, name, standardise=False)


def chromosomes(folder, name):
    """Edit distances between the step symbols, and the labels."""
    records = read_records(folder / name / "seqs.fasta").records
    labels = pd.read_csv(folder / name / "labels.csv", index_col="id")["label"]
    distances = full_matrix(records, Scoring(steps=True), raw=True)
    return distances, labels[[record.id for record in records.items]]


# The paper's name, how to load the set, and the paper's accuracy for SC-RPC and for C-RPC.
TABLE = (
    ("Diabetes", uci, "pima", 71.00, 69.10),
    ("German", uci, "german", 69.7, 70.0),
    ("Haberman", uci, "haberman", 73.3, 71.7),
    ("House", uci, "house_votes", 90.4, 89.17),
    ("WDBC", uci, "wdbc", 93.3, 92.2),
    ("Digit1", ssl_book, "digit1", 93.21, 82.42),
    ("USPS", ssl_book, "usps", 80.00, 79.95),
    ("G241c", ssl_book, "g241c", 73.1, 72.31),
    ("G241n", ssl_book, "g241n", 69.70, 69.89),
    ("COIL", ssl_book, "coil", 64.7, 56.75),
    ("CHROMO", chromosomes, "copenhagen", 80.70, 79.44),
)


def accuracies(proximity, truth, seed):
    """Of SC-RPC, C-RPC and RPC on the unlabelled records, from the same labels."""
    y = draw_labels(truth, LABELS, seed)
    hidden = np.flatnonzero(y < 0)
    codebooks = (
        train_scrpc(proximity, y, seed=seed),
        train_crpc(proximity, y, seed=seed),
        train_rpc(proximity, y),
    )
    guesses = [class_distances(proximity, each, hidden).argmin(axis=1) for each in codebooks]
    return 100 * np.mean(guesses == truth[hidden], axis=1)


def main(folder, draws):
    columns = "SC-RPC", "Paper", "Difference", "C-RPC", "Paper", "RPC", "Commonest class"
    print_row("Set", *columns, header=True)
    for title, load, name, paper_scrpc, paper_crpc in TABLE:
        distances, labels = load(folder, name)
        proximity, truth = ArrayProximity(distances), pd.factorize(labels, sort=True)[0]
        trials = np.array([accuracies(proximity, truth, seed) for seed in range(draws)])
        scrpc, crpc, rpc = (f"{each.mean():.1f} ({each.std():.1f})" for each in trials.T)
        lead = f"{trials[:, 0].mean() - paper_scrpc:+.1f}"
        commonest = f"{100 * np.bincount(truth).max() / len(truth):.1f}"
        print_row(
            title, scrpc, f"{paper_scrpc:.1f}", lead, crpc, f"{paper_crpc:.1f}", rpc, commonest
        )


if __name__ == "__main__":
    main(*arguments(__doc__, draws=30))
