"""The combination of markers that maximises a generalized t-statistic or AUC."""

from collections.abc import Hashable
from functools import partial

import numpy as np

from statscope.checks import FloatArray, Table, check_choice, check_integer, check_number
from statscope.discriminant.constraint import whiten_sample
from statscope.discriminant.evaluation.baselines import fit_fisher_direction
from statscope.discriminant.generators import (
    FIXED_GENERATORS,
    LEARNT_GENERATORS,
    LINEAR,
    GeneratorChoice,
    is_data_dependent,
    make_fixed_generator,
)
from statscope.discriminant.inputs import read_labelled_markers
from statscope.discriminant.learning import LEARNERS
from statscope.discriminant.optimization import (
    OptimizeResult,
    maximize_multistart,
    maximize_objective,
    normalize_vector,
)
from statscope.discriminant.result import DiscriminantResult
from statscope.discriminant.sample import MarkerSample, build_sample

LEARNING_ROUNDS = 2
MULTISTART_SCALE = 0.25  # a U with a shorter length scale has local maxima
MULTISTART_COUNT = 8


def generalized_auc(
    X: Table,
    y: Table,
    *,
    generator: GeneratorChoice = "optimal",
    case: Hashable | None = None,
    width: float = 0.25,
    centre: float | None = None,
    n_starts: int | None = None,
    tolerance: float = 0.0001,
) -> DiscriminantResult:
    """Maximise the mean of U(β'x₁ − β'x₀) over all pairs of a case and a control.

    The constraint is β'(S₀ + S₁)β = 1. Neither group need be normal.

    Parameters
    ----------
    X : table of shape (n, p)
        The markers. Categorical columns become indicator variables.
    y : column of length n
        Two labels.
    generator : str, callable or UFunction, default "optimal"
        "optimal" or "kullback-leibler", which are learnt from the data; "linear", "probit",
        "logistic", "sigmoid" or "quadratic"; or your own smooth function of an array.
    case : label, optional
        By default the larger number, or the label that names an event ("case", "yes"). Other text
        labels require it.
    width : float, default 0.25
        h in the sigmoid 1 / (1 + exp(−w / h)).
    centre : float, optional
        c in the quadratic −(w − c)² / 2. The default gives Fisher's direction.
    n_starts : int, optional
        For a fixed U. By default 1, or 8 for a sigmoid narrower than 0.25 or a given centre.
    tolerance : float, default 1e-4
        The search ends when its next step would be under this many radians.

    Returns
    -------
    DiscriminantResult

    Raises
    ------
    InputError
        If the data or an option is invalid.
    ConvergenceError
        If the optimisation does not converge.

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> statscope.generalized_auc(X, y, generator="probit").table["coef"].idxmax()
    'x1'
    """
    sample = build_sample(*read_labelled_markers(X, y, case), "auc")
    return fit_sample(
        sample, generator, width=width, centre=centre, n_starts=n_starts, tolerance=tolerance
    )


def generalized_t(
    X: Table,
    y: Table,
    *,
    generator: GeneratorChoice = "optimal",
    case: Hashable | None = None,
    width: float = 0.25,
    centre: float | None = None,
    n_starts: int | None = None,
    tolerance: float = 0.0001,
) -> DiscriminantResult:
    """Maximise the mean of U(β'x₁ − β'x̄₀) over the cases, subject to β'S₀β = 1.

    It assumes that the controls are normal.

    Parameters
    ----------
    X : table of shape (n, p)
        The markers. Categorical columns become indicator variables.
    y : column of length n
        Two labels.
    generator, case, width, centre, n_starts, tolerance
        As in `generalized_auc`.

    Returns
    -------
    DiscriminantResult

    Raises
    ------
    InputError
        If the data or an option is invalid.
    ConvergenceError
        If the optimisation does not converge.

    References
    ----------
    Komori, Eguchi and Copas (2015). Generalized t-statistic for two-group classification.
    Biometrics 71, 404-416.

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> statscope.generalized_t(X, y, generator="linear").table["coef"].idxmax()
    'x1'
    """
    return fit_sample(
        build_sample(*read_labelled_markers(X, y, case), "t"),
        generator,
        width=width,
        centre=centre,
        n_starts=n_starts,
        tolerance=tolerance,
    )


def fit_sample(
    sample: MarkerSample,
    generator: GeneratorChoice,
    *,
    width: float = 0.25,
    centre: float | None = None,
    n_starts: int | None = None,
    tolerance: float = 1e-4,
) -> DiscriminantResult:
    if isinstance(generator, str):
        check_choice(generator, "generator", FIXED_GENERATORS + LEARNT_GENERATORS)
    tolerance = check_number(tolerance, "tolerance", 1e-9, 0.01)
    refit = (
        partial(_refit_coef, generator, tolerance) if is_data_dependent(generator, centre) else None
    )
    whitening = whiten_sample(sample)
    whitener = whitening.matrix
    direction = normalize_vector(sample.difference @ whitener)
    if isinstance(generator, str) and generator in LEARNT_GENERATORS:
        scores = sample.compute_group_scores(whitener @ direction)
        for _ in range(LEARNING_ROUNDS):
            U = LEARNERS[generator](*scores, sample.statistic)
            optimum = maximize_objective(sample, whitener, U, direction, tolerance)
            direction, scores = optimum.direction, (optimum.pairs.controls, optimum.pairs.cases)
    elif generator == "linear":
        U = LINEAR
        optimum = OptimizeResult(direction, sample.evaluate_pairs(whitener @ direction, LINEAR))
    else:
        # With a centre below the mean difference, the linear solution is a local minimum.
        has_local_minima = generator == "quadratic" and centre is not None
        if generator == "quadratic" and centre is None:
            centre, direction = _find_fisher_centre(sample, whitener)
        U = make_fixed_generator(generator, width, centre)
        if n_starts is None:
            n_starts = MULTISTART_COUNT if has_local_minima or U.scale < MULTISTART_SCALE else 1
        n_starts = check_integer(n_starts, "n_starts", 1, 1000)
        optimum = maximize_multistart(sample, whitener, U, direction, tolerance, n_starts)
    return DiscriminantResult(whitener @ optimum.direction, U, sample, whitening, optimum, refit)


def _refit_coef(generator: GeneratorChoice, tolerance: float, sample: MarkerSample) -> FloatArray:
    return fit_sample(sample, generator, tolerance=tolerance).coef


def _find_fisher_centre(sample: MarkerSample, whitener: FloatArray) -> tuple[float, FloatArray]:
    """The quadratic's centre at which Fisher's direction is the maximum, and that direction."""
    mean_difference = sample.difference @ whitener
    if sample.statistic == "auc" or not mean_difference.any():
        return float(np.linalg.norm(mean_difference)) + 1, normalize_vector(mean_difference)
    direction = fit_fisher_direction(sample, whitener)
    coef, mean = whitener @ direction, mean_difference @ direction
    ratio = len(sample.groups.controls) / len(sample.groups.cases)
    return float(mean + (coef @ sample.covariances[1] @ coef + ratio) / mean), direction
