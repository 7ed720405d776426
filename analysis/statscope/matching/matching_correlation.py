"""Matching correlation analysis: the fit and the selection of its dimension."""

import numpy as np

from statscope.checks import FloatArray, check_integer, check_number
from statscope.compute.blas import limit_blas_threads
from statscope.matching.inputs import Domains, LinkList, Links
from statscope.matching.problem import MAX_COLUMNS, Moments, Problem
from statscope.matching.result import MatchingResult

ROBUST_PASSES = 10
GAP_REGULARIZATION = 0.1  # with a smaller value, overfitted components hide the eigengap


@limit_blas_threads()
def matching_correlation(
    domains: Domains,
    links: LinkList,
    *,
    regularization: float = 0.1,
    n_components: int | None = None,
    robustness: float = 0.0,
    standardize: bool = True,
) -> MatchingResult:
    """Map several domains linearly into one common space, in which linked items are close.

    Parameters
    ----------
    domains : list or dict of tables of shape (n_items, n_columns)
        One numeric table per domain, with a row per item. At most 4,000 columns in total.
    links : table of shape (n_links, 4) or (n_links, 5)
        Rows of domain, row, domain, row and weight (1 if omitted). A domain is a key or an
        index of ``domains``. A row is a label, or an index if the labels are strings.
    regularization : float, default 0.1
        The ridge penalty γ, relative to each domain's mean variance. With 0, two domains and
        one-to-one links, the method is canonical correlation analysis.
    n_components : int, optional
        The dimension of the space. By default, the number of correlations before the largest
        eigengap of the fit with γ = 0.1.
    robustness : float, default 0.0
        If positive, refit ten times, downweighting links between distant items. 1 is typical.
    standardize : bool, default True
        Scale the columns first, so that the ridge penalty does not depend on their units.

    Returns
    -------
    MatchingResult
        The correlations and the maps, with methods for embedding and retrieval.

    Raises
    ------
    InputError
        If a domain or link is invalid, or the links do not determine ``n_components`` components.

    Examples
    --------
    >>> from statscope import simulate_matching
    >>> data = simulate_matching(rng=1)
    >>> matching_correlation(data.domains, data.links).embeddings["A"].shape
    (125, 2)
    """
    regularization = check_number(regularization, "regularization", 0, 1e6)
    robustness = check_number(robustness, "robustness", 0, 10)
    problem = Problem.from_inputs(domains, links, standardize)
    weight = problem.links.weight
    moments = problem.compute_moments(weight)
    solution = problem.solve(moments, regularization)
    known_correlations = solution.correlations if regularization == GAP_REGULARIZATION else None
    count = select_component_count(n_components, problem, moments, known_correlations)
    maps = solution.compute_maps(count)
    trust = np.ones(len(weight))
    for _ in range(ROBUST_PASSES if robustness else 0):
        coordinates = problem.compute_coordinates(maps) * np.sqrt(2 * weight @ trust)
        trust = np.exp(
            -robustness * 2 / count * _compute_squared_lengths(problem.links, coordinates)
        )
        moments = problem.compute_moments(weight * trust)
        solution = problem.solve(moments, regularization)
        maps = solution.compute_maps(count)
    coordinates = problem.compute_coordinates(maps)
    # Signs are arbitrary; a fixed reference vector keeps them stable as the settings change.
    signs = np.where(np.cos(np.arange(len(coordinates))) @ coordinates < 0, -1, 1)
    return MatchingResult(
        correlations=solution.correlations,
        regularization=regularization,
        robustness=robustness,
        fitting_error=moments.compute_error(maps),
        _problem=problem,
        _maps=maps * signs,
        _trust=trust,
        _is_list_input=isinstance(domains, list | tuple),
    )


def select_component_count(
    n_components: int | None,
    problem: Problem,
    moments: Moments,
    correlations: FloatArray | None = None,
) -> int:
    """Return ``n_components``, or the count of correlations before the largest eigengap.

    The last gap is to 0. The count is at most half the number of links or items: with more columns
    than items the last gap only marks the rank, which no cross-validation split can reach.
    """
    if n_components is not None:
        return check_integer(n_components, "n_components", 1, MAX_COLUMNS)
    if correlations is None:
        correlations = problem.solve(moments, GAP_REGULARIZATION).correlations
    limit = min(len(problem.links.weight), max(map(len, problem.designs))) // 2
    differences = np.diff(correlations, append=0)[:limit]
    return int(np.argmin(differences)) + 1 if len(differences) else 1


def _compute_squared_lengths(links: Links, coordinates: FloatArray) -> FloatArray:
    lengths = np.zeros(len(links.first))
    for component in np.ascontiguousarray(coordinates.T):
        lengths += (component[links.first] - component[links.second]) ** 2
    return lengths
