"""Limiting BLAS to one thread, and restoring the original thread counts."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import scipy.linalg  # noqa: F401  (threadpoolctl sees only the libraries already loaded)
from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_active_count = 0
_original_thread_counts: list[int] = []


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread. The last active context to exit restores the original counts."""
    global _active_count
    with _lock:
        if not _active_count:
            _original_thread_counts[:] = [
                library.num_threads for library in _get_controller().lib_controllers
            ]
        _set_threads([1] * len(_original_thread_counts))
        _active_count += 1
    try:
        yield
    finally:
        with _lock:
            _active_count -= 1
            if not _active_count:
                _set_threads(_original_thread_counts)


@cache
def _get_controller() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _set_threads(counts: list[int]) -> None:
    for library, count in zip(_get_controller().lib_controllers, counts, strict=True):
        library.set_num_threads(count)
    # threadpoolctl ignores all other threads until this one has exited a `limit` block, and the
    # last context to exit is often on another thread than the first. This block limits no library.
    with _get_controller().select(user_api="none").limit():
        pass
