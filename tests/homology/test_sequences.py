"""Which proteins and nucleotides may be called, on invented families with known answers."""

import numpy as np
import pytest

from ssvq.core import Scoring
from ssvq.core.support import NoCall
from ssvq.curation.homology import flaw, homology_of, limits, matcher, matcher_for
from ssvq.curation.homology.masking import masked
from ssvq.curation.homology.sequences import SequenceHomology
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.scoring import reverse_complement
from tests.homology.families import DNA, Inventor, Verdict

LABELS = {"a labelled": "A", "b labelled": "B"}
HIS_TAG = "MGSSHHHHHHSSGLVPRGSHM"
ADAPTERS = "TCGTCGGCAGCGTCAGATGTGTATAAGAGACAG", "CTGTCTCTTATACACATCTCCGAGCCCACGAGAC"


def two_families(make, a, b, rate=0.2):
    return {
        "a labelled": make.family(a, 3, rate),
        "a": make.family(a, 8, rate),
        "b labelled": make.family(b, 3, rate),
        "b": make.family(b, 8, rate),
    }


@pytest.mark.parametrize("kind", ["protein", "nucleotide"])
def test_members_are_called_and_strangers_are_not(kind):
    make = Inventor(DNA) if kind == "nucleotide" else Inventor()
    groups = two_families(make, *make.unrelated(2, 240), rate=0.1)
    groups["alone"] = [*make.unrelated(30, 240), "XN"[kind == "nucleotide"] * 90]
    groups["other family"] = make.family(make.sequence(240), rate=0.1)
    found = Verdict(groups, LABELS, kind)
    assert (found.calls("a"), found.calls("b"), found.calls("a labelled")) == ({"A"}, {"B"}, {"A"})
    assert found.calls("alone") == found.calls("other family") == {None}
    related = found.homology.related()
    assert np.flatnonzero(~related).tolist() == found.rows["alone"]
    near = found.proximity.neighbours(20)
    family = np.array([record.description.split()[0] for record in found.records.items])
    true = (family[near.indices] == family[:, None]) & related[:, None]
    assert np.array_equal(found.homology.links(near), true)


def dressings():
    protein, dna = Inventor(), Inventor(DNA)
    carrier = protein.sequence(220)
    return {
        "His tag": ("protein", lambda x: HIS_TAG + x),
        "carrier protein": ("protein", lambda x: carrier + x),
        "tail tag": ("protein", lambda x: x + "EQKLISEEDLNSAVDYKDDDDK"),
        "poly-Q": ("protein", lambda x: x[:60] + protein.mutant("Q" * 60, 0.15) + x[60:]),
        "collagen": (
            "protein",
            lambda x: x + "".join(protein.choices(["GPP", "GPA", "GEP", "GAP", "GPQ"], k=40)),
        ),
        "coiled coil": ("protein", lambda x: x + protein.coil(45)),
        "adapters": ("nucleotide", lambda x: ADAPTERS[0] + x + ADAPTERS[1]),
        "poly-A": ("nucleotide", lambda x: x + "A" * 120),
        "microsatellite": ("nucleotide", lambda x: x[:70] + dna.mutant("CAG" * 50, 0.05) + x[70:]),
    }


@pytest.mark.parametrize("name", dressings())
def test_what_unrelated_sequences_share_is_no_support(name):
    kind, dress = dressings()[name]
    make = Inventor(DNA) if kind == "nucleotide" else Inventor()
    make.seed(1)
    groups = two_families(make, *make.unrelated(2, 140), rate=0.1)
    groups["strangers"] = make.unrelated(25, 110)
    for group in ("a labelled", "a", "strangers"):
        groups[group] = list(map(dress, groups[group]))
    found = Verdict(groups, LABELS, kind)
    assert (found.calls("a"), found.calls("strangers")) == ({"A"}, {None})
    assert found.reasons("strangers") & {NoCall.REPEATS, NoCall.PARTIAL}


def test_a_family_that_is_itself_repetitive_is_called():
    make = Inventor()
    repetitive = Inventor("CCCCSSKG").sequence(62)
    found = Verdict(two_families(make, repetitive, make.sequence(90), 0.15), LABELS)
    assert masked(encode([repetitive], "protein", Scoring())).mean() > 0.8
    assert found.calls("a") == {"A"}


def test_ordinary_sequences_are_seldom_masked():
    for kind, make in ("protein", Inventor()), ("nucleotide", Inventor(DNA)):
        assert masked(encode(make.unrelated(200, 300), kind, Scoring())).mean() < 0.02


