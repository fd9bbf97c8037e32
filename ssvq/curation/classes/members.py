"""Which records each class holds, counted by source and by level."""

from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd

from ssvq.core import PEOPLE, Indices, InputError, Mask, levels
from ssvq.curation.overview import overview
from ssvq.curation.quality.checks import class_tests
from ssvq.curation.snapshot import Snapshot


class Membership:
    """The members of every class at one moment.

    A member is a record that is labelled, accepted or called as the class or as one below it, and
    is neither excluded nor set aside.
    """

    def __init__(self, view: Snapshot) -> None:
        self.view, self.table = view, overview(view)
        self.usable: Mask = np.array(
            [not (r.set_aside or r.id in view.state.excluded) for r in view.records.items]
        )
        self.labels = np.where(self.usable, self.table["label"].to_numpy(object), "")
        """Each record's class; "" where it has none or is not usable."""
        self.sources = self.table["source"].to_numpy(object)
        own: dict[str, list[int]] = {name: [] for name in view.state.classes}
        for at, label in enumerate(self.labels.tolist()):
            if label:
                own.setdefault(label, []).append(at)
        self.own = own
        """For each class, the positions of the records that have exactly that label."""
        self._all: dict[str, list[int]] = defaultdict(list)
        for label, positions in own.items():
            for name in (*levels.ancestors(label, view.settings.levels), label):
                self._all[name] += positions

    @cached_property
    def names(self) -> list[str]:
        """Every class and level above one, alphabetically, each directly before those below it."""
        separator = self.view.settings.levels

        def path(name: str) -> list[tuple[str, str]]:
            return [(part.casefold(), part) for part in levels.split(name, separator)]

        return sorted(self._all, key=path)

    @cached_property
    def exemplars(self) -> dict[str, str]:
        """The ID of the record nearest each prototype, and the prototype's class."""
        if (result := self.view.result) is None:
            return {}
        prototypes = result.fit.prototypes
        pairs = zip(prototypes.exemplars, self.view.names[prototypes.classes], strict=True)
        return {
            self.view.record_at(row).id: name
            for row, name in pairs
            if name and row >= 0 and self.usable[result.positions[row]]
        }

    @cached_property
    def testing(self) -> dict[str, str]:
        """For each class with records of its own, a phrase on how well it is tested."""
        tests, parents = class_tests(self.view), set(self.classes["parent"])
        return {
            name: f"{words} (without the classes below)" if name in parents else words
            for name, words in zip(tests["class"], tests["how_well_tested"], strict=True)
        }

    def name(self, typed: object) -> str:
        """Return the class that a typed name means, or refuse it."""
        name = self.view.state.spelling(typed) if isinstance(typed, str) else None
        if name is None or name not in self._all:
            raise InputError(f"There is no class named {typed!r}.")
        return name

    def members(self, name: str) -> Indices:
        """Return the positions of a class's members, in input order."""
        return np.sort(np.array(self._all.get(name, []), int))

    def ids(self, positions: Indices) -> list[str]:
        """Return the IDs of the records at some positions."""
        return [self.view.records.items[at].id for at in positions]

    def outside(self, name: str) -> Mask:
        """Mark the usable records that are no members. One labelled above the class may be one."""
        outside = self.usable.copy()
        outside[self._all.get(name, [])] = False
        for above in levels.ancestors(name, self.view.settings.levels):
            outside[self.own.get(above, [])] = False
        return outside

    @cached_property
    def classes(self) -> pd.DataFrame:
        """A row for each class, in the order of `names`. Counts include classes below."""
        state, separator = self.view.state, self.view.settings.levels
        kinds = np.select([np.isin(self.sources, PEOPLE), self.sources == "accepted"], [0, 1], 2)
        rows = []
        for name in self.names:
            facts, positions = state.facts(name), self._all[name]
            rows.append(
                (
                    *(name, facts.accession, levels.parent(name, separator)),
                    *(len(levels.split(name, separator)), len(positions)),
                    *np.bincount(kinds[positions], minlength=3).tolist(),
                    *(facts.threshold, facts.definition),
                    *("\n".join(facts.references), "; ".join(facts.cross_references)),
                )
            )
        columns = ["label", "accession", "parent", "level", "records", "labelled", "accepted"]
        columns += ["predicted", "threshold", "definition", "references", "cross_references"]
        return pd.DataFrame(rows, columns=columns).astype({"threshold": float})

    def by_level(self) -> pd.DataFrame:
        """Return a row for each level: its classes, and the records named at least that far."""
        counts = {name: (name, "sum") for name in ("records", "labelled", "accepted", "predicted")}
        table = self.classes.groupby("level").agg(classes=("label", "size"), **counts)
        return table.assign(
            share=(table["records"] / max(self.usable.sum(), 1)).round(4),
            ending_here=table["records"] - table["records"].shift(-1, fill_value=0),
        ).reset_index()
