"""Several of six trees tie for best, so that ruling one out or supporting one is an error."""

from functools import partial

import numpy as np

from benchmarks.accuracy.study import (
    LEVEL,
    QUIET,
    Study,
    count_events,
    count_rejections,
    count_supported,
)
from statscope import tree_test

NEWICK = [f"(({a},{b}),{c},({d},{e}));" for a, b, c, d, e in
          ("abcde", "acbde", "abdce", "adbce", "acdbe", "adcbe")]  # fmt: skip


def run_tie_trial(n_tied, n, seed):
    rng = np.random.default_rng(seed)
    # As in an alignment, a few sites carry most of the difference between the trees.
    sites = rng.exponential(size=(n, 1)) * rng.normal(0, 0.2, (n, len(NEWICK))) - 5
    sites[:, n_tied:] -= 2 / np.sqrt(n)
    result = tree_test(sites, newick=NEWICK, n_resamples=1000, rng=seed, **QUIET)
    kept, tied = result.confidence_sets(LEVEL)[:n_tied], result.table[:n_tied]
    best, has_edge = tied["delta"] == 0, result.topologies.has_edge[:n_tied]
    edges = result.edges[has_edge.any(axis=0) & ~has_edge.all(axis=0)]
    return {
        **{
            f"`{test}` rules it out": count_events(~kept[test], LEVEL)
            for test in kept
            if test != "si"
        },
        "`si` rules it out, given that it lost": count_events(~kept["si"][~best], LEVEL),
        "`si` ≥ 0.95, given that it won": count_supported(tied["si"][best]),
        **{
            f"An edge's `{test}` ≤ 0.05": count_rejections(edges[test])
            for test in ("au", "kh", "sh")
        },
        "An edge's `si` ≤ 0.05, given that it lost": count_rejections(
            edges["si"][~edges["observed"]]
        ),
        "An edge's `au` ≥ 0.95": count_supported(edges["au"]),
        "An edge's `si` ≥ 0.95, given that it won": count_supported(edges["si"][edges["observed"]]),
    }


STUDIES = [
    Study("Two trees tie, {} sites", (100, 1000), 300, partial(run_tie_trial, 2)),
    Study("Six trees tie, {} sites", (100, 1000), 200, partial(run_tie_trial, 6)),
]
