"""Long work, done in another process while the page shows its progress.

Progress is fetched over HTTP. A fragment that reruns on a timer would race with the page's own
runs, which can leave the browser with a blank page.
"""

from collections.abc import Callable, Hashable
from copy import copy
from pathlib import Path
from typing import Any

from ssvq.jobs import MAP, Call, Job
from ssvq.project import Project
from ssvq.ui import components
from ssvq.ui.shell import endpoints
from ssvq.ui.shell.server import JOBS

Report = dict[str, Any]
"""What `progress.js` shows: `facts`, a `job`, and whether to `redraw` the page."""


def run(
    project: Project, method: str, *args: Any, inputs: Hashable, words: str = "", **options: Any
) -> Job:
    """Call a method of the project in the background, once for each value of `inputs`.

    Until the job has finished, this draws its progress or the cause of its failure. The page is run
    again when it finishes, and `Job.result` then holds what the method returned.
    """
    folder, call = project.folder, Call(method, args, tuple(options.items()))
    # There is one map for each project, which the status line may have started already.
    task = MAP if method == MAP else (method, inputs)

    def ensure() -> Job:
        return JOBS.ensure(folder, task, inputs, None if method == MAP else call)

    job = ensure()

    def report(action: str) -> Report:
        nonlocal job
        if action:
            obey(folder, task, action)
            job = ensure()
        finished = job.state == "finished"
        return {"job": None if finished else describe(job, words), "redraw": finished}

    # The page goes on with the job as it is now, even if it ends while the page is drawn.
    if (drawn := copy(job)).state != "finished":
        follow(f"job {method}", report)
    return drawn


def follow(key: str, report: Callable[[str], Report]) -> None:
    """Draw a line that keeps itself up to date by calling `report` with any button's action."""
    data = {"address": endpoints.offer(key, report), "report": report("")}
    components.mount("progress", key, data, redraw=lambda: None)


def obey(folder: Path, task: Hashable, action: str) -> None:
    """Do what the button beside a job's progress asks for."""
    if action == "cancel":
        JOBS.cancel(folder, task)
    elif action == "retry":
        JOBS.retry(folder, task)


def describe(job: Job, title: str = "") -> dict[str, Any]:
    """Return a job as `progress.js` shows it. `title` stands until the job names its stage."""
    words = title if title and job.words == Job.words else job.words
    if job.state == "cancelled":
        words = "Cancelled. The work done so far is kept."
    return {"state": job.state, "words": words, "done": min(job.done, 1.0)}
