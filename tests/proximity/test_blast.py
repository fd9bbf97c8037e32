"""A matrix's name means what it means in BLAST, which these tests run where it is installed."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from benchmarks.scale_sets import drawn, evolve, write
from ssvq import InputError, Scoring, pair_matrix
from ssvq.proximity import align, resolve
from ssvq.proximity.alignment.scoring import substitution
from ssvq.proximity.alignment.significance import karlin_altschul

AMINO = "ACDEFGHIKLMNPQRSTVWY"
PROTEIN = "BLOSUM45 BLOSUM50 BLOSUM62 BLOSUM80 BLOSUM90 PAM30 PAM70 PAM250"


@pytest.mark.skipif(not shutil.which("blastp"), reason="BLAST+ is not installed")
@pytest.mark.parametrize("name", [*PROTEIN.split(), "BLASTN", "MEGABLAST"])
def test_scores_and_statistics_are_those_of_blast(tmp_path, name):
    kind, letters = ("protein", AMINO) if name in PROTEIN else ("nucleotide", "ACGT")
    rng = np.random.default_rng(0)
    pair = evolve([drawn(rng, letters, 1500)], 2, letters, 0.3 if kind == "protein" else 0.1, rng)
    a, b = (write(tmp_path / f"{k}.fasta", [pair[k]], k) for k in range(2))
    if kind == "protein":
        command = ["blastp", "-matrix", name, "-comp_based_stats", "0"]
    else:
        command = ["blastn", "-task", name.lower(), "-dust", "no"]
    report = subprocess.check_output([*command, "-query", a, "-subject", b], text=True)
    score = int(re.search(r"Score = .* bits \((\d+)\)", report)[1])
    statistics = map(float, re.search(r"Gapped\n.*\n *(\S+) +(\S+)", report).groups())

    scoring = resolve(kind, Scoring(name, both_strands=False))
    # BLAST rounds megablast's half points down.
    assert int(pair_matrix([a, b], scores=True, scoring=scoring)[1][0, 1]) == score
    assert int(align(*pair, kind, scoring).score) == score
    lambda_, k = karlin_altschul(kind, scoring)
    assert (lambda_ * substitution(name).scale, k) == pytest.approx(tuple(statistics))


def test_the_two_scales_of_blosum80():
    names = "BLOSUM80", "BLOSUM80_3"
    assert [align("WCW", "WCW", "protein", Scoring(name)).score for name in names] == [31, 45]


def test_only_megablast_takes_half_points(tmp_path):
    left, right = "ACGGTCATTGCA", "GGATCCTAGTAC"
    file = write(tmp_path / "pair.fasta", [left + right, left + "TTT" + right])
    for scoring, expected in (
        (Scoring("megablast"), 24 - 7.5),
        (Scoring("MEGABLAST", 7, 2), 24 - 11),
    ):
        assert pair_matrix(file, scores=True, scoring=scoring)[1][0, 1] == expected
    with pytest.raises(InputError, match="whole number"):
        resolve("nucleotide", Scoring("BLASTN", 2.5, 2.5))
