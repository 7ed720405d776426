"""Networks grown under A(k) = max(k, 1)^α, five edges a step."""

from functools import partial

import numpy as np

from benchmarks.accuracy.study import Study, count_covered
from statscope import attachment_function, grow_network


def grown(exponent, n_edges, seed):
    fit = attachment_function(grow_network(exponent, n_steps=n_edges // 5, rng=seed))
    outcomes = {}
    for name in ("pafit", "power_law", "newman", "uncorrected", "jeong"):
        _, lower, upper = fit.exponents.reindex([name]).iloc[0]
        outcomes[f"Interval of the `{name}` exponent"] = count_covered(lower, upper, exponent)
    table, is_base = fit.table, fit.table["se_log"] == 0
    truth = np.maximum(table["degree"], 1) ** exponent
    table, truth = table[~is_base], (truth / truth[is_base].item())[~is_base]
    outcomes["Interval of A in a bin"] = count_covered(table["lower"], table["upper"], truth)
    return outcomes


STUDIES = [
    Study(f"α = {exponent}, {{}} edges", (500, 5000), 600, partial(grown, exponent))
    for exponent in (0.5, 1)
]
