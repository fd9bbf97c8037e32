"""One browser tab: which project it shows, who is curating, and how it stores a decision.

Only what may be lost on a reload is kept in `st.session_state`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote
from uuid import uuid4

import streamlit as st

from ssvq.core import SsvqError, tidy
from ssvq.project import Project
from ssvq.project.base import login_name
from ssvq.project.deciding import summary
from ssvq.project.folders import Library

if TYPE_CHECKING:
    from ssvq.store.log import Action

Change = Callable[[Project], Any]
"""Changes a project, and returns what the project's method returned."""
Done = str | Callable[[Any], str]
"""What to say of a change that is no step; or a function that words any change's result."""

_open = lru_cache(maxsize=4)(Project.open)


class Outcome(NamedTuple):
    """What came of this tab's last attempt to change something."""

    words: str = ""
    failed: bool = False
    at: str = ""
    """The key of the control that caused it."""
    step: int | None = None
    """The step that was stored, which Undo would take back."""


@dataclass
class TabState:
    """What this tab remembers between runs.

    Streamlit may abandon a callback wherever it touches `st.session_state`. What must be noted
    after a decision is stored therefore lives in this plain object.
    """

    id: str = field(default_factory=lambda: uuid4().hex)
    page: tuple[str | None, str] = (None, "")
    """The project and the page that were last shown."""
    folder: Path | None = None
    """The project's folder, which is looked up once in each run of a page."""
    changes: int = 0
    outcome: Outcome = field(default_factory=Outcome)
    steps: set[tuple[Path, int]] = field(default_factory=set)
    """The steps that this tab stored, each with its project's folder."""
    answered: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each class picker, the last request that was dealt with, and what came of it."""
    redraw_after: Hashable = None
    """The model that the page was drawn from, if the page is to be redrawn for the next one."""
    _drawn: Counter[str] = field(default_factory=Counter)

    def numbered(self, name: str) -> str:
        """Return a key made of `name` and how often this run of the page has asked for it."""
        self._drawn[name] += 1
        return f"{name} {self._drawn[name]}"


def tab() -> TabState:
    """Return this tab's state."""
    if "tab state" not in st.session_state:
        st.session_state["tab state"] = TabState()
    return st.session_state["tab state"]


def arrive(page: str) -> None:
    """Note the page being shown. A refusal ends with its page, and news with its project."""
    mine, here = tab(), (key(), page)
    if here[0] != mine.page[0] or (here != mine.page and mine.outcome.failed):
        mine.outcome = Outcome()
    mine.page, mine.folder, mine._drawn = here, None, Counter()


def key() -> str | None:
    """Return the project in the URL. Streamlit drops it between pages, so it is put back."""
    chosen = st.query_params.get("project") or st.session_state.get("project")
    if chosen and "project" not in st.query_params:
        st.query_params["project"] = chosen
    st.session_state["project"] = chosen
    return chosen


def choose(project_key: str | None) -> None:
    """Make a project this tab's, or none."""
    st.session_state["project"] = project_key
    st.query_params.from_dict({"project": project_key} if project_key else {})


def project() -> Project:
    """Return this tab's project, which signs decisions with the curator's name."""
    mine, chosen = tab(), key() or ""
    if mine.folder is None or mine.folder.name != chosen:
        mine.folder = Library().folder(chosen)
    return _open(mine.folder).as_curator(curator())


def signed_in() -> str:
    """Return the name that a login proxy vouches for, if any."""
    # The proxy sends UTF-8, and the web server reads every header as Latin-1.
    return str(st.user.get("name") or "").encode("latin-1", "replace").decode(errors="replace")


def curator() -> str:
    """Return the name to store with decisions."""
    typed = st.session_state.get("curator", unquote(st.context.cookies.get("ssvq_curator", "")))
    return signed_in() or tidy(typed) or login_name()


def version() -> tuple[str | None, int]:
    """Return a value that changes whenever this tab changes something."""
    return key(), tab().changes


def act(change: Change, done: Done = "", at: str = "") -> bool:
    """Make a change, and note what came of it for `feedback` to show. Return whether it was made.

    A step is described from the log, so the app cannot claim more than was stored. A refusal is
    shown by the control whose key is `at`. Call this in a callback, or rerun the page after it.
    """
    mine = tab()
    try:
        opened = project()
        before = opened.snapshot()
        result = change(opened)
        after = opened.snapshot()
    except SsvqError as error:
        mine.outcome = Outcome(str(error), failed=True, at=at)
        return False
    step = result if type(result) is int else None
    if step is None and after.state.revision == before.state.revision + 1:
        step = after.state.revision if result is not None else None
    same = (after.state.revision, after.settings) == (before.state.revision, before.settings)
    if not result and same:
        mine.outcome = Outcome("Nothing was changed.")
        return False
    logged = _in_words(after.state.log, step) if step else ""
    words = done(result) if callable(done) else logged or done
    mine.changes, mine.outcome = mine.changes + 1, Outcome(words, step=step)
    mine.steps |= {(opened.folder, step)} if step else set()
    return True


def _in_words(log: Sequence[Action], number: int) -> str:
    """Say what a step stored. An undo or a redo also says what it switched."""
    step = switched = log[number - 1]
    while switched.undoes:
        switched = log[switched.undoes - 1]
    return summary(step) + (f" ({summary(switched)})" if step.undoes else "")


def acting(change: Change, done: Done = "", at: str = "") -> Callable[[], None]:
    """Return `act` as a callback, for a button's `on_click`."""

    def callback() -> None:
        act(change, done, at)

    return callback
