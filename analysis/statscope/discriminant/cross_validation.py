"""The cross-validated AUC of a fitted score."""

from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap

import numpy as np
import pandas as pd

from statscope.checks import BoolArray, FloatArray, IntArray, LabelledMatrix, Table, check_choice
from statscope.compute.progress import accumulate_results, run_to_completion
from statscope.compute.rng import Rng, to_seed
from statscope.discriminant.constraint import whiten_sample
from statscope.discriminant.evaluation.baselines import BASELINES
from statscope.discriminant.evaluation.curve import RocCurve, build_roc_curve, compute_auc
from statscope.discriminant.generalized_auc import fit_sample
from statscope.discriminant.generators import GeneratorChoice
from statscope.discriminant.inputs import read_labelled_markers
from statscope.discriminant.path import select_markers
from statscope.discriminant.sample import build_sample
from statscope.preprocessing.classes import CaseControlGroups
from statscope.preprocessing.folds import fit_folds, make_case_control_folds
from statscope.results import PrintableResult

GENERALIZED = "generalized"


@dataclass(frozen=True, repr=False, eq=False)
class CrossValidation(PrintableResult):
    """Held-out AUCs of the generalized fit and its baselines, from `cross_validated_auc`.

    Attributes
    ----------
    fold_aucs : DataFrame of shape (completed folds, methods)
        Each fold's AUC.
    scores : DataFrame of shape (rows of those folds, methods)
        Each row's score from the fit that excluded it.
    is_case : ndarray of bool
        For each row of ``scores``.
    folds : ndarray of shape (n,)
        Each row's fold.
    groups : CaseControlGroups
        The labels and rows of the controls and cases.
    seed : int
        The seed that reproduces the run.
    progress : float
        The completed fraction of the run.

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> statscope.cross_validated_auc(X, y, rng=1).fold_aucs.shape
    (5, 3)
    """

    fold_aucs: pd.DataFrame
    scores: pd.DataFrame
    is_case: np.ndarray
    folds: IntArray
    groups: CaseControlGroups
    seed: int
    progress: float

    @property
    def cross_validated_auc(self) -> float:
        """The generalized fit's mean over the folds."""
        return float(self.fold_aucs[GENERALIZED].mean())

    @cached_property
    def curves(self) -> dict[str, RocCurve]:
        """Of the held-out scores, pooled. Their areas differ a little from the folds' mean."""
        return {
            str(method): build_roc_curve(
                scores[~self.is_case], scores[self.is_case], "Pooled held-out"
            )
            for method, scores in zip(self.scores, self.scores.to_numpy().T, strict=True)
        }

    @property
    def table(self) -> pd.DataFrame:
        """A row per method. ``fold_sd`` is a spread, not a standard error: folds share rows."""
        columns = {"cross_validated_auc": self.fold_aucs.mean(), "fold_sd": self.fold_aucs.std()}
        return pd.DataFrame(columns).rename_axis("method")

    @property
    def notes(self) -> tuple[str, ...]:
        if self.cross_validated_auc >= 0.5:
            return ()
        return ("A cross-validated AUC under 0.5 suggests that the fit has learnt only noise.",)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        heading = f"{self.folds.max() + 1} stratified folds of {self.groups}, seed {self.seed}"
        return [heading, *self.notes], self.table


