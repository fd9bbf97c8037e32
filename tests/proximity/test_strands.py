"""Nucleotides on either strand."""

from dataclasses import replace

import numpy as np
import pytest
from Bio.Seq import reverse_complement

from benchmarks.scale_sets import drawn, evolve, write
from ssvq import Project, Scoring, pair_matrix
from ssvq.core import Record, Records
from ssvq.proximity import compare
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.engines import score_pairs, score_tile

strands = pytest.importorskip("ssvq.proximity.alignment.strands")


def genes(count, families, rate=0.1):
    rng = np.random.default_rng(0)
    founders = [drawn(rng, "ACGT", rng.integers(100, 400)) for _ in range(families)]
    return evolve(founders, count, "ACGT", rate, rng)


def mixed(sequences):
    return [reverse_complement(s) if k % 2 else s for k, s in enumerate(sequences)]


def test_real_matches_on_the_other_strand_get_their_exact_score():
    sequences = [*mixed(genes(80, 8)), "ACGTTGCAAGGCTTAGGCATNA", "TNATGCCTAAGCCTTGCAACGT", "N" * 99]
    encoded, everyone = encode(sequences, "nucleotide", Scoring()), np.arange(len(sequences))
    exact = score_tile(replace(encoded, screened=False), everyone, everyone)
    found = score_tile(encoded, everyone, everyone)
    assert (found == exact)[exact >= 60].all() and (found <= exact).all()
    assert found[80, 81] == exact[80, 81] == 40
    # A pair's score depends on nothing else: not on its order, its company, or how it is asked for.
    assert (found == found.T).all()
    first, second = np.random.default_rng(0).integers(len(sequences), size=(2, 500))
    assert (score_pairs(encoded, first, second) == found[first, second]).all()


def test_a_set_that_is_one_way_round_seldom_needs_the_other_strand():
    encoded, everyone = encode(genes(200, 3), "nucleotide", Scoring()), np.arange(200)
    assert strands.opposite_in_tile(encoded, everyone, everyone).mean() < 0.1


def test_the_neighbour_search_finds_the_same_relatives_either_way_round():
    sequences, scoring = genes(600, 6, rate=0.05), Scoring(search="neighbours")
    one_way, either = (
        compare(Records("nucleotide", [Record(s, sequence=s) for s in given]), scoring, None)
        for given in (sequences, mixed(sequences))
    )
    assert (one_way.neighbours(10).indices == either.neighbours(10).indices).mean() > 0.99


def test_both_strands_are_the_default_but_raw_scores_stay_raw(tmp_path):
    gene = genes(1, 1)[0]
    file = write(tmp_path / "pair.fasta", [gene, reverse_complement(gene)])
    assert Project.create(tmp_path / "p", file).snapshot().settings.scoring.both_strands
    assert pair_matrix(file)[1][0, 1] == 0
    assert pair_matrix(file, scoring=Scoring(both_strands=False))[1][0, 1] > 2
    assert pair_matrix(file, scores=True)[1][0, 1] < 40
    both = pair_matrix(file, scores=True, scoring=Scoring(both_strands=True))[1]
    assert both[0, 1] == 2 * len(gene)


def test_diagonals_are_mirrored_through_a_reversed_neighbour():
    """a faces b's other strand, and b faces c. So a faces c's other strand, where they overlap."""
    shortlist = pytest.importorskip("ssvq.proximity.search.shortlist")
    gene = drawn(np.random.default_rng(0), "ACGT", 300)
    a, b, c = gene[10:200], reverse_complement(gene[50:290]), reverse_complement(gene[:220])
    texts, lengths = [a, b, c, *map(reverse_complement, (a, b, c))], np.array([190, 240, 220])
    lists, suggested = shortlist.Shortlists.empty(3, 40), np.empty((9, 3), np.int32)
    known = np.array([[0, 4, -40], [1, 2, -70]], np.int32)
    shortlist.offer(lists, lengths, known, np.ones(2, np.float32), np.ones(2, bool), 0)
    found = suggested[: shortlist.suggest(lists, lengths, 0, 3, suggested)]
    assert found[:, :2].tolist() == [[0, 5], [2, 3]]
    for own, partner, diagonal in [*known, *found]:
        assert texts[own][90:130] == texts[partner][90 + diagonal : 130 + diagonal]
