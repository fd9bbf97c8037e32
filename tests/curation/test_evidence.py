"""The evidence and exemplars that pages show."""

import re
from dataclasses import replace

import numpy as np
import pytest
from Bio.Align import PairwiseAligner
from Bio.Seq import reverse_complement
from hypothesis import given
from hypothesis import strategies as st

from ssvq import File, InputError, Project, ReadOptions, Scoring
from ssvq.core import Neighbours, Prediction, Record
from ssvq.core.support import NoCall
from ssvq.curation.evidence.columns import implied_distances
from ssvq.curation.evidence.differences import differences
from ssvq.curation.evidence.hits import percent
from ssvq.curation.evidence.links import database_link
from ssvq.curation.evidence.names import name_of
from ssvq.curation.evidence.record import evidence_of
from ssvq.proximity import align
from ssvq.ui import panel
from ssvq.ui.exploring import exemplars

LETTERS = list("ACDEFGHIKLMNPQRSTVWY")


def protein(seed, length=150):
    return "".join(np.random.default_rng(seed).choice(LETTERS, length))


def mutated(sequence, seed, count):
    rng, letters = np.random.default_rng(seed), list(sequence)
    for at in rng.choice(len(letters), count, replace=False):
        letters[at] = rng.choice(LETTERS)
    return "".join(letters)


def made(folder, sequences, labels=None, **settings):
    fasta = "".join(f">{name}\n{letters}\n" for name, letters in sequences.items())
    project = Project.create(folder / "made", File("f.fasta", fasta.encode()), **settings)
    project.set_labels(labels or {})
    project.train()
    return project


def families(size=6):
    return {f"{name}{n}": mutated(protein(ord(name)), n, 12) for name in "abc" for n in range(size)}


def words(view, found):
    html = panel.record_card(view, found) + panel.candidate_cards(view, found, named=True)
    return re.sub("<[^>]*>", "", html)


def test_evidence_agrees_with_the_table(project):
    view, table = project.snapshot(), project.table().set_index("id")
    prototypes = view.model.fit.prototypes
    for record, row in table[table["source"] != "curator"].iterrows():
        found = project.evidence(record, view)
        assert found.predicted == found.candidates[0].label == row["predicted_label"]
        assert found.probability == pytest.approx(row["probability"], abs=1e-3)
        assert found.called == (row["source"] == "predicted")
        decided = view.record_at(prototypes.exemplars[prototypes.assigned[view.row(record)]])
        shown = found.candidates[0].exemplar
        assert shown.record == decided if decided.id != record else True
        for candidate in found.candidates:
            assert view.state.evidence[candidate.members[0].record.id] == candidate.label
            assert record not in [hit.record.id for hit in candidate.members]
        for hit in found.hits:
            assert [hit.label, hit.source] == table.loc[hit.record.id, ["label", "source"]].tolist()


def test_the_hit_list_has_biopythons_alignments_and_needs_no_labels(tmp_path):
    project = made(tmp_path, families(9))
    hits, records = project.evidence("a0").table(), project.snapshot().records
    assert len(hits) == 20
    assert set(hits["id"][:8]) == {f"a{n}" for n in range(1, 9)}
    assert hits["evalue"][:8].max() < 1e-30 < 1e-3 < hits["evalue"][8:].min()
    aligner = PairwiseAligner(scoring="blastp", mode="local")
    for hit in hits[:8].itertuples():
        best = aligner.align(records["a0"].sequence, records[hit.id].sequence)[0]
        assert hit.identity == pytest.approx(best.counts().identities / best.length)
        assert hit.coverage == pytest.approx(np.ptp(best.coordinates[0]) / 150)
    tree, leaves = project.evidence("a0").tree
    assert (tree.leaves, [hit.record.id[0] for hit in leaves]) == (9, ["a"] * 8)
    for wrong in "nobody", 7:
        with pytest.raises(InputError):
            project.evidence(wrong)


def test_an_excluded_record_keeps_its_hit_list_and_leaves_the_others(tmp_path):
    project = made(tmp_path, families(9), {"a0": "A"})
    before = project.evidence("a1").table()["id"].tolist()
    project.mark("exclude", ["a1"])
    assert "a1" not in project.evidence("a2", project.snapshot()).table()["id"].tolist()
    found = project.evidence("a1")
    assert (found.table()["id"].tolist(), found.predicted) == (before, "")


