"""How long a user waits, on the very first start and on later ones. Needs chromium on PATH."""

import compileall
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import statscope_data
from benchmarks.measure import format_duration, print_table, wait_until
from statscope_dashboard.app import LABS
from tests.browser.driver import Visitor, launch_browser, run_server


def measure_latencies(cache: Path) -> dict[str, float]:
    """Seconds until each thing is seen, with the kernels cached in this directory."""
    times, environment = {}, os.environ | {"NUMBA_CACHE_DIR": str(cache / "tabs")}
    with launch_browser() as browser:
        started = time.perf_counter()
        with run_server(environment) as address:
            visitor = Visitor(browser, address).open()
            assert wait_until(visitor.page.get_by_text(LABS[0].summary).is_visible)
            times["`statscope` to Home"] = time.perf_counter() - started
            for lab in LABS:
                started = time.perf_counter()
                visitor.open_tab(lab.title)
                question = visitor.page.get_by_text(lab.question).locator("visible=true")
                assert wait_until(visitor.page.get_by_text(lab.summary).is_hidden)
                assert wait_until(question.is_visible) and wait_until(visitor.has_figure)
                times[f"{lab.title} tab, first result"] = time.perf_counter() - started
                visitor.wait_until_done()
    for name, example in (("clusters", "lung"), ("trees", "mammals")):
        statscope_data.load(example).to_csv(file := cache / f"{example}.csv", index=name != "trees")
        command = [Path(sys.executable).with_name("statscope"), name, file]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache / "commands")}
        times[f"`statscope {name} {file.name}`"] = time_command(command, environment)
    return times


def time_command(command: list, environment: dict[str, str] | None = None) -> float:
    started = time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def measure_imports() -> Iterator[list[str]]:
    statements = [
        "import numpy, scipy, pandas, numba",
        "import statscope",
        "from statscope import cluster_bootstrap",
        "from statscope import *",
    ]
    times = [min(time_command([sys.executable, "-c", s]) for _ in range(5)) for s in statements]
    for statement, taken in zip(statements, times, strict=True):
        yield [f"`{statement}`", format_duration(taken), f"{taken / times[0]:.2f}x"]


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # no user has that set
    compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2, workers=0)  # as pip does
    with tempfile.TemporaryDirectory() as directory:
        first, later = measure_latencies(Path(directory)), measure_latencies(Path(directory))
    print_table(
        ["Wait", "First start", "Later"],
        ([k, f"{first[k]:.1f} s", f"{later[k]:.1f} s"] for k in first),
    )
    print_table(["A new process", "Time", "Of the first"], measure_imports())
