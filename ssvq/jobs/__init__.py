"""Background work for the app: starting it once, following it, and cancelling it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock, Thread
from typing import Literal

Task = Literal["train", "map"]
KEPT_WORKERS = 2
"""Idle workers hold their project's proximities in memory, which makes retraining quick."""


class _Worker:
    def __init__(self) -> None:
        self.folder: Path | None = None
        self.lock = Lock()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "ssvq.jobs.worker", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )

    def run(self, task: str, folder: Path | None, job: "Job") -> str:
        """Returns the cause of a failure, or nothing."""
        assert self.process.stdin and self.process.stdout
        with self.lock, suppress(OSError, ValueError):
            request = json.dumps({"task": task, "folder": str(folder)})
            print(request, file=self.process.stdin, flush=True)
            for report in map(json.loads, self.process.stdout):
                if "words" not in report:
                    return report.get("error", "")
                job.words, job.done = report["words"], report["done"]
        return "The background process was stopped, perhaps for lack of memory."

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        with self.lock, suppress(OSError), self.process:
            pass  # once `run` has let go of the pipes, this closes them


@dataclass
class Job:
    state: Literal["running", "finished", "failed", "cancelled"] = "running"
    words: str = "Starting"
    """The stage and the time left; or the cause of failure."""
    done: float = 0.0
    began: float = field(default_factory=time.monotonic)
    inputs: Hashable = None


class Jobs:
    """One for the whole server. Locks in each project keep other processes from repeating a job."""

    def __init__(self) -> None:
        self._jobs: dict[tuple[Path, Task], Job] = {}
        self._busy: dict[tuple[Path, Task], _Worker] = {}
        self._idle: list[_Worker] = []
        self._lock = Lock()

    def warm_up(self) -> None:
        """Load the libraries and compile the kernel before anyone waits for them."""
        with self._lock:
            self._idle.append(worker := _Worker())
        Thread(target=worker.run, args=["warm up", None, Job()], daemon=True).start()

    def ensure(self, folder: Path, task: Task, inputs: Hashable = None) -> Job:
        """Start the task, unless it is running, was cancelled, or has failed on these inputs."""
        with self._lock:
            job = self._jobs.get((folder, task))
            if (
                not job
                or job.state == "finished"
                or (job.state == "failed" and job.inputs != inputs)
            ):
                job = self._jobs[folder, task] = Job(inputs=inputs)
                try:
                    worker = self._busy[folder, task] = self._take(folder, task)
                except OSError as error:
                    job.state, job.words = "failed", f"Cannot start a process: {error.strerror}."
                    return job
                Thread(target=self._follow, args=[folder, task, job, worker], daemon=True).start()
            return job

    def cancel(self, folder: Path, task: Task) -> None:
        """Finished tiles are kept."""
        with self._lock:
            if worker := self._busy.pop((folder, task), None):
                self._jobs[folder, task].state = "cancelled"
                worker.stop()

    def reset(self, folder: Path) -> None:
        """Stop and forget the project's jobs, so that `ensure` starts afresh."""
        for task in ("train", "map"):
            self.cancel(folder, task)
            self.retry(folder, task)

    def retry(self, folder: Path, task: Task) -> None:
        with self._lock:
            if (folder, task) not in self._busy:
                self._jobs.pop((folder, task), None)

    def release(self, folder: Path) -> None:
        """Let go of the project's files. Windows cannot move a folder while they are open."""
        self.reset(folder)
        with self._lock:
            for worker in [worker for worker in self._idle if worker.folder == folder]:
                self._idle.remove(worker)
                worker.stop()

    def _take(self, folder: Path, task: Task) -> _Worker:
        self._idle = [worker for worker in self._idle if worker.process.poll() is None]
        if task == "map" or not self._idle:
            return _Worker()
        worker = max(self._idle, key=lambda idle: (idle.folder == folder, idle.folder is None))
        self._idle.remove(worker)
        return worker

    def _follow(self, folder: Path, task: Task, job: Job, worker: _Worker) -> None:
        worker.folder = folder
        error = worker.run(task, folder, job)
        with self._lock:
            if job.state == "cancelled":
                return
            del self._busy[folder, task]
            job.state, job.words = ("failed", error) if error else ("finished", "Finished")
            if error or task == "map":
                worker.stop()
                return
            self._idle.append(worker)
            if len(self._idle) > KEPT_WORKERS:
                self._idle.pop(0).stop()
