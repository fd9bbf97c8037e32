"""Tiles, the cache and the dense proximity."""

import errno
import os
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest

from ssvq.core import Cancelled, InputError, Record, Records, Scoring
from ssvq.proximity import Compute, compare, comparison, full_matrix, plan
from ssvq.proximity.cache import all_pairs, scores

ONE_THREAD = Compute(threads=1)


def proteins(count, seed=0):
    random = np.random.default_rng(seed)
    letters = list("ARNDCQEGHILKMFPSTWYV")
    return ["".join(random.choice(letters, random.integers(20, 80))) for _ in range(count)]


def records(sequences, kind="protein"):
    return Records(kind, [Record(str(k), sequence=s) for k, s in enumerate(sequences)])


def whole(proximity):
    return proximity.block(np.arange(len(proximity)), np.arange(len(proximity)))


def check(sequences, cache, pairs, scoring=None):
    """Compare through the cache, check the result, and say how many pairs were aligned."""
    scoring = scoring or Scoring()
    expected = full_matrix(records(sequences), scoring, raw=False)
    pairs.clear()
    assert (whole(compare(records(sequences), scoring, cache)) == expected).all()
    return sum(pairs)


@pytest.fixture
def pairs(monkeypatch):
    counts, score_tile = [], all_pairs.score_tile

    def counted(encoded, rows, cols, engine):
        counts.append(int((rows[:, None] > cols).sum()))
        return score_tile(encoded, rows, cols, engine)

    monkeypatch.setattr(all_pairs, "score_tile", counted)
    monkeypatch.setattr(all_pairs, "TILE_ROWS", 8)
    monkeypatch.setattr(scores, "FILE_SCORES", 1500)
    return counts


def test_identical_sequences_are_aligned_once(pairs):
    assert check(proteins(30) * 3, None, pairs) == 30 * 29 // 2


def test_another_order_or_a_subset_computes_nothing(tmp_path, pairs):
    sequences = proteins(100)
    assert check(sequences, tmp_path, pairs) == 4950
    assert check(sequences[::-3], tmp_path, pairs) == 0
    assert check(sequences[::-1], tmp_path, pairs) == 0


@pytest.mark.parametrize("added", [1, 7, 150])
def test_adding_computes_only_new_pairs(tmp_path, pairs, added):
    check(proteins(100), tmp_path, pairs)
    sequences = proteins(added, seed=1) + proteins(100)
    assert check(sequences, tmp_path, pairs) == added * 100 + added * (added - 1) // 2
    assert check(sequences, tmp_path, pairs) == 0


def test_two_cached_sets_can_be_joined(tmp_path, pairs):
    check(proteins(40), tmp_path, pairs)
    check(proteins(40, seed=1), tmp_path, pairs)
    assert check(proteins(40) + proteins(40, seed=1), tmp_path, pairs) == 40 * 40
    assert check(proteins(40) + proteins(40, seed=1), tmp_path, pairs) == 0


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*.npz"))


def test_another_scoring_takes_the_place_of_the_cached_one(tmp_path, pairs):
    check(proteins(20), tmp_path, pairs)
    assert check(proteins(20), tmp_path, pairs, Scoring("blosum62", search="exact")) == 0
    before, other = size(tmp_path), tmp_path / "embeddings-1"
    other.mkdir()
    assert check(proteins(20), tmp_path, pairs, Scoring(gap_open=5)) == 190
    assert size(tmp_path) == before and other.is_dir()


def test_the_cache_grows_with_the_new_pairs_and_is_compacted(tmp_path):
    sequences = proteins(1030)
    compare(records(sequences[:1000]), Scoring(), tmp_path)
    first, files = size(tmp_path), []
    for count in range(1002, 1031, 2):
        compare(records(sequences[:count]), Scoring(), tmp_path)
        assert size(tmp_path) < 1.3 * first
        files.append(len(list(tmp_path.rglob("*.npz"))))
    assert max(files) <= scores.SPARE_FILES
    expected = full_matrix(records(sequences), Scoring(), raw=False)
    assert (whole(compare(records(sequences), Scoring(), tmp_path)) == expected).all()
    compare(records(sequences[:300]), Scoring(), tmp_path)
    assert size(tmp_path) < 0.2 * first


