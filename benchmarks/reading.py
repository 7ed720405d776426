"""`read_table` beside `pandas.read_csv`, which is told the format and parses floats exactly too."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import format_duration, measure_peak_megabytes, measure_seconds, print_table
from statscope import read_table
from statscope.io.parsing import ROUND_TRIP_OPTIONS

CASES: list[tuple[str, tuple[int, int], dict[str, str]]] = [
    ("Clean", (500_000, 12), {}),
    ("Clean", (14_000, 500), {}),
    ("Semicolons, decimal commas", (14_000, 500), {"sep": ";", "decimal": ","}),
    ("Clean", (50_000, 500), {}),
]


def generate_cases() -> Iterator[tuple[str, pd.DataFrame, dict[str, str]]]:
    random = np.random.default_rng(0)
    for name, shape, style in CASES:
        values = random.normal(size=shape).round(4)
        yield name, pd.DataFrame(values).add_prefix("v").rename("g{}".format), style
    yield "Full precision", pd.DataFrame(random.normal(size=(5000, 500))).add_prefix("v"), {}
    counts = pd.DataFrame(random.poisson(200, size=(60_000, 100)))
    yield "Counts", counts.add_prefix("s").rename("g{}".format), {}
    ends = pd.DataFrame(random.integers(200_000, size=(1_000_000, 2)), columns=["from", "to"])
    yield "Edges between 200,000 names", ends.map("user{}".format), {}


def iterate_rows(file: Path) -> Iterator[list[str]]:
    for name, table, style in generate_cases():
        table.to_csv(file, **style)
        peer = partial(pd.read_csv, index_col=0, **ROUND_TRIP_OPTIONS, **style)
        own, theirs = (
            measure_seconds(partial(read_table, file)),
            measure_seconds(partial(peer, file)),
        )
        yield [
            f"{name}, {len(table):,} x {table.shape[1]:,}, {file.stat().st_size / 1e6:.0f} MB",
            format_duration(own),
            f"{own / theirs:.2f}x",
            f"{measure_peak_megabytes(read_table, file):.0f} MB",
        ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        print_table(
            ["File", "Time", "Of pandas' time", "Peak memory"],
            iterate_rows(Path(directory, "t.csv")),
        )
