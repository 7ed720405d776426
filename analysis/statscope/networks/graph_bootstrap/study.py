"""Each scheme against the truth: its coverage over many graphs from one model."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from statscope.checks import BoolArray, FloatArray, check_integer
from statscope.compute.batches import DaskClient, run_batches
from statscope.compute.progress import YieldThrottle, run_to_completion
from statscope.compute.rng import Rng, to_seed
from statscope.errors import InputError
from statscope.networks.graph_bootstrap import schemes
from statscope.networks.graph_bootstrap.measures import (
    Clustering,
    CustomStatistic,
    Function,
    prepare_statistic,
)
from statscope.networks.graph_bootstrap.model import RandomGraph
from statscope.results import PrintableResult

MAX_VALUES = 50_000_000  # 400 MB
BOOTSTRAPS = [name for name in schemes.SCHEMES if name != "jackknife"]


@dataclass(frozen=True, repr=False, eq=False)
class GraphCoverage(PrintableResult):
    """The results of every scheme on many graphs from one model.

    Attributes
    ----------
    model : RandomGraph
    estimates : ndarray of shape (n_graphs,)
    replicates : dict of ndarray
        By scheme, with a row per graph.
    tallies : ndarray of shape (n_graphs, 2)
        The numbers of triangles and of connected triples.
    n_undefined : int
        The graphs that were left out because the statistic is undefined on them.
    """

    model: RandomGraph
    estimates: FloatArray
    replicates: dict[str, FloatArray]
    tallies: FloatArray
    bounds: tuple[float, float]
    n_undefined: int
    seed: int
    progress: float

    @property
    def truth(self) -> float:
        """The mean of the sampling distribution, which an interval should cover."""
        return float(self.estimates.mean())

    @property
    def true_sd(self) -> float:
        return float(self.estimates.std(ddof=1))

    @property
    def table(self) -> pd.DataFrame:
        return self.report()

    def intervals(
        self, scheme: str, level: float = 0.95, interval: str = "normal"
    ) -> tuple[FloatArray, FloatArray, BoolArray]:
        """Each graph's lower and upper limits, and whether they hold the truth.

        Parameters
        ----------
        scheme : str
        level : float
            The confidence level.
        interval : str, default "normal"
            The type of interval. The jackknife always gives a normal one.

        Returns
        -------
        lower, upper, covers : ndarray of shape (n_graphs,)
        """
        lower, upper = schemes.compute_limits(
            scheme, self.estimates, self.replicates[scheme], self.tallies, level, interval
        )
        lower, upper = np.clip([lower, upper], *self.bounds)
        return lower, upper, (lower <= self.truth) & (self.truth <= upper)

    def report(self, level: float = 0.95, interval: str = "normal") -> pd.DataFrame:
        """A row per scheme. ``se_ratio`` is its mean standard error over the true SD.

        A graph on which a scheme gives no interval counts as a miss, and in ``failures``.

        Parameters
        ----------
        level : float
            The confidence level.
        interval : str, default "normal"
            The type of interval. The jackknife always gives a normal one.

        Returns
        -------
        DataFrame
        """
        rows = []
        for scheme, values in self.replicates.items():
            coverage = self.intervals(scheme, level, interval)[2].mean()
            # Two more hits and misses keep the error from vanishing at 0% and 100%.
            share = (coverage * len(values) + 2) / (len(values) + 4)
            centres, errors = schemes.compute_moments(values)
            rows.append(
                {
                    "coverage": coverage,
                    "se_coverage": np.sqrt(share * (1 - share) / len(values)),
                    "interval": schemes.get_interval_type(scheme, interval),
                    "se_ratio": schemes.compute_moments(errors)[0] / (self.true_sd or np.nan),
                    "shift": schemes.compute_moments(centres - self.estimates)[0],
                    "failures": np.isnan(errors).sum(),
                }
            )
        return pd.DataFrame(rows, pd.Index(list(self.replicates), name="scheme"))

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.n_undefined:
            notes.append(f"Graphs left out, their statistic undefined: {self.n_undefined:,}.")
        if failed := np.isnan(self.replicates["jackknife"][:, 0]).sum():
            notes.append(f"Graphs with no jackknife interval, counted as misses: {failed:,}.")
        if not self.true_sd:
            notes.append("Every graph gave the same value, so no standard error can be judged.")
        return notes

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"Coverage of 95% intervals over {len(self.estimates):,} graphs from {self.model}",
            f"True mean {self.truth:.4g}, true SD {self.true_sd:.4g}",
            *self.notes,
        ], self.table.round(3)


def graph_coverage(
    model: RandomGraph,
    *,
    statistic: Function | None = None,
    n_graphs: int = 400,
    n_resamples: int = 128,
    rng: Rng = None,
    workers: int | None = 1,
    client: DaskClient = None,
    progress: bool | None = None,
) -> GraphCoverage:
    """Simulate how often each scheme's interval covers the truth.

    Parameters
    ----------
    model : RandomGraph
    statistic : callable, optional
        As in `graph_bootstrap`.
    n_graphs : int, default 400
    n_resamples : int, default 128
        Per graph and bootstrap scheme.
    rng : int or numpy.random.Generator, optional
        The seed. Drawn by default.
    workers : int or None, default 1
        Threads, which help only on large graphs.
    client : distributed.Client, optional
        Run on this Dask cluster instead.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal.

    Returns
    -------
    GraphCoverage

    Raises
    ------
    InputError
        If an option is invalid, or the statistic is defined on fewer than two graphs.

    Examples
    --------
    >>> study = graph_coverage(RandomGraph(30), n_graphs=10, n_resamples=10, rng=1)
    >>> study.table.index[0]
    'jackknife'
    """
    results = stream_graph_coverage(
        model,
        statistic=statistic,
        n_graphs=n_graphs,
        n_resamples=n_resamples,
        rng=rng,
        workers=workers,
        client=client,
    )
    return run_to_completion(results, progress, "Graph coverage")


def stream_graph_coverage(
    model: RandomGraph,
    *,
    statistic: Function | None = None,
    n_graphs: int = 400,
    n_resamples: int = 128,
    rng: Rng = None,
    workers: int | None = 1,
    client: DaskClient = None,
) -> Iterator[GraphCoverage]:
    """Yield the partial results of `graph_coverage`, which documents the parameters.

    Yields
    ------
    GraphCoverage
        The graphs analysed so far. The last has a ``progress`` of 1.
    """
    seed = to_seed(rng)
    n_resamples = check_integer(n_resamples, "n_resamples", 10, schemes.MAX_RESAMPLES)
    widths = {"jackknife": model.n_nodes} | dict.fromkeys(BOOTSTRAPS, n_resamples)
    n_graphs = check_integer(n_graphs, "n_graphs", 10, MAX_VALUES // sum(widths.values()))
    estimates, tallies = np.empty(n_graphs), np.empty((n_graphs, 2))
    replicates = {name: np.empty((n_graphs, width)) for name, width in widths.items()}

    def analyse(index: int) -> tuple[float, FloatArray, dict[str, FloatArray]]:
        prepared = prepare_statistic(model.draw(seed, index), statistic)
        if np.isnan(prepared.estimate):
            return np.nan, prepared.tally, {}
        own = range(index * schemes.MAX_RESAMPLES, (index + 1) * schemes.MAX_RESAMPLES)
        blocks = schemes.split_blocks(prepared, own[:n_resamples])
        parts = [schemes.resample(prepared, BOOTSTRAPS, seed, block) for block in blocks]
        values = {name: np.concatenate([part[name] for part in parts]) for name in BOOTSTRAPS}
        left_out = prepared.leave_one_out(range(model.n_nodes))
        values["jackknife"] = schemes.rescale_jackknife(prepared.estimate, left_out)
        return prepared.estimate, prepared.tally, values

    kept, bounds = 0, (CustomStatistic if statistic else Clustering).bounds
    graphs, throttle = run_batches(analyse, range(n_graphs), workers, client), YieldThrottle()
    for done, (estimate, tally, values) in enumerate(graphs, 1):
        if values:
            estimates[kept], tallies[kept] = estimate, tally
            for name, row in values.items():
                replicates[name][kept] = row
            kept += 1
        if kept > 1 and (throttle.is_due() or done == n_graphs):
            so_far = {name: rows[:kept] for name, rows in replicates.items()}
            yield GraphCoverage(
                model,
                estimates[:kept],
                so_far,
                tallies[:kept],
                bounds,
                done - kept,
                seed,
                done / n_graphs,
            )
    if kept < 2:
        raise InputError("The statistic is undefined on these graphs. Raise link_chance.")
