"""Labels and unverified names that the rest of the project contradicts, and names that coincide."""

from functools import cached_property

import numpy as np
import pandas as pd

from ssvq.core import Indices, Mask, levels
from ssvq.curation.review.misfits import Misfits, misfits, named_neighbours
from ssvq.curation.snapshot import Snapshot

SUSPECT = 0.5
"""A name with more suspicion than this deserves a look."""
SLACK = 1.25
"""A synonym's records may lie this much farther from a class than its members from each other."""
HEARD = 0.25
"""A class is named as what the neighbours say only if it has this share of their vote."""


class Names:
    """Today's label or else hint of each of the model's rows, and what the neighbours say of it.

    It needs only the model's neighbour lists, so it follows a decision before the model does.
    """

    def __init__(self, view: Snapshot) -> None:
        state = view.state
        self.view = view
        self.ids = view.records.ids[view.model.positions]
        given = state.open_hints | state.evidence
        self.names = np.array([given.get(record, "") for record in self.ids], object)
        numbers, classes = pd.factorize(self.names)
        self.classes = np.append(classes, "").astype(object)
        """The names by number, then "", so that number -1 has no name."""
        self.numbers: Indices = np.where(self.names == "", -1, numbers)
        self.near = named_neighbours(view.model.neighbours, self.numbers >= 0)
        self.theirs: Indices = np.append(self.numbers, -1)[self.near.indices]
        """The class of each neighbour."""

    @cached_property
    def agree(self) -> Mask:
        """Mark the neighbours in a record's own class, or in one above or below it."""
        own = np.broadcast_to(self.numbers[:, None], self.theirs.shape)
        named = (own >= 0) & (self.theirs >= 0)
        agree = named & (own == self.theirs)
        if separator := self.view.settings.levels:
            size = len(self.classes)
            number = {name: at for at, name in enumerate(self.classes)}
            kin = [
                (at, number[above])
                for at, name in enumerate(self.classes)
                for above in levels.ancestors(name, separator)
                if above in number
            ]
            codes = [a * size + b for pair in kin for a, b in (pair, pair[::-1])]
            agree |= named & np.isin(own * size + self.theirs, codes)
        return agree

    @cached_property
    def misfits(self) -> Misfits:
        """The neighbours' verdict on each name."""
        return misfits(self.near, self.numbers, self.agree)

    @cached_property
    def others_say(self) -> np.ndarray:
        """The class that the other names point to; empty where they point nowhere."""
        votes = self.misfits
        best = np.where(votes.own_vote >= votes.rival_vote, self.names, self.classes[votes.rival])
        return np.where(np.maximum(votes.own_vote, votes.rival_vote) > HEARD, best, "")

    def evidence(self, rows: Indices, others: np.ndarray) -> list[str]:
        """Say for some rows how many neighbours have the name `others`, and how many their own."""
        theirs = self.classes[self.theirs[rows]]
        counts = zip(
            (theirs != "").sum(axis=1).tolist(),
            ((theirs == others[:, None]) & (theirs != "")).sum(axis=1).tolist(),
            self.agree[rows].sum(axis=1).tolist(),
            self.names[rows],
            others,
            strict=True,
        )
        return [_in_words(*each) for each in counts]

    def nearest(self, rows: Indices, others: np.ndarray) -> np.ndarray:
        """Return for some rows the ID of the nearest neighbour named `others`, or ""."""
        found = (self.classes[self.theirs[rows]] == others[:, None]) & (others != "")[:, None]
        if not found.size:
            return np.full(len(rows), "", object)
        nearest = self.ids[self.near.indices[rows, found.argmax(axis=1)]]
        return np.where(found.any(axis=1), nearest, "")


def _in_words(named: int, with_other: int, with_own: int, own: str, other: str) -> str:
    if not named:
        return "no near record has a name"
    parts = [f"{with_other} {'is' if with_other == 1 else 'are'} {other}"] * (
        other not in ("", own)
    )
    parts += [f"{with_own or 'none'} {'are' if with_own > 1 else 'is'} {own}"] * bool(own)
    return f"of the {named} nearest with a name, {' and '.join(parts)}" if parts else ""


def suspects(view: Snapshot) -> pd.DataFrame:
    """List people's labels and the unverified names, the most doubtful first."""
    found, labels = Names(view), view.state.labels
    rows = np.flatnonzero(found.numbers >= 0)
    rows = rows[np.argsort(-found.misfits.suspicion[rows], kind="stable")]
    rows = rows[[record not in view.blind for record in found.ids[rows]]] if view.blind else rows
    ids, evidence = found.ids[rows], view.state.evidence
    return pd.DataFrame(
        {
            "id": ids,
            "label": found.names[rows],
            "others_say": found.others_say[rows],
            "suspicion": found.misfits.suspicion[rows].round(4),
            "source": [labels[record].source if record in evidence else "hint" for record in ids],
            "evidence": found.evidence(rows, found.others_say[rows]),
            "description": [view.records[record].description for record in ids],
        }
    )


def synonyms(view: Snapshot) -> pd.DataFrame:
    """List the pairs of names that cover one group of records, the rarer name first.

    At least half of the rarer name's records must lie as near to a record of the other name as
    those usually lie to each other, and have as much of that name around them as of their own.
    """
    found = Names(view)
    votes, distances = found.misfits, found.near.distances
    to_own = np.where(found.agree, distances, np.inf).min(axis=1, initial=np.inf)
    in_rival = found.theirs == votes.rival[:, None]
    rows = pd.DataFrame(
        {
            "name": found.names,
            "same_as": found.classes[votes.rival],
            "to_own": np.where(np.isfinite(to_own), to_own, np.nan),
            "to_rival": np.where(in_rival, distances, np.inf).min(axis=1, initial=np.inf),
            "mixed": 2 * votes.rival_vote >= votes.own_vote,
        }
    )[found.numbers >= 0]
    sizes = rows["name"].value_counts()
    usual = rows["to_own"].median() if rows["to_own"].notna().any() else 0.0
    spread = rows.groupby("name")["to_own"].quantile(0.75).fillna(usual).clip(lower=usual) * SLACK
    inside = rows["mixed"] & (rows["to_rival"] <= rows["same_as"].map(spread).astype(float))
    pairs = rows[inside].groupby(["name", "same_as"]).size().rename("among").reset_index()
    pairs["records"] = pairs["name"].map(sizes).astype(int)
    pairs["other_records"] = pairs["same_as"].map(sizes).astype(int)
    rarer = (pairs["records"] < pairs["other_records"]) | (
        (pairs["records"] == pairs["other_records"]) & (pairs["name"] > pairs["same_as"])
    )
    pairs = pairs[rarer & (2 * pairs["among"] >= pairs["records"])]
    pairs = pairs.sort_values(["among", "other_records"], ascending=False, ignore_index=True)
    return pairs[["name", "same_as", "records", "other_records", "among"]]
