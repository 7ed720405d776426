"""Cross-validation by resampling the matching weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, check_choice, check_integer, check_number
from statscope.compute.batches import DaskClient, run_batches
from statscope.compute.blas import limit_blas_threads
from statscope.compute.progress import accumulate_results, run_to_completion
from statscope.compute.rng import Rng, to_seed
from statscope.errors import InputError
from statscope.matching.inputs import Domains, LinkList, read_links
from statscope.matching.matching_correlation import select_component_count
from statscope.matching.problem import InsufficientLinksError, Moments, Problem
from statscope.results import PrintableResult

RESAMPLINGS = ("link", "node")
REGULARIZATIONS = (0.001, 0.01, 0.1, 1.0)
MIN_STREAMED_SPLITS = 5


@dataclass(frozen=True, repr=False, eq=False)
class MatchingValidation(PrintableResult):
    """Matching errors by regularization, from `matching_validation`.

    Attributes
    ----------
    table : DataFrame
        By regularization: the errors ``fitting``, ``cv`` and, with ``true_links``, ``true``.
        ``se_cv`` is the Monte Carlo standard error of ``cv``, which decreases with more splits.
    resampling : str
        "link" or "node".
    n_components : int
        The dimension of every fit.
    n_resamples : int
        The number of completed splits.
    seed : int
        The seed that reproduces the splits.
    progress : float
        The completed fraction of the requested splits.
    notes : tuple of str
        A warning if splits were skipped.

    Examples
    --------
    >>> from statscope import simulate_matching
    >>> data = simulate_matching(rng=1)
    >>> matching_validation(data.domains, data.links, n_resamples=2, rng=1).table.columns.tolist()
    ['fitting', 'cv', 'se_cv']
    """

    table: pd.DataFrame
    resampling: str
    n_components: int
    n_resamples: int
    seed: int
    progress: float
    notes: tuple[str, ...]

    @property
    def regularization(self) -> float:
        """The value with the least cross-validated error."""
        return float(self.table["cv"].idxmin())

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"{self.n_resamples} splits by {self.resampling}, with {self.n_components} "
            f"components, prefer regularization {self.regularization:g} (seed {self.seed})",
            *self.notes,
        ], self.table


def stream_matching_validation(
    domains: Domains,
    links: LinkList,
    *,
    regularizations: Sequence[float] = REGULARIZATIONS,
    n_components: int | None = None,
    resampling: str = "link",
    held_out: float = 0.1,
    n_resamples: int = 30,
    true_links: LinkList | None = None,
    standardize: bool = True,
    rng: Rng = None,
    workers: int | None = None,
    client: DaskClient = None,
) -> Iterator[MatchingValidation]:
    """Yield partial results of `matching_validation` as splits complete.

    Parameters
    ----------
    domains, links, regularizations, n_components, resampling, held_out, n_resamples
        See `matching_validation`.
    true_links, standardize, rng, workers, client
        See `matching_validation`.

    Yields
    ------
    MatchingValidation
        The errors over the splits completed so far.

    Raises
    ------
    InputError
        As in `matching_validation`.

    Examples
    --------
    >>> from statscope import simulate_matching
    >>> data = simulate_matching(rng=1)
    >>> *_, last = stream_matching_validation(data.domains, data.links, n_resamples=2, rng=1)
    >>> last.progress
    1.0
    """
    check_choice(resampling, "resampling", RESAMPLINGS)
    held_out = check_number(held_out, "held_out", 0.01, 0.9)
    n_resamples, seed = check_integer(n_resamples, "n_resamples", 2, 10**5), to_seed(rng)
    grid = sorted({check_number(value, "regularizations", 0, 1e6) for value in regularizations})
    if not grid:
        raise InputError("regularizations is empty. Give the values to compare.")
    problem = Problem.from_inputs(domains, links, standardize)
    with limit_blas_threads():
        full_moments = problem.compute_moments(problem.links.weight)
        count = select_component_count(n_components, problem, full_moments)
        fits = [problem.solve(full_moments, value).compute_maps(count) for value in grid]
        fixed_errors = {"fitting": [full_moments.compute_error(maps) for maps in fits]}
        if true_links is not None:
            truth = read_links(true_links, problem.domains)
            fixed_errors["true"] = list(
                map(problem.compute_moments(truth.weight, truth).compute_error, fits)
            )
    score_split = partial(
        _compute_split_errors, problem, full_moments, grid, count, resampling, held_out, seed
    )

    def build_result(outputs: list[FloatArray | None]) -> MatchingValidation | None:
        scores, split_count = [errors for errors in outputs if errors is not None], len(outputs)
        if len(scores) < 2:
            if split_count < n_resamples:
                return None
            raise InputError(
                f"Too few links remain in a split to fit {count} components. Reduce n_components "
                "or held_out, or add links."
            )
        standard_error = np.std(scores, axis=0, ddof=1) / np.sqrt(len(scores))
        columns = fixed_errors | {"cv": np.mean(scores, axis=0), "se_cv": standard_error}
        table = pd.DataFrame(columns, pd.Index(grid, name="regularization"))
        skipped = split_count - len(scores)
        notes = (f"Splits left out, as too few links remained to fit: {skipped}.",) * bool(skipped)
        progress = split_count / n_resamples
        return MatchingValidation(table, resampling, count, split_count, seed, progress, notes)

    outputs = run_batches(score_split, range(n_resamples), workers, client)
    for result in accumulate_results(outputs, n_resamples, build_result, MIN_STREAMED_SPLITS):
        if result is not None:
            yield result


def matching_validation(
    domains: Domains,
    links: LinkList,
    *,
    regularizations: Sequence[float] = REGULARIZATIONS,
    n_components: int | None = None,
    resampling: str = "link",
    held_out: float = 0.1,
    n_resamples: int = 30,
    true_links: LinkList | None = None,
    standardize: bool = True,
    rng: Rng = None,
    workers: int | None = None,
    client: DaskClient = None,
    progress: bool | None = None,
) -> MatchingValidation:
    """Cross-validate the regularization of the non-robust fit by resampling the links.

    Parameters
    ----------
    domains : list or dict of tables of shape (n_items, n_columns)
        One numeric table per domain, with a row per item. At most 4,000 columns in total.
    links : table of shape (n_links, 4) or (n_links, 5)
        Rows of domain, row, domain, row and weight (1 if omitted). A domain is a key or an
        index of ``domains``. A row is a label, or an index if the labels are strings.
    regularizations : sequence of float, default (0.001, 0.01, 0.1, 1.0)
        The ridge penalties to compare.
    n_components : int, optional
        The dimension, shared by all fits because the error grows with it. By default it is
        selected as in `matching_correlation`.
    resampling : {"link", "node"}, default "link"
        Hold out single links, or all links of an item. It should match how links were sampled.
    held_out : float, default 0.1
        The expected share κ of the links that a split holds out.
    n_resamples : int, default 30
        The number of splits.
    true_links : table, optional
        In a simulation, every true link, weighted by its probability of being observed.
    standardize : bool, default True
        Scale the columns first, so that the ridge penalty does not depend on their units.
    rng : int or numpy.random.Generator, optional
        The random seed. By default a new one is drawn.
    workers : int, optional
        The number of threads. By default, all available cores.
    client : dask.distributed.Client, optional
        Run the splits on this cluster.
    progress : bool, optional
        Show a progress bar. By default it is shown only in a terminal.

    Returns
    -------
    MatchingValidation
        The errors at each regularization, and the best value.

    Raises
    ------
    InputError
        If an argument is invalid, or fewer than two splits have enough links to fit.

    Examples
    --------
    >>> from statscope import simulate_matching
    >>> data = simulate_matching(rng=1)
    >>> matching_validation(data.domains, data.links, n_resamples=5, rng=1).n_components
    2
    """
    stream = stream_matching_validation(
        domains,
        links,
        regularizations=regularizations,
        n_components=n_components,
        resampling=resampling,
        held_out=held_out,
        n_resamples=n_resamples,
        true_links=true_links,
        standardize=standardize,
        rng=rng,
        workers=workers,
        client=client,
    )
    return run_to_completion(stream, progress, "Splits")


def _compute_split_errors(
    problem: Problem,
    full_moments: Moments,
    grid: list[float],
    count: int,
    resampling: str,
    share: float,
    seed: int,
    index: int,
) -> FloatArray | None:
    links, rng = problem.links, np.random.default_rng([seed, index])
    if resampling == "link":
        kept = rng.random(len(links.weight)) >= share
    else:
        is_node_kept = rng.random(links.starts[-1]) < np.sqrt(1 - share)
        kept = is_node_kept[links.first] & is_node_kept[links.second]
    training = problem.compute_moments(links.weight * kept)
    test = Moments(full_moments.G - training.G, full_moments.H - training.H)
    try:
        errors = [
            test.compute_error(problem.solve(training, value).compute_maps(count)) for value in grid
        ]
    except InsufficientLinksError:
        return None
    # Rescale both parts to the full link set: fit on W/(1 − κ), and score on W*/κ.
    return np.array(errors) * (1 - share) / share
