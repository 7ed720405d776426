"""Robust fits against robustbase and scikit-learn, on one core, with the error of each.

    python -m benchmarks.robust

Needs R with robustbase (Debian's r-cran-robustbase). A fifth of the rows are outliers, 10 standard
deviations away. "Fixed" is γ for 80% efficiency, then the refit; "auto" is the default call. Each
error is the root mean square, over the same samples, of the distance from the true parameters.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.covariance import MinCovDet

from benchmarks.measure import (
    format_duration,
    measure_peak_megabytes,
    measure_seconds,
    print_table,
    run_r,
)
from statscope import robust_normal, robust_regression
from statscope.compute.blas import limit_blas_threads
from statscope.robust.theory import gamma_for_efficiency

SAMPLES = {1_000: 20, 10_000: 6, 100_000: 2}
NORMAL_PEERS = {"covMcd": "covMcd(x)$center"}
REGRESSION_PEERS = {
    "ltsReg": "ltsReg(x[, -ncol(x)], x[, ncol(x)], mcd = FALSE)$coefficients",
    "lmrob": "coef(lmrob(x[, ncol(x)] ~ x[, -ncol(x)]))",
}
FIRST_CALL = """
import time, numpy as np, statscope
x = np.random.default_rng(0).normal(size=(1000, 3))
started = time.process_time()
statscope.robust_normal(x), statscope.robust_regression(x[:, 1:], x[:, 0])
print(time.process_time() - started)
"""


def simulate_sample(n: int, width: int, seed: int) -> np.ndarray:
    """Noise whose last column holds the outliers, so that every true parameter is zero."""
    rng = np.random.default_rng([seed, n, width])
    data = rng.normal(size=(n, width))
    data[rng.permutation(n)[: n // 5], -1] += 10
    return data


def estimate_location(data: np.ndarray, **options: Any) -> np.ndarray:
    return robust_normal(data, **options).mean


def estimate_coefficients(data: np.ndarray, **options: Any) -> np.ndarray:
    fit = robust_regression(data[:, :-1], data[:, -1], **options)
    return np.append(fit.intercept, fit.coef)


def measure_statscope(
    estimate: Callable[..., np.ndarray], samples: list[np.ndarray]
) -> tuple[float, float]:
    elapsed = measure_seconds(lambda: [estimate(data) for data in samples]) / len(samples)
    return elapsed, float(np.sqrt(np.mean([np.sum(estimate(data) ** 2) for data in samples])))


def measure_r(call: str, samples: list[np.ndarray]) -> tuple[float, float]:
    names = [f"x{k}" for k in range(len(samples))]
    code = f"""suppressMessages(library(robustbase)); set.seed(1)
    samples <- list({", ".join(names)}); estimate <- function(x) {call}
    invisible(estimate(x0[1:1000, ]))
    cat(seconds(found <- sapply(samples, estimate)) / length(samples), sqrt(mean(colSums(found^2))))
    """
    elapsed, error = run_r(code, **dict(zip(names, samples, strict=True)))
    return elapsed, error


def build_comparison_row(n: int, d: int, regression: bool) -> list[str]:
    samples = [simulate_sample(n, d + regression, seed) for seed in range(SAMPLES[n])]
    estimate, peers = (
        (estimate_coefficients, REGRESSION_PEERS)
        if regression
        else (estimate_location, NORMAL_PEERS)
    )
    gamma = gamma_for_efficiency(0.8, 1 if regression else d)
    fixed = measure_statscope(partial(estimate, gamma=gamma, refit=True), samples)
    auto = measure_statscope(estimate, samples)
    peer_results = [measure_r(call, samples) for call in peers.values()]
    fastest = min(elapsed for elapsed, _ in peer_results)
    row = [
        f"{n:,}",
        str(d),
        *(f"{format_duration(t)} ({e:.3g})" for t, e in (fixed, auto, *peer_results)),
    ]
    row += [f"{fastest / fixed[0]:.1f}x", f"{fastest / auto[0]:.1f}x"]
    if not regression:
        started = time.process_time()
        MinCovDet(random_state=0).fit(samples[0])
        elapsed = time.process_time() - started
        row += [format_duration(elapsed), f"{elapsed / fixed[0]:.0f}x"]
    return row


def time_first_call(cache: str) -> str:
    env = os.environ | {"NUMBA_CACHE_DIR": cache}
    return format_duration(
        float(subprocess.check_output([sys.executable, "-c", FIRST_CALL], env=env))
    )


def fit_large_sample(n: int, d: int) -> None:
    robust_normal(simulate_sample(n, d, 0))


def build_large_row(n: int, d: int) -> list[str]:
    elapsed = measure_seconds(partial(robust_normal, simulate_sample(n, d, 0)), repeats=1)
    return [
        f"{n:,}",
        str(d),
        format_duration(elapsed),
        f"{measure_peak_megabytes(fit_large_sample, n, d):.0f} MB",
    ]


if __name__ == "__main__":
    shapes = [(n, d) for n in SAMPLES for d in (2, 10)]
    start, ratios = ["Fixed (error)", "Auto (error)"], ["Fixed ratio", "Auto ratio"]
    with limit_blas_threads():
        print_table(
            ["Rows", "Variables", *start, *NORMAL_PEERS, *ratios, "MinCovDet", "Its ratio"],
            (build_comparison_row(n, d, False) for n, d in shapes),
        )
        print_table(
            ["Rows", "Predictors", *start, *REGRESSION_PEERS, *ratios],
            (build_comparison_row(n, d, True) for n, d in shapes),
        )
    print_table(
        ["Rows", "Variables", "Auto", "Peak memory"],
        (build_large_row(n, d) for n, d in [(1_000_000, 10), (10_000, 100)]),
    )
    with tempfile.TemporaryDirectory() as cache_directory:
        print_table(
            ["First calls, compiling", "Cached"],
            [[time_first_call(cache_directory) for _ in range(2)]],
        )
