"""Tests of candidate phylogenetic trees by RELL resampling."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from statscope.bootstrap.checkpoint import FilePath, Problem, hash_arrays
from statscope.bootstrap.legacy_floats import Converter
from statscope.bootstrap.multiscale_result import choose_resample_sizes
from statscope.bootstrap.multiscale_run import CheckpointSource, MultiscaleRun, RunInput
from statscope.bootstrap.trees.counting import RellCounter
from statscope.bootstrap.trees.gpu import GpuRellCounter
from statscope.bootstrap.trees.pairing import find_pairing
from statscope.bootstrap.trees.rell import Rell
from statscope.bootstrap.trees.result import TreeResult
from statscope.bootstrap.trees.sites import pool_sites
from statscope.bootstrap.trees.topologies import build_topologies
from statscope.checks import Table, as_matrix
from statscope.compute.batches import DaskClient
from statscope.compute.devices import GPU_DEVICES, choose_device
from statscope.compute.progress import run_to_completion
from statscope.compute.rng import Rng
from statscope.compute.spans import GpuTask
from statscope.io.newick_trees import TreeSource, read_trees


def tree_test(
    site_loglik: Table,
    *,
    newick: "TreeSource | None" = None,
    fit: str = "binomial",
    n_resamples: int = 10_000,
    relative_sizes: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = None,
    device: str = "auto",
    client: DaskClient = None,
    extend: CheckpointSource = None,
    save: FilePath | None = None,
    progress: bool | None = None,
) -> TreeResult:
    """Test candidate trees by AU, SI, BP, KH, SH, their weighted forms and ELW.

    Parameters
    ----------
    site_loglik : array or DataFrame, shape (sites, trees)
        Per-site log-likelihoods, as from `read_site_loglik`.
    newick : str, path, or a list or mapping of them, optional
        The trees, in Newick or NEXUS format. With them, each edge is tested too. They are paired
        with the columns by the log-likelihoods in their comments, or else by name, or else in
        order; ``result.pairing`` says which.
    fit : {"binomial", "narrow", "wide"}, default "binomial"
        See `fit_scaling`. The default is CONSEL's.
    n_resamples : int, default 10000
        Replicates per scale.
    relative_sizes : array, optional
        The ratios m/n: 0.5, 0.6, ..., 1.4, or 13 values from 1/9 to 9 for the wide fit. The ratio
        1, which KH, SH and ELW use, is always added.
    rng, workers, device, client, extend, save, progress
        As in `cluster_bootstrap`.

    Returns
    -------
    TreeResult

    Raises
    ------
    InputError
        If an option is invalid, the table does not hold log-likelihoods of at least 2 trees at 5
        sites, ``newick`` contradicts the columns, or ``extend`` does not match this run.

    References
    ----------
    Shimodaira (2002), Systematic Biology 51, 492-508.
    Shimodaira and Hasegawa (2001), Bioinformatics 17, 1246-1247.

    Examples
    --------
    >>> import statscope_data
    >>> result = tree_test(statscope_data.load("mammals"), rng=1)
    >>> result.report().index[0]
    'Tree57'
    """
    results = stream_tree_test(
        site_loglik,
        newick=newick,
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


def stream_tree_test(
    site_loglik: Table,
    *,
    newick: "TreeSource | None" = None,
    fit: str = "binomial",
    n_resamples: int = 10_000,
    relative_sizes: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = None,
    device: str = "auto",
    client: DaskClient = None,
    extend: CheckpointSource = None,
    save: FilePath | None = None,
) -> Iterator[TreeResult]:
    """Yield partial results of `tree_test`, which documents the parameters and errors.

    Yields
    ------
    TreeResult
        The result of the replicates so far. The last is complete.

    Examples
    --------
    >>> import statscope_data
    >>> *_, last = stream_tree_test(statscope_data.load("mammals"), n_resamples=100, rng=1)
    >>> last.progress
    1.0
    """
    run = MultiscaleRun(fit, n_resamples, rng, extend, save, client)
    device = choose_device(device, client)
    sites = pool_sites(site_loglik)
    n_sites = len(sites.pattern_of_site)
    topologies = None
    if newick is not None:
        topologies = build_topologies(find_pairing(read_trees(newick), sites.names, sites.totals))
    rell = Rell(sites, topologies)
    sizes = np.union1d(choose_resample_sizes(n_sites, relative_sizes, fit), n_sites)
    hashes = {
        "data": sites.fingerprint,
        "trees": hash_arrays(rell.has_edge, rell.group.astype(int)),
    }

    def hash_data(convert: Converter) -> str:
        return pool_sites(convert(as_matrix(site_loglik).values)).fingerprint

    counter, gpu = RellCounter(rell, run.seed), None
    if device in GPU_DEVICES:
        gpu_counter = GpuRellCounter(rell, run.seed)
        gpu = GpuTask(gpu_counter.count_hits, gpu_counter.batch_size, device == "hybrid")
    yield from run.stream_results(
        counter.count_hits,
        partial(TreeResult, rell),
        RunInput(Problem("trees", {}, hashes), n_sites, sizes, rell.n_counts, hash_data),
        batch_size=counter.batch_size,
        workers=workers,
        device=device,
        gpu=gpu,
    )
