"""SIR against statsmodels, and the kernel estimator against plain NumPy.

uv run --with statsmodels python -m benchmarks.sir
"""

import time
import warnings

import numpy as np
import pandas as pd
from statsmodels.regression.dimred import SlicedInverseReg

from benchmarks.measure import format_duration, measure_peak_megabytes, measure_seconds, print_table
from statscope import ma_zhu, paradox, simulate_index, sir, subspace_distance
from statscope.reduction.equation.roots import solve_kernel, solve_plug_in
from statscope_dashboard import ReductionLab
from tests.reduction import naive

SLICE_COUNT = 10
SAMPLE_COUNT = 20


def compare_with_statsmodels(n, p, as_frame=False):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, p))
    y = X[:, 0] + np.sin(X[:, 1]) + rng.normal(size=n)
    if as_frame:
        X, y = pd.DataFrame(X), pd.Series(y)

    def fit_statscope():
        return sir(X, y, n_slices=SLICE_COUNT, n_directions=2).directions

    def fit_statsmodels():
        return np.asarray(SlicedInverseReg(y, X).fit(slice_n=n // SLICE_COUNT).params)[:, :2]

    repeats = 9 if n < 10_000 else 2
    statscope_time, peer = (
        measure_seconds(fit_statscope, repeats=repeats),
        measure_seconds(fit_statsmodels, repeats=repeats),
    )
    size = f"{n:,} x {p}{', pandas' * as_frame}"
    distance = f"{subspace_distance(fit_statscope(), fit_statsmodels()):.0e}"
    return (
        size,
        format_duration(statscope_time),
        format_duration(peer),
        f"{peer / statscope_time:.1f}x",
        distance,
    )


def compare_with_numpy():
    """Newton's method from the plug-in root, then standard errors, on the same samples."""
    cases = []
    for seed in range(SAMPLE_COUNT):
        X, y, _ = simulate_index(rng=seed)
        X, g = X.to_numpy(), y.to_numpy()[:, None]
        cases.append((X, g, solve_plug_in(X, g).free))

    def time_per_fit(fit):
        return measure_seconds(lambda: [fit(*case) for case in cases]) / SAMPLE_COUNT

    numpy_time = time_per_fit(lambda X, g, start: naive.fit_kernel(X, g, start[:, 0]))
    yield "NumPy, full weight matrix", format_duration(numpy_time), "1x"
    for name, fit in {
        "statscope's solver": lambda X, g, start: solve_kernel(
            X, g, [start], 1.0, double=True
        ).compute_covariance(),
        "`ma_zhu`, same start, with its checks": lambda X, g, start: ma_zhu(
            X, g[:, 0], g=g, start=np.append(1, start)
        ),
        "`ma_zhu`, choosing g and comparing starts": lambda X, g, _: ma_zhu(X, g[:, 0]),
    }.items():
        statscope_time = time_per_fit(fit)
        yield name, format_duration(statscope_time), f"{numpy_time / statscope_time:.1f}x"


def fit_simulated(link, n):
    X, y, truth = simulate_index(link, n=n, rng=0)
    ma_zhu(X, y, n_directions=truth.shape[1])


def measure_scaling(link, n):
    elapsed = measure_seconds(lambda: fit_simulated(link, n), repeats=1)
    memory = f"{measure_peak_megabytes(fit_simulated, link, n):.0f} MB"
    return (
        1 + (link == "ratio"),
        f"{n:,}",
        format_duration(elapsed),
        format_duration(elapsed / n),
        memory,
    )


def time_slider_step(**settings):
    lab = ReductionLab(**settings)

    def move_slider():
        lab.n_slices = 21 - lab.n_slices
        return lab.view

    return format_duration(measure_seconds(move_slider))


def main():
    warnings.simplefilter("ignore", FutureWarning)
    sizes = [(200, 20), (200, 20, True), (5000, 100), (10**6, 20), (10**6, 20, True)]
    print_table(
        ["SIR, 10 slices", "statscope", "statsmodels", "ratio", "distance between them"],
        (compare_with_statsmodels(*size) for size in sizes),
    )
    print_table(["Kernel estimator, n = 200", "per fit", "ratio"], compare_with_numpy())
    runs = [("wave", 10**k) for k in (3, 4, 5, 6)] + [("ratio", 10**k) for k in (3, 5)]
    print_table(
        ["`ma_zhu`: directions", "rows", "time", "per row", "peak memory"],
        (measure_scaling(*run) for run in runs),
    )
    print_table(
        ["Paradox, 1,000 replicates", "elapsed", "elapsed, one thread"],
        (
            [
                f"n = {n:,}",
                *(
                    format_duration(
                        measure_seconds(
                            lambda n=n, k=k: paradox(n=n, rng=1, workers=k, progress=False),
                            repeats=1,
                            clock=time.perf_counter,
                        )
                    )
                    for k in (None, 1)
                ),
            ]
            for n in (200, 2000)
        ),
    )
    print_table(
        ["A step of the slice slider, before drawing", "time"],
        [(name, time_slider_step(dataset=name)) for name in ("athletes", "wave")],
    )


if __name__ == "__main__":
    main()
