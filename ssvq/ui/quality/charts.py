"""The figures of the Quality page. Their size does not grow with the records or classes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ssvq.core import levels
from ssvq.figures.colours import NO_CLASS, colour
from ssvq.ui.widgets.text import in_chart

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot
    from ssvq.project.auditing import Tally
    from ssvq.store.rounds import Round

LARGEST_CLASSES = 60
_MOST_POINTS = 5_000
_BINS = np.linspace(0, 1, 21)


def draw(figure: go.Figure, height: int = 320) -> None:
    """Show a figure."""
    legend = {"orientation": "h", "y": 1.0, "yanchor": "bottom", "x": 0}
    figure.update_layout(height=height, margin={"l": 0, "r": 0, "t": 30, "b": 0}, legend=legend)
    st.plotly_chart(figure, config={"displayModeBar": False})


def progress(rounds: Sequence[Round]) -> go.Figure:
    """Plot the calls, set B and the changed predictions of each training round."""
    table = pd.DataFrame(rounds)
    lines = {"called": "Predictions", "set_b": "In set B", "changed": "Predictions that changed"}
    traces = [
        go.Scatter(x=table.index + 1, y=table[column], name=name, text=table["labels"])
        for column, name in lines.items()
        if rounds
    ]
    figure = go.Figure(traces, {"xaxis_title": "Training round", "yaxis_title": "Records"})
    return figure.update_traces(hovertemplate="%{y:,} at %{text:,} labels")


def class_sizes(view: Snapshot, counts: Tally, depth: int) -> tuple[go.Figure, int]:
    """Plot the largest classes, cut to a level. Return the figure and the height that it needs."""
    by_people, by_model = Counter[str](), Counter[str]()
    for cut, sizes in (by_people, counts.labelled), (by_model, counts.predicted + counts.accepted):
        for name, size in sizes.items():
            cut[levels.at_depth(name, depth, view.state.levels)] += size
    names = [name for name, _ in (by_people + by_model).most_common(LARGEST_CLASSES)]
    traces = [
        go.Bar(
            x=[sizes[name] for name in names],
            y=np.arange(len(names)),
            orientation="h",
            name=title,
            marker={"color": [colour(view.state, name) for name in names], "opacity": opacity},
            hoverinfo="x+name",
        )
        for title, sizes, opacity in [("by people", by_people, 1), ("predicted", by_model, 0.5)]
    ]
    axis = {
        "tickvals": np.arange(len(names)),
        "ticktext": [in_chart(name, 36) for name in names],
        "autorange": "reversed",
    }
    layout = {"barmode": "stack", "yaxis": axis, "xaxis_title": "Records", "showlegend": False}
    return go.Figure(traces, layout), 90 + 20 * len(names)


def probabilities(view: Snapshot) -> go.Figure:
    """Plot how probable the best guesses are, for the records with and without a call."""
    fit, at = view.model.fit, view.model.positions
    called, guessed = view.calls[at] != "", view.waiting[at] & (fit.predicted >= 0)
    traces = [
        go.Bar(
            x=(_BINS[1:] + _BINS[:-1]) / 2,
            y=np.histogram(fit.probability[part].clip(0, 1), _BINS)[0],
            name=name,
            marker_color=shade,
            hoverinfo="y+name",
        )
        for name, part, shade in [
            ("Called", called, None),
            ("No call", guessed & ~called, NO_CLASS),
        ]
    ]
    layout = {"barmode": "stack", "xaxis_title": "Probability", "yaxis_title": "Records"}
    return go.Figure(traces, layout)


def certainty(view: Snapshot) -> go.Figure:
    """Plot confidence against credibility for a sample of the calls, without an audit's records."""
    fit, at = view.model.fit, view.model.positions
    rows = np.random.default_rng(0).permutation(np.flatnonzero(view.calls[at] != ""))[:_MOST_POINTS]
    rows = rows[[record not in view.blind for record in view.records.ids[at[rows]]]]
    traces = [
        go.Scattergl(
            x=fit.credibility[part],
            y=fit.confidence[part],
            mode="markers",
            name=name,
            marker={
                "symbol": symbol,
                "color": [colour(view.state, c) for c in view.calls[at[part]]],
            },
            hovertext=[in_chart(record) for record in view.records.ids[at[part]]],
        )
        for name, part, symbol in [
            ("In set B", rows[fit.in_set_b[rows]], "circle-open"),
            ("Outside set B", rows[~fit.in_set_b[rows]], "circle"),
        ]
    ]
    return go.Figure(traces, {"xaxis_title": "Credibility", "yaxis_title": "Confidence"})
