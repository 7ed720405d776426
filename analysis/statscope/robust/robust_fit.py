"""The robust normal model and the robust regression."""

from typing import Any, Literal

import numpy as np

from statscope.checks import (
    FloatArray,
    Table,
    as_matrix,
    as_paired_series,
    check_choice,
    check_number,
)
from statscope.compute.blas import limit_blas_threads
from statscope.errors import InputError
from statscope.preprocessing.design import as_design, describe_levels
from statscope.robust.fitting import fit_score, refit_inliers
from statscope.robust.inference import (
    ERROR_KINDS,
    FLAG_RULES,
    compute_standard_errors,
    flag_outliers,
)
from statscope.robust.inputs import StandardisedData, get_recommended_row_count, standardise_tables
from statscope.robust.problem import invert_triangular
from statscope.robust.result import RobustNormal, RobustRegression
from statscope.robust.theory import MAX_GAMMA, get_holder_t

Gamma = float | Literal["auto"]


def robust_normal(
    X: Table,
    *,
    gamma: Gamma = "auto",
    score: str = "enlarged",
    holder_t: float = 0.5,
    refit: bool = False,
    flag: str = "fdr",
    errors: str = "model",
    tolerance: float = 1e-6,
) -> RobustNormal:
    """Fit a normal distribution to the majority of the rows, and estimate the contamination.

    Parameters
    ----------
    X : table of shape (n_rows, n_variables) or (n_rows,)
        Numeric data, with at most 100 variables.
    gamma : float or "auto", default "auto"
        From 0 to 5. A row at squared distance D has weight exp(−γD/2), so 0 is maximum
        likelihood. "auto" selects the smallest γ whose fit agrees with a highly robust pilot fit.
    score : {"enlarged", "pseudo-spherical", "density-power", "holder"}, default "enlarged"
        The scoring rule. "enlarged" fits c·p with c ≤ 1 by the density-power score.
    holder_t : float, default 0.5
        Interpolates the "holder" score between pseudo-spherical (0) and density-power (1).
    refit : bool, default False
        Finish with maximum likelihood on the rows within the fit's 99.9% ellipsoid. This recovers
        the efficiency lost to a large γ, if the outliers are well separated.
    flag : {"fdr", "quantile", "count"}, default "fdr"
        The outlier rule: Benjamini-Hochberg at 5%; the 97.5% chi-squared quantile, which also
        flags 2.5% of clean rows; or the n(1 − c) largest distances.
    errors : {"model", "sandwich"}, default "model"
        "model" standard errors assume that the clean rows are normal; "sandwich" ones do not.
    tolerance : float, default 1e-6
        Convergence threshold on the change per iteration, in standard deviations.

    Returns
    -------
    RobustNormal
        The mean, covariance, contamination and outlier flags.

    Raises
    ------
    ExactFit
        If over half the rows share a value or lie on one hyperplane.
    InputError
        If an option or the table is invalid, for example with linearly dependent columns.
    ConvergenceError
        If the fit collapses onto a minority of the rows at every γ tried.

    References
    ----------
    Kanamori and Fujisawa (2015). Robust estimation under heavy contamination using unnormalized
    models. Biometrika 102, 559-572.

    Examples
    --------
    >>> import statscope_data
    >>> int(robust_normal(statscope_data.load("newcomb")).outliers.sum())
    2
    """
    table = as_matrix(X)
    frame, se, common_fields = _fit_model(
        standardise_tables(table), gamma, score, holder_t, refit, flag, errors, tolerance
    )
    return RobustNormal(
        **common_fields,
        columns=table.columns,
        mean=frame[1:, 0],
        se_mean=se,
        cholesky=frame[1:, 1:],
    )


