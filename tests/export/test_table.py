import pandas as pd
import pytest

from ssvq import Compute, Project, Scoring
from ssvq.core import Record
from ssvq.curation.export import table as export
from ssvq.proximity import align
from tests.export.conftest import FAMILIES, make_project


def check_figures(project):
    view, table = project.snapshot(), project.table().set_index("id")
    for record, row in table.iterrows():
        sequences = (view.records[each].sequence for each in (record, row["nearest_labelled"]))
        pair = align(*sequences, "protein", view.settings.scoring)
        found = row[["nearest_identity", "nearest_coverage", "nearest_hit_coverage"]].tolist()
        assert found == pytest.approx([pair.identity, pair.a_coverage, pair.b_coverage], abs=1e-4)
        assert row["nearest_evalue"] / pair.evalue(view.records.residues) == pytest.approx(1, 0.06)
    return table


def test_the_hit_columns_are_those_of_the_alignment_under_any_scoring(project):
    piece = check_figures(project).loc["piece"]
    assert (piece["nearest_coverage"], piece["nearest_hit_coverage"]) == (1, round(65 / 90, 4))
    project.configure(scoring=Scoring(matrix="PAM30", gap_open=10, gap_extend=1))
    project.train()
    check_figures(project)


def test_a_later_run_aligns_only_new_pairs_on_the_threads_asked_for(project, monkeypatch):
    first, calls, measure = project.table(), [], export.hit_figures

    def counting(pairs, kind, scoring, compute, progress):
        calls.append((len(pairs), compute.threads))
        return measure(pairs, kind, scoring, compute, progress)

    monkeypatch.setattr(export, "hit_figures", counting)
    again = Project.open(project.folder)
    again.compute = Compute(threads=1)
    pd.testing.assert_frame_equal(again.table(), first)
    assert not calls
    again.set_labels({"B0": None})
    again.train()
    moved = (check_figures(again)["nearest_labelled"].to_numpy() != first["nearest_labelled"]).sum()
    assert calls == [(moved, 1)]


def test_a_hint_has_a_column_of_its_own(project):
    project.set_hints({"A9": "guess"})
    row = project.table().set_index("id").loc["A9"]
    assert (row["hint"], row["label"], row["source"]) == ("guess", "A", "predicted")


def test_an_imported_column_never_takes_a_name_twice():
    columns = export.imported_columns([Record("a", extra={"Hint": "x", "Hint (imported)": "y"})])
    assert columns.iloc[0].to_dict() == {"Hint (imported) (imported)": "x", "Hint (imported)": "y"}


def test_a_fusion_has_its_other_class_as_second_label(tmp_path):
    sequences = {f"{name}{n}": text for name, own in FAMILIES.items() for n, text in enumerate(own)}
    labels = {record: record[0] for record in sequences}
    project = make_project(
        tmp_path, sequences | {"both": sequences["A0"] + sequences["C0"]}, labels
    )
    table = project.table().set_index("id")
    assert sorted(table.loc["both", ["predicted_label", "second_label"]]) == ["A", "C"]
    assert set(table["second_label"].drop("both")) == {""}