def test_a_mask_does_not_depend_on_the_next_sequence():
    sequences = ["MKTAYIAKQRQISFVKSHFSRQQQ", "Q" * 30, Inventor().coil(6), "LEEKLKELEEK"]
    alone = [masked(encode([one], "protein", Scoring())) for one in sequences]
    assert np.array_equal(masked(encode(sequences, "protein", Scoring())), np.hstack(alone))
    assert [mask.mean() > 0.8 for mask in alone[:3]] == [False, True, True]


@pytest.mark.parametrize("plain_labels", [3, 1, 0])
def test_a_labelled_fusion_does_not_pass_its_class_to_the_other_part(plain_labels):
    make = Inventor()
    a, b, other = make.unrelated(3, 160)
    groups = two_families(make, a, b) | {"other": make.family(other, 12)}
    groups["a labelled"][plain_labels:] = [make.mutant(a, 0.2) + groups["other"][0]]
    found = Verdict(groups, LABELS)
    assert found.calls("other") == {None}
    assert found.calls("a") == ({"A"} if plain_labels else {None})


def test_a_chain_does_not_cross_an_unlabelled_fusion():
    make = Inventor()
    a, b, other = make.unrelated(3, 160)
    groups = two_families(make, a, b) | {"other": make.family(other)}
    groups["fusions"] = make.family(a + other, 3)
    found = Verdict(groups, LABELS)
    everything_a = np.zeros_like(found.y)
    no_call = found.homology.support(found.y, everything_a).no_call
    assert not no_call[found.rows["fusions"]].any()
    assert no_call[found.rows["other"] + found.rows["b"]].all()


def test_fragments_and_remote_members_are_reached_through_others():
    make = Inventor()
    a, b = make.unrelated(2, 200)
    groups, steps = two_families(make, a, b), [a]
    for _ in range(8):
        steps.append(make.mutant(steps[-1], 0.35))
    groups |= {"steps": steps[:-1], "far": steps[-1:], "fragments": [a[:50], a[120:]]}
    found = Verdict(groups, LABELS)
    assert flaw(steps[-1], a, "protein", Scoring()) == NoCall.UNRELATED
    predicted = np.where(np.isin(np.arange(len(found.y)), found.rows["b"]), 1, 0)
    no_call = found.homology.support(found.y, predicted).no_call
    assert not no_call[found.rows["far"] + found.rows["fragments"]].any()


def test_a_match_far_weaker_than_the_class_has_is_no_support():
    make = Inventor()
    a, b = make.unrelated(2, 500)
    groups = two_families(make, a, b, rate=0.03) | {"paralogues": make.family(a, 3, 0.7)}
    assert Verdict(groups, LABELS).reasons("paralogues") == {NoCall.WEAK}
    groups["a labelled"] = make.family(a, 3, 0.45)
    assert Verdict(groups, LABELS).calls("paralogues") == {"A"}


@pytest.mark.parametrize("size", [8, 40])
def test_two_classes_in_different_regions_are_both_named(size):
    make = Inventor()
    a, b = make.sequence(300), make.sequence(110)
    groups = two_families(make, a, b) | {"a": make.family(a, size), "b": make.family(b, size)}
    groups |= {"fusions": make.family(a + b, 2), "doubled": make.family(a + a, 2)}
    groups["extended"] = [make.mutant(a, 0.2) + make.sequence(150)]
    found = Verdict(groups, LABELS)
    assert found.both("fusions") == {"A+B"}
    assert found.both("a") == found.both("doubled") == found.both("extended") == {"A"}
    groups |= {"named": groups["fusions"][:1], "copy": [make.mutant(groups["fusions"][0], 0.01)]}
    assert Verdict(groups, LABELS | {"named": "A"}).both("copy") == {"A"}


def test_regions_follow_the_other_strand():
    make = Inventor(DNA)
    a, b, other = make.unrelated(3, 400)
    groups = two_families(make, a, b, 0.1) | {"other": make.family(other, rate=0.1)}
    groups["fusions"] = [reverse_complement(make.mutant(a + part, 0.1)) for part in (other, b)]
    found = Verdict(groups, LABELS, "nucleotide")
    assert found.both("fusions") == {"A", "A+B"}
    no_call = found.homology.support(found.y, np.zeros_like(found.y)).no_call
    assert no_call[found.rows["other"]].all()


