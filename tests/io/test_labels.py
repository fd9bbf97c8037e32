import csv
import datetime
import io
import shutil
import subprocess

import openpyxl
import pytest

from ssvq.cli.flags.reading import with_flag
from ssvq.core import InputError, Record
from ssvq.io import File, TableOptions, preview_table, read_labels

RECORDS = [Record(name) for name in ("a1", "007", "1e5", "7", "spare")]
LABELS = {"a1": "Protéase", "007": "Nuc", "1e5": "1.0"}
CLEAN = "id,label\na1,Protéase\n007,Nuc\n1e5,1.0\n"


def table(data, records=RECORDS, **options):
    file = File("t.csv", data.encode() if isinstance(data, str) else data)
    return read_labels(file, records, TableOptions(**options))


def labels(data, **options):
    return {label.id: label.label for label in table(data, **options).labels}


def refusal(data, **options):
    with pytest.raises(InputError) as caught:
        table(data, **options)
    return "\n".join(map(with_flag, caught.value.args))


SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "Excel's CSV UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "Excel's separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "Numbers": "Table 1\n" + CLEAN.replace("\n", ",,\n") + ",,,\n",
    "title with a comma": "Families, 2nd round\n\n" + CLEAN.replace(",", ";"),
    "comments": "# made by a script, by hand\n# v2\n" + CLEAN,
    "no header": CLEAN.partition("\n")[2],
    "no header, label first": "Protéase,a1\nNuc,007\n1.0,1e5\n",
    "title and no header": "My labels\n" + CLEAN.partition("\n")[2],
    "empty rows": "\n,\n" + CLEAN.replace("\n", "\n,\n\n"),
    "order, case and extras": "Note,FAMILY,Accession\nx,Protéase,a1\n,Nuc,007\ny,1.0,1e5\n",
    "unusual names": "thing,verdict\n" + CLEAN.partition("\n")[2],
    "trailing delimiters": "id,label\na1,Protéase,\n007,Nuc,\n1e5,1.0,\n",
    "stray spaces": "id , label\n a1\xa0, Protéase\u200b\n\ufeff007 ,Nuc \n1e5,\xa01.0\n",
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "joined by cat": CLEAN + CLEAN,
    "pandas": ",id,label\n7,a1,Protéase\n8,007,Nuc\n9,1e5,1.0\n",
    "R write.csv": '"","id","label"\n"7","a1","Protéase"\n"8","007",Nuc\n"9","1e5",1.0\n',
    "R write.csv2": '"";"label";"p"\n"a1";"Protéase";0,5\n"007";Nuc;1,5\n"1e5";"1.0";2\n',
    "R write.table": '"id" "label"\n"7" "a1" "Protéase"\n"8" "007" Nuc\n"9" "1e5" 1.0\n',
    "R with tabs": '"n"\t"label"\n"a1"\t1\t"Protéase"\n"007"\t2\tNuc\n"1e5"\t3\t1.0\n',
    "a note of several lines": CLEAN.replace("label", "label,note").replace(
        "Nuc", 'Nuc,"one, two\nthree, four, five\nsix"'
    ),
    "stray quotes in a TSV": 'id\tlabel\tnote\na1\tProtéase\t"5 end\n007\tNuc\t\n1e5\t1.0\t\n',
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_ordinary_forms_read_as_the_clean_table(form):
    assert labels(SAME_AS_CLEAN[form]) == LABELS


def test_the_sheet_is_proposed_or_chosen(workbook):
    rows = [["Round 2"], [], [None, "ID", "Class"], [None, "007", "Nuc"], [None, 7.0, 2]]
    assert labels(workbook(about=[["read", "me"]], data=rows)) == {"007": "Nuc", "7": "2"}
    two = workbook(old=[["a1", "x"]], new=rows)
    assert "choose a sheet from 'old', 'new' (--sheet)" in refusal(two)
    assert labels(two, sheet="old") == {"a1": "x"}
    preview = preview_table(File("t", two), RECORDS, TableOptions(sheet="new"))
    assert (preview.sheets, preview.id_column, preview.label_column) == (
        ["old", "new"],
        "ID",
        "Class",
    )


def test_what_a_spreadsheet_has_damaged_is_no_label(workbook):
    dated = workbook(s=[["id", "label"], ["a1", datetime.date(2020, 9, 2)]])
    assert "line 2: the spreadsheet has turned the ID or label into a date" in refusal(dated)
    found = table("id,label\na1,#N/A\n7,x\n")
    assert [label.id for label in found.labels] == ["7"]
    assert "'#N/A' (1)" in found.receipt.warnings[0]


def test_columns_are_proposed_and_never_guessed():
    text = "id,family,subfamily\na1,x,y\n"
    preview = preview_table(File("t", text.encode()), RECORDS)
    assert preview[1:5] == (["id", "family", "subfamily"], "id", None, [["a1", "x", "y"]])
    assert "from 'family', 'subfamily' (--label-column)" in refusal(text)
    assert labels(text, label_column="SubFamily") == labels(text, label_column="3") == {"a1": "y"}
    assert "no single column is called 'clan'" in refusal(text, label_column="clan")
    assert "--id-column" in refusal("query,hit,label\na1,7,x\n")


def test_a_preview_finds_records_far_down_a_long_table():
    text = "thing,verdict\n" + "".join(f"x{n},y\n" for n in range(3000)) + "a1,z\n"
    assert preview_table(File("t", text.encode()), RECORDS).id_column == "thing"


