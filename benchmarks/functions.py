"""Every public function at a small, a usual and ten times the usual size.

The calls are those of ``tests/odd_input/catalogue.py``, with few resamples and short paths, so
the table shows how each cost grows with the data rather than what a default run takes.
"""

import multiprocessing
from collections.abc import Callable
from functools import partial

from benchmarks.measure import format_duration, measure_peak_megabytes, measure_seconds, print_table
from statscope.bootstrap.regions.bias import _find_critical_offsets
from tests.odd_input.catalogue import CATALOGUE

LARGER = 10


def run_function(name: str, size: int) -> None:
    CATALOGUE[name].bind_input(size)()


def run_uncached(work: Callable[[], object]) -> None:
    _find_critical_offsets.cache_clear()  # otherwise the region studies would time a cache hit
    work()


def measure_function(name: str) -> list[str]:
    call = CATALOGUE[name]
    if not call.sizes:
        time = format_duration(
            measure_seconds(partial(run_uncached, call.bind_input(0)), repeats=1)
        )
        return [
            f"`{name}`",
            "fixed",
            "",
            time,
            "",
            "",
            f"{measure_peak_megabytes(run_function, name, 0):.0f} MB",
        ]
    small, usual = call.sizes
    times = [
        measure_seconds(call.bind_input(size), repeats=2) for size in (small, usual, LARGER * usual)
    ]
    return [
        f"`{name}`",
        f"{small:,} and {usual:,} {call.unit}",
        *map(format_duration, times),
        f"{times[2] / times[1]:.1f}x",
        f"{measure_peak_megabytes(run_function, name, LARGER * usual):.0f} MB",
    ]


def main() -> None:
    # Each measured process would otherwise spend a second on the same imports.
    multiprocessing.set_forkserver_preload(["tests.odd_input.catalogue"])
    header = ["Function", "Sizes", "Small", "Usual", "Ten times", "Growth", "Peak at ten times"]
    print_table(header, map(measure_function, CATALOGUE))


if __name__ == "__main__":
    main()
