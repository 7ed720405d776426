"""The result of cross-validation, and the selection of a fit from it."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, IntArray, Table, check_choice
from statscope.errors import ConvergenceError
from statscope.results import PrintableResult
from statscope.sparse.path import SparsePath
from statscope.sparse.penalties import Penalty

SELECTION_RULES = ("min", "1se")


@dataclass(frozen=True, repr=False, eq=False)
class SelectedFit(PrintableResult):
    """The fit to all the rows that `SparseCV.choose` selects.

    Attributes
    ----------
    path : SparsePath
        The selected penalty's path.
    point : int
        The index of the selected λ.
    error, se : float
        Its cross-validated error, and that error's standard error over folds.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.iilasso_cv(X, y, folds=3, rng=1).choose("1se").coef.shape
    (20,)
    """

    path: SparsePath
    point: int
    error: float
    se: float

    @property
    def penalty(self) -> Penalty:
        return self.path.penalty

    @property
    def lam(self) -> float:
        return float(self.path.lambdas[self.point])

    @property
    def coef(self) -> FloatArray:
        return self.path.coef[self.point]

    @property
    def intercept(self) -> float:
        return float(self.path.intercept[self.point])

    @property
    def table(self) -> pd.DataFrame:
        return self.path.selected(self.point)

    def predict(self, X: Table) -> FloatArray:
        """Predict the response's mean, or the probability of the case.

        Parameters
        ----------
        X : table of shape (m, p)
            New rows. A data frame's columns are matched by name.

        Returns
        -------
        ndarray of shape (m,)
        """
        return self.path.predict(X)[:, self.point]

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        heading = f"{self.penalty!r} at λ = {self.lam:.4g} selects {len(self.table)} variables."
        return [heading, f"Cross-validated error {self.error:.4g} ± {self.se:.2g}."], self.table


def compute_mean_and_se(errors: FloatArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The weighted mean over folds (axis 0), and its standard error: NaN for one fold."""
    mean = np.average(errors, axis=0, weights=weights)
    if len(errors) == 1:
        return mean, np.full_like(mean, np.nan)
    variance = np.average((errors - mean) ** 2, axis=0, weights=weights)
    return mean, np.sqrt(variance / (len(errors) - 1))


def format_tuned_setting(penalty: Penalty) -> str:
    """The value that tuning varies, which is a penalty's first field."""
    return "".join(f"{f.name} = {getattr(penalty, f.name):g}" for f in fields(penalty)[:1])


def _format_penalty_title(penalty: Penalty) -> str:
    return f"{penalty.name} {format_tuned_setting(penalty)}".strip()


@dataclass(frozen=True, repr=False, eq=False)
class SparseCV(PrintableResult):
    """The cross-validated squared error, or deviance, of each penalty at each λ.

    Attributes
    ----------
    paths : tuple of SparsePath
        Fitted to all the rows, one for each penalty.
    fold_errors : ndarray of shape (completed folds, penalties, lambdas)
        The mean held-out errors.
    fold_weights : ndarray of shape (completed folds,)
        The total row weight of each fold.
    fold_converged : ndarray of bool, of shape (penalties, lambdas)
        Whether the fits converged in all of those folds.
    folds : ndarray of shape (n,)
        Each row's fold.
    seed : int
        The seed that reproduces the run.
    progress : float
        The completed fraction of the run.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.sparse_cv(X, y, statscope.Lasso(), folds=3, rng=1).fold_errors.shape
    (3, 1, 100)
    """

    paths: tuple[SparsePath, ...]
    fold_errors: FloatArray
    fold_weights: FloatArray
    fold_converged: np.ndarray
    folds: IntArray
    seed: int
    progress: float

    @cached_property
    def error(self) -> FloatArray:
        return compute_mean_and_se(self.fold_errors, self.fold_weights)[0]

    @cached_property
    def se(self) -> FloatArray:
        return compute_mean_and_se(self.fold_errors, self.fold_weights)[1]

    @cached_property
    def usable(self) -> np.ndarray:
        """Penalties by lambdas: whether every fit converged, to all the rows and in the folds."""
        return self.fold_converged & np.array([path.converged for path in self.paths])

    def choose(self, rule: str = "min") -> SelectedFit:
        """Select a penalty and a λ at which every fit converged.

        Parameters
        ----------
        rule : {"min", "1se"}, default "min"
            The minimum error, or that penalty's largest λ within one standard error of it.

        Returns
        -------
        SelectedFit

        Raises
        ------
        ConvergenceError
            If no λ gave converged fits in every fold.
        """
        if not self.usable.any():
            raise ConvergenceError(
                "No lambda gave converged fits in every fold. Try larger lambdas."
            )
        error = np.where(self.usable, self.error, np.inf)
        penalty_index, point = divmod(int(error.argmin()), error.shape[1])
        if check_choice(rule, "rule", SELECTION_RULES) == "1se":
            threshold = error[penalty_index, point] + np.nan_to_num(self.se[penalty_index, point])
            point = int(np.argmax(error[penalty_index] <= threshold))
        return SelectedFit(
            self.paths[penalty_index],
            point,
            error[penalty_index, point],
            self.se[penalty_index, point],
        )

    @property
    def best_is_last(self) -> bool:
        return self.choose().point == self.error.shape[1] - 1

    @property
    def table(self) -> pd.DataFrame:
        """The variables selected at the least error."""
        return self.choose().table

    @property
    def curves(self) -> pd.DataFrame:
        """A row for each penalty and λ."""
        tables = [
            path.table.assign(error=error, se=se)
            for path, error, se in zip(self.paths, self.error, self.se, strict=True)
        ]
        names = [_format_penalty_title(path.penalty) for path in self.paths]
        return pd.concat(tables, keys=names, names=["penalty"])

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(self.choose().path.notes)
        if not self.fold_converged.all():
            notes.append("Lambdas at which a fold's fit did not converge were excluded.")
        if self.best_is_last:
            notes.append("The least error is at the path's end; a smaller λ might do better.")
        return tuple(notes)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        lines = [f"Cross-validation over {len(self.fold_errors)} folds (seed {self.seed})"]
        for rule, title in zip(
            SELECTION_RULES, ("Least error", "Within one standard error"), strict=True
        ):
            choice = self.choose(rule)
            lines.append(
                f"{title}: {choice.error:.4g} ± {choice.se:.2g}, by "
                f"{_format_penalty_title(choice.penalty)} "
                f"at λ = {choice.lam:.4g}, with {choice.path.size[choice.point]} variables"
            )
        return [*lines, "The minimum error is optimistic.", *self.notes], self.table
