"""One worker process for each core, shared by every caller.

Workers are started fresh, never forked, and do not rerun the main script. A caller keeps only a few jobs in the
queue at a time, so callers take turns and a long batch holds nobody up.
"""

import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing
from itertools import islice
from typing import TypeVar

import loky

from linkedvae.errors import SolverError

T = TypeVar("T")
R = TypeVar("R")
# One BLAS thread each; and glibc keeps freed matrices for reuse, since mapping them afresh costs a third of a solve.
WORKER_ENVIRONMENT = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
}
_lock = threading.Lock()
_executor: loky.ProcessPoolExecutor | None = None


def cores() -> int:
    return int(loky.cpu_count())


def _ready() -> None:
    import linkedvae.solvers.rcwa  # noqa: F401


def start() -> loky.ProcessPoolExecutor:
    """Start the workers now, if they are not running, without waiting for them."""
    global _executor
    with _lock:
        if _executor is None:
            _executor = loky.ProcessPoolExecutor(cores(), env=WORKER_ENVIRONMENT, initializer=_ready)
            _executor.submit(_ready)
        return _executor


def run_all(function: Callable[[T], R], jobs: Sequence[T], tick: Callable[[int], None] = lambda _: None) -> list[R]:
    """The jobs' results, in their order. `tick` is told how many are done, and may raise to abandon the rest."""
    results: dict[int, R] = {}
    with closing(_as_finished(function, jobs)) as finishing:
        for place, result in finishing:
            results[place] = result
            tick(len(results))
    return [results[place] for place in range(len(jobs))]


def _as_finished(function: Callable[[T], R], jobs: Sequence[T]) -> Generator[tuple[int, R], None, None]:
    global _executor
    if cores() == 1 or (len(jobs) < 2 and _executor is None):  # One job is not worth starting workers for.
        yield from enumerate(map(function, jobs))
        return
    executor, waiting = start(), enumerate(jobs)
    running: dict[Future[R], int] = {}
    try:
        while True:
            for place, job in islice(waiting, cores() + 1 - len(running)):
                running[executor.submit(function, job)] = place
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    except BrokenExecutor as error:
        with _lock:
            _executor = None if _executor is executor else _executor
        raise SolverError("A solver process died, perhaps for lack of memory. Try again.") from error
    finally:
        for future in running:
            future.cancel()
