"""Normal data in three variables, of which a share is moved 10 standard deviations away."""

from functools import partial

import numpy as np

from benchmarks.accuracy.study import LEVEL, Study, count_covered, count_events, count_rejections
from statscope import robust_normal, robust_regression

COEF = np.array([0, 1, -1, 0])


def run_contaminated_trial(share, n, seed):
    rng, moved = np.random.default_rng(seed), np.arange(n) < share * n
    X = rng.normal(size=(n, 3))
    y = X @ COEF[1:] + rng.normal(size=n) + 10 * moved
    cloud, line = robust_normal(X + np.outer(moved, [10, 0, 0])), robust_regression(X, y)
    sandwich = robust_regression(X, y, errors="sandwich")
    return {
        "Interval of a mean": check_interval(cloud, 0),
        "Interval of a coefficient": check_interval(line, COEF),
        'The same with `errors="sandwich"`': check_interval(sandwich, COEF),
        "The same with `refit=True`": check_interval(robust_regression(X, y, refit=True), COEF),
        "`p` rejects a zero slope": count_rejections(line.table["p"].iloc[-1]),
        "False discovery rate of `robust_normal`": count_false_flags(cloud, moved),
        "False discovery rate of `robust_regression`": count_false_flags(line, moved),
    }


def check_interval(fit, truth):
    return count_covered(*fit.table[["lower_95", "upper_95"]].to_numpy().T, truth)


def count_false_flags(fit, moved):
    return count_events((fit.outliers & ~moved).sum() / max(fit.outliers.sum(), 1), LEVEL)


STUDIES = [
    Study("No outliers, {} rows", (30, 200), 600, partial(run_contaminated_trial, 0)),
    Study("20% outliers, {} rows", (30, 200), 600, partial(run_contaminated_trial, 0.2)),
]
