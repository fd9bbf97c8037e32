"""Choosing a class from the list or tree, and the tables of all classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from ssvq.core import levels
from ssvq.project import Project
from ssvq.ui.shell import session
from ssvq.ui.widgets import records
from ssvq.ui.widgets.text import counted, literal

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot

_MOST_SHOWN = 60


def chosen(view: Snapshot, table: pd.DataFrame) -> str:
    """Return the open class, followed through renames and merges; "" if there is none.

    The address holds its accession, so that a link or a reload opens it again.
    """
    accessions = dict(zip(table["label"], table["accession"], strict=True))
    if held := st.session_state.get(_key()):
        name, revision = held
        name = view.state.follow(name, revision) if name else ""
    else:
        wanted = st.query_params.get("class")
        name = next((each for each, code in accessions.items() if wanted in (each, code)), "")
    name = name if name in accessions else ""
    choose(name, view.state.revision)
    if st.query_params.get("class", "") != accessions.get(name, ""):
        st.query_params["class"] = accessions.get(name, "")
    return name


def choose(name: str, revision: int) -> None:
    """Open a class, by its name at a revision."""
    st.session_state[_key()] = name, revision


def _key() -> str:
    return f"open class {session.key()}"


def chooser(view: Snapshot, table: pd.DataFrame, name: str) -> None:
    """Draw a button for each class. A hierarchy is unfolded along the open class's path."""
    separator, revision = view.settings.levels, view.state.revision
    query = st.text_input(
        "Find a class",
        key="find a class",
        placeholder="Name or accession",
        persist_state="session",
    )
    st.button(
        "All classes", on_click=choose, args=("", revision), disabled=not name, width="stretch"
    )
    path = {"", name, *levels.ancestors(name, separator)}
    if query.strip():
        texts = (table["label"] + " " + table["accession"] + " " + table["definition"]).str.lower()
        for word in query.lower().split():
            texts = texts[texts.str.contains(word, regex=False)]
        rows = table.loc[texts.index]
    else:
        rows = table[table["parent"].isin(list(path))]
    # Past the limit, the open class, its path and its children come first; then the largest.
    near = rows["label"].isin(list(path)) * 2 + ((rows["parent"] == name) & bool(name))
    shown = rows.assign(near=near).nlargest(_MOST_SHOWN, ["near", "records"]).sort_index()
    parents = set(table["parent"])
    with st.container(key="class-list", gap=None):
        for label, level, size in shown[["label", "level", "records"]].itertuples(index=False):
            words = literal(label if query.strip() else levels.leaf(label, separator))
            fold = ("▾ " if label in path else "▸ ") if label in parents else ""
            indent = "" if query.strip() else "\u2002\u2002" * (level - 1)
            st.button(
                f"\u200b{indent}{fold}{words} :gray[({size:,})]",
                key=f"open class {label}",
                on_click=choose,
                args=(label, revision),
                type="secondary" if label == name else "tertiary",
                width="stretch",
            )
    if len(rows) > len(shown):
        st.caption(
            f"{counted(len(rows) - len(shown), 'smaller class', 'smaller classes')} not shown."
        )
    elif rows.empty:
        st.caption("No class matches.")


def all_classes(project: Project, view: Snapshot, table: pd.DataFrame) -> None:
    """Show every class's counts, and in a hierarchy how far down the records are named."""
    if view.settings.levels:
        report = project.level_report()
        st.caption("How far down the records are named. A class's counts include those below it.")
        shares = [f"{share:.1%}" for share in report["share"]]
        records.show(report.assign(share=shares), key="levels", height=260)
        level = st.pills(
            "Show level", report["level"].tolist(), key="level", persist_state="session"
        )
        table = table[table["level"] == level] if level else table
    columns = ["label", "accession", "records", "labelled", "accepted", "predicted"]
    columns += ["threshold"] * bool(table["threshold"].notna().any())
    columns += ["definition"] * bool((table["definition"] != "").any())
    records.show(table[columns].rename(columns={"label": "class"}), key="classes", height=520)
