"""Whether a prediction is backed by real similarity to labelled records."""

from enum import IntEnum
from typing import NamedTuple, Protocol

from ssvq.core.proximity import Indices, Mask, Neighbours


class NoCall(IntEnum):
    """Why a record's best guess is not written as its label."""

    NONE = 0
    NO_LABELS = 1
    UNSURE = 2
    UNRELATED = 3
    BELOW_THRESHOLD = 4
    REPEATS = 5
    PARTIAL = 6
    WEAK = 7
    TWO_CLASSES = 8
    HINTS_ONLY = 9

    @property
    def words(self) -> str:
        """The reason as a curator reads it."""
        return _WORDS[self]


_WORDS = {
    NoCall.NONE: "",
    NoCall.NO_LABELS: "nothing is labelled yet",
    NoCall.UNSURE: "too unsure for the project's error rate",
    NoCall.UNRELATED: "resembles no labelled class",
    NoCall.BELOW_THRESHOLD: "scores below the threshold set for its class",
    NoCall.REPEATS: "matches the class only in low complexity, repeats or coiled coils",
    NoCall.PARTIAL: "matches only a tag, a short stretch or a domain that the class does not share",
    NoCall.WEAK: "matches far more weakly than the class's members match each other",
    NoCall.TWO_CLASSES: "matches two classes in different regions",
    NoCall.HINTS_ONLY: "only unverified names point to this class",
}


class Support(NamedTuple):
    """What ties each of n records to the labelled members of its predicted class."""

    no_call: Indices
    """(n,) a `NoCall`: `NONE` where the record is tied to them."""
    second: Indices
    """(n,) another class that matches a different region of the record; or -1."""
    near_identical: Mask
    """(n,) True where a labelled member of the class matches nearly exactly, over its length,
    and no labels show that such records can differ in class."""


class Homology(Protocol):
    """The test that a prediction must pass to become a label. One serves every retrain."""

    def related(self) -> Mask:
        """Mark the records that have a real relative, labelled or not."""
        ...

    def links(self, neighbours: Neighbours) -> Mask:
        """Mark which of each record's neighbours are real relatives of it."""
        ...

    def support(self, y: Indices, predicted: Indices) -> Support:
        """Judge each record's predicted class, given the labels `y` (-1 for unlabelled).

        A labelled record is judged without its own label. A predicted class that is -1, or has
        no labelled member, gives no support.
        """
        ...
