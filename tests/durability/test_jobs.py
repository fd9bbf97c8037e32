"""The app's background work. Holding the project's lock keeps a job running."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from filelock import FileLock

from ssvq.jobs import Jobs
from ssvq.store.database import WORK_LOCK
from tests.durability import children


def workers(parent=None):
    found = []
    for child in psutil.Process(parent).children():
        with suppress(psutil.NoSuchProcess):
            found += [child] if "ssvq.jobs.worker" in child.cmdline() else []
    return found


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def jobs(project):
    others = workers()
    yield (made := Jobs())
    made.release(project.folder)
    assert workers() == others


def test_a_job_starts_once_and_can_be_cancelled_and_resumed(project, jobs, until):
    folder, others = project.folder, workers()
    with FileLock(folder / WORK_LOCK), ThreadPoolExecutor(4) as tabs:
        job, *rest = tabs.map(lambda _: jobs.ensure(folder, "train"), range(8))
        assert all(other is job for other in rest)
        until(lambda: "Waiting" in job.words)
        (worker,) = set(workers()) - set(others)
        jobs.cancel(folder, "train")
        assert gone(worker)
    assert jobs.ensure(folder, "train").state == "cancelled"
    jobs.retry(folder, "train")
    job = jobs.ensure(folder, "train")
    until(lambda: job.state != "running")
    assert job.state == "finished"
    assert not project.snapshot().stale


def test_a_failure_gives_its_cause_and_can_be_retried(project, jobs, until, monkeypatch):
    folder, others = project.folder, workers()

    def outcome(meanwhile=lambda: None):
        jobs.retry(folder, "train")
        job = jobs.ensure(folder, "train")
        meanwhile()
        until(lambda: job.state != "running")
        return f"{job.state}: {job.words}"

    def kill_the_worker():
        until(lambda: workers() != others)
        (set(workers()) - set(others)).pop().kill()

    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(folder / "no-python"))
        assert outcome().startswith("failed: Cannot start a process")
    assert outcome(kill_the_worker).startswith("failed: The background process was stopped")
    project.mark("exclude", project.snapshot().records.position)
    assert outcome().startswith("failed: Every record is excluded")
    assert jobs.ensure(folder, "train").state == "failed"
    assert (project.table()["source"] == "curator").sum() == 6
    project.undo()
    assert outcome() == "finished: Finished"
    assert not project.snapshot().stale


def test_no_worker_outlives_a_killed_app(project, start, until):
    with FileLock(project.folder / WORK_LOCK):
        app = start(children.app, project.folder)
        app.hear()
        until(lambda: len(workers(app.process.pid)) == 2)
        busy_and_idle = workers(app.process.pid)
        app.process.kill()
        until(lambda: all(map(gone, busy_and_idle)))
