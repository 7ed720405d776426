"""Six normal predictors, and a response that depends on up to two indices."""

from functools import partial

import numpy as np

from benchmarks.accuracy.study import (
    LEVEL,
    Study,
    count_events,
    count_rejections,
    count_wald_covered,
)
from statscope import ma_zhu, simulate_index, sir

TESTED = {"sir": "wave", "save": "symmetric", "phd": "symmetric"}


def check_dimension_test(n, seed):
    outcomes = {}
    for method, link in TESTED.items():
        X, y, _ = simulate_index(link, n=n, rng=seed)
        unrelated = np.random.default_rng(seed).normal(size=n)
        for d, response in enumerate([unrelated, y]):
            p_value = sir(X, response, method=method).spectrum.p_values[d]
            outcomes[f"`{method}` rejects the true dimension {d}"] = count_rejections(p_value)
    return outcomes


def check_coefficient_intervals(link, kinds, n, seed):
    X, y, truth = simulate_index(link, n=n, rng=seed)
    d, outcomes = truth.shape[1], {}
    for kind in kinds:
        known = {"mean": np.zeros(6), "covariance": np.eye(6)} if kind == "known" else {}
        try:
            fit = ma_zhu(X, y, n_directions=d, conditional_mean=kind, **known)
        except ValueError:  # no clear trend, or no root
            outcome = count_events([], 1 - LEVEL)
        else:
            anchors, free = fit.order[:d], fit.order[d:]
            true_coef = truth[free] @ np.linalg.pinv(truth[anchors])
            outcome = count_wald_covered(fit.coef[free], fit.se[free], true_coef)
        outcomes[f"Interval of a coefficient, {kind}"] = outcome
        outcomes[f"No fit, {kind}"] = count_events(not outcome.chances)
    return outcomes


ONE_DIRECTION = partial(check_coefficient_intervals, "wave", ("kernel", "plug-in", "known"))
TWO_DIRECTIONS = partial(check_coefficient_intervals, "ratio", ("kernel", "plug-in"))
STUDIES = [
    Study("`sir`, {} rows", (60, 400), 1000, check_dimension_test),
    Study("`ma_zhu`, {} rows", (60, 400), 400, ONE_DIRECTION),
    Study("`ma_zhu` with two directions, {} rows", (200, 1000), 100, TWO_DIRECTIONS),
]
