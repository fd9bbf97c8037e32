"""The list of projects: opening, deleting and restoring them."""

from collections import Counter
from datetime import datetime, timedelta, timezone

import streamlit as st

from ssvq.project.folders import Library, ListedProject
from ssvq.ui.shell import session
from ssvq.ui.shell.server import JOBS
from ssvq.ui.widgets.text import literal, tag


def listing(then: str | None) -> None:
    """List the projects. `then` is the page to open one on; None stays on this page."""
    library = Library()
    entries, deleted = library.entries(), library.entries(deleted=True)
    names = Counter(entry.name for entry in entries + deleted)
    if entries:
        st.subheader("Your projects")
    for entry in entries:
        with _row(entry, names[entry.name] > 1):
            if st.button("Open", f"open {entry.key}"):
                enter(entry.key, then)
            if st.button("Delete", f"delete {entry.key}", type="tertiary"):
                _confirm_deletion(entry)
    if deleted:
        with st.expander(f"Deleted projects ({len(deleted)})"):
            for entry in deleted:
                with _row(entry, names[entry.name] > 1):
                    if st.button("Restore", f"restore {entry.key}"):
                        library.restore(entry.key)
                        st.rerun()
    if entries or deleted:
        st.caption(f"Kept in {literal(str(library.home))}")


def enter(key: str, page: str | None) -> None:
    """Open a project, on `page` or else on this one."""
    session.choose(key)
    if page:
        st.switch_page(page, query_params={"project": key})
    st.rerun()


def _row(entry: ListedProject, shares_name: bool) -> st.delta_generator.DeltaGenerator:
    facts = [entry.about]
    if entry.changed:
        behind = st.context.timezone_offset  # the browser's minutes behind UTC
        zone = None if behind is None else timezone(timedelta(minutes=-behind))
        facts.append(f"{datetime.fromtimestamp(entry.changed, zone):%Y-%m-%d %H:%M}")
    if shares_name:
        facts.append(f"folder {entry.key}")
    row = st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False)
    row.html(tag("div.project", tag("b", entry.name), tag("div.faint", " · ".join(facts))))
    return row


@st.dialog("Delete this project?")
def _confirm_deletion(entry: ListedProject) -> None:
    st.markdown(f"{literal(entry.name)} moves to Deleted projects, from where you can restore it.")
    if st.button("Delete project", type="primary"):
        library = Library()
        JOBS.release(library.folder(entry.key))
        library.delete(entry.key)
        if session.key() == entry.key:
            session.choose(None)
        st.rerun()
