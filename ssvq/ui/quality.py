"""The parts of the Quality page."""

import streamlit as st

from ssvq.core import PEOPLE
from ssvq.curation.quality import audit, checks
from ssvq.curation.snapshot import Snapshot
from ssvq.project import Project
from ssvq.ui import charts, records, session, text
from ssvq.ui.text import counted


def progress(project: Project, view: Snapshot) -> None:
    table = records.blind_overview(view)
    sources = table["source"].value_counts()
    figures = {
        "Labelled by people": table["source"].isin(PEOPLE).sum(),
        "Accepted": sources.get("accepted", 0),
        "Predicted": sources.get("predicted", 0) + sources.get("in audit", 0),
        "No label": sources.get("none", 0),
        "In set B": table["in_set_b"].sum(),
    }
    for column, (name, count) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(name, f"{count:,}")
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Progress over rounds")
        charts.draw(charts.progress(project.rounds()))
        st.subheader("Confidence against credibility")
        st.caption(f"{text.CONFIDENCE} {text.CREDIBILITY} {text.SET_B}")
        charts.draw(charts.certainty(view, table))
    with right:
        st.subheader("Class sizes")
        st.caption("Solid: labelled by people. Pale: predicted or accepted.")
        charts.draw(*charts.class_sizes(view, table))


def error_rate(view: Snapshot) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        _audit(view)
    with right:
        st.subheader("Against best hit")
        tested, ours, theirs = checks.cross_validation(view)
        if not tested:
            st.info("This needs a class with two labels or more. Keep labelling.")
            return
        st.caption(
            f"Each of {counted(tested, 'label')} is predicted from the others. The queue asks "
            "about hard records, so this compares the two methods and is no error rate."
        )
        row = st.container(horizontal=True)
        row.metric("The model gets wrong", f"{ours:,} of {tested:,}")
        row.metric("Copying the best hit gets wrong", f"{theirs:,} of {tested:,}")


def _audit(view: Snapshot) -> None:
    st.subheader("Audit")
    st.caption(
        "You label a random sample of the predictions without seeing them. Only that gives an "
        "honest error rate. With no mistake in 60, it is below 6%."
    )
    if (report := audit.report(view)) and report.answered:
        low, high = report.interval
        row = st.container(horizontal=True)
        row.metric("Wrong", f"{report.wrong} of {report.answered}")
        row.metric(f"Error rate, exact {audit.LEVEL:.0%} interval", f"{low:.1%} to {high:.1%}")
        undecided = f" {report.undecided} undecided widen the interval." if report.undecided else ""
        st.caption(
            f"For the {report.population:,} predictions as they stood at step {report.revision}."
            + undecided
        )
        if not report.current:
            st.warning("The records or settings have changed since. Run another audit.")
    row = st.container(horizontal=True, vertical_alignment="bottom")
    if left := len(view.audit_pending):
        go = row.button(f"Continue the audit ({left} to go)", type="primary")
    else:
        size = row.number_input("Records to audit", 1, 1000, 60, width=160)
        go = row.button("Start an audit", type="primary")
        if go and not session.act(lambda project: project.start_audit(size)):
            st.rerun()
    if go:
        st.switch_page(
            "pages/label.py", query_params={"project": session.key() or "", "view": "Audit"}
        )


def accept(view: Snapshot) -> None:
    st.caption(
        "Accepted predictions stop changing. They never replace a person's label, the model never "
        f"learns from them, and one undo takes them all back. {text.CONFIDENCE} {text.CREDIBILITY}"
    )
    row = st.container(horizontal=True, gap="large")
    confidence = row.slider("Confidence at least", 0.0, 1.0, 0.9)
    credibility = row.slider("Credibility at least", 0.0, 1.0, 0.2)
    table = checks.confident(view, confidence, credibility)
    if table.empty:
        st.info("No prediction reaches both. Confidence rises with the number of labels.")
        return
    # The callback holds the very rows of this preview, whatever model arrives before the click.
    preview, many = (
        dict(zip(table["id"], table["label"], strict=True)),
        counted(len(table), "prediction"),
    )
    st.button(
        f"Accept {many}",
        type="primary",
        on_click=session.acting(lambda project: project.accept(preview), f"Accepted {many}."),
    )
    columns = ["id", "label", "confidence", "credibility", "description"]
    records.show(table[columns].sort_values(["credibility", "confidence"]))
