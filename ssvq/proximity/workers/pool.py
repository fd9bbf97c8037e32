"""Where the work runs: the one place that hands tiles to threads or to a cluster."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import islice
from numbers import Integral
from typing import Any, Literal, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from ssvq.core import Indices, InputError
from ssvq.core.arguments import require_type

Engine = Literal["auto", "numba", "parasail"]
Result = TypeVar("Result")
CLUSTER_BACKLOG = 256
BAND_ROWS = 64
ALLOCATIONS = ("SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NSLOTS", "NCPUS", "LSB_DJOB_NUMPROC")
"""Where SLURM, Grid Engine, PBS and LSF say how many cores a job was given."""


def usable_cores() -> int:
    """Count the cores left by the process's affinity, its container's quota and its cluster job."""
    from joblib import cpu_count

    given = [int(text) for name in ALLOCATIONS if (text := os.environ.get(name, "")).isdecimal()]
    return max(1, min([cpu_count(), *given]))


@dataclass(frozen=True)
class Compute:
    """How to do the work. None of this changes a result.

    Parameters
    ----------
    threads : int, optional
        The default is one for each core that this process may use.
    scheduler : str, optional
        The address of a Dask scheduler, such as ``tcp://HOST:8786``, to compare on its cluster.
    engine : {"auto", "numba", "parasail"}
        What computes the alignment scores.

    Raises
    ------
    InputError
        If a field has the wrong type or value.
    """

    threads: int | None = None
    scheduler: str | None = None
    engine: Engine = "auto"

    def __post_init__(self) -> None:
        require_type("threads", self.threads, Integral, "a whole number", optional=True)
        require_type("scheduler", self.scheduler, str, "an address as text", optional=True)
        require_type("engine", self.engine, str, "text")
        if self.threads is not None and self.threads < 1:
            raise InputError(f"The number of threads must be 1 or more, not {self.threads}.")
        if self.engine not in get_args(Engine):
            raise InputError(f"The engine must be auto, numba or parasail, not {self.engine!r}.")

    @property
    def workers(self) -> int:
        """The number of threads to use."""
        return int(self.threads or usable_cores())

    @property
    def local(self) -> "Compute":
        """The same without a cluster, for work that is not worth sending."""
        return replace(self, scheduler=None)

    def by_bands(self, work: Callable[[slice], None], rows: int) -> None:
        """Work through a matrix in memory on local threads, a cache-sized band at a time."""
        bands = (slice(top, min(top + BAND_ROWS, rows)) for top in range(0, rows, BAND_ROWS))
        with ThreadPoolExecutor(self.workers) as pool:
            list(pool.map(work, bands))


def runs(indices: Indices, sizes: NDArray[Any]) -> list[Indices]:
    """Cut the indices wherever their running size passes a whole number."""
    return np.split(indices, np.flatnonzero(np.diff(np.ceil(np.cumsum(sizes)))) + 1)


def map_tiles(
    function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], compute: Compute
) -> Iterator[tuple[int, Result]]:
    """Yield (k, function(*jobs[k])) as each finishes. Leaving the loop drops the jobs not begun.

    Jobs are drawn only a little ahead of the workers, so results never pile up in memory.
    """
    pool: AbstractContextManager[Any]
    if compute.scheduler:
        from ssvq.proximity.workers.cluster import executor

        pool, backlog = executor(compute.scheduler), CLUSTER_BACKLOG
    else:
        pool, backlog = ThreadPoolExecutor(compute.workers), 4 * compute.workers
    waiting = enumerate(jobs)
    running: dict[Future[Result], int] = {}
    with pool as workers:
        try:
            while True:
                for number, job in islice(waiting, backlog - len(running)):
                    running[workers.submit(function, *job)] = number
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        finally:
            for future in running:
                future.cancel()


def in_step(work: Sequence[Iterator[float]], compute: Compute) -> Iterator[float]:
    """Run generators that yield their finished share on local threads, and yield the mean share.

    No generator is more than a step ahead of the loop, so leaving it stops them all soon.
    """
    shares: list[float | None] = [0.0] * len(work)
    while going := [number for number, share in enumerate(shares) if share is not None]:
        for k, share in map_tiles(next, ((work[number], None) for number in going), compute.local):
            shares[going[k]] = share
            yield sum(1 if share is None else share for share in shares) / len(work)
