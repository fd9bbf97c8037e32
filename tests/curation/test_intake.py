"""Imports as steps of a project: hints, exports of colleagues, and adding and removing records."""

import pytest

from ssvq import File, InputError, Project, ReadOptions, TableOptions
from ssvq.cli import main

A, B = "MKVLAAGIVGLLLAQWERTY", "MSTNPKPQRKTKRNTNRRPQ"
FASTA = f">a Globin\n{A}\n>b hypothetical protein\n{B}\n>c Kinase\n{A}{B}\n>bad\nMK?V\n"


def file(text):
    return File("in", text.encode() if isinstance(text, str) else text)


def create(folder, rows=None, **arguments):
    return Project.create(folder, file(FASTA), rows and file(rows), **arguments)


def labels(project):
    return {record: event.label for record, event in project.snapshot().state.labels.items()}


def sequences(project):
    return {record.id: record.sequence for record in project.snapshot().records.items}


def test_unverified_names_are_hints_beside_a_tables_labels(tmp_path):
    options = ReadOptions(label_field="name", unverified=True)
    project = create(tmp_path, "id,label\na,Myoglobin\n", options=options)
    state = project.snapshot().state
    assert (state.evidence, state.conflicts) == ({"a": "Myoglobin"}, {})
    assert state.hints == {"a": "Globin", "c": "Kinase"}
    receipt = project.import_labels(file("id,label\nc,Src\n"), TableOptions(unverified=True))
    assert "Replaced 1 unverified name: c ('Kinase' to 'Src')." in receipt.warnings


def test_a_table_that_contradicts_verified_headers_gives_a_conflict(tmp_path):
    project = create(
        tmp_path, "id,label\na,Src\nc,kinase\n", options=ReadOptions(label_field="name")
    )
    assert labels(project) == {"a": "Globin", "c": "Kinase"}
    assert list(project.snapshot().state.conflicts) == ["a"]


def test_case_is_kept_at_import_and_afterwards(tmp_path):
    project = create(tmp_path, "id,label\na,aac-Ii\n")
    receipt = project.import_labels(file("id,label\nb,aac-II\n"))
    assert (labels(project)["b"], receipt.warnings[0].option) == ("aac-Ii", "keep_case")
    project.undo()
    project.import_labels(file("id,label\nb,aac-II\n"), TableOptions(keep_case=True))
    project.set_labels({"c": "aac-II"})
    assert labels(project) == {"a": "aac-Ii", "b": "aac-II", "c": "aac-II"}


def test_levels_become_the_projects(tmp_path):
    project = create(tmp_path / "one", "id,label\na,TK : Src\n", table=TableOptions(levels=":"))
    project.import_labels(file("id,label\nb,TK:unknown\n"))
    assert labels(project) == {"a": "TK:Src", "b": "TK"}
    with pytest.raises(InputError, match="parts levels with ':'"):
        project.import_labels(file("id,label\nc,x\n"), TableOptions(levels=";"))
    taxa = file(f">r;tax=k:Fungi,g:Mucor;\n{A}\n")
    by_lineage = Project.create(tmp_path / "two", taxa, options=ReadOptions(label_field="lineage"))
    assert by_lineage.snapshot().settings.levels == ";"


def test_a_colleagues_export(tmp_path):
    theirs, mine = create(tmp_path / "theirs", curator="them"), create(tmp_path / "mine")
    theirs.set_labels({"a": "x"})
    theirs.accept({"b": "x"})
    theirs.mark("park", ["c"], note="odd")
    mine.set_labels({"a": "y"})
    export = file(theirs.export("xlsx"))
    assert mine.import_labels(export).stored == "Stored 1 conflict, 1 parked record."
    assert (labels(mine), mine.snapshot().state.parked["c"].note) == ({"a": "y"}, "odd")
    mine.mark("dismiss", ["a"])
    again = mine.import_labels(export)
    assert (again.stored, again.warnings[0]) == ("", "Nothing was changed.")
    assert "already settled here, for 1 record: a." in again.warnings[-1]

    restored = create(tmp_path / "restored")
    restored.import_labels(export, TableOptions(restore_accepted=True))
    assert restored.snapshot().state.labels["b"].source == "accepted"
    receipt = restored.import_labels(file("id,label\nb,z\n"))
    assert receipt.warnings == ["Replaced 1 accepted prediction: b ('x' to 'z')."]


def test_an_accepted_label_edited_in_a_spreadsheet_is_refused_by_row(tmp_path):
    project = create(tmp_path, "id,label\na,x\n")
    project.accept({"b": "x", "c": "x"})
    rows = "id,label,source,predicted_label,in_set_b\nb,y,accepted,y,\nc,x,accepted,y,\n"
    named = [line for line in project.import_labels(file(rows)).warnings if "edited" in line]
    assert len(named) == 1 and "line 2, record b" in named[0]
    project.import_labels(file(rows.replace("y,accepted", "y,curator")))
    assert project.snapshot().state.evidence == {"a": "x", "b": "y"}


def test_adding_and_removing_can_be_undone(tmp_path):
    project = create(tmp_path, "id,label\na,x\n")
    before = sequences(project)
    project.add(file(f">d\n{B}W\n>e\n{B}Y\n"), file("id,label\nd,y\n"), only=["d"])
    assert list(sequences(project)) == [*before, "d"]
    project.remove(["a"])
    assert labels(project) == {"d": "y"}
    project.undo()
    project.undo()
    assert (sequences(project), labels(project)) == (before, {"a": "x"})


def test_a_corrected_sequence_replaces_its_record(tmp_path):
    project = create(tmp_path, "id,label\na,x\n")
    assert project.add(file(f">bad\n{B}W\n")).stored == "Stored 1 corrected sequence."
    with pytest.raises(InputError) as refused:
        project.add(file(f">a\n{A}W\n"))
    assert refused.value.options == ["replace"]
    project.add(file(f">a\n{A}W\n"), replace=True)
    assert (sequences(project)["bad"], sequences(project)["a"]) == (f"{B}W", f"{A}W")
    assert labels(project) == {"a": "x"}


def test_the_command_line_adds_the_flag_that_answers_a_message(tmp_path, capsys):
    (fasta := tmp_path / "s.fa").write_text(FASTA)
    folder = str(tmp_path / "p")
    assert main(["new", folder, str(fasta), "--label-field", "name", "--unverified"]) == 0
    assert "can be kept as classes (--keep-placeholders)." in capsys.readouterr().err
    assert "--" not in "".join(Project.open(folder).receipts()[0].lines)
    assert main(["remove", folder, "c"]) == 0
    assert Project.open(folder).snapshot().state.hints == {"a": "Globin"}


@pytest.mark.parametrize(
    "call",
    [
        lambda folder: Project.create(folder, 7),
        lambda folder: Project.create(folder, [None]),
        lambda folder: Project.create(folder, file(FASTA), options={"kind": "protein"}),
        lambda folder: ReadOptions(label_field=3),
        lambda folder: TableOptions(unverified="no"),
    ],
)
def test_wrong_types_are_refused(tmp_path, call):
    with pytest.raises(InputError):
        call(tmp_path)
