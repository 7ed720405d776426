"""Whether a value ± 1.96 Monte Carlo errors covers its mean over many seeds, on fixed data."""

from functools import cache

import numpy as np

import statscope
import statscope_data
from benchmarks.accuracy.study import QUIET, Study, count_wald_covered

LUNG = statscope_data.load("lung").iloc[:200, :16]
MAMMALS = statscope_data.load("mammals").iloc[:400, [56, 28, 98, 42, 99, 30]]
MATCHING = statscope.simulate_matching(rng=0)
DISC = statscope.Region(lambda y: (y * y).sum(axis=1) < 4, lambda y: 2 * y / np.linalg.norm(y))


def get_values_and_errors(table, *names):
    return {f"`se_{name}`": table[[name, f"se_{name}"]].to_numpy().T for name in names}


def run_clusters(count, seed):
    table = statscope.cluster_bootstrap(LUNG, n_resamples=count, rng=seed, **QUIET).table
    return get_values_and_errors(table[:-1], "bp", "au", "si")


def run_trees(count, seed):
    table = statscope.tree_test(MAMMALS, n_resamples=count, rng=seed, **QUIET).table
    return get_values_and_errors(table, "bp", "au", "si", "kh", "sh", "wkh", "wsh", "elw")


def run_region(count, seed):
    table = statscope.region_test([2.5, 1], DISC, n_resamples=count, rng=seed, **QUIET).table
    return {"`errors`": table[["p", "se"]].to_numpy().T}


def run_matching(count, seed):
    data = MATCHING.domains, MATCHING.links
    options = {"regularizations": [0.1], "n_resamples": count, "rng": seed}
    return get_values_and_errors(
        statscope.matching_validation(*data, **options, **QUIET).table, "cv"
    )


def run_paradox(count, seed):
    return get_values_and_errors(
        statscope.paradox(n_resamples=count, rng=seed, **QUIET).table, "variance"
    )


def run_directions(count, seed):
    options = {"generators": ["logistic"], "n_resamples": count, "rng": seed, "progress": False}
    return get_values_and_errors(statscope.direction_study(**options).table, "variance")


def make_study(design, counts, n_seeds, run):
    run = cache(run)

    def run_trial(count, seed):
        first = seed - seed % n_seeds
        others = [run(count, other) for other in range(first, first + n_seeds) if other != seed]
        # The mean of the other seeds has an error of its own.
        inflation = np.sqrt(n_seeds / len(others))
        return {
            name: count_wald_covered(
                value, inflation * error, np.mean([o[name][0] for o in others], 0)
            )
            for name, (value, error) in run(count, seed).items()
        }

    return Study(design, counts, n_seeds, run_trial)


STUDIES = [
    make_study("Lung clusters, {} replicates", (200, 1000), 60, run_clusters),
    make_study("Mammal trees, {} replicates", (1000, 10_000), 60, run_trees),
    make_study("A disc as a `Region`, {} resamples", (1000, 2000), 10, run_region),
    make_study("`matching_validation`, {} splits", (10, 30), 60, run_matching),
    make_study("`paradox`, {} samples", (30, 100), 30, run_paradox),
    make_study("`direction_study`, {} samples", (30, 100), 30, run_directions),
]
