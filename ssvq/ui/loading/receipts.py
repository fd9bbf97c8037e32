"""Showing what an import did, and what it did to the model's labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from ssvq.core.receipt import Receipt
from ssvq.project import Project
from ssvq.ui.widgets import records
from ssvq.ui.widgets.text import Html, counted, tag

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot

_EARLIER = 20


def show(project: Project) -> None:
    """Show the newest receipt, with what was lost or guessed first; and the earlier ones."""
    *earlier, last = project.receipts()
    receipt = last.receipt
    st.subheader("Receipt")
    st.html(tag("div", tag("b", receipt.stored), _listed(receipt.warnings, "ul.receipt.lost")))
    with st.container():
        _classes(receipt)
    st.html(_listed(receipt.facts))
    with st.container():
        if earlier:
            with st.expander("Earlier receipts", key="earlier receipts"):
                for each in reversed(earlier[-_EARLIER:]):
                    st.html(tag("div", tag("b", each.time), _listed(each.lines)))


def changes(view: Snapshot) -> None:
    """List the records whose label the last addition or change of settings has changed."""
    if not (view.compared and view.model.changes):
        return
    table = pd.DataFrame(view.model.changes, columns=["id", "before", "after"])
    table = table[~table["id"].isin(view.blind)]
    gained, lost = ((table[side] == "").sum() for side in ("before", "after"))
    st.subheader(f"{counted(len(table), 'label')} changed")
    st.caption(
        f"When sequences were last added, or the settings changed: {counted(gained, 'call')} "
        f"gained, {lost:,} lost, and {len(table) - gained - lost:,} moved to another class."
    )
    records.show(
        table.replace({"before": {"": "no call"}, "after": {"": "no call"}}), key="changes"
    )


def _classes(receipt: Receipt) -> None:
    if receipt.classes:
        st.caption(f"Found {counted(len(receipt.classes), 'class', 'classes')}")
        table = pd.DataFrame(receipt.classes.items(), columns=["class", "records"])
        records.show(table, key="classes found", height=200)


def _listed(lines: list[str], kind: str = "ul.receipt") -> Html:
    return tag(kind, *(tag("li", line) for line in lines)) if lines else Html()
