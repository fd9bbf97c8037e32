"""Telling the curator what came of a click: what was stored, or why nothing was."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import streamlit as st

from ssvq.project import Project
from ssvq.ui.shell import session
from ssvq.ui.shell.session import Change, Done
from ssvq.ui.widgets.text import tag

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot


def bar(view: Snapshot) -> None:
    """Draw the line at the foot of the window.

    It holds a refusal too, which the style sheet hides if a control shows the same one.
    """
    outcome = session.tab().outcome
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="outcome"):
        kind = "div.outcome.failed" if outcome.failed else "div.outcome"
        st.html(tag(kind, outcome.words, role="status", title=outcome.words))
        if outcome.step and outcome.step <= view.state.revision:
            _take_back(view, outcome.step)


def _take_back(view: Snapshot, number: int) -> None:
    """Draw Undo for a step; or Redo, if the step was itself an undo."""
    step = view.state.log[number - 1]
    if step.verb == "undo":
        word, method, target = "Redo", Project.redo, step.undoes
    else:
        word, method, target = "Undo", Project.undo, step.details.get("step", number)
    # This line is all that the curator has seen, so a later step on the same records must warn.
    change = session.acting(lambda project: method(project, target, seen=number))
    st.button(word, f"take back {number}", on_click=change, type="tertiary")


def refusal(key: str) -> str:
    """Return why the last change was refused, if the control with this key asked for it."""
    outcome = session.tab().outcome
    return outcome.words if outcome.failed and outcome.at == key else ""


def error_at(key: str) -> None:
    """Show here a refusal of what the control with this key asked for."""
    slot = st.empty()  # always there, so that the elements below keep their places
    if words := refusal(key):
        slot.html(tag("div.problem.refusal", words, role="alert"))


def button(text: str, key: str, change: Change, done: Done = "", **options: Any) -> None:
    """Draw a button that makes a change, with any refusal beside it."""
    st.button(text, key, on_click=session.acting(change, done, at=key), **options)
    error_at(key)
