"""One and two Dask workers on this machine, in wall-clock time. Needs the `cluster` extra.

The job is a hypothesis function that holds the GIL, sized to take one worker about a minute.
"""

import statistics
import time
from functools import partial
from typing import Any

import numpy as np
from distributed import Client, LocalCluster

from benchmarks.measure import format_duration, measure_seconds, print_table
from statscope import multiscale_bootstrap

JOB_SECONDS = 60
SCALES = 10
X = np.random.default_rng(0).normal(0.05, size=(120, 3))


def has_positive_location(rows: np.ndarray) -> list[bool]:
    """Whether each column's Hodges-Lehmann estimate is positive, in plain Python."""
    return [statistics.median(a + b for a in x for b in x) > 0 for x in rows.T.tolist()]


def time_workers(n_workers: int, n_resamples: int) -> tuple[float, Any]:
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=n_workers, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=loopback
        ) as cluster,
        Client(cluster) as client,
    ):
        run = partial(
            multiscale_bootstrap, X, has_positive_location, rng=1, client=client, progress=False
        )
        run(n_resamples=4)  # the workers import statscope
        started = time.perf_counter()
        counts = run(n_resamples=n_resamples).counts
        return time.perf_counter() - started, counts


def main() -> None:
    sample = partial(multiscale_bootstrap, X, has_positive_location, n_resamples=10)
    sample_seconds = measure_seconds(sample, repeats=1, clock=time.perf_counter)
    n_resamples = round(JOB_SECONDS / sample_seconds * 10)
    (one, counts), (two, other_counts) = time_workers(1, n_resamples), time_workers(2, n_resamples)
    print_table(
        ["Calls", "One worker", "Two workers", "Ratio", "Equal counts"],
        [
            [
                f"{SCALES * n_resamples:,}",
                format_duration(one),
                format_duration(two),
                f"{one / two:.2f}x",
                (counts == other_counts).all(),
            ]
        ],
    )


if __name__ == "__main__":
    main()
