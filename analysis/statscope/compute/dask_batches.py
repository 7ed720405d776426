"""Running batches on a Dask cluster. Imported only when a client is given."""

import pickle
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

import cloudpickle
import dask
from distributed import Client, Future, KilledWorker

from statscope.compute.cancellation import POLL_SECONDS, raise_if_cancelled
from statscope.errors import InputError

TASK_SECONDS = 0.25  # short enough to stream, and to stop promptly
SCHEDULER_SECONDS = 0.005  # per task; the many threads of a large cluster need longer tasks
TASKS_PER_THREAD = 4
WORKER_POLL_SECONDS = 2.0


def run_on_cluster(
    function: Callable[[Any], Any], batches: Iterable[Any], client: Client
) -> Generator[Any, None, None]:
    """Yield ``function(batch)`` in order. Short batches share a task; closing cancels the rest."""
    if not isinstance(client, Client):
        raise InputError(f"client must be a distributed.Client, not {client!r}.")
    function_future, remaining = _submit_function(function, client), iter(batches)
    pending: deque[Future] = deque()
    batches_per_task, thread_count, polled_at = 1, 1, -WORKER_POLL_SECONDS
    try:
        while True:
            # Workers can join or leave during a run.
            if time.monotonic() > polled_at + WORKER_POLL_SECONDS:
                thread_count, polled_at = max(1, sum(client.nthreads().values())), time.monotonic()
            while len(pending) < TASKS_PER_THREAD * thread_count and (
                task := list(islice(remaining, batches_per_task))
            ):
                pending.append(
                    client.submit(_run_task, function_future, pickle.dumps(task), pure=False)
                )
            if not pending:
                return
            outputs, seconds = _wait_for_task(pending[0])
            pending.popleft()
            target_seconds = max(TASK_SECONDS, SCHEDULER_SECONDS * thread_count)
            target_count = int(target_seconds * len(outputs) / max(seconds, 1e-6))
            batches_per_task = max(1, min(target_count, 4 * len(outputs)))
            yield from outputs
    except KilledWorker as error:
        raise ConnectionError(
            "Every worker that was given one batch died. See their logs; they may need more memory."
        ) from error
    except CancelledError as error:
        raise ConnectionError(f"The cluster dropped the run: {error}") from error
    finally:
        for future in (*pending, function_future):
            future.release()


def _wait_for_task(future: Future) -> Any:
    """``future.result()``, as a cancellation point for as long as it blocks."""
    is_done = threading.Event()
    future.add_done_callback(lambda _: is_done.set())
    raise_if_cancelled()
    while not (future.done() or is_done.wait(POLL_SECONDS)):
        raise_if_cancelled()
    return future.result()


def _submit_function(function: Callable[[Any], Any], client: Client) -> Future:
    """Submit ``function`` and its data as the result of a task, which each worker fetches once.

    Scattered data would be lost with their worker, whereas the scheduler recomputes a task.
    """
    try:
        pickled = cloudpickle.dumps(function)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"The function or its data cannot be sent to the workers: {error}. "
            "Open files, connections and locks inside the function."
        ) from error
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
        return client.submit(pickle.loads, pickled, key=f"statscope-data-{uuid.uuid4().hex}")


def _run_task(function: Callable[[Any], Any], pickled_batches: bytes) -> tuple[list[Any], float]:
    """The batches come as bytes because Dask would search lists and tuples for tasks and keys."""
    started = time.perf_counter()
    outputs = [function(batch) for batch in pickle.loads(pickled_batches)]
    return outputs, time.perf_counter() - started
