"""What a curator is shown about one record."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ssvq.core import Floats, Record
from ssvq.curation.evidence.columns import Stack, implied_distances, stack
from ssvq.curation.evidence.hits import Hit
from ssvq.curation.evidence.names import name_of
from ssvq.figures.tree import Tree, distance_tree

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Candidate:
    """A class that a record may belong to.

    Attributes
    ----------
    label
        The class's name.
    probability
        The chance that it is the record's class, where the model gives one.
    members
        A few other members to compare with. The first is the nearest that a person labelled.
    exemplar
        The record nearest to the class's prototype. For the prediction, that is the prototype
        that decided.
    lengths
        The shortest and longest of the members that people labelled.
    hinted
        Whether this is the record's own hint.
    unverified
        Whether the name is only a hint, which no person has given to any record.
    """

    label: str
    probability: float | None
    members: list[Hit]
    exemplar: Hit | None = None
    lengths: tuple[int, int] | None = None
    hinted: bool = False
    unverified: bool = False


@dataclass(frozen=True)
class Evidence:
    """A record, what the model says of it, and the records that it resembles.

    Attributes
    ----------
    record
        The record itself.
    reason
        Why the queue would ask about it; "" if it would not.
    candidates
        Up to three classes, the best guess first.
    hits
        Its 20 nearest records, nearest first, whether labelled or not.
    predicted, probability
        The class that is called, or else the best guess, and the chance that it is right. For a
        labelled record, the chance is reached without its label.
    best_guess
        The likeliest class. In a hierarchy the call may be a class above it, and `probability`
        is then a lower bound.
    called, no_call_reason
        Whether the prediction is sure enough to be exported as the label, and if not, why.
    confidence, credibility
        The conformal figures. None where there is no call.
    in_set_b
        Whether the record is on the model's review list.
    second
        Another class that matches a different region of the record.
    held_out
        For a labelled record, the class that the model gives it without its label.
    hint
        The record's unverified name.
    blind
        Whether it waits in an audit. It then has no prediction, candidates or hits.
    in_project
        False for a sequence that is only being annotated.
    """

    record: Record
    reason: str = ""
    candidates: list[Candidate] = field(default_factory=list)
    hits: list[Hit] = field(default_factory=list)
    predicted: str = ""
    best_guess: str = ""
    probability: float | None = None
    called: bool = False
    no_call_reason: str = ""
    confidence: float | None = None
    credibility: float | None = None
    in_set_b: bool = False
    second: str = ""
    held_out: str = ""
    hint: str = ""
    blind: bool = False
    in_project: bool = True
    model_step: int = 0
    """The last step that the model had seen."""
    between: Floats | None = field(default=None, repr=False, compare=False)
    """Dissimilarities among the record and its hits, where they are not to come from alignments."""

    @cached_property
    def stack(self) -> Stack:
        """The record aligned above members of each candidate class."""
        return stack(self.record, {each.label: each.members for each in self.candidates})

    @cached_property
    def tree(self) -> tuple[Tree, list[Hit]]:
        """A distance tree, and the hits in it. Leaf 0 is the record.

        Of aligned sequences, chance hits are left out, and each candidate's nearest member is in.
        """
        if self.between is not None:
            return distance_tree(self.between), self.hits
        members = [hit for each in self.candidates for hit in each.members[:1]]
        leaves = {hit.record.id: hit for hit in self.hits + members}.values()
        real = [hit for hit in leaves if hit.alignment and not hit.by_chance]
        distances = implied_distances(self.record, real) if real else np.zeros((1, 1))
        return distance_tree(distances), real

    def table(self) -> pd.DataFrame:
        """Return the hit list.

        Returns
        -------
        pandas.DataFrame
            A row for each hit, nearest first: `id`, `name`, `label`, `source`, `identity`,
            `coverage` (of the record), `hit_coverage`, `evalue`, `dissimilarity`, `differences`
            and `by_language_model`.
        """
        import pandas as pd

        def figures(hit: Hit) -> tuple[float | None, ...]:
            pair = hit.alignment
            shares = (pair.identity, pair.a_coverage, pair.b_coverage) if pair else (None,) * 3
            return *shares, hit.evalue, hit.dissimilarity

        numbers = ["identity", "coverage", "hit_coverage", "evalue", "dissimilarity"]
        return pd.DataFrame(
            [
                (
                    *(hit.record.id, name_of(hit.record), hit.label, hit.source),
                    *figures(hit),
                    *(", ".join(hit.differences or ()), hit.by_language_model),
                )
                for hit in self.hits
            ],
            columns=["id", "name", "label", "source", *numbers, "differences", "by_language_model"],
        ).astype(dict.fromkeys(numbers, float))