def cross_validated_auc(
    X: Table,
    y: Table,
    *,
    generator: GeneratorChoice | None = None,
    statistic: str = "auc",
    case: Hashable | None = None,
    select: bool = False,
    rivals: Sequence[str] | None = None,
    n_folds: int = 5,
    rng: Rng = None,
    width: float = 0.25,
    centre: float | None = None,
    n_starts: int | None = None,
    tolerance: float = 0.0001,
    n_penalties: int = 12,
    min_penalty: float = 0.05,
    progress: bool | None = None,
) -> CrossValidation:
    """Average the held-out AUCs over stratified folds, refitting scaling, U and penalty in each.

    Parameters
    ----------
    X : table of shape (n, p)
        The markers. Categorical columns become indicator variables.
    y : column of length n
        Two labels.
    generator : str, callable or UFunction, optional
        As in `generalized_auc`. By default "optimal", or "probit" with ``select``.
    statistic : {"auc", "t"}, default "auc"
        The generalized AUC, or the generalized t-statistic.
    case : label, optional
        By default the larger number, or the label that names an event ("case", "yes"). Other text
        labels require it.
    select : bool, default False
        Fit the L1 path, whose penalty is chosen by inner folds.
    rivals : list of {"fisher", "logistic-regression"}, optional
        The baselines: by default both, or none with ``select``, since they need n > p.
    n_folds : int, default 5
        Lowered to the size of the smaller group.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.
    width, centre
        The generator's parameters, as in `generalized_auc`.
    n_starts, tolerance
        As in `generalized_auc`; used without ``select``.
    n_penalties, min_penalty
        As in `generalized_path`; used with ``select``.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal.

    Returns
    -------
    CrossValidation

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
    >>> statscope.cross_validated_auc(X, y, rng=1).cross_validated_auc > 0.8
    True
    """
    return run_to_completion(
        stream_cross_validated_auc(
            X,
            y,
            generator=generator,
            statistic=statistic,
            case=case,
            select=select,
            rivals=rivals,
            n_folds=n_folds,
            rng=rng,
            width=width,
            centre=centre,
            n_starts=n_starts,
            tolerance=tolerance,
            n_penalties=n_penalties,
            min_penalty=min_penalty,
        ),
        progress,
        "Folds",
    )


def stream_cross_validated_auc(
    X: Table,
    y: Table,
    *,
    generator: GeneratorChoice | None = None,
    statistic: str = "auc",
    case: Hashable | None = None,
    select: bool = False,
    rivals: Sequence[str] | None = None,
    n_folds: int = 5,
    rng: Rng = None,
    width: float = 0.25,
    centre: float | None = None,
    n_starts: int | None = None,
    tolerance: float = 0.0001,
    n_penalties: int = 12,
    min_penalty: float = 0.05,
) -> Generator[CrossValidation, None, None]:
    """Yield partial results of `cross_validated_auc`, which describes the parameters.

    Yields
    ------
    CrossValidation
        The folds so far, about ten times a second.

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
    >>> next(statscope.stream_cross_validated_auc(X, y, rng=1)).progress
    0.2
    """
    table, groups = read_labelled_markers(X, y, case)
    rivals = (() if select else list(BASELINES)) if rivals is None else rivals
    methods = [
        GENERALIZED,
        *dict.fromkeys(check_choice(name, "Each of rivals", BASELINES) for name in rivals),
    ]
    seed = to_seed(rng)
    folds = make_case_control_folds(groups, n_folds, seed)

    def fit_training_set(
        table: LabelledMatrix, groups: CaseControlGroups
    ) -> tuple[FloatArray, FloatArray]:
        sample = build_sample(table, groups, statistic)
        if select:
            path = select_markers(
                sample,
                generator or "probit",
                seed,
                n_folds,
                width=width,
                centre=centre,
                n_penalties=n_penalties,
                min_penalty=min_penalty,
            )
            coefs = [path.best_coef]
        else:
            coefs = [
                fit_sample(
                    sample,
                    generator or "optimal",
                    width=width,
                    centre=centre,
                    n_starts=n_starts,
                    tolerance=tolerance,
                ).coef
            ]
        if rivals:
            sample = sample if statistic == "auc" else build_sample(table, groups, "auc")
            whitener = whiten_sample(sample).matrix
            coefs += [whitener @ BASELINES[name](sample, whitener) for name in methods[1:]]
        return sample.origin, np.column_stack(coefs)

    def score_fold(is_held_out: BoolArray, fitted: tuple[FloatArray, FloatArray]) -> list[float]:
        origin, coefs = fitted
        scores[is_held_out] = (table.values[is_held_out] - origin) @ coefs
        controls, cases = (
            scores[is_held_out & rows].T for rows in (~groups.is_case, groups.is_case)
        )
        return list(map(compute_auc, controls, cases))

    def build_result(aucs: list[list[float]]) -> CrossValidation:
        is_scored = folds < len(aucs)
        return CrossValidation(
            pd.DataFrame(aucs, columns=methods),
            pd.DataFrame(scores[is_scored], table.rows[is_scored], methods),
            groups.is_case[is_scored], folds, groups, seed, len(aucs) / fold_count,
        )  # fmt: skip

    scores, fold_count = np.empty((len(folds), len(methods))), int(folds.max()) + 1
    outputs = starmap(score_fold, fit_folds(table, groups, folds, fit_training_set))
    yield from accumulate_results(outputs, fold_count, build_result)
