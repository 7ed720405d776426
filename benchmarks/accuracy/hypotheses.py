"""`multiscale_bootstrap` of "this mean is positive", for many independent columns of mean zero."""

from functools import partial

import numpy as np

from benchmarks.accuracy.study import QUIET, Study, count_rejections, count_supported
from statscope import multiscale_bootstrap


def run_sign_trial(skewed, n, seed):
    rng = np.random.default_rng(seed)
    X = rng.exponential(size=(n, 300)) - 1 if skewed else rng.normal(size=(n, 300))
    table = multiscale_bootstrap(X, lambda rows: rows.mean(axis=0) > 0, rng=seed, **QUIET).table
    observed = table["observed"]
    return {
        "BP ≥ 0.95": count_supported(table["bp"]),
        "AU ≥ 0.95": count_supported(table["au"]),
        "AU ≤ 0.05": count_rejections(table["au"]),
        "SI ≥ 0.95, given that it held": count_supported(table["si"][observed]),
        "SI ≤ 0.05, given that it did not": count_rejections(table["si"][~observed]),
    }


STUDIES = [
    Study("300 normal means, {} rows", (20, 100), 12, partial(run_sign_trial, False)),
    Study("300 exponential means, {} rows", (20, 100), 12, partial(run_sign_trial, True)),
]
