"""The graphical lasso against R's glasso and scikit-learn, and the path and the tab.

python -m benchmarks.graphical  (needs Debian's r-cran-glasso)

Each solver gets the loosest tolerance, in powers of ten, at which its precision is within 1e-6
of a tight fit by glasso. The solvers are timed from the correlation matrix. "From the rows"
adds R's ``cor`` on one side, and statscope's checks and correlations on the other.
"""

import itertools
import warnings

import numpy as np
from sklearn.covariance import graphical_lasso

import statscope_data
from benchmarks.measure import (
    format_duration,
    measure_peak_megabytes,
    measure_seconds,
    print_table,
    run_r,
)
from statscope import graphical_model, graphical_path, simulate_graph
from statscope.networks.graphical.sample import as_sample

ACCURACY = 1e-6
TOLERANCES = 10.0 ** -np.arange(3, 11)
MAX_SKLEARN_VARIABLES = 100  # beyond this, the search for its tolerance is slow
R_FITS = f"""
fit <- function(thr) glasso::glasso(S, strength, thr = thr, penalize.diagonal = FALSE)$wi
symmetric <- function(m) (m + t(m)) / 2
exact <- symmetric(fit(1e-9))
for (thr in 10^-(3:9)) {{
  once <- sum(system.time(estimate <- fit(thr))[1:2])
  if (max(abs(symmetric(estimate) - exact)) < {ACCURACY}) break
}}
cat(if (once > 0.3) once else seconds(fit(thr)), seconds(cor(X)), sprintf("%.12g", exact))"""


def time_to_accuracy(fit, exact):
    for tolerance in TOLERANCES:
        if np.abs(fit(tolerance) - exact).max() < ACCURACY:
            return measure_seconds(lambda t=tolerance: fit(t), repeats=2)
    return None


def compare_with_peers(name, X, strength):
    X = np.ascontiguousarray(X)
    correlation = np.corrcoef(X, rowvar=False)
    theirs, their_start, *entries = run_r(R_FITS, X=X, S=correlation, strength=np.array([strength]))
    exact = np.reshape(entries, correlation.shape)

    sample, start = as_sample(X), measure_seconds(lambda: as_sample(X))

    def ours(tolerance):
        options = {"strength": strength, "hub_preference": 0, "tolerance": tolerance}
        return graphical_model(sample, **options).precision

    def sklearns(tolerance):
        with warnings.catch_warnings(action="ignore"):
            return graphical_lasso(correlation, strength, tol=tolerance, enet_tol=1e-10)[1]

    time, other = time_to_accuracy(ours, exact), "not run"
    if len(exact) <= MAX_SKLEARN_VARIABLES:
        reached = time_to_accuracy(sklearns, exact)
        other = (
            f"{format_duration(reached)} ({reached / time:.0f}×)" if reached else "never that close"
        )
    edges = np.count_nonzero(np.triu(exact, 1))
    return (
        name, f"{len(X):,} × {len(exact):,}", strength, f"{edges:,}", format_duration(time),
        format_duration(theirs), f"{theirs / time:.1f}×",
        f"{(their_start + theirs) / (start + time):.1f}×", other,
    )  # fmt: skip


def generate_cases():
    for graph, p, n, strength in [
        ("stars", 100, 200, 0.3),
        ("stars", 100, 200, 0.15),
        ("tree", 100, 50, 0.1),
        ("chain", 300, 1000, 0.1),
        ("tree", 300, 200, 0.15),
        ("stars", 1000, 200, 0.35),
        ("chain", 1000, 500, 0.2),
        ("tree", 1000, 200, 0.2),
    ]:
        yield graph, simulate_graph(graph, n_variables=p, n_rows=n, rng=7).X, strength
    yield "golub", statscope_data.load("golub").select_dtypes("number").iloc[:, :300], 0.4


def path(p, n):
    return graphical_path(simulate_graph("stars", n_variables=p, n_rows=n, rng=7).X, progress=False)


def measure_scaling(p, n):
    X = simulate_graph("stars", n_variables=p, n_rows=n, rng=7).X
    time = measure_seconds(lambda: graphical_path(X, progress=False), repeats=1)
    return f"{n:,} × {p:,}", format_duration(time), f"{measure_peak_megabytes(path, p, n):.0f} MB"


def measure_tab(dataset, setting, values):
    from statscope_dashboard import GraphicalLab

    lab, turns = GraphicalLab(dataset=dataset), itertools.cycle(values)
    time = measure_seconds(lambda: (lab.param.update({setting: next(turns)}), lab.view))
    return dataset, setting, format_duration(time)


if __name__ == "__main__":
    header = ["Data", "Size", "Strength", "Edges", "statscope", "R glasso", "Ratio"]
    header += ["From the rows", "scikit-learn"]
    print_table(header, itertools.starmap(compare_with_peers, generate_cases()))
    sizes = [(100, 200), (100, 100_000), (1000, 200)]
    print_table(
        ["Size", "Path and choice", "Peak memory"], itertools.starmap(measure_scaling, sizes)
    )
    sliders = [("strength", (0.2, 0.25)), ("hub_preference", (0.5, 0.6, 0.7))]
    moves = [(dataset, *slider) for dataset in ("stars", "sachs") for slider in sliders]
    print_table(["Data", "Slider", "One move"], itertools.starmap(measure_tab, moves))
