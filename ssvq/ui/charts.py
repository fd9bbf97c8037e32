"""The figures of the Quality page."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ssvq.core import PEOPLE
from ssvq.curation.snapshot import Snapshot
from ssvq.figures.colours import NO_CLASS, colour
from ssvq.store.rounds import Round
from ssvq.ui.text import in_chart

_LARGEST_CLASSES = 60
_MOST_POINTS = 5_000


def draw(figure: go.Figure, height: int = 320) -> None:
    legend = {"orientation": "h", "y": 1.0, "yanchor": "bottom", "x": 0}
    figure.update_layout(height=height, margin={"l": 0, "r": 0, "t": 30, "b": 0}, legend=legend)
    st.plotly_chart(figure, config={"displayModeBar": False})


def progress(rounds: Sequence[Round]) -> go.Figure:
    table = pd.DataFrame(rounds, columns=Round._fields)
    lines = {"called": "Predictions", "set_b": "In set B", "changed": "Predictions that changed"}
    traces = [
        go.Scatter(x=table.index + 1, y=table[column], name=name, text=table["labels"])
        for column, name in lines.items()
    ]
    figure = go.Figure(traces, {"xaxis_title": "Training round", "yaxis_title": "Records"})
    return figure.update_traces(hovertemplate="%{y:,} at %{text:,} labels")


def class_sizes(view: Snapshot, table: pd.DataFrame) -> tuple[go.Figure, int]:
    """The figure, and the height that it needs."""
    table = table[table["label"] != ""]
    names = table["label"].value_counts().index[:_LARGEST_CLASSES]
    by_person = table["source"].isin(PEOPLE)
    traces = [
        go.Bar(
            x=table.loc[part, "label"].value_counts().reindex(names, fill_value=0),
            y=np.arange(len(names)),
            orientation="h",
            name=name,
            marker={"color": [colour(view.state, each) for each in names], "opacity": opacity},
            hoverinfo="x+name",
        )
        for name, part, opacity in [("by people", by_person, 1), ("predicted", ~by_person, 0.5)]
    ]
    axis = {
        "tickvals": np.arange(len(names)),
        "ticktext": [in_chart(name, 44) for name in names],
        "autorange": "reversed",
    }
    layout = {"barmode": "stack", "yaxis": axis, "xaxis_title": "Records", "showlegend": False}
    return go.Figure(traces, layout), 90 + 20 * len(names)


def certainty(view: Snapshot, table: pd.DataFrame) -> go.Figure:
    table = table[table["source"].isin(["predicted", "none"]) & table["confidence"].notna()]
    table = table.sample(min(len(table), _MOST_POINTS), random_state=0)
    shades = [colour(view.state, name) if name else NO_CLASS for name in table["label"]]
    traces = [
        go.Scattergl(
            x=table.loc[part, "credibility"],
            y=table.loc[part, "confidence"],
            mode="markers",
            name=name,
            marker={"symbol": symbol, "color": np.array(shades, str)[part.to_numpy()].tolist()},
            hovertext=[in_chart(record) for record in table.loc[part, "id"]],
        )
        for name, part, symbol in [
            ("In set B", table["in_set_b"], "circle-open"),
            ("Outside set B", ~table["in_set_b"], "circle"),
        ]
    ]
    return go.Figure(traces, {"xaxis_title": "Credibility", "yaxis_title": "Confidence"})
