"""How large a class one server process holds. Give class sizes as arguments to try others.

The students run in this process, on the same cores as the server.
"""

import asyncio
import sys
import time
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.measure import print_table
from benchmarks.student import Student
from tests.browser.driver import run_class_server

JOINING_SECONDS, SECONDS_BETWEEN_CHANGES, CHANGES = 10, 4, 5


def list_slider_values(low: float, high: float, step: float) -> list[float]:
    return np.arange(low, high + step / 2, step).round(3).tolist()


SIZES = [
    [low, high]
    for low in list_slider_values(0.3, 0.9, 0.1)
    for high in list_slider_values(1.1, 2.5, 0.1)
]
# In each lab, a control that needs a new computation, and the values that students try.
CONTROLS: dict[str, tuple[str, list]] = {
    "region": ("Observation u", list_slider_values(-3, 3, 0.05)),
    "clusters": ("Resample sizes m/n", SIZES),
    "trees": ("Resample sizes m/n", SIZES),
    "iilasso": ("Correlation penalty", list_slider_values(0.1, 10, 0.1)),
    "robust": ("Share of outliers", list_slider_values(0, 0.45, 0.01)),
    "sir": ("Slices", [*range(2, 13), 14, 16, 20, 25]),
    "auc": ("Cases in a subgroup", list_slider_values(0, 1, 0.01)),
    "matching": ("Share of links seen ε", list_slider_values(0.01, 0.3, 0.01)),
    "attachment": ("True exponent α", list_slider_values(0, 1.5, 0.05)),
    "graph-bootstrap": ("Link chance", list_slider_values(0.05, 0.95, 0.01)),
    "graphical": ("Hub preference q", list_slider_values(0, 1, 0.05)),
    "causal": ("Error shape (0 is Gaussian)", list_slider_values(-1, 1, 0.05)),
}


class Class:
    def __init__(self, server: psutil.Process, address: str, code: str) -> None:
        self.server, self._address, self._code = server, address, code
        self._seeds = iter(range(10**6))

    def get_megabytes(self) -> float:
        return self.server.memory_info().rss / 1e6

    async def run_lesson(
        self, slugs: list[str], changes: int, has_long_run: bool = False
    ) -> list[str]:
        """Everyone joins, and then changes a control every few seconds."""
        students = [Student(self._address, self._code, next(self._seeds)) for _ in slugs]
        peak = self.get_megabytes()

        async def join(k: int) -> float:
            await asyncio.sleep(JOINING_SECONDS * k / len(slugs))
            return await students[k].join(f"lab={slugs[k]}")

        async def change_controls(k: int) -> list[float]:
            nonlocal peak
            waits, first = [], time.perf_counter() + SECONDS_BETWEEN_CHANGES * k / len(slugs)
            for turn in range(changes):
                await asyncio.sleep(first + turn * SECONDS_BETWEEN_CHANGES - time.perf_counter())
                waits.append(await students[k].change_control(*CONTROLS[slugs[k]]))
                peak = max(peak, self.get_megabytes())
            return waits

        joins = await asyncio.gather(*map(join, range(len(slugs))))
        extra = [Student(self._address, self._code, 0)] if has_long_run else []
        for student in extra:
            await student.join("lab=clusters&clusters.n_resamples=1000000")
        waits = np.concatenate(await asyncio.gather(*map(change_controls, range(len(slugs)))))
        for student in students + extra:
            student.disconnect()
        failures = [problem for student in students for problem in student.problems]
        for problem in failures[:3]:
            print(problem, file=sys.stderr)
        holds = max(joins) <= 15 and np.quantile(waits, 0.95) <= 1 and peak < 1500 and not failures
        return [
            f"{max(joins):.1f} s",
            f"{np.median(waits):.2f} s",
            f"{np.quantile(waits, 0.95):.2f} s",
            str(len(failures)),
            f"{peak:.0f} MB",
            "yes" if holds else "no",
        ]

    def wait_until_empty(self) -> None:
        """Wait until the closed pages have expired, and the server has cleared up after them."""
        time.sleep(16)
        for _ in range(30):
            if self.server.cpu_percent(1) < 5:
                return


def assign_labs(size: int) -> list[str]:
    return [list(CONTROLS)[k % len(CONTROLS)] for k in range(size)]


def iterate_rows(sizes: list[int]) -> Iterator[list[str]]:
    """Ever larger classes, until one does not hold."""
    with run_class_server() as (process, address, code):
        room = Class(psutil.Process(process.pid), address, code)
        for size in sizes:
            for name, slugs, has_long_run in (
                ("Across all labs", assign_labs(size), False),
                ("The same, and one run of a million replicates", assign_labs(size), True),
                ("All in Clusters", ["clusters"] * size, False),
            ):
                row = asyncio.run(room.run_lesson(slugs, CHANGES, has_long_run))
                yield [str(size), name, *row]
                if row[-1] == "no":
                    return
                room.wait_until_empty()


if __name__ == "__main__":
    print_table(
        ["Class", "Lesson", "Slowest join", "Median change", "95% of changes", "Failures",
         "Peak memory", "Holds"],
        iterate_rows([int(size) for size in sys.argv[1:]] or [40, 50, 60, 70]),
    )  # fmt: skip
