"""A user's file in each tab and command, at a usual size and at ten times that.

Every setting is the default. Needs chromium on PATH, and Linux for the peak memory.
"""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, expect

from benchmarks.measure import measure_peak_megabytes, print_table, wait_until
from statscope_dashboard.app import LABS
from statscope_dashboard.cli import main
from tests.browser.driver import Visitor, launch_browser, start_server_process

COMMAND = Path(sys.executable).with_name("statscope")
LARGER = 10
TIMEOUT_SECONDS = 30  # a run that is still streaming by then is abandoned


def generate_correlated_table(rows: int, columns: int) -> pd.DataFrame:
    """Skewed columns that share a few factors."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
    values = factors + 2 * rng.exponential(size=(rows, columns))
    return pd.DataFrame(values.round(5)).add_prefix("x")


def generate_regression_table(rows: int, columns: int) -> pd.DataFrame:
    table = generate_correlated_table(rows, columns)
    return table.assign(
        y=table.iloc[:, :3].sum(axis=1) + np.random.default_rng(1).normal(size=rows)
    )


def generate_two_class_table(rows: int, columns: int) -> pd.DataFrame:
    table = generate_regression_table(rows, columns)
    return table.assign(y=(table.y > table.y.median()).astype(int))


def generate_site_loglik(rows: int, columns: int) -> pd.DataFrame:
    return (generate_correlated_table(rows, columns) / 20 - 5).round(5)


def generate_edges(rows: int, columns: int) -> pd.DataFrame:
    """Each new node links to five older ones, and favours the oldest."""
    new = np.arange(rows) // 5 + 1
    old = (new * np.random.default_rng(0).random(rows) ** 2).astype(int)
    return pd.DataFrame({"source": new, "target": old, "time": new // 20}).iloc[:, :columns]


CASES: dict[str, tuple[Callable[[int, int], pd.DataFrame], int, int]] = {
    "clusters": (generate_correlated_table, 1000, 50),
    "trees": (generate_site_loglik, 3000, 15),
    "iilasso": (generate_regression_table, 200, 500),
    "robust": (generate_regression_table, 1000, 5),
    "sir": (generate_regression_table, 1000, 10),
    "auc": (generate_two_class_table, 1000, 10),
    "matching": (generate_correlated_table, 1000, 20),
    "attachment": (generate_edges, 10_000, 3),
    "graphical": (generate_correlated_table, 500, 30),
    "causal": (generate_correlated_table, 500, 5),
    "graph-bootstrap": (generate_edges, 1000, 2),
}


def write_files(slug: str, directory: str) -> Iterator[Path]:
    """The usual file twice, since its first use loads kernels, and then the large one."""
    make, rows, columns = CASES[slug]
    for name, size in (("first", rows), ("usual", rows), ("large", LARGER * rows)):
        make(size, columns).to_csv(file := Path(directory, f"{name}.csv"), index=False)
        yield file


def time_upload(browser: Browser, address: str, slug: str, file: Path) -> list[str]:
    """The waits for the first result and for the last."""
    visitor = Visitor(browser, address).open(f"lab={slug}&{slug}.dataset=own")
    expect(visitor.part("status")).to_have_text("No result")
    started = time.perf_counter()
    visitor.upload(file)
    assert wait_until(visitor.has_figure)
    first = time.perf_counter() - started
    done = wait_until(lambda: visitor.text("status") == "Done", TIMEOUT_SECONDS - first)
    last, status = time.perf_counter() - started, visitor.text("status")
    visitor.page.close()
    return [f"{first:.1f} s", f"{last:.1f} s" if done else f"{status.split()[-1]} at {last:.0f} s"]


def measure_tabs(directory: str, slugs: list[str]) -> Iterator[list[str]]:
    titles = {lab.slug: lab.title for lab in LABS}
    with launch_browser() as browser:
        for slug in slugs:
            with start_server_process(stdout=subprocess.DEVNULL) as (server, address):
                _, usual, large = (
                    time_upload(browser, address, slug, f) for f in write_files(slug, directory)
                )
                peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            yield [
                titles[slug],
                format_shape(slug),
                *usual,
                *large,
                f"{int(peak[0]) / 1024:.0f} MB",
            ]


def measure_commands(directory: str) -> Iterator[list[str]]:
    for name in ("clusters", "trees"):
        times = []
        for file in write_files(name, directory):
            arguments = [name, str(file), "--output", f"{directory}/result.csv"]
            started = time.perf_counter()
            subprocess.run([COMMAND, *arguments], check=True, capture_output=True)
            times.append(f"{time.perf_counter() - started:.1f} s")
        peak = measure_peak_megabytes(run_command, arguments)
        yield [f"`statscope {name}`", format_shape(name), *times[1:], f"{peak:.0f} MB"]


def run_command(arguments: list[str]) -> None:
    main(arguments, standalone_mode=False)


def format_shape(slug: str) -> str:
    return "{:,} x {:,}".format(*CASES[slug][1:])


if __name__ == "__main__":
    waits = ["First result", "Done", "Ten times: first result", "Ten times: done"]
    with tempfile.TemporaryDirectory() as directory:
        rows = measure_tabs(directory, sys.argv[1:] or list(CASES))
        print_table(["Tab", "Usual size", *waits, "Peak memory"], rows)
        rows = list(measure_commands(directory))  # they print too
        print_table(["Command", "Usual size", "Time", "Ten times", "Peak memory"], rows)