def robust_regression(
    X: Table,
    y: Table,
    *,
    gamma: Gamma = "auto",
    score: str = "enlarged",
    holder_t: float = 0.5,
    refit: bool = False,
    flag: str = "fdr",
    errors: str = "model",
    tolerance: float = 1e-6,
) -> RobustRegression:
    """Fit a linear model with an intercept to the majority of the rows.

    Outliers may be in ``y``, in ``X`` or in both. A row's distance is its absolute residual
    divided by the scale, and ``gamma=0`` is least squares.

    Parameters
    ----------
    X : table of shape (n_rows, n_predictors) or (n_rows,)
        The predictors. Categorical columns are encoded as indicators.
    y : array-like of shape (n_rows,)
        The response.
    gamma : float or "auto", default "auto"
        From 0 to 5. A row at squared distance D has weight exp(−γD/2), so 0 is maximum
        likelihood. "auto" selects the smallest γ whose fit agrees with a highly robust pilot fit.
    score : {"enlarged", "pseudo-spherical", "density-power", "holder"}, default "enlarged"
        The scoring rule. "enlarged" fits c·p with c ≤ 1 by the density-power score.
    holder_t : float, default 0.5
        Interpolates the "holder" score between pseudo-spherical (0) and density-power (1).
    refit : bool, default False
        Finish with maximum likelihood on the rows within the fit's 99.9% ellipsoid. This recovers
        the efficiency lost to a large γ, if the outliers are well separated.
    flag : {"fdr", "quantile", "count"}, default "fdr"
        The outlier rule: Benjamini-Hochberg at 5%; the 97.5% chi-squared quantile, which also
        flags 2.5% of clean rows; or the n(1 − c) largest distances.
    errors : {"model", "sandwich"}, default "model"
        "model" standard errors assume that the clean rows are normal; "sandwich" ones do not.
    tolerance : float, default 1e-6
        Convergence threshold on the change per iteration, in standard deviations.

    Returns
    -------
    RobustRegression
        The coefficients, scale, contamination and outlier flags.

    Raises
    ------
    ExactFit
        If over half the rows share a value or lie on one hyperplane.
    InputError
        If an option or the table is invalid, for example with linearly dependent columns.
    ConvergenceError
        If the fit collapses onto a minority of the rows at every γ tried.

    Examples
    --------
    >>> import statscope_data
    >>> stars = statscope_data.load("stars")
    >>> robust_regression(stars["log.Te"], stars["log.light"], gamma=0.5).coef.round(2)
    array([2.98])
    """
    predictors = as_design(X)
    response = as_matrix(as_paired_series(y, "y", predictors))
    frame, se, common_fields = _fit_model(
        standardise_tables(response, predictors),
        gamma,
        score,
        holder_t,
        refit,
        flag,
        errors,
        tolerance,
    )
    common_fields["notes"] = (*describe_levels(predictors), *common_fields["notes"])
    coefficients = frame[-1, :-1] @ invert_triangular(frame[:-1, :-1])
    return RobustRegression(
        **common_fields,
        columns=predictors.columns,
        levels=predictors.levels,
        coef=coefficients[1:],
        se_coef=se[1:],
        intercept=float(coefficients[0]),
        se_intercept=float(se[0]),
        scale=float(frame[-1, -1]),
        residuals=response.values[:, 0]
        - coefficients[0]
        - np.einsum("ij,j", predictors.values, coefficients[1:]),
    )


def _fit_model(
    inputs: StandardisedData,
    gamma: Gamma,
    score: str,
    holder_t: float,
    refit: bool,
    flag: str,
    errors: str,
    tolerance: float,
) -> tuple[FloatArray, FloatArray, dict[str, Any]]:
    """Return the frame in original units, the standard errors and the `RobustFit` fields."""
    if isinstance(gamma, str) and gamma != "auto":
        raise InputError(
            f'gamma must be "auto" or a number from 0 to {MAX_GAMMA:g}, not {gamma!r}.'
        )
    requested_gamma = None if isinstance(gamma, str) else check_number(gamma, "gamma", 0, MAX_GAMMA)
    check_choice(flag, "flag", FLAG_RULES)
    check_choice(errors, "errors", ERROR_KINDS)
    problem, t = inputs.problem, get_holder_t(score, holder_t)
    with limit_blas_threads():
        fit = fit_score(
            inputs, requested_gamma, t, check_number(tolerance, "tolerance", 1e-10, 1e-2)
        )
        final = refit_inliers(problem, fit) if refit and fit.gamma else fit
        frame = inputs.to_original_units(final.frame)
        se, degrees_of_freedom = compute_standard_errors(problem, final, frame, errors)
    contamination = max(0.0, 1 - fit.z)
    outliers, cutoff = flag_outliers(final.distances, problem.dimension, flag, contamination)
    notes = []
    if requested_gamma and fit.gamma < requested_gamma:
        notes.append(
            f"At γ = {requested_gamma:g} the fit collapsed onto a few rows, "
            f"so γ = {fit.gamma:.3g} was used."
        )
    if fit.gamma and problem.n < (recommended_rows := get_recommended_row_count(problem.size - 1)):
        notes.append(
            f"With {problem.n} rows, where {recommended_rows} or more are advised, the fit "
            "resists fewer outliers and may flag clean rows."
        )
    return frame, se, {
        "score": score,
        "gamma": fit.gamma,
        "contamination": contamination,
        "weights": final.weights,
        "distances": np.sqrt(final.distances),
        "outliers": outliers,
        "cutoff": cutoff**0.5,
        "degrees_of_freedom": degrees_of_freedom,
        "rows": inputs.rows,
        "notes": tuple(notes),
    }  # fmt: skip
