"""Marker selection by an L1 penalty."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, LabelledMatrix, Table, check_integer, check_number
from statscope.compute.cancellation import raise_if_cancelled
from statscope.compute.jit import kernel
from statscope.compute.rng import Rng, to_seed
from statscope.discriminant.constraint import find_varying_columns
from statscope.discriminant.evaluation.curve import compute_auc
from statscope.discriminant.generators import (
    GeneratorChoice,
    UFunction,
    is_data_dependent,
    make_fixed_generator,
)
from statscope.discriminant.inputs import read_labelled_markers
from statscope.discriminant.result import STATISTIC_NAMES, score_new_rows
from statscope.discriminant.sample import MarkerSample, build_sample
from statscope.errors import ConvergenceError, InputError
from statscope.preprocessing.classes import CaseControlGroups
from statscope.preprocessing.design import describe_levels
from statscope.preprocessing.folds import fit_folds, make_case_control_folds
from statscope.results import PrintableResult

LARGEST_PENALTY = 0.9
TOLERANCE = 1e-4
MAX_STEPS = 5000
MAX_SWEEPS = 1000
MIN_DAMPING = 1e-3


@dataclass(frozen=True, repr=False, eq=False)
class DiscriminantPath(PrintableResult):
    """Fits along decreasing L1 penalties, from `generalized_path`.

    Attributes
    ----------
    penalties : ndarray of shape (L,)
        As fractions of the largest gradient at the best single marker.
    coef : ndarray of shape (L, p)
        In the data's units.
    training_auc, selection_auc : ndarray of shape (L,)
        On the fitted rows, and the mean over held-out folds. The largest ``selection_auc`` has a
        selection bias, which `cross_validated_auc` with ``select=True`` avoids.
    generator : UFunction
        The U that was maximised.
    sample : MarkerSample
        The validated data, with their moments.
    seed : int
        The seed of the folds.
    notes : tuple of str
        Warnings about the data and the fit.

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> path = statscope.generalized_path(X, y, rng=1)
    >>> path.coef.shape
    (12, 5)
    """

    penalties: FloatArray
    coef: FloatArray
    training_auc: FloatArray
    selection_auc: FloatArray
    generator: UFunction
    sample: MarkerSample
    seed: int
    notes: tuple[str, ...]

    @property
    def best(self) -> int:
        """The index of the selected penalty: the largest, in a tie."""
        return int(self.selection_auc.argmax())

    @property
    def best_coef(self) -> FloatArray:
        return self.coef[self.best]

    @property
    def intercept(self) -> float:
        """The constant of the score, which is ``intercept + X @ best_coef``."""
        return float(-self.sample.origin @ self.best_coef)

    def score(self, X: Table) -> pd.Series:
        """Compute each row's score at the selected penalty.

        Parameters
        ----------
        X : table of shape (m, p)
            New rows. A data frame's columns are matched by name, if the fit had names.

        Returns
        -------
        Series of length m
        """
        return score_new_rows(self.sample, self.best_coef, X)

    @property
    def table(self) -> pd.DataFrame:
        """A row per marker at the chosen penalty. ``sd`` puts coefficients on a common scale."""
        columns = {"coef": self.best_coef, "sd": np.sqrt(self.sample.metric.diagonal())}
        return pd.DataFrame(columns, self.sample.table.columns).rename_axis("marker")

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        kept = self.table[self.best_coef != 0]
        return [
            f"{STATISTIC_NAMES[self.sample.statistic]} with the {self.generator.name} generator "
            f"and an L1 penalty, on {self.sample.groups}",
            f"The chosen penalty, {self.penalties[self.best]:.3g}, keeps {len(kept):,} of "
            f"{len(self.best_coef):,} markers. Training AUC {self.training_auc[self.best]:.3f}.",
            *self.notes,
        ], kept


def generalized_path(
    X: Table,
    y: Table,
    *,
    generator: GeneratorChoice = "probit",
    statistic: str = "auc",
    case: Hashable | None = None,
    n_folds: int = 5,
    rng: Rng = None,
    width: float = 0.25,
    centre: float | None = None,
    n_penalties: int = 12,
    min_penalty: float = 0.05,
) -> DiscriminantPath:
    """Maximise mean U − λ‖β‖₁ for decreasing λ. There may be more markers than rows.

    Markers are standardised, and the constraint uses the mean of their correlation matrix and the
    identity.

    Parameters
    ----------
    X : table of shape (n, p)
        The markers. Categorical columns become indicator variables.
    y : column of length n
        Two labels.
    generator : str, callable or UFunction, default "probit"
        As in `generalized_auc`, but U must not depend on the data.
    statistic : {"auc", "t"}, default "auc"
        The generalized AUC, or the generalized t-statistic.
    case : label, optional
        By default the larger number, or the label that names an event ("case", "yes"). Other text
        labels require it.
    n_folds : int, default 5
        The number of stratified folds that select the penalty.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.
    width, centre
        The generator's parameters, as in `generalized_auc`.
    n_penalties : int, default 12
        The number of log-spaced penalties, from 0.9 down.
    min_penalty : float, default 0.05
        The smallest penalty.

    Returns
    -------
    DiscriminantPath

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
    >>> path = statscope.generalized_path(X, y, rng=1)
    >>> path.table["coef"].idxmax()
    'x1'
    """
    sample = build_sample(*read_labelled_markers(X, y, case), statistic)
    return select_markers(
        sample,
        generator,
        to_seed(rng),
        n_folds,
        width=width,
        centre=centre,
        n_penalties=n_penalties,
        min_penalty=min_penalty,
    )


def select_markers(
    sample: MarkerSample,
    generator: GeneratorChoice,
    seed: int,
    n_folds: int,
    *,
    width: float = 0.25,
    centre: float | None = None,
    n_penalties: int = 12,
    min_penalty: float = 0.05,
) -> DiscriminantPath:
    if is_data_dependent(generator, centre):
        raise InputError(
            f"The L1 path needs a U that is fixed in advance, and '{generator}' depends on the "
            "data. Choose probit, logistic, linear or sigmoid."
        )
    U = make_fixed_generator(generator, width, centre)
    smallest = check_number(min_penalty, "min_penalty", 1e-3, LARGEST_PENALTY)
    count = check_integer(n_penalties, "n_penalties", 2, 200)
    penalties = np.geomspace(LARGEST_PENALTY, smallest, count)
    X, is_case = sample.values, sample.groups.is_case

    def fit_training_set(table: LabelledMatrix, groups: CaseControlGroups) -> FloatArray:
        return _solve_path(build_sample(table, groups, sample.statistic), U, penalties)

    def compute_aucs(rows: np.ndarray, coef: FloatArray) -> FloatArray:
        controls, cases = coef @ X[rows & ~is_case].T, coef @ X[rows & is_case].T
        return np.array(list(map(compute_auc, controls, cases)))

    coef = _solve_path(sample, U, penalties)
    folds = make_case_control_folds(sample.groups, n_folds, seed)
    held_out = [
        compute_aucs(*fold)
        for fold in fit_folds(sample.table, sample.groups, folds, fit_training_set)
    ]
    training, notes = compute_aucs(np.ones(len(X), bool), coef), find_varying_columns(sample)[1]
    notes = (*describe_levels(sample.table), *notes)
    return DiscriminantPath(
        penalties, coef, training, np.mean(held_out, axis=0), U, sample, seed, notes
    )


def _solve_path(sample: MarkerSample, U: UFunction, penalties: FloatArray) -> FloatArray:
    """The coefficients at each penalty, warm-started from the previous one."""
    used = find_varying_columns(sample)[0]
    scale = np.zeros(len(sample.metric))
    scale[used] = sample.metric.diagonal()[used] ** -0.5
    metric = sample.metric * (scale / 2)
    metric *= scale[:, None]
    np.fill_diagonal(metric, 1.0)
    mean_difference, beta = sample.difference * scale, np.zeros(len(scale))
    best = used[np.abs(mean_difference[used]).argmax()]
    beta[best] = np.copysign(1, mean_difference[best])
    largest = np.abs(sample.compute_gradient(sample.evaluate_pairs(beta * scale, U)) * scale).max()
    path = []
    for penalty in penalties:
        beta = _maximize_penalized_objective(sample, U, scale, metric, beta, penalty * largest)
        path.append(beta * scale)
    return np.array(path)


def _maximize_penalized_objective(
    sample: MarkerSample,
    U: UFunction,
    scale: FloatArray,
    metric: FloatArray,
    beta: FloatArray,
    penalty: float,
) -> FloatArray:
    """Solve Lasso problems linearised at ``beta``, damped until the objective rises."""
    pairs, damping = sample.evaluate_pairs(beta * scale, U), 0.1
    objective = pairs.value - penalty * np.abs(beta).sum()
    gradient = sample.compute_gradient(pairs) * scale
    for _ in range(MAX_STEPS):
        raise_if_cancelled()
        trial = damping * beta
        length = _solve_lasso(metric, gradient, penalty, trial)
        if length > 0:
            trial /= length
            if np.abs(trial - beta).max() < TOLERANCE:
                return beta
            pairs = sample.evaluate_pairs(trial * scale, U)
            if (trial_objective := pairs.value - penalty * np.abs(trial).sum()) > objective:
                beta = trial
                objective = trial_objective
                gradient = sample.compute_gradient(pairs) * scale
                damping = max(0.7 * damping, MIN_DAMPING)
                continue
        damping *= 2
    raise ConvergenceError(
        f"The L1 path did not converge with the {U.name} generator. Use a smoother one, or a "
        "larger min_penalty."
    )


@kernel
def _solve_lasso(metric: FloatArray, gradient: FloatArray, penalty: float, b: FloatArray) -> float:
    """Move b to the minimum of ½(b - b₀)'S(b - b₀) - gradient'b + penalty‖b‖₁; return √(b'Sb)."""
    p, residual = len(b), gradient.copy()
    for _ in range(MAX_SWEEPS):
        max_change, size = 0.0, 0.0
        for j in range(p):
            target = b[j] + residual[j]
            change = np.sign(target) * max(abs(target) - penalty, 0.0) - b[j]
            if change:
                b[j] += change
                for k in range(p):
                    residual[k] -= change * metric[j, k]
            max_change, size = max(max_change, abs(change)), max(size, abs(b[j]))
        if max_change <= 0.01 * TOLERANCE * size:
            break
    square = 0.0
    for j in range(p):
        if b[j]:
            for k in range(p):
                square += b[j] * metric[j, k] * b[k]
    return np.sqrt(square)
