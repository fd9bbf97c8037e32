"""The default model's errors, calls, probabilities and prediction sets, beside best hit.

python -m benchmarks.accuracy DATA_FOLDER [--sets NAME...] [--parts NAME...] [--plot OUT.svg]

`benchmarks.sets` says what a set is, and `benchmarks.aside` makes further ones.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.draws import draw_labels, print_row
from benchmarks.sets import FIVE, HARD, add_arguments, load
from ssvq.learn.simulation import best_hit, reveal

ERROR_RATE = 0.1
BUDGETS = (100, 200)
BINS = np.array([0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 1.01])
LEAST_IN_BIN = 30


def percent(marks):
    return 100 * np.mean(marks) if len(marks) else np.nan


def hit_error(case, asked):
    y, classes = reveal(case.truth, asked)
    return percent(classes[best_hit(case.space.proximity, y)] != case.truth)


def loop(case, seed, curve):
    """From no labels, in batches of 10 (%)."""
    start = time.process_time()
    for asked, fit in case.loop(max(BUDGETS), seed):
        if (count := len(asked)) == max(BUDGETS):
            yield "CPU seconds for the last retrain", time.process_time() - start
        if count in BUDGETS:
            right, rest = case.right(asked, fit), ~np.isin(np.arange(len(case.truth)), asked)
            drawn = np.random.default_rng(seed).permutation(len(right))[:count]
            yield f"{count}: error", percent(~right)
            yield f"{count}: error of best hit, same labels", hit_error(case, asked)
            yield f"{count}: error of best hit, random labels", hit_error(case, drawn)
            yield f"{count}: called", percent(fit.called)
            yield f"{count}: calls wrong", percent(~right[fit.called & rest])
            yield f"{count}: mean probability", percent(fit.probability[rest])
            yield f"{count}: best guesses right", percent(right[rest])
            yield f"{count}: in set B", percent(fit.in_set_b)
            yield f"{count}: errors in set B", percent(fit.in_set_b[~right])
        start = time.process_time()
    curve.append(pd.DataFrame({"probability": fit.probability[rest], "right": right[rest]}))


def given(case, seed, curve):
    """With labels that the queue did not choose (%)."""
    if case.truth.max() < BUDGETS[0]:
        asked = np.flatnonzero(draw_labels(case.truth, BUDGETS[0], seed) >= 0)
        yield (
            "100, one a class: error",
            percent(~case.right(asked, case.fit(asked))),
        )
        yield "The same by best hit", hit_error(case, asked)
    asked, rest = np.split(np.random.default_rng(seed).permutation(len(case.truth)), BUDGETS[1:])
    fit, classes = case.fit(asked), reveal(case.truth, asked)[1]
    right, named = case.right(asked, fit), rest[np.isin(case.truth[rest], classes)]
    members = (fit.p_values > ERROR_RATE) & (fit.candidates >= 0)
    covered = (members & (classes[fit.candidates] == case.truth[:, None])).any(axis=1)
    covered |= fit.set_size == len(classes) - 1
    yield "200 random: error", percent(~right)
    yield "200 random: called", percent(fit.called)
    yield "200 random: calls wrong", percent(~right[rest][fit.called[rest]])
    yield "200 random: coverage of 90% sets, in named classes", percent(covered[named])


def plot(curves, path):
    """Draw how often best guesses are right against their probability, after the last budget."""
    from matplotlib.figure import Figure

    figure = Figure((7, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--", linewidth=1)
    for name, parts in curves.items():
        table = pd.concat(parts)
        bins = table.groupby(np.digitize(table["probability"], BINS))
        means = bins.mean()[bins.size() >= LEAST_IN_BIN]
        axes.plot(means["probability"], means["right"], marker="o", markersize=3, label=name)
    axes.set(xlabel="Probability", ylabel="Share of best guesses that are right")
    figure.legend(loc="outside right upper", fontsize=8, frameon=False)
    figure.savefig(path)


def main():
    parts = {part.__name__: part for part in (loop, given)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_arguments(parser)
    parser.add_argument("--sets", nargs="+", default=[*FIVE, *HARD])
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seeds", type=int, default=5, help="how many, from 1000 on")
    parser.add_argument("--plot", type=Path, help="where to draw the reliability curves")
    options = parser.parse_args()
    curves = defaultdict(list)
    for part in map(parts.get, options.parts):
        results = pd.DataFrame(
            (name, *result)
            for name in options.sets
            for seed in range(1000, 1000 + options.seeds)
            for result in part(load(options.folder, name, options.cache), seed, curves[name])
        ).set_axis(["set", "row", "value"], axis=1)
        print(f"\n{part.__doc__}\n")
        print_row("", *options.sets, header=True)
        for row, means in results.pivot_table("value", "row", "set", sort=False).iterrows():
            print_row(row, *(f"{means.get(name, np.nan):.2f}" for name in options.sets))
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
