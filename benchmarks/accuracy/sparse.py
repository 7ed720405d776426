"""The standard error over folds, as a guide to the error of the chosen fit on new rows."""

import numpy as np

from benchmarks.accuracy.study import LEVEL, QUIET, Study, count_events, count_wald_covered
from statscope import Lasso, sparse_comparison, sparse_cv

COEF = np.r_[1, -1, 0.5, np.zeros(7)]


def check_selected_error(n, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, len(COEF)))
    y = X @ COEF + rng.normal(size=n)
    choice = sparse_cv(X, y, Lasso(), rng=seed, **QUIET).choose("min")
    truth = 1 + ((choice.coef - COEF) ** 2).sum() + choice.intercept**2
    return {
        "`error` ± 1.96 `se` covers the true error": count_wald_covered(
            choice.error, choice.se, truth
        )
    }


def check_contenders(n, seed):
    """The Lasso and SCAD on pure noise, where neither has anything to find."""
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n, len(COEF))), rng.normal(size=n)
    compared = sparse_comparison(X, y, methods=["Lasso", "SCAD"], rng=seed, **QUIET)
    return {
        "`check_contenders` names a sole winner": count_events(len(compared.contenders) == 1, LEVEL)
    }


STUDIES = [
    Study("`sparse_cv` of the Lasso, {} rows", (50, 300), 200, check_selected_error),
    Study("`sparse_comparison` on noise, {} rows", (50, 300), 100, check_contenders),
]
