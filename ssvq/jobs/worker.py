"""The process that does the app's long work.

It reads pickled requests from the app that started it, and writes pickled reports back. It is a
process, not a thread, so that pages never wait for the interpreter's lock and so that cancelling
can simply kill it.
"""

import os
import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from threading import Thread

import psutil

from ssvq.core import SsvqError
from ssvq.core.places import SCHEDULER_VARIABLE
from ssvq.core.progress import Clock
from ssvq.io import File
from ssvq.jobs.process import TRAIN, WARM_UP, Call
from ssvq.project import Project
from ssvq.project.matrix import pair_matrix
from ssvq.proximity import Compute

_REPORT_SECONDS = 0.1
_WATCH_SECONDS = 0.2


def main(app: int) -> None:
    """Answer requests until the app with this process ID ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in the terminal is meant for the app
    Thread(target=_die_with, args=[app], daemon=True).start()
    with suppress(psutil.AccessDenied):  # the app itself runs at a lower priority than this
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    reports = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not be taken for a report

    def report(**facts: object) -> None:
        try:
            reports.write(pickle.dumps(facts))
            reports.flush()
        except OSError:  # the app has gone
            os._exit(0)

    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        try:
            report(result=_work(report, *pickle.load(sys.stdin.buffer)))
        except SsvqError as error:
            report(error=str(error))
        except MemoryError:
            report(error="There is not enough memory for this many records.")
        except Exception as error:
            traceback.print_exc()
            report(error=f"{type(error).__name__}: {error}")


def _die_with(pid: int) -> None:
    """Exit when that process ends. A killed app may stay a zombie for good, so that counts."""
    with suppress(psutil.NoSuchProcess):
        app = psutil.Process(pid)
        while app.is_running() and app.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    os._exit(0)


@lru_cache(maxsize=1)
def _project(folder: str) -> Project:
    project = Project.open(folder)
    project.compute = Compute(scheduler=os.environ.get(SCHEDULER_VARIABLE) or None)
    return project


def _work(report: Callable[..., None], folder: str, call: Call) -> object:
    clock, last = Clock(), 0.0

    def progress(stage: str, done: float) -> None:
        nonlocal last
        words = clock.words(stage, done)
        if time.monotonic() - last > _REPORT_SECONDS:
            last = time.monotonic()
            report(words=words, done=done)

    if call.method == WARM_UP:
        import ssvq.curation.training.runner  # noqa: F401

        pair_matrix(File("warm-up", b">a\nMKWVTFISLLFLFSSAYS\n>b\nMKWVTFLLLLFISGSAFS\n"))
    elif call.method == TRAIN:
        while _project(folder).snapshot().stale:
            _project(folder).train(progress)
    else:
        method = getattr(_project(folder), call.method)
        return method(*call.args, **dict(call.options), progress=progress)
    return None


if __name__ == "__main__":
    main(int(sys.argv[1]))
