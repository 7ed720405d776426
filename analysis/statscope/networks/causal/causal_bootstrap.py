"""The multiscale bootstrap of a whole LiNGAM fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from statscope.bootstrap.checkpoint import FilePath, Problem, hash_arrays
from statscope.bootstrap.hypotheses.row_sampler import RowSampler
from statscope.bootstrap.legacy_floats import Converter
from statscope.bootstrap.multiscale_result import choose_resample_sizes
from statscope.bootstrap.multiscale_run import CheckpointSource, MultiscaleRun, RunInput
from statscope.checks import BoolArray, IntArray, Table
from statscope.compute.batches import DaskClient
from statscope.compute.devices import choose_device
from statscope.compute.progress import run_to_completion
from statscope.compute.rng import Rng
from statscope.networks.causal.bootstrap_result import CausalResult, compute_slope_differences
from statscope.networks.causal.fitting import Fits, fit_rows
from statscope.networks.causal.inputs import MIN_ROWS, as_sample, require_rows, scale_columns
from statscope.networks.causal.lingam import fit_sample
from statscope.networks.causal.result import LingamResult

BATCH_SIZE = 50
BATCH_OPERATIONS = 20_000_000  # replicates × rows × columns³, to keep a round of batches short
BATCH_ROWS = 1_000_000
NO_VALID_MESSAGE = (
    "Every resample had a constant or collinear column. "
    "Leave out the columns that vary in only a few rows."
)


@dataclass(frozen=True, eq=False)
class _HitCounter:
    model: LingamResult
    sampler: RowSampler
    seed: int

    def __call__(self, size: int, first: int, stop: int) -> tuple[IntArray, int]:
        rows = np.array(self.sampler.draw_indices(self.seed, size, first, stop))
        fits = fit_rows(self.model.sample, rows)
        return self._evaluate_hypotheses(fits)[fits.valid].sum(axis=0), int(fits.valid.sum())

    def _evaluate_hypotheses(self, fits: Fits) -> BoolArray:
        """Replicates by hypotheses: each pair's order, each edge, and each pair's difference."""
        model = self.model
        (earlier, later), (group, cause, effect) = model.pairs, model.edges
        rank = fits.orders.argsort(axis=1)
        signs = np.sign(model.pruned[group, effect, cause])
        events = [
            rank[:, earlier] < rank[:, later],
            np.sign(fits.pruned[:, group, effect, cause]) == signs,
        ]
        if len(model.pruned) == 2:
            observed = np.sign(compute_slope_differences(model.unpruned, model))
            events.append(compute_slope_differences(fits.unpruned, model) * observed > 0)
        return np.hstack(events)


def causal_bootstrap(
    X: Table,
    *,
    groups: ArrayLike | None = None,
    block_length: int = 1,
    fit: str = "binomial",
    n_resamples: int = 1000,
    relative_sizes: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = None,
    client: DaskClient = None,
    extend: CheckpointSource = None,
    save: FilePath | None = None,
    progress: bool | None = None,
) -> CausalResult:
    """Fit `lingam`, with multiscale bootstrap support for its order and edges.

    Every replicate repeats the whole fit: the order search and the pruning.

    Parameters
    ----------
    X : array or DataFrame, shape (rows, variables)
        As in `lingam`.
    groups : array, shape (rows,), optional
        As in `lingam`. Rows are resampled within their groups. Two groups are also compared.
    block_length : int, default 1
        Resample blocks of this many consecutive rows, for a time series.
    fit : {"binomial", "narrow", "wide"}, default "binomial"
        See `fit_scaling`.
    n_resamples : int, default 1000
        Replicates per scale.
    relative_sizes : array, optional
        The ratios m/n: 0.5, 0.6, ..., 1.4, or 13 values from 1/9 to 9 for the wide fit.
    rng, workers, client, extend, save, progress
        As in `cluster_bootstrap`.

    Returns
    -------
    CausalResult

    Raises
    ------
    InputError
        If `lingam` rejects the data, the smallest resample has too few distinct rows, an option is
        invalid, or ``extend`` does not match this run.

    Examples
    --------
    >>> cause, noise = np.random.default_rng(0).uniform(size=(2, 300))
    >>> result = causal_bootstrap(np.column_stack([cause, cause + noise]), rng=1)
    >>> bool(result.table["au"].iloc[0] > 0.99)
    True
    """
    results = stream_causal_bootstrap(
        X,
        groups=groups,
        block_length=block_length,
        fit=fit,
        n_resamples=n_resamples,
        relative_sizes=relative_sizes,
        rng=rng,
        workers=workers,
        client=client,
        extend=extend,
        save=save,
    )
    return run_to_completion(results, progress, "Resampling")


def stream_causal_bootstrap(
    X: Table,
    *,
    groups: ArrayLike | None = None,
    block_length: int = 1,
    fit: str = "binomial",
    n_resamples: int = 1000,
    relative_sizes: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = None,
    client: DaskClient = None,
    extend: CheckpointSource = None,
    save: FilePath | None = None,
) -> Iterator[CausalResult]:
    """Yield partial results of `causal_bootstrap`, which documents the parameters and errors.

    Yields
    ------
    CausalResult
        The result of the replicates so far. The last is complete.

    Examples
    --------
    >>> from statscope import simulate_causal
    >>> *_, last = stream_causal_bootstrap(simulate_causal("pair", rng=1).X, n_resamples=20)
    >>> last.progress
    1.0
    """
    run = MultiscaleRun(fit, n_resamples, rng, extend, save, client)
    sample = as_sample(X, groups, block_length)
    n, p = sample.n_rows, len(sample.columns)
    sizes = choose_resample_sizes(n, relative_sizes, fit)
    distinct_fraction = -math.expm1(-sizes[0] / n)
    min_rows = math.ceil(max(p + 2, MIN_ROWS / 2) / distinct_fraction)
    require_rows(
        sample, min_rows, f"to resample {p} variables", "Use fewer columns or larger resamples"
    )
    if isinstance(extend, CausalResult) and sample.equals(extend.model.sample):
        model = extend.model
    else:
        model = fit_sample(sample)
    hashes = {
        "data": hash_arrays(sample.scaled, sample.units, sample.sizes),
        "edges": hash_arrays(model.positions, np.sign(model.pruned)),
    }
    problem = Problem("causal", {"block_length": sample.block_length}, hashes)

    def hash_data(convert: Converter) -> str:
        return hash_arrays(*scale_columns(convert(sample.scaled.T * sample.units)), sample.sizes)

    codes = np.repeat(np.arange(len(sample.sizes)), sample.sizes)
    batch_size = min(BATCH_SIZE, BATCH_OPERATIONS // (n * p**3), BATCH_ROWS // int(sizes[-1]))
    yield from run.stream_results(
        _HitCounter(model, RowSampler(codes, codes, sample.block_length), run.seed),
        partial(CausalResult, model),
        RunInput(problem, n, sizes, 0, hash_data),
        batch_size=max(1, batch_size),
        workers=workers,
        device=choose_device("cpu", client),
        no_valid_message=NO_VALID_MESSAGE,
    )
