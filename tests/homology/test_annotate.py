"""New sequences are classified one by one, and the project stays as it was."""

import io
import shutil

import numpy as np
import pandas as pd
import pytest

from ssvq import File, InputError, Project, ReadOptions
from ssvq.cli import main
from ssvq.core.support import NoCall
from ssvq.io.export.columns import EXPORT_COLUMNS
from ssvq.proximity.alignment.scoring import reverse_complement
from tests.fixtures import invented
from tests.homology.families import DNA, Inventor

MAKE = Inventor()
ANCESTORS = {name: MAKE.sequence(150) for name in "ABC"}
NEW = {
    "member": MAKE.mutant(ANCESTORS["A"], 0.2),
    "extended": MAKE.sequence(100) + MAKE.mutant(ANCESTORS["B"], 0.1),
    "fusion": MAKE.mutant(ANCESTORS["A"], 0.05) + MAKE.mutant(ANCESTORS["C"], 0.3),
    "stranger": MAKE.sequence(150),
    "gene": Inventor(DNA).sequence(90),
    "unknown": "X" * 80,
}


def fasta(sequences):
    return File("new.fasta", "".join(f">{k} of {k}\n{v}\n" for k, v in sequences.items()).encode())


def families(folder, make, ancestors, rate):
    members = {
        f"{name}{number}": sequence
        for name, ancestor in ancestors.items()
        for number, sequence in enumerate(make.family(ancestor, 25, rate))
    }
    project = Project.create(folder, fasta(members))
    project.set_labels({f"{name}{number}": name for name in ancestors for number in range(5)})
    return project


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = families(tmp_path_factory.mktemp("annotate") / "p", MAKE, ANCESTORS, 0.2)
    project.train()
    return project


@pytest.fixture
def project(trained, tmp_path):
    return Project.open(shutil.copytree(trained.folder, tmp_path / "p"))


def test_calls_reasons_and_regions(trained):
    table = trained.annotate(fasta(NEW))
    regions = ["match_start", "match_end", "second_start", "second_end"]
    assert list(table)[: len(EXPORT_COLUMNS) + 4] == [*EXPORT_COLUMNS, *regions]
    assert table["id"].tolist() == list(NEW)
    assert table["label"].tolist() == ["A", "B", "", "", "", ""]
    rows = table.set_index("id")
    assert rows.loc["extended", regions[:2]].tolist() == pytest.approx([101, 250], abs=12)
    assert rows.loc["fusion", regions].tolist() == pytest.approx([1, 150, 151, 300], abs=15)
    assert rows.loc["fusion", ["predicted_label", "second_label"]].tolist() == ["A", "C"]
    assert rows.loc["fusion", "in_set_b"]
    assert rows.loc["stranger", regions].isna().all()
    assert rows.loc["stranger", "no_call_reason"] == NoCall.UNRELATED.words
    assert "nucleotide" in rows.loc["gene", "no_call_reason"]
    assert rows.loc["member", "nearest_labelled"].startswith("A")
    assert rows.loc["member", "nearest_evalue"] < 1e-20


def test_coordinates_count_from_one_and_include_both_ends(trained):
    own = trained.snapshot().records["A0"].sequence
    row = trained.annotate(fasta({"copy": own})).iloc[0]
    assert row[["label", "match_start", "match_end"]].tolist() == ["A", 1, 150]


def test_a_result_does_not_depend_on_the_rest_of_the_file(trained):
    crowd = {f"x{n}": each for n, each in enumerate(MAKE.family(NEW["stranger"], 30))}
    together = trained.annotate(fasta(crowd | NEW | {"peptide": "GATTACA"})).set_index("id")
    for name, sequence in (NEW | {"peptide": "GATTACA"}).items():
        if name != "gene":
            alone = Project.open(trained.folder).annotate(fasta({name: sequence})).set_index("id")
            pd.testing.assert_series_equal(alone.loc[name], together.loc[name])


def test_nothing_in_the_project_changes(project):
    def contents():
        return {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}

    before = contents()
    project.annotate(fasta(NEW))
    assert contents() == before
    project.rename_class("A", "Alpha")
    project.set_labels({"B9": "B"})
    database = project.folder / "project.sqlite"
    before = database.read_bytes()
    assert project.annotate(fasta(NEW))["label"][0] == "Alpha"
    assert database.read_bytes() == before


def test_a_class_threshold_is_honoured(project):
    project.describe_class("A", threshold=10_000)
    table = project.annotate(fasta(NEW))
    assert table["label"].tolist()[:2] == ["", "B"]
    assert table["no_call_reason"][0] == NoCall.BELOW_THRESHOLD.words


