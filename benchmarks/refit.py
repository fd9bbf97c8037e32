"""Fit the default model's constants again, and print what each part of the model is worth.

python -m benchmarks.refit DATA_FOLDER [--parts odds search ablations] [--seeds N] [--cache FOLDER]

`odds` fits the probability's weights, in a few minutes. `search` tries every other constant higher
and lower in the labelling loop, and keeps clear gains. `ablations` switches off one part at a time.
Copy what they print into ssvq/learn/guided/constants.py.
"""

import argparse
from dataclasses import fields, replace
from functools import partial

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.draws import print_row
from benchmarks.sets import FIVE, add_arguments, load
from benchmarks.situations import situations
from ssvq.core import no_progress
from ssvq.learn.guided import spot_checks
from ssvq.learn.guided.constants import DEFAULTS
from ssvq.learn.guided.geometry import RANK
from ssvq.learn.guided.hits import nearest_marked
from ssvq.learn.guided.model import Labels, learn_rule
from ssvq.learn.guided.probability import Features, features
from ssvq.learn.simulation import reveal

SAMPLE = 1000
ABLATIONS = {
    "No gradient training": {"rate": 0.0},
    "No growth from set B": {"growth": 0.0},
    "One prototype a class at the start": {"clade": -1.0},
    "Long walks only": {"close_leak": DEFAULTS.wide_leak},
    "Short walks only": {"wide_leak": DEFAULTS.close_leak},
    "No best-hit term": {"hit_weight": 1e-9},
    "No votes among hits": {"vote": 0.0},
    "No class offsets": {"evenness": 0.0},
    "No tests in the queue": {"test_every": 0},
}
NOT_SEARCHED = {"named_odds", "right_odds"}
CHOSEN = {"hint_weight", "firmness", "caution", "singleton", "test_every"}


def learn(space, y):
    """Learn the default model's rule from flat labels, with no queue."""
    flat = np.append(np.arange(y.max() + 1), -1)[:, None]
    labels = Labels(y, np.full(len(y), -1), flat, spot_checks.turns(y < 0, y >= 0, 0))
    nearest = nearest_marked(space.proximity, space.neighbours, y >= 0)
    supporter = partial(space.judge.support, y)
    geometry = space.geometry(RANK)
    return learn_rule(geometry, space.neighbours, nearest, labels, supporter, 0.1, no_progress)


def examples(options):
    """Return the features, outcomes and weights of unlabelled records in every situation."""
    parts, rng = [], np.random.default_rng(0)
    for name, case, asked in situations(options.folder, options.cache):
        y, classes = reveal(case.truth, asked)
        rule, _, guesses, _ = learn(case.adapt(y), y)
        # Strangers never get a call, so only a few stand beside the records that could.
        rows = np.flatnonzero((y < 0) & ((case.truth >= 0) | (rng.random(len(y)) < 0.3)))
        rows = rng.permutation(rows)[:SAMPLE]
        guesses = guesses.of(rows)
        found = features(guesses, rule.ancestors, rule.experience, 0, DEFAULTS.floor)
        right = (classes[guesses.ranking.classes[:, 0]] == case.truth[rows]) & (
            case.truth[rows] >= 0
        )
        weight = 0.3 if "small" in name else 3 if "queue 200" in name else 1
        parts.append((*found, right, np.full(len(rows), weight / max(len(rows), 1))))
    *columns, right, weights = map(np.concatenate, zip(*parts, strict=True))
    return Features(*columns), right, weights / weights.sum()


def odds(options):
    found, right, weights = examples(options)

    def constants(values):
        named, chosen = (
            tuple(half.tolist()) for half in np.split(values, [len(DEFAULTS.named_odds)])
        )
        return replace(DEFAULTS, named_odds=named, right_odds=chosen)

    def loss(values):
        p = expit(found.log_odds(constants(values)))
        return -weights @ np.log(np.where(right, p, 1 - p))

    best = minimize(loss, np.r_[DEFAULTS.named_odds, DEFAULTS.right_odds], tol=1e-4)
    fitted = constants(best.x.round(2))
    print(f"named_odds = {fitted.named_odds}\nright_odds = {fitted.right_odds}")
    print(f"log loss: {best.fun:.4f}")


def errors(options, constants):
    """Return the (sets, 2) mean errors (%) at 100 and 200 labels from the queue."""
    table = []
    for name in options.sets:
        case = load(options.folder, name, options.cache).under(constants)
        runs = [
            100 * (1 - case.right(asked, fit).mean())
            for seed in range(options.seeds)
            for asked, fit in case.loop(200, seed, batch=20)
            if len(asked) in (100, 200)
        ]
        table.append(np.reshape(runs, (-1, 2)).mean(axis=0))
    return np.array(table)


def search(options):
    def cost(constants):
        return np.log(errors(options, constants) + 0.3).mean()

    best, least = DEFAULTS, cost(DEFAULTS)
    for name in (each.name for each in fields(DEFAULTS) if each.name not in NOT_SEARCHED | CHOSEN):
        for factor in 1.5, 1 / 1.5:
            trial = replace(best, **{name: round(getattr(best, name) * factor, 4)})
            # A smaller gain is within the noise of a few seeds.
            if (reached := cost(trial)) < least - 0.03:
                best, least = trial, reached
                break
        print(f"{name} = {getattr(best, name)}", flush=True)


def ablations(options):
    print_row("Error (%) at 100 / 200 labels", *options.sets, header=True)
    for name, changes in {"The default": {}, **ABLATIONS}.items():
        table = errors(options, replace(DEFAULTS, **changes))
        print_row(name, *(f"{first:.1f} / {second:.1f}" for first, second in table))


def main():
    parts = {part.__name__: part for part in (odds, search, ablations)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_arguments(parser)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--sets", nargs="+", default=[*FIVE[:4], "nrps_adomains", "fungal_its2"])
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()
