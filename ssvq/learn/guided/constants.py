"""Every fitted constant of the default model.

`python -m benchmarks.refit` fits them again, and prints what each part of the model is worth.
Bounds on time and memory, such as the length of a list, stand beside the code that they bound.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    """The default model's constants. One setting serves all data."""

    # The graph
    hubness: float = 0.7
    """How far an edge is judged by its ends' own neighbours, not by the whole set's."""
    sharpness: float = 3.0
    """How quickly an edge's weight falls with its length."""

    # The geometry
    wide_leak: float = 0.006
    """The chance a step that a long walk ends. Long walks show whole families."""
    close_leak: float = 0.1
    """The same for short walks, which show the groups within a family."""

    # The prototypes
    clade: float = 0.15
    """The least cosine at which labels of one class start in one prototype."""
    growth: float = 0.1
    """A label starts a prototype for records whose distance to it is at most this share of that
    to its present prototype. With 0 none is grown."""
    rate: float = 0.5
    """The step length of gradient training. With 0 prototypes are not trained."""
    steepness: float = 6.0
    """Of the sigmoid in equation 2."""

    # The distance to a prototype
    floor: float = 0.1
    """Added to distances before a ratio or logarithm is taken."""
    hit_weight: float = 0.15
    """The weight of the best hit among a prototype's labels, before held-out labels adapt it."""
    vote: float = 0.1
    """Hits of one class within about this share of each other's terms add up."""
    softness: float = 8.0
    """Log odds for each unit of distance, before held-out labels adapt it."""
    evenness: float = 0.4
    """How firmly classes of nearly one size are drawn to that size."""

    # The probability
    named_odds: tuple[float, ...] = (0.0, -0.6, -0.28, 0.67, 0.96)
    """The weights of `Features.named`: the log odds that a record's class has a name."""
    right_odds: tuple[float, ...] = (-0.73, 8.8, 1.45)
    """The weights of `Features.right`: the log odds that the guess is then right."""

    # The queue
    exploration: float = 1.3
    """Times the root of the share of lone labels: the doubt about a record far from all labels."""
    reach: float = 6.0
    """The power of the cosine with which an answer settles other records."""
    focus: float = 1.5
    """The power of doubt, which keeps slight doubts about many from outweighing a real one."""

    # Chosen, not fitted
    hint_weight: float = 0.25
    """The weight of an unverified name against that of a person's label."""
    firmness: float = 3.0
    """How firmly the defaults are held against a project's own held-out labels."""
    caution: float = 0.7
    """Taken from the log odds that a class has a name, when the calls' errors are added up."""
    singleton: float = 0.25
    """The weight in the queue of a record with no relative, whose answer settles no other."""
    test_every: int = 10
    """One question in this many tests a class at random. With 0 none does."""


DEFAULTS = Constants()
