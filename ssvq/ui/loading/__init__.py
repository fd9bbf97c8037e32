"""The parts of the Load page that make a project, add to it, or remove from it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from ssvq import File, ReadOptions, TableOptions
from ssvq.core import InputError, SsvqError
from ssvq.core.places import APP_FOLDER
from ssvq.core.receipt import Receipt
from ssvq.project import Project
from ssvq.project.folders import Library
from ssvq.project.loading import limits
from ssvq.ui.loading.form import Upload, UploadForm
from ssvq.ui.shell import projects, session
from ssvq.ui.widgets import feedback, records
from ssvq.ui.widgets.text import counted, literal

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot

SAMPLES = {"proteins": "Sample proteins", "simulated_chromosomes": "Simulated chromosomes"}
_NO_FILE = "Choose a file or paste some sequences first."


def samples() -> None:
    """Offer the sample projects."""
    st.subheader("Try a sample")
    st.caption("Real UniProt proteins, or simulated banding patterns, each with a few labels.")
    row = st.container(horizontal=True)
    for stem, name in SAMPLES.items():
        if row.button(name, icon=":material/science:"):
            paths = (APP_FOLDER / "sample_data" / (stem + end) for end in (".fasta", "_labels.csv"))
            fasta, labels = (File(path.name, path.read_bytes()) for path in paths)
            if key := _create(name, Upload([fasta], ReadOptions(), labels, TableOptions())):
                projects.enter(key, "pages/label.py")


def new_project() -> None:
    """Draw the form for a new project."""
    st.subheader("Load your own")
    form = UploadForm("new", None)
    upload = form.draw()
    name = st.text_input("Project name", placeholder="The first file's name", key=form.key("name"))
    if st.button("Create project", type="primary"):
        if not upload.files:
            st.error(_NO_FILE)
        elif key := _create(name.strip() or Path(upload.files[0].name).stem, upload):
            form.clear()
            projects.enter(key, "pages/load.py")


def _create(name: str, upload: Upload) -> str | None:
    """Make a project and return its key, or else show why that failed."""

    def create(folder: Path) -> Project:
        return Project.create(
            folder,
            upload.files,
            upload.labels,
            options=upload.options,
            table=upload.table,
            curator=session.curator(),
            name=name,
        )

    try:
        with st.spinner("Reading"):
            return Library().make(name, create)
    except SsvqError as error:
        st.error(literal(str(error)))
        return None


def from_archive() -> None:
    """Draw the form that opens a project archive."""
    file = st.file_uploader(
        "A .ssvq file from the Export page",
        max_upload_size=limits.ARCHIVE_BYTES // limits.MEGABYTE,
        key=f"archive {session.tab().id}",
    )
    if file and st.button("Open archive", type="primary"):
        archive = File(file.name, file.getvalue())
        try:
            key = Library().make(Path(file.name).stem, lambda to: Project.from_archive(to, archive))
        except SsvqError as error:
            st.error(literal(str(error)))
        else:
            projects.enter(key, "pages/label.py")


def add_to(view: Snapshot) -> None:
    """Draw the form that adds sequences, labels or metadata to the open project."""
    st.subheader("Add sequences or labels")
    st.caption("Every decision is kept. A label that differs from a person's waits as a conflict.")
    form = UploadForm(f"add {session.key()}", view)
    upload = form.draw()

    def add(project: Project) -> Receipt | None:
        files, options, labels, table, replace = upload
        if files:
            receipt = project.add(files, labels, options=options, table=table, replace=replace)
        elif labels:
            receipt = project.import_labels(labels, table)
        else:
            raise InputError(_NO_FILE)
        return receipt if receipt.stored else None

    if st.button("Add to this project", type="primary"):
        # An import that changes nothing leaves the form filled, to be tried with other options.
        if session.act(add, lambda receipt: receipt.stored if receipt else "", at="add"):
            form.clear()
        st.rerun()
    feedback.error_at("add")


def remove_from(view: Snapshot) -> None:
    """Let the curator find records and remove them. Those set aside are listed to begin with."""
    query = st.text_input("Records to remove", placeholder="IDs, or words to find", key="to remove")
    aside = [record.id for record in view.records.items if record.set_aside]
    found = view.find(query) if query.strip() else aside
    if aside and not query.strip():
        st.caption("These were set aside. To correct one, add its sequence under the same ID.")
    if not found:
        st.caption("No record matches." if query.strip() else "Removing can be undone.")
        return
    ids = records.pick("remove", lambda: records.rows(view, found), query)["id"].tolist()
    feedback.button(
        f"Remove {counted(len(ids), 'record')}",
        "remove records",
        lambda project: project.remove(ids, seen=view.state.revision),
        disabled=not ids,
    )
