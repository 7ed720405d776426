"""Numba's disk cache, with every failure of the disk turned into a cache miss.

This subclasses ``numba.core.caching``, which numba does not document as public.
"""

import hashlib
import inspect
import os
import pickle
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
from numba.core import caching, serialize

_temporary_directories: list[tempfile.TemporaryDirectory[str]] = []  # removed at exit


def _choose_cache_root() -> Path:
    """The configured cache directory if it is writable, or else a temporary one."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("statscope"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        with suppress(OSError):  # with no writable directory at all, nothing is cached
            _temporary_directories.append(tempfile.TemporaryDirectory(prefix="statscope-"))
            return Path(_temporary_directories[0].name)
    return root


CACHE_ROOT = _choose_cache_root()
source_keys: dict[str, str] = {}
"""By module name: the hash of its source and of the sources that its kernels depend on."""


class _Locator(caching._CacheLocator):
    """Always under `CACHE_ROOT`. Numba's own locators raise if no directory is writable."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_file, self._line = inspect.getfile(function), function.__code__.co_firstlineno
        self._source_key = source_keys[function.__module__]

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_Locator":
        return cls(py_func)

    def get_cache_path(self) -> str:
        return str(CACHE_ROOT / self._source_key / self.get_suitable_cache_subpath(self._py_file))

    def get_source_stamp(self) -> str:
        return self._source_key

    def get_disambiguator(self) -> str:
        return str(self._line)


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _VerifiedCacheFile(caching.IndexDataCacheFile):
    """Stores a checksum and the key with each entry.

    Damaged machine code can still unpickle, and after a failed write the index can point to the
    data file of another signature.
    """

    def save(self, key: Any, data: Any) -> None:
        payload = serialize.dumps((key, data))
        super().save(key, (hashlib.sha256(payload).digest(), payload))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # unpickling damaged bytes can raise any exception
            checksum, payload = super().load(key)
            if hashlib.sha256(payload).digest() == checksum:
                stored_key, data = pickle.loads(payload)
                return data if stored_key == key else None
        return None

    def _load_index(self) -> dict[Any, str]:
        try:
            return dict(super()._load_index())
        except Exception:
            return {}


class KernelCache(caching.FunctionCache):
    """The cache of one kernel, whose module must be in `source_keys`."""

    _impl_class = _CacheImpl

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _VerifiedCacheFile(
            self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp()
        )

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full or read-only disk
            super().save_overload(sig, data)
