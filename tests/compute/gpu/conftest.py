import shutil
import sys
from types import SimpleNamespace

import pytest

from statscope.compute.devices import get_gpu_unavailable_reason
from tests.compute.gpu.emulator import make_emulated_cupy, make_memory_pool


@pytest.fixture(params=["emulated", "real"])
def gpu(request, monkeypatch):
    """Run each test on the emulator, and with more replicates on a real GPU."""
    if request.param == "real":
        if reason := get_gpu_unavailable_reason():
            pytest.skip(reason)
    elif sys.platform == "linux" and shutil.which("g++"):
        monkeypatch.setitem(sys.modules, "cupy", make_emulated_cupy())
    else:
        pytest.skip("The GPU emulator needs Linux and g++.")
    cupy = sys.modules["cupy"]

    def set_free_memory(n_bytes):
        monkeypatch.setattr(cupy.cuda.runtime, "memGetInfo", lambda: (n_bytes, 2**40))
        monkeypatch.setattr(cupy, "get_default_memory_pool", make_memory_pool)

    replicate_factor = 50 if request.param == "real" else 1
    return SimpleNamespace(
        cupy=cupy, replicate_factor=replicate_factor, set_free_memory=set_free_memory
    )
