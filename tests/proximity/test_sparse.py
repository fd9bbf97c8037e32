"""The path without a matrix, against the exact one."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.scale_sets import drawn, evolve, genes, words
from ssvq.core import Cancelled, Record, Records, Scoring
from ssvq.proximity import Compute, compare, full_matrix
from ssvq.proximity.alignment.encoding import encode
from ssvq.proximity.alignment.engines import score_pairs
from ssvq.proximity.cache import columns, listed_pairs
from ssvq.proximity.search import graph as graphs
from ssvq.proximity.search import polls, prefilter
from ssvq.proximity.search.band import estimate
from ssvq.proximity.search.index import exact_partners
from ssvq.proximity.search.shortlist import Shortlists, offer

AMINO = "ACDEFGHIKLMNPQRSTVWY"
SPARSE = Scoring(search="neighbours")


def families(count, alphabet=AMINO, rate=0.15, size=5):
    rng = np.random.default_rng(0)
    founders = [drawn(rng, alphabet, rng.integers(60, 160)) for _ in range(count // size)]
    return evolve(founders, count, alphabet, rate, rng)


def records(sequences, kind="protein"):
    return Records(kind, [Record(str(k), sequence=s) for k, s in enumerate(sequences)])


def graph(sequences, cache=None, **options):
    return [
        a.tolist() for a in compare(records(sequences), SPARSE, cache, **options).neighbours(30)
    ]


@pytest.fixture
def work(monkeypatch):
    """Counts seed searches, and the alignments of listed pairs and of columns."""
    counts = {"seeds": [], "pairs": [], "columns": []}

    def count(name, module, function, size):
        original = getattr(module, function)

        def counted(*arguments):
            counts[name].append(size(*arguments))
            return original(*arguments)

        monkeypatch.setattr(module, function, counted)

    count("seeds", prefilter, "poll", lambda *_: 1)
    count("pairs", listed_pairs, "pair_tile", lambda _, listed, engine: len(listed))
    count("columns", columns, "score_tile", lambda _, rows, cols, engine: len(rows) * len(cols))

    def since_last_call():
        totals = {name: sum(sizes) for name, sizes in counts.items()}
        for sizes in counts.values():
            sizes.clear()
        return totals

    return since_last_call


@pytest.mark.parametrize(
    ("kind", "make", "scoring"),
    [
        ("protein", lambda: families(1000), Scoring()),
        ("protein", lambda: families(600, rate=0.05, size=600), Scoring("PAM30")),
        ("nucleotide", lambda: families(1000, "ACGT", 0.05), Scoring()),
        ("nucleotide", lambda: [g[:400] for g in genes(300, 60)], Scoring(both_strands=True)),
        ("chromosome", lambda: families(600, "====AaBb", size=30), Scoring()),
        ("string", lambda: [w.replace("a", "語") for w in words(1000)], Scoring()),
    ],
)
def test_values_are_exact_and_the_nearest_is_found(kind, make, scoring):
    given = records(make(), kind)
    matrix = full_matrix(given, scoring, raw=False)
    proximity = compare(given, replace(scoring, search="neighbours"), None)
    indices, distances = proximity.neighbours(30)
    everyone = np.arange(len(matrix))
    assert (distances == np.where(indices < 0, np.inf, matrix[everyone[:, None], indices])).all()
    assert (np.lexsort((indices, distances)) == np.arange(30)).all()
    assert (indices[:, : prefilter.FEWEST // 2] >= 0).all()
    for rows, cols in [(everyone, [7, 3, 7]), ([5, 9], everyone), ([1, 2, 3], [3, 40]), ([], [1])]:
        rows, cols = np.array(rows, int), np.array(cols, int)
        assert np.array_equal(proximity.block(rows, cols), matrix[np.ix_(rows, cols)])
    np.fill_diagonal(matrix, np.inf)
    least = matrix.min(axis=1)
    related = least <= np.median(least)
    assert (distances[related, 0] == least[related]).mean() > 0.99


@pytest.mark.parametrize(
    ("kind", "sequences"),
    [
        ("protein", ["MKV"]),
        ("protein", ["MKV"] * 50),
        ("protein", ["A", "C", "XXXXXXXXXXXX", "X", "W*W"]),
        ("protein", families(20) * 3 + families(20)[:1] * 40),
        ("nucleotide", ["N" * 50, "A" * 3000, "A" * 2999, "ACGT"]),
        ("string", ["a", "b", "ab", "a" * 70, "".join(map(chr, range(300, 900)))]),
    ],
)
def test_a_few_odd_or_repeated_sequences_give_the_exact_graph(kind, sequences):
    sparse, exact = (compare(records(sequences, kind), s, None) for s in (SPARSE, Scoring()))
    for k in (1, 7, 45):
        assert all(map(np.array_equal, sparse.neighbours(k), exact.neighbours(k)))


def test_runs_of_unknown_letters_do_not_hide_relatives():
    rng = np.random.default_rng(0)
    cores = [drawn(rng, "ACGT", 60) for _ in range(400)]
    sequences = [drawn(rng, "ACGT", 20) + "N" * 150 + core for core in cores * 2]
    nearest = compare(records(sequences, "nucleotide"), SPARSE, None).neighbours(1).indices
    assert (nearest[:400, 0] == np.arange(400, 800)).all()


def test_threads_tiles_and_order_change_nothing(monkeypatch):
    sequences = families(400)
    expected = graph(sequences, compute=Compute(1))
    monkeypatch.setattr(listed_pairs, "TILE_PAIRS", 500)
    monkeypatch.setattr(prefilter, "TILE_PAIRS", 500)
    monkeypatch.setattr(polls, "PLACES_AT_ONCE", 5000)
    assert graph(sequences, compute=Compute(3)) == expected
    assert graph(sequences[::-1])[1][::-1] == expected[1]


def nearest_found(proximity, sequences, k=3):
    """The share of records whose k nearest real relatives are those that all pairs give."""
    exact = compare(records(sequences), Scoring(), None).neighbours(k).distances
    return ((proximity.neighbours(k).distances == exact) | (exact > 2)).all(axis=1).mean()


@pytest.mark.parametrize("exact_cells", [0, 1e12])
def test_added_records_are_searched_for_alone(tmp_path, work, monkeypatch, exact_cells):
    monkeypatch.setattr(graphs, "EXACT_CELLS", exact_cells)
    sequences, cols = families(410), np.arange(5)
    compare(records(sequences[:400]), SPARSE, tmp_path).block(np.arange(400), cols)
    at_first = work()
    proximity = compare(records(sequences), SPARSE, tmp_path)
    added = work()
    assert added["seeds"] == 0 and added["pairs"] < at_first["pairs"] / 10
    block = proximity.block(np.arange(410), cols)
    assert (at_first["columns"], work()["columns"]) == (5 * 400, 5 * 10)
    again = compare(records(sequences), SPARSE, tmp_path)
    assert (again.block(np.arange(410), cols) == block).all()
    assert work() == {"seeds": 0, "pairs": 0, "columns": 0}
    assert (block == full_matrix(records(sequences), Scoring(), raw=False)[:, cols]).all()
    assert nearest_found(again, sequences) > 0.995
    assert all(len(set(row[row >= 0])) == (row >= 0).sum() for row in again.neighbours(60).indices)


def test_many_added_records_get_the_graph_of_a_fresh_run(tmp_path):
    graph(families(400)[:200], tmp_path)
    assert graph(families(400), tmp_path) == graph(families(400))


@pytest.mark.parametrize("removed", [False, True])
def test_a_record_that_loses_all_its_neighbours_gets_new_ones(tmp_path, removed):
    """Two relatives have 110 near-copies each, and so neither lists the other."""
    rng, others = np.random.default_rng(1), families(1000)
    pair = evolve([drawn(rng, AMINO, 200)], 2, AMINO, 0.3, rng)
    copies = [one + drawn(rng, AMINO, 6) for one in pair for _ in range(110)]
    proximity = compare(records(pair + others + copies), SPARSE, tmp_path)
    assert 1 not in proximity.neighbours(200).indices[0]
    if removed:
        proximity = compare(records(pair + others), SPARSE, tmp_path)
    else:
        proximity = proximity.subset(np.arange(1002))
    assert proximity.neighbours(1).indices[:2, 0].tolist() == [1, 0]
    assert nearest_found(proximity, pair + others) > 0.99


def test_work_stopped_again_and_again_goes_on_and_ends_the_same(tmp_path, work, monkeypatch):
    monkeypatch.setattr(listed_pairs, "TILE_PAIRS", 1000)
    sequences, furthest, starts = families(300), {}, []

    def stop(stage, done):
        if len(starts) == stops:
            starts.append((stage == listed_pairs.STAGE) + done)
        if 0 < done < 1 and done > furthest.get(stage, 0):
            furthest[stage] = done
            raise Cancelled

    stops, found = 0, None
    while found is None:
        try:
            found = graph(sequences, tmp_path, progress=stop)
        except Cancelled:
            stops += 1
    assert starts == sorted(starts) and len(set(starts)) > 10 and starts[-1] > 1.8
    assert found == graph(sequences)


def test_a_killed_process_leaves_its_work(tmp_path, work):
    script = """if True:
        import os, sys
        from pathlib import Path
        from ssvq.core import Record, Records, Scoring
        from ssvq.proximity import Compute
        from ssvq.proximity import compare
        from ssvq.proximity.cache import listed_pairs, scores
        listed_pairs.TILE_PAIRS, scores.SAVE_SECONDS = 500, -1
        def die(stage, done):
            if stage == listed_pairs.STAGE and done > 0.6:
                os._exit(9)
        items = [Record(s, sequence=s) for s in sys.stdin.read().split()]
        scoring = Scoring(search="neighbours")
        compare(Records("protein", items), scoring, Path(sys.argv[1]), Compute(1), die)
    """
    sequences = families(300)
    child = subprocess.run(
        [sys.executable, "-c", script, tmp_path], input=" ".join(sequences), text=True
    )
    assert child.returncode == 9
    expected, everything = graph(sequences), work()
    assert graph(sequences, tmp_path) == expected
    left = work()
    assert left["seeds"] == 0
    assert 0 < left["pairs"] < everything["pairs"] / 2


@pytest.mark.parametrize("damage", ["delete", "cut", "flip"])
def test_each_damaged_file_is_rebuilt(tmp_path, damage):
    def results():
        proximity = compare(records(families(100)), SPARSE, tmp_path)
        return [*proximity.neighbours(30), proximity.block(np.arange(100), np.arange(2))]

    expected = results()
    files = list(tmp_path.rglob("*.npz"))
    assert len(files) == 3
    for path in files:
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data[:50] if damage == "cut" else data)
        if damage == "delete":
            path.unlink()
        assert all(map(np.array_equal, results(), expected))


def test_columns_in_memory_are_bounded_and_shared_by_threads(monkeypatch, work):
    monkeypatch.setattr(columns, "KEPT_CELLS", 300)
    given, everyone = records(families(100)), np.arange(100)
    proximity = compare(given, SPARSE, None)
    for col, aligned in [(0, 100), (1, 100), (2, 100), (0, 0), (3, 100), (0, 0), (1, 100)]:
        proximity.block(everyone, np.array([col]))
        assert work()["columns"] == aligned
    with ThreadPoolExecutor(4) as pool:
        blocks = pool.map(lambda cols: proximity.block(everyone, cols), np.split(everyone, 20))
    assert (np.hstack(list(blocks)) == full_matrix(given, Scoring(), raw=False)).all()


def test_without_numba_the_refusal_names_the_way_out():
    script = """if True:
        import sys
        sys.modules["numba"] = sys.modules["llvmlite"] = None
        from ssvq.core import InputError, Record, Records, Scoring
        from ssvq.proximity import compare
        given = Records("protein", [Record("a", sequence="MKV")])
        try:
            compare(given, Scoring(search="neighbours"), None)
        except InputError as error:
            print(error)
    """
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "numba" in said
    assert "exact" in said


def test_the_band_follows_the_exact_score_across_gaps():
    rng = np.random.default_rng(0)
    parents = [drawn(rng, AMINO, 300) for _ in range(50)]
    children = [drawn(rng, AMINO, 100) + evolve([p], 2, AMINO, 0.2, rng)[1] for p in parents]
    encoded, first = encode(parents + children, "protein", Scoring()), np.arange(50)
    exact = score_pairs(encoded, first, first + 50)
    for a, b, diagonal in [(first, first + 50, 110), (first + 50, first, -90)]:
        ratios = estimate(encoded, a, b, np.full(50, diagonal)) / exact
        assert 0.7 < ratios.min() < ratios.max() < 1.05
    for outside in (-(10**6), 10**6):
        assert not estimate(encoded, first, first + 50, np.full(50, outside)).any()


def test_shortlists_keep_the_nearest_whatever_the_order():
    rng = np.random.default_rng(0)
    offered = rng.integers(30, size=(2000, 3), dtype=np.int32)
    offered = offered[offered[:, 0] != offered[:, 1]]
    distances = rng.integers(20, size=len(offered)).astype(np.float32)
    best = np.full((30, 30), np.inf)
    np.minimum.at(best, (offered[:, 0], offered[:, 1]), distances)
    one, other = Shortlists.empty(30, 8), Shortlists.empty(30, 8)
    for round_, part in enumerate(np.array_split(np.arange(len(offered)), 6)):
        for lists, rows in (one, part), (other, part[::-1]):
            offer(
                lists, np.ones(30, int), offered[rows], distances[rows], distances[rows] < 5, round_
            )
    assert (one.targets == np.argsort(np.minimum(best, best.T), kind="stable")[:, :8]).all()
    assert all(map(np.array_equal, one, other))


def test_long_relatives_are_all_aligned_and_long_strangers_are_not(work):
    rng = np.random.default_rng(0)
    relatives = evolve([drawn(rng, AMINO, 400)], 16, AMINO, 0.1, rng)
    strangers = [drawn(rng, AMINO, 400) for _ in range(100)]
    indices = compare(records(relatives + strangers), SPARSE, None).neighbours(15).indices
    assert (indices[:16] >= 0).all() and (indices[:16] < 16).all()
    assert work()["pairs"] <= 16 * 15 // 2 + 100 * prefilter.FEWEST


def test_an_added_record_reaches_relatives_that_share_no_seed_with_it(tmp_path, monkeypatch):
    rng = np.random.default_rng(5)
    family = evolve([drawn(rng, AMINO, 150)], 9, AMINO, 0.1, rng)
    graph(family[1:] + families(100), tmp_path)

    def only_the_nearest(encoded, distance, queries, targets, k, *rest):
        return exact_partners(encoded, distance, queries, targets, 2, *rest)

    monkeypatch.setattr(graphs, "exact_partners", only_the_nearest)
    assert set(graph(family + families(100), tmp_path)[0][0][:8]) == set(range(1, 9))
