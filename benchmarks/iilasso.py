"""Our paths against the Lasso paths of glmnet, adelie, celer and skglm, on one core.

    python -m benchmarks.iilasso

Needs uv, and R with glmnet (Debian: r-cran-glmnet). adelie wants NumPy 1, so the Python peers
run under ``uv run --no-project --with adelie --with celer --with skglm``, which this starts.

Everyone fits the same 100 lambdas, down to 0.01 of the largest, and each tolerance is tightened
until the violation is under 0.001 λ throughout. Our times include checking and standardising the
data; the peers get them standardised. ">" marks a peer that was not yet stationary at that time.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import statscope
import statscope_data
from benchmarks import iilasso_peers
from benchmarks.iilasso_peers import STATIONARITY
from benchmarks.measure import (
    format_duration,
    measure_peak_megabytes,
    measure_seconds,
    print_table,
    run_r,
)

PEERS = ("glmnet", "adelie", "celer", "skglm")
GLMNET = """suppressMessages(library(glmnet)); glmnet.control(fdev = 0, devmax = 1)
family <- if (logistic) "binomial" else "gaussian"
fit <- function(thresh) glmnet(Z, y, family, lambda = lambdas, standardize = FALSE,
                               thresh = thresh, maxit = 1e8)
for (thresh in 10^-(8:20)) {
  path <- fit(thresh); coef <- as.matrix(path$beta)
  residual <- y - predict(path, Z, type = "response")
  gradient <- t(t(crossprod(Z, residual)) / length(y) / lambdas)
  worst <- max(ifelse(coef != 0, abs(gradient - sign(coef)), abs(gradient) - 1))
  if (worst <= stationarity) break
}
cat(seconds(fit(thresh)), as.numeric(worst <= stationarity))"""


def simulate_blocks(n: int, p: int, correlation: float = 0.95, noise: float = 1) -> tuple:
    data = statscope.block_data(n, n_blocks=p // 10, correlation=correlation, noise=noise, rng=7)
    return data.X.to_numpy(), data.y.to_numpy()


def generate_cases() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    golub = statscope_data.load("golub")
    yield "blocks 50 × 100", *simulate_blocks(50, 100)
    yield (
        "golub 38 × 3,051",
        golub.iloc[:, :-1].to_numpy(),
        (golub["class"] == "AML").to_numpy(float),
    )
    yield "noisy blocks 200 × 2,000", *simulate_blocks(200, 2000, correlation=0.5, noise=10)
    yield "blocks 1,000 × 10,000", *simulate_blocks(1000, 10_000)


def time_statscope(X: np.ndarray, y: np.ndarray, **options: object) -> float:
    fit = partial(statscope.iilasso_path, X, y, min_ratio=0.01, **options)
    assert fit().converged.all()
    return measure_seconds(fit)


def time_python_peers(directory: str) -> dict:
    packages = [word for peer in PEERS[1:] for word in ("--with", peer)]
    command = ["uv", "run", "-q", "--isolated", "--no-project", *packages, iilasso_peers.__file__]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return json.loads(
        subprocess.check_output([*command, directory], env=one_thread).splitlines()[-1]
    )


def compare_with_peers() -> None:
    statscope_times, peers = {}, {}
    with tempfile.TemporaryDirectory() as directory:
        for name, X, response in generate_cases():
            X = np.ascontiguousarray(X)
            Z = (X - X.mean(axis=0)) / X.std(axis=0)
            for model, family in (("linear", "gaussian"), ("logistic", "binomial")):
                key, logistic = f"{name}, {model}", np.array(family == "binomial")
                y = 1.0 * (response > response.mean()) if logistic else response / response.std()
                lambdas = statscope.iilasso_path(X, y, family=family, min_ratio=0.01).lambdas
                statscope_times[key] = [
                    time_statscope(X, y, family=family, correlation_penalty=penalty, **tolerance)
                    for tolerance in ({"tolerance": STATIONARITY}, {})
                    for penalty in (0, 1)
                ]
                statscope_times[key].append(
                    time_statscope(X, y, family=family, start="previous", tolerance=STATIONARITY)
                )
                case = {"Z": Z, "y": y, "lambdas": lambdas, "logistic": logistic}
                peers[key] = {"glmnet": run_r(GLMNET, **case, stationarity=np.array(STATIONARITY))}
                np.savez(Path(directory, key), **case, limit=peers[key]["glmnet"][0])
        for key, times in time_python_peers(directory).items():
            peers[key] |= times

    def format_row(key: str) -> list[str]:
        best = min(time for time, _ in peers[key].values())
        peer_results = [peers[key].get(peer) for peer in PEERS]
        peer_cells = [
            "> " * (not peer[1]) + format_duration(peer[0]) if peer else "" for peer in peer_results
        ]
        return [
            key,
            *peer_cells,
            *(f"{format_duration(time)} ({best / time:.1f}×)" for time in statscope_times[key]),
        ]

    columns = ["our Lasso", "our IILasso", "Lasso to 1e-6", "IILasso to 1e-6", "start=previous"]
    print_table(["Data", *PEERS, *columns], map(format_row, statscope_times))


def fit_wide_path(family: str) -> None:
    X = np.random.default_rng(0).standard_normal((200, 100_000))
    y = X[:, :10].sum(axis=1)
    path = statscope.iilasso_path(X, y > 0 if family == "binomial" else y, family=family)
    assert path.converged.all()


if __name__ == "__main__":
    compare_with_peers()
    print_table(
        ["IILasso, 200 × 100,000", "peak memory, with the data"],
        (
            [family, f"{measure_peak_megabytes(fit_wide_path, family):.0f} MB"]
            for family in ("gaussian", "binomial")
        ),
    )
