"""What training gives: plain arrays over n records, each with its few likeliest classes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ssvq.core.proximity import Floats, Indices, Mask

if TYPE_CHECKING:
    from scipy import sparse

MODELS = (
    "guided",
    "sc-rpc",
    "c-rpc",
    "rpc",
    "consistency",
    "consistency-normalised",
    "harmonic",
    "harmonic-normalised",
)
"""The default comes first."""


class Reason(IntEnum):
    """Why a record is asked about."""

    UNLIKE = 0
    BETWEEN = 1
    REPRESENTATIVE = 2
    TEST = 3

    @property
    def words(self) -> str:
        """The reason as a curator reads it."""
        return (
            "unlike anything labelled",
            "between two classes",
            "stands for many others",
            "a random test of its class",
        )[self]


class SparseRows(NamedTuple):
    """A sparse matrix as plain arrays, so that a result can be read without importing scipy."""

    values: Floats
    columns: Indices
    starts: Indices

    def matrix(self, width: int) -> sparse.csr_array:
        """Return it as scipy's matrix."""
        from scipy import sparse

        return sparse.csr_array(tuple(self), (len(self.starts) - 1, width))


@dataclass(frozen=True)
class Prototypes:
    """k prototypes, each a mixture of records (equation 1)."""

    classes: Indices
    """(k,)"""
    exemplars: Indices
    """(k,) the real record that stands for each: the nearest one that it calls or is made of."""
    support: Indices
    """(s,) the records that prototypes are mixed from."""
    coefficients: SparseRows
    assigned: Indices
    """(n,) the prototype that gave each record its class, or that a label belongs to; or -1."""

    @cached_property
    def weights(self) -> sparse.csr_array:
        """(k, s) the coefficients alpha. Each row sums to 1."""
        return self.coefficients.matrix(len(self.support))


class Experience(NamedTuple):
    """What a project's labels say about the chance of an error, at each level of its hierarchy."""

    ceiling: float
    """The highest probability of a record that resembles no labelled class."""
    lone: Floats
    """(levels, 2) the share of labels that are alone in their class; and the same, counting each
    by how well it was tied to another class when held out."""
    same: Floats
    """(levels, labels) how far each label is from another of its class, in rising order."""
    other: Floats
    """(levels, labels) how far each is from a label of another class, in rising order."""
    lines: Floats
    """(levels, terms) the weights of the project's own correction to the log odds."""
    cautions: Floats
    """(levels,) taken from the log odds that a class has a name, when errors are added up."""


@dataclass(frozen=True)
class Rule:
    """All that the default model learnt, which is enough to classify new records."""

    prototype_classes: Indices
    owner: Indices
    """(n,) the prototype that each labelled or hinted record belongs to; else -1."""
    mixtures: SparseRows
    """(k, n) the prototypes' coefficients."""
    trust: Floats
    """(n,) the weight of each label or hint."""
    softness: float
    hit_weight: float
    offsets: Floats
    """(L,) added to each class's distances."""
    ancestors: Indices
    """(L + 1, levels) each class, then those above it; padded with -1, as is the last row."""
    calibration: Floats
    """The nonconformity scores of the held-out labels."""
    experience: Experience
    error_rate: float
    threshold: float
    """The least probability that is called."""


@dataclass(frozen=True)
class Prediction:
    """What a model says of n records. A labelled record's figures are reached without its label."""

    candidates: Indices
    """(n, k) the few likeliest classes, best first, or a given label first; padded with -1."""
    chances: Floats
    """(n, k) the probability of each candidate. What a row lacks of 1 is for other classes."""
    p_values: Floats
    """(n, k) the candidates' conformal p-values."""
    set_size: Indices
    """(n,) how many classes, candidates or not, have a p-value over the error rate."""
    call: Indices
    """(n,) the class that is written as the label: the best guess, one above it, or -1."""
    no_call: Indices
    """(n,) a `NoCall` for each record."""
    second: Indices
    """(n,) another class that matches a different region of the record; or -1."""
    in_set_b: Mask
    """(n,) no call, low confidence or low credibility; never a labelled record."""
    prototype: Indices
    """(n,) the prototype that decided; or -1."""
    best_hit: Indices
    """(n,) the nearest labelled record other than itself; or -1."""

    @property
    def predicted(self) -> Indices:
        """(n,) the given label, or else the best guess; -1 where there is none."""
        return self.candidates[:, 0]

    @property
    def probability(self) -> Floats:
        """(n,) the estimated chance that each best guess is right."""
        return self.chances[:, 0]

    @cached_property
    def called(self) -> Mask:
        """(n,) whether a record has a label, given or predicted."""
        return self.call >= 0

    @cached_property
    def credibility(self) -> Floats:
        """(n,) the highest p-value."""
        return credibility(self.p_values)

    @cached_property
    def confidence(self) -> Floats:
        """(n,) one less the second highest p-value."""
        return confidence(self.p_values)

    def p_value(self, row: int, number: int) -> float | None:
        """Return the p-value of one class for one record; None if it is no candidate."""
        places = np.flatnonzero(self.candidates[row] == number)
        return float(self.p_values[row, places[0]]) if len(places) else None


@dataclass(frozen=True)
class Fit(Prediction):
    """The predictions for a project's own records, with the model and the next questions."""

    prototypes: Prototypes
    rule: Rule | None
    """None before the first label."""
    queue: Indices
    """Every unlabelled record that may be asked about, best question first."""
    reasons: Indices
    """(n,) a `Reason` for each record in the queue."""
    held_out: Indices
    """(n,) for a labelled record, the class predicted without its label; else -1."""
    suspicion: Floats
    """(n,) for a labelled record, the chance that the held-out class is right in its place."""


def credibility(p_values: Floats) -> Floats:
    """Return equation 4's credibility: the highest p-value of each row."""
    return p_values.max(axis=1, initial=0.0)


def confidence(p_values: Floats) -> Floats:
    """Return equation 4's confidence: one less the second highest p-value of each row."""
    padded = np.pad(p_values, ((0, 0), (2, 0)))
    return 1 - np.partition(padded, -2, axis=1)[:, -2]
