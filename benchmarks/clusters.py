"""The cluster bootstrap beside R's pvclust (Debian's r-cran-pvclust) and a NumPy and SciPy loop."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import linkage

import statscope_data
from benchmarks.measure import (
    format_duration,
    measure_peak_megabytes,
    measure_seconds,
    print_table,
    run_r,
)
from statscope import cluster_bootstrap

LINKAGES = {
    "average": "average",
    "single": "single",
    "complete": "complete",
    "weighted": "mcquitty",
    "ward": "ward.D2",
    "ward.D": "ward.D",
    "centroid.D": "centroid",
    "median.D": "median",
}
OTHER_DISTANCES = (
    "abscor",
    "uncentered",
    "maximum",
    "manhattan",
    "canberra",
    "binary",
    "minkowski",
)
# Shape -> replicates per scale, ours and pvclust's.
SHAPES = {
    (50, 10): (1000, 300),
    (1000, 100): (200, 8),
    (20_000, 100): (40, 1),
    (200, 1000): (20, 1),
}


def simulate_table(n: int, p: int) -> np.ndarray:
    """Columns in five correlated groups, with some zeros for the binary distance."""
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 5))[:, rng.integers(5, size=p)]
    return np.where(rng.random((n, p)) < 0.2, 0, X)


def time_statscope(
    X: Any, replicates: int, workers: int = 1, repeats: int = 1, **options: Any
) -> float:
    """Seconds per replicate, the observed tree and the fitted table included."""

    def run() -> object:
        return cluster_bootstrap(X, n_resamples=replicates, workers=workers, rng=1, **options).table

    return measure_seconds(run, repeats=repeats, clock=time.perf_counter) / (10 * replicates)


def time_pvclust(X: np.ndarray, replicates: int, cases: list[tuple[str, str]]) -> list[float]:
    """Seconds per replicate, at the two extreme scales, whose mean size is the default's."""
    calls = [
        f"cat(seconds(suppressWarnings(pvclust::pvclust(X, '{LINKAGES[method]}', '{distance}', "
        f"nboot={replicates}, r=c(0.5, 1.4), quiet=TRUE))), '')"
        for distance, method in cases
    ]
    # Its observed tree counts as one more replicate.
    return [total / (2 * replicates + 1) for total in run_r("\n".join(calls), X=X)]


def run_numpy_loop(X: np.ndarray, replicates: int) -> np.ndarray:
    rng, (n, p) = np.random.default_rng(0), X.shape
    upper = np.triu_indices(p, 1)

    def find_clusters(rows: np.ndarray) -> list[int]:
        masks = [1 << leaf for leaf in range(p)]
        merges = linkage(1 - np.corrcoef(rows.T)[upper], "average")
        for left, right in merges[:, :2].astype(int).tolist():
            masks.append(masks[left] | masks[right])
        return masks[p:]

    observed, hits = find_clusters(X), np.zeros((10, p - 1), int)
    for scale in range(10):
        for _ in range(replicates):
            replicate_clusters = set(find_clusters(X[rng.integers(n, size=n * (5 + scale) // 10)]))
            hits[scale] += [mask in replicate_clusters for mask in observed]
    return hits


def generate_lung_rows() -> Iterator[list[str]]:
    lung = statscope_data.load("lung")
    filled, one_core = lung.fillna(lung.mean()).to_numpy(), time_statscope(lung, 1000, repeats=3)
    for case, statscope_seconds, peer, peer_seconds in [
        (
            "Lung, missing values",
            one_core,
            "pvclust",
            *time_pvclust(lung.to_numpy(), 100, [("correlation", "average")]),
        ),
        (
            "Lung, imputed",
            time_statscope(filled, 1000, repeats=3),
            "NumPy and SciPy loop",
            measure_seconds(lambda: run_numpy_loop(filled, 100)) / 1000,
        ),
        ("Lung, two cores", time_statscope(lung, 1000, workers=2, repeats=3), "one core", one_core),
    ]:
        yield [
            case,
            format_duration(statscope_seconds),
            peer,
            format_duration(peer_seconds),
            f"{peer_seconds / statscope_seconds:.3g}x",
        ]


def generate_shape_rows() -> Iterator[list[str]]:
    groups = [
        [(distance, method) for method in LINKAGES] for distance in ("correlation", "euclidean")
    ]
    groups.append([(distance, "average") for distance in OTHER_DISTANCES])
    for shape, (replicates, peer_replicates) in SHAPES.items():
        X, cells = simulate_table(*shape), []
        for cases in groups:
            statscope_seconds = [
                time_statscope(X, replicates, distance=distance, linkage=method)
                for distance, method in cases
            ]
            ratios = np.array(time_pvclust(X, peer_replicates, cases)) / statscope_seconds
            cells.append(f"{ratios.min():.0f}x to {ratios.max():.0f}x")
        megabytes = measure_peak_megabytes(_run_with_missing_values, shape, replicates)
        yield [
            f"{shape[0]:,} x {shape[1]:,}",
            format_duration(time_statscope(X, replicates)),
            *cells,
            f"{megabytes:.0f} MB",
        ]


def _run_with_missing_values(shape: tuple[int, int], replicates: int) -> None:
    X = simulate_table(*shape)
    X[0, 0] = np.nan  # missing values take the most memory
    cluster_bootstrap(X, n_resamples=replicates, rng=1)


if __name__ == "__main__":
    print_table(["Case", "Per replicate", "Peer", "Its time", "Ratio"], generate_lung_rows())
    print_table(
        [
            "Shape",
            "Per replicate",
            "Correlation, 8 linkages",
            "Euclidean, 8 linkages",
            "7 other distances",
            "Peak memory",
        ],
        generate_shape_rows(),
    )
    sizes = [((50, 10), 1_000_000), ((200_000, 100), 5), ((20_000, 500), 5), ((200, 3000), 5)]
    print_table(
        ["Shape", "Replicates per scale", "Peak memory"],
        (
            [
                f"{n:,} x {p:,}",
                f"{count:,}",
                f"{measure_peak_megabytes(_run_with_missing_values, (n, p), count):.0f} MB",
            ]
            for (n, p), count in sizes
        ),
    )
