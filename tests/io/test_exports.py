import csv
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from Bio import SeqIO
from hypothesis import example, given
from hypothesis import strategies as st

from ssvq.core import GivenLabel, InputError, Record, Records, class_key, tidy
from ssvq.io import File, TableOptions, read_labels
from ssvq.io.export.handover import Handover, to_handover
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
    assert reimport(write(table), table).labels == [
        GivenLabel(row["id"], row["label"], row["source"], row["curator"], "12:30", row["note"])
        for row in rows
        if row["source"] in PEOPLE
    ]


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


CLASSES = ["a/b", "a\\b", "A:B", "../../up", "CON", "激酶", "x" * 300, "=1, #2"]


@pytest.fixture(scope="module")
def handover():
    rows = [{"id": f"r{n}", "label": name, "source": "curator"} for n, name in enumerate(CLASSES)]
    rows += [{"id": "p", "label": "CON", "source": "predicted"}]
    rows += [{"id": "aside", "label": "CON", "source": "imported", "status": "set aside: empty"}]
    items = [Record(row["id"], "a protein", "MKV" * 30, "mk-V" * 30) for row in rows[:-1]]
    data = to_handover(
        Handover(
            table=export(rows),
            records=Records("protein", [*items, Record("aside", set_aside="empty")]),
            exemplars=[("p", "CON")],
            edges=pd.DataFrame({"source": ["r0"], "target": ["p"], "dissimilarity": [0.25]}),
            history=pd.DataFrame({"id": ["r0"]}),
            methods="Compared by alignment.",
            colours={name: f"#00000{n}" for n, name in enumerate(CLASSES)},
        )
    )
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_each_class_has_a_safe_distinct_file_with_the_original_letters(handover):
    files = {unguard(row["label"]): row["file"] for row in rows_of(handover["classes.csv"])}
    assert len({name.lower() for name in files.values()}) == len(CLASSES)
    assert all(re.fullmatch(r"classes/\d{3}\w{0,61}\.fasta", n, re.ASCII) for n in files.values())
    members = list(SeqIO.parse(io.StringIO(handover[files["CON"]]), "fasta"))
    assert [record.description for record in members] == [
        "r4 a protein [label_source=curator]",
        "p a protein [label_source=predicted]",
    ]
    assert members[0].seq == "mk-V" * 30
    assert handover["exemplars.fasta"].startswith(">p a protein [exemplar_of=CON]\nmk-V")


def test_the_colour_strip_follows_itols_template(handover):
    settings, data = handover["itol_colour_strip.txt"].split("\nDATA\n")
    kind, separator, *lines = settings.split("\n")
    assert (kind, separator) == ("DATASET_COLORSTRIP", "SEPARATOR TAB")
    fields = {key: values for key, *values in (line.split("\t") for line in lines)}
    assert len(fields["DATASET_LABEL"]) == len(fields["COLOR"]) == 1
    assert fields["LEGEND_SHAPES"] == ["1"] * len(CLASSES)
    legend = dict(zip(fields["LEGEND_LABELS"], fields["LEGEND_COLORS"], strict=True))
    rows = [line.split("\t") for line in data.splitlines()]
    assert rows[-1] == ["p", "#000004", "CON"]
    assert [colour for _, colour, _ in rows] == [legend[label] for _, _, label in rows]


def test_cytoscapes_edges_name_the_key_column_of_its_nodes(handover):
    nodes = {row["id"]: row for row in rows_of(handover["cytoscape_nodes.csv"])}
    assert handover["cytoscape_nodes.csv"].startswith("id,")
    (edge,) = rows_of(handover["cytoscape_edges.csv"])
    assert edge == {"source": "r0", "target": "p", "dissimilarity": "0.25"}
    assert (nodes["p"]["exemplar"], nodes["p"]["label_source"]) == ("true", "predicted")
    assert len(nodes) == len(rows_of(handover["labels.csv"])) == len(CLASSES) + 2


def test_the_readme_names_every_file(handover):
    names = {name.split("/")[0] for name in handover} - {"README.txt"}
    assert {name for name in names if name in handover["README.txt"]} == names
