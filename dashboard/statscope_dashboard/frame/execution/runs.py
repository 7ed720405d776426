"""A lab's computation, advanced step by step. Runs on example data are shared by sessions."""

import pickle
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from operator import attrgetter
from typing import Any

from cachetools import LRUCache

from statscope.compute import YIELD_INTERVAL_SECONDS, Cancelled, cancel_on
from statscope_dashboard.frame.execution.scheduler import SCHEDULER
from statscope_dashboard.frame.model.lab_model import LabModel
from statscope_dashboard.frame.model.settings import Settings

SHARED_BYTES = 32_000_000


class Run:
    """``result`` is the latest result. A run advances only when a subscriber requests a step."""

    def __init__(self, lab: LabModel, settings: Settings, *, shared: bool) -> None:
        self.settings = settings
        self.result: Any = None
        self.finished = False
        self.subscriber_count = 0
        self.byte_count = 0  # of the final result, if it is shared
        self._shared = shared
        self.analysis = lab.select_analysis(settings)
        self._results = lab.stream_results(settings)
        self._step: Future | None = None
        self._closed = threading.Event()

    def request_step(self) -> Future:
        """The pending step, or else a new one. A final or failed step is returned again."""
        step = self._step
        if step is None or (step.done() and not (self.finished or step.exception())):
            step = self._step = SCHEDULER.submit(self._advance, streamed=self.result is not None)
        return step

    def _advance(self) -> None:
        with suppress(Cancelled), cancel_on(self._closed):
            self._run_time_slice()

    def _run_time_slice(self) -> None:
        """Use the whole time slice: a stream that was queued would yield immediately."""
        deadline = 0 if self.result is None else time.monotonic() + YIELD_INTERVAL_SECONDS / 2
        for result in self._results:
            finished = self.analysis.get_progress(result) >= 1
            if finished or time.monotonic() > deadline:
                self.byte_count = _measure_bytes(result) if finished and self._shared else 0
                self.result, self.finished = result, finished
                return
        raise RuntimeError("A lab's last result must have a progress of 1.")

    def close(self) -> None:
        """End the computation."""
        if self._step and not self._closed.is_set():
            self._closed.set()
            self._step.cancel()
            self._step.add_done_callback(lambda _: SCHEDULER.submit(self._results.close))


def _measure_bytes(result: Any) -> int:
    arrays: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(result, protocol=5, buffer_callback=arrays.append)
    return len(pickled) + sum(memoryview(array).nbytes for array in arrays)


class SharedRuns:
    """Runs on the built-in examples: the active ones, and an LRU cache of finished ones.

    Use it from the server's event loop alone.
    """

    def __init__(self, max_bytes: int = SHARED_BYTES) -> None:
        self._active: dict[str, Run] = {}
        self._finished: LRUCache[str, Run] = LRUCache(max_bytes, getsizeof=attrgetter("byte_count"))

    def get_run(self, key: str) -> Run | None:
        return self._finished.get(key) or self._active.get(key)

    def add_active(self, key: str, run: Run) -> None:
        self._active[key] = run

    def retire(self, key: str) -> None:
        run = self._active.pop(key, None)
        if run and run.finished and run.byte_count < self._finished.maxsize / 4:
            self._finished[key] = run


SHARED = SharedRuns()


def find_finished_run(lab: LabModel) -> Run | None:
    """A shared run of a lab's current settings that has finished."""
    key = lab.get_cache_key(lab.get_settings())
    run = SHARED.get_run(key) if key else None
    return run if run and run.finished else None


@contextmanager
def subscribe_to_run(lab: LabModel, *, share: bool) -> Iterator[Run]:
    """The run of a lab's current settings. It is closed when it has no subscriber."""
    settings = lab.get_settings()
    key = lab.get_cache_key(settings) if share else None
    if not (run := SHARED.get_run(key) if key else None):
        run = Run(lab, settings, shared=bool(key))
        if key:
            SHARED.add_active(key, run)
    run.subscriber_count += 1
    try:
        yield run
    finally:
        run.subscriber_count -= 1
        if not run.subscriber_count:
            run.close()
            if key:
                SHARED.retire(key)
