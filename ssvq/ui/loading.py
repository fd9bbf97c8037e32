"""The forms that bring files in: a new project, a sample, more sequences, more labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, get_args

import pandas as pd
import streamlit as st

from ssvq.core import InputError, Kind, Record, SsvqError
from ssvq.core.places import APP_FOLDER
from ssvq.curation.snapshot import Snapshot
from ssvq.io import File, Loaded, ReadOptions, TableOptions, limits, preview_table, read_records
from ssvq.project import Project
from ssvq.project.folders import Library
from ssvq.ui import projects, session
from ssvq.ui.text import Html, problem, tag, without_flags

SAMPLES = {"proteins": "Sample proteins", "simulated_chromosomes": "Simulated chromosomes"}
_VALUES = {"similarity": "Similarities", "distance": "Distances", "features": "Feature vectors"}


class Upload(NamedTuple):
    files: list[File]
    options: ReadOptions
    labels: File | None
    table: TableOptions


def samples() -> None:
    st.subheader("Try a sample")
    st.caption("Real UniProt proteins, or simulated banding patterns, each with a few labels.")
    row = st.container(horizontal=True)
    for stem, name in SAMPLES.items():
        if row.button(name, icon=":material/science:"):
            folder = APP_FOLDER / "sample_data"
            fasta, labels = folder / f"{stem}.fasta", folder / f"{stem}_labels.csv"
            files = File(fasta.name, fasta.read_bytes()), File(labels.name, labels.read_bytes())
            _create(name, Upload([files[0]], ReadOptions(), files[1], TableOptions()), "label")


def new_project() -> None:
    st.subheader("Load your own")
    upload = _form(form := f"new {session.key()}", None)
    name = st.text_input("Project name", placeholder="The first file's name", key=f"name {form}")
    if st.button("Create project", type="primary"):
        if upload.files:
            _create(name.strip() or Path(upload.files[0].name).stem, upload, "load")
        else:
            st.error("Choose a file or paste some sequences first.")


def _create(name: str, upload: Upload, page: str) -> None:
    def create(folder: Path) -> Project:
        files, options, labels, table = upload
        return Project.create(
            folder,
            files,
            labels,
            options=options,
            table=table,
            curator=session.curator(),
            name=name,
        )

    try:
        with st.spinner("Reading"):
            key = Library().make(name, create)
    except SsvqError as error:
        st.error(problem(error))
    else:
        st.session_state.pop("read new", None)
        projects.enter(key, f"pages/{page}.py")


def from_archive() -> None:
    most = limits.ARCHIVE_BYTES // limits.MEGABYTE
    file = st.file_uploader("A .ssvq file from the Export page", max_upload_size=most)
    if file and st.button("Open archive", type="primary"):
        archive = File(file.name, file.getvalue())
        try:
            key = Library().make(Path(file.name).stem, lambda to: Project.from_archive(to, archive))
        except SsvqError as error:
            st.error(problem(error))
        else:
            projects.enter(key, "pages/label.py")


def add_to(view: Snapshot) -> None:
    st.subheader("Add sequences or labels")
    st.caption("Every decision is kept. A label that differs from a person's waits as a conflict.")
    # A new key empties the form once its files are in.
    upload = _form(f"add {view.settings.name} {session.version()}", view.records.items)

    def add(project: Project) -> None:
        files, options, labels, table = upload
        if files:
            project.add(files, labels, options=options, table=table)
        elif labels:
            project.import_labels(labels, table)
        else:
            raise InputError("Choose a file or paste some sequences first.")

    if st.button("Add to this project", type="primary") and session.act(add, "Added."):
        st.rerun()
    session.show_messages()


def _form(key: str, known: Sequence[Record] | None) -> Upload:
    uploads = st.file_uploader(
        "Sequences: FASTA, GenBank, Swiss-Prot, an alignment, chromosome strings or a table",
        accept_multiple_files=True,
        key=f"files {key}",
    )
    files = [File(upload.name, upload.getvalue()) for upload in uploads]
    if (pasted := st.text_area("Or paste them", height=68, key=f"pasted {key}")).strip():
        files.append(File("Pasted text", pasted.encode(errors="replace")))
    options = _read_options(key)
    records = list(known or ())
    if files and (loaded := _read(key.split()[0], files, options)):
        found = loaded.records
        st.caption(f"Found {len(found.items):,} records of the kind **{found.kind}**.")
        fields = list(dict.fromkeys(name for record in found.items for name in record.extra))
        if fields:
            field = st.selectbox(
                "Take labels from a header field or column (optional)",
                fields,
                index=None,
                key=f"field {key}",
            )
            options = replace(options, label_field=field)
        ids = {record.id for record in records}
        records += [record for record in found.items if record.id not in ids]
    upload = st.file_uploader("Label table (optional): CSV, TSV or XLSX", key=f"labels {key}")
    labels = File(upload.name, upload.getvalue()) if upload else None
    table = TableOptions()
    if upload and labels and records:
        table = _table_options(upload.file_id, labels, records)
    return Upload(files, options, labels, table)


def _read_options(key: str) -> ReadOptions:
    with st.expander("How to read them"):
        left, right = st.columns(2)
        kind = left.selectbox(
            "Kind", get_args(Kind), None, placeholder="Judged from the letters", key=f"kind {key}"
        )
        values = right.selectbox(
            "For your own proximities, the numbers are",
            list(_VALUES),
            None,
            format_func=_VALUES.__getitem__,
            key=f"values {key}",
        )
        names = [
            column.text_input(f"In a table: {what}", key=f"{what} {key}").strip() or None
            for column, what in zip(
                st.columns(3), ["ID column", "sequence column", "sheet"], strict=True
            )
        ]
    return ReadOptions(kind, values, *names)  # type: ignore[arg-type]


def _read(form: str, files: list[File], options: ReadOptions) -> Loaded | None:
    """Read once for each choice of files and options, to show problems before any click."""
    held = st.session_state.get(f"read {form}")
    if held is None or held[0] != (files, options):
        try:
            held = (files, options), read_records(files, options)
        except InputError as error:
            held = (files, options), str(error)
        st.session_state[f"read {form}"] = held
    if isinstance(held[1], str):
        st.error(problem(held[1]))
        st.caption("For search hits, a matrix or feature vectors, see **How to read them** above.")
        return None
    return held[1]


def _table_options(key: str, file: File, records: Sequence[Record]) -> TableOptions:
    sheet = st.session_state.get(f"sheet {key}")
    row = st.container(horizontal=True)
    try:
        preview = preview_table(file, records, TableOptions(sheet=sheet))
    except InputError as error:
        st.error(problem(error))
        st.session_state.pop(f"sheet {key}", None)
        return TableOptions()

    def choose(what: str, among: list[str], proposed: str | None, own_key: str) -> str | None:
        at = among.index(proposed) if proposed else None
        return row.selectbox(what, among, at, key=own_key)

    if len(preview.sheets) > 1:
        sheet = choose("Sheet", preview.sheets, preview.sheet, f"sheet {key}")
    ids = choose("ID column", preview.columns, preview.id_column, f"id {key} {sheet}")
    labels = choose("Label column", preview.columns, preview.label_column, f"label {key} {sheet}")
    st.dataframe(pd.DataFrame(preview.rows[:4], columns=preview.columns), hide_index=True)
    # What the reader proposed is left to it, so that the result is that of the command line.
    return TableOptions(
        None if ids == preview.id_column else ids,
        None if labels == preview.label_column else labels,
        sheet,
    )


def receipts(project: Project) -> None:
    def listed(lines: list[str]) -> Html:
        return tag("ul.receipt", *(tag("li", without_flags(line)) for line in lines))

    *earlier, last = project.receipts()
    st.subheader("Receipt")
    st.html(listed(last.lines))
    if earlier:
        with st.expander("Earlier receipts"):
            for each in reversed(earlier):
                st.html(tag("div", tag("b", each.time), listed(each.lines)))
