"""The form in which files are chosen, with the options for reading them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, get_args

import pandas as pd
import streamlit as st

from ssvq import File, ReadOptions, TableOptions
from ssvq.core import InputError, Kind, Record
from ssvq.project.loading import limits, offered_fields, preview_table, read_records
from ssvq.ui.shell import session
from ssvq.ui.widgets import records
from ssvq.ui.widgets.text import counted, literal

if TYPE_CHECKING:
    from ssvq.curation.snapshot import Snapshot

T = TypeVar("T")

_VALUES = {"similarity": "Similarities", "distance": "Distances", "features": "Feature vectors"}
_TYPED = {
    "id_column": "ID column",
    "sequence_column": "Sequence column",
    "score_column": "Score column",
    "sheet": "Sheet",
}
_KEPT = {
    "keep_placeholders": "Keep words such as 'unknown' and 'NA' as classes",
    "keep_case": "Keep classes that differ only in case apart",
    "keep_brackets": "Keep bracketed scores and coordinates in names",
}
_VERIFIED = {False: "Yes: they are labels", True: "No: they are hints, to be checked"}
_TABLE_CHOSEN = "table"
"""A query parameter. It outlives a restart of the server, which an upload does not."""


class Upload(NamedTuple):
    """What the form holds."""

    files: list[File]
    options: ReadOptions
    labels: File | None
    table: TableOptions
    replace: bool = False


class UploadForm:
    """The form for a new project, or for adding to the one in `view`."""

    def __init__(self, name: str, view: Snapshot | None) -> None:
        self._name, self._view = name, view
        self._kept: dict[str, Any] = st.session_state.setdefault(f"form {name}", {"round": 0})

    def key(self, widget: str) -> str:
        """Return a widget's key, which lasts until the form is cleared."""
        return f"{widget} {self._name} {self._kept['round']}"

    def clear(self) -> None:
        """Empty the form, once its files are in."""
        st.session_state[f"form {self._name}"] = {"round": self._kept["round"] + 1}
        st.query_params.pop(_TABLE_CHOSEN, None)

    def draw(self) -> Upload:
        """Draw the form. Each part has a container of its own, so that it keeps its place."""
        files, stamp = self._files()
        message = st.container()
        options = self._read_options()
        known = self._view.records.items if self._view else []
        found: list[Record] = []
        if files:
            loaded = self._once("records", (stamp, options), lambda: read_records(files, options))
            if isinstance(loaded, InputError):
                message.error(literal(str(loaded)))
                if loaded.options and "labels" not in loaded.options:
                    message.caption("Choose under **How to read them**.")
            else:
                found, kind = loaded.records.items, loaded.records.kind
                message.caption(f"Found {counted(len(found), 'record')} of the kind **{kind}**.")
        with st.container():
            replacing = self._replacing(found)
            options = self._label_field(options, found)
        with st.container():
            labels, table = self._table(known, found, stamp)
        with st.container():
            naming = self._naming() if labels or options.label_field else {}
        return Upload(
            files, replace(options, **naming), labels, replace(table, **naming), replacing
        )

    def _once(self, what: str, inputs: Hashable, read: Callable[[], T]) -> T | InputError:
        """Read once for each choice of files and options, to show problems before any click."""
        if what not in self._kept or self._kept[what][0] != inputs:
            try:
                self._kept[what] = inputs, read()
            except InputError as error:
                self._kept[what] = inputs, error
        return self._kept[what][1]

    def _uploader(self, text: str, widget: str, **options: Any) -> Any:
        # Uploads die with their session. Under the same key the browser would go on showing them.
        key, most = f"{self.key(widget)} {session.tab().id}", limits.FILE_BYTES // limits.MEGABYTE
        return st.file_uploader(text, key=key, max_upload_size=most, **options)

    def _files(self) -> tuple[list[File], Hashable]:
        uploads = self._uploader(
            "Sequences: FASTA, GenBank, an alignment, chromosome strings, a table, or an archive",
            "files",
            accept_multiple_files=True,
        )
        files = [File(upload.name, upload.getvalue()) for upload in uploads]
        pasted = st.text_area("Or paste them", height=68, key=self.key("pasted"))
        if pasted.strip():
            files.append(File("Pasted text", pasted.encode(errors="replace")))
        return files, (*(upload.file_id for upload in uploads), pasted)

    def _read_options(self) -> ReadOptions:
        with st.expander("How to read them", key=self.key("how")):
            left, right = st.columns(2)
            chosen: dict[str, Any] = {
                "kind": left.selectbox(
                    "Kind", get_args(Kind), None, placeholder="Judged", key=self.key("kind")
                ),
                "values": right.selectbox(
                    "My own numbers are",
                    list(_VALUES),
                    None,
                    format_func=_VALUES.__getitem__,
                    key=self.key("values"),
                    help="For search hits, a matrix or feature vectors.",
                ),
            }
            for side, (option, text) in zip([left, right] * 2, _TYPED.items(), strict=True):
                typed = side.text_input(text, placeholder="In a table", key=self.key(option))
                chosen[option] = typed.strip() or None
            chosen["one_per_line"] = st.checkbox(
                "Without headers, each line is a sequence", key=self.key("lines")
            )
        if self._view and self._view.settings.kind == "string":
            chosen["kind"] = chosen["kind"] or "string"
        return ReadOptions(**chosen)

    def _replacing(self, found: list[Record]) -> bool:
        if not self._view:
            return False
        held = self._view.records
        taken = sum(
            held[record.id].sequence not in ("", record.sequence)
            for record in found
            if record.sequence and record.id in held.position
        )
        text = f"Replace {counted(taken, 'record')} with the same ID and another sequence"
        return bool(taken) and st.checkbox(text, key=self.key("replace"))

    def _label_field(self, options: ReadOptions, found: list[Record]) -> ReadOptions:
        if not (fields := offered_fields(found)):
            return options
        field = st.selectbox(
            "Take labels from a header field or column (optional)",
            fields,
            index=None,
            key=self.key("field"),
        )
        if field is None:
            return options
        unverified = self._ask_verified("the names in this field", "field", unverified=True)
        return replace(options, label_field=field, unverified=unverified)

    def _ask_verified(self, what: str, about: str, *, unverified: bool) -> bool:
        return st.radio(
            f"Has a person verified {what}?",
            list(_VERIFIED),
            index=int(unverified),
            format_func=_VERIFIED.__getitem__,
            horizontal=True,
            key=self.key(f"verified {about}"),
            help="Hints name the groups and guide the model, but never count as confirmed. "
            "The Review page lists those that the model would change.",
        )

    def _table(
        self, known: list[Record], found: list[Record], stamp: Hashable
    ) -> tuple[File | None, TableOptions]:
        upload = self._uploader(
            "Label table (optional): CSV, TSV, XLSX, or output of HMMER, InterProScan, GFF, "
            "OrthoFinder or CD-HIT",
            "labels",
        )
        self._warn_if_lost(attached=upload is not None)
        if upload is None:
            return None, TableOptions()
        file = File(upload.name, upload.getvalue())
        if not (known or found):
            return file, TableOptions()
        own = upload.file_id
        sheet = st.session_state.get(self.key(f"sheet {own}"))
        preview = self._once(
            "table",
            (own, sheet, stamp, len(known), len(found)),
            lambda: preview_table(file, [*known, *found], TableOptions(sheet=sheet)),
        )
        if isinstance(preview, InputError):
            st.error(literal(str(preview)))
            st.session_state.pop(self.key(f"sheet {own}"), None)
            return file, TableOptions()
        row = st.container(horizontal=True)

        def choose(what: str, among: list[str], proposed: str | None, key: str) -> str | None:
            at = among.index(proposed) if proposed else None
            return row.selectbox(what, among, at, key=self.key(key))

        if len(preview.sheets) > 1:
            sheet = choose("Sheet", preview.sheets, preview.sheet, f"sheet {own}")
        own = f"{own} {sheet}"
        ids = choose("ID column", preview.columns, preview.id_column, f"ids {own}")
        column = choose("Label column", preview.label_choices, preview.label_column, f"label {own}")
        top = pd.DataFrame(preview.rows[:4], columns=preview.columns)
        records.show(top, key=self.key(f"top {own}"), height=190)
        metadata = st.checkbox("Take no labels: the table is metadata", key=self.key("metadata"))
        restore = unverified = False
        if preview.is_export and not metadata:
            text = "This is my own export: restore the predictions that I accepted"
            restore = st.checkbox(text, key=self.key("restore"))
        elif column and not metadata:
            unverified = self._ask_verified("these labels", own, unverified=preview.by_program)
        elif not metadata:
            st.caption("Choose the column of labels, if the table has one.")
        # What the reader proposed is left to it, so that the result is that of the command line.
        return file, TableOptions(
            None if ids == preview.id_column else ids,
            None if column == preview.label_column else column,
            sheet,
            metadata=metadata,
            restore_accepted=restore,
            unverified=unverified,
        )

    def _warn_if_lost(self, *, attached: bool) -> None:
        notice = st.empty()
        if attached:
            st.query_params[_TABLE_CHOSEN] = "chosen"
            self._kept["seen table"] = True
        elif self._kept.get("seen table"):
            st.query_params.pop(_TABLE_CHOSEN, None)
        elif _TABLE_CHOSEN in st.query_params:
            notice.warning(
                "The label table was lost in a reload or a restart. Choose your files again."
            )

    def _naming(self) -> dict[str, Any]:
        settings = self._view.settings if self._view else None
        with st.expander("How to read the labels", key=self.key("naming")):
            levels = st.text_input(
                "If labels are paths in a hierarchy, the mark between levels",
                settings.levels if settings else "",
                placeholder="Such as ; or :",
                key=self.key("levels"),
            )
            kept = {name: st.checkbox(text, key=self.key(name)) for name, text in _KEPT.items()}
        return {"levels": levels.strip() or None, **kept}
