"""Run tiles on a Dask cluster.

A task carries the sequences of its own tile and nothing is scattered beforehand, because
Dask can redo the tasks of a lost worker but cannot recover data scattered to it.
"""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from ssvq.core import InputError, SsvqError

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


def _close_when_deserted(client: Any, finished: Event) -> None:
    """Dask would wait for new workers for ever. Closing the client cancels its tasks."""
    with suppress(OSError, RuntimeError, CancelledError):  # a lost scheduler cancels them itself
        idle = 0
        while idle < WORKER_SECONDS and not finished.wait(1):
            idle = 0 if client.nthreads() else idle + 1
        if not finished.is_set():
            client.close()


@contextmanager
def executor(address: str) -> Iterator[Executor]:
    """Open an executor on the cluster with this scheduler. Leaving drops unfinished work."""
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError('Using a cluster needs Dask: pip install "ssvq[cluster]"') from None
    for name in ("distributed", "distributed.client"):  # they log tracebacks of what we report
        logging.getLogger(name).setLevel(logging.CRITICAL)
    if not address.strip():  # Dask would start a cluster of its own.
        raise InputError("The scheduler's address is empty. It looks like tcp://HOST:8786.")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    finished = Event()
    try:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from None
        Thread(target=_close_when_deserted, args=(client, finished), daemon=True).start()
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            # With pure=True the client would hash every task's sequences to name it.
            yield client.get_executor(pure=False)
    except (CancelledError, distributed.KilledWorker, distributed.comm.CommClosedError) as error:
        raise SsvqError(
            f"The cluster at {address} lost its scheduler or its workers. "
            "Finished parts are kept: start again to go on."
        ) from error
    except (ImportError, RuntimeError) as error:
        if not isinstance(cause := error.__cause__ or error, ImportError):
            raise
        raise SsvqError(
            f"Install this version of ssvq on the Dask scheduler and on every worker: {cause}"
        ) from error
    finally:
        finished.set()
        client.close()
