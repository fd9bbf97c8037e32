"""The engines against Biopython, parasail and the textbook edit distance."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from Bio import Align
from Bio.Align import substitution_matrices
from Bio.Seq import reverse_complement
from hypothesis import given
from hypothesis import strategies as st

from ssvq.core import InputError, Record, Records, Scoring
from ssvq.proximity import Compute, describe, full_matrix, matrices, profile, resolve
from ssvq.proximity.alignment import scoring as schemes
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.engines import score_pairs, score_tile, self_scores
from ssvq.proximity.alignment.significance import fit_gumbel, karlin_altschul

AMINO = "ARNDCQEGHILKMFPSTWYV"
STEP = dict(zip("fedcba=ABCDEF", range(-6, 7), strict=True))


@cache
def load_matrix(name):
    if name == "BLOSUM80":  # test_blast.py checks this file against blastp
        return substitution_matrices.read(Path(schemes.__file__).with_name("blosum80.txt"))
    return substitution_matrices.load(name.removesuffix("_3"))


@pytest.fixture(params=["numba", "parasail"], scope="module")
def engine(request):
    pytest.importorskip(request.param)
    return request.param


def raw(sequences, kind="protein", scoring=None, engine="auto"):
    records = Records(kind, [Record(str(k), sequence=s) for k, s in enumerate(sequences)])
    scoring = scoring or Scoring()
    scoring = replace(scoring, both_strands=bool(scoring.both_strands))
    return full_matrix(records, scoring, raw=True, compute=Compute(engine=engine))


def biopython(sequences, scoring):
    aligner = Align.PairwiseAligner(
        mode="local",
        substitution_matrix=load_matrix(scoring.matrix),
        open_gap_score=-scoring.gap_open,
        extend_gap_score=-scoring.gap_extend,
    )
    return np.array([[aligner.score(a, b) for b in sequences] for a in sequences])


def edit_distance(a, b, cost, indel):
    row = [indel * j for j in range(len(b) + 1)]
    for x in a:
        above, row = row, [row[0] + indel]
        for j, y in enumerate(b):
            row.append(min(above[j] + cost(x, y), above[j + 1] + indel, row[j] + indel))
    return row[-1]


def family(count, length, letters=AMINO, seed=0):
    """Relatives at all distances, with substitutions, deletions and truncations."""
    random = np.random.default_rng(seed)
    parent = random.choice(list(letters), length)
    members = []
    for change in random.random(count):
        child = np.where(random.random(length) < change, random.permutation(parent), parent)
        members.append("".join(child[random.random(length) > 0.05][random.integers(length // 2) :]))
    return members


def texts(alphabet, longest=40):
    return st.lists(st.text(alphabet, min_size=1, max_size=longest), min_size=1, max_size=8)


@st.composite
def scorings(draw, kind):
    gap_open = draw(st.one_of(st.integers(1, 20), st.sampled_from([100, 127, 128, 1000])))
    gap_extend = draw(st.one_of(st.just(gap_open), st.integers(0, gap_open)))
    return Scoring(draw(st.sampled_from(matrices(kind))), gap_open, gap_extend)


@given(texts(AMINO + "BZX*") | texts("WCX", 90), scorings("protein"))
def test_proteins_agree_with_biopython(engine, sequences, scoring):
    assert (raw(sequences, "protein", scoring, engine) == biopython(sequences, scoring)).all()


@given(texts("ACGT", 200) | texts("ACGTRYKMSWBDHVN"), scorings("nucleotide"))
def test_nucleotides_agree_with_biopython(engine, sequences, scoring):
    assert (raw(sequences, "nucleotide", scoring, engine) == biopython(sequences, scoring)).all()


@pytest.mark.parametrize("count", [1, 17, 33, 65, 301])
def test_counts_that_do_not_fill_the_lanes_agree_with_parasail(count):
    parasail = pytest.importorskip("parasail")
    sequences = family(count, 130)
    expected = [
        [parasail.sw_scan_32(a, b, 12, 1, parasail.blosum62).score for b in sequences]
        for a in sequences[:40]
    ]
    assert (raw(sequences)[:40] == expected).all()


@pytest.mark.parametrize("scoring", [Scoring(), Scoring("PAM250", 3, 3), Scoring("PAM30", 9, 0)])
def test_listed_pairs_and_tiles_in_any_order(engine, scoring):
    sequences = family(45, 150)
    encoded = encode(sequences, "protein", scoring)
    expected = biopython(sequences, encoded.scoring)
    first, second = np.random.default_rng(0).integers(0, [[6], [45]], (2, 200))
    assert (score_pairs(encoded, first, second, engine) == expected[first, second]).all()
    assert (score_tile(encoded, first, second, engine) == expected[np.ix_(first, second)]).all()
    assert (self_scores(encoded, engine) == expected.diagonal()).all()


def test_every_score_around_the_8_bit_limit(engine):
    sequences = ["W" * w + "A" * a + "C" * c for w in (18, 20) for a in range(9) for c in range(3)]
    expected = biopython(sequences, resolve("protein", Scoring()))
    assert (raw(sequences, engine=engine) == expected).all()


def test_scores_beyond_16_bits(engine):
    lengths = np.array([1, 2990, 5955, 5958, 6100])
    expected = 11 * np.minimum.outer(lengths, lengths)
    assert {32_890, 65_505, 65_538} < set(expected.flat)
    assert (raw(["W" * length for length in lengths], engine=engine) == expected).all()


@pytest.mark.parametrize(
    "gaps", [(12, 1), (2, 2), (9, 0), (116, 116), (117, 0), (128, 0), (1000, 1000)]
)
def test_full_batches_with_any_gap_costs(gaps):
    sequences, scoring = [*family(70, 70), "W", "C"], Scoring("BLOSUM62", *gaps)
    assert (raw(sequences, scoring=scoring) == biopython(sequences, scoring)).all()


@pytest.mark.parametrize("gap_extend", [0, 1, 2, 3])
def test_a_gap_that_turns_pays_for_both_openings(monkeypatch, gap_extend):
    """Below 2, gaps are cheaper than mismatches, and the two kinds must be kept apart."""
    monkeypatch.setattr(
        pytest.importorskip("ssvq.proximity.alignment.simd.lanes"), "STRIPED_ROW", 1e9
    )
    ends = "GTTGTGGGTGTTTGGTGGTT"
    sequences = [ends + letter * count + ends[::-1] for letter in "AC" for count in range(14)]
    scoring = Scoring("BLASTN", 7, gap_extend)
    assert (raw(sequences, "nucleotide", scoring) == biopython(sequences, scoring)).all()


@pytest.mark.parametrize(("kind", "letters"), [("protein", "WCXA*"), ("nucleotide", "AAACGN")])
@given(data=st.data(), striped=st.booleans())
def test_either_kernel_alone_agrees_with_biopython(kind, letters, data, striped):
    sequences, scoring = data.draw(texts(letters, 120)), data.draw(scorings(kind))
    lanes = pytest.importorskip("ssvq.proximity.alignment.simd.lanes")
    with mock.patch.object(lanes, "STRIPED_ROW", -1e9 if striped else 1e9):
        assert (raw(sequences, kind, scoring) == biopython(sequences, scoring)).all()


@pytest.mark.parametrize(
    ("kind", "letter", "match", "lengths"),
    [
        ("nucleotide", "A", 2, range(58, 132)),
        ("protein", "A", 4, range(50, 70)),
        ("protein", "W", 11, [2977, 2978, 2979, 2980, 5958, 6100]),
    ],
)
def test_batches_around_each_limit(monkeypatch, kind, letter, match, lengths):
    monkeypatch.setattr(
        pytest.importorskip("ssvq.proximity.alignment.simd.lanes"), "STRIPED_ROW", 1e9
    )
    expected = match * np.minimum.outer(lengths, lengths)
    assert (raw([letter * length for length in lengths], kind) == expected).all()


def test_an_empty_sequence_scores_nothing(engine):
    assert raw(["", "MKV", "MK"], engine=engine).tolist() == [[0, 0, 0], [0, 14, 10], [0, 10, 10]]


def test_rare_letters_score_as_their_nearest_common_ones():
    assert (raw(["MUOJK", "mckxk"]) == raw(["MCKXK"])[0, 0]).all()
    assert (raw(["ACGU", "ACGT"], "nucleotide") == 8).all()


@given(texts("ACGTRN", 60))
def test_both_strands_take_the_better(engine, sequences):
    scoring = resolve("nucleotide", Scoring(both_strands=True))
    count = len(sequences)
    both = biopython(sequences + [reverse_complement(s) for s in sequences], scoring)[:count]
    expected = np.maximum(both[:, :count], both[:, count:])
    assert (raw(sequences, "nucleotide", scoring, engine) == expected).all()


@given(texts("".join(STEP)), st.booleans())
def test_chromosome_distances(engine, strings, steps):
    values = [[STEP[symbol] for symbol in string] for string in strings]
    values = values if steps else [np.cumsum(row).tolist() for row in values]
    expected = [[edit_distance(a, b, lambda x, y: abs(x - y), 4.5) for b in values] for a in values]
    assert (raw(strings, "chromosome", Scoring(steps=steps), engine) == expected).all()


@given(texts("aAbé漢🧬- ") | texts(st.characters()))
def test_unit_costs_on_any_text(engine, strings):
    expected = [[edit_distance(a, b, str.__ne__, 1) for b in strings] for a in strings]
    assert (raw(strings, "string", engine=engine) == expected).all()


def test_long_edit_distances_do_not_overflow():
    assert raw(["=" * 8000, "A" + "=" * 8009], "chromosome")[0, 1] == 8000 + 45


def test_profile_is_the_running_sum():
    assert profile("A=Cb=b").tolist() == [1, 1, 4, 2, 2, 0]
    with pytest.raises(InputError, match="'G' is not a chromosome step"):
        profile("AG")


@pytest.mark.parametrize(
    ("kind", "scoring", "cause"),
    [
        ("protein", Scoring("BLASTN"), "not a protein matrix"),
        ("protein", Scoring(gap_open=1, gap_extend=2), "1/2"),
        ("protein", Scoring(gap_open=0, gap_extend=0), "0/0"),
        ("protein", Scoring(gap_open=10.5), "whole number"),
        ("protein", Scoring(gap_extend=-1), "12/-1"),
        ("protein", Scoring(both_strands=True), "strands"),
        ("string", Scoring(steps=True), "steps"),
        ("chromosome", Scoring(gap_open=3), "no substitution matrix or gap costs"),
    ],
)
def test_wrong_settings_are_refused(kind, scoring, cause):
    with pytest.raises(InputError, match=cause):
        resolve(kind, scoring)


def test_defaults():
    assert resolve("protein", Scoring()) == Scoring("BLOSUM62", 12, 1, both_strands=False)
    assert resolve("nucleotide", Scoring()) == Scoring("BLASTN", 7, 2, both_strands=True)
    assert "PAM30 matrix, gap opening 10" in describe("protein", Scoring("pam30"))


@pytest.mark.parametrize("kind", ["protein", "nucleotide"])
def test_the_fit_recovers_the_parameters_of_blast(kind):
    scoring = resolve(kind, Scoring(both_strands=False))
    (lambda_, k), (fitted_lambda, fitted_k) = (
        f(kind, scoring) for f in (karlin_altschul, fit_gumbel)
    )
    assert fitted_lambda == pytest.approx(lambda_, rel=0.1)
    assert 0.4 < fitted_k / k < 2.5


def run_python(code, **environment):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.parametrize("absent", [["numba"], ["parasail"], ["numba", "parasail"]])
def test_platforms_that_lack_a_library(absent):
    sequences = family(5, 90)
    printed = run_python(f"""
