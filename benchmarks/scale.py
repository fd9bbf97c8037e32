"""The path without a matrix: its time, memory and recall, and what it costs in errors.

python -m benchmarks.scale DATA_FOLDER [--parts diamond sizes kinds accuracy]
"""

import argparse
import subprocess
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor, wait
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from scipy.stats import sem

import ssvq
from benchmarks import scale_sets as sets
from benchmarks.draws import print_row
from ssvq.core import Record, Records, Scoring, canonical_order
from ssvq.io import ReadOptions
from ssvq.learn.simulation import curate, reveal
from ssvq.learn.train import train
from ssvq.proximity import Compute, compare
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.engines import score_tile, self_scores
from ssvq.proximity.alignment.significance import karlin_altschul
from ssvq.proximity.dissimilarity import Dissimilarity

EXACT, SPARSE = Scoring(search="exact"), Scoring(search="neighbours")
LISTED = 30
"""The neighbours that each side may list for a record."""


def session(file, project, kind, scoring, threads, later):
    """Seconds to the first question and, if `later`, for what a curator does next."""
    seconds, clock = [], time.perf_counter()

    def lap():
        nonlocal clock
        seconds.append(time.perf_counter() - clock)
        clock += seconds[-1]

    def answer(count):  # the labels are arbitrary: only the time matters
        opened.set_labels({id_: f"c{k % 20}" for k, id_ in enumerate(opened.suggest(count))})

    opened = ssvq.Project.create(project, file, options=ReadOptions(kind), scoring=scoring)
    opened.compute = Compute(threads)
    opened.suggest(10)
    lap()
    if later:
        for count in (190, 10):
            answer(count)
            opened.train()
            lap()
        for step in (lambda: answer(1), opened.draw_map, opened.export):
            step()
            lap()
    return seconds


