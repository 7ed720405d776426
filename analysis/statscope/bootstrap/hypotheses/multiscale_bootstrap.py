"""AU, BP and SI for any hypothesis that a function evaluates on the data."""

import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.bootstrap.checkpoint import FilePath, SavedRun
from statscope.bootstrap.hypotheses.fingerprint import fingerprint_problem, format_label, hash_data
from statscope.bootstrap.hypotheses.hypothesis_index import HypothesisIndex
from statscope.bootstrap.hypotheses.row_sampler import RowSampler
from statscope.bootstrap.multiscale_result import MultiscaleResult, choose_resample_sizes
from statscope.bootstrap.multiscale_run import CheckpointSource, MultiscaleRun, RunInput
from statscope.bootstrap.resampling import HitCounts
from statscope.bootstrap.scaling import ScalingFit, format_support_table
from statscope.checks import IntArray
from statscope.compute.batches import DaskClient, run_batches
from statscope.compute.devices import choose_device
from statscope.compute.progress import run_to_completion
from statscope.compute.rng import Rng

BATCH_SIZE = 20
BATCH_ROWS = 1_000_000
BATCH_SECONDS = 0.2  # so that a slow function streams, cancels promptly and parallelises


@dataclass(frozen=True, repr=False, eq=False)
class HypothesisResult(MultiscaleResult):
    """The support of each hypothesis, from `multiscale_bootstrap`.

    Attributes
    ----------
    hypotheses : tuple
        The hypotheses' labels.
    observed : tuple of bool
        Whether each holds in the original data.
    counts : array, shape (hypotheses, scales)
        The number of replicates in which each holds.
    open_ended : bool
        Whether the function returns sets, so that resamples can add hypotheses.
    tally, n_rows, seed, fit, requested, device, problem
        As in `ClusterResult`.

    Examples
    --------
    >>> result = multiscale_bootstrap(np.arange(20), lambda x: {"high": x.mean() > 9}, rng=1)
    >>> result.hypotheses, result.observed
    (('high',), (True,))
    """

    hypotheses: tuple[Hashable, ...]
    observed: tuple[bool, ...]
    counts: IntArray
    open_ended: bool = False

    @cached_property
    def scaling(self) -> ScalingFit:
        """The fitted curves, in the table's order."""
        return self._fit_counts(self.counts, self.observed)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The fields of `ScalingFit`, and whether the hypothesis holds in the data themselves."""
        index = pd.Index(self.hypotheses, name="hypothesis", tupleize_cols=False)
        return self.scaling.table.assign(observed=np.array(self.observed, bool)).set_axis(index)

    @property
    def notes(self) -> list[str]:
        """Caveats about the result."""
        invalid_count = (self.n_resamples - self.n_valid).sum()
        return (
            [f"{invalid_count:,} replicates gave no answer, and are left out."]
            if invalid_count
            else []
        )

    def as_saved(self) -> SavedRun:
        findings = self.hypotheses if self.open_ended else ()
        tally = replace(self.tally, hits=self.counts)
        return replace(super().as_saved(), tally=tally, findings=findings)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        columns = ["observed", "au", "bp", "si", "se_au", "status"]
        lines = [f"Resampled {self.n_rows:,} rows.", self._format_provenance(), *self.notes]
        return lines, format_support_table(self.table)[columns]


def multiscale_bootstrap(
    data: Any,
    hypothesis: Callable[[Any], Any],
    *,
    groups: ArrayLike | None = None,
    block_length: int = 1,
    fit: str = "binomial",
    n_resamples: int = 1000,
    relative_sizes: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = 1,
    device: str = "auto",
    client: DaskClient = None,
    extend: CheckpointSource = None,
    save: FilePath | None = None,
    progress: bool | None = None,
) -> HypothesisResult:
    """Compute AU, BP and SI for any hypothesis that a function evaluates on the data.

    Parameters
    ----------
    data : array, DataFrame or Series, or a tuple of them with equal row counts
        Another library's data frame is passed to the function as a pandas one, with its labels.
        Masked values are passed as NaN.
    hypothesis : callable
        Takes a resample in the form of ``data``. Returns a boolean; an array, Series or dict of
        booleans; a set of findings; or None if the resample is invalid. It should depend on the
        rows' distribution and not on their number: compare a mean with a threshold, not a sum or a
        p-value.
    groups : array, shape (rows,), optional
        A label per row. Rows are resampled within their groups.
    block_length : int, default 1
        Resample blocks of this many consecutive rows, as for a time series.
    fit : {"binomial", "narrow", "wide"}, default "binomial"
        See `fit_scaling`.
    n_resamples : int, default 1000
        Replicates per scale.
    relative_sizes : array, optional
        The ratios m/n: 0.5, 0.6, ..., 1.4, or 13 values from 1/9 to 9 for the wide fit.
    rng : int or Generator, optional
        ``result.seed`` reproduces a run.
    workers : int or None, default 1
        The thread count; None is one per core. More than one helps only a function that is
        thread-safe and releases the GIL.
    device : {"auto", "cpu"}, default "auto"
        The function always runs on CPUs.
    client : distributed.Client, optional
        Call the function on this Dask cluster's workers instead.
    extend, save, progress
        As in `cluster_bootstrap`.

    Returns
    -------
    HypothesisResult

    Raises
    ------
    InputError
        If an option is invalid, the function's outputs differ in form or are all None, or
        ``extend`` does not match this run.

    Examples
    --------
    >>> x = np.linspace(-1, 1.2, 100)
    >>> result = multiscale_bootstrap(x, lambda rows: rows.mean() > 0, rng=1)
    >>> print(f"{result.table['au'].iloc[0]:.1f}")
    0.9
    """
    results = stream_multiscale_bootstrap(
        data,
        hypothesis,
        groups=groups,
        block_length=block_length,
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


def stream_multiscale_bootstrap(
    data: Any,
    hypothesis: Callable[[Any], Any],
    *,
    groups: ArrayLike | None = None,
    block_length: int = 1,
    fit: str = "binomial",
    n_resamples: int = 1000,
    relative_sizes: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = 1,
    device: str = "auto",
    client: DaskClient = None,
    extend: CheckpointSource = None,
    save: FilePath | None = None,
) -> Iterator[HypothesisResult]:
    """Yield partial results of `multiscale_bootstrap`, which documents the parameters and errors.

    Yields
    ------
    HypothesisResult
        The result of the replicates so far. The last is complete.

    Examples
    --------
    >>> *_, last = stream_multiscale_bootstrap(np.arange(20), lambda x: x.mean() > 9, n_resamples=5)
    >>> last.progress
    1.0
    """
    run = MultiscaleRun(fit, n_resamples, rng, extend, save, client)
    device = choose_device(device, client, "A GPU cannot run a function of your own.")
    sampler, seed = RowSampler(data, groups, block_length), run.seed
    sizes = choose_resample_sizes(sampler.n_rows, relative_sizes, fit)
    started = time.perf_counter()
    hypothesis_index = HypothesisIndex(hypothesis(sampler.copy_data()))
    seconds = max(time.perf_counter() - started, 1e-6)
    map_probes = partial(run_batches, workers=workers, client=client)
    problem = fingerprint_problem(
        sampler, hypothesis, hypothesis_index, run.checkpoint, run.requested, len(sizes), map_probes
    )

    def count_hits(size: int, first: int, stop: int) -> tuple[Any, int]:
        resamples = map(sampler.take_rows, sampler.draw_indices(seed, size, first, stop))
        return hypothesis_index.count_hits(hypothesis(rows) for rows in resamples)

    yield from run.stream_results(
        count_hits,
        partial(_build_result, hypothesis_index),
        RunInput(
            problem,
            sampler.n_rows,
            sizes,
            len(hypothesis_index.indices),
            partial(hash_data, sampler),
        ),
        batch_size=int(
            np.clip(min(BATCH_ROWS / sizes[-1], BATCH_SECONDS / seconds), 1, BATCH_SIZE)
        ),
        workers=workers,
        device=device,
        tabulate=hypothesis_index.tabulate,
        reindex=hypothesis_index.reindex_hits if hypothesis_index.open_ended else None,
        no_valid_message="hypothesis returned None for every resample.",
    )


def _build_result(
    hypothesis_index: HypothesisIndex, *, tally: HitCounts, **fields: Any
) -> HypothesisResult:
    names, rows = list(hypothesis_index.indices), list(range(len(tally.hits)))
    if hypothesis_index.open_ended:  # a set has no order
        rows.sort(
            key=lambda k: (
                k not in hypothesis_index.observed,
                -tally.hits[k].sum(),
                format_label(names[k]),
            )
        )
    return HypothesisResult(
        tuple(names[k] for k in rows),
        tuple(k in hypothesis_index.observed for k in rows),
        tally.hits[rows],
        hypothesis_index.open_ended,
        tally=tally,
        **fields,
    )
