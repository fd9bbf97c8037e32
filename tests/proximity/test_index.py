"""Searching a set for the nearest of new sequences."""

import numpy as np
import pytest

from benchmarks.scale_sets import drawn, evolve, genes, words
from ssvq.core import Record, Records, Scoring
from ssvq.proximity import Compute, SequenceIndex, full_matrix
from ssvq.proximity.search import index

AMINO = "ACDEFGHIKLMNPQRSTVWY"


def proteins(count):
    rng = np.random.default_rng(0)
    return evolve([drawn(rng, AMINO, 120) for _ in range(30)], count, AMINO, 0.2, rng)


@pytest.mark.parametrize("exact_cells", [0, 1e12])
@pytest.mark.parametrize(
    ("kind", "make"),
    [("protein", proteins), ("nucleotide", lambda n: genes(n, 10)), ("string", words)],
)
def test_rows_are_exact_and_independent(monkeypatch, kind, make, exact_cells):
    monkeypatch.setattr(index, "EXACT_CELLS", exact_cells)
    sequences = make(120)
    held, queries = sequences[:100] + sequences[:3], sequences[100:] + sequences[1:2]
    records = Records(kind, [Record(s, sequence=s) for s in held + queries])
    matrix = full_matrix(records, Scoring(), raw=False)[len(held) :, : len(held)]
    among = SequenceIndex(held, kind, Scoring())
    indices, distances = among.nearest(queries, 5, Compute())
    assert (distances == np.take_along_axis(matrix, indices, 1))[indices >= 0].all()
    assert (distances[:, 0] == matrix.min(axis=1)).all()
    assert indices[-1, :2].tolist() == [1, 101]
    for row in (0, 7):
        alone = among.nearest(queries[row : row + 1], 5, Compute(threads=1))
        assert (alone.indices[0] == indices[row]).all()


def test_strangers_and_odd_queries_get_short_rows(monkeypatch):
    monkeypatch.setattr(index, "EXACT_CELLS", 0)
    among, rng = SequenceIndex(proteins(100), "protein", Scoring()), np.random.default_rng(1)
    queries = ["M", "X" * 50, *(drawn(rng, AMINO, 200) for _ in range(20))]
    assert (among.nearest(queries, 10, Compute()).indices >= 0).mean() < 0.1
    assert (among.nearest(queries[:1], 10, Compute()).indices == -1).all()
    assert among.nearest([], 10, Compute()).indices.shape == (0, 10)
