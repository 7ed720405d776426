"""The sampling variance of a fitted direction."""

import numpy as np

from statscope.checks import FloatArray, Table, as_matrix, check_choice
from statscope.discriminant.generators import (
    FIXED_GENERATORS,
    LEARNT_GENERATORS,
    GeneratorChoice,
    make_fixed_generator,
)
from statscope.discriminant.learning import LEARNERS
from statscope.discriminant.pairs import (
    STATISTICS,
    AucObjective,
    Objective,
    compute_residuals_and_curvature,
)
from statscope.discriminant.sample import MarkerSample
from statscope.errors import InputError

MIN_CURVATURE = 1e-9


def asymptotic_variance(
    controls: Table,
    cases: Table,
    *,
    generator: GeneratorChoice = "optimal",
    statistic: str = "auc",
    width: float = 0.25,
    centre: float | None = None,
) -> float:
    """Compute the asymptotic variance of the direction that a generator would estimate.

    It assumes (A) and (B) of the manual, and that the groups have equal variance orthogonal to the
    direction.

    Parameters
    ----------
    controls, cases : column
        Each group's scores on the true direction, with any origin and unit.
    generator, width, centre
        As in `generalized_auc`.
    statistic : {"auc", "t"}, default "auc"
        The generalized AUC, or the generalized t-statistic.

    Returns
    -------
    float
        The variance of the whitened direction's angle towards any one other axis, in squared
        radians, for groups of these sizes. It is infinite where the curvature H ≤ 0, since the
        direction is then not a maximum.

    Raises
    ------
    InputError
        If the data or an option is invalid.

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> statscope.asymptotic_variance(X.x1[y == 0], X.x1[y == 1]) < 0.01
    True
    """
    check_choice(statistic, "statistic", STATISTICS)
    tables = [as_matrix(scores, min_rows=2).values for scores in (controls, cases)]
    if any(table.shape[1] > 1 for table in tables):
        raise InputError("Give one score per subject, not a table of markers.")
    w0, w1 = (table[:, 0] - tables[0].mean() for table in tables)
    sd = np.sqrt(w0.var() + (statistic == "auc") * w1.var())
    if not sd:
        raise InputError("The controls' scores are constant. Use scores that vary.")
    w0, w1 = w0 / sd, w1 / sd
    if (
        isinstance(generator, str)
        and check_choice(generator, "generator", FIXED_GENERATORS + LEARNT_GENERATORS)
        in LEARNT_GENERATORS
    ):
        generator = LEARNERS[generator](w0, w1, statistic)
    return compute_angular_variance(
        STATISTICS[statistic](w0, w1, make_fixed_generator(generator, width, centre))
    )


def compute_angular_variance(pairs: Objective) -> float:
    """`asymptotic_variance` of standardised scores."""
    r0, r1, curvature = compute_residuals_and_curvature(pairs)
    if curvature <= MIN_CURVATURE:
        return np.inf
    share = 0.5 if isinstance(pairs, AucObjective) else 1.0  # the fraction of S from each group
    return float(share * (r0 @ r0 / len(r0) ** 2 + r1 @ r1 / len(r1) ** 2) / curvature**2)


def compute_sandwich_covariance(
    sample: MarkerSample, whitener: FloatArray, b: FloatArray, pairs: Objective
) -> FloatArray:
    """The covariance of β for a fixed U. It needs neither (A) nor (B); NaN if b is no maximum.

    It linearises the equations c(b) = κSb and b'Sb = 1 in each subject's weight.
    """
    z0, z1 = (
        (sample.values[rows] - sample.means[0]) @ whitener
        for rows in (sample.groups.controls, sample.groups.cases)
    )
    paired = isinstance(pairs, AucObjective)
    gradients, hessian = (
        _compute_auc_derivatives(pairs, z0, z1) if paired else _compute_t_derivatives(pairs, z0, z1)
    )
    kappa = gradients[1].mean(axis=0) @ b
    tangent_projection = np.eye(len(b)) - np.outer(b, b)
    curvature_matrix = (
        kappa * tangent_projection
        - tangent_projection @ hessian @ tangent_projection
        + np.outer(b, b)
    )
    curvatures = np.linalg.eigvalsh(curvature_matrix)
    if curvatures[0] <= MIN_CURVATURE * curvatures[-1]:
        return np.full((len(whitener),) * 2, np.nan)
    sensitivity = tangent_projection @ np.linalg.inv(curvature_matrix)
    covariance = np.zeros_like(curvature_matrix)
    for z, gradient, is_in_constraint in zip((z0, z1), gradients, (True, paired), strict=True):
        if is_in_constraint:
            z -= z.mean(axis=0)
            w = (z @ b)[:, None]
            influence = (gradient - kappa * w * z) @ sensitivity - w**2 / 2 * (
                b + b @ hessian @ sensitivity
            )
        else:
            influence = gradient @ sensitivity
        influence -= influence.mean(axis=0)
        covariance += influence.T @ influence / len(z) ** 2
    # Each subject biases the fit towards itself: correct for the mean leverage, as in HC3.
    return whitener @ covariance @ whitener.T / (1 - len(b) / (len(z0) + len(z1))) ** 2


def _compute_auc_derivatives(
    pairs: Objective, z0: FloatArray, z1: FloatArray
) -> tuple[list[FloatArray], FloatArray]:
    """Each subject's mean of ψ(D)Δ, and the mean of ψ'(D)ΔΔ', where Δ = z₁ - z₀."""
    assert isinstance(pairs, AucObjective)
    gradient0 = -pairs.compute_control_derivatives()[:, None] * z0
    gradient1 = pairs.compute_case_derivatives()[:, None] * z1
    cross = np.empty((z0.shape[1],) * 2)
    for k in range(len(cross)):
        of_controls, of_cases = z0[:, k].copy(), z1[:, k].copy()
        gradient0[:, k] += pairs.compute_control_derivatives(1, of_cases)
        gradient1[:, k] -= pairs.compute_case_derivatives(1, of_controls)
        cross[k] = pairs.compute_case_derivatives(2, of_controls) @ z1 / len(z1)
    within_group = z0.T * pairs.compute_control_derivatives(2) @ z0 / len(
        z0
    ) + z1.T * pairs.compute_case_derivatives(2) @ z1 / len(z1)
    return [gradient0, gradient1], within_group - cross - cross.T


def _compute_t_derivatives(
    pairs: Objective, z0: FloatArray, z1: FloatArray
) -> tuple[list[FloatArray], FloatArray]:
    """The same for the t-statistic, where a control acts only through the controls' mean."""
    slopes = pairs.compute_case_derivatives()
    weighted_cases = z1.T * pairs.compute_case_derivatives(2) / len(z1)
    gradient0 = -slopes.mean() * z0 - np.outer(pairs.controls, weighted_cases.sum(axis=1))
    return [gradient0, slopes[:, None] * z1], weighted_cases @ z1
