import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from Bio.Seq import reverse_complement

from ssvq.core import InputError
from ssvq.figures.logo import letter_heights, logo
from ssvq.profiles import align_family, build_profile
from ssvq.profiles.cutoffs import LOWEST, MISS_COST, propose_threshold
from ssvq.profiles.words import WordIndex
from tests.profiles.invented import drawn, family


def test_a_known_insertion_deletion_and_flank_are_placed():
    ancestor = drawn(80)
    inserted, deleted = ancestor[:40] + "WWWWW" + ancestor[40:], ancestor[:20] + ancestor[26:]
    flanked = "P" * 30 + ancestor + "GG"
    aligned = align_family([inserted, deleted, flanked, *family(ancestor, 12)], "protein")
    assert aligned.rows[0] == aligned.rows[2] == ancestor
    assert aligned.rows[1] == ancestor[:20] + "-" * 6 + ancestor[26:]
    assert aligned.spans[2].tolist() == [30, 110]
    assert aligned.with_insertions()[0] == ancestor[:40] + "wwwww" + ancestor[40:]
    whole = aligned.with_insertions(flanks=True)
    assert [row.replace("-", "").upper() for row in whole] == aligned.sequences
    assert whole[2] == "p" * 30 + ancestor[:40] + "-----" + ancestor[40:] + "gg"


def test_a_substitution_in_the_last_residue_stays_in_its_column():
    ancestor = drawn(60)[:-1] + "W"
    profile = build_profile([ancestor], "protein")
    assert profile.align(["D" + ancestor[1:-1] + "D"]).rows == ["D" + ancestor[1:-1] + "D"]


def test_a_stranger_stays_out_and_order_does_not_matter():
    sequences = [drawn(90, seed=9), *family(drawn(90), 8)]
    forward, backward = (build_profile(each, "protein") for each in (sequences, sequences[::-1]))
    assert sorted(forward.members) == list(range(1, 9))
    assert forward.text("a", "", "", None) == backward.text("a", "", "", None)
    assert np.isnan(forward.scores(sequences)).tolist() == [True] + [False] * 8


def test_a_tight_minority_does_not_take_the_profile_from_a_looser_majority():
    tight, loose = family(drawn(100), 7, change=0.02), family(drawn(100, seed=1), 9, change=0.4)
    assert sorted(build_profile([*tight, *loose], "protein").members) == list(range(7, 16))


def test_nucleotides_are_aligned_and_scored_on_their_better_strand():
    members = family(drawn(200, "nucleotide"), 6, "nucleotide", 0.05)
    profile = build_profile([*members, reverse_complement(members[1])], "nucleotide", start=0)
    both = [members[2], reverse_complement(members[2])]
    aligned = profile.align(both)
    assert aligned.rows == [members[2]] * 2 and aligned.reverse.tolist() == [False, True]
    assert len(set(profile.scores(both))) == 1 and len(profile.members) == 7


def test_a_domain_is_found_in_a_sequence_too_long_for_hmmer():
    domain = drawn(300)
    profile, long = (
        build_profile([domain], "protein"),
        "GSDEKA" * 18_000 + drawn(2_000, seed=3) + domain + "*UJ",
    )
    assert profile.align([long]).spans.tolist() == [[110_000, 110_300]]
    assert profile.scores([long])[0] > 300


def test_other_kinds_and_empty_sets_are_refused():
    for sequences, kind in ((["AB=a"], "chromosome"), ([], "protein")):
        with pytest.raises(InputError):
            build_profile(sequences, kind)


@pytest.mark.skipif(not shutil.which("hmmsearch"), reason="HMMER is not installed")
def test_scores_are_those_of_hmmsearch(tmp_path):
    members = family(drawn(120), 10, change=0.4)
    profile = build_profile(members[:5], "protein")
    (tmp_path / "a.hmm").write_text(profile.text("a", "X1", "A family", (20.0, 20.0)))
    (tmp_path / "a.fa").write_text("".join(f">{n}\n{text}\n" for n, text in enumerate(members)))
    command = ["hmmsearch", "--cut_ga", "--tblout", "hits", "a.hmm", "a.fa"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    rows = [line.split() for line in (tmp_path / "hits").read_text().splitlines() if line[0] != "#"]
    theirs = [score for _, score in sorted((int(row[0]), float(row[5])) for row in rows)]
    assert profile.scores(members) == pytest.approx(theirs, abs=0.11)


def test_letter_heights_are_information_in_bits():
    heights = letter_heights(["AAAU", "ACC-", "AAG-", "ACT-"], "nucleotide")
    assert heights.tolist() == [[2, 0, 0, 0], [0.5, 0.5, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0.5]]


def test_a_logo_keeps_text_as_text():
    root = ElementTree.fromstring(
        logo(["WA", "WC"], "protein", numbers=["<b>", 2], title="a & <i>")
    )
    assert {"a & <i>", "<b>"} <= set(root.itertext())
    assert sorted(use.get("href") for use in root.findall(".//{*}use")) == ["#pA", "#pC", "#pW"]


@pytest.mark.parametrize(
    ("members", "rivals", "unlabelled", "expected"),
    [
        ([300, 200], [100, 50], [], 150),
        ([300, 200, np.nan], [], [], (200 + LOWEST) / 2),
        ([300, 200], [100], [250] * 100 + [180], 190),
        ([300, 60], [100] * (MISS_COST - 1), [], (60 + LOWEST) / 2),
        ([300, 60], [100] * (MISS_COST + 1), [], 200),
        ([9, np.nan], [], [], LOWEST),
    ],
)
def test_a_proposed_threshold_parts_members_from_rivals(members, rivals, unlabelled, expected):
    outsiders = np.array([*rivals, *unlabelled], float)
    is_rival = np.arange(len(outsiders)) < len(rivals)
    assert propose_threshold(np.array(members, float), outsiders, is_rival) == expected


@pytest.mark.parametrize("kind", ["protein", "nucleotide"])
def test_shared_words_find_the_allowed_relatives(kind):
    first, second, third = family(drawn(200, kind), 3, kind, 0.04)
    third = reverse_complement(third) if kind == "nucleotide" else third
    sequences = [*(drawn(200, kind, seed) for seed in range(1, 20)), "", second, third]
    allowed = np.arange(22) != 20
    assert WordIndex(sequences, kind).most_alike([first], allowed, 1).tolist() == [21]
