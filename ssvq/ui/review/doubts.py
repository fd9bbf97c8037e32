"""The labels that deserve a second look."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

from ssvq.ui.review import proposal_buttons
from ssvq.ui.shell import session
from ssvq.ui.widgets import records
from ssvq.ui.widgets.text import counted

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot

_SUSPECT = 0.5


def doubts(view: Snapshot) -> None:
    """Draw the suspect labels, the twins that differ, and the classes that get confused."""
    st.subheader("Suspect labels")
    project = session.project()
    table = project.suspects(view)
    st.caption(
        "Labels and unverified names, ranked by how much the other names disagree. "
        f"Above {_SUSPECT} deserves a look: {(table['suspicion'] > _SUSPECT).sum():,} of "
        f"{counted(len(table), 'name')}."
    )
    ticked = records.pick("suspects", lambda: table)
    others = ticked[ticked["others_say"] != ticked["label"]]
    buttons = proposal_buttons(view, dict(zip(others["id"], others["others_say"], strict=True)))
    records.decide(view, ticked["id"].tolist(), "suspects", buttons)
    with st.container():
        if twins := [record for group in project.twins() for record in group]:
            st.subheader("One sequence, different labels")
            records.pick_and_decide(view, "twins", lambda: records.rows(view, twins))
    st.subheader("Classes that get confused")
    if len(pairs := project.confusions(view)):
        st.caption(
            "Mistaken: labels of one that, held out, are predicted as the other. "
            "Between: unlabelled records for which neither can be ruled out."
        )
        records.show(pairs, key="confusions", height=320)
    else:
        st.caption("None so far.")
