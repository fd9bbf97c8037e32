"""The list of projects: opening, deleting and restoring them."""

from datetime import datetime

import streamlit as st

from ssvq.project.folders import Entry, Library
from ssvq.ui import session
from ssvq.ui.server import JOBS
from ssvq.ui.text import literal, tag


def listing(then: str | None) -> None:
    """`then` is the page to open a project on; None stays on this one."""
    library = Library()
    entries, deleted = library.entries(), library.entries(deleted=True)
    if entries:
        st.subheader("Your projects")
    for entry in entries:
        with _row(entry):
            if st.button("Open", f"open {entry.key}"):
                enter(entry.key, then)
            if st.button("Delete", f"delete {entry.key}", type="tertiary"):
                _confirm_deletion(entry)
    if deleted:
        with st.expander(f"Deleted projects ({len(deleted)})"):
            for entry in deleted:
                with _row(entry):
                    if st.button("Restore", f"restore {entry.key}"):
                        library.restore(entry.key)
                        st.rerun()
    if entries or deleted:
        st.caption(f"Kept in {literal(str(library.home))}")


def enter(key: str, page: str | None) -> None:
    session.choose(key)
    if page:
        st.switch_page(page, query_params={"project": key})
    st.rerun()


def _row(entry: Entry) -> st.delta_generator.DeltaGenerator:
    row = st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False)
    when = f" · {datetime.fromtimestamp(entry.changed):%Y-%m-%d %H:%M}" if entry.changed else ""
    row.html(tag("div", tag("b", entry.name), tag("div.faint", entry.about + when)))
    return row


@st.dialog("Delete this project?")
def _confirm_deletion(entry: Entry) -> None:
    st.markdown(f"{literal(entry.name)} moves to Deleted projects, from where you can restore it.")
    if st.button("Delete project", type="primary"):
        library = Library()
        JOBS.release(library.folder(entry.key))
        library.delete(entry.key)
        if session.key() == entry.key:
            session.choose(None)
        st.rerun()