def test_the_card_knows_a_label_that_the_model_has_yet_to_see(tmp_path):
    project = made(tmp_path, families(30), {"a0": "A", "b0": "B"})
    before = project.evidence("c1")
    assert not before.called
    assert before.confidence is before.credibility is None
    assert before.no_call_reason in words(project.snapshot(), before)
    assert "credibility" not in words(project.snapshot(), before)
    near = {hit.record.id for hit in before.hits}
    far = next(f"c{n}" for n in range(2, 30) if f"c{n}" not in near)
    project.set_labels({far: "C"})
    view = project.snapshot()
    found = project.evidence("c1", view)
    assert (found.candidates[0].label, found.called, found.probability) == ("C", False, None)
    assert f"Nearest labelled: {far} (C)" in words(view, found)
    assert "resembles no" not in words(view, found)
    assert project.evidence("a1", view).predicted == "A"
    kept = project.evidence("c1", view, order=["B", "A"])
    assert [each.label for each in kept.candidates] == ["B", "A", "C"]


def test_a_new_label_that_lies_further_off_leaves_the_verdict_alone(tmp_path):
    sequences = families() | {"far": mutated(protein(ord("a")), 99, 70)}
    project = made(tmp_path, sequences, {"a0": "A", "b0": "B"})
    before = project.evidence("a1")
    project.set_labels({"far": "Far"})
    after = project.evidence("a1", project.snapshot())
    assert (after.predicted, after.probability) == ("A", before.probability)
    assert "Far" in [each.label for each in after.candidates]


def test_the_tree_measures_hits_against_each_other(tmp_path):
    query = protein(1)
    other = "".join("W" if at % 10 == 5 else letter for at, letter in enumerate(query))
    sequences = {
        "query": query,
        "one": other,
        "twin": other,
        "left": query[:70],
        "right": query[80:],
    }
    found = made(tmp_path, sequences).evidence("query")
    hits = sorted(found.hits, key=lambda hit: hit.record.id)
    distances = implied_distances(found.record, hits)  # query, left, one, right, twin
    same = np.mean([a == b for a, b in zip(query, other, strict=True)])
    assert distances[0, 2] == pytest.approx(-np.log(same))
    assert distances[2, 4] == distances[1, 3] == 0


def test_only_a_link_with_no_alignment_rests_on_the_language_model(tmp_path):
    hits = made(tmp_path, families()).evidence("a0").hits
    assert not any(hit.by_language_model for hit in hits)
    aligner = hits[0].aligner._replace(scoring=Scoring(language_model="esm2-35m"))
    related, unrelated = (replace(hit, aligner=aligner) for hit in (hits[0], hits[-1]))
    assert (related.by_language_model, unrelated.by_language_model) == (False, True)
    assert "language model" in unrelated.likeness


def test_the_exemplar_shown_is_that_of_the_prototype_that_decided(tmp_path):
    project = made(tmp_path, families(), {"a0": "A", "a1": "A", "b0": "B", "b1": "B", "c0": "C"})
    view = project.snapshot()
    prototypes = view.model.fit.prototypes
    other = prototypes.assigned[view.row("c0")]
    prototypes.classes[other] = view.model.classes.index("A")
    prototypes.assigned[view.row("a3")], prototypes.exemplars[other] = other, view.row("c4")
    assert project.evidence("a3", view).candidates[0].exemplar.record.id == "c4"


def test_classes_are_sorted_by_size_and_by_doubt(project):
    view = project.snapshot()
    fit, doubted = view.model.fit, view.state.classes[2]
    fit.suspicion[:], fit.chances[:, 0] = 0, np.where(view.names[fit.predicted] == doubted, 0.2, 1)
    table = project.exemplars(view)
    assert (table["doubt"] > 0).groupby(table["label"]).any().sum() == 1
    assert exemplars.classes(table, "", "Most doubt", unconfirmed=False)[0] == doubted
    sizes = table.groupby("label")["members"].sum()
    assert sizes[exemplars.classes(table, "", "Largest", unconfirmed=False)].is_monotonic_decreasing


def test_a_hint_is_a_candidate_and_never_a_label(tmp_path):
    project = made(tmp_path, families(), {"a0": "A", "b0": "B", "c0": "C"})
    project.set_hints({"a1": "Old name", "a2": "Old name"})
    found = project.evidence("a1")
    (hinted,) = (each for each in found.candidates if each.hinted)
    assert (hinted.label, hinted.unverified, hinted.exemplar) == ("Old name", True, None)
    assert [(hit.record.id, hit.confirmed) for hit in hinted.members] == [("a2", False)]
    assert "its unverified name" in words(project.snapshot(), found)


