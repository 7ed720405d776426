"""The cluster bootstrap."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from statscope.bootstrap.checkpoint import FilePath, Problem, hash_arrays
from statscope.bootstrap.clusters.dendrogram import Dendrogram, build_dendrogram
from statscope.bootstrap.clusters.distances import BuiltInDistance, CustomDistance, DistanceFunction
from statscope.bootstrap.clusters.gpu import GpuClusterCounter, get_unsupported_reason
from statscope.bootstrap.clusters.inputs import check_distances, validate_table
from statscope.bootstrap.clusters.result import (
    MIN_ROWS_FOR_SUBSAMPLING,
    SMALL_SAMPLE_SIZES,
    ClusterResult,
    ClusterSettings,
)
from statscope.bootstrap.multiscale_result import choose_resample_sizes
from statscope.bootstrap.multiscale_run import CheckpointSource, MultiscaleRun, RunInput
from statscope.checks import FloatArray, Table
from statscope.compute.batches import DaskClient, get_thread_count
from statscope.compute.devices import GPU_DEVICES, choose_device
from statscope.compute.progress import run_to_completion
from statscope.compute.rng import Rng
from statscope.compute.spans import GpuTask

BATCH_OPERATIONS = 4e8  # about 10 ms, so that a run starts to stream and stops promptly
WORKSPACE_BYTES = 2**31  # for all threads together
WORKSPACE_BYTES_PER_PAIR = 36
NO_VALID_MESSAGE = (
    "Every resample had an undefined distance: some column was constant in it, or two shared no "
    "rows. Leave out the sparsest columns, or use the Euclidean distance."
)


def cluster_bootstrap(
    X: Table,
    *,
    distance: str | DistanceFunction = "correlation",
    linkage: str = "average",
    missing: str = "pairwise",
    power: float = 2.0,
    fit: str = "narrow",
    n_resamples: int = 1000,
    relative_sizes: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = None,
    device: str = "auto",
    client: DaskClient = None,
    extend: CheckpointSource = None,
    save: FilePath | None = None,
    progress: bool | None = None,
) -> ClusterResult:
    """Cluster the columns of ``X``, and resample its rows to measure each cluster's support.

    Parameters
    ----------
    X : array or DataFrame, shape (rows, columns)
        NaN marks a missing value.
    distance : str or callable, default "correlation"
        "correlation", "abscor", "uncentered", "euclidean", "maximum", "manhattan", "canberra",
        "binary" or "minkowski", as in pvclust. A callable takes the resampled array and returns the
        condensed or square distances between its columns; it must be thread-safe.
    linkage : str, default "average"
        SciPy's "average", "single", "complete", "weighted", "ward", "centroid" or "median".
        "ward.D", "centroid.D" and "median.D" are R's variants, which do not square the distances.
    missing : {"pairwise", "complete", "error"}, default "pairwise"
        Use the rows that each pair of columns shares, use only complete rows, or reject missing
        values. The "uncentered" distance always drops incomplete rows, as in pvclust.
    power : float, default 2.0
        The exponent of the Minkowski distance.
    fit : {"narrow", "binomial", "wide"}, default "narrow"
        See `fit_scaling`. The default is pvclust's.
    n_resamples : int, default 1000
        Replicates per scale.
    relative_sizes : array, optional
        The ratios m/n: 0.5, 0.6, ..., 1.4, or 13 values from 1/9 to 9 for the wide fit. Under 100
        rows the other fits get 10 values from 1 to 3, which keep SI nearer its level.
    rng : int or Generator, optional
        ``result.seed`` reproduces a run, on any number of threads.
    workers : int, optional
        The thread count; one per core by default.
    device : {"auto", "cpu", "gpu", "hybrid"}, default "auto"
        "hybrid" divides the replicates between the GPU and the threads. "auto" is the CPU.
    client : distributed.Client, optional
        Run on this Dask cluster instead.
    extend : result, SavedRun or path, optional
        An earlier run with the same data and settings, whose replicates and seed are reused.
    save : path, optional
        Save the run here periodically and on exit, also after an error. See `reopen`.
    progress : bool, optional
        Whether to show a progress bar. By default it is shown only in a terminal.

    Returns
    -------
    ClusterResult

    Raises
    ------
    InputError
        If an option is invalid, the table is too small, a distance is undefined, or ``extend`` does
        not match this run.

    References
    ----------
    Suzuki and Shimodaira (2006), Bioinformatics 22, 1540-1542.
    Terada and Shimodaira (2017), arXiv:1711.00949.

    Examples
    --------
    >>> import statscope_data
    >>> result = cluster_bootstrap(statscope_data.load("lung"), rng=1)
    >>> result.pick().loc[1, "members"]
    ('222-97_Adeno', '226-97_Adeno')
    """
    results = stream_cluster_bootstrap(
        X,
        distance=distance,
        linkage=linkage,
        missing=missing,
        power=power,
        fit=fit,
        n_resamples=n_resamples,
        relative_sizes=relative_sizes,
        rng=rng,
        workers=workers,
        device=device,
        client=client,
        extend=extend,
        save=save,
    )
    return run_to_completion(results, progress, "Resampling")


def stream_cluster_bootstrap(
    X: Table,
    *,
    distance: str | DistanceFunction = "correlation",
    linkage: str = "average",
    missing: str = "pairwise",
    power: float = 2.0,
    fit: str = "narrow",
    n_resamples: int = 1000,
    relative_sizes: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = None,
    device: str = "auto",
    client: DaskClient = None,
    extend: CheckpointSource = None,
    save: FilePath | None = None,
) -> Iterator[ClusterResult]:
    """Yield partial results of `cluster_bootstrap`, which documents the parameters and errors.

    Yields
    ------
    ClusterResult
        The result of the replicates so far. The last is complete.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(40, 4))
    >>> *_, last = stream_cluster_bootstrap(X, n_resamples=20, rng=1)
    >>> last.progress
    1.0
    """
    run = MultiscaleRun(fit, n_resamples, rng, extend, save, client)
    table, notes = validate_table(X, str(distance), missing)
    n, p = table.values.shape
    if relative_sizes is None and n < MIN_ROWS_FOR_SUBSAMPLING and fit != "wide":
        relative_sizes = SMALL_SAMPLE_SIZES
    sizes = choose_resample_sizes(n, relative_sizes, fit)
    metric = (
        CustomDistance(table.values, distance)
        if callable(distance)
        else BuiltInDistance(table.values, distance, power)
    )
    device = choose_device(device, client, get_unsupported_reason(metric, p))
    observed = metric.compute_matrix(np.ones(n))
    notes += check_distances(observed, table)
    tree = build_dendrogram(observed, metric.unit, table.columns, linkage)

    settings = ClusterSettings(distance, linkage, missing, power)
    problem = _fingerprint_problem(settings, table.values, observed * metric.unit, tree)
    gpu = None
    if device in GPU_DEVICES and isinstance(metric, BuiltInDistance):
        counter = GpuClusterCounter(metric.table, tree.targets, run.seed)
        gpu = GpuTask(counter.count_hits, counter.batch_size, device == "hybrid")

    operations = (n + 200) * (p + 20) ** 2 * (1 if metric.by_moments else 4)
    max_threads = max(1, WORKSPACE_BYTES // (WORKSPACE_BYTES_PER_PAIR * p**2))
    yield from run.stream_results(
        partial(metric.count_hits, tree.targets, run.seed),
        partial(ClusterResult, table, tree, settings, tuple(notes)),
        RunInput(problem, n, sizes, p - 1, lambda convert: hash_arrays(convert(table.values))),
        batch_size=int(np.clip(BATCH_OPERATIONS / operations, 2, 1000)),
        workers=min(get_thread_count(workers), max_threads),
        device=device,
        gpu=gpu,
        no_valid_message=NO_VALID_MESSAGE,
    )


def _fingerprint_problem(
    settings: ClusterSettings, values: FloatArray, distances: FloatArray, tree: Dendrogram
) -> Problem:
    saved_settings = vars(settings) | {"power": float(settings.power)}
    hashes = {"data": hash_arrays(values)}
    if callable(settings.distance):  # identified by its output
        saved_settings["distance"] = "a function"
        hashes["distances"] = hash_arrays(distances.astype(np.float32))
    hashes["clusters"] = hash_arrays(tree.linkage[:, :2])  # the rows of the counts
    return Problem("clusters", saved_settings, hashes)