def run(file, project, threads, kind="protein", scoring=SPARSE, later=False):
    """A session's seconds and its peak gigabytes, in a process of its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        future, peak = pool.submit(session, file, project, kind, scoring, threads, later), 0
        while wait([future], 0.05).not_done:
            peak = max(peak, *(child.memory_info().rss for child in psutil.Process().children()))
    return future.result(), peak / 1e9


class Truth:
    """The ten best partners of a sample of records, from exact scores against all."""

    def __init__(self, sequences, size, kind="protein", scoring=SPARSE):
        self._records = Records(kind, [Record(str(k), sequence=s) for k, s in enumerate(sequences)])
        self._scoring = scoring
        encoded, everyone = encode(sequences, kind, scoring), np.arange(len(sequences))
        self._rows = np.random.default_rng(0).choice(everyone, size, replace=False)
        scores = score_tile(encoded, self._rows, everyone)
        distances = Dissimilarity(encoded, self_scores(encoded))(
            scores, self._rows[:, None], everyone
        )
        self._counts = everyone != self._rows[:, None]
        if not encoded.edit:
            lambda_, k = karlin_altschul(kind, encoded.scoring)
            space = k * encoded.lengths[self._rows, None] * encoded.lengths.sum()
            self._counts &= space * np.exp(-lambda_ * scores) < 1e-5
        self._ranks = {"score": -scores, "dissimilarity": distances}

    def found_in(self, project):
        near = compare(self._records, self._scoring, project / "cache").neighbours(LISTED)
        return [row[row >= 0] for row in near.indices]

    def recall(self, found, by="dissimilarity"):
        """Of records that tie for tenth place, any will do."""
        hits = wanted = 0
        for row, ranks, counts in zip(self._rows, self._ranks[by], self._counts, strict=True):
            best, listed = np.sort(ranks[counts])[:10], np.array(found[row], int)
            if len(best):
                got = ranks[listed[counts[listed]]]
                hits += (got < best[-1]).sum() + min(
                    (got == best[-1]).sum(), (best == best[-1]).sum()
                )
                wanted += len(best)
        return f"{hits / wanted:.1%}"


def diamond(folder, scratch, threads):
    file = folder / "scale" / "uniprot_20k.fasta.gz"
    sequences = list(sets.read(file).values())
    plain, database, table = (
        sets.write(scratch / "in.fasta", sequences),
        scratch / "db",
        scratch / "hits",
    )
    start = time.perf_counter()
    for command in (
        ["makedb", "--in", plain],
        ["blastp", "--very-sensitive", "-q", plain, "-k", LISTED + 1, "-o", table],
    ):
        subprocess.run(
            ["diamond", *map(str, [*command, "-d", database, "-p", threads]), "--quiet"], check=True
        )
    theirs = time.perf_counter() - start
    (ours,), _ = run(file, scratch / "project", threads, scoring=Scoring())
    hits = [[] for _ in sequences]
    for query, target, *_ in map(str.split, table.read_text().splitlines()):
        hits[int(query[1:])].append(int(target[1:]))
    truth = Truth(sequences, 400)
    print_row("uniprot_20k", "Seconds", "Top 10 by score", "Top 10 by dissimilarity", header=True)
    for name, seconds, found in (
        ("ssvq, file to first question", ours, truth.found_in(scratch / "project")),
        ("diamond blastp --very-sensitive", theirs, hits),
    ):
        print_row(name, f"{seconds:.1f}", truth.recall(found, "score"), truth.recall(found))


def sizes(folder, scratch, threads, counts=(6_000, 60_000, 100_000)):
    steps = (
        "First question",
        "Train on 190 labels",
        "Retrain on 10 more",
        "One label",
        "Map",
        "CSV",
    )
    print_row(
        "Proteins", "Residues", *(f"{s} (s)" for s in steps), "Peak GB", "Top 10", header=True
    )
    for count in counts:
        sequences, project = sets.proteins(folder, count), scratch / str(count)
        seconds, peak = run(
            sets.write(scratch / "in.fasta", sequences), project, threads, later=True
        )
        truth = Truth(sequences, 100)
        times = (f"{s:.2f}" if s < 1 else f"{s:.1f}" for s in seconds)
        recall = truth.recall(truth.found_in(project))
        print_row(f"{count:,}", f"{sum(map(len, sequences)):,}", *times, f"{peak:.2f}", recall)


def kinds(folder, scratch, threads):
    stranded = Scoring(both_strands=True, search="neighbours")
    print_row("Set", "Records", "First question (s)", "Peak GB", "Top 10", header=True)
    for name, sequences, kind, scoring in (
        ("genes in 200 families, both strands", sets.genes(10_000, 200), "nucleotide", stranded),
        ("genes in one family, both strands", sets.genes(10_000, 1), "nucleotide", stranded),
        ("chromosomes", sets.chromosomes(folder, 60_000), "chromosome", SPARSE),
        ("misspelt words", sets.words(60_000), "string", SPARSE),
    ):
        file, project = sets.write(scratch / "in.fasta", sequences), scratch / name
        (seconds,), peak = run(file, project, threads, kind, scoring)
        truth = Truth(sequences, 50, kind, scoring)
        recall = truth.recall(truth.found_in(project))
        print_row(name, f"{len(sequences):,}", f"{seconds:.1f}", f"{peak:.2f}", recall)


def accuracy(folder, scratch, threads, seeds=5):
    titles = ("Every pair", "Neighbours", "Difference", "Neighbours, same labels")
    print_row("Error after 200 labels (%)", *titles, header=True)
    for name in sets.LABELLED:
        items = [Record(i, sequence=s) for i, s in sets.read(folder / name / "seqs.fasta").items()]
        items = [items[at] for at in canonical_order(items)]
        records = Records("chromosome" if name == "copenhagen" else "protein", items)
        labels = pd.read_csv(folder / name / "labels.csv", dtype=str, index_col="id")["label"]
        truth = pd.factorize(labels[[item.id for item in items]])[0]
        paths = [compare(records, s, None, Compute(threads)) for s in (EXACT, SPARSE)]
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


def main():
    parts = {part.__name__: part for part in (diamond, sizes, kinds, accuracy)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--threads", type=int, default=2)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        # No timed run should pay for compiling, which happens once after installing.
        file = sets.write(Path(scratch, "in.fasta"), sets.proteins(given.folder, 300))
        run(file, Path(scratch, "project"), given.threads)
    for name in given.parts:
        with TemporaryDirectory() as scratch:
            parts[name](given.folder, Path(scratch), given.threads)
        print()


if __name__ == "__main__":
    main()
