"""The Quality page's advice, progress and bulk acceptance."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

from ssvq.core import levels
from ssvq.project import Project
from ssvq.project.auditing import (
    USUAL_PROBABILITY,
    Tally,
    coverage,
    last_finished,
    result_words,
    tally,
)
from ssvq.ui.quality import charts
from ssvq.ui.widgets import feedback, records, text
from ssvq.ui.widgets.text import counted, tag

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot


def advice(project: Project, view: Snapshot) -> None:
    """Show what to do next, and why."""
    given = project.advice(view)
    reasons = tag("div", " ".join(given.reasons)) if given.reasons else ""
    kind = "div.advice.may-stop" if given.may_stop else "div.advice"
    st.html(tag(kind, tag("b", given.headline), reasons, role="status"))


def progress(project: Project, view: Snapshot) -> None:
    """Show where the records stand, and how that has changed."""
    counts = tally(view)
    figures = {
        "Labelled by people": (counts.labelled.total(), None),
        "Accepted": (counts.accepted.total(), None),
        "Predicted": (counts.predicted.total(), None),
        "No label": (counts.unlabelled.total(), None),
        "In set B": (counts.in_set_b, text.SET_B),
    }
    row = st.container(horizontal=True)
    for name, (count, meaning) in figures.items():
        row.metric(name, f"{count:,}", help=meaning)
    if reasons := [f"{n:,}: {reason.words}" for reason, n in counts.unlabelled.most_common()]:
        st.caption(f"Why there is no label. {' · '.join(reasons)}.")
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Progress over rounds")
        charts.draw(charts.progress(project.rounds()))
        st.subheader("How sure the model is", help=text.PROBABILITY)
        charts.draw(charts.probabilities(view))
        st.subheader("Confidence against credibility", help=f"{text.CONFIDENCE} {text.CREDIBILITY}")
        charts.draw(charts.certainty(view))
    with right:
        _class_sizes(view, counts)


def _class_sizes(view: Snapshot, counts: Tally) -> None:
    st.subheader("Class sizes")
    deepest = max((len(levels.split(n, view.state.levels)) for n in view.state.sizes), default=1)
    depth = deepest
    if deepest > 1:
        depth = st.select_slider(
            "Level", range(1, deepest + 1), deepest, key=f"size level {deepest}"
        )
    st.caption(
        f"Solid: labelled by people. Pale: predicted or accepted. At most {charts.LARGEST_CLASSES}."
    )
    charts.draw(*charts.class_sizes(view, counts, depth))


def accept(project: Project, view: Snapshot) -> None:
    """Offer the probable predictions for acceptance, and the contradicted ones for release."""
    _release(project, view)
    st.caption(
        "Accepted predictions stop changing. They never replace a person's label, the model never "
        "learns from them, and one undo takes them all back."
    )
    least = st.slider(
        "Probability at least",
        0.5,
        1.0,
        USUAL_PROBABILITY,
        help=text.PROBABILITY,
        key="accept probability",
        persist_state="session",
        width=420,
    )
    table = project.acceptable(least, view)
    if thin := tally(view).barely_tested():
        st.caption(
            f"Left out: {counted(len(thin), 'barely tested class', 'barely tested classes')}, "
            "listed under Error rate. Label a few more of their records first."
        )
    if table.empty:
        st.info("There is nothing to accept at that probability. More labels would help.")
        return
    wrong = (1 - table["probability"]).sum()
    st.markdown(
        f"The model expects **{wrong:,.1f}** of these {len(table):,} to be wrong "
        f"({wrong / len(table):.1%}). {_audit_words(view)}"
    )
    # The button holds the very rows of this preview, whatever model arrives before the click.
    preview, seen = dict(zip(table["id"], table["label"], strict=True)), view.state.revision
    feedback.button(
        f"Accept {counted(len(table), 'prediction')}",
        "accept in bulk",
        lambda project: project.accept(preview, seen=seen),
        type="primary",
    )
    records.show(table, key="acceptable")


def _audit_words(view: Snapshot) -> str:
    if (last := last_finished(view)) and coverage(view, last).holds:
        return f"The last audit, of all predictions, found {result_words(last)}."
    return "No audit of the present predictions has checked that."


def _release(project: Project, view: Snapshot) -> None:
    disputed = project.contradicted(view)
    if len(disputed):
        st.subheader("Accepted, and now contradicted")
        st.caption("Released records are predicted afresh. Tick one to see its evidence.")
        feedback.button(
            f"Release {counted(len(disputed), 'contradicted label')}",
            "release contradicted",
            lambda project: project.release(disputed["id"]),
        )
        records.pick_and_decide(view, "contradicted", lambda: disputed)
    if accepted := tally(view).accepted.total():
        feedback.button(
            f"Release all {counted(accepted, 'accepted label')}",
            "release all",
            lambda project: project.release(view.state.labels),
        )
        st.divider()
