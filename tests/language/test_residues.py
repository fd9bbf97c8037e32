"""The positions that tell two classes apart, from Python and the command line."""

import io
import shutil
from itertools import combinations, product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import reverse_complement

from ssvq import InputError, Project
from ssvq.cli import main
from ssvq.curation.columns.numbering import position_names
from ssvq.learn.columns.telling import separate
from tests.language.invented import fasta, random_proteins

NAMES = ["acid;Asp", "=base<b>", "acid;Glu", "ring"]


@pytest.fixture(scope="module")
def project(enzymes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("enzymes")
    sequences = enzymes.sequences[:200] + random_proteins(3, 90)
    made = Project.create(folder / "p", fasta(folder / "in.fasta", sequences), levels=";")
    labels = {f"p{n}": NAMES[enzymes.truth[n]] for n in range(60)}
    made.set_labels(labels | {"p200": "stranger", "p201": "ring"})
    made.train()
    return made


def test_separation_is_the_difference_between_less_that_within():
    points, first = np.random.default_rng(0).normal(size=(9, 5, 3)), np.arange(9) < 4
    points[first, 0] += 5

    def mean_difference(pairs):
        return np.mean([((a - b) ** 2).sum(axis=1) for a, b in pairs], axis=0)

    within = sum(mean_difference(combinations(points[side], 2)) for side in (first, ~first)) / 2
    between = mean_difference(product(points[first], points[~first]))
    found = separate(points, first)
    assert found.separation == pytest.approx(between - within, abs=1e-4)
    # One of the 126 ways to choose four of nine rows is the true one.
    assert found.p_value[0] == pytest.approx(1 / 126, abs=0.008) and found.p_value[1:].min() > 0.3


def test_columns_that_the_reference_lacks_are_named_by_their_neighbour():
    names = position_names(np.array([-1, -1, 4, 5, -1, -1, 8]), 10)
    assert names == ["14-2", "14-1", "14", "15", "15+1", "15+2", "18"]


def test_the_deciding_positions_come_first_and_alone_are_significant(project):
    found = project.residues("ACID;asp", "=base<b>")
    top = found.table.head(3).sort_index()
    assert top["position"].tolist() == ["21", "48", "72"]
    assert top["first_residues"].tolist() == ["D 100%", "W 100%", "G 100%"]
    assert top["second_residues"].tolist() == ["K 100%", "A 100%", "F 100%"]
    assert (found.table["p_value"] < 0.01).sum() == 3
    assert "15 of acid;Asp and 15 of =base<b>" in found.summary()
    assert pd.read_csv(io.BytesIO(found.csv()))["second_class"][0] == "'=base<b>"
    texts = [node.text for node in ElementTree.fromstring(found.logos(3)).iter()]
    assert "=base<b>" in texts and texts.count("48") == 2


def test_positions_are_numbered_on_the_reference(project, enzymes):
    text = f"{'GS' * 5}{enzymes.root[:30]}{enzymes.root[33:]}"
    found = project.residues(
        "acid;Asp", "acid;Glu", reference=f">mine x\n{text.lower()}", start=101
    )
    assert set(found.table["position"][:2]) == {"155", "179"} and found.reference == "mine"
    assert project.residues("acid", "ring", reference="p100").reference == "p100"


def test_inner_levels_predictions_and_strangers_as_members(project):
    found = project.residues("acid", "ring")
    assert [len(rows) for rows in found.rows] == [30, 15] and found.left_out == 1
    assert len(project.residues("acid", "ring", predicted=True).rows[0]) > 30


def test_a_record_sides_with_its_class_and_is_no_member(project):
    found = project.residues("acid;Asp", "ring", record="p3")
    assert [len(rows) for rows in found.rows] == [15, 14] and found.reference == "p3"
    top = found.table.head(2).sort_index()
    assert top[["record_residue", "sides_with"]].values.tolist() == [["Y", "ring"], ["F", "ring"]]
    assert "p3 sides with acid;Asp at 0 and with ring at 2." in found.summary()
    assert project.residues(record="p3").classes[0] == "ring"
    assert project.residues(second="ring", record="p0").classes == ("acid;Asp", "ring")


@pytest.mark.parametrize(
    ("classes", "options", "cause"),
    [
        (["ring"], {}, "Name two classes"),
        (["ring", "nothing"], {}, "no class 'nothing'"),
        (["acid", "acid;Asp"], {}, "two separate classes"),
        (["acid", "stranger"], {}, "do not align with each other"),
        (["acid", "ring"], {"reference": "p202"}, "p202 does not align"),
        (["acid", "ring"], {"reference": "p9999"}, "neither a record's ID nor"),
        (["acid", "ring"], {"start": "1"}, "whole number"),
        ([1, 2], {}, "must be text"),
    ],
)
def test_refusals_name_the_cause(project, classes, options, cause):
    with pytest.raises(InputError, match=cause):
        project.residues(*classes, **options)


def test_the_columns_in_use_are_listed_and_shown_beside_the_separation(project, enzymes):
    table = project.learnt_columns(enzymes.root, start=11)
    assert set(table["position"][:3]) == {"31", "58", "82"}
    assert table["relevance"].sum() == pytest.approx(1, abs=0.01)
    assert project.residues("acid;Asp", "=base<b>").table["relevance"][:3].sum() > 0.8
    with pytest.raises(InputError, match="matches no family"):
        project.learnt_columns("p202")


def test_another_model_does_not_show_the_columns_of_the_last(project, tmp_path):
    copy = Project.open(shutil.copytree(project.folder, tmp_path / "copy"))
    assert not copy.learnt_columns().empty
    copy.configure(model="harmonic")
    assert copy.learnt_columns().empty


def test_the_project_and_new_sequences_are_classified_by_them(project, enzymes, tmp_path):
    own = project.table()["predicted_label"][:200]
    new = project.annotate([fasta(tmp_path / "new.fasta", enzymes.sequences[200:], "q")])
    right = np.r_[own, new["predicted_label"]] == np.array(NAMES)[enzymes.truth]
    assert right[:200].mean() > 0.97 and right[200:].mean() > 0.97


def test_nucleotides_on_either_strand_and_fragments(tmp_path):
    random = np.random.default_rng(0)
    rows = np.tile(random.choice(list("ACGT"), 200), (12, 1))
    rows[np.arange(12), 10 + 4 * np.arange(12)] = "N"
    rows[:6, 99], rows[6:, 99] = "A", "C"
    texts = ["".join(row) for row in rows]
    texts[6:11] = [text[:150] for text in texts[6:11]]
    texts[1::2] = map(reverse_complement, texts[1::2])
    made = Project.create(tmp_path / "p", fasta(tmp_path / "in.fasta", texts))
    made.set_labels({f"p{n}": "ab"[n // 6] for n in range(12)})
    forward, backward = (made.residues("a", "b", reference=r).table for r in ("p0", "p1"))
    assert forward[["position", "first_residues"]].values.tolist() == [["100", "A 100%"]]
    assert backward[["position", "first_residues"]].values.tolist() == [["101", "T 100%"]]


def test_the_command_writes_the_table_and_the_logos(project, tmp_path, capsys):
    table, figure = tmp_path / "out.csv", tmp_path / "out.svg"
    arguments = [project.folder, "acid;Asp", "ring", "--top", 2, "-o", table, "--plot", figure]
    assert main(["residues", *map(str, arguments)]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 3
    assert set(pd.read_csv(table)["position"][:2]) == {21, 72}
    assert ElementTree.parse(figure).getroot().tag.endswith("svg")