import sys
sys.modules.update(dict.fromkeys({absent}))
from ssvq.core import *
from ssvq.proximity import *
def raw(kind, texts):
    return full_matrix(Records(kind, [Record(s, sequence=s) for s in texts]), Scoring(), raw=True)
print(raw("protein", {sequences}).tolist(), raw("string", ["kitten", "sitting"])[0, 1])
print(align(*{sequences[:2]}, "protein", Scoring()).score)
""")
    expected = biopython(sequences, resolve("protein", Scoring())).astype(int)
    assert printed == f"{expected.tolist()} 3.0\n{expected[0, 1]}"


@pytest.mark.parametrize(
    ("processor", "needs", "width"),
    [("generic", None, 16), ("x86-64-v3", "avx2", 32), ("skylake-avx512", "avx512bw", 64)],
)
def test_other_vector_widths_with_no_writable_cache_folder(processor, needs, width):
    pytest.importorskip("numba")
    from llvmlite.binding import get_host_cpu_features

    if needs and not get_host_cpu_features().get(needs):
        pytest.skip(f"this processor lacks {needs}")
    sequences = [*family(50, 150), "A", "".join(family(9, 150))]
    code = f"""
from numba.core.caching import CacheImpl
CacheImpl._locator_classes = []
from ssvq.core import *
from ssvq.proximity import *
from ssvq.proximity.alignment.simd.llvm import VECTOR_BYTES
records = Records("protein", [Record(s, sequence=s) for s in {sequences}])
print(VECTOR_BYTES, full_matrix(records, Scoring(), raw=True).tolist())
"""
    expected = biopython(sequences, resolve("protein", Scoring())).astype(int)
    features = f"+{needs}" if needs else ""
    printed = run_python(code, NUMBA_CPU_NAME=processor, NUMBA_CPU_FEATURES=features)
    assert printed == f"{width} {expected.tolist()}"


def test_planning_a_comparison_does_not_load_numba():
    assert (
        run_python("""
import sys
from ssvq.core import *
from ssvq.proximity import *
plan(Records("protein", [Record("a", sequence="MKV")]), Scoring())
print("numba" in sys.modules)
""")
        == "False"
    )
