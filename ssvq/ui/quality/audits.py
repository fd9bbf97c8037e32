"""The Quality page's measures of error: audits, held-out labels, and each class's tests."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from ssvq.project import Project
from ssvq.project.auditing import (
    LEVEL,
    USUAL_SIZE,
    AuditReport,
    coverage,
    coverage_words,
    last_finished,
)
from ssvq.ui.shell import session
from ssvq.ui.widgets import feedback, records
from ssvq.ui.widgets.text import counted

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot


def error_rate(project: Project, view: Snapshot) -> None:
    """Show the audits, the comparison with best hit, and how well each class is tested."""
    reports = project.audits(view)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Audit")
        st.caption(
            "You label a random sample of the predictions without seeing them. Only that measures "
            "the error rate. With no mistake in 60, it is below 6%."
        )
        if last := last_finished(view):
            _result(view, last)
        _controls(view)
    with right:
        _against_best_hit(project, view)
    if any(each is not last for each in reports):
        st.subheader("Every audit")
        records.show(pd.DataFrame([_row(each) for each in reversed(reports)]), key="audits")
    st.subheader("How well each class is tested")
    st.caption("A label that is held out is predicted from the others.")
    records.show(_class_rows(project.class_tests(view)), key="class tests")


def _result(view: Snapshot, report: AuditReport) -> None:
    row = st.container(horizontal=True)
    row.metric("Wrong", f"{report.wrong} of {report.answered}", width=130)
    kind = "by class size," if report.strata else "exact"
    row.metric(f"Error rate, {kind} {LEVEL:.0%} interval", _interval(report), width="content")
    undecided = f" {report.undecided} undecided widen the interval." if report.undecided else ""
    st.caption(
        f"Drawn from {report.population:,} predictions at step {report.revision}.{undecided}"
    )
    (st.caption if coverage(view, report).holds else st.warning)(coverage_words(view, report))


def _controls(view: Snapshot) -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    if left := len(view.audit_pending):
        go = row.button(f"Continue the audit ({left} to go)", type="primary")
        done = "Cancelled the audit. Its answers stay as labels."
        cancel = session.acting(lambda project: project.cancel_audit(), done, at="audit")
        row.button("Cancel the audit", on_click=cancel)
    else:
        size = row.number_input(
            "Records to audit",
            1,
            1000,
            USUAL_SIZE,
            key="audit size",
            persist_state="session",
            width=160,
        )
        by_class = row.checkbox(
            "Equally from each class",
            key="audit by class",
            persist_state="session",
            help="This tests small classes too. The interval for the whole is then wider.",
        )
        go = row.button("Start an audit", type="primary") and session.act(
            lambda project: project.start_audit(size, by_class=by_class, train=False),
            lambda ids: f"Drew an audit of {counted(len(ids), 'record')}.",
            at="audit",
        )
    feedback.error_at("audit")
    if go:
        where = {"project": session.key() or "", "view": "Audit"}
        st.switch_page("pages/label.py", query_params=where)


def _against_best_hit(project: Project, view: Snapshot) -> None:
    st.subheader("Against best hit")
    tested, ours, theirs = project.cross_validation(view)
    if not tested:
        st.info("This needs a class with two labels or more. Keep labelling.")
        return
    st.caption(
        f"Each of {counted(tested, 'label')} is predicted from the others. The queue asks "
        "about hard records, so this compares the two methods and is no error rate."
    )
    row = st.container(horizontal=True)
    row.metric("The model gets wrong", f"{ours:,} of {tested:,}", width="content")
    row.metric("Copying the best hit gets wrong", f"{theirs:,} of {tested:,}", width="content")


def _interval(report: AuditReport) -> str:
    low, high = report.interval
    return f"{low:.1%} to {high:.1%}"


def _row(report: AuditReport) -> dict[str, object]:
    done = report.finished and not report.cancelled
    return {
        "audit": report.number,
        "time": report.time,
        "drawn": f"{report.size} of {report.population:,}" + ", by class" * bool(report.strata),
        "state": "finished" if done else "cancelled" if report.cancelled else "under way",
        "wrong": f"{report.wrong} of {report.answered}",
        "error rate": _interval(report) if done else "",
    }


def _class_rows(tests: pd.DataFrame) -> pd.DataFrame:
    def out_of(part: str, whole: str) -> list[str]:
        pairs = zip(tests[part], tests[whole], strict=True)
        return [f"{some:,} of {all_:,}" if all_ else "" for some, all_ in pairs]

    return pd.DataFrame(
        {
            "class": tests["class"],
            "warning": tests["barely_tested"].map({True: "barely tested", False: ""}),
            "labels": tests["labels"],
            "predicted or accepted": tests["predicted"] + tests["accepted"],
            "missed when held out": out_of("held_out_wrong", "held_out"),
            "wrong in audits": out_of("audited_wrong", "audited"),
        }
    )