def test_a_crowd_of_alleles_is_tied_though_no_label_is_among_its_neighbours():
    make = Inventor()
    a, b = make.unrelated(2, 150)
    groups = {"a labelled": make.family(a, 2, 0.01), "a": make.family(a, 40, 0.01)}
    groups |= {"crowd": make.family(make.mutant(a, 0.4), 40, 0.01), "b labelled": [b]}
    found = Verdict(groups, LABELS)
    assert found.calls("crowd") == {"A"}
    assert not found.support.near_identical[found.rows["crowd"]].any()
    assert found.support.near_identical[found.rows["a"]].all()


def test_a_crowd_of_paralogues_is_said_to_match_weakly_and_not_to_be_unrelated():
    make = Inventor()
    a, b = make.unrelated(2, 250)
    groups = {"a labelled": make.family(a, 4, 0.05), "b labelled": [b]}
    found = Verdict(groups | {"crowd": make.family(make.mutant(a, 0.62), 40, 0.01)}, LABELS)
    assert found.reasons("crowd") == {NoCall.WEAK}


def test_near_identical_counts_from_one_label_until_labels_say_otherwise():
    make = Inventor()
    a = make.sequence(200)
    groups = {"a labelled": [a], "a": make.family(a, 5, 0.01), "b labelled": make.unrelated(1, 90)}
    found = Verdict(groups | {"half": [a[:100]]}, LABELS)
    assert np.flatnonzero(found.support.near_identical).tolist() == found.rows["a"]
    groups["b labelled"].append(make.mutant(a, 0.02))
    assert not Verdict(groups, LABELS).support.near_identical.any()


def test_a_labelled_record_gets_nothing_from_its_own_label():
    make = Inventor()
    a, b, stray = make.unrelated(3, 150)
    groups = two_families(make, a, b) | {"stray": [stray], "followers": make.family(stray)}
    found = Verdict(groups, LABELS | {"stray": "A"})
    no_call = found.homology.support(found.y, np.maximum(found.y, 0)).no_call
    assert no_call[found.rows["stray"]].all()
    assert not no_call[found.rows["followers"] + found.rows["a labelled"]].any()


def test_a_class_without_members_gives_no_support():
    make = Inventor()
    found = Verdict(two_families(make, *make.unrelated(2, 100)), LABELS)
    for nothing in (-1, 2):
        assert found.homology.support(found.y, np.full_like(found.y, nothing)).no_call.all()
    unlabelled = np.full_like(found.y, -1)
    assert set(found.homology.support(unlabelled, unlabelled).no_call) == {NoCall.NO_LABELS}


def test_a_new_process_aligns_nothing_again(tmp_path, monkeypatch):
    make = Inventor()
    a, b = make.unrelated(2, 150)
    groups = two_families(make, a, b) | {"fusions": make.family(a + b, 2)}
    found = Verdict(groups, LABELS, cache=tmp_path)
    monkeypatch.delattr(matcher, "match")
    again = homology_of(found.records, Scoring(), found.proximity, tmp_path)
    assert np.array_equal(again.support(found.y, found.predicted), found.support)


def test_a_language_model_speaks_only_where_alignments_are_silent():
    make = Inventor()
    a, b = make.unrelated(2, 150)
    groups = two_families(make, a, b, 0.5) | {"remote": make.unrelated(4, 150)}
    groups |= {"unlike": make.unrelated(4, 150), "tagged": [HIS_TAG * 2 + make.sequence(150)]}
    groups["a labelled"][0] = HIS_TAG * 2 + groups["a labelled"][0]
    found = Verdict(groups, LABELS)
    angles = {"b": 2, "b labelled": 2, "unlike": 1}
    angle = np.array([angles.get(record.description, 0) for record in found.records.items])
    vectors = np.column_stack([np.cos(angle), np.sin(angle)]).astype(np.float32)
    sequences = [record.sequence for record in found.records.items]
    source = matcher_for("protein", Scoring(), None, found.homology.matcher.compute)
    homology = SequenceHomology(sequences, found.proximity.neighbours(20), source, vectors)
    no_call = homology.support(found.y, (angle == 2).astype(int)).no_call
    assert np.flatnonzero(no_call).tolist() == sorted(found.rows["unlike"] + found.rows["tagged"])


def test_a_shared_extra_domain_does_not_hide_the_class_region():
    make = Inventor()
    a, b, extra = make.sequence(100), make.sequence(100), make.sequence(300)
    groups = two_families(make, a, b, 0.45)
    groups["a labelled"] = [*make.family(a, 3, 0.3), a + extra]
    groups |= {"a": [], "swapped": [extra + make.mutant(a, 0.35)], "extra": [extra]}
    found = Verdict(groups, LABELS)
    assert (found.calls("swapped"), found.calls("extra")) == ({"A"}, {None})


