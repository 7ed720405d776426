"""Sliced inverse regression and its relatives."""

import numpy as np

from statscope.checks import LabelledMatrix, Table, check_choice, check_integer, check_number
from statscope.errors import InputError
from statscope.preprocessing.design import (
    as_design,
    describe_levels,
)
from statscope.preprocessing.whitening import TableWhitening, whiten_table
from statscope.reduction.moments import matrices
from statscope.reduction.moments.result import METHOD_NAMES, SirResult
from statscope.reduction.moments.slicing import Slices, slice_response
from statscope.reduction.response import Response, as_response
from statscope.reduction.subspaces import normalize_directions

SLICED_METHODS = {
    "sir": matrices.compute_sir_spectrum,
    "save": matrices.compute_save_spectrum,
    "directional": matrices.compute_directional_spectrum,
}
MAX_SLICES = 10_000
MIN_ROWS_PER_VARIABLE = 5  # with fewer, the χ² approximation is inaccurate
MIN_EIGENVALUE = 1e-20


def sir(
    X: Table,
    y: Table,
    *,
    n_slices: int | None = None,
    n_directions: int | None = None,
    method: str = "sir",
    alpha: float = 0.05,
    ridge: float = 0.0,
    n_components: int | None = None,
) -> SirResult:
    """Estimate the linear combinations of X on which y depends, without a model for the link.

    Parameters
    ----------
    X : table of shape (n, p)
        Constant and collinear columns are dropped, and named in the result's ``notes``.
    y : column of length n
        Numbers, or classes: text, booleans or a pandas category.
    n_slices : int, optional
        Ties stay together, so the result may have another number. Classes get a slice each. The
        default is max(8, p + 3), lowered if that leaves a slice under 5 rows (SIR) or 2p rows.
    n_directions : int, optional
        By default as many as the test of dimension finds, and at least one. Without a test, two.
    method : {"sir", "save", "directional", "phd", "phdy"}, default "sir"
        SIR detects trends but not symmetric links. SAVE and pHd detect those, and directional
        regression both. "phd" uses least-squares residuals and "phdy" the response itself.
    alpha : float, default 0.05
        The size of the test of dimension.
    ridge : float, default 0
        Added to the diagonal of the correlation matrix, for tables with few rows.
    n_components : int, optional
        Search only this many principal components of the standardised variables.

    Returns
    -------
    SirResult

    Raises
    ------
    InputError
        If the input is invalid, or the method identifies fewer than ``n_directions``.

    References
    ----------
    Li (1991), Sliced inverse regression for dimension reduction, JASA 86, 316-327.

    Examples
    --------
    >>> import statscope_data
    >>> athletes = statscope_data.load("athletes")
    >>> sir(athletes.drop(columns="LBM"), athletes["LBM"], n_slices=8).dimension
    2
    """
    check_choice(method, "method", METHOD_NAMES)
    ridge = check_number(ridge, "ridge", 0, 1e6)
    table = as_design(X, min_rows=3)
    if n_components is not None:
        n_components = check_integer(n_components, "n_components", 1, len(table.columns))
    response, whitening = as_response(y, table), whiten_table(table, ridge, n_components)
    return fit_moments(
        table,
        response,
        whitening,
        method=method,
        n_slices=n_slices,
        n_directions=n_directions,
        alpha=check_number(alpha, "alpha", 0, 1),
        regularised=bool(ridge or n_components),
    )


