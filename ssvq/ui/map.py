"""The map as a figure, and the records that a click or a lasso picks on it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ssvq.core import PEOPLE
from ssvq.curation.snapshot import Snapshot
from ssvq.figures.colours import NO_CLASS, PALETTE, colour
from ssvq.project.exploring import name_of
from ssvq.store.map import Layout
from ssvq.ui import frame, records, session
from ssvq.ui.text import in_chart

BY_CLASS, BY_CREDIBILITY = "Class", "Credibility"
_DETAILED_POINTS = 20_000
"""Beyond this, the hover text is the ID alone, to keep the figure small."""
_ROLES: dict[str, tuple[str, float]] = {
    "Prediction": ("circle", 1),
    "Set B": ("circle-open", 1.15),
    "Labelled by a person": ("diamond", 1.6),
    "Exemplar": ("star", 2.2),
}
"""Each with its symbol and relative size, in the order of drawing."""


def points(view: Snapshot, layout: Layout) -> pd.DataFrame:
    """Indexed by position."""
    table = records.blind_overview(view)
    role = np.where(table["in_set_b"], "Set B", "Prediction").astype(object)
    role[table["source"].isin(PEOPLE)] = "Labelled by a person"
    role[view.model.positions[view.model.fit.prototypes.exemplars]] = "Exemplar"
    table = table.assign(role=role).iloc[layout.positions]
    table = table.assign(x=layout.points[:, 0], y=layout.points[:, 1])
    return table[~table["id"].isin(view.state.excluded.keys())]


def figure(view: Snapshot, table: pd.DataFrame, by: str, *, lasso: bool) -> go.Figure:
    size = float(np.clip(300 / np.sqrt(len(table) + 1), 3, 8))
    outline = "#fff" if st.context.theme.type == "dark" else "#222"
    table = table.assign(hover=_hover(view, table))
    groups, traces = list(_groups(view, table, by)), []
    for role, (symbol, scale) in _ROLES.items():
        marker = {"symbol": symbol, "size": size * scale}
        if scale > 1.5:
            marker["line"] = {"width": 1, "color": outline}
        for name, members, shade in groups:
            if len(part := members[members["role"] == role]):
                paint = {"color": shade or part["value"].to_numpy(float), "coloraxis": "coloraxis"}
                traces.append(
                    {
                        "type": "scattergl",
                        "mode": "markers",
                        "x": part["x"].to_numpy("float32"),
                        "y": part["y"].to_numpy("float32"),
                        "customdata": part.index.to_list(),
                        "hovertext": part["hover"].to_list(),
                        "hoverinfo": "text",
                        "marker": marker | ({"color": shade} if shade else paint),
                        "legendgroup": name,
                        "showlegend": False,
                    }
                )
        traces.append(_key(role, marker | {"color": NO_CLASS, "size": 10}, legend="legend2"))
    traces += [
        _key(in_chart(name, 44), {"color": shade, "size": 10}, legendgroup=name)
        for name, _, shade in groups
        if shade
    ]
    layout = {
        "height": 560,
        "margin": {"l": 0, "r": 0, "t": 30, "b": 0},
        "dragmode": "lasso" if lasso else "pan",  # Streamlit ignores clicks while it lassoes
        "xaxis": {"visible": False},
        "yaxis": {"visible": False},
        "legend": {"tracegroupgap": 0, "font": {"size": 11}},
        "legend2": {"orientation": "h", "y": 1.0, "yanchor": "bottom", "x": 0, "itemclick": False},
        "coloraxis": {"colorscale": "Viridis", "colorbar": {"title": in_chart(by, 20), "len": 0.8}},
        "annotations": _names(groups, outline) if by == BY_CLASS else [],
    }
    return go.Figure(traces, layout)


def _key(name: str, marker: dict[str, Any], **options: str) -> dict[str, Any]:
    """A legend entry with no points of its own."""
    nowhere = {"x": [None], "y": [None], "mode": "markers"}
    return {"type": "scattergl", "name": name, "marker": marker, **nowhere, **options}


def _hover(view: Snapshot, table: pd.DataFrame) -> list[str]:
    if len(table) > _DETAILED_POINTS:
        return [in_chart(record) for record in table["id"]]
    return [
        f"{in_chart(record)}<br>{in_chart(name_of(view.records.items[at]))}<br>"
        + (f"<b>{in_chart(label)}</b> ({source})" if label else "no label")
        for at, record, label, source in table[["id", "label", "source"]].itertuples()
    ]


Group = tuple[str, pd.DataFrame, str | None]
"""A name, its points and their colour; or None, to colour them by their `value`."""


def _groups(view: Snapshot, table: pd.DataFrame, by: str) -> Iterator[Group]:
    if by == BY_CLASS:
        values, blank = table["label"], "no label"
    elif by == BY_CREDIBILITY:
        values, blank = table["credibility"], "no prediction"
    else:
        name = by.removeprefix("Column: ")
        cells = [view.records.items[at].extra.get(name, "") for at in table.index]
        values, blank = pd.Series(cells, table.index), "empty, or a rare value"
        numbers = pd.to_numeric(values, errors="coerce")
        if numbers.nunique() > 12 and numbers.count() == (values != "").sum():
            values = numbers
    if pd.api.types.is_numeric_dtype(values):
        yield "", table.assign(value=values)[values.notna()], None
        named = values.notna()
    else:
        common = (
            values[values != ""].value_counts().index[: None if by == BY_CLASS else len(PALETTE)]
        )
        named = values.isin(common)
        for number, (value, members) in enumerate(table[named].groupby(values[named])):
            shade = colour(view.state, str(value)) if by == BY_CLASS else PALETTE[number]
            yield str(value), members, shade
    if not named.all():
        yield f"({blank})", table[~named], NO_CLASS


def _names(groups: list[Group], ink: str) -> list[dict[str, Any]]:
    """Class names on the map, since nobody can tell 40 colours apart. None may hide another."""
    placed: list[dict[str, Any]] = []
    for name, members, shade in sorted(groups, key=lambda group: -len(group[1])):
        xy = members[["x", "y"]].to_numpy()
        centre = xy[np.abs(xy - np.median(xy, axis=0)).sum(axis=1).argmin()]
        x, y = centre[0], xy[np.abs(xy - centre).max(axis=1) < 0.08, 1].max()
        text = in_chart(name, 32)
        free = all(
            abs(x - other["x"]) > (len(text) + len(other["text"])) / 200
            or abs(y - other["y"]) > 0.05
            for other in placed
        )
        if free and shade != NO_CLASS:
            placed.append({"x": x, "y": y, "text": text})
    style = {"showarrow": False, "yshift": 13, "font": {"size": 11, "color": ink}}
    return [note | style for note in placed]


def select_on(view: Snapshot, chart: go.Figure) -> list[str]:
    """Streamlit forgets a selection when the figure changes, so a copy is kept."""
    key = f"map {session.version()}"
    config = {"displaylogo": False, "scrollZoom": False, "displayModeBar": True}
    event = st.plotly_chart(chart, key=key, on_select="rerun", config=config)
    if chosen := [point.get("customdata") for point in event["selection"]["points"]]:
        st.session_state["picked"] = key, [at for at in dict.fromkeys(chosen) if at is not None]
    picked_on, positions = st.session_state.get("picked", (None, []))
    if picked_on != key or not positions:
        return []
    frame.hold_still()
    return [view.records.items[at].id for at in positions]
