import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scipy.stats import chisquare
from threadpoolctl import threadpool_info

from statscope.compute import jit
from statscope.compute.batches import run_batches
from statscope.compute.rng import Purpose, draw_order, draw_row_counts, draw_words


def splitmix64(state, position):
    z = (state + (position + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def draw_reference_words(seed, size, index, purpose, count):
    for key in (0, size, index, purpose):
        seed = splitmix64(seed, key)
    return [splitmix64(seed, position) for position in range(count)]


def test_the_stream_is_splitmix64():
    assert splitmix64(1234567, 0) == 6457827717110365317  # the generator's usual test vector
    key = (2**63 - 1, 916, 10**8, Purpose.INNER_NOISE, 5)
    assert draw_words(*key).tolist() == draw_reference_words(*key)


def test_rows_are_the_high_half_of_a_product():
    counts = np.empty(1000)
    draw_row_counts(7, 1400, 3, counts)
    rows = [word * 1000 >> 64 for word in draw_reference_words(7, 1400, 3, Purpose.ROWS, 1400)]
    assert counts.tolist() == np.bincount(rows, minlength=1000).tolist()


def test_draws_match_the_values_that_saved_links_depend_on():
    counts, order = np.empty(8), np.empty(6, np.int64)
    draw_row_counts(1, 10, 0, counts)
    draw_order(1, 10, 0, order)
    assert (counts.tolist(), order.tolist()) == ([2, 3, 0, 0, 0, 0, 3, 2], [0, 2, 5, 3, 4, 1])


def test_orders_are_uniform():
    orders = np.empty((6000, 4), np.int64)
    for index, order in enumerate(orders):
        draw_order(1, 5, index, order)
    frequencies = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(frequencies) == 24
    assert chisquare(frequencies).pvalue > 0.001


def test_batches_use_one_blas_thread_and_restore_the_users_setting():
    def get_blas_thread_counts(_=None):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    before = get_blas_thread_counts()
    for _ in range(20):
        assert list(run_batches(get_blas_thread_counts, range(9), workers=3)) == [{1}] * 9
        assert get_blas_thread_counts() == before


def test_closing_a_run_stops_its_threads():
    started = []
    outputs = run_batches(started.append, range(10_000), workers=2)
    next(outputs)
    outputs.close()
    time.sleep(0.05)
    assert len(started) < 10


def test_a_cached_caller_follows_a_changed_callee(tmp_path):
    header = "from statscope.compute.jit import kernel\n"
    (tmp_path / "caller.py").write_text(
        f"{header}from callee import f\n@kernel\ndef g(): return f()\nprint(g())"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for value in ("1", "22"):
        (tmp_path / "callee.py").write_text(f"{header}@kernel\ndef f(): return {value}")
        command = [sys.executable, "-c", "import caller"]
        assert (
            subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()
            == value
        )


def test_kernels_created_on_several_threads_are_cached_under_the_cache_root():
    def get_cache_directory(_):
        return Path(jit.kernel(lambda: 1).stats.cache_path)

    with ThreadPoolExecutor(8) as pool:
        assert all(
            jit.CACHE_ROOT in path.parents for path in pool.map(get_cache_directory, range(200))
        )


def test_importing_loads_no_heavy_dependencies():
    code = "import sys, statscope_dashboard.cli; from statscope import *; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "statscope" in loaded
    assert not loaded & {"sklearn", "cupy", "dask", "panel", "bokeh", "param", "matplotlib"}
