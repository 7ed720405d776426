"""Matching correlation analysis against R's cancor and dense NumPy, and its growth with links.

python -m benchmarks.matching  (needs Rscript)
"""

import itertools

import numpy as np

from benchmarks.measure import (
    format_duration,
    measure_peak_megabytes,
    measure_seconds,
    print_table,
    run_r,
)
from statscope import matching_correlation
from statscope_dashboard import MatchingLab
from tests.matching import naive


def simulate_linked_domains(n_items, n_links, widths=(10, 30)):
    rng = np.random.default_rng(n_links)
    links = np.ones((n_links, 5), int)
    links[:, 0], links[:, 1:4:2] = 0, rng.integers(n_items, size=(n_links, 2))
    return [rng.normal(size=(n_items, p)) for p in widths], links


def compare_with_cancor(n, p, q):
    (x, y), links = simulate_linked_domains(n, n, (p, q))
    links[:, 1] = links[:, 3] = np.arange(n)
    statscope_seconds = measure_seconds(
        lambda: matching_correlation([x, y], links, regularization=0, n_components=2)
    )
    (peer_seconds,) = run_r("cat(seconds(cancor(x, y)))", x=x, y=y)
    return f"R cancor, {n:,} × ({p} + {q})", statscope_seconds, peer_seconds


def compare_with_dense(n_items, n_links):
    domains, links = simulate_linked_domains(n_items, n_links)
    dense = measure_seconds(
        lambda: naive.fit_dense(domains, naive.build_weight_matrix(domains, links), 0.1, 2),
        repeats=1,
    )
    statscope_seconds = measure_seconds(lambda: matching_correlation(domains, links))
    return f"Dense NumPy, {2 * n_items:,} items, {n_links:,} links", statscope_seconds, dense


def fit_simulated(n_links):
    matching_correlation(*simulate_linked_domains(n_links // 10, n_links))


def measure_scaling(n_links):
    case = simulate_linked_domains(n_links // 10, n_links)
    time = measure_seconds(lambda: matching_correlation(*case), repeats=1)
    peak = measure_peak_megabytes(fit_simulated, n_links)
    return f"{n_links:,}", format_duration(time), format_duration(time / n_links), f"{peak:.0f} MB"


def time_lab_update(dataset, setting, values):
    lab, value_cycle = MatchingLab(dataset=dataset), itertools.cycle(values)

    def change_setting():
        setattr(lab, setting, next(value_cycle))
        return lab.view

    return dataset, setting, format_duration(measure_seconds(change_setting))


if __name__ == "__main__":
    cases = [
        compare_with_cancor(500, 30, 100),
        compare_with_cancor(50_000, 30, 100),
        compare_with_dense(2000, 8000),
    ]
    print_table(
        ["Peer", "statscope", "Peer's time", "Ratio"],
        ((name, format_duration(a), format_duration(b), f"{b / a:.2g}×") for name, a, b in cases),
    )
    print_table(
        ["Links", "Fit", "Per link", "Peak memory"], map(measure_scaling, (10**4, 10**5, 10**6))
    )
    changes = [("grid", "log_gamma", (-1, -2)), ("digits", "log_gamma", (-1, -2))]
    changes.append(("grid", "observed", (0.04, 0.05)))
    print_table(
        ["Data", "Control", "To the finished view"], itertools.starmap(time_lab_update, changes)
    )
