"""The parts of the Annotate page."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from hashlib import blake2b
from typing import TYPE_CHECKING, Literal

import streamlit as st

from ssvq import File, Project, SsvqError
from ssvq.ui import panel
from ssvq.ui.shell import background
from ssvq.ui.widgets import feedback, records
from ssvq.ui.widgets.download import download_button
from ssvq.ui.widgets.text import counted, literal, problem

if TYPE_CHECKING:
    import pandas as pd

    from ssvq.curation.snapshot import Snapshot
    from ssvq.project.annotating import Annotation

QUICK_BYTES = 20_000
"""Up to this much is annotated at once. More goes to the background, with progress."""
DOWNLOADS: dict[Literal["csv", "xlsx"], str] = {"csv": "CSV", "xlsx": "Excel"}
VIEWS = ("All", "Called", "Doubtful", "No call")


def need_sequences(view: Snapshot) -> None:
    """End the page here if the project has no sequences to compare new ones with."""
    if view.settings.kind == "matrix":
        st.info(
            "This project was made from your own proximities, so it has no sequences to compare "
            "new ones with."
        )
        st.stop()


def ask() -> list[File]:
    """Draw the upload and the paste box, and return what they hold."""
    left, right = st.columns(2)
    uploads = left.file_uploader("New sequences", accept_multiple_files=True, key="annotate files")
    pasted = right.text_area("Or paste them", height=68, key="annotate", persist_state="session")
    right.button("Annotate")  # Clicking it, like leaving the box, sends the text.
    files = [File(upload.name, upload.getvalue()) for upload in uploads]
    if pasted.strip():
        files.append(File("Pasted text", pasted.encode(errors="replace")))
    if not files:
        st.caption("They are compared with this project, and nothing in it changes.")
    return files


def warm_up(project: Project, view: Snapshot) -> None:
    """Load what annotating needs while the curator fetches a sequence, to answer at once."""
    if not view.stale and not st.session_state.get("annotate ready"):
        st.session_state["annotate ready"] = True
        with suppress(SsvqError):  # It is reported if there is something to annotate.
            project.annotation_evidence(view.record_at(0), view)


def annotate(project: Project, view: Snapshot, files: list[File]) -> Annotation | None:
    """Return the files' annotation; or else draw its progress, or why there is none."""
    model = view.model
    inputs = (project.folder, _digest(files), model.fingerprint, model.revision)
    kept = st.session_state.get("annotation")
    if kept and (kept[0] == inputs or (view.stale and kept[0][:2] == inputs[:2])):
        return kept[1]
    if not view.compared:
        st.info("The model is being brought up to date. The results follow.")
        return None
    if sum(len(file.data) for file in files) > QUICK_BYTES or view.settings.scoring.language_model:
        job = background.run(
            project, "annotation", files, train=False, inputs=inputs, words="Annotating"
        )
        if job.state != "finished":
            return None
        found = job.result
    else:
        try:
            found = project.annotation(files, train=False)
        except SsvqError as error:
            st.error(problem(error))
            return None
    st.session_state["annotation"] = inputs, found
    return found


def show(project: Project, view: Snapshot, files: list[File], found: Annotation) -> None:
    """Draw the table with its downloads, the way into the project, and a record's evidence."""
    for warning in found.warnings:
        st.warning(literal(warning))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(literal(found.summary))
        for form, name in DOWNLOADS.items():
            make = partial(found.export, form)
            download_button(f"Download {name}", make, f"annotated.{form}", key=f"annotated {form}")
    which = "All"
    if len(found.records) > 1:
        which = st.pills(
            "Show",
            VIEWS,
            default=which,
            required=True,
            key="annotated rows",
            label_visibility="collapsed",
        )
    ticked = records.pick("annotated", partial(_rows, found, which), (_digest(files), which))
    ids = ticked["id"].tolist() if len(found.records) > 1 else list(found.records)
    if not ids:
        st.caption("Tick one row to see its evidence, or several to move them into the project.")
        return
    _offer_to_add(view, files, found, ids)
    if len(ids) == 1 and view.compared:
        evidence = project.annotation_evidence(found.records[ids[0]], view)
        panel.show(project, view, evidence, "annotate")


def _offer_to_add(view: Snapshot, files: list[File], found: Annotation, ids: list[str]) -> None:
    usable = [found.records[each] for each in ids if not found.records[each].set_aside]
    new = [
        record.id
        for record in usable
        if record.id not in view.records.position
        or view.records[record.id].sequence != record.sequence
    ]
    if new:
        feedback.button(
            f"Add {counted(len(new), 'record')} to the project",
            "annotate add",
            lambda project: project.add(files, options=found.options, only=new),
            help="They arrive unlabelled. The model then asks about those that it is unsure of.",
        )
    elif usable:
        st.caption("Already in the project.")


def _rows(found: Annotation, which: str) -> pd.DataFrame:
    table, called = found.table, found.table["label"] != ""
    kept = {"Called": called, "No call": ~called, "Doubtful": table["id"].isin(found.doubtful)}
    table = table[kept[which]] if which in kept else table
    guesses = table["predicted_label"].where(table["predicted_label"] != table["label"], "")
    shown = table[["id", "label", "probability"]].assign(
        region=_stretches(table, "match"),
        no_call_reason=table["no_call_reason"],
        best_guess=guesses,
        second_region=_stretches(table, "second"),
        description=table["description"],
    )
    return shown[[name for name in shown if name in ("id", "label") or shown[name].ne("").any()]]


def _stretches(table: pd.DataFrame, side: str) -> pd.Series:
    start, end = (table[f"{side}_{part}"].astype("string") for part in ("start", "end"))
    return (start + "\N{EN DASH}" + end).fillna("")


def _digest(files: list[File]) -> tuple[bytes, ...]:
    return tuple(blake2b(file.data, digest_size=16).digest() for file in files)
