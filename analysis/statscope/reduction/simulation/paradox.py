"""The paradox: estimating E(X | t) gives less variance than knowing it."""

from collections.abc import Generator
from itertools import starmap

import numpy as np

from statscope.checks import FloatArray, check_choice, check_integer, check_number
from statscope.compute.batches import DaskClient, run_batches
from statscope.compute.progress import run_to_completion, throttle_results
from statscope.compute.rng import Rng, to_seed
from statscope.reduction.equation import roots
from statscope.reduction.equation.ma_zhu import BANDWIDTH_BOUNDS, CENTRINGS
from statscope.reduction.simulation.designs import BETA, IndexDesign
from statscope.reduction.simulation.result import ParadoxResult
from statscope.reduction.simulation.theory import IDENTITY, compute_asymptotics, simulate_influence

# A symmetric link identifies nothing with g = y, and the ratio has two directions.
PARADOX_LINKS = ("wave", "linear", "quadratic")
MAX_ROWS = 100_000
MAX_REPLICATES = 1_000_000
BATCH_ROWS = 5000
MIN_THREADED_ROWS = 1500  # smaller fits are mostly Python, so threads contend for the GIL


def paradox(
    *,
    n: int = 200,
    link: str = "wave",
    noise: float = 0.5,
    bend: float = 0.0,
    bandwidth: float = 1.0,
    centring: str = "double",
    n_resamples: int = 1000,
    rng: Rng = None,
    workers: int | None = None,
    client: DaskClient = None,
    progress: bool | None = None,
) -> ParadoxResult:
    """Simulate the Ma-Zhu estimator with E(X | t) known, from a plug-in, and from a kernel.

    g is y itself, and the kernel estimator starts at the plug-in root.

    Parameters
    ----------
    n : int, default 200
        The number of rows in each sample.
    link : {"wave", "linear", "quadratic"}, default "wave"
        As in `simulate_index`.
    noise, bend
        As in `simulate_index`. With ``bend`` above 0, E(X | t) is not linear, though the known and
        plug-in estimators still assume so.
    bandwidth, centring
        The kernel's options, as in `ma_zhu`.
    n_resamples : int, default 1000
        The number of simulated samples. Each depends only on the seed, n and its index.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.
    workers : int, optional
        The number of threads: by default 1 below 1,500 rows, and otherwise all cores.
    client : distributed.Client, optional
        A Dask client that runs the replicates.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal.

    Returns
    -------
    ParadoxResult

    Raises
    ------
    InputError
        If an option is out of range.

    Examples
    --------
    >>> import statscope
    >>> statscope.paradox(n_resamples=5, rng=1).table["theory"].round(1).tolist()
    [17.0, 5.0, 1.9]
    """
    return run_to_completion(
        stream_paradox(
            n=n,
            link=link,
            noise=noise,
            bend=bend,
            bandwidth=bandwidth,
            centring=centring,
            n_resamples=n_resamples,
            rng=rng,
            workers=workers,
            client=client,
        ),
        progress,
        "Paradox",
    )


def stream_paradox(
    *,
    n: int = 200,
    link: str = "wave",
    noise: float = 0.5,
    bend: float = 0.0,
    bandwidth: float = 1.0,
    centring: str = "double",
    n_resamples: int = 1000,
    rng: Rng = None,
    workers: int | None = None,
    client: DaskClient = None,
) -> Generator[ParadoxResult, None, None]:
    """Yield partial results of `paradox`, which describes the parameters.

    Yields
    ------
    ParadoxResult
        The replicates so far, about ten times a second.

    Raises
    ------
    InputError
        If an option is out of range.

    Examples
    --------
    >>> import statscope
    >>> next(statscope.stream_paradox(rng=1)).progress < 1
    True
    """
    design = IndexDesign(check_choice(link, "link", PARADOX_LINKS), noise, bend)
    n = check_integer(n, "n", 20, MAX_ROWS)
    total = check_integer(n_resamples, "n_resamples", 2, MAX_REPLICATES)
    bandwidth = check_number(bandwidth, "bandwidth", *BANDWIDTH_BOUNDS)
    double = check_choice(centring, "centring", CENTRINGS) == "double"
    if workers is None and n < MIN_THREADED_ROWS:
        workers = 1
    seed = to_seed(rng)
    theory, influence = compute_asymptotics(design), simulate_influence(design, seed)

    def fit_batch(batch: range) -> tuple[range, FloatArray]:
        samples = (design.draw_sample(n, seed, index) for index in batch)
        return batch, np.array([_fit_estimators(X, y, bandwidth, double) for X, y in samples])

    def store_batch(batch: range, batch_fits: FloatArray) -> int:
        fits[batch.start : batch.stop] = batch_fits
        return batch.stop

    size = max(BATCH_ROWS // n, 2)
    batches = (range(start, min(start + size, total)) for start in range(0, total, size))
    fits = np.empty((total, 2, 3, len(BETA) - 1))  # results are views: a copy can take 240 MB
    counts = starmap(store_batch, run_batches(fit_batch, batches, workers, client))
    for count in throttle_results(counts, lambda count: count == total):
        estimates, errors = fits[:count, 0], fits[:count, 1]
        yield ParadoxResult(design, n, estimates, errors, theory, influence, seed, count / total)


def _fit_estimators(X: FloatArray, y: FloatArray, bandwidth: float, double: bool) -> FloatArray:
    """Estimates, then standard errors, each estimators by coefficients."""
    g = y[:, None]
    known, plug_in = roots.solve_known(X, g, IDENTITY), roots.solve_plug_in(X, g)
    kernel = roots.solve_kernel(X, g, [plug_in.free], bandwidth, double=double)
    fits = np.full((2, 3, len(BETA) - 1), np.nan)
    for k, root in enumerate((known, plug_in, kernel)):
        if root is not None:
            fits[0, k], fits[1, k] = root.free[:, 0], np.sqrt(root.compute_covariance().diagonal())
    return fits
