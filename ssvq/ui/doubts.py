"""The labels that deserve a second look."""

import streamlit as st

from ssvq.curation.quality import checks, suspects
from ssvq.curation.snapshot import Snapshot
from ssvq.ui import records


def doubts(view: Snapshot) -> None:
    st.subheader("Suspect labels")
    st.caption("People's labels, ranked by how much the rest disagree. Above 0.5 deserves a look.")
    records.pick_and_decide(view, "suspects", lambda: suspects.suspects(view))
    if twins := suspects.split_twins(view):
        st.subheader("One sequence, different labels")
        records.pick_and_decide(view, "twins", lambda: records.rows(view, twins))
    st.subheader("Classes that get confused")
    if len(pairs := checks.confusions(view)):
        st.caption(
            "Mistaken: labels of one that, held out, are predicted as the other. "
            "Between: unlabelled records for which neither can be ruled out."
        )
        records.show(pairs, height=min(38 + 35 * len(pairs), 320))
    else:
        st.caption("None so far.")