def test_a_new_sequence_may_share_an_id_and_match_two_classes(tmp_path):
    sequences = families()
    view = made(tmp_path, sequences, {"a0": "A", "b0": "B"}).snapshot()
    a, b = map(view.model.classes.index, "AB")
    fusion = Record("a0", sequence=sequences["a0"] + sequences["b0"])
    one = {
        "candidates": [a, b],
        "chances": [0.5, 0.4],
        "p_values": [1, 1],
        "set_size": 2,
        "call": -1,
        "second": b,
    }
    one |= {"no_call": NoCall.TWO_CLASSES, "in_set_b": True, "prototype": -1, "best_hit": -1}
    said = Prediction(**{name: np.array([value]) for name, value in one.items()})
    near = Neighbours(np.array([[view.row("a0"), view.row("b0")]]), np.ones((1, 2)))
    found = evidence_of(view, fusion, said, near)
    assert [hit.record.id for hit in found.hits] == ["a0", "b0"]
    assert "A at 1 to 150andB at 151 to 300" in words(view, found)
    assert "Labelled A" not in words(view, found)
    found = evidence_of(view, Record("x", sequence=sequences["a0"] + protein(0)), said, near)
    assert "andB, through unlabelled relatives" in words(view, found)


def test_a_call_at_an_inner_level_is_what_the_card_predicts(tmp_path):
    project = made(tmp_path, families(), {"a0": "T:A", "a1": "T:B", "b0": "U"}, levels=":")
    view = project.snapshot()
    row, (inner, a, b) = view.row("a2"), map(view.model.classes.index, ["T", "T:A", "T:B"])
    fit = view.model.fit
    fit.call[row], fit.candidates[row], fit.chances[row] = inner, -1, 0
    fit.candidates[row, :2], fit.chances[row, :2] = (b, a), (0.5, 0.25)
    found = project.evidence("a2", view)
    assert (found.predicted, found.best_guess, found.probability) == ("T", "T:B", 0.75)
    assert "Predicted: T, probability at least 0.75" in words(view, found)
    assert {hit.record.id: hit.label for hit in project.evidence("a3", view).hits}["a2"] == "T"


def test_an_exemplar_that_nobody_confirmed_says_so(tmp_path):
    centre = protein(1)
    sequences = {f"m{n}": mutated(centre, n, 15) for n in range(8)} | {"centre": centre}
    project = made(tmp_path, sequences, dict.fromkeys(["m0", "m1", "m2"], "A"))
    view = project.snapshot()
    view.model.fit.prototypes.exemplars[:] = view.row("centre")
    text = words(view, project.evidence("m5", view))
    assert re.search(r"Nearest labelled.*m[012].*Exemplar not confirmed.*centre", text)
    assert not project.exemplars(view)["confirmed"].any()


def test_an_audit_question_gets_references_and_no_prediction(project):
    sample = project.start_audit(5)
    view = project.snapshot()
    found = project.evidence(sample[0], view)
    assert found.blind
    assert not (found.predicted or found.candidates or found.hits)
    references = project.references(sample[0], view.state.classes[::-1], view)
    assert list(references) == sorted(view.state.classes, key=str.casefold)
    for name, hits in references.items():
        assert [view.state.evidence[hit.record.id] for hit in hits] == [name] * 3
    others = [project.evidence(record, view) for record in view.records.position]
    seen = [hit for each in others for hit in each.hits if hit.record.id in sample]
    assert {(hit.label, hit.source) for hit in seen} == {("", "in audit")}


def test_the_telling_columns_are_those_planted(tmp_path):
    base, planted = protein(5), [20, 71, 99]

    def member(letters, seed):
        row = list(mutated(base, seed, 3))
        for at, letter in zip(planted, letters, strict=True):
            row[at] = letter
        return "".join(row)

    sequences = {
        f"{name}{n}": member(name * 3, ord(name) + 9 * n) for name in "WC" for n in range(4)
    }
    project = made(tmp_path, sequences | {"x": member("WWC", 0)}, {r: r[0] for r in sequences})
    stack = project.evidence("x").stack
    assert sorted(stack.telling) == planted
    shared = {block.label: np.flatnonzero(block.shared).tolist() for block in stack.blocks}
    assert shared == {"W": [20, 71], "C": [99]}


def test_the_hits_classes_go_before_those_that_the_model_rules_out(tmp_path):
    sequences = families(30) | {f"d{n}": protein(n) for n in range(2)}
    labels = {"a0": "A", "b0": "B", "d0": "D", "d1": "E"}
    project = made(tmp_path, sequences, labels)
    view = project.snapshot()
    row, fit = view.row("b1"), view.model.fit
    fit.candidates[row], fit.chances[row] = -1, 0
    fit.candidates[row, :3] = [view.model.classes.index(name) for name in "ADE"]
    fit.chances[row, :3], view.model.members[row] = (0.5, 0.01, 0.01), -1
    view.model.neighbours.indices[row] = near = [view.row(f"b{n}") for n in range(2, 22)]
    fit.call[near] = view.model.classes.index("B")
    assert [each.label for each in project.evidence("b1", view).candidates] == ["A", "B", "D"]


