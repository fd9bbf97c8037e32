"""The app's end of a worker process."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

TRAIN, MAP, WARM_UP = "train", "draw_map", "warm up"


class Call(NamedTuple):
    """A method of `Project` that takes `progress`, with its other arguments."""

    method: str
    args: tuple[Any, ...] = ()
    options: tuple[tuple[str, Any], ...] = ()


class Worker:
    """A process that makes one call at a time, and keeps its last project in memory."""

    def __init__(self) -> None:
        self.folder: Path | None = None
        self._lock = Lock()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "ssvq.jobs.worker", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )

    def run(self, call: Call, progress: Callable[[str, float], None]) -> tuple[Any, str]:
        """Make the call on `folder`'s project. Return its result, and the cause if it failed."""
        assert self.process.stdin and self.process.stdout
        with self._lock, suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
            pickle.dump((str(self.folder), call), self.process.stdin)
            self.process.stdin.flush()
            while "words" in (report := pickle.load(self.process.stdout)):
                progress(report["words"], report["done"])
            return report.get("result"), report.get("error", "")
        return None, "The background process was stopped, perhaps for lack of memory."

    def stop(self) -> None:
        """Kill the process and close its pipes."""
        self.process.kill()
        self.process.wait()
        with self._lock, suppress(OSError), self.process:
            pass  # once `run` has let go of the pipes, this closes them
