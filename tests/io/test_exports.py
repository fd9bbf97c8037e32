import csv
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ssvq.core import GivenLabel, InputError, Record, class_key, tidy
from ssvq.io import File, TableOptions, read_labels
from ssvq.io.export.spreadsheets import to_csv, to_xlsx
from ssvq.io.tables.columns import EXPORT_COLUMNS
from ssvq.io.tables.formulas import guard, unguard

PEOPLE = ("curator", "imported", "accepted")
PIECES = [
    *"=+-@'\",;\t\r\n |aé\u2212😀\uff1d",
    "007",
    "1e5",
    "NA",
    "#N/A",
    "_x0041_",
    "<r>",
    "</r>",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
ROWS = st.lists(
    st.fixed_dictionaries(
        {
            "id": TEXT.map(lambda text: "".join(text.split())).filter(bool),
            "label": TEXT.map(tidy).filter(bool),
            "source": st.sampled_from([*PEOPLE, "predicted", "none"]),
            "curator": TEXT.map(tidy),
            "note": TEXT.map(str.strip),
            "description": TEXT,
        }
    ),
    min_size=1,
    max_size=6,
    unique_by=(lambda row: row["id"], lambda row: class_key(row["label"])),
)
BLANK = dict.fromkeys(EXPORT_COLUMNS, "") | {"confidence": 0.9, "in_set_b": False, "time": "12:30"}


def export(rows):
    table = pd.DataFrame([BLANK | {"predicted_label": row["label"]} | row for row in rows])
    table.loc[table["source"] == "none", "label"] = ""
    return table


def reimport(data, table, **options):
    records = [Record(name) for name in table["id"]]
    return read_labels(File("export", data), records, TableOptions(**options))


def one(**cells):
    return [{"id": "a", "label": "x", "source": "curator", "curator": "", "note": ""} | cells]


@pytest.mark.parametrize("write", [to_csv, to_xlsx])
@given(rows=ROWS)
@example(rows=one(note="a;b\n" * 60))
@example(rows=one(label="<r>&</r>"))
@example(rows=one(id="'=a", label="'-", note="_x0041_"))
def test_importing_an_export_restores_peoples_labels_and_no_prediction(write, rows):
    table = export(rows)
    assert set(reimport(write(table), table, restore_accepted=True).labels) == {
        GivenLabel(row["id"], row["label"], row["source"], row["curator"], "12:30", row["note"])
        for row in rows
        if row["source"] in PEOPLE
    }


@given(ROWS)
@example(one(note="x;=1+1\n@SUM(A1)", label="<r></r></is><f>1+1</f><is><r></r>"))
def test_no_cell_runs_as_a_formula(rows):
    table = export(rows).assign(**{"=heading": "-x"})
    for delimiter in ",;":
        for row in csv.reader(io.StringIO(to_csv(table).decode(), newline=""), delimiter=delimiter):
            assert not any(cell.lstrip(" ").startswith(tuple("=+-@\uff1d")) for cell in row)
    sheet = zipfile.ZipFile(io.BytesIO(to_xlsx(table))).read("xl/worksheets/sheet1.xml")
    assert not re.search(rb"<f[ >]", sheet)


@given(TEXT)
def test_guarding_is_reversible(text):
    assert unguard(guard(text)) == text


def test_other_programs_read_text_as_text_and_numbers_as_numbers():
    table = pd.DataFrame(
        {"id": ["007", "é"], "p": np.array([-0.9, np.nan], "f4"), "in_set_b": [True, False]}
    )
    assert to_csv(table).decode() == "id,p,in_set_b\r\n007,-0.9,true\r\né,,false\r\n"
    rows = openpyxl.load_workbook(io.BytesIO(to_xlsx(table))).active.values
    assert list(rows)[1:] == [("007", -0.9, "true"), ("é", None, "false")]


MIXED = export(
    [
        {"id": "a", "label": "x", "source": "curator"},
        {"id": "b", "label": "x", "source": "predicted"},
        {"id": "c", "label": "x", "source": "none"},
    ]
)


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (MIXED.drop(columns="source"), {}, "without its 'source' column"),
        (MIXED, {"label_column": "predicted_label"}, "holds predictions"),
        (
            MIXED.assign(label=["x", "y", ""]),
            {},
            "line 3, record b: the prediction 'x' was changed",
        ),
        (MIXED[["id", "predicted_label"]], {}, "choose the column of labels"),
        (MIXED[["id", "label"]].assign(source=["me", "predicted", "none"]), {}, "source 'me'"),
        (MIXED.assign(source="me"), {}, "the source 'me' is none of"),
        (MIXED[["id", "label"]].assign(revision=1, action="", undone=True), {}, "a label history"),
    ],
)
def test_an_export_whose_labels_are_in_doubt_is_refused(table, options, cause):
    with pytest.raises(InputError, match=cause):
        reimport(to_csv(table), MIXED, **options)


def test_an_export_that_a_curator_has_worked_on():
    def labels(table, **options):
        data = table.to_csv(sep=";", decimal=",", index=False).encode("utf-8-sig")
        return {label.id: label.label for label in reimport(data, MIXED, **options).labels}

    assert labels(MIXED[["source", "label", "id"]][::-1]) == {"a": "x"}
    assert labels(MIXED.rename(columns=str.upper)) == {"a": "x"}
    assert labels(MIXED.assign(label=["x", "x", "new"])) == {"a": "x", "c": "new"}
    assert labels(MIXED.assign(mine=["", "z", ""]), label_column="mine") == {"b": "z"}


def test_accepted_rows_are_left_out_and_an_edited_one_is_named():
    table = export([{"id": name, "label": "x", "source": "accepted"} for name in "ab"])
    found = reimport(to_csv(table.assign(label=["x", "y"])), table)
    assert found.labels == []
    edited, left_out = found.receipt.warnings
    assert "line 3, record b: the accepted label 'y'" in edited
    assert left_out.option == "restore_accepted"


def test_a_prediction_of_an_inner_level_is_no_edit():
    table = MIXED.assign(predicted_label="x;y")
    assert [label.id for label in reimport(to_csv(table), table).labels] == ["a"]


def test_marks_and_hints_come_across():
    table = MIXED.assign(status=["excluded", "parked", ""], hint=["", "", "z"], note="why")
    found = reimport(to_xlsx(table), table)
    assert [(m.id, m.verb, m.note) for m in found.marks] == [
        ("a", "exclude", "why"),
        ("b", "park", "why"),
    ]
    assert found.labels[-1] == GivenLabel("c", "z", "hint")