def test_a_lack_of_memory_deletes_no_file(tmp_path, pairs):
    check(proteins(50), tmp_path, pairs)
    with mock.patch.object(np, "load", side_effect=MemoryError), pytest.raises(MemoryError):
        compare(records(proteins(50)), Scoring(), tmp_path)
    assert check(proteins(50), tmp_path, pairs) == 0


@pytest.mark.parametrize("search", ["exact", "neighbours"])
def test_saved_neighbours_need_no_scores(tmp_path, monkeypatch, search):
    given, scoring, kept = records(proteins(60)), Scoring(search=search), np.arange(50, 5, -1)
    first = compare(given, scoring, tmp_path)
    expected = [*first.neighbours(9), *first.subset(kept).neighbours(9)]
    with monkeypatch.context() as patch:
        patch.setattr(comparison, "Distinct", None)
        again = compare(given, scoring, tmp_path)
        found = [*again.neighbours(9), *again.subset(kept).neighbours(9)]
    assert all(map(np.array_equal, found, expected))
    assert again.all_pairs == (search == "exact")
    # Whatever the saved lists do not answer is worked out.
    fresh, turned = compare(given, scoring, None), records(proteins(60)[::-1])
    assert (whole(again) == whole(fresh)).all()
    assert all(map(np.array_equal, again.neighbours(12), fresh.neighbours(12)))
    assert (again.subset(kept[::-1]).neighbours(9).distances[::-1] == expected[3]).all()
    assert (compare(turned, scoring, tmp_path).neighbours(9).distances[::-1] == expected[1]).all()


def test_a_subset_has_the_neighbours_of_its_own_records():
    sequences = [proteins(1, seed=1)[0] + tail[:5] for tail in proteins(120)] + proteins(30)
    kept = np.r_[149:119:-1, 0, 0, 5]
    part = compare(records(sequences), Scoring(), None).subset(kept)
    alone = compare(records([sequences[at] for at in kept]), Scoring(), None)
    assert all(map(np.array_equal, part.neighbours(20), alone.neighbours(20)))
    assert (whole(part) == whole(alone)).all()


def test_a_cancelled_comparison_resumes(tmp_path, pairs, monkeypatch):
    monkeypatch.setattr(all_pairs, "TILE_CELLS", 1e4)
    shares = []

    def cancel_half_way(stage, done):
        shares.append(done)
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        compare(records(proteins(200)), Scoring(), tmp_path, ONE_THREAD, cancel_half_way)
    assert shares == sorted(shares)
    pairs.clear()
    resumed = []
    compare(records(proteins(200)), Scoring(), tmp_path, ONE_THREAD, lambda _, d: resumed.append(d))
    assert resumed[0] == pytest.approx(shares[-1], abs=0.01) and resumed[-1] == 1
    assert 0 < sum(pairs) < 0.7 * 19_900
    assert check(proteins(200), tmp_path, pairs) == 0


