"""A class as a family: its profile, and how far its members stand from other records."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ssvq.core import Floats, Indices, Mask
from ssvq.curation.classes.members import Membership
from ssvq.curation.classes.seeds import cached_profile, seed_of, surest_first
from ssvq.figures.logo import logo
from ssvq.profiles import Alignment, Profile
from ssvq.profiles.cache import digest
from ssvq.profiles.cutoffs import LOWEST, propose_threshold
from ssvq.profiles.words import WordIndex

CANDIDATES = 40
"""How many outsiders are scored for sharing words with a class, and how many for being near it."""
_WHOLE_SEARCH_CELLS = 2e10
"""Up to this much work for all classes together, each profile is run against every record."""


@dataclass(frozen=True)
class Family:
    """A class's profile, with the bit scores of its members and of the best outsiders."""

    name: str
    profile: Profile
    members: Indices
    """Positions, people's labels first."""
    scores: Floats
    """Of each member; NaN where hmmsearch does not find it."""
    seed: Indices
    """The positions of the records whose sequences went into the profile."""
    outsiders: Indices
    """Positions, best first."""
    outsider_scores: Floats
    gathering: tuple[float, float]
    """The thresholds for sequences and for domains: the curator's, or else proposed ones."""

    @property
    def in_profile(self) -> Mask:
        """Mark the members that went into the profile."""
        return np.isin(self.members, self.seed)


def to_tenths(scores: Floats) -> Floats:
    """Round bit scores down, so that a threshold set at a score as shown lets that record in."""
    return np.floor(10 * scores) / 10


class Families:
    """Builds the families of one project at one moment. Threads may share it."""

    def __init__(self, membership: Membership, cache: Path | None) -> None:
        self.membership, self._view, self._cache = membership, membership.view, cache
        self._sequences = [record.sequence for record in self._view.records.items]
        self._targets: Any = None
        residues = self._view.records.residues
        work = len(membership.names) * residues * residues / len(self._sequences)
        self.searches_all = work <= _WHOLE_SEARCH_CELLS
        """Whether the best outsider is sought among all records, or only the most alike."""

    def family(self, name: str) -> Family | None:
        """Build a class's family, or read it from the cache. None if it has no usable member."""
        view, membership = self._view, self.membership
        ids = surest_first(view, membership.ids(membership.members(name)))
        if not (seed_ids := seed_of(view, name, ids)):
            return None
        members, seed = (
            np.array([view.records.position[record] for record in some], int)
            for some in (ids, seed_ids)
        )
        cached = cached_profile(view, name, seed_ids, self._cache)
        scores, domains = to_tenths(cached.scores(self.texts(members))).T
        outside, rivals = membership.outside(name), membership.labels != ""
        near = self._near(members, outside)
        threshold = view.state.thresholds.get(name)
        facts = (str(threshold), members, near, np.packbits([outside, rivals]))
        found = cached.remembered(
            digest(view.settings.records_stamp, *facts),
            lambda: self._outsiders(cached.profile, seed, scores, near, outside, threshold),
        )
        cached.save()
        outsiders = found[0].astype(int)
        if threshold is None:
            threshold = propose_threshold(scores, found[1], rivals[outsiders])
        # A member that matches in pieces must still have a domain to report.
        weakest_domain = domains[scores >= threshold].min(initial=np.inf)
        domain = threshold if weakest_domain >= threshold else math.floor(weakest_domain)
        everyone = np.union1d(members, seed)
        return Family(
            name=name,
            profile=cached.profile,
            members=members,
            scores=scores,
            seed=everyone[cached.went_in(self.texts(everyone))],
            outsiders=outsiders,
            outsider_scores=found[1],
            gathering=(threshold, domain),
        )

    def align(self, family: Family, positions: Indices) -> Alignment:
        """Align the records at some positions to a family's profile."""
        return family.profile.align(self.texts(positions))

    def logo(self, family: Family) -> str:
        """Draw the distinct sequences that went into a family's profile, as SVG."""
        rows = family.profile.align(sorted(set(self.texts(family.seed)))).rows
        return logo(rows, self._view.settings.kind, title=f"Sequence logo of {family.name}")

    def texts(self, positions: Indices) -> list[str]:
        """Return the sequences of the records at some positions."""
        return [self._sequences[at] for at in positions]

    @cached_property
    def _words(self) -> WordIndex:
        return WordIndex(self._sequences, self._view.settings.kind)

    def _near(self, members: Indices, outside: Mask) -> Indices:
        """Return the outsiders that are nearest to any member, among the model's neighbours."""
        if (result := self._view.result) is None:
            return np.zeros(0, int)
        rows = self._view.rows[members]
        rows = rows[rows >= 0]
        others, distances = result.neighbours
        others = others[rows].ravel()[np.argsort(distances[rows].ravel(), kind="stable")]
        positions = result.positions[others[others >= 0]]
        return np.array([*dict.fromkeys(positions[outside[positions]].tolist())][:CANDIDATES], int)

    def _outsiders(
        self,
        profile: Profile,
        seed: Indices,
        members: Floats,
        near: Indices,
        outside: Mask,
        threshold: float | None,
    ) -> Floats:
        """Return (2, m): the positions and scores of the outsiders that matter, best first."""
        alike = self._words.most_alike(self.texts(seed[:20]), outside, CANDIDATES)
        likely = np.union1d(near, alike).astype(int)
        scores = np.full(len(outside), np.nan)
        scores[likely] = profile.scores(self.texts(likely))
        if self.searches_all:
            # More outsiders can only raise a proposal, so those under this bound do not matter.
            if threshold is None:
                threshold = propose_threshold(members, scores, self.membership.labels != "")
            bound = scores[scores < threshold].max(initial=0)
            if self._targets is None:
                self._targets = profile.targets(self._sequences)
            whole = profile.search(self._targets, len(outside), bound if bound > LOWEST else None)
            scores = np.where(outside, np.fmax(scores, whole[0]), np.nan)
        found = np.flatnonzero(~np.isnan(scores))
        found = found[np.argsort(-scores[found], kind="stable")]
        return np.array([found, to_tenths(scores[found])])
