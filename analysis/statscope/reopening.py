"""Rebuilding a result from a saved run and its input."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

import statscope
from statscope.bootstrap.checkpoint import FilePath, load_run
from statscope.checks import check_choice
from statscope.compute.batches import DaskClient
from statscope.compute.rng import Rng
from statscope.errors import InputError

if TYPE_CHECKING:
    from statscope.io.newick_trees import TreeSource

# By name, so that only the one in use is imported.
FUNCTIONS = {
    "clusters": "cluster_bootstrap",
    "trees": "tree_test",
    "hypotheses": "multiscale_bootstrap",
    "causal": "causal_bootstrap",
}


def reopen(
    path: FilePath,
    /,
    *data: Any,
    n_resamples: int | None = None,
    fit: str | None = None,
    newick: "TreeSource | None" = None,
    groups: ArrayLike | None = None,
    distance: str | Callable[..., ArrayLike] | None = None,
    linkage: str | None = None,
    missing: str | None = None,
    power: float | None = None,
    block_length: int | None = None,
    relative_sizes: ArrayLike | None = None,
    rng: Rng = None,
    workers: int | None = None,
    device: str | None = None,
    client: DaskClient = None,
    save: FilePath | None = None,
    progress: bool | None = None,
) -> Any:
    """Return the result of a saved run, extended if ``n_resamples`` exceeds the saved count.

    An option left as None takes its saved value, or else the default of the saved function.

    Parameters
    ----------
    path : path
        The saved run, which holds the settings, the seed and the counts.
    *data
        The run's original input: its table, or for `multiscale_bootstrap` its data and hypothesis.
    n_resamples : int, optional
        The total number of replicates per scale.
    fit : {"narrow", "binomial", "wide"}, optional
        Refit the counts with this scaling model.
    newick, groups, distance : optional
        The run's trees, groups or distance function, which the file does not hold.
    linkage, missing, power, block_length, relative_sizes, rng : optional
        If given, these must equal the saved values.
    workers, device, client, save, progress : optional
        As in `cluster_bootstrap`.

    Returns
    -------
    ClusterResult, TreeResult, HypothesisResult or CausalResult

    Raises
    ------
    InputError
        If the file is not a saved run, or the input or an option differs from the saved one.

    Examples
    --------
    >>> import tempfile, statscope_data
    >>> scores = statscope_data.load("mammals")
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     _ = statscope.tree_test(scores, n_resamples=10, save=f"{directory}/run.json")
    ...     reopen(f"{directory}/run.json", scores, n_resamples=20).n_resamples
    20
    """
    run = load_run(path)
    name = FUNCTIONS[check_choice(run.problem.analysis, "The saved analysis", FUNCTIONS)]
    if len(data) != (2 if name == "multiscale_bootstrap" else 1):
        arguments = "data, hypothesis" if name == "multiscale_bootstrap" else "data"
        raise InputError(
            f"{path} holds the counts of {name}, but not its input. Call reopen(path, "
            f"{arguments}) with the input of that run, or load_run(path) for the counts alone."
        )
    options = {
        "n_resamples": n_resamples, "fit": fit, "newick": newick, "groups": groups,
        "distance": distance, "linkage": linkage, "missing": missing, "power": power,
        "block_length": block_length, "relative_sizes": relative_sizes, "rng": rng,
        "workers": workers, "device": device, "client": client, "save": save, "progress": progress,
    }  # fmt: skip
    overrides = {key: value for key, value in options.items() if value is not None}
    return getattr(statscope, name)(*data, **run.options | overrides)
