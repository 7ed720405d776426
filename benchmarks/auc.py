"""The generalized AUC against the direct pair sum, scikit-learn and pROC.

Run ``python -m benchmarks.auc``. It needs R with pROC (Debian's ``r-cran-proc``).
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression

import statscope
from benchmarks.measure import (
    format_duration,
    measure_peak_megabytes,
    measure_seconds,
    print_table,
    run_r,
)
from statscope.compute.normal import compute_normal_density
from statscope.discriminant.generators import make_fixed_generator
from statscope.discriminant.pairs import AucObjective

SHAPES = [(200, 5), (2000, 10), (50_000, 50), (100_000, 10), (1_000_000, 20)]


def simulate_shuffled_markers(
    rows: int, columns: int, correlation: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled rows. Uncorrelated markers on one scale are the easiest input for scikit-learn."""
    X, y = statscope.simulate_markers(n=rows // 2, n_markers=columns, rng=rows)
    order = np.random.default_rng(0).permutation(rows)
    lags = np.abs(np.subtract.outer(np.arange(columns), np.arange(columns)))
    return X.to_numpy()[order] @ np.linalg.cholesky(correlation**lags).T, y.to_numpy()[order]


def sum_directly(controls: np.ndarray, cases: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    total, at_controls, at_cases = 0.0, np.zeros(len(controls)), np.empty(len(cases))
    for j, case in enumerate(cases):
        slopes = compute_normal_density(differences := case - controls)
        total += ndtr(differences).mean()
        at_controls += slopes
        at_cases[j] = slopes.mean()
    return total / len(cases), at_controls / len(cases), at_cases


def sum_on_grid(controls: np.ndarray, cases: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    pairs = AucObjective(controls, cases, make_fixed_generator("probit"))
    return pairs.value, pairs.compute_control_derivatives(), pairs.compute_case_derivatives()


def time_pair_sums() -> Iterator[list]:
    for n in (1000, 10_000):
        X, y = simulate_shuffled_markers(2 * n, 2)
        scores = X[y == 0, 0] / 1.4, X[y == 1, 0] / 1.4
        both = zip(sum_on_grid(*scores), sum_directly(*scores), strict=True)
        error = max(np.abs(a - b).max() for a, b in both)
        statscope_time = measure_seconds(partial(sum_on_grid, *scores))
        direct = measure_seconds(partial(sum_directly, *scores), repeats=1)
        yield [
            f"{n:,}",
            format_duration(direct),
            format_duration(statscope_time),
            f"{direct / statscope_time:,.0f}x",
            f"{error:.0e}",
        ]


def time_fits() -> Iterator[list]:
    for shape in SHAPES:
        for correlation in (0.0, 0.7):
            X, y = simulate_shuffled_markers(*shape, correlation)
            peer = measure_seconds(partial(LogisticRegression(C=np.inf).fit, X, y), repeats=2)
            statscope_time = [
                measure_seconds(partial(fit, X, y, generator=generator), repeats=2)
                for fit, generator in (
                    (statscope.generalized_auc, "probit"),
                    (statscope.generalized_auc, "logistic"),
                    (statscope.generalized_t, "logistic"),
                )
            ]
            cells = [f"{format_duration(time)} ({peer / time:.1f}x)" for time in statscope_time]
            yield [f"{shape[0]:,} x {shape[1]}", correlation, format_duration(peer), *cells]


def fit_with_standard_errors(X: np.ndarray, y: np.ndarray) -> object:
    return statscope.generalized_auc(X, y).table


def simulate_and_fit(rows: int) -> None:
    fit_with_standard_errors(*simulate_shuffled_markers(rows, 10))


def measure_scaling() -> Iterator[list]:
    for rows in (200, 10_000, 100_000, 1_000_000):
        time = measure_seconds(
            partial(fit_with_standard_errors, *simulate_shuffled_markers(rows, 10)), repeats=1
        )
        yield [
            f"{rows:,}",
            format_duration(time),
            f"{measure_peak_megabytes(simulate_and_fit, rows):.0f} MB",
        ]


def time_roc_curves() -> Iterator[list]:
    for rows in (1000, 1_000_000):
        X, y = simulate_shuffled_markers(rows, 2)
        score = X[:, 0].copy()
        code = """suppressMessages(library(pROC))
        cat(seconds(ci.auc(roc(y, score, levels = c(0, 1), direction = "<"), method = "delong")))"""
        (peer,) = run_r(code, y=y, score=score)
        statscope_time = measure_seconds(lambda score=score, y=y: statscope.roc(score, y).interval)
        yield [
            f"{rows:,}",
            format_duration(peer),
            format_duration(statscope_time),
            f"{peer / statscope_time:.0f}x",
        ]


if __name__ == "__main__":
    print_table(["Per group", "Direct sum", "Grid", "Ratio", "Largest error"], time_pair_sums())
    columns = ["AUC, probit", "AUC, logistic", "t, logistic"]
    print_table(["Rows x markers", "Correlation", "LogisticRegression", *columns], time_fits())
    print_table(["Rows x 10", "Learnt U with standard errors", "Peak memory"], measure_scaling())
    print_table(["Rows", "pROC", "roc with interval", "Ratio"], time_roc_curves())