def test_own_proximities_get_a_hit_list_and_a_tree(tmp_path):
    rows = "id,x,y\n" + "".join(f"r{n},{n * n},1\n" for n in range(6))
    project = Project.create(
        tmp_path / "p", File("v.csv", rows.encode()), options=ReadOptions(values="features")
    )
    found = project.evidence("r0")
    assert [hit.record.id for hit in found.hits] == ["r1", "r2", "r3", "r4", "r5"]
    assert found.between[0, 1:].tolist() == [hit.dissimilarity for hit in found.hits]
    assert found.tree[0].leaves == 6


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda s: s, []),
        (lambda s: s[:37] + "W" + s[38:], ["{37}38W"]),
        (lambda s: "W" + s[1:-1] + "W", ["{0}1W", "{149}150W"]),
        (lambda s: s[:60] + s[63:100] + "C" + s[101:], ["del61-63", "{100}101C"]),
        (lambda s: s[:60] + "WW" + s[60:100] + "C" + s[101:], ["ins60WW", "{100}101C"]),
        (lambda s: s[20:] + "WW", ["20 fewer at the start", "2 more at the end"]),
        (lambda s: s[:75] + protein(9), None),
    ],
)
def test_differences_are_numbered_on_the_hit(edit, expected):
    hit = protein(3)
    found = differences(align(edit(hit), hit, "protein", Scoring()), edit(hit), hit)
    assert found == (expected and [each.format(*hit) for each in expected])


def test_differences_are_the_same_on_either_strand():
    hit = "".join(np.random.default_rng(0).choice(list("ACG"), 200))
    query = hit[3:50] + "T" + hit[51:]
    for strand in query, reverse_complement(query):
        pair = align(strand, hit, "nucleotide", Scoring(both_strands=True))
        assert differences(pair, strand, hit) == [f"{hit[50]}51T", "3 fewer at the start"]


@given(st.integers(1, 10**6))
def test_nothing_is_rounded_to_a_hundred_percent(length):
    assert float(percent((length - 1) / length)[:-1]) < 100
    assert percent(1) == "100%"


@pytest.mark.parametrize(
    ("description", "extra", "name"),
    [
        ("Toxin A OS=Naja naja OX=1", {}, "Toxin A"),
        ("kinase [Homo sapiens]", {}, "kinase"),
        ('gene=FER species="M.musculus"', {"gene": "FER"}, "FER"),
        ("[locus_tag=b1] [location=1..9]", {}, ""),
    ],
)
def test_titles_are_names_and_not_headers(description, extra, name):
    assert name_of(Record("x", description, extra=extra)) == name


def test_exemplars_stand_for_their_class_and_not_for_strangers(tmp_path):
    strangers = {f"s{n}": protein(1000 + n) for n in range(20)}
    project = made(tmp_path, families() | strangers, {"a0": "A", "a1": "A", "b0": "B", "b1": "B"})
    table, labels = project.exemplars(), project.table().set_index("id")["label"]
    for name, rows in table.groupby("label"):
        found = [project.exemplar(number) for number in rows.index]
        members = [member.id for each in found for member in each.members]
        assert sorted(members) == sorted(labels.index[labels == name])
        assert rows["members"].sum() == len(members) <= 6
        assert sum(weight for _, weight in found[0].mixture) == pytest.approx(1)


def test_conservation_dips_where_members_differ(tmp_path):
    common = protein(2, 65)
    sequences = {letter: f"{common[:30]}{letter}{common[31:]}" for letter in "ACDEFG"}
    found = made(tmp_path, sequences, dict.fromkeys(sequences, "One")).exemplar(0)
    assert found.conservation.tolist() == [1] * 30 + [0] + [1] * 34


@pytest.mark.parametrize(
    ("record", "address"),
    [
        ("sp|P69905|HBA_HUMAN", "uniprot.org/uniprotkb/P69905"),
        ("A0A087F761/12-90", "uniprot.org/uniprotkb/A0A087F761"),
        ("NP_000549.1", "protein/NP_000549.1"),
        ("gi|4504347|ref|NM_000558.5|", "nuccore/NM_000558.5"),
        ("sim00001", None),
        ("P69905?x=1", None),
    ],
)
def test_links(record, address):
    link = database_link(record)
    assert "".join(link[1:]).endswith(address) if address else link is None
