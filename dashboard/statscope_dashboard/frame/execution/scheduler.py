"""Schedules the jobs of all sessions, so that one long run does not block the others."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from statscope.compute import (
    Cancelled,
    cancel_on,
    default_threads,
    get_thread_count,
    limit_blas_threads,
)

TIME_SLICE_SECONDS = 0.3  # a longer job continues, but stops blocking the queue
PAUSE_SECONDS = 0.04  # minimum between streamed jobs
BUSY_SECONDS = 0.5  # after a first result, another is likely
MAX_THREADS = 64


@dataclass(eq=False)
class _Job:
    call: Callable[[], Any]
    streamed: bool
    future: Future = field(default_factory=Future)
    start_time: float = 0.0


class Scheduler:
    """Priority jobs (first results) get a core each. Otherwise streamed jobs run one at a time.

    Under contention, streamed jobs get half the time at most: pages need the GIL too.
    """

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self.threads_per_job: int | None = None
        self._priority_queue: deque[_Job] = deque()
        self._streamed_queue: deque[_Job] = deque()
        self._running: set[_Job] = set()
        self._pause_end = self._last_priority_time = 0.0
        self._condition = threading.Condition()
        self._is_shut_down = threading.Event()
        self._threads = ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="statscope-lab")
        threading.Thread(target=self._dispatch, name="statscope-scheduler", daemon=True).start()

    def submit(self, call: Callable[[], Any], *, streamed: bool = False) -> Future:
        job = _Job(call, streamed)
        with self._condition:
            (self._streamed_queue if streamed else self._priority_queue).append(job)
            self._condition.notify()
        return job.future

    def shut_down(self) -> None:
        """Cancel the running jobs, and start no more."""
        with self._condition:
            self._is_shut_down.set()

    def _dispatch(self) -> None:
        with self._condition:
            while not self._is_shut_down.is_set():
                if job := self._pop_next_job():
                    job.start_time = time.monotonic()
                    self._running.add(job)
                    self._threads.submit(self._run_job, job)
                else:
                    waiting = self._priority_queue or self._streamed_queue
                    self._condition.wait(PAUSE_SECONDS / 2 if waiting else None)

    def _pop_next_job(self) -> _Job | None:
        now = time.monotonic()
        in_time_slice = [
            job.streamed for job in self._running if now - job.start_time < TIME_SLICE_SECONDS
        ]
        if self._priority_queue:
            self._last_priority_time = now
            return (
                self._priority_queue.popleft() if in_time_slice.count(False) < self._cores else None
            )
        if not self._streamed_queue or in_time_slice:
            return None
        is_contended = (
            len(self._streamed_queue) > 1 or now - self._last_priority_time < BUSY_SECONDS
        )
        if is_contended and now < self._pause_end:
            return None
        return self._streamed_queue.popleft()

    def _run_job(self, job: _Job) -> None:
        try:
            if job.future.set_running_or_notify_cancel():
                default_threads.set(self.threads_per_job)
                with limit_blas_threads(), cancel_on(self._is_shut_down):
                    job.future.set_result(job.call())
        except (Exception, Cancelled) as error:
            job.future.set_exception(error)
        finally:
            with self._condition:
                self._running.remove(job)
                if job.streamed:
                    elapsed = min(time.monotonic() - job.start_time, TIME_SLICE_SECONDS)
                    self._pause_end = time.monotonic() + max(elapsed, PAUSE_SECONDS)
                self._condition.notify()


SCHEDULER = Scheduler(get_thread_count(None))
