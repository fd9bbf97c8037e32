"""Finding doubtful labels, and reviewing the names that records came with."""

import numpy as np
import pytest

from ssvq import File, Project, TableOptions
from ssvq.cli import main
from ssvq.core import Neighbours
from ssvq.curation.review.misfits import misfits, named_neighbours

FAMILIES, MEMBERS, LONERS = 12, 5, 60


@pytest.fixture(scope="module")
def long_tail():
    """Small families among records with names of their own, with some names gone wrong."""
    rng, letters = np.random.default_rng(0), list("ACDEFGHIKLMNPQRSTVWY")
    sequences, names = {}, {}
    for family in range(FAMILIES + LONERS):
        ancestor = rng.choice(letters, 80)
        for member in range(MEMBERS if family < FAMILIES else 1):
            changed = np.where(rng.random(80) < 0.15, rng.choice(letters, 80), ancestor)
            sequences[f"f{family}m{member}"] = "".join(changed)
            names[f"f{family}m{member}"] = f"Family {family}"
    names |= {"f0m0": "Family 1", "f2m0": "Family 40", "f5m0": "hypothetical protein"}
    names |= {"f3m0": "Third", "f3m1": "Third"}
    fasta = "".join(f">{name}\n{sequence}\n" for name, sequence in sequences.items())
    table = "id,label\n" + "".join(f"{record},{name}\n" for record, name in names.items())
    return File("s", fasta.encode()), File("t", table.encode())


@pytest.fixture(params=[False, True], ids=["labels", "hints"])
def named(request, tmp_path, long_tail):
    return Project.create(tmp_path / "p", *long_tail, table=TableOptions(unverified=request.param))


def test_a_swapped_label_is_the_first_suspect_among_few_labels(project):
    state = project.snapshot().state
    record, name = next(iter(state.evidence.items()))
    project.set_labels({record: next(other for other in state.classes if other != name)})
    first = project.suspects().iloc[0]
    assert (first["id"], first["others_say"]) == (record, name)


def test_named_neighbours_are_reached_through_unnamed_ones():
    """On a line of five records, with only the ends and the fourth named."""
    indices = np.array([[1, -1], [0, 2], [1, 3], [2, 4], [3, -1]])
    line = Neighbours(indices, np.where(indices >= 0, 1.0, np.inf))
    found = named_neighbours(line, np.array([True, False, False, True, True]))
    assert found.indices[[0, 3, 4]].tolist() == [[3, -1], [4, 0], [3, -1]]
    assert found.distances[3].tolist() == pytest.approx([1, 3**0.25])


def test_two_names_mixed_through_one_large_group_give_few_suspects():
    rng = np.random.default_rng(0)
    points, classes = rng.normal(size=(300, 8)), (rng.random(300) < 0.3).astype(int)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    indices = distances.argsort(axis=1)[:, 1:21]
    near = Neighbours(indices, np.take_along_axis(distances, indices, axis=1))
    assert misfits(near, classes, classes[indices] == classes[:, None]).suspicion.max() < 0.5


def test_mistakes_lead_and_synonyms_and_loners_are_no_suspects(named):
    table = named.suspects()
    assert table["id"][:2].tolist() == ["f0m0", "f2m0"]
    assert table["others_say"][:2].tolist() == ["Family 0", "Family 2"]
    assert table["id"][table["suspicion"] > 0.5].tolist() == ["f0m0", "f2m0"]
    assert "4 are Family 0" in table["evidence"][0]


def test_two_names_of_one_group_are_suggested_as_synonyms(named):
    pairs = named.synonyms()
    assert pairs.iloc[0].tolist() == ["Third", "Family 3", 2, 3, 2]
    assert "Family 1" not in set(pairs["name"])


def test_a_name_above_its_neighbours_is_no_suspect(named):
    named.configure(levels=":")
    named.set_labels({f"f7m{member}": "Seventh:a" for member in range(1, MEMBERS)})
    named.set_labels({"f7m0": "Seventh", "f50m0": "Seventh"})
    assert named.suspects().set_index("id")["suspicion"]["f7m0"] < 0.1


def test_the_review_sets_old_names_against_new(named):
    named.set_labels({"f2m0": "Family 2", "f8m0": "Family 8"})
    named.rename_class("Third", "Family 3")
    table = named.review().set_index("id")
    assert table.index[0] == "f0m0"
    assert table.loc["f0m0", "nearest"].startswith("f0")
    assert table.loc["f0m0", "nearest_evalue"] < 1e-10
    by_label = "f60m0" in named.snapshot().state.labels
    wanted = {
        "f0m0": ["Family 1", "Family 0", "differs"],
        "f2m0": ["Family 40", "Family 2", "corrected"],
        "f8m0": ["Family 8", "Family 8", "confirmed"],
        "f3m0": ["Third", "Family 3", "renamed"],
        "f5m0": ["", "Family 5", "new name"],
        "f60m0": ["Family 60", "Family 60" * by_label, "agrees" if by_label else "unsupported"],
        "f9m0": ["Family 9", "Family 9", "agrees"],
    }
    assert {record: table.loc[record].tolist()[:3] for record in wanted} == wanted


def test_the_command_prints_and_writes_the_review(named, tmp_path, capsys):
    assert main(["review", str(named.folder), "-n", "1"]) == 0
    assert capsys.readouterr().out.split("\n")[1].startswith("f0m0\tFamily 1\tFamily 0\tdiffers")
    assert main(["review", str(named.folder), "-o", str(tmp_path / "review.csv")]) == 0
    assert "f0m0,Family 1,Family 0,differs" in (tmp_path / "review.csv").read_text()


def test_a_project_without_names_has_nothing_to_review(tmp_path, long_tail):
    project = Project.create(tmp_path, long_tail[0])
    assert project.suspects().empty and project.review().empty and project.synonyms().empty


def test_twins_with_different_labels(tmp_path):
    project = Project.create(tmp_path, File("s", b">a\nMKVLW\n>b\nMKVLW\n>c\nMKVLE\n"))
    project.set_labels({"a": "x", "b": "y", "c": "z"})
    assert project.twins() == [["a", "b"]]


def test_a_hint_given_later_is_reviewed_until_it_is_taken_away(named):
    def reviewed():
        return named.review().set_index("id").loc["f5m0"].tolist()[:3]

    named.set_hints({"f5m0": "Family 9"})
    assert reviewed() == ["Family 9", "Family 5", "differs"]
    named.set_hints({"f5m0": None})
    assert reviewed() == ["", "Family 5", "new name"]
