import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from statscope.compute import jit, kernel_cache


def increment(value):
    return value + 1


@pytest.fixture
def cache_root(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "CACHE_ROOT", tmp_path / "cache")
    return tmp_path / "cache"


def count_cache_hits():
    """Call a new dispatcher, as a new process would."""
    dispatcher = jit.kernel(increment)
    assert dispatcher(41) == 42
    return sum(dispatcher.stats.cache_hits.values())


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda raw: b"",
        lambda raw: raw[: len(raw) // 2],
        lambda raw: raw[:100] + bytes(len(raw) - 110) + raw[-10:],
    ],
    ids=["empty", "truncated", "zeroed"],
)
def test_a_damaged_cache_file_is_compiled_anew_and_replaced(cache_root, suffix, damage):
    assert count_cache_hits() == 0
    [path] = cache_root.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert [count_cache_hits(), count_cache_hits()] == [0, 1]


def test_a_full_disk_never_leaves_another_signatures_code_in_use(cache_root, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    assert jit.kernel(increment)(0.5) == 1.5
    next(cache_root.rglob("*.nbi")).unlink()
    monkeypatch.setattr(kernel_cache._VerifiedCacheFile, "_save_data", raise_disk_full)
    assert [count_cache_hits(), count_cache_hits()] == [0, 0]


def test_kernels_run_when_no_cache_directory_can_be_created(cache_root):
    cache_root.write_text("a file, not a directory")
    assert count_cache_hits() == 0


def test_an_unwritable_cache_root_is_replaced_by_a_temporary_one(tmp_path):
    (tmp_path / "file").touch()
    code = "from statscope.compute.jit import CACHE_ROOT as r; (r / 'x').touch(); print(r)"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache")}
    root = Path(
        subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()
    )
    assert root.name.startswith("statscope-") and not root.exists()
