"""Tiles on a Dask scheduler and workers that these tests start on loopback."""

import json
import socket
import subprocess
import sys
import time
from importlib import import_module

import numpy as np
import pytest

from benchmarks.scale_sets import genes, words
from ssvq.core import Record, Records, Scoring, SsvqError
from ssvq.proximity import Compute, compare
from ssvq.proximity.cache import all_pairs, listed_pairs
from ssvq.proximity.workers import cluster
from ssvq.proximity.workers.pool import map_tiles

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def start_scheduler(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]
        self.compute = Compute(scheduler=self.address)

    def start_workers(self, count):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
        workers = [self._start("worker", self.address, *options) for _ in range(count)]
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)
        return workers


@pytest.fixture
def dask(tmp_path, monkeypatch):
    monkeypatch.setattr(all_pairs, "TILE_ROWS", 4)
    monkeypatch.setattr(listed_pairs, "TILE_PAIRS", 50)
    started = Cluster(tmp_path)
    try:
        started.start_scheduler()
        yield started
    finally:
        for process in started.processes:
            process.kill()
            process.wait()


def records(sequences, kind):
    return Records(kind, [Record(str(k), sequence=s) for k, s in enumerate(sequences)])


def results(given, scoring, *arguments):
    proximity, everyone = compare(given, scoring, None, *arguments), np.arange(len(given.items))
    return [a.tolist() for a in (*proximity.neighbours(30), proximity.block(everyone, everyone))]


def killing(process):
    def progress(stage, done):
        if done > 0:
            process.kill()

    return progress


@pytest.mark.parametrize("search", ["exact", "neighbours"])
def test_results_equal_a_local_run_though_a_worker_is_killed(dask, search):
    victim, _ = dask.start_workers(2)
    given, scoring = (
        records(genes(120, 10), "nucleotide"),
        Scoring(both_strands=True, search=search),
    )
    assert results(given, scoring, dask.compute, killing(victim)) == results(given, scoring)
    assert victim.wait(5) != 0
    given, scoring = records(words(80), "string"), Scoring(search=search)
    assert results(given, scoring, dask.compute) == results(given, scoring)


@pytest.mark.parametrize("lost", ["scheduler", "last worker"])
def test_a_lost_cluster_is_an_error_and_not_a_hang(dask, monkeypatch, lost):
    (worker,) = dask.start_workers(1)
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 1)
    progress = killing(dask.scheduler if lost == "scheduler" else worker)
    with pytest.raises(SsvqError, match="start again"):
        results(records(genes(400, 10), "nucleotide"), Scoring(), dask.compute, progress)


def test_a_scheduler_without_our_code(dask, tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("private")
    (folder / "only_here.py").write_text("def tile(): pass")
    monkeypatch.syspath_prepend(folder)
    dask.start_workers(1)
    with pytest.raises(SsvqError, match="Install this version"):
        list(map_tiles(import_module("only_here").tile, [()], dask.compute))


def test_a_scheduler_without_workers(dask, monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.2)
    with pytest.raises(SsvqError, match="no workers"):
        results(records(words(20), "string"), Scoring(), dask.compute)


def test_no_scheduler_or_no_dask(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    given = records(words(20), "string")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        compute = Compute(scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
        with pytest.raises(SsvqError, match="No Dask scheduler answers"):
            results(given, Scoring(), compute)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(SsvqError, match=r"ssvq\[cluster\]"):
            results(given, Scoring(), compute)
