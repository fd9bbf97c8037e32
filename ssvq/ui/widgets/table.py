"""A table that keeps its sorting, its page and its ticks while its rows change.

Streamlit's own reports ticks as row numbers, which come to mean other records after a retrain.
This one knows each row by its ID, and sends the browser one page at a time.
"""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import streamlit as st

from ssvq.ui import components
from ssvq.ui.shell import session
from ssvq.ui.widgets import text

PAGE_ROWS = 100
_LONGEST_CELL = 2_000
_TIPS = {
    "probability": text.PROBABILITY,
    "confidence": text.CONFIDENCE,
    "credibility": text.CREDIBILITY,
    "in_set_b": text.SET_B,
    "suspicion": "How much the other labels disagree with this one, from 0 to 1.",
}
_SHARES = {"probability", "confidence", "credibility", "suspicion"}
_ONE_LINE = {"description"}
"""Columns that are cut to one line. All others wrap, so that no class name loses its end."""


@dataclass
class Place:
    """Where the curator is in a table."""

    query: Hashable = None
    sort: str = ""
    descending: bool = False
    page: int = 0
    ticked: list[str] | None = field(default_factory=list)
    """The ticked rows' keys. The browser sends None to ask for every row."""
    ticked_rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The ticked rows as they were last shown."""
    revision: int = 0
    """The project's newest step when the table was last drawn."""
    epoch: int = 0
    """Counts the server's changes. What the browser sent before the last one no longer holds."""

    def move(self, **changes: Any) -> None:
        """Change the place from the server's side."""
        if any(getattr(self, name) != value for name, value in changes.items()):
            vars(self).update(changes, epoch=self.epoch + 1)


def place(name: str) -> Place:
    """Return the curator's place in a table, with whatever the browser has sent since."""
    key = _key(name)
    found: Place = st.session_state.setdefault("places", {}).setdefault(key, Place())
    sent = st.session_state.get(components.widget_key(key), {}).get("place")
    if sent and sent["epoch"] == _epoch(found):
        found.sort, found.descending = sent["sort"], sent["descending"]
        found.page, found.ticked = sent["page"], sent["ticked"]
    return found


def draw(
    name: str,
    rows: pd.DataFrame,
    at: Place,
    *,
    ticks: bool,
    height: int,
    stay: Collection[str] = (),
) -> pd.DataFrame:
    """Draw a table at a place in it, and return the ticked rows.

    Ticked rows that `rows` no longer holds are unticked, except those in `stay`, which are shown
    as they last were.
    """
    rows = rows.set_axis(_row_keys(rows))
    if gone := [key for key in stay if key not in rows.index and key in at.ticked_rows.index]:
        rows = pd.concat([at.ticked_rows.loc[gone], rows])
    if at.sort in rows:
        rows = rows.sort_values(at.sort, ascending=not at.descending, kind="stable", key=_sortable)
    at.move(
        ticked=rows.index.tolist()
        if at.ticked is None
        else [k for k in at.ticked if k in rows.index],
        page=min(at.page, max(len(rows) - 1, 0) // PAGE_ROWS),
    )
    at.ticked_rows = rows[rows.index.isin(at.ticked)] if at.ticked else rows.iloc[:0]
    page = rows.iloc[at.page * PAGE_ROWS : (at.page + 1) * PAGE_ROWS]
    data = {
        "columns": [_column(str(title), page[title]) for title in page],
        "keys": page.index.tolist(),
        "total": len(rows),
        "pageRows": PAGE_ROWS,
        "ticks": ticks,
        "height": height,
        "place": {key: getattr(at, key) for key in ("sort", "descending", "page", "ticked")}
        | {"epoch": _epoch(at)},
    }
    components.mount("table", _key(name), data, place=lambda: None)
    return at.ticked_rows


def _key(name: str) -> str:
    return f"table {name} {session.key()}"


def _epoch(at: Place) -> str:
    return f"{session.tab().id} {at.epoch}"


def _row_keys(rows: pd.DataFrame) -> pd.Index:
    """Name each row by its ID or else its first cell; by all its cells if those are repeated."""
    keys = pd.Index(rows["id"] if "id" in rows else rows.iloc[:, 0], name=None).astype(str)
    if not keys.is_unique:
        whole = pd.util.hash_pandas_object(rows.astype(str), index=False)
        repeat = whole.groupby(whole.to_numpy()).cumcount()
        keys = pd.Index([f"{digest} {n}" for digest, n in zip(whole, repeat, strict=True)])
    return keys.rename(None)


def _sortable(column: pd.Series) -> pd.Series:
    """Sort text whatever its case, with empty cells last."""
    if pd.api.types.is_numeric_dtype(column):
        return column
    words = column.astype(str).str.casefold()
    return words.where(words != "")


def _column(title: str, cells: pd.Series) -> dict[str, Any]:
    number = pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)
    kind = "number" if number else "time" if title == "time" else "text"
    return {
        "name": title,
        "title": title.replace("_", " "),
        "tip": _TIPS.get(title, ""),
        "kind": "brief" if title in _ONE_LINE else kind,
        "cells": [_cell(title, value) for value in cells.tolist()],
    }


def _cell(title: str, value: object) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, float):
        if title in _SHARES:
            return ">0.99" if 0.99 < value < 1 else f"{value:.2f}"  # never rounded up to certain
        return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
    return text.shortened(str(value), _LONGEST_CELL)
