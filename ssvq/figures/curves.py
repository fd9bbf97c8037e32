"""A simulation's learning curves as a chart."""

import pandas as pd
import plotly.graph_objects as go


def learning_curves(table: pd.DataFrame) -> go.Figure:
    """Draw each method's error against the number of labels."""
    lines = [
        go.Scatter(x=rows["labels"], y=rows["error"], name=method, mode="lines+markers")
        for method, rows in table.groupby("method", sort=False)
    ]
    return go.Figure(lines).update_layout(
        template="plotly_white",
        xaxis={"title": "Labels given"},
        yaxis={"title": "Error over all records", "tickformat": ".0%", "rangemode": "tozero"},
    )
