"""Groups, and what the map shows."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from ssvq import File, InputError, Project
from ssvq.cli import main
from ssvq.core import Neighbours
from ssvq.curation.evidence.map import Role, numbers_in
from ssvq.curation.groups.finding import map_edges
from ssvq.curation.groups.louvain import louvain
from tests.curation.test_evidence import mutated, protein

SIZES = {"a": 14, "b": 10, "c": 6}


@pytest.fixture
def mixed(tmp_path):
    """Three families, and strangers that share only a tag with each other and with the first."""
    tag = "MGSSHHHHHHSSGLVPRGSH"
    entries = {
        f"{name}{n} Enzyme {name} OS=Taxon {n % 2}": mutated(protein(ord(name)), n, 20)
        for name, size in SIZES.items()
        for n in range(size)
    }
    entries |= {f"s{n}": protein(n) for n in range(30)}
    fasta = "".join(f">{h}\n{tag * (h[0] in 'as')}{letters}\n" for h, letters in entries.items())
    return Project.create(tmp_path / "mixed", File("f.fasta", fasta.encode()))


@pytest.mark.parametrize("resolution", [0.5, 1, 2])
def test_louvain_recovers_planted_communities(resolution):
    rng, planted = np.random.default_rng(0), np.arange(300) // 30
    edges = np.triu(rng.random((300, 300)) < np.where(planted == planted[:, None], 0.5, 0.01), 1)
    found = louvain(sparse.csr_array(edges + edges.T, dtype=float), resolution, rng)
    assert adjusted_rand_score(planted, found) == 1


def test_louvain_joins_cliques_in_a_ring_where_modularity_says_so():
    # Two triangles of a ring of 16 are better joined below a resolution of 16 / 8.
    graph = sparse.block_diag([1 - np.eye(3)] * 16).toarray()
    ends = np.arange(2, 48, 3), np.arange(3, 49, 3) % 48
    graph[ends] = graph[ends[::-1]] = 1
    found = [louvain(sparse.csr_array(graph), r, np.random.default_rng(0)) for r in (2.1, 1.9)]
    assert adjusted_rand_score(np.arange(48) // 3, found[0]) == 1
    assert 8 <= found[1].max() + 1 <= 11


def test_groups_need_no_labels_and_set_strangers_apart(mixed):
    table = mixed.groups()
    assert table["id"].tolist() == list(mixed.snapshot().records.position)
    assert table["group"].tolist() == [1] * 14 + [2] * 10 + [3] * 6 + list(range(4, 34))
    summary = mixed.grouping().summary(2)
    assert (summary.name, summary.lengths) == ("Enzyme b", (150, 150, 150))
    assert summary.taxa == [("Taxon 0", 5), ("Taxon 1", 5)]
    assert mixed.grouping().singletons == [f"s{n}" for n in range(30)]

    mixed.mark("exclude", [summary.representative.id])
    after = mixed.grouping().summary(2)
    assert sorted([*after.ids, summary.representative.id]) == sorted(summary.ids)
    mixed.add(File("more.fasta", f">new\n{protein(ord('c'))}\n".encode()))
    assert mixed.groups().iloc[-1].tolist() == ["new", 3, 7]
    for wrong in 3, "fine", 0.5, None:
        with pytest.raises(InputError):
            mixed.groups(wrong)


def test_a_representative_is_at_hand_and_has_the_groups_commonest_label(mixed):
    first = mixed.grouping().summary(3).representative.id
    mixed.mark("park", [first])
    second = mixed.grouping().summary(3).representative.id
    rest = sorted(set(mixed.grouping().summary(3).ids) - {first, second})
    mixed.set_labels({second: "Odd"} | dict.fromkeys(rest[:2], "Usual"))
    group = mixed.grouping().summary(3)
    assert first != second
    assert (group.name, group.representative.id in rest) == ("Usual", True)


def test_chance_edges_reach_no_large_family_on_the_map():
    # A ring of 40, two pairs and a singleton. Each has one more edge, which is chance.
    relatives = [*range(1, 40), 0, 41, 40, 43, 42, 0]
    chance = [40] * 40 + [0, 42, 44, 40, 42]
    real = np.column_stack([np.arange(45) < 44, np.zeros(45, bool)])
    kept = map_edges(Neighbours(np.column_stack([relatives, chance]), np.ones((45, 2))), real)
    assert (kept[:, 0] == real[:, 0]).all()
    assert np.flatnonzero(kept[:, 1]).tolist() == [41, 43]


def test_finer_groups_nest_in_coarser_ones(project, few_proteins):
    levels = pd.DataFrame({detail: project.groups(detail)["group"] for detail in range(-2, 3)})
    for detail in range(-1, 3):
        assert levels.groupby(detail)[detail - 1].nunique().max() == 1
    assert levels[2].nunique() > levels[-2].nunique()
    truth = project.groups()["id"].map(few_proteins[1])
    assert adjusted_mutual_info_score(truth, levels[0]) > 0.83


def test_kinases_are_grouped_by_family(real_data, tmp_path):
    table = Project.create(tmp_path / "p", real_data / "kinases" / "seqs.fasta").groups()
    table = table.merge(pd.read_csv(real_data / "kinases" / "labels.csv"))
    assert adjusted_mutual_info_score(table["label"], table["group"]) >= 0.83


def test_a_group_is_named_from_the_shell_and_a_divided_class_is_found(mixed, tmp_path, capsys):
    def run(*words):
        assert not main([words[0], str(mixed.folder), *map(str, words[1:])])
        return capsys.readouterr()

    mixed.set_hints({"c0": "Old name"})
    listing = run("groups", "-o", tmp_path / "groups.csv").out.splitlines()
    assert [line.split("\t")[2] for line in listing] == ["name", "Enzyme a", "Enzyme b", "Old name"]
    assert pd.read_csv(tmp_path / "groups.csv").equals(mixed.groups())
    chosen = mixed.grouping().summary(1).representative.id
    run("groups", "--name", 1, "A")
    state = mixed.snapshot().state
    assert state.evidence == {chosen: "A"}
    assert list(state.open_hints.values()).count("A") == 13
    assert not mixed.splits()
    assert (
        f"{chosen}\tEnzyme a\tA\tcurator" in run("evidence", "a0" if chosen != "a0" else "a1").out
    )
    assert f"A\t{chosen}" in run("exemplars").out

    mixed.set_labels({f"{name}{n}": "A" for name in "ab" for n in range(6)} | {"c0": "C"})
    (split,) = mixed.splits()
    assert (split.label, split.groups) == ("A", [1, 2])
    assert [{record[0] for record in part} for part in split.members] == [{"a"}, {"b"}]


def test_the_map_rings_strangers_and_colours_by_level(mixed):
    mixed.configure(levels=":")
    mixed.set_labels({"a0": "X:A", "a1": "X:A", "b0": "X:B", "c0": "Y:C"})
    mixed.mark("exclude", ["s0"])
    mixed.train()
    shown = mixed.map_view()
    ids = mixed.snapshot().records.ids[shown.positions].tolist()
    assert "s0" not in ids
    assert shown.alone.tolist() == [record[0] == "s" for record in ids]
    assert ((np.linalg.norm(shown.points, axis=1) > 0.92) == shown.alone).all()
    assert shown.roles()[ids.index("b0")] in (Role.LABELLED, Role.EXEMPLAR)
    assert shown.choices()[:2] == ["Class", "Class at level 1"]
    top = shown.colouring("Class at level 1")
    assert [top.values[ids.index(record)] for record in ("a0", "b0", "c0", "s1")] == [*"XXY", ""]
    assert len(set(top.colours.values())) == 2
    assert all(len(shown.colouring(by).values) == len(ids) for by in shown.choices())
    assert ">X:B<" in mixed.map_svg()
    assert ">X:B<" not in mixed.map_svg(level=1)


def test_the_map_hides_what_an_audit_waits_for(project):
    sample = project.start_audit(5)
    shown = project.map_view()
    hidden = np.isin(project.snapshot().records.ids[shown.positions], sample)
    for by in "Class", "Probability", "Credibility":
        assert set(np.array(shown.colouring(by).values)[hidden]) == {""}


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "NA", "2,25", ""], [1.5, np.nan, 2.25, np.nan]),
        (["950", "1,234.5", "n.d."], [950, 1234.5, np.nan]),
        (["0,125", "1,250", "\u22121e-3"], [0.125, 1.25, -0.001]),
        ([*map(str, range(13)), "#N/A", "inf"], [*range(13), np.nan, np.nan]),
        (["1", "2", "3", "NA"], None),
        (["1.5", "soil", "gut", "sea"], None),
        (["", ""], None),
    ],
)
def test_number_columns_are_scales(cells, numbers):
    found = numbers_in(cells)
    assert found is None if numbers is None else np.allclose(found, numbers, equal_nan=True)
