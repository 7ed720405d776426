"""`graphical_model`, and the path on which it chooses a strength."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array

from statscope.checks import FloatArray, Table, check_choice, check_number
from statscope.compute.progress import run_to_completion, throttle_results
from statscope.errors import InputError
from statscope.networks.graphical.fit import (
    MIN_STRENGTH,
    GraphFitError,
    PenaltyConfig,
    compute_deviance,
    fit_penalized,
    refit_unpenalized,
)
from statscope.networks.graphical.result import GraphicalModel, GraphicalPath
from statscope.networks.graphical.sample import Sample, as_sample

# The default strengths, as shares of the largest correlation: thirty to a factor of ten.
STRENGTH_RATIOS = np.geomspace(1, 1e-3, 91)


def graphical_model(
    X: Table | Sample,
    *,
    strength: float | Literal["ebic"] = "ebic",
    hub_preference: float = 0.5,
    hub_scale: float = 1.0,
    n_passes: int = 3,
    ebic_gamma: float = 0.5,
    tolerance: float = 1e-8,
    progress: bool | None = None,
) -> GraphicalModel:
    """Find which variables depend on each other directly, given all the others.

    Parameters
    ----------
    X : table of shape (rows, variables)
        Roughly normal data. There may be more variables than rows.
    strength : float or "ebic"
        The penalty λ, on the scale of a correlation: larger leaves fewer edges. By default it is
        chosen by refitted EBIC, as in `graphical_path`.
    hub_preference : float
        From 0, the graphical lasso, to 1, a log penalty on each variable's soft degree.
    hub_scale : float
        The soft degree at which the log penalty halves the penalty on an edge.
    n_passes : int
        The total number of fits: the graphical lasso, then reweighted ones.
    ebic_gamma : float
        The weight of EBIC's term in the number of variables. 0 gives BIC.
    tolerance : float
        The largest change in a covariance, over its column's residual variance, at which to stop.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal.

    Returns
    -------
    GraphicalModel

    Raises
    ------
    InputError
        If X has missing, text, constant or collinear columns, or an option is invalid.
    ConvergenceError
        If the estimate does not exist at a given strength.

    Examples
    --------
    >>> import statscope
    >>> data = statscope.simulate_graph("chain", n_variables=5, n_rows=2000, rng=1)
    >>> statscope.graphical_model(data.X).compare(data.edges).f1
    1.0
    """
    method = PenaltyConfig(hub_preference, hub_scale, n_passes, tolerance)
    if isinstance(strength, str):
        check_choice(strength, "strength, if not a number,", ["ebic"])
        return graphical_path(X, ebic_gamma=ebic_gamma, progress=progress, **vars(method)).best
    strength, sample = _check_strength(strength), as_sample(X)
    return _build_model(sample, fit_penalized(sample, strength, method), strength, method)


def graphical_path(
    X: Table | Sample,
    *,
    strengths: ArrayLike | None = None,
    hub_preference: float = 0.5,
    hub_scale: float = 1.0,
    n_passes: int = 3,
    ebic_gamma: float = 0.5,
    tolerance: float = 1e-08,
    progress: bool | None = None,
) -> GraphicalPath:
    """Fit a graph at each strength, and score each by EBIC.

    Parameters
    ----------
    X : table of shape (rows, variables)
    strengths : array_like, optional
        All of these are fitted. By default they decrease from the largest correlation, until the
        graph has twice the edges of the best so far, plus one per variable.
    hub_preference, hub_scale, n_passes, ebic_gamma, tolerance, progress
        As in `graphical_model`.

    Returns
    -------
    GraphicalPath

    Raises
    ------
    InputError
        If X has missing, text, constant or collinear columns, or an option is invalid.
    ConvergenceError
        If the estimate does not exist at a given strength.

    Examples
    --------
    >>> import statscope
    >>> data = statscope.simulate_graph("chain", n_variables=5, n_rows=2000, rng=1)
    >>> statscope.graphical_path(data.X).best.n_edges
    4
    """
    results = stream_graphical_path(
        X,
        strengths=strengths,
        hub_preference=hub_preference,
        hub_scale=hub_scale,
        n_passes=n_passes,
        ebic_gamma=ebic_gamma,
        tolerance=tolerance,
    )
    return run_to_completion(results, progress, "Graphical path")


def stream_graphical_path(
    X: Table | Sample,
    *,
    strengths: ArrayLike | None = None,
    hub_preference: float = 0.5,
    hub_scale: float = 1.0,
    n_passes: int = 3,
    ebic_gamma: float = 0.5,
    tolerance: float = 1e-8,
) -> Iterator[GraphicalPath]:
    """Yield the partial results of `graphical_path`, which documents the parameters.

    Yields
    ------
    GraphicalPath
        The strengths fitted so far. The last has a ``progress`` of 1.
    """
    method = PenaltyConfig(hub_preference, hub_scale, n_passes, tolerance)
    gamma, sample = check_number(ebic_gamma, "ebic_gamma", 0, 10), as_sample(X)
    if strengths is None:
        grid = _make_default_strengths(sample)
    elif not len(
        grid := np.unique([_check_strength(value) for value in np.ravel(strengths).tolist()])
    ):
        raise InputError("strengths is empty. Give at least one, or leave it out.")
    steps = _iterate_path(sample, grid[::-1], method, gamma, stop_early=strengths is None)
    return throttle_results(steps, lambda path: path.progress == 1)


def _make_default_strengths(sample: Sample) -> FloatArray:
    """`STRENGTH_RATIOS`, and more where one step would pass too many correlations.

    Spectra do that: thousands of their correlations lie within the first step.
    """
    p = len(sample.names)
    sizes = np.sort(np.abs(sample.correlation[np.tri(p, k=-1, dtype=bool)]))[::-1]
    grid = sizes[0] * STRENGTH_RATIOS
    counts = (p * 2 ** np.arange(-1, np.log2(p), 1 / 2)).astype(int)
    thresholds = sizes[counts[counts < len(sizes)]]
    steps = np.searchsorted(-grid, -thresholds)
    is_dense_step = np.bincount(steps)[steps] > 2
    return np.unique(np.maximum(np.append(grid, thresholds[is_dense_step]), MIN_STRENGTH))


def _iterate_path(
    sample: Sample, strengths: FloatArray, method: PenaltyConfig, gamma: float, *, stop_early: bool
) -> Iterator[GraphicalPath]:
    p = len(sample.names)
    edge_cost = np.log(sample.n_rows) + 4 * gamma * np.log(p)
    models: list[GraphicalModel] = []
    scores: list[tuple[float, float]] = []
    deviances: dict[bytes, float] = {}  # by graph, so that equal graphs tie exactly
    failure_reason, max_edge_count, is_ebic_rising = "", 0, False

    def path(progress: float, *notes: str) -> GraphicalPath:
        ebic, plain_ebic = np.array(scores).T
        return GraphicalPath(tuple(models), ebic, plain_ebic, (*sample.notes, *notes), progress)

    for strength in strengths:
        try:
            precision = fit_penalized(sample, strength, method)
        except GraphFitError as error:
            if not stop_early:
                raise
            failure_reason = error.args[0]
            break
        model = _build_model(sample, precision, strength, method)
        if (
            is_ebic_rising and model.n_edges >= max_edge_count
        ):  # its refit would cost the most, and in vain
            break
        graph, complexity = np.packbits(precision != 0).tobytes(), edge_cost * model.n_edges
        try:
            if graph not in deviances:
                deviances[graph] = compute_deviance(
                    sample, refit_unpenalized(sample, precision != 0)
                )
        except GraphFitError as error:
            deviances[graph], failure_reason = np.inf, failure_reason or error.args[0]
        models.append(model)
        scores.append(
            (deviances[graph] + complexity, compute_deviance(sample, precision) + complexity)
        )
        if not stop_early:
            yield path(len(models) / (len(strengths) + 1))
            continue
        max_edge_count = min(2 * path(0).best.n_edges + p, p * (p - 1) // 2)
        is_ebic_rising = scores[-1][0] > min(scores)[0]
        if failure_reason or model.n_edges >= max_edge_count:
            break
        yield path(len(models) / (len(strengths) + 1))
    yield path(1.0, *_iterate_path_notes(path(1.0), failure_reason))


def _iterate_path_notes(path: GraphicalPath, failure_reason: str) -> Iterator[str]:
    scored = np.flatnonzero(np.isfinite(path.ebic))
    if not len(scored):
        raise InputError(f"No graph on the path can be refitted. {failure_reason} Try larger ones.")
    p = len(path.best.names)
    at_end = path.ebic[scored[-1]] == path.ebic.min() and path.best.n_edges < p * (p - 1) // 2
    if failure_reason:
        yield f"EBIC could not score some denser graphs. {failure_reason}"
    if at_end:
        yield "EBIC is least at the end of the path, so a denser graph may be better still."


def _check_strength(strength: Any) -> float:
    return check_number(strength, "strength", MIN_STRENGTH)


def _build_model(
    sample: Sample, precision: FloatArray, strength: float, method: PenaltyConfig
) -> GraphicalModel:
    entries = np.flatnonzero(precision != 0)
    sparse = coo_array(
        (precision.ravel()[entries], np.divmod(entries, len(precision))), precision.shape
    )
    return GraphicalModel(
        sparse,
        sample.names,
        sample.n_rows,
        float(strength),
        method.hub_preference,
        sample,
        sample.notes,
    )
