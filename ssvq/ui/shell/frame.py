"""What every page begins with: the style, the project's state, and its background work."""

from __future__ import annotations

import time
from collections.abc import Hashable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from ssvq.core import ProjectError
from ssvq.core.progress import duration
from ssvq.jobs import MAP, TRAIN, Job
from ssvq.project import Project
from ssvq.ui import components
from ssvq.ui.shell import background, projects, session
from ssvq.ui.shell.server import JOBS
from ssvq.ui.widgets import feedback
from ssvq.ui.widgets.text import counted, literal

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot

_QUIET_SECONDS = 3
"""A shorter retrain shows no progress bar."""
_EAGER_MAP_RECORDS = 20_000
"""A larger map waits to be asked for, as it would slow retraining down for minutes."""


@cache
def _style() -> str:
    sheets = sorted(Path(__file__).parents[1].rglob("*.css"))
    return f"<style>{''.join(sheet.read_text('utf-8') for sheet in sheets)}</style>"


@cache
def _keys() -> str:
    return f"<script>{components.script('keys')}</script>"


def begin_any() -> tuple[Project, Snapshot] | None:
    """Begin a page. Return its project and a snapshot of it, if one is open."""
    st.html(_style())
    st.html(_keys(), unsafe_allow_javascript=True)
    opened, tab = None, session.tab()
    try:
        if session.key():
            project = session.project()
            opened = project, project.snapshot()
    except ProjectError as error:
        session.choose(None)
        st.error(literal(str(error)))
    if opened:
        tab.redraw_after = _model_stamp(opened[1]) if opened[1].stale else None
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="strip"):
            background.follow("status", partial(_status, project, tab))
            _curator()
        feedback.bar(opened[1])
    return opened


def begin(purpose: str) -> tuple[Project, Snapshot]:
    """Begin a page that needs a project. Without one, say `purpose` and offer the projects."""
    if opened := begin_any():
        return opened
    st.info(f"{purpose} First open a project, or load some sequences.")
    st.page_link("pages/load.py", label="Load sequences or a sample", icon=":material/upload:")
    projects.listing(then=None)
    st.stop()


def need_model(view: Snapshot) -> None:
    """End the page here, with a note on the wait, if there is no model yet."""
    if view.result is None:
        st.info(
            f"{view.plan.words} That takes {duration(view.plan.seconds)} on a laptop, once. "
            "This page then fills in. If you cancel or close it, the work so far is kept."
        )
        st.stop()


def need_classes(view: Snapshot, purpose: str) -> None:
    """End the page here, saying `purpose`, if the model knows no class yet."""
    need_model(view)
    if not any(view.names):
        st.info(f"{purpose} There are no classes yet, so label a few records first.")
        st.page_link("pages/label.py", label="Go to Label", icon=":material/label:")
        st.stop()


def hold_still() -> None:
    """Keep this page as it is. Otherwise one drawn from an old model is redrawn for the next."""
    session.tab().redraw_after = None


def follow_model(view: Snapshot) -> None:
    """Redraw this page for the next model, even if decisions made elsewhere bring that about."""
    session.tab().redraw_after = _model_stamp(view)


def _model_stamp(view: Snapshot) -> Hashable:
    return (view.result.revision, view.result.fingerprint) if view.result else (0, "")


def _status(project: Project, tab: session.TabState, action: str) -> background.Report:
    """Start whatever work is due, and report on it and on the project."""
    background.obey(project.folder, TRAIN, action)
    try:
        view = project.snapshot()
    except ProjectError as error:
        return {"facts": [str(error)]}
    inputs = view.state.revision, view.settings.fingerprint
    job = JOBS.ensure(project.folder, TRAIN, inputs) if view.stale else None
    if not job and len(view.records.items) <= _EAGER_MAP_RECORDS and project.layout() is None:
        JOBS.ensure(project.folder, MAP, view.settings.comparison)
    counts = (
        f"{counted(len(view.records.items), 'record')} · "
        f"{counted(len(view.state.labels), 'label')} in "
        f"{counted(len(view.state.sizes), 'class', 'classes')}"
    )
    return {
        "facts": [view.settings.name, counts, _model_words(view)],
        "job": background.describe(job) if job and not _quick(job, view) else None,
        "redraw": tab.redraw_after not in (None, _model_stamp(view)),
    }


def _quick(job: Job, view: Snapshot) -> bool:
    young = time.monotonic() - job.began < _QUIET_SECONDS
    return job.state == "finished" or (job.state == "running" and young and view.compared)


def _model_words(view: Snapshot) -> str:
    if view.result is None:
        return "No model yet"
    model = f"Model of step {view.result.revision}"
    if not view.compared:
        return f"{model} has yet to see the new records or settings"
    if view.unseen:
        return f"{model} has yet to see {counted(view.unseen, 'decision')}"
    return f"{model} is up to date"


def _curator() -> None:
    name = session.curator()
    with st.popover(literal(name) or "Your name", icon=":material/person:", type="tertiary"):
        st.text_input(
            "Your name, stored with each decision",
            name,
            key="curator",
            disabled=bool(session.signed_in()),
            persist_state="session",
        )
