"""The default model's errors, prediction sets, no-calls, suspect labels and retraining time.

python -m benchmarks.accuracy DATA_FOLDER [--sets NAME...] [--parts NAME...] [--first-seed N]

Each set is a folder with `seqs.fasta` and `labels.csv` (`id,label`).
"""

import argparse
import copy
import time
from functools import partial
from pathlib import Path

import graphlearning
import numpy as np
import pandas as pd
from scipy.sparse import diags

from benchmarks.draws import draw_labels, print_row
from ssvq.core import Records, Scoring, canonical_order
from ssvq.io import read_records
from ssvq.learn.papers.graph import affinity
from ssvq.learn.simulation import best_hit, curate, plain_scrpc, reveal
from ssvq.learn.train import train
from ssvq.proximity import compare

SETS = ("copenhagen", "toxins", "kinases", "scop40", "pfam")
SEEDS = 5
ERROR_RATE = 0.1
BUDGETS = (100, 200)
BATCH = 10
LAG = 3
# The default solver does not converge on a graph that is nearly in pieces.
POISSON = partial(graphlearning.ssl.poisson, solver="gradient_descent")


def load(folder, cache):
    """The set's proximity and true classes, in the order that a project would use."""
    records = read_records(folder / "seqs.fasta").records
    items = [records.items[at] for at in canonical_order(records.items)]
    items = [record for record in items if not record.set_aside]
    labels = pd.read_csv(folder / "labels.csv", index_col="id", dtype=str)["label"]
    truth = pd.factorize(labels[[record.id for record in items]])[0]
    return compare(Records(records.kind, items), Scoring(), cache and cache / folder.name), truth


def peer_outputs(learner, graph, y):
    labelled = np.flatnonzero(y >= 0)
    return learner(graph).fit(labelled, y[labelled])


def rivals(proximity, y, seed):
    """Each rival's guesses from the same labels."""
    graph = peer_graph(proximity)
    guesses = {
        "best hit": best_hit(proximity, y),
        "plain SC-RPC": plain_scrpc(proximity, y, seed),
        "graphlearning, Laplace": peer_outputs(graphlearning.ssl.laplace, graph, y).argmax(axis=1),
        "graphlearning, Poisson": peer_outputs(POISSON, graph, y).argmax(axis=1),
    }
    return {name: np.where(y >= 0, y, guess) for name, guess in guesses.items()}


def peer_graph(proximity):
    """Self-tuned Gaussian weights, as graphlearning makes them, on 20 neighbours.

    A faint chain joins the components, without which its solver can return NaN.
    """
    size = len(proximity)
    return (diags([1e-6, 1e-6], [1, -1], (size, size)) + affinity(proximity, 20)).tocsr()


def sets_of(fit, classes, truth, rows):
    """The coverage (%) and the mean size of the rows' prediction sets."""
    members = fit.p_values[rows] > ERROR_RATE
    covered = (members & (classes[:-1] == truth[rows, None])).any(axis=1)
    return 100 * covered.mean(), members.sum(axis=1).mean()


def given(proximity, truth, seed):
    """100 labels, one a class and the rest random: error (%) on the others."""
    y, classes = reveal(truth, np.flatnonzero(draw_labels(truth, 100, seed) >= 0))
    fit, rest = train(proximity, y, seed=seed), y < 0
    guesses = {
        "ssvq": fit.predicted,
        "ssvq, no call as an error": np.where(fit.called, fit.predicted, -1),
    }
    for name, guess in (guesses | rivals(proximity, y, seed)).items():
        yield name, 100 * np.mean(classes[guess[rest]] != truth[rest])


def given_more(proximity, truth, seed):
    """The same for ssvq alone, with ten further draws a seed."""
    for draw in range(10):
        y, classes = reveal(truth, np.flatnonzero(draw_labels(truth, 100, [seed, draw + 1]) >= 0))
        yield "ssvq", 100 * np.mean((classes[train(proximity, y).predicted] != truth)[y < 0])


def loop(proximity, truth, seed):
    """From no labels, in batches of 10: error (%) over all records."""
    for asked, fit in curate(proximity, truth, budget=max(BUDGETS), batch=BATCH, seed=seed):
        if (count := len(asked)) not in BUDGETS:
            continue
        y, classes = reveal(truth, asked)
        yield f"{count}: ssvq", 100 * np.mean(classes[fit.predicted] != truth)
        coverage, size = sets_of(fit, classes, truth, y < 0)
        yield f"{count}: ssvq, coverage (%)", coverage
        yield f"{count}: ssvq, set size", size
        y, classes = reveal(truth, np.random.default_rng(seed).permutation(len(y))[:count])
        guesses = {"ssvq": train(proximity, y, seed=seed).predicted} | rivals(proximity, y, seed)
        for name, guess in guesses.items():
            yield f"{count}: random order, {name}", 100 * np.mean(classes[guess] != truth)


