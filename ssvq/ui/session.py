"""One browser tab: which project it shows, who is curating, and how it stores a decision.

Only what may be lost on a reload is kept in `st.session_state`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import streamlit as st

from ssvq.core import SsvqError, tidy
from ssvq.project import Project
from ssvq.project.base import login_name
from ssvq.project.folders import Library
from ssvq.ui.text import literal, problem

_open = lru_cache(maxsize=4)(Project.open)


def key() -> str | None:
    """The project in the URL. Streamlit drops it between pages, so it is put back."""
    chosen = st.query_params.get("project") or st.session_state.get("project")
    if chosen and "project" not in st.query_params:
        st.query_params["project"] = chosen
    st.session_state["project"] = chosen
    return chosen


def choose(project_key: str | None) -> None:
    st.session_state["project"] = project_key
    st.query_params.from_dict({"project": project_key} if project_key else {})


def folder() -> Path:
    return Library().folder(key() or "")


def project() -> Project:
    return _open(folder()).as_curator(curator())


def signed_in() -> str:
    """The name that a login proxy vouches for."""
    return str(st.user.get("name") or "")


def curator() -> str:
    typed = st.session_state.get("curator", unquote(st.context.cookies.get("ssvq_curator", "")))
    return signed_in() or tidy(typed) or login_name()


@dataclass
class Desk:
    """Streamlit may abandon a callback wherever it touches `st.session_state`. What must be
    noted after a decision is stored therefore lives in this plain object."""

    changes: int = 0
    problem: str = ""
    news: str = ""


def desk() -> Desk:
    return st.session_state.setdefault("desk", Desk())


def version() -> tuple[str | None, int]:
    """Changes whenever this tab changes something, so that selections can be dropped."""
    return key(), desk().changes


def drop_selections() -> None:
    desk().changes += 1


def act(change: Callable[[Project], Any], done: str = "") -> bool:
    """Make a change. A refusal is shown at the top of the page.

    Call it from a button, or when a box holds a value; never from `on_change`. A status poll can
    deliver the new value first, in a run that is then abandoned.
    """
    mine = desk()
    try:
        change(project())
    except SsvqError as error:
        mine.problem = str(error)
        return False
    mine.changes, mine.news = mine.changes + 1, done
    return True


def acting(change: Callable[[Project], Any], done: str) -> Callable[[], None]:
    """`act`, for a button's `on_click`."""

    def callback() -> None:
        act(change, done)

    return callback


def show_messages() -> None:
    """Always takes up one slot, so that the elements below keep their places."""
    slot, mine = st.empty(), desk()
    if mine.problem:
        slot.error(problem(mine.problem))
    if mine.news:
        st.toast(literal(mine.news))
    mine.problem = mine.news = ""