def test_a_peptide_needs_nearly_all_its_letters():
    protein = Inventor().sequence(300) + "SLKDLAEVITG" + "P" * 5
    assert flaw("SLKDLAEVI", protein, "protein", Scoring()) == NoCall.NONE
    assert flaw("SLRDLGEIV", protein, "protein", Scoring()) == NoCall.UNRELATED


def test_a_distant_gene_is_too_weak_for_a_class_of_alleles():
    make = Inventor(DNA)
    a, b = make.unrelated(2, 900)
    groups = two_families(make, a, b, rate=0.02)
    groups |= {"distant": make.family(a, 3, 0.36), "variants": make.family(a, 3, 0.2)}
    found = Verdict(groups, LABELS, "nucleotide")
    assert (found.reasons("distant"), found.calls("variants")) == ({NoCall.WEAK}, {"A"})


def test_a_tag_is_no_support_for_a_record_that_is_little_else():
    make = Inventor()
    pair = HIS_TAG + make.sequence(10), HIS_TAG + make.sequence(120)
    assert flaw(*pair, "protein", Scoring()) == NoCall.PARTIAL


def test_a_shared_composition_that_masks_miss_is_no_support():
    first, second = Inventor("CWHYFMNDG").unrelated(2, 500)
    assert masked(encode([first, second], "protein", Scoring())).mean() < 0.1
    assert flaw(first, second, "protein", Scoring()) == NoCall.REPEATS


def hybrid(even, odd):
    """A sequence that is half identical to each of two, which need not resemble each other."""
    return "".join(pair[at % 2] for at, pair in enumerate(zip(even, odd, strict=True)))


def tied(sequences, labels):
    """Whether each sequence is supported when all are predicted in one class."""
    found = Verdict({str(at): [each] for at, each in enumerate(sequences)}, labels)
    no_call = found.homology.support(found.y, np.zeros_like(found.y)).no_call
    return [not no_call[found.rows[str(at)][0]] for at in range(len(sequences))]


def test_no_chain_rests_on_a_borderline_link(monkeypatch):
    make = Inventor()
    first, second, third = make.unrelated(3, 150)
    chain = [first, near := hybrid(first, second), hybrid(third, near)]
    assert tied(chain, {"0": "A"})[1:] == [True, True]
    monkeypatch.setattr(limits, "EVALUE", 1e-60)
    assert tied(chain, {"0": "A"})[1:] == [True, False]


def test_two_labels_support_each_other_through_the_records_between():
    make = Inventor()
    chain = [make.sequence(200)]
    for _ in range(14):
        chain.append(make.mutant(chain[-1], 0.45))
    assert all(tied(chain, {"0": "A", "14": "A"}))


def test_a_region_survives_a_link_through_a_fragment():
    make = Inventor()
    start, end = make.unrelated(2, 130)
    fragment = hybrid(start, make.sequence(130))
    whole = hybrid(make.sequence(130), fragment) + make.sequence(130)
    sequences = [*make.family(start + end, 2, 0.2), fragment, whole, whole[140:]]
    assert all(tied(sequences, {"0": "A", "1": "A"}))


def test_a_second_class_is_found_through_a_relative_that_is_predicted_wrongly():
    make = Inventor()
    a, b = make.unrelated(2, 160)
    stray = hybrid(b, make.sequence(160))
    groups = two_families(make, a, b, 0.3) | {"stray": [stray]}
    groups["fusion"] = [make.mutant(a, 0.1) + hybrid(make.sequence(160), stray)]
    found = Verdict(groups, LABELS)
    found.predicted[found.rows["stray"]] = 0
    assert found.homology.support(found.y, found.predicted).second[found.rows["fusion"]] == 1


def test_a_language_model_adds_nothing_to_a_class_of_close_relatives():
    make = Inventor()
    a = make.sequence(400)
    found = Verdict({"a labelled": [a, a[:40]], "a": make.family(a), "x": [a[::-1]]}, LABELS)
    sequences = [record.sequence for record in found.records.items]
    near, alike = found.proximity.neighbours(20), np.ones((len(sequences), 1), np.float32)
    homology = SequenceHomology(sequences, near, found.homology.matcher, alike)
    no_call = homology.support(found.y, np.zeros_like(found.y)).no_call
    assert no_call[found.rows["x"]].all() and not no_call[found.rows["a"]].any()
