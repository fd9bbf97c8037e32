"""Whether one match ties a record to a member of a class."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ssvq.core import Floats, Indices, Kind, Mask
from ssvq.core.support import NoCall
from ssvq.curation.homology import limits
from ssvq.curation.homology.matching import Matches, mutual_overhangs

_OUTWARDS = np.array([-1, 1])


class Edges(NamedTuple):
    """Candidate links, from records that need support to records that may give it.

    They are sorted by `child`, and each child's are in the order in which to try them.
    """

    child: Indices
    parent: Indices

    def where(self, chosen: Mask | Indices) -> "Edges":
        """Return some of the edges."""
        return Edges(self.child[chosen], self.parent[chosen])

    def ranks(self) -> Indices:
        """Count each edge's place among those of its child."""
        places = np.arange(len(self.child))
        return places - np.maximum.accumulate(places * (np.diff(self.child, prepend=-1) != 0))


@dataclass
class Ties:
    """How each record is tied to a labelled one."""

    classes: Indices
    """The record's label, or else the class that is predicted for it."""
    root: Indices
    """The labelled record that its links lead to; -1 with none."""
    region: Indices
    """(n, 2) the stretch of it that the class shares. That of a fragment runs past its ends."""
    matched: Indices
    """(n, 2) the stretch of it that its link aligns."""
    shared: Mask
    """Other labelled members bear that region out."""
    close: Mask
    """Every link on the way to the root is near-identical."""
    firm: Mask
    """Its link is significant enough for others to lean on it."""
    no_call: Indices

    @classmethod
    def untied(cls, classes: Indices) -> "Ties":
        """Start with no record tied."""
        n = len(classes)
        (region, matched), (shared, close, firm) = np.zeros((2, n, 2), int), np.zeros((3, n), bool)
        no_call = np.full(n, NoCall.UNRELATED)
        return cls(classes, np.full(n, -1), region, matched, shared, close, firm, no_call)


def flaws(matches: Matches, lengths: Indices, kind: Kind, least: float) -> Indices:
    """Return why each match shows no homology, as a `NoCall`; `least` is the evidence needed."""
    matched = np.diff(matches["spans"])[..., 0].min(axis=1)
    enough = np.minimum(limits.residues(kind, limits.DOMAIN), limits.SHORT_COVER * lengths.min(1))
    discounted = matches["evidence"] < least
    return np.select(
        [
            near_identical(matches) & (matches["raw"] > 0),
            matches["raw"] < least,
            discounted & ~matches["tagged"],
            discounted | (matched < enough),
        ],
        [NoCall.NONE, NoCall.UNRELATED, NoCall.REPEATS, NoCall.PARTIAL],
        NoCall.NONE,
    )


def near_identical(matches: Matches) -> Mask:
    """Mark the matches that are all but exact over the full length of both sequences."""
    return (matches["identity"] >= limits.NEAR_IDENTITY) & (
        matches["coverage"] >= limits.NEAR_COVER
    )


def off_region(
    matches: Matches, lengths: Indices, kind: Kind, region: Indices, shared: Mask
) -> Mask:
    """Mark the matches that miss the class's `region` of the second sequence, or most of it."""
    region, domain = region.clip(0, lengths[:, 1:]), limits.residues(kind, limits.DOMAIN)
    span, size = matches["spans"][:, 1], np.diff(region)[:, 0]
    common = np.minimum(span[:, 1], region[:, 1]) - np.maximum(span[:, 0], region[:, 0])
    outside = common < limits.INSIDE * np.minimum(size, np.diff(span)[:, 0])
    # A fragment lacks the rest of the region. Any other record has something else in its place.
    fragment = mutual_overhangs(matches, lengths).sum(axis=1) < (1 - limits.WHOLE) * lengths[:, 0]
    excused = fragment & (shared | (kind == "nucleotide") | (lengths[:, 0] < domain))
    # With nothing to say which part is the class's, that may be one whole partner of a fusion.
    needed = np.select([shared, fragment], [limits.REGION_COVER, limits.WHOLE], limits.LONE_COVER)
    little = common < needed * size
    return outside | (little & ~excused & (size - common > domain))


def too_weak(matches: Matches, lengths: Indices, kind: Kind, usual: Floats) -> Mask:
    """Mark the matches that are far weaker than those within the class, as a paralogue's are.

    `usual` is (m, 3): the evidence, length and identity of the class's own matches.
    """
    evidence, length, identity = usual.T
    share = np.minimum(lengths[:, 0] / length.clip(1), 1)
    distant = matches["identity"] < (limits.WEAK_IDENTITY * identity).clip(
        max=limits.NEVER_WEAK[kind]
    )
    return distant & (matches["raw"] < limits.WEAK * evidence * share)


def carried_over(matches: Matches, lengths: Indices, kind: Kind, region: Indices) -> Indices:
    """Return the stretch of each first sequence that faces `region` of the second.

    It goes on beyond the match unless the two differ there by a domain's length, so that a
    region does not shrink with every link.
    """
    own, other = matches["spans"][:, 0], matches["spans"][:, 1]
    shares = ((region - other[:, :1]) / np.diff(other).clip(1)).clip(0, 1)
    shares = np.where(matches["reverse"][:, None], 1 - shares[:, ::-1], shares)
    beyond = ((region - other) * _OUTWARDS).clip(0)
    beyond = np.where(matches["reverse"][:, None], beyond[:, ::-1], beyond)
    differing = np.minimum(beyond, mutual_overhangs(matches, lengths))
    beyond *= differing < limits.residues(kind, limits.DOMAIN)
    return np.rint(own[:, :1] + shares * np.diff(own)).astype(np.int64) + beyond * _OUTWARDS
