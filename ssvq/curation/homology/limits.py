"""The constants of the homology test. `benchmarks/homology.py --vary` shows what each does.

Lengths are in amino acids; `residues` converts them. Evidence is -ln(E-value), in nats.
"""

import math

from ssvq.core import Kind

ALIGNED_KINDS = ("protein", "nucleotide")

NEIGHBOURS = 20
"""Links are looked for among this many of each record's nearest."""
EVALUE = 0.01
"""The highest E-value of a link, over the whole project."""
LAST_EVALUE = 0.1
"""The same for the last link of a chain, where a chance match can mislead only one record."""
LEAST_EVIDENCE = 8.0
"""The least evidence of a link, however small the project."""
CHANCE = 5.0
"""A match with less evidence than this is not looked at."""

WHOLE = 0.8
"""A match that covers this much of both sequences is over their whole length."""
WHOLE_EVIDENCE = 3.0
"""What such a match gains, as E-values allow for a match anywhere. It matters for peptides."""
PEPTIDE, PEPTIDE_IDENTITY = 25, 0.7
"""A sequence of up to this many letters gains as much again from so close a match over its length.
E-values overrate chance where there is so little room to align."""
END = 15
"""Sequences that both go on for this long beside a match differ there."""
PLAINLY_RELATED = 0.8
"""A whole-length match of this identity needs no further test."""
REPETITIVE_FAMILY = 0.35
"""A whole-length match of this identity is judged without masking."""
AT_STAKE = 0.25
"""A pair is aligned again if masked residues may account for this share of its score."""
CHANCE_BIAS = 2.0
"""The evidence that an alignment with a reversed sequence may have by chance."""
BEYOND_BIAS = 150.0
"""Composition alone does not give masked sequences this much evidence."""

TERMINAL = 30
"""A tag begins within this distance of a sequence's end."""
TAG = 8
"""The shortest tag, and the least that both sequences must have beyond it."""
TAG_MISMATCH = 4
"""A tag goes on while it has this many identities for each difference."""

DOMAIN = 60
"""A match this long counts whatever else the sequences hold. A shorter one must cover..."""
SHORT_COVER = 0.4
"""...this much of the shorter sequence."""
INSIDE = 0.5
"""The share of a match, or of the class's region if that is shorter, that the two must share."""
REGION_COVER = 0.3
"""The share of the class's region that a record must match, unless it is a fragment."""
LONE_COVER = 0.55
"""The same, where no other labelled member shows which region belongs to the class."""
FRAGMENT = 0.35
"""A labelled record shorter than this share of its class's upper quartile is a fragment."""
WEAK, WEAK_IDENTITY = 0.6, 0.95
"""A link is too weak with under these shares of both the evidence and the identity that the
class's labelled members have with each other."""
NEVER_WEAK = {"protein": 0.5, "nucleotide": 0.8}
"""No link of this identity is too weak, however alike the labelled members are."""
NEAREST_SHARE, PAIR_SHARE = 0.2, 0.5
"""A lone label's nearest neighbours, or just two labels, may overstate how alike a class is, so
only this share of their evidence is taken."""

MODEL_SIMILARITY = 0.72
"""The least similarity, by a language model, of a link that has no alignment."""
MODEL_QUANTILE = 0.1
"""It must also reach this quantile of the similarities between neighbours tied by alignment."""

NEAR_IDENTITY, NEAR_COVER = 0.95, 0.9
"""What counts as a near-identical match over the full length."""


def last_link(least: float) -> float:
    """Return the evidence that a chain's last link needs, where the others need `least`."""
    return least - math.log(LAST_EVALUE / EVALUE)


def residues(kind: Kind, length: int) -> int:
    """Convert a length in amino acids to the letters of this kind."""
    return length * (3 if kind == "nucleotide" else 1)
