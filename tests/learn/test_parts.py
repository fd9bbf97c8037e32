"""Each part of the default model lowers the error on a set that needs it.

The sets are made here, so these tests need no outside data.
"""

from dataclasses import replace

import numpy as np
import pytest

from ssvq.learn.guided.constants import DEFAULTS
from ssvq.learn.memory import ArrayProximity
from ssvq.learn.simulation import best_hit, curate, reveal
from ssvq.learn.train import Space, train
from tests.learn.test_train import load


def firsts(groups, count):
    return np.concatenate([np.flatnonzero(groups == g)[:count] for g in np.unique(groups)])


def uneven(rng):
    """A broad class beside a narrow one, so that the border is not halfway between the means."""
    truth = rng.permutation(np.repeat([0, 1], [260, 60]))
    points = np.where(truth, rng.uniform(8, 9.5, 320), rng.uniform(0, 8, 320))
    return np.c_[points, rng.normal(0, 0.6, 320)], truth, np.arange(50)


def scattered(rng):
    """A class of six separate clades, each beside a small class."""
    groups = rng.permutation(np.arange(360) % 12)
    points = 20 * np.eye(6)[groups // 2] + rng.normal(size=(360, 6))
    points[:, 0] += 3.5 * (groups % 2)
    return points, np.where(groups % 2, groups, 0), firsts(groups, 2)


def alleles(rng):
    """Tight groups of three records, whose classes have nothing to do with their places."""
    groups = np.arange(300) % 100
    points = rng.normal(size=(100, 6))[groups] + rng.normal(0, 0.02, (300, 6))
    return points, groups % 4, np.arange(200)


def copies(rng):
    """Identical records, of which the first to be labelled in each group is a slip."""
    groups = np.arange(240) % 24
    truth = np.where(np.arange(240) < 24, (groups + 1) % 3, groups % 3)
    return rng.normal(size=(24, 6))[groups], truth, np.arange(144)


def stripes(rng):
    """Two classes that take turns along a line."""
    places = rng.uniform(0, 6, 360)
    return np.c_[places, rng.normal(0, 0.25, 360)], (places // 1.5 % 2).astype(int), np.arange(40)


def arcs(rng):
    """Two long, thin classes, each labelled at one end only."""
    truth, along = np.arange(380) % 2, rng.uniform(0, 30, 380)
    points = np.c_[along, 5 * truth] + rng.normal(0, 0.3, (380, 2))
    return points, truth, np.array([along[::2].argmin() * 2, along[1::2].argmax() * 2 + 1])


def errors(make, **changes):
    """The number of wrong guesses over five draws of a set."""
    total = 0
    for seed in range(5):
        points, truth, asked = make(np.random.default_rng(seed))
        y, classes = reveal(truth, asked)
        space = Space(ArrayProximity(points, vectors=True), constants=replace(DEFAULTS, **changes))
        total += np.sum(classes[train(space, y).predicted] != truth)
    return total


@pytest.mark.parametrize(
    ("make", "off"),
    [
        (stripes, {"rate": 0.0}),
        (uneven, {"clade": -1.0}),
        (scattered, {"close_leak": DEFAULTS.wide_leak}),
        (arcs, {"wide_leak": DEFAULTS.close_leak}),
        (alleles, {"hit_weight": 1e-12}),
        (copies, {"vote": 0.0}),
    ],
)
def test_switching_a_part_off_adds_errors(make, off):
    assert errors(make) < 0.9 * errors(make, **off)


def test_growth_from_set_b_mends_too_few_prototypes():
    assert errors(uneven, clade=-1.0) < 0.9 * errors(uneven, clade=-1.0, growth=0.0)


@pytest.fixture(scope="module")
def chromosomes(samples):
    return load(samples, "simulated_chromosomes.fasta", "simulated_chromosomes_answers.csv")


def test_even_class_sizes_make_up_for_untypical_labels(chromosomes):
    space, truth = chromosomes

    def wrong(constants):
        other, total = replace(space, constants=constants), 0
        for seed in range(8):
            order = np.random.default_rng(seed).permutation(len(truth))
            y, classes = reveal(truth, order[firsts(truth[order], 1)])
            total += np.sum(classes[train(other, y).predicted] != truth)
        return total

    assert wrong(DEFAULTS) < 0.97 * wrong(replace(DEFAULTS, evenness=0.0))


def test_the_loop_makes_far_fewer_errors_than_best_hit(chromosomes):
    space, truth = chromosomes
    *_, (asked, fit) = curate(space, truth, budget=60)
    y, classes = reveal(truth, np.random.default_rng(0).permutation(len(truth))[:60])
    by_hit = np.mean(classes[best_hit(space.proximity, y)] != truth)
    assert np.mean(reveal(truth, asked)[1][fit.predicted] != truth) < 0.6 * by_hit