def fit_moments(
    table: LabelledMatrix,
    response: Response,
    whitening: TableWhitening,
    *,
    method: str = "sir",
    n_slices: int | None = None,
    n_directions: int | None = None,
    alpha: float = 0.05,
    regularised: bool = False,
) -> SirResult:
    """`sir` on input that is already checked and whitened."""
    X, notes = table.values, [*describe_levels(table), *whitening.notes]
    n, p = len(X), len(whitening.variances)
    if method in SLICED_METHODS:
        slices = _make_slices(response, n_slices, p, method)
        spectrum = SLICED_METHODS[method](X, whitening, slices)
    else:
        slices = None
        spectrum = matrices.compute_phd_spectrum(X, whitening, response, residuals=method == "phd")
    if regularised:
        spectrum = matrices.Spectrum(spectrum.eigenvalues, spectrum.eigenvectors)
        notes.append("With a ridge or principal components there is no test of dimension.")
    elif n < MIN_ROWS_PER_VARIABLE * p:
        notes.append(
            f"{n:,} rows are few for {p:,} variables: the directions overfit and the test is "
            "unreliable. A ridge or principal components would steady them."
        )
    if method == "save" and slices is not None and slices.sizes.min() <= p:
        notes.append(
            f"The smallest slice has {slices.sizes.min()} rows, too few for the covariance of {p} "
            "variables. SAVE does better with fewer slices."
        )
    available = _count_identified_directions(spectrum, response, slices, method, n_directions)
    if n_directions is None:
        dimension = spectrum.estimate_dimension(alpha)
        n_directions = min(2 if dimension is None else max(dimension, 1), available)
        if dimension == 0:
            notes.append("The test finds no direction, so the first one may be noise.")
    n_directions = int(n_directions)

    vectors = spectrum.eigenvectors[:, : min(max(n_directions, 2), available)]
    weights = whitening.matrix @ (vectors / np.sqrt(whitening.variances @ vectors**2))
    directions = normalize_directions(weights)
    weights *= np.sign(np.vecdot(weights.T, directions.T))
    return SirResult(
        method=method,
        directions=directions[:, :n_directions],
        eigenvalues=spectrum.eigenvalues,
        leading_scores=X @ weights - whitening.mean @ weights,
        score_weights=weights,
        mean=whitening.mean,
        sd=whitening.sd,
        response=response,
        slices=slices,
        spectrum=spectrum,
        alpha=alpha,
        variables=table.columns,
        levels=table.levels,
        rows=table.rows,
        used=whitening.used,
        notes=tuple(notes),
    )


def _make_slices(response: Response, n_slices: int | None, p: int, method: str) -> Slices:
    n = len(response.values)
    if n_slices is None:
        min_slice_size = 5 if method == "sir" else 2 * p
        return slice_response(response, max(2, min(max(8, p + 3), n // min_slice_size)))
    n_slices = check_integer(n_slices, "n_slices", 2, MAX_SLICES)
    if n_slices > max(n / 2, 2) and len(np.unique(response.values)) > n / 2:
        raise InputError(
            f"{n:,} rows cannot fill {n_slices:,} slices with two rows each. "
            f"Use at most {max(n // 2, 2):,} slices."
        )
    return slice_response(response, n_slices)


def _count_identified_directions(
    spectrum: matrices.Spectrum,
    response: Response,
    slices: Slices | None,
    method: str,
    requested: int | None,
) -> int:
    """The number of nonzero eigenvalues. Raises if more directions are ``requested``."""
    sizes = np.abs(spectrum.eigenvalues)
    # pHd's eigenvalues are in the units of the response; the others have none.
    floor = 1e-12 * sizes[0] + (MIN_EIGENVALUE if slices is not None else 0)
    available = int(np.count_nonzero(sizes > floor))
    if not available:
        raise InputError(
            f"{METHOD_NAMES[method]} sees no dependence of '{response.name}' on the variables: "
            "every eigenvalue is zero. Try another method; SAVE sees symmetric links."
        )
    if requested is None or check_integer(requested, "n_directions", 1, 10**9) <= available:
        return available
    if requested > len(sizes):
        reason = f"there are only {len(sizes)} independent variables"
    elif method == "sir" and slices is not None and requested >= len(slices):
        groups = "slices" if response.classes is None else "classes"
        reason = f"{len(slices)} {groups} give SIR only {len(slices) - 1}"
    else:
        reason = f"only {available} eigenvalues differ from zero"
    raise InputError(
        f"{requested} directions were asked for, but {reason}. Ask for at most {available}."
    )
