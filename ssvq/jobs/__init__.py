"""Background work for the app: starting it once, following it, and cancelling it."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock, Thread
from typing import Any, Literal

from ssvq.core import no_progress
from ssvq.jobs.process import MAP, TRAIN, WARM_UP, Call, Worker

__all__ = ["MAP", "TRAIN", "Call", "Job", "Jobs"]

KEPT_WORKERS = 2
"""Idle workers hold their project's proximities in memory, which makes retraining quick."""
KEPT_RESULTS = 8
"""How many finished jobs keep their results for a page to collect."""


@dataclass
class Job:
    """One piece of background work, as it stands."""

    state: Literal["running", "finished", "failed", "cancelled"] = "running"
    words: str = "Starting"
    """The stage and the time left; or the cause of failure."""
    done: float = 0.0
    began: float = field(default_factory=time.monotonic)
    inputs: Hashable = None
    result: Any = None


class Jobs:
    """The jobs of the whole server, each known by its project's folder and a task name.

    Locks in each project keep other processes from repeating a job.
    """

    def __init__(self) -> None:
        self._jobs: dict[tuple[Path, Hashable], Job] = {}
        self._busy: dict[tuple[Path, Hashable], Worker] = {}
        self._idle: list[Worker] = []
        self._lock = Lock()

    def warm_up(self) -> None:
        """Load the libraries and compile the kernel before anyone waits for them."""
        with self._lock:
            self._idle.append(worker := Worker())
        Thread(target=worker.run, args=[Call(WARM_UP), no_progress], daemon=True).start()

    def ensure(
        self, folder: Path, task: Hashable, inputs: Hashable = None, call: Call | None = None
    ) -> Job:
        """Start a task, unless it is running, was cancelled, or has ended on these inputs.

        Without `call`, the task is the name of a method that brings a cache up to date. Such a task
        is asked for only while the cache is out of date, so it starts again even if it finished.
        """
        with self._lock:
            job = self._jobs.get((folder, task))
            if job and job.state in ("running", "cancelled"):
                return job
            if job and job.inputs == inputs and (call or job.state == "failed"):
                return job
            self._jobs.pop((folder, task), None)  # so that the newest job comes last
            job = self._jobs[folder, task] = Job(inputs=inputs)
            call = call or Call(str(task))
            try:
                worker = self._busy[folder, task] = self._take(folder, call)
            except OSError as error:
                job.state, job.words = "failed", f"Cannot start a process: {error.strerror}."
                return job
            Thread(target=self._follow, args=[folder, task, call, job, worker], daemon=True).start()
            return job

    def cancel(self, folder: Path, task: Hashable) -> None:
        """Stop a task. What it has already written to the cache is kept."""
        with self._lock:
            if worker := self._busy.pop((folder, task), None):
                self._jobs[folder, task].state = "cancelled"
                worker.stop()

    def retry(self, folder: Path, task: Hashable) -> None:
        """Forget a task that is not running, so that `ensure` starts it again."""
        with self._lock:
            if (folder, task) not in self._busy:
                self._jobs.pop((folder, task), None)

    def reset(self, folder: Path) -> None:
        """Stop and forget all of a project's jobs."""
        for task in [task for where, task in list(self._jobs) if where == folder]:
            self.cancel(folder, task)
            self.retry(folder, task)

    def release(self, folder: Path) -> None:
        """Let go of the project's files. Windows cannot move a folder while they are open."""
        self.reset(folder)
        with self._lock:
            for worker in [worker for worker in self._idle if worker.folder == folder]:
                self._idle.remove(worker)
                worker.stop()

    def _take(self, folder: Path, call: Call) -> Worker:
        """Choose a worker. The map is slow and rare, so it never takes the one that retrains."""
        self._idle = [worker for worker in self._idle if worker.process.poll() is None]
        if call.method == MAP or not self._idle:
            return Worker()
        worker = max(self._idle, key=lambda idle: (idle.folder == folder, idle.folder is None))
        self._idle.remove(worker)
        return worker

    def _follow(self, folder: Path, task: Hashable, call: Call, job: Job, worker: Worker) -> None:
        def progress(words: str, done: float) -> None:
            job.words, job.done = words, done

        worker.folder = folder
        job.result, error = worker.run(call, progress)
        with self._lock:
            if job.state == "cancelled":
                return
            del self._busy[folder, task]
            job.words, job.state = (error, "failed") if error else ("Finished", "finished")
            results = [key for key, each in self._jobs.items() if each.result is not None]
            for key in results[:-KEPT_RESULTS]:
                if self._jobs[key] is not job:
                    del self._jobs[key]
            if error or call.method == MAP:
                worker.stop()
                return
            self._idle.append(worker)
            if len(self._idle) > KEPT_WORKERS:
                self._idle.pop(0).stop()
