"""The curator's loop, with known answers in the curator's place."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from ssvq.core import Fit, Indices, InputError, Progress, Proximity, no_progress
from ssvq.learn.papers.rpc import class_distances
from ssvq.learn.papers.scrpc import train_scrpc
from ssvq.learn.train import Space, train

LOOP = "ssvq"
RANDOM_ORDER = "ssvq, random order"
PLAIN = "plain SC-RPC, random order"
BEST_HIT = "best hit, random order"

Adapt = Callable[[Indices], Space]
"""Gives the space in which to learn some labels, such as one with learnt columns."""


def simulate(
    space: Space,
    truth: Indices,
    *,
    budget: int,
    batch: int = 10,
    seed: int = 0,
    model: str = "guided",
    adapt: Adapt | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Return learning curves, as the columns `labels`, `method` and `error`.

    `truth` holds class numbers, and -1 where the answer is unknown; such records are never
    asked about. The error is the share (0 to 1) of all records with a known answer, labelled
    ones included, whose best guess is wrong. The three rivals share one random order.
    """
    known = np.flatnonzero(truth >= 0)
    if not len(known):
        raise InputError("None of the records has a known answer.")
    if budget < 1 or batch < 1:
        raise InputError("The budget and the batch size must each be at least 1.")
    budget = min(budget, len(known))
    shuffled = np.random.default_rng(seed).permutation(known)
    rows = []
    progress("Simulating", 0.0)
    proximity = space.proximity
    for asked, fit in curate(
        space, truth, budget=budget, batch=batch, seed=seed, model=model, adapt=adapt
    ):
        drawn = shuffled[: len(asked)]
        y, classes = reveal(truth, drawn)
        guesses = {
            LOOP: reveal(truth, asked)[1][fit.predicted],
            RANDOM_ORDER: classes[
                train(adapt(y) if adapt else space, y, model=model, seed=seed).predicted
            ],
            PLAIN: classes[plain_scrpc(proximity, y, seed)],
            BEST_HIT: classes[best_hit(proximity, y)],
        }
        for method, guess in guesses.items():
            rows.append((len(asked), method, float(np.mean(guess[known] != truth[known]))))
        progress("Simulating", len(asked) / budget)
    return pd.DataFrame(rows, columns=["labels", "method", "error"])


def curate(
    space: Space,
    truth: Indices,
    *,
    budget: int,
    batch: int = 10,
    seed: int = 0,
    model: str = "guided",
    adapt: Adapt | None = None,
) -> Iterator[tuple[Indices, Fit]]:
    """Answer the head of the queue and retrain; yield the records asked so far, and the fit."""
    asked = np.zeros(0, dtype=int)
    while True:
        y = reveal(truth, asked)[0]
        fit = train(adapt(y) if adapt else space, y, model=model, seed=seed, avoid=truth < 0)
        if len(asked):
            yield asked, fit
        questions = fit.queue[: min(batch, budget - len(asked))]
        if not len(questions):
            return
        asked = np.append(asked, questions)


def reveal(truth: Indices, asked: Indices) -> tuple[Indices, Indices]:
    """Return the labels that a model may see, and each of its classes' true numbers followed by -1.

    Classes are numbered as met, as in a project, so that their numbers give nothing away.
    """
    y, asked = np.full(len(truth), -1), np.sort(asked)
    y[asked], classes = pd.factorize(truth[asked])
    return y, np.append(classes, -1)


def plain_scrpc(proximity: Proximity, y: Indices, seed: int) -> Indices:
    """Return each record's own label, or else the class of its nearest SC-RPC prototype."""
    codebook = train_scrpc(proximity, y, seed=seed)
    nearest = class_distances(proximity, codebook, np.arange(len(y))).argmin(axis=1)
    return np.where(y >= 0, y, nearest)


def best_hit(proximity: Proximity, y: Indices) -> Indices:
    """Return each record's own label, or else that of the nearest labelled record."""
    labelled = np.flatnonzero(y >= 0)
    nearest = proximity.block(np.arange(len(y)), labelled).argmin(axis=1)
    return np.where(y >= 0, y, y[labelled[nearest]])
