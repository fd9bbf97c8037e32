"""Telling the curator what came of a click: what was stored, or why nothing was."""

from typing import Any

import streamlit as st

from ssvq.ui import session
from ssvq.ui.session import Change, Done
from ssvq.ui.text import tag


def bar(revision: int) -> None:
    """Draw the line at the foot of the window. `revision` is the project's newest step.

    It holds a refusal too, which the style sheet hides if a control shows the same one.
    """
    outcome = session.tab().outcome
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="outcome"):
        kind = "div.outcome.failed" if outcome.failed else "div.outcome"
        st.html(tag(kind, outcome.words, role="status", title=outcome.words))
        if step := outcome.step:
            undo = session.acting(lambda project: project.undo(step))
            st.button("Undo", f"undo step {step}", on_click=undo, type="tertiary")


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
