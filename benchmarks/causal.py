"""DirectLiNGAM with pruning against the `lingam` package, and the cost of the rest.

python -m benchmarks.causal [PYTHON]

That package needs an old SciPy, so uv runs it in isolation, unless PYTHON already has it.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import format_duration, measure_seconds, print_table
from statscope import bayesian_direction, causal_bootstrap, lingam, parce_lingam
from statscope_dashboard import CausalLab

ISOLATED_COMMAND = [
    "uv",
    "run",
    "--isolated",
    "--no-project",
    "--with",
    "lingam==1.13.0,scipy==1.13.1",
]
SHAPES = [(200, 4), (500, 6), (1000, 10), (10_000, 10), (1000, 20)]
TABLES_PER_SHAPE = 3


def make_random_table(n, p, seed):
    rng = np.random.default_rng(seed)
    B = np.tril(rng.uniform(-1, 1, (p, p)) * (rng.random((p, p)) < 0.4), -1)
    errors = (rng.uniform, rng.laplace, rng.exponential)[seed % 3](size=(p, n))
    return np.linalg.solve(np.eye(p) - B, errors).T[:, rng.permutation(p)]


def run_peer(tables):
    python = sys.argv[1:] or [*ISOLATED_COMMAND, "--python", "3.11", "python"]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as directory:
        np.savez(path := Path(directory, "tables.npz"), *tables)
        script = Path(__file__).with_name("causal_peer.py")
        output = subprocess.check_output([*python, script, path], env=one_thread, text=True)
    return map(json.loads, output.splitlines())


def compare_with_peer(tables, peer_fits):
    n, p = tables[0].shape
    times, orders, matrices = zip(*itertools.islice(peer_fits, len(tables)), strict=True)
    statscope_seconds = measure_seconds(lambda: [lingam(X).adjacency for X in tables])
    peer_seconds = sum(times)
    fits = [lingam(X) for X in tables]
    same_order_count = sum(fit.order == order for fit, order in zip(fits, orders, strict=True))
    max_difference = np.abs(np.array([fit.adjacency for fit in fits]) - matrices).max()
    durations = [
        format_duration(total / len(tables)) for total in (statscope_seconds, peer_seconds)
    ]
    return (
        f"{n:,} × {p}",
        *durations,
        f"{peer_seconds / statscope_seconds:.0f}×",
        f"{same_order_count} of {len(tables)}",
        f"{max_difference:.0e}",
    )


def time_other_methods(n, p):
    X = make_random_table(n, p, 0)
    functions = [
        lambda: lingam(X).assumptions,
        lambda: parce_lingam(X),
        lambda: bayesian_direction(X[:, :2]),
        lambda: causal_bootstrap(X, n_resamples=100, rng=1, workers=1).table,
    ]
    return f"{n:,} × {p}", *(
        format_duration(measure_seconds(function, repeats=1)) for function in functions
    )


def time_lab(dataset):
    lab, seeds = CausalLab(dataset=dataset), itertools.count()

    def build_first_view():
        lab.seed = next(seeds)
        settings = lab.get_settings()
        lab.select_analysis(settings).build_view(next(lab.stream_results(settings)), settings)

    def build_final_view():
        lab.seed = next(seeds)
        return lab.view

    return (
        dataset,
        format_duration(measure_seconds(build_first_view)),
        format_duration(measure_seconds(build_final_view, repeats=1)),
    )


if __name__ == "__main__":
    header = [
        "Rows × variables",
        "statscope",
        "lingam",
        "Ratio",
        "Same order",
        "Largest difference in B",
    ]
    cases = [
        [make_random_table(*shape, seed) for seed in range(TABLES_PER_SHAPE)] for shape in SHAPES
    ]
    peer_fits = run_peer(itertools.chain(*cases))
    print_table(header, (compare_with_peer(tables, peer_fits) for tables in cases))
    header = ["Rows × variables", "Fit and checks", "Parce", "Bayesian pair", "1,000 replicates"]
    print_table(header, itertools.starmap(time_other_methods, SHAPES))
    print_table(["Tab", "First view", "Finished"], map(time_lab, CausalLab.examples))
