"""DeLong's interval and test on normal scores, and coefficients on `simulate_markers`."""

from functools import partial

import numpy as np
from scipy.special import ndtri

from benchmarks.accuracy.study import Study, count_covered, count_rejections
from statscope import compare_roc, generalized_auc, generalized_t, simulate_markers


def check_auc_inference(n, seed):
    rng, y, outcomes = np.random.default_rng(seed), np.repeat([0, 1], n), {}
    for area in (0.7, 0.9):
        noise = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], 2 * n).T
        pair = compare_roc(*(noise + np.sqrt(2) * ndtri(area) * y), y)
        outcomes[f"Interval of an AUC of {area}"] = count_covered(*pair.first.interval, area)
        outcomes[f"`wald_interval` of {area}"] = count_covered(*pair.first.wald_interval, area)
        outcomes[f"Paired test of two AUCs of {area}"] = count_rejections(pair.p_value)
    return outcomes


def check_coefficient_intervals(method, generator, n, seed):
    """The subgroups are those of `simulate_markers`, but the t-statistic gets normal controls."""
    share = 0 if method is generalized_t else 0.1
    X, y = simulate_markers(n=n, n_markers=8, control_share=share, rng=seed)
    # x1 is N(0, 0.5²) or N(2, 1) in controls, and in 30% of cases N(3, 1), else N(1, 0.5²).
    variances = [0.25 + 0.75 * p + 4 * p * (1 - p) for p in (share, 0.3)]
    truth = (variances[0] if method is generalized_t else sum(variances)) ** -0.5
    low, high = method(X, y, generator=generator).table[["low", "high"]].to_numpy().T
    return {
        "Interval of a noise marker": count_covered(low[1:], high[1:], 0),
        "Interval of the true marker": count_covered(low[0], high[0], truth),
    }


STUDIES = [
    Study("`roc` and `compare_roc`, {} a group", (20, 100), 2000, check_auc_inference),
    *(
        Study(
            f"`{method.__name__}`, {generator} U, {{}} a group",
            (40, 200),
            n_sets,
            partial(check_coefficient_intervals, method, generator),
        )
        for method in (generalized_auc, generalized_t)
        for generator, n_sets in (("optimal", 30), ("logistic", 500))
    ),
]
