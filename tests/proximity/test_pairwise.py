"""Pair alignments must rescore to the kernel's score, whatever traces them."""

import math
import tracemalloc

import numpy as np
import pytest
from Bio.Align import substitution_matrices
from hypothesis import given
from hypothesis import strategies as st

from ssvq.core import InputError, Record, Records, Scoring
from ssvq.proximity import align, full_matrix, profile
from ssvq.proximity.alignment import libraries, long_traceback, traceback
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.traceback import hit_figures

BLOSUM62 = substitution_matrices.load("BLOSUM62")


@pytest.fixture(params=["table", "parasail", "biopython", "numba", "numpy"], scope="class")
def library(request):
    """The first three keep the whole table; the others retrace, as they do for long pairs."""
    if needed := {"table": "numba", "numba": "numba", "parasail": "parasail"}.get(request.param):
        pytest.importorskip(needed)
    no_kernel = (traceback, "_kernel", lambda: None)
    changes = {
        "table": [],
        "parasail": [no_kernel],
        "biopython": [no_kernel, (libraries, "load_parasail", lambda: None)],
        "numba": [(traceback, "TABLE_CELLS", 0), (long_traceback, "KEPT_ROWS", 3)],
        "numpy": [
            (traceback, "TABLE_CELLS", 0),
            (long_traceback, "row_sweeper", libraries.row_sweeper),
        ],
    }
    with pytest.MonkeyPatch.context() as patch:
        for change in changes[request.param]:
            patch.setattr(*change)
        yield


def kernel_score(a, b, kind, scoring):
    records = Records(kind, [Record("a", sequence=a), Record("b", sequence=b)])
    return full_matrix(records, scoring, raw=True)[0, 1]


def pair_of(alphabet):
    return st.tuples(*[st.text(alphabet, min_size=1, max_size=50)] * 2)


def check_rescores(pair, gaps):
    (a, b), scoring = pair, Scoring("BLOSUM62", *gaps)
    found = align(a, b, "protein", scoring)
    assert found.top.replace("-", "") == a[slice(*found.a_span)]
    assert found.bottom.replace("-", "") == b[slice(*found.b_span)]
    score, before = 0, None
    for x, y, mark in zip(found.top, found.bottom, found.marks, strict=True):
        gap = (x == "-", y == "-")
        score += -gaps[gap == before] if any(gap) else BLOSUM62[x][y]
        assert mark == (" " if any(gap) else "|" if x == y else ".+"[bool(BLOSUM62[x][y] > 0)])
        before = gap
    assert score == found.score == kernel_score(a, b, "protein", scoring)
    return found


@given(pair_of("WCHILVX*"), st.sampled_from([(12, 1), (3, 1), (2, 2), (5, 0)]))
def test_local_alignments_rescore(library, pair, gaps):
    found = check_rescores(pair, gaps)
    figures = np.ravel(hit_figures([pair], "protein", Scoring("BLOSUM62", *gaps)))
    expected = [found.identity, found.a_coverage, found.b_coverage, found.evalue(1)]
    assert figures == pytest.approx(expected)


def test_a_match_over_one_domain(library):
    domain = "MKWVCHYFDE"
    found = align("P" * 30 + domain, domain.replace("C", "U"), "protein", Scoring())
    assert (found.a_span, found.a_coverage, found.b_coverage) == ((30, 40), 0.25, 1)
    assert found.identity == 1 and "U" in found.bottom
    assert found.evalue(1000) == pytest.approx(0.041 * 40 * 1000 * math.exp(-0.267 * found.score))


def test_nothing_aligns(library):
    found = align("WWW", "PPP", "protein", Scoring())
    assert (found.top, found.score, found.identity, found.a_coverage) == ("", 0, 0, 0)


def test_a_score_beyond_16_bits(library):
    assert align("W" * 3000, "W" * 3001, "protein", Scoring()).score == 33_000


def test_the_other_strand(library):
    found = align("AACCGTAGGA", "TCCTACGGTTCCC", "nucleotide", Scoring(both_strands=True))
    assert (found.reverse, found.bottom, found.b_span) == (True, "AACCGTAGGA", (0, 10))
    encoded = encode(["AACCGTAGGA", "TCCTACGGTTCCC"], "nucleotide", Scoring(both_strands=True))
    summary = traceback.summarise(encoded, np.array([[0, 1], [0, 0]]))
    assert (summary.reverse.tolist(), summary.b_span.tolist()) == ([True, False], [[0, 10]] * 2)


@given(pair_of("=AaBbF"))
def test_edit_paths_cost_the_edit_distance(pair):
    found = align(*pair, "chromosome", Scoring())
    assert (found.top.replace("-", ""), found.bottom.replace("-", "")) == pair
    levels = [iter(profile(string)) for string in pair]
    cost = 0
    for column in zip(found.top, found.bottom, strict=True):
        here = [next(row) for row, symbol in zip(levels, column, strict=True) if symbol != "-"]
        cost += abs(here[0] - here[1]) if len(here) == 2 else 4.5
    assert cost == found.score == kernel_score(*pair, "chromosome", Scoring())
    assert found.evalue(1000) is None


def test_strings_keep_case_and_hyphens():
    found = align("Né-漢", "né-漢字", "string", Scoring())
    assert (found.marks, found.score) == (".||| ", 2)


def test_a_pair_the_size_of_titin():
    pytest.importorskip("numba")
    random = np.random.default_rng(0)
    a = "".join(random.choice(list("ARNDCQEGHILKMFPSTWYV"), 35_000))
    b = a[500:9000] + a[12_000:20_000] + "P" * 700 + a[20_000:].replace("L", "I")
    assert check_rescores((a, b), (12, 1)).a_span == (500, 35_000)
    tracemalloc.start()
    align(a, a[:2000], "protein", Scoring())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


def test_strings_past_the_cap():
    long = "A" * 10_001
    with pytest.raises(InputError, match="too long"):
        align(long, long, "string", Scoring())
    found = hit_figures([("MKW", "MKW"), (long, long), ("MKW", "MKW")], "string", Scoring())
    assert np.array_equal(found.identity, [1, np.nan, 1], equal_nan=True)
    assert np.isnan(found.evalue_per_residue).all()
    assert hit_figures([], "protein", Scoring()).identity.shape == (0,)
