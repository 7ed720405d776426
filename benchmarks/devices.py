"""The CPU, the GPU and both together, in wall-clock time. Needs a GPU and the `gpu` extra."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import statscope_data
from benchmarks.measure import format_duration, measure_seconds, print_table
from statscope import Region, cluster_bootstrap, region_test, tree_test
from statscope.compute.batches import get_thread_count
from statscope.compute.devices import get_gpu_unavailable_reason

DEVICES = ("cpu", "gpu", "hybrid")


def generate_jobs() -> Iterator[tuple[str, Callable[..., Any]]]:
    """Counts are of replicates in all, over ten scales. The small jobs show where a GPU gains."""
    lung, mammals = statscope_data.load("lung"), statscope_data.load("mammals")
    wide = np.random.default_rng(0).normal(size=(200, 1000))
    for name, analysis, data, counts in [
        ("Lung, missing values", cluster_bootstrap, lung, (10**3, 10**4, 10**6)),
        ("Lung, imputed", cluster_bootstrap, lung.fillna(lung.mean()), (10**6,)),
        ("200 x 1,000", cluster_bootstrap, wide, (20_000,)),
        ("105 trees", tree_test, mammals, (10**5, 10**7)),
    ]:
        for count in counts:
            yield f"{name}, {count:,}", partial(analysis, data, n_resamples=count // 10)
    orthant = Region(lambda points: (points <= 0).all(axis=1), lambda y: np.minimum(y, 0))
    yield "Double bootstrap, 10,000 outer", partial(region_test, [1.5, -0.2, -1.0], orthant)


def time_job(name: str, job: Callable[..., Any]) -> list[str]:
    results = {}

    def run(device: str) -> None:
        results[device] = job(device=device, rng=1, progress=False)

    cpu, gpu, hybrid = (
        measure_seconds(
            partial(run, device), repeats=1 if device == "cpu" else 3, clock=time.perf_counter
        )
        for device in DEVICES
    )
    column = "p" if "p" in results["cpu"].table else "bp"
    max_difference = (results["gpu"].table[column] - results["cpu"].table[column]).abs().max()
    ratios = f"{cpu / gpu:.3g}x", f"{gpu / hybrid:.3g}x"
    return [name, *map(format_duration, (cpu, gpu, hybrid)), *ratios, f"{max_difference:.1g}"]


def main() -> None:
    if reason := get_gpu_unavailable_reason():
        sys.exit(reason)
    import cupy

    model = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    print(f"{model} and {get_thread_count(None)} cores")
    print_table(
        [
            "Job",
            "CPU",
            "GPU",
            "Hybrid",
            "GPU's gain",
            "Hybrid's gain on it",
            "Largest difference in BP",
        ],
        (time_job(*job) for job in generate_jobs()),
    )


if __name__ == "__main__":
    main()