def peer_loop(proximity, truth, seed):
    """graphlearning's Laplace learner, asking by its uncertainty sampling: error (%)."""
    graph = peer_graph(proximity)
    asked = np.random.default_rng(seed).permutation(len(truth))[:BATCH]
    while len(asked) <= max(BUDGETS):
        y, classes = reveal(truth, asked)
        outputs, rest = peer_outputs(graphlearning.ssl.laplace, graph, y), np.flatnonzero(y < 0)
        if len(asked) in BUDGETS:
            yield str(len(asked)), 100 * np.mean(classes[outputs.argmax(axis=1)] != truth)
        doubts = graphlearning.active_learning.unc_sampling().compute(outputs, rest)
        asked = np.append(asked, rest[np.argsort(-doubts)[:BATCH]])


def lagging(proximity, truth, seed):
    """The loop as in the app, each model arriving three decisions late: error (%) at 100."""
    asked = np.zeros(0, dtype=int)
    while len(asked) < BUDGETS[0]:
        queue = train(proximity, reveal(truth, asked[:-LAG])[0], seed=seed).queue
        asked = np.append(asked, queue[~np.isin(queue, asked)][:LAG])
    y, classes = reveal(truth, asked[: BUDGETS[0]])
    yield "ssvq", 100 * np.mean(classes[train(proximity, y, seed=seed).predicted] != truth)


def coverage(proximity, truth, seed):
    """90% prediction sets of the unlabelled records."""
    order = np.random.default_rng(seed).permutation(len(truth))
    draws = {"100, one a class": np.flatnonzero(draw_labels(truth, 100, seed) >= 0)}
    for name, asked in (draws | {f"{count} random": order[:count] for count in BUDGETS}).items():
        y, classes = reveal(truth, asked)
        covered, size = sets_of(train(proximity, y, seed=seed), classes, truth, y < 0)
        yield f"{name}: coverage (%)", covered
        yield f"{name}: set size", size
        yield f"{name}: records of unnamed classes (%)", 100 * np.mean(~np.isin(truth, classes))


def no_call(proximity, truth, seed):
    """200 random labels, each class withheld in turn: share (%) with no call."""
    order = np.random.default_rng(seed).permutation(len(truth))
    for withheld in np.unique(truth):
        y, _ = reveal(truth, order[truth[order] != withheld][:200])
        refused = ~train(proximity, y, seed=seed).called
        yield "the withheld class", 100 * refused[truth == withheld].mean()
        yield "the other unlabelled records", 100 * refused[(truth != withheld) & (y < 0)].mean()


def suspects(proximity, truth, seed):
    """25 of 500 random labels changed to another class."""
    rng, count = np.random.default_rng(seed), truth.max() + 1
    asked, noisy = rng.permutation(len(truth))[:500], truth.copy()
    changed = asked[:25]
    noisy[changed] = (truth[changed] + rng.integers(1, count, len(changed))) % count
    suspicion = train(proximity, reveal(noisy, asked)[0], seed=seed).suspicion
    yield "changes in the top 50 (%)", 100 * np.isin(changed, np.argsort(-suspicion)[:50]).mean()


def speed(proximity, truth, seed):
    """CPU seconds to train and rank the queue with 200 labels, the neighbours being known."""
    fresh = copy.copy(proximity)
    for name, count in (("first training", 190), ("retraining after 10 more", 200)):
        y, _ = reveal(truth, np.flatnonzero(draw_labels(truth, count, seed) >= 0))
        start = time.process_time()
        train(fresh, y, seed=seed)
        yield name, time.process_time() - start


PARTS = {
    part.__name__: part
    for part in (given, given_more, loop, peer_loop, lagging, coverage, no_call, suspects, speed)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the alignments")
    options = parser.parse_args()
    sets = {name: load(options.folder / name, options.cache) for name in options.sets}
    for part in map(PARTS.get, options.parts):
        results = pd.DataFrame(
            (name, *result)
            for name, data in sets.items()
            for seed in range(options.first_seed, options.first_seed + SEEDS)
            for result in part(*data, seed)
        ).set_axis(["set", "row", "value"], axis=1)
        print(f"\n{part.__doc__}\n")
        print_row("", *sets, header=True)
        for row, means in results.pivot_table("value", "row", "set", sort=False).iterrows():
            print_row(row, *(f"{means[name]:.2f}" for name in sets))


if __name__ == "__main__":
    main()