def test_a_killed_comparison_resumes(tmp_path, pairs):
    code = f"""
import os, pathlib
from ssvq.core import *
from ssvq.proximity import compare
from ssvq.proximity.cache import scores
scores.SAVE_SECONDS = -1
records = Records("protein", [Record(s, sequence=s) for s in {proteins(200)}])
compare(records, Scoring(), pathlib.Path({str(tmp_path)!r}),
        progress=lambda stage, done: done > 0 and os._exit(9))
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    assert 0 < check(proteins(200), tmp_path, pairs) < 19_900


@pytest.mark.parametrize("damage", ["flip", "truncate", "empty", "delete"])
def test_a_damaged_file_is_rebuilt(tmp_path, pairs, damage):
    check(proteins(100), tmp_path, pairs)
    path = max(tmp_path.rglob("*.npz"), key=lambda path: path.stat().st_size)
    data = bytearray(path.read_bytes())
    data[-500] ^= 1
    path.write_bytes({"flip": data, "truncate": data[:1000]}.get(damage, b""))
    if damage == "delete":
        path.unlink()
    assert 0 < check(proteins(100), tmp_path, pairs) < 4950
    assert check(proteins(100), tmp_path, pairs) == 0


def test_a_full_disk_is_reported_and_spoils_nothing(tmp_path, pairs, monkeypatch):
    savez = np.savez

    def room_for_two(file, **arrays):
        if len(list(tmp_path.rglob("*.npz"))) == 2:
            file.write(b"PK")
            raise OSError(errno.ENOSPC, "No space left on device")
        savez(file, **arrays)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(np, "savez", room_for_two)
        compare(records(proteins(100)), Scoring(), tmp_path, ONE_THREAD)
    assert [path.suffix for path in tmp_path.glob("*/*/*")] == [".npz"] * 2
    assert 0 < check(proteins(100), tmp_path, pairs) < 4950


def test_dissimilarities_keep_their_promises():
    family = proteins(1)[0]
    sequences = [
        family,
        family,
        family[3:],
        "X" * 50,
        "X" * 60,
        "A",
        "*",
        "W" * 3000,
        *proteins(9, 1),
    ]
    values = whole(compare(records(sequences), Scoring(), None))
    assert np.isfinite(values).all() and (values >= 0).all() and (values == values.T).all()
    assert not values.diagonal().any() and values[0, 1] == 0
    assert 0 < values[0, 2] < values[0, 3:].min()


@pytest.mark.parametrize("k", [1, 5, 60])
def test_neighbours_are_nearest_first_with_ties_by_index(k):
    strings = ["".join(row) for row in np.random.default_rng(0).choice(list("ab"), (50, 4))]
    proximity = compare(records(strings, "string"), Scoring(), None)
    values = whole(proximity) + np.diag(np.full(50, np.inf))
    proximity.neighbours(3)
    indices, distances = proximity.neighbours(k)
    assert indices.shape == distances.shape == (50, k)
    assert (indices[:, :49] == np.argsort(values, axis=1, kind="stable")[:, : min(k, 49)]).all()
    assert (distances[:, :49] == np.sort(values)[:, : min(k, 49)]).all()
    assert (indices[:, 49:] == -1).all() and np.isinf(distances[:, 49:]).all()


def test_one_record():
    proximity = compare(records(["MKV"]), Scoring(), None)
    assert whole(proximity).tolist() == [[0]]
    assert proximity.neighbours(2).indices.tolist() == [[-1, -1]]


def test_no_records():
    assert compare(records([]), Scoring(), None).neighbours(2).indices.shape == (0, 2)


def test_the_plan_follows_the_work():
    def exact_for(count, length, search="auto"):
        sequences = [f"{k:b}".ljust(length, "A") for k in range(count)]
        return plan(records(sequences), Scoring(search=search)).exact

    assert exact_for(5000, 400) and exact_for(20, 300_000)
    assert not exact_for(5000, 2000) and not exact_for(17_000, 20)
    assert exact_for(17_000, 20, "exact") and not exact_for(10, 20, "neighbours")
    assert plan(records(["MKV"] * 20_000), Scoring()).exact


def test_only_usable_cores_are_used(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert (Compute().workers, Compute(threads=3).workers) == (1, 3)
    if hasattr(os, "sched_getaffinity"):
        monkeypatch.delenv("SLURM_CPUS_PER_TASK")
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0})
        assert Compute().workers == 1


@pytest.mark.parametrize(
    "settings",
    [{"threads": 0}, {"threads": "2"}, {"threads": 1.5}, {"engine": "gpu"}, {"scheduler": 8786}],
)
def test_wrong_compute_settings_are_refused(settings):
    with pytest.raises(InputError):
        Compute(**settings)
