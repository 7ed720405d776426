"""Running batches on threads or a cluster."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from statscope.checks import check_integer
from statscope.compute.blas import limit_blas_threads
from statscope.compute.cancellation import raise_if_cancelled, submit_cancellable, wait_for_result

if TYPE_CHECKING:
    from distributed import Client

DaskClient: TypeAlias = "Client | None"

default_threads: ContextVar[int | None] = ContextVar("default_threads", default=None)
"""The thread count for ``workers=None`` in this context; a server sets it per job."""


Batch = TypeVar("Batch")
Output = TypeVar("Output")


def get_thread_count(workers: int | None) -> int:
    """Return ``workers``, or else the CPU count under the process's affinity and quota."""
    if workers is not None:
        return check_integer(workers, "workers", 1, 1024)
    import joblib  # here, since the import is slow

    return default_threads.get() or int(joblib.cpu_count())


def run_batches(
    function: Callable[[Batch], Output],
    batches: Iterable[Batch],
    workers: int | None,
    client: DaskClient = None,
) -> Generator[Output, None, None]:
    """Yield ``function(batch)`` in order, with a bounded number of batches submitted ahead.

    Cancelling the caller, or closing this generator, also cancels ``function`` on the threads.

    With a ``client``, each Dask worker receives one copy of ``function`` and its closure. So bind
    the data to ``function``, keep the batches small, and do not mutate shared state.
    """
    thread_count, run_batch = get_thread_count(workers), partial(_run_batch, function)
    if client is not None:
        from statscope.compute.dask_batches import run_on_cluster

        yield from run_on_cluster(run_batch, batches, client)
        return
    if thread_count == 1:
        yield from map(run_batch, batches)
        return
    pool = ThreadPoolExecutor(thread_count, thread_name_prefix="statscope-batch")
    pending: deque[Future[Output]] = deque()
    closed = threading.Event()
    try:
        for batch in batches:
            pending.append(submit_cancellable(pool, partial(run_batch, batch), closed))
            if len(pending) > 3 * thread_count:
                yield wait_for_result(pending.popleft())
        while pending:
            yield wait_for_result(pending.popleft())
    finally:
        closed.set()
        pool.shutdown(cancel_futures=True)


def _run_batch(function: Callable[[Batch], Output], batch: Batch) -> Output:
    raise_if_cancelled()
    with limit_blas_threads():
        return function(batch)
