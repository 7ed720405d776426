"""The Ma-Zhu estimator on a user's table: choosing g, the anchors and the starts."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.linalg import qr

from statscope.checks import (
    FloatArray,
    IntArray,
    LabelledMatrix,
    Table,
    as_matrix,
    check_choice,
    check_integer,
    check_number,
    require_paired,
    require_variation,
)
from statscope.errors import ConvergenceError, InputError
from statscope.preprocessing.whitening import TableWhitening, whiten_table
from statscope.reduction.equation import roots
from statscope.reduction.equation.influence import ESTIMATOR_INFLUENCES
from statscope.reduction.equation.result import MaZhuResult
from statscope.reduction.equation.smoothing_kernels import compute_kernel_smooth
from statscope.reduction.moments.matrices import Spectrum
from statscope.reduction.moments.result import SirResult
from statscope.reduction.moments.sir import fit_moments
from statscope.reduction.response import Response, as_response
from statscope.results import format_truncated_list

BANDWIDTH_BOUNDS = (0.1, 10)
CENTRINGS = ("double", "single")
RANK_SMOOTHING_ERROR_RATIO = 0.7
MAX_VARIABLES = {1: 200, 2: 40}  # by the number of directions
MAX_CELLS = 50_000_000  # rows times coefficients


def ma_zhu(
    X: Table,
    y: Table,
    *,
    n_directions: int = 1,
    conditional_mean: str = "kernel",
    bandwidth: float = 1.0,
    centring: str = "double",
    g: Table | None = None,
    anchors: Sequence[Hashable] | None = None,
    start: Table | None = None,
    mean: Table | None = None,
    covariance: Table | None = None,
) -> MaZhuResult:
    """Estimate one or two directions β, with standard errors, from Σ g(y) ⊗ {X − E(X | Xβ)} = 0.

    Parameters
    ----------
    X : table of shape (n, p)
        Numeric predictors.
    y : column of length n
        Numbers, or classes.
    n_directions : {1, 2}, default 1
        The number of directions, d.
    conditional_mean : {"kernel", "plug-in", "known"}, default "kernel"
        The source of E(X | Xβ): a Nadaraya-Watson smooth, a least-squares line, or the line that
        the true ``mean`` and ``covariance`` imply. Only the kernel does not need the linearity
        condition, and it has the least asymptotic variance.
    bandwidth : float, default 1
        The kernel's bandwidth is this times sd(t) n^(−1/3), or n^(−1/5) for two directions.
    centring : {"double", "single"}, default "double"
        Double centring also subtracts the smooth of g, which removes most of the smoothing bias.
    g : table of shape (n, d), optional
        Functions of y, used as given. The default is a smooth of SIR's scores on y.
    anchors : list of d column names, optional
        The variables whose coefficients are the identity; they must affect y. By default, those
        with the best conditioned loadings.
    start : table of shape (p, d), optional
        The kernel's initial β. By default it tries SIR (or the plug-in root, if ``g`` is given),
        directional regression and SAVE, in order of least-squares fit.
    mean, covariance : tables of shape (p,) and (p, p), optional
        The true moments of X, required by ``conditional_mean="known"`` alone.

    Returns
    -------
    MaZhuResult

    Raises
    ------
    InputError
        If the input is invalid, or y shows no trend in any direction.
    ConvergenceError
        If Newton's method finds no root of the kernel equation.

    References
    ----------
    Ma and Zhu (2012), A semiparametric approach to dimension reduction, JASA 107, 168-179.
    Ma and Zhu (2013), Efficiency loss and the linearity condition in dimension reduction,
    Biometrika 100, 371-383.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.simulate_index(rng=1)
    >>> statscope.subspace_distance(statscope.ma_zhu(X, y).coef, truth) < 0.2
    True
    """
    check_choice(conditional_mean, "conditional_mean", ESTIMATOR_INFLUENCES)
    double = check_choice(centring, "centring", CENTRINGS) == "double"
    bandwidth = check_number(bandwidth, "bandwidth", *BANDWIDTH_BOUNDS)
    d = check_integer(n_directions, "n_directions", 1, 2)
    if any((given is None) == (conditional_mean == "known") for given in (mean, covariance)):
        raise InputError(
            'conditional_mean="known" takes both the true mean and the true covariance of X, '
            "and the other estimators take neither."
        )
    table = as_matrix(X, min_rows=10, min_columns=d + 1)
    response, whitening = as_response(y, table), _whiten_within_limits(table, d)
    if g is None:
        sir_fit = fit_moments(table, response, whitening, n_directions=d)
        g_values, initial, spectrum = _smooth_scores(sir_fit), sir_fit.directions, sir_fit.spectrum
    else:
        g_values = _check_g(g, table, d)
        initial, spectrum = _regress_g(table, whitening, g_values)
    notes = [*whitening.notes, *_check_signal(spectrum, response, d)]
    if start is not None:
        initial = _check_shape(start, "start", (len(table.columns), d))
    order = _order_anchors_first(table, whitening, initial, anchors)
    sd = whitening.sd[order]
    standardised = (table.values[:, order] - whitening.mean[order]) / sd

    if conditional_mean == "known":
        centre, true_covariance = _check_moments(mean, covariance, len(table.columns))
        centred = (table.values[:, order] - centre[order]) / sd
        root = roots.solve_known(
            centred, g_values, true_covariance[np.ix_(order, order)] / sd / sd[:, None]
        )
    elif conditional_mean == "plug-in":
        root = roots.solve_plug_in(standardised, g_values)
    else:
        others = _find_other_starts(table, response, whitening, d) if start is None else []
        starts = [beta[order] * sd[:, None] for beta in (initial, *others)]
        root = _solve_kernel(standardised, g_values, starts, bandwidth, double)
        _require_overlap(root, g_values, response)

    units = sd[:d] / sd[d:, None]
    root = root._replace(
        free=root.free * units, sensitivity=root.sensitivity * units.T.reshape(-1, 1)
    )
    sandwich = root.adjust_for_leverage().compute_covariance()
    coef, se = np.zeros((2, len(table.columns), d))
    coef[order[:d]], coef[order[d:]] = np.eye(d), root.free
    se[order[d:]] = np.sqrt(sandwich.diagonal()).reshape(d, -1).T
    return MaZhuResult(
        conditional_mean=conditional_mean,
        coef=coef,
        se=se,
        covariance=sandwich,
        index=table.values @ coef - whitening.mean @ coef,
        g=g_values,
        sd=whitening.sd,
        variables=table.columns,
        order=order,
        root=root,
        width=roots.compute_kernel_width(bandwidth, len(g_values), d),
        notes=tuple(notes),
    )


def _whiten_within_limits(table: LabelledMatrix, d: int) -> TableWhitening:
    n, p = table.values.shape
    max_variables = min(MAX_VARIABLES[d], MAX_CELLS // (n * d))
    if p > max_variables:
        raise InputError(
            f"With {n:,} rows and {d} direction{'s' * (d > 1)}, the estimating equation takes up "
            f"to {max_variables} variables, not {p:,}. Use fewer, or use SIR alone."
        )
    whitening = whiten_table(table)
    if len(whitening.used) <= d:
        raise InputError(
            f"{d} directions among {len(whitening.used)} independent variables leave nothing to "
            f"estimate. Add variables. {' '.join(whitening.notes)}"
        )
    return whitening


def _smooth_scores(sir_fit: SirResult) -> FloatArray:
    """E(scores | y), smoothed on y or on its ranks, which fit better when y is very skewed."""
    scores, y = sir_fit.leading_scores[:, : sir_fit.n_directions], sir_fit.response.values
    if sir_fit.slices is not None and np.array_equal(sir_fit.slices.lowest, sir_fit.slices.highest):
        return sir_fit.slices.compute_means(scores)[sir_fit.slices.of_row]
    _, tie, counts = np.unique(y, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts / 2)[tie]
    columns, width = np.ascontiguousarray(scores.T), 1.06 * len(y) ** -0.2
    on_y, on_ranks = (
        compute_kernel_smooth(x[None], columns, width).T for x in (y / np.abs(y).max(), ranks)
    )
    skewed = np.sum((scores - on_ranks) ** 2) < RANK_SMOOTHING_ERROR_RATIO * np.sum(
        (scores - on_y) ** 2
    )
    return on_ranks if skewed else on_y


def _check_g(g: Table, predictors: LabelledMatrix, d: int) -> FloatArray:
    require_paired(g, "g", predictors)
    table = as_matrix(g)
    require_variation(table)
    if len(table.columns) != d or len(whiten_table(table).used) < d:
        raise InputError(f"g needs {d} independent columns, one per direction.")
    return table.values.copy()


def _regress_g(
    table: LabelledMatrix, whitening: TableWhitening, g: FloatArray
) -> tuple[FloatArray, Spectrum]:
    """The slopes of g on X, and the test of their rank by canonical correlations."""
    n, d = g.shape
    basis = np.linalg.svd(g - g.mean(axis=0), full_matrices=False).U
    slopes = whitening.apply(table.values).T @ basis / np.sqrt(n)
    squares, vectors = np.linalg.eigh(slopes.T @ slopes)
    remaining = np.arange(d, 0, -1)
    df = (len(slopes) - d + remaining) * remaining
    return whitening.matrix @ slopes, Spectrum(
        squares[::-1], vectors, n * squares.cumsum()[::-1], df
    )


def _check_signal(spectrum: Spectrum, response: Response, d: int) -> list[str]:
    p_values = spectrum.p_values
    if p_values[0] >= 0.05:
        raise InputError(
            f"No direction shows a trend in '{response.name}' (p = {p_values[0]:.2f}), so the "
            "estimating equation identifies nothing. If the link may be symmetric, use SAVE."
        )
    if p_values[d - 1] >= 0.05:
        return [
            f"There is little evidence of a second direction (p = {p_values[1]:.2f}). "
            "If there is none, the standard errors do not hold."
        ]
    return []


def _check_shape(values: Table, name: str, shape: tuple[int, int]) -> FloatArray:
    matrix = as_matrix(values).values
    if matrix.shape != shape:
        raise InputError(f"{name} must have shape {shape}, a row per variable, not {matrix.shape}.")
    return matrix


def _check_moments(mean: Table, covariance: Table, p: int) -> tuple[FloatArray, FloatArray]:
    true_covariance = _check_shape(covariance, "covariance", (p, p))
    if (
        not np.allclose(true_covariance, true_covariance.T)
        or np.linalg.eigvalsh(true_covariance)[0] <= 0
    ):
        raise InputError("covariance must be symmetric and positive definite.")
    return _check_shape(mean, "mean", (p, 1))[:, 0], true_covariance


def _order_anchors_first(
    table: LabelledMatrix,
    whitening: TableWhitening,
    initial: FloatArray,
    anchors: Sequence[Hashable] | None,
) -> IntArray:
    """The positions of the columns in use, led by the anchors."""
    used, d = whitening.used, initial.shape[1]
    loadings = initial[used] * whitening.sd[used, None]
    if anchors is None:
        # Pivoting picks the rows that make the best conditioned block.
        anchor_indices = np.sort(qr(loadings.T, mode="r", pivoting=True, check_finite=False)[1][:d])
    else:
        names = table.columns[used]
        anchor_indices = names.get_indexer(
            [anchors] if isinstance(anchors, str | int) else list(anchors)
        )
        if len(anchor_indices) != d or len(set(anchor_indices) - {-1}) != d:
            raise InputError(
                f"anchors must name {d} of the columns {format_truncated_list(names)}, "
                f"not {anchors}."
            )
    if np.linalg.det(loadings[anchor_indices]) == 0:
        raise InputError(
            f"The starting directions do not involve "
            f"{format_truncated_list(table.columns[used[anchor_indices]])} "
            "independently. Choose other anchors, or another start."
        )
    return np.concatenate([used[anchor_indices], np.delete(used, anchor_indices)])


def _find_other_starts(
    table: LabelledMatrix, response: Response, whitening: TableWhitening, d: int
) -> list[FloatArray]:
    return [
        fit_moments(table, response, whitening, method=method, n_directions=d).directions
        for method in ("directional", "save")
    ]


def _solve_kernel(
    X: FloatArray, g: FloatArray, starts: list[FloatArray], bandwidth: float, double: bool
) -> roots.Root:
    d = g.shape[1]
    free = [beta[d:] @ np.linalg.pinv(beta[:d]) for beta in starts]
    if root := roots.solve_kernel(X, g, free, bandwidth, double=double):
        return root
    raise ConvergenceError(
        f"The estimating equation did not converge with bandwidth {bandwidth:g}. Try another "
        "bandwidth or start, or fewer directions. Classes that do not overlap give it no root: "
        "use SIR or the plug-in for them."
    )


def _require_overlap(root: roots.Root, g: FloatArray, response: Response) -> None:
    """Refuse a perfect prediction of g: β is then not identified, and the sandwich is invalid."""
    squares = (root.g_part / g.std(axis=0)) ** 2
    # Kish's effective count. The floor keeps rounding errors from counting as rows.
    rows = (squares.sum(axis=0) ** 2 / (squares**2).sum(axis=0).clip(1e-12)).min()
    if rows < len(root.free):
        raise InputError(
            f"The directions predict '{response.name}' almost perfectly. About {rows:.0f} rows "
            f"have a nonzero residual, too few for the kernel equation's {root.free.size} "
            "coefficients. Use SIR, or the plug-in."
        )
