"""How far one class stands from the other records, as its page and `ssvq class` show it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ssvq.core import Floats, Indices, Proximity
from ssvq.curation.classes.families import Families
from ssvq.curation.classes.members import Membership
from ssvq.curation.classes.seeds import seed_of, surest_first

_SHOWN_ROWS = 30
_REFERENCES = 30


@dataclass(frozen=True)
class ClassScores:
    """The scores of a class's members, and of the records that come closest to joining it.

    For proteins and nucleotides a score is the bit score against the class's profile, and is NaN
    where hmmsearch finds no match. For other kinds it is the dissimilarity to the nearest of up to
    30 labelled members, so that lower is better. Records that wait in an audit are left out.
    """

    label: str
    members: pd.DataFrame
    """`id`, `score`, `label`, `source`, `description` and any `in_profile`; the weakest first."""
    outsiders: pd.DataFrame
    """`id`, `score`, `label`, `source` and `description`; the best first."""
    threshold: float | None = None
    """The curator's gathering threshold, or else a proposed one. None without a profile."""
    all_searched: bool = True
    """False in a large project, where only the outsiders most like the class are scored."""
    seed: tuple[str, ...] = ()
    """The IDs that the profile was grown from, to pass to `Project.set_threshold`."""
    logo: str = ""
    """An SVG document."""
    alignment: dict[str, str] = field(default_factory=dict)
    """By ID, the first few members in the profile's columns."""

    @property
    def weakest_member(self) -> float:
        """The score of the weakest member that has one; NaN if none has."""
        return next(iter(self.members["score"].dropna()), np.nan)

    @property
    def best_outsider(self) -> float:
        """The score of the best record that is no member; NaN if none matches."""
        return next(iter(self.outsiders["score"]), np.nan)


def profile_scores(families: Families, name: str) -> ClassScores | None:
    """Score a class of proteins or nucleotides against its profile."""
    membership, view = families.membership, families.membership.view
    if (family := families.family(name)) is None:
        return None
    members = _rows(membership, family.members, family.scores)
    members.insert(2, "in_profile", np.isin(members.index, family.seed))
    shown = members.index[members["score"].notna()][:_SHOWN_ROWS].to_numpy()
    outsiders = _rows(membership, family.outsiders, family.outsider_scores)
    return ClassScores(
        label=name,
        members=members.sort_values("score", na_position="first", ignore_index=True),
        outsiders=outsiders.reset_index(drop=True),
        threshold=family.gathering[0],
        all_searched=families.searches_all,
        seed=tuple(seed_of(view, name, membership.ids(family.members))),
        logo=families.logo(family),
        alignment=dict(zip(membership.ids(shown), families.align(family, shown).rows, strict=True)),
    )


def distance_scores(
    membership: Membership, name: str, ids: list[str], proximity: Proximity
) -> ClassScores | None:
    """Score a class by dissimilarity, given the IDs of the proximity's rows."""
    view, rows = membership.view, {record: row for row, record in enumerate(ids)}
    inside = membership.members(name)
    surest = [record for record in surest_first(view, membership.ids(inside)) if record in rows]
    chosen = [record for record in surest if record in view.state.evidence] or surest
    if not chosen:
        return None
    references = np.array([rows[record] for record in chosen[:_REFERENCES]])
    distances = np.array(proximity.block(np.arange(len(ids)), references), float)
    distances[references, np.arange(len(references))] = np.nan
    scores = np.full(len(view.records.items), np.nan)
    scores[[view.records.position[record] for record in ids]] = np.fmin.reduce(distances, axis=1)
    scores[np.isinf(scores)] = np.nan
    outside = np.flatnonzero(membership.outside(name) & ~np.isnan(scores))
    outside = outside[np.argsort(scores[outside], kind="stable")[:100]]
    members, outsiders = (_rows(membership, some, scores[some]) for some in (inside, outside))
    members = members.sort_values("score", ascending=False, ignore_index=True)
    return ClassScores(name, members, outsiders.reset_index(drop=True))


def _rows(membership: Membership, positions: Indices, scores: Floats) -> pd.DataFrame:
    rows = membership.table.iloc[positions][["id", "label", "source", "description"]]
    rows.insert(1, "score", scores)
    return rows[~rows["id"].isin(membership.view.blind)]
