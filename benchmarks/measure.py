"""What the benchmarks share: timing on one core, running R, peak memory, and printing."""

import multiprocessing
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from statscope.compute.blas import limit_blas_threads


def measure_seconds(
    work: Callable[[], object], *, repeats: int = 3, clock: Callable[[], float] = time.process_time
) -> float:
    """The best warm time of one call, with BLAS on one thread: CPU time, by default."""
    with limit_blas_threads():
        work()
        times = []
        for _ in range(repeats):
            calls, started = 0, clock()
            while (elapsed := clock() - started) < 0.05 or not calls:
                work()
                calls += 1
            times.append(elapsed / calls)
    return min(times)


def wait_until(condition: Callable[[], bool], timeout: float = 120) -> bool:
    """Playwright's own waits look ever less often, and so add up to a second to a time."""
    deadline = time.perf_counter() + timeout
    while not (met := condition()) and time.perf_counter() < deadline:
        time.sleep(0.05)
    return met


def run_r(code: str, **arrays: np.ndarray) -> list[float]:
    """Run R on one thread with the arrays as variables, and return the numbers that it prints.

    ``seconds(expression)`` is defined there: the CPU time of one evaluation.
    """
    timer = """seconds <- function(expression) {
      expression <- substitute(expression); calls <- 0; started <- sum(proc.time()[1:2])
      while ((elapsed <- sum(proc.time()[1:2]) - started) < 0.3) {
        eval(expression, parent.frame()); calls <- calls + 1
      }
      elapsed / calls
    }"""
    with tempfile.TemporaryDirectory() as directory:
        lines = [timer]
        for name, array in arrays.items():
            np.asarray(array, float).T.tofile(Path(directory, name))
            lines.append(f"{name} <- readBin('{name}', 'double', {array.size})")
            if array.ndim == 2:
                lines.append(f"dim({name}) <- c{array.shape}")
        Path(directory, "run.R").write_text("\n".join([*lines, code]), encoding="utf-8")
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        printed = subprocess.check_output(
            ["Rscript", "run.R"], cwd=directory, env=one_thread, text=True
        )
    return [float(word) for word in printed.split()]


def measure_peak_megabytes(function: Callable[..., object], *arguments: Any) -> float:
    """The peak memory of a fresh process that calls a module-level function, imports included."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_run_and_get_peak, function, *arguments).result()


def _run_and_get_peak(function: Callable[..., object], *arguments: Any) -> float:
    function(*arguments)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts kilobytes


def format_duration(time_in_seconds: float) -> str:
    """A time to three digits, in a unit that suits it."""
    unit, name = next(
        (u for u in ((1, "s"), (1e-3, "ms")) if time_in_seconds >= u[0]), (1e-6, "µs")
    )
    return f"{float(f'{time_in_seconds / unit:.3g}'):g} {name}"


def print_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    """A Markdown table, a row at a time."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
