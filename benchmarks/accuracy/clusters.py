"""Clusters on the boundary of their hypothesis: several pairs of columns are equally close."""

from functools import partial

import numpy as np

from benchmarks.accuracy.study import LEVEL, QUIET, Outcome, Study, count_supported
from statscope import cluster_bootstrap
from statscope.bootstrap.resampling import NARROW_SIZES

N_FAMILIES = 8
TWO_TIED_PAIRS = [[1, 0.7, 0.7], [0.7, 1, 0.2], [0.7, 0.2, 1]]
THREE_TIED_PAIRS = [[1, 0.7, 0.7], [0.7, 1, 0.7], [0.7, 0.7, 1]]


def run_tie_trial(correlation, n_tied, n, seed, **options):
    """Independent families of three columns, in each of which ``n_tied`` pairs tie for closest."""
    X = np.random.default_rng(seed).multivariate_normal(np.zeros(3), correlation, (n, N_FAMILIES))
    table = cluster_bootstrap(X.reshape(n, -1), rng=seed, **options, **QUIET).table
    pairs = table[table["size"] == 2]
    # A pair that was named in advance and is not in the dendrogram gets no support.
    return {
        f"{name.upper()} ≥ 0.95, pair named in advance": Outcome(
            count_supported(pairs[name]).hits, n_tied * N_FAMILIES, LEVEL
        )
        for name in ("bp", "au")
    } | score_selected_clusters(pairs)


def run_noise_trial(n, seed):
    X = np.random.default_rng(seed).normal(size=(n, 12))
    return score_selected_clusters(cluster_bootstrap(X, rng=seed, **QUIET).table.iloc[:-1])


def score_selected_clusters(table):
    return {
        f"{name.upper()} ≥ 0.95, cluster read off the tree": count_supported(table[name])
        for name in ("au", "si")
    }


STUDIES = [
    Study("Two pairs tie, {} rows", (30, 100), 120, partial(run_tie_trial, TWO_TIED_PAIRS, 2)),
    Study(
        "The same with pvclust's sizes, {} rows",
        (30, 60),
        60,
        partial(run_tie_trial, TWO_TIED_PAIRS, 2, relative_sizes=NARROW_SIZES),
    ),
    Study("Three pairs tie, {} rows", (30, 100), 60, partial(run_tie_trial, THREE_TIED_PAIRS, 3)),
    Study("Twelve columns of noise, {} rows", (30, 100), 60, run_noise_trial),
]