def test_other_columns_are_kept_clear_of_the_exports_own():
    found = table("id,label,pH,note,pH\na1,x,7,mine,8\n")
    assert found.extra == {"a1": {"pH": "7", "note (imported)": "mine", "pH (5)": "8"}}


IDS = ["sp|P12345|NAME_HUMAN", "sp|P12345-2|NAME_HUMAN", "tr|Q99999|OTHER_MOUSE", "NP_000001.2"]
IDS += ["XP_000005.1", "XP_000005.2", "gi|5|ref|YP_000009.1|", "O11111", "gene.1", "KIN_YEAST/3-90"]


def test_the_receipt_accounts_for_every_row():
    rows = ["id,label", "P12345,Globin", "OTHER_MOUSE,globin ", "NP_000001,Globin", "O11111,a"]
    rows += ["O11111,b", "XP_000005,c", "nobody,d", "gene.1,"]
    found = table("\n".join(rows), [Record(name) for name in IDS])
    assert [label.label for label in found.labels] == ["Globin"] * 3
    assert [(label.id, label.label) for label in found.conflicts] == [
        ("O11111", "a"),
        ("O11111", "b"),
    ]
    assert found.receipt.lines() == [
        "Unmatched, not imported: 1 row: 'nobody' (line 8).",
        "Not imported: line 7, 'XP_000005' could be XP_000005.1, XP_000005.2.",
        "Read as one class, 'Globin': 'Globin', 'globin'. They can be kept apart by case.",
        "Conflict, not imported: O11111 is labelled 'a', 'b'.",
        "Found 1 class: Globin (3).",
        "t.csv: 8 rows; IDs from 'id', labels from 'label'.",
        "Matched 3 rows by a field of the ID, such as 'P12345' for sp|P12345|NAME_HUMAN.",
        "Matched 3 rows by exact ID.",
        "No label in 1 row.",
        "Read 3 labels.",
    ]


@pytest.mark.parametrize(
    "text", ["id,host,pH\na1,cow,7\n", "id,host\na1,cow\n", "id,sequence,host\na1,MKV,cow\n"]
)
def test_a_table_with_no_label_column_is_metadata(text):
    found = table(text)
    assert (found.labels, found.extra["a1"]["host"]) == ([], "cow")
    assert "sequence" not in found.extra["a1"]
    assert found.receipt.warnings[0].option == "label_column"
    assert labels(text, label_column="host") == {"a1": "cow"}


def test_any_table_can_be_read_as_metadata():
    found = table("id,family\na1,x\n", metadata=True)
    assert (found.labels, found.extra) == ([], {"a1": {"family": "x"}})


@pytest.mark.parametrize("row", ["{},k__B;p__F;g__X", "k__B;p__F;g__X,{}"])
def test_semicolons_in_a_lineage_are_not_the_delimiter(row):
    assert labels(f"{row.format('a1')}\n{row.format('007')}") == dict.fromkeys(
        ["a1", "007"], "k__B;p__F;g__X"
    )


def test_columns_of_ranks_give_a_lineage():
    text = "id,Genus,Phylum,Family\na1,G,P,F\n7,NA,P,F\n"
    assert labels(text, label_column="lineage", levels=">") == {"a1": "P>F>G", "7": "P>F"}


def merged_workbook():
    book = openpyxl.Workbook()
    rows = [["Round 2"], ["id", "label"], ["a1", "x"], ["007"], ["1e5"], ["spare"], ["7", "y"]]
    for row in rows:
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("B3:B5")
    book.save(out := io.BytesIO())
    return out.getvalue()


def test_a_merged_cell_holds_for_all_its_rows():
    assert labels(merged_workbook()) == {"a1": "x", "007": "x", "1e5": "x", "7": "y"}


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_workbook_saved_by_libreoffice(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(merged_workbook()))
    book.active["B6"], book.active["B7"] = "=NA()", '=LOWER("Y")'
    book.save(tmp_path / "in.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out"]
    subprocess.run([*convert, "in.xlsx"], cwd=tmp_path, check=True, capture_output=True)
    saved = (tmp_path / "out" / "in.xlsx").read_bytes()
    assert labels(saved) == {"a1": "x", "007": "x", "1e5": "x", "7": "y"}


def test_a_long_cell_is_read_and_the_csv_module_is_left_alone():
    many = [Record(f"gene_{n}") for n in range(20_000)]
    text = "group\tmembers\nOG1\t" + ", ".join(record.id for record in many)
    assert len(labels(text, records=many)) == 20_000
    assert csv.field_size_limit() == 131_072


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,label\nx,y\n", "no single column matches the records' IDs"),
        ("", "the table is empty"),
        ("id,label\n", "no rows below its header"),
        ("a1\n007\n", "only one column"),
        ("id,label\na1,kinase, putative\n7,x\n", "line 2: 3 cells in a table of 2 columns"),
        ("a1,x\n007,kinase, putative\n7,x\n", "line 2: 3 cells in a table of 2 columns"),
        ('id,label\na1,"x\n007,y\n', 'line 2: a quote (") is stray'),
        ('id\tlabel\na1\t"x\n007\ty\n7\tz"\n', 'line 2: a stray " joins this row'),
        ("id,sequence\na1,MKV\n", "choose the column of labels"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(text, cause):
    message = refusal(text)
    assert message.startswith("t.csv")
    assert cause in message
