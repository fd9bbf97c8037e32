"""What the map's points look like: their colours, and what each stands for."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import cycle
from numbers import Integral

import numpy as np
import pandas as pd

from ssvq.core import PEOPLE, Floats, Indices, InputError, levels
from ssvq.core.arguments import require_type
from ssvq.curation.groups.grouping import Grouping
from ssvq.curation.overview import overview
from ssvq.figures.colours import PALETTE, SCALE, colour
from ssvq.figures.map import members_by_size
from ssvq.store.map import MapPoints

CLASS, LEVEL, COLUMN = "Class", "Class at level ", "Column: "
_CATEGORIES = 12
"""Whole numbers with no more values than this are names, such as a batch's, and not a scale."""
_WORDS_FOR_MISSING = 5
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"


class Role(IntEnum):
    """What a point stands for. Later ones are drawn on top."""

    PREDICTION = 0
    SET_B = 1
    LABELLED = 2
    UNCONFIRMED_EXEMPLAR = 3
    EXEMPLAR = 4


@dataclass(frozen=True)
class Colouring:
    """A value for each point, and a colour for each value."""

    values: list[str]
    """Empty where a point has none."""
    colours: dict[str, str]
    blank: str
    """What to call the points with no value."""
    scale: tuple[float, float] | None = None
    """For numbers, the lowest and the highest. The values are then steps of the scale."""


class MapView:
    """The map at one moment. Excluded records are left out, and an audit's predictions hidden."""

    def __init__(self, layout: MapPoints, grouping: Grouping) -> None:
        self.grouping, self._view = grouping, (view := grouping.view)
        table = overview(view).iloc[layout.positions]
        shown = ~table["id"].isin(view.state.excluded.keys()).to_numpy()
        table = table[shown].copy()
        blind = table["id"].isin(view.blind)
        table.loc[blind, ["label", "in_set_b"]] = ["", False]
        table.loc[blind, ["probability", "credibility"]] = np.nan
        self._table = table
        self.positions: Indices = layout.positions[shown]
        self.points: Floats = layout.points[shown]
        self.alone = grouping.sizes[grouping.numbers[self.positions]] < 2
        """Marks the records that are in no group."""

    def roles(self) -> Indices:
        """Return each point's `Role`."""
        table, view = self._table, self._view
        people = table["source"].isin(PEOPLE).to_numpy()
        doubtful = table["in_set_b"].to_numpy() & bool(view.state.sizes)
        roles = np.select([people, doubtful], [Role.LABELLED, Role.SET_B], Role.PREDICTION)
        if view.result:
            prototypes = view.model.fit.prototypes
            # A prototype that stands only for itself adds nothing to its label's mark.
            sizes = np.bincount(prototypes.assigned + 1, minlength=len(prototypes.classes) + 1)[1:]
            chosen = np.isin(self.positions, view.model.positions[prototypes.exemplars[sizes > 1]])
            chosen &= (table["label"] != "").to_numpy()
            roles[chosen] = np.where(people[chosen], Role.EXEMPLAR, Role.UNCONFIRMED_EXEMPLAR)
        return roles

    def choices(self) -> list[str]:
        """Return all that the points can be coloured by."""
        view = self._view
        depths = (len(levels.split(name, view.settings.levels)) for name in view.state.classes)
        return [
            *[CLASS] * bool(view.state.sizes),
            *(f"{LEVEL}{depth}" for depth in range(1, max(depths, default=0))),
            "Group",
            *["Probability", "Credibility"] * bool(view.state.sizes),
            *["Unverified name"] * bool(view.state.hints),
            *["Length"] * (view.settings.kind != "matrix"),
            *(COLUMN + name for name in view.records.columns),
        ]

    def colouring(self, by: str) -> Colouring:
        """Colour the points by one of `choices`."""
        table, view = self._table, self._view
        if by == CLASS:
            return self.by_class(None)
        if by.startswith(LEVEL):
            return self.by_class(int(by.removeprefix(LEVEL)))
        if by == "Group":
            numbers, sizes = self.grouping.numbers[self.positions], self.grouping.sizes
            return _named([f"Group {n}" if sizes[n] > 1 else "" for n in numbers], "in no group")
        if by in ("Probability", "Credibility"):
            values = table[by.lower()].where(~table["source"].isin(PEOPLE))
            return _scaled(values.to_numpy(float), f"no {by.lower()}", (0.0, 1.0))
        if by == "Unverified name":
            return _named([view.state.hints.get(record, "") for record in table["id"]], "none")
        records = [view.records.items[at] for at in self.positions]
        if by == "Length":
            return _scaled(np.array([len(record.sequence) for record in records], float), "")
        cells = [record.extra.get(by.removeprefix(COLUMN), "") for record in records]
        found = numbers_in(cells)
        return _named(cells, "empty") if found is None else _scaled(found, "no number")

    def by_class(self, level: int | None) -> Colouring:
        """Colour the points by class, or by its ancestor at a level of the hierarchy."""
        state, separator = self._view.state, self._view.settings.levels
        labels = self._table["label"].tolist()
        if level is not None:
            require_type("level", level, Integral, "a whole number")
            if level < 1:
                raise InputError("Levels are counted from 1, at the top.")
            above = {name: levels.at_depth(name, level, separator) for name in set(labels)}
            labels = [above[name] for name in labels]
        colours = {name: colour(state, name) for name in set(labels) if name}
        return Colouring(labels, colours, "no label")


def _named(values: list[str], blank: str) -> Colouring:
    return Colouring(values, dict(zip(members_by_size(values), cycle(PALETTE))), blank)


def _scaled(numbers: Floats, blank: str, ends: tuple[float, float] | None = None) -> Colouring:
    known = np.isfinite(numbers)
    low, high = ends or (float(numbers[known].min()), float(numbers[known].max()))
    steps = np.rint((np.where(known, numbers, low) - low) / (high - low or 1) * (len(SCALE) - 1))
    values = np.where(known, steps.astype(int).astype(str), "").tolist()
    return Colouring(values, {str(n): shade for n, shade in enumerate(SCALE)}, blank, (low, high))


def numbers_in(cells: list[str]) -> Floats | None:
    """Read a column as numbers, NaN where one is missing. None if it is not a scale.

    A comma is a decimal mark, unless every comma in the column groups thousands.
    """
    words = pd.Series(cells, dtype=str).str.strip().str.replace("\u2212", "-")
    grouped = words[words.str.contains(r"\d,\d")].str.fullmatch(_THOUSANDS).all()
    numbers = pd.to_numeric(words.str.replace(",", "" if grouped else "."), errors="coerce")
    known = np.isfinite(numbers.to_numpy(float))
    values = np.unique(numbers[known])
    if words[~known].nunique() > min(_WORDS_FOR_MISSING, len(values)):
        return None
    is_scale = len(values) > _CATEGORIES or (values % 1).any()
    return numbers.where(known).to_numpy(float) if is_scale else None
