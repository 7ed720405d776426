"""The decorator for all kernels: serial, GIL-releasing, and cached on disk."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event

from statscope.compute.kernel_cache import CACHE_ROOT as CACHE_ROOT
from statscope.compute.kernel_cache import KernelCache, source_keys

# For `fastmath`: sums may be reordered, and so vectorised, but NaN and infinity keep their meaning.
FASTMATH_FLAGS = {"reassoc", "contract", "nsz"}


class _CompilationListener(event.Listener):
    depth = 0

    def on_start(self, event: object) -> None:
        self.depth += 1

    def on_end(self, event: object) -> None:
        self.depth -= 1


_compilation_listener = _CompilationListener()
event.register("numba:compile", _compilation_listener)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile with numba. ``options`` go to ``numba.njit``.

    Kernels stay serial because numba's parallel layer can abort when several threads enter it.
    Keep the constants that a kernel reads in its own file, and import other kernels by name:
    the cache follows those imports only.
    """
    if function is None:
        return partial(kernel, **options)
    source_keys[function.__module__] = _compute_source_key(function)
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    dispatcher._cache = KernelCache(function)  # what cache=True does, with numba's own class
    return dispatcher


def is_compiling() -> bool:
    """Whether a kernel is being compiled right now, on any thread."""
    return _compilation_listener.depth > 0


def _compute_source_key(function: Callable[..., Any]) -> str:
    """Hash a kernel's file, those of the kernels it imports, and our other files that it uses.

    numba alone keeps a stale caller when a callee in another file changes.
    """
    used_modules = {
        str(getattr(value, "__module__", "")) for value in function.__globals__.values()
    }
    digest = hashlib.sha256(Path(inspect.getfile(function)).read_bytes())
    for module in sorted(used_modules - {function.__module__}):
        if module in source_keys:
            digest.update(source_keys[module].encode())
        elif module.startswith("statscope."):
            digest.update(Path(inspect.getfile(sys.modules[module])).read_bytes())
    return digest.hexdigest()[:16]
