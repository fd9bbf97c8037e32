"""The Review page's parts: old names against proposed ones, and names that may be synonyms."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import streamlit as st

from ssvq.project import Project
from ssvq.ui.widgets import feedback, records
from ssvq.ui.widgets.download import download_button
from ssvq.ui.widgets.picker import Button, Choice
from ssvq.ui.widgets.text import counted, literal

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot

_MEANINGS = {
    "differs": "The model or the neighbours propose another name.",
    "doubtful": "The record lies apart from the others of its name, and no other name fits.",
    "new name": "The record came with no name, and the model or the neighbours have one.",
    "unsupported": "Nothing here speaks for the name, or against it.",
    "agrees": "Nothing contradicts the name. That is no confirmation by a person.",
    "renamed": "A person has renamed the whole class, or merged it with another.",
    "corrected": "A person has given the record another name.",
    "confirmed": "A person has kept the name.",
}


def names(project: Project, view: Snapshot) -> None:
    """Draw the review, one verdict at a time, with its downloads."""
    table = project.review(view, alignments=False)
    if not (table["old_name"] != "").any():
        st.info("No record came with a name. Import some on the Load page, marked as unverified.")
        return
    counts = table["verdict"].value_counts()
    verdict = st.pills(
        "Verdict",
        list(_MEANINGS),
        default="differs",
        required=True,
        format_func=str.capitalize,
        key="verdict",
        label_visibility="collapsed",
        persist_state="session",
    )
    tally = " · ".join(f"{name} {counts[name]:,}" for name in _MEANINGS if name in counts)
    st.caption(f"{_MEANINGS[verdict]}  \n{tally}")
    shown = table[table["verdict"] == verdict].drop(columns=["verdict", "description"])
    shown = shown.drop(columns=[c for c in ("probability", "suspicion") if shown[c].isna().all()])
    ticked = records.pick("review", lambda: shown, verdict)
    proposed, old = (
        dict(zip(ticked["id"], ticked[column], strict=True))
        for column in ("proposed_name", "old_name")
    )
    # A hint has followed any merge of its name since the import.
    old = {
        record: name and view.state.imported_hints.get(record, name) for record, name in old.items()
    }
    buttons = proposal_buttons(view, proposed) + proposal_buttons(view, old, "Confirm the old name")
    row = st.container(horizontal=True)
    records.decide(view, list(proposed), "review", buttons)
    with row:
        for form in ("csv", "xlsx"):
            _download(project, form)


def proposal_buttons(
    view: Snapshot, labels: Mapping[str, str], text: str = "Take the proposed name"
) -> list[Button]:
    """Return a button that gives each record its name in `labels`; none if they have none."""
    named = {record: name for record, name in labels.items() if name}

    def store(project: Project, choice: Choice) -> int | None:
        return project.set_labels(named, note=choice.note, seen=view.state.revision)

    return [Button(text, store, "nothing")] if named else []


def synonyms(project: Project, view: Snapshot) -> None:
    """Draw the pairs of names that cover one group, and offer to merge one."""
    table = project.synonyms(view)
    if table.empty:
        st.caption("No two names cover the same group of records.")
        return
    st.caption("Of the records with the first name, this many lie among those with the second.")
    ticked = records.pick("synonyms", lambda: table, view.state.revision)
    if len(ticked) != 1:
        st.caption(f"{counted(len(table), 'pair')}. Tick one to merge its names.")
        return
    pair = ticked.iloc[0]
    for old, new in ((pair["name"], pair["same_as"]), (pair["same_as"], pair["name"])):
        _merge_button(view, old, new)


def _merge_button(view: Snapshot, old: str, new: str) -> None:
    feedback.button(
        f"Call both {literal(new)}",
        f"merge {old} into {new}",
        lambda project: project.rename_class(old, new, seen=view.state.revision),
    )


def _download(project: Project, form: str) -> None:
    download_button(
        f"Download the review as {form.upper()}",
        lambda: project.export_review(form, project.snapshot()),
        f"review.{form}",
        key=f"review {form}",
    )
