"""The uncertainty of a network statistic, from the one network at hand."""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, check_integer, check_number
from statscope.compute.batches import DaskClient, run_batches
from statscope.compute.cancellation import raise_if_cancelled
from statscope.compute.progress import YieldThrottle, run_to_completion
from statscope.compute.rng import Rng, to_seed
from statscope.errors import InputError
from statscope.networks.graph_bootstrap import schemes
from statscope.networks.graph_bootstrap.measures import (
    Clustering,
    Function,
    Statistic,
    prepare_statistic,
)
from statscope.networks.graph_bootstrap.network import Edges, as_network
from statscope.networks.graph_bootstrap.result import GraphBootstrapResult
from statscope.results import format_truncated_list


def graph_bootstrap(
    edges: Edges,
    *,
    statistic: Function | None = None,
    scheme: str | Sequence[str] = "jackknife",
    level: float = 0.95,
    n_resamples: int = 1000,
    source: Hashable | None = None,
    target: Hashable | None = None,
    weight: Hashable | None = None,
    nodes: Sequence[Hashable] | None = None,
    rng: Rng = None,
    workers: int | None = None,
    client: DaskClient = None,
    progress: bool | None = None,
) -> GraphBootstrapResult:
    """Estimate the standard error and interval of a network statistic.

    Parameters
    ----------
    edges : table or matrix
        An edge list or an adjacency matrix.
    source, target, weight : label, optional
        The edge list's columns. Inferred from their names and roles by default.
    nodes : list, optional
        All the nodes, including any without an edge.
    statistic : callable, optional
        From a symmetric ``scipy.sparse.csr_array`` to a number, or NaN where it is undefined.
        The default is the global clustering coefficient.
    scheme : str or list of str
        "jackknife" leaves out each node in turn, and is conservative. "nodes" draws nodes with
        replacement. "weighted-edges" draws edges and keeps their counts as weights, and
        "merged-edges" keeps each drawn edge once. "all" runs the four.
    level : float, default 0.95
        The confidence level of the intervals.
    n_resamples : int, default 1000
        Per bootstrap scheme. The jackknife draws nothing.
    rng : int or numpy.random.Generator, optional
        The seed. Drawn by default.
    workers : int, optional
        Threads. A function of your own gets one unless you ask for more.
    client : distributed.Client, optional
        Run on this Dask cluster instead.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal.

    Returns
    -------
    GraphBootstrapResult

    Raises
    ------
    InputError
        If the edges or an option are invalid, or the statistic is undefined on this network.

    Examples
    --------
    >>> import statscope_data
    >>> result = graph_bootstrap(statscope_data.load("karate"))
    >>> round(result.estimate, 3), round(result.se, 3)
    (0.256, 0.075)
    """
    results = stream_graph_bootstrap(
        edges,
        statistic=statistic,
        scheme=scheme,
        level=level,
        n_resamples=n_resamples,
        source=source,
        target=target,
        weight=weight,
        nodes=nodes,
        rng=rng,
        workers=workers,
        client=client,
    )
    return run_to_completion(results, progress, "Graph bootstrap")


def stream_graph_bootstrap(
    edges: Edges,
    *,
    statistic: Function | None = None,
    scheme: str | Sequence[str] = "jackknife",
    level: float = 0.95,
    n_resamples: int = 1000,
    source: Hashable | None = None,
    target: Hashable | None = None,
    weight: Hashable | None = None,
    nodes: Sequence[Hashable] | None = None,
    rng: Rng = None,
    workers: int | None = None,
    client: DaskClient = None,
) -> Iterator[GraphBootstrapResult]:
    """Yield the partial results of `graph_bootstrap`, which documents the parameters.

    Yields
    ------
    GraphBootstrapResult
        The replicates drawn so far. The last has a ``progress`` of 1.
    """
    names, seed = schemes.resolve_schemes(scheme), to_seed(rng)
    level = check_number(level, "level", 0.5, 0.999)
    n_resamples = check_integer(n_resamples, "n_resamples", 10, schemes.MAX_RESAMPLES)
    network = as_network(edges, source=source, target=target, weight=weight, nodes=nodes)
    prepared = prepare_statistic(network, statistic)
    if np.isnan(prepared.estimate):
        raise InputError(
            f"The {prepared.name} of this network is undefined: {prepared.undefined}. "
            "It needs more edges."
        )
    workers = 1 if statistic and workers is None else workers
    left_out = _compute_jackknife(prepared, workers, client) if "jackknife" in names else None
    replicates = {name: np.empty(n_resamples) for name in names if name != "jackknife"}
    drawing = list(replicates)
    if left_out is not None:
        replicates["jackknife"] = schemes.rescale_jackknife(prepared.estimate, left_out)

    def result(done: int) -> GraphBootstrapResult:
        return GraphBootstrapResult(
            prepared.name,
            prepared.estimate,
            {name: replicates[name][: done if name in drawing else None] for name in names},
            None if left_out is None else pd.Series(left_out, network.nodes),
            network,
            prepared.tally,
            prepared.bounds,
            level,
            seed,
            done / n_resamples,
        )

    blocks = schemes.split_blocks(prepared, range(n_resamples if drawing else 0))
    if drawing and isinstance(prepared, Clustering):
        _ = prepared.triangles  # listed before the threads start, or each would make a list
    batches = run_batches(
        partial(schemes.resample, prepared, drawing, seed), blocks, workers, client
    )
    throttle = YieldThrottle()
    for block, values in zip(blocks, batches, strict=True):
        raise_if_cancelled()
        for name in drawing:
            replicates[name][block.start : block.stop] = values[name]
        if block.stop < n_resamples and throttle.is_due():
            yield result(block.stop)
    for name in drawing:
        if np.isfinite(replicates[name]).sum() < 2:
            raise InputError(
                f"The {prepared.name} is undefined in the '{name}' resamples: "
                f"{prepared.undefined}. Choose another scheme."
            )
    yield result(n_resamples)


def _compute_jackknife(statistic: Statistic, workers: int | None, client: DaskClient) -> FloatArray:
    nodes = statistic.network.nodes
    if isinstance(statistic, Clustering):
        left_out = statistic.leave_one_out(range(len(nodes)))
    else:
        blocks = schemes.split_blocks(statistic, range(len(nodes)))
        left_out = np.concatenate(
            list(run_batches(statistic.leave_one_out, blocks, workers, client))
        )
    if np.isnan(left_out).any():
        critical = format_truncated_list(nodes[np.isnan(left_out)])
        raise InputError(
            f"The {statistic.name} is undefined without node {critical}: "
            f"{statistic.undefined}. The jackknife needs a network that rests on no single node."
        )
    return left_out
