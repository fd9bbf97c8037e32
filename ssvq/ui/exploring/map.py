"""The map on the page, and the records that a click or a lasso picks on it.

It is a component of our own, because Streamlit makes a chart anew whenever its colours change,
which would lose the zoom, the filter and the selection at every retrain.
"""

from __future__ import annotations

from base64 import b64encode
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike

from ssvq.figures.colours import NO_CLASS
from ssvq.figures.map import members_by_size, name_place
from ssvq.project.exploring import name_of, standing, taxon_of
from ssvq.ui import components
from ssvq.ui.panel.names import SOURCES
from ssvq.ui.shell import endpoints, session
from ssvq.ui.widgets import text

if TYPE_CHECKING:
    from ssvq.curation.evidence.map import MapView
    from ssvq.curation.snapshot import Snapshot

_NAMED = 300
"""The most names that are offered a place on the map. Zooming in makes room for more of them."""


def _packed(values: ArrayLike, kind: str) -> str:
    return b64encode(np.asarray(values).astype(kind).tobytes()).decode()


def select_on(view: Snapshot, shown: MapView, by: str) -> list[str]:
    """Draw the map, coloured by one of its choices, and return the IDs that are picked on it."""
    colouring = shown.colouring(by)
    members, series = members_by_size(colouring.values), np.zeros(len(shown.positions), int)
    entries: list[dict[str, Any]] = [{"name": f"({colouring.blank})", "colour": NO_CLASS}]
    for number, (name, own) in enumerate(members.items(), 1):
        series[own] = number
        entries.append({"name": name, "colour": colouring.colours[name]})
        if number <= _NAMED and not colouring.scale and not shown.alone[own].all():
            entries[-1]["at"] = name_place(shown.points[own[~shown.alone[own]]])

    def describe(position: str) -> list[str]:
        record = view.records.items[int(position)]
        label, source = standing(view, record.id)
        value = record.extra.get(by.partition(": ")[2], "")
        lines = [name_of(record), taxon_of(record), value, f"{label} ({SOURCES[source]})".strip()]
        return list(dict.fromkeys(filter(None, [record.id, *lines])))

    # Positions mean other records once any are removed, and then the comparison changes too.
    stamp, key = f"{session.key()} {view.settings.comparison}", f"map {session.key()}"
    ends = [f"{end:,.0f}" if abs(end) >= 1000 else f"{end:.3g}" for end in colouring.scale or ()]
    data = {
        "stamp": stamp,
        "by": by,
        "points": _packed(shown.points * 32_000, "<i2"),
        "positions": _packed(shown.positions, "<i4"),
        "series": _packed(series, "<i4"),
        "roles": _packed(shown.roles(), "u1"),
        "alone": _packed(shown.alone, "u1"),
        "entries": entries,
        "scale": {"ends": ends, "colours": list(colouring.colours.values())} if ends else None,
        "setB": text.SET_B,
        "describe": endpoints.offer("map point", describe),
    }
    components.mount("map", key, data, picked=lambda: None)
    picked = st.session_state.get(components.widget_key(key), {}).get("picked")
    if not picked or picked["stamp"] != stamp:
        return []
    positions = shown.positions[np.isin(shown.positions, picked["positions"])]
    return [view.records.items[at].id for at in positions]
