"""Cooperative cancellation of a computation that runs on another thread."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

POLL_SECONDS = 0.05
Output = TypeVar("Output")
_cancel_events: ContextVar[tuple[threading.Event, ...]] = ContextVar("cancel_events", default=())


class Cancelled(BaseException):
    """The computation was cancelled. Like KeyboardInterrupt, it passes ``except Exception``."""


@contextmanager
def cancel_on(event: threading.Event) -> Iterator[None]:
    """Within this context, `raise_if_cancelled` raises `Cancelled` once ``event`` is set.

    Contexts nest: the events of the enclosing ones still cancel.
    """
    token = _cancel_events.set((*_cancel_events.get(), event))
    try:
        yield
    finally:
        _cancel_events.reset(token)


def raise_if_cancelled() -> None:
    """A cancellation point. Every loop that can run for over a second calls it."""
    for event in _cancel_events.get():
        if event.is_set():
            raise Cancelled


def submit_cancellable(
    executor: Executor, function: Callable[[], Output], event: threading.Event
) -> Future[Output]:
    """Submit ``function``, to be cancelled with the caller or once ``event`` is set."""
    with cancel_on(event):
        return executor.submit(copy_context().run, function)


def wait_for_result(future: Future[Output]) -> Output:
    """``future.result()``, as a cancellation point for as long as it blocks."""
    raise_if_cancelled()
    while not future.done():
        wait([future], POLL_SECONDS)
        raise_if_cancelled()
    return future.result()
