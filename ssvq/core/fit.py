"""What training gives: plain arrays over n records and L classes."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from ssvq.core.proximity import Floats, Indices, Mask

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

    @property
    def words(self) -> str:
        return ("unlike anything labelled", "between two classes", "stands for many others")[self]


@dataclass(frozen=True)
class Prototypes:
    """k prototypes, each a mixture of records (equation 1)."""

    classes: Indices
    """(k,). Every class has at least one."""
    exemplars: Indices
    """(k,) the nearest real record that is labelled or predicted as that class."""
    support: Indices
    """(s,) the records that prototypes are mixed from."""
    weights: Floats
    """(k, s) the coefficients alpha; rows sum to 1."""
    assigned: Indices
    """(n,) the nearest prototype of the record's given or else predicted class; or -1."""


@dataclass(frozen=True)
class Fit:
    predicted: Indices
    """(n,) the best guess, which has the row's highest p-value; -1 where there is none."""
    called: Mask
    """(n,) False where the record resembles no labelled class."""
    p_values: Floats
    """(n, L) conformal p-values."""
    scores: Floats
    """(n, L) higher is likelier. Orders classes as `p_values` does, and breaks its ties."""
    in_set_b: Mask
    """(n,) equation 5; never a labelled record."""
    prototypes: Prototypes
    queue: Indices
    """Every unlabelled record that may be asked about, best question first."""
    reasons: Indices
    """(n,) a `Reason` for each record in the queue."""
    best_hit: Indices
    """(n,) the nearest labelled record other than itself; or -1."""
    held_out: Indices
    """(n,) for a labelled record, the class predicted without its label; else -1."""
    suspicion: Floats
    """(n,) for a labelled record, how much the rest disagree (0 to 1; over 0.5 is suspect)."""
    candidates: Indices
    """(n, k) the few likeliest classes, best first; padded with -1."""
    chances: Floats
    """(n, k) the probability of each candidate. What a row lacks of 1 is for other classes."""
    no_call: Indices
    """(n,) a `NoCall` for each record."""
    second: Indices
    """(n,) another class that matches a different region of the record; or -1."""

    @property
    def probability(self) -> Floats:
        """The estimated chance that each best guess is right."""
        return self.chances[:, 0]

    def p_value(self, row: int, number: int) -> float:
        """Return the conformal p-value of one class for one record."""
        return float(self.p_values[row, number])

    @cached_property
    def credibility(self) -> Floats:
        return credibility(self.p_values)

    @cached_property
    def confidence(self) -> Floats:
        return confidence(self.p_values)


def credibility(p_values: Floats) -> Floats:
    """Equation 4: the highest p-value of each row."""
    return p_values.max(axis=1, initial=0.0)


def confidence(p_values: Floats) -> Floats:
    """Equation 4: one less the second highest p-value of each row."""
    padded = np.pad(p_values, ((0, 0), (2, 0)))
    return 1 - np.partition(padded, -2, axis=1)[:, -2]
