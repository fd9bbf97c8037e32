"""The evidence about one record. Every page that opens a record draws this panel."""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING

import streamlit as st

from ssvq.core.profiles import PROFILED_KINDS
from ssvq.ui.panel import aligned, hits, references
from ssvq.ui.panel.cards import candidate_cards, record_card
from ssvq.ui.shell import session
from ssvq.ui.widgets.text import tag

if TYPE_CHECKING:
    from ssvq.curation.evidence.found import Evidence
    from ssvq.curation.snapshot import Snapshot
    from ssvq.project import Project

__all__ = ["below", "record_card", "show"]

QUICK_CELLS = 50_000_000
"""Alignments up to this total size take some 20 ms. More than that wait until they are opened."""


def show(project: Project, view: Snapshot, found: Evidence | str, key: str) -> None:
    """Draw the whole panel for a record's evidence, or for its ID."""
    if isinstance(found, str):
        found = project.evidence(found, view)
    st.html(record_card(view, found))
    below(project, view, found, key, named=True)


def below(
    project: Project, view: Snapshot, found: Evidence, key: str, *, named: bool = False
) -> None:
    """Draw all that comes under the record's card.

    `key` stays the same from record to record, so that what was opened stays open. Without
    `named`, the caller has put each candidate's name on a button above its card.
    """
    if found.blind:
        references.show(project, view, found.record, key)
    else:
        st.html(candidate_cards(view, found, named=named))
        _hits_and_columns(view, found, key)
    whole = st.expander("Sequence and full alignments", key=f"details {key}", on_change="rerun")
    if whole.open:
        whole.html(aligned.pairs(view, found))


def _hits_and_columns(view: Snapshot, found: Evidence, key: str) -> None:
    members = [hit for each in found.candidates for hit in each.members]
    costs = accumulate(hit.cells for hit in found.hits + members)
    quick = sum(cost <= QUICK_CELLS for cost in costs)
    if quick == len(found.hits + members):
        place = st.container()
    else:
        words = "All the nearest records, their tree, and the record above each class"
        place = st.expander(words, key=f"hits {key}", on_change="rerun")
        if not place.open:
            st.html(tag("div", hits.listing(view, found.hits[: max(1, quick)])))
            return
    place.html(tag("div", hits.with_tree(view, found), aligned.under_classes(view, found)))
    if found.in_project and view.settings.kind in PROFILED_KINDS and len(found.stack.blocks) > 1:
        place.page_link(
            "pages/residues.py",
            label="Residues that tell the candidates apart, in all their members",
            icon=":material/sort_by_alpha:",
            query_params={"project": session.key() or "", "record": found.record.id},
        )