def test_evidence_agrees_with_the_table(trained):
    found = trained.annotation(fasta(NEW))
    evidence = trained.annotation_evidence(found.records["member"])
    assert (evidence.predicted, evidence.called, evidence.in_project) == ("A", True, False)
    assert evidence.probability == pytest.approx(found.table["probability"][0], abs=1e-5)
    assert {hit.record.id[0] for hit in evidence.hits[:10]} == {"A"}
    assert not trained.annotation_evidence(found.records["stranger"]).called


def test_the_command_writes_the_table_and_moves_the_doubtful(project, tmp_path):
    (new := tmp_path / "new.fasta").write_bytes(fasta(NEW).data)
    command = ["annotate", str(project.folder), str(new), "-o", str(tmp_path / "out.csv")]
    assert main(command) == 0
    assert len(project.snapshot().records.items) == 75
    written = pd.read_csv(tmp_path / "out.csv", dtype=str, na_filter=False)
    assert written["label"].tolist() == ["A", "B", "", "", "", ""]
    assert written["match_end"][0].isdigit() and written["match_end"][3] == ""
    assert main([*command, "--add-doubtful"]) == 0
    assert "fusion" in (added := set(project.snapshot().records.position) & set(NEW))
    assert not added & {"stranger", "gene", "unknown"}
    workbook = pd.read_excel(io.BytesIO(project.annotation(new).export("xlsx")))
    assert workbook["id"].tolist() == list(NEW)


def test_either_strand_of_a_gene(tmp_path):
    make = Inventor(DNA)
    ancestors = {name: make.sequence(300) for name in "AB"}
    gene = make.sequence(200) + make.mutant(ancestors["B"], 0.05)
    new = fasta({"forward": gene, "back": reverse_complement(gene), "other": make.sequence(300)})
    table = families(tmp_path / "p", make, ancestors, 0.05).annotate(new)
    assert table["label"].tolist() == ["B", "B", ""]
    assert table["match_start"][:2].tolist() == pytest.approx([201, 1], abs=15)


def test_strings_are_judged_by_distance(tmp_path):
    make = Inventor("abcdefgh012345+")
    ancestors = {name: make.sequence(60) for name in "AB"}
    new = fasta({"near": make.mutant(ancestors["A"], 0.1), "far": make.sequence(60)})
    table = families(tmp_path / "p", make, ancestors, 0.1).annotate(new)
    assert table["label"].tolist() == ["A", ""]


def test_refusals(trained, tmp_path):
    with pytest.raises(InputError, match="nucleotide"):
        trained.annotate(fasta({"gene": NEW["gene"]}))
    with pytest.raises(InputError, match="no labels"):
        Project.create(tmp_path / "new", invented.proteins(range(9))).annotate(fasta(NEW))
    with pytest.raises(InputError):
        trained.annotate(7)
    options = ReadOptions(values="distance")
    own = Project.create(tmp_path / "own", invented.distances(9), options=options)
    with pytest.raises(InputError, match="own proximities"):
        own.annotate(fasta(NEW))


def test_the_nearest_label_is_found_behind_a_crowd(tmp_path):
    make = Inventor()
    a, b = make.unrelated(2, 150)
    crowd = {f"u{n}": each for n, each in enumerate(make.family(a, 40, 0.03))}
    project = Project.create(tmp_path / "p", fasta(crowd | {"A": make.mutant(a, 0.3), "B": b}))
    project.set_labels({"A": "A", "B": "B"})
    found = project.annotation(fasta({"new": make.mutant(a, 0.03)}))
    assert found.table["nearest_labelled"][0] == "A"
    nearest = project.annotation_evidence(found.records["new"]).candidates[0].members[0]
    assert np.isfinite(nearest.dissimilarity)


def test_a_threshold_holds_for_a_call_that_falls_back_to_its_class(project):
    """A distant relative of two subclasses is called as their parent."""
    make = Inventor()
    ancestor = make.sequence(400)[150:]  # its start is that of class A
    kinds = {f"P;{kind}": make.mutant(ancestor, 0.05) for kind in "xy"}
    members = {
        f"{name[-1]}{number}": (name, sequence)
        for name, first in kinds.items()
        for number, sequence in enumerate(make.family(first, 15, 0.05))
    }
    project.configure(levels=";", error_rate=0.7)
    project.add(fasta({record: sequence for record, (_, sequence) in members.items()}))
    project.set_labels({record: name for record, (name, _) in members.items()})
    far = fasta({f"far{number}": make.mutant(ancestor, 0.55) for number in range(10)})
    assert "P" in set(project.annotate(far)["label"])
    project.describe_class("P", threshold=10_000)
    assert set(project.annotate(far)["label"]) == {""}
