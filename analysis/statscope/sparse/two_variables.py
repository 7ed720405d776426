"""IILasso with two standardised variables, where the solution and level sets are exact."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import FloatArray, as_matrix, check_choice, check_number
from statscope.errors import InputError
from statscope.results import PrintableResult
from statscope.sparse.penalties import check_correlation_penalty
from statscope.sparse.similarity import SIMILARITIES, compute_similarities

_ANGLES = np.linspace(0, 2 * np.pi, 721)
_CIRCLE = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True, repr=False, eq=False)
class TwoVariables(PrintableResult):
    """The two-variable problem of `two_variables`, with a response of standard deviation 1.

    The objective is (b − estimate)' gram (b − estimate)/2 + λ (|b₁| + |b₂| + α R₁₂ |b₁ b₂|).

    Attributes
    ----------
    correlation : float
        The correlation of the two variables.
    alpha : float
        The correlation penalty α.
    similarity : str
        The name of the function that gives R₁₂.
    lam : float
        The penalty's weight λ.
    estimate : ndarray of shape (2,)
        The least-squares coefficients.

    Examples
    --------
    >>> import statscope
    >>> statscope.two_variables(0.8).table.index.tolist()
    ['IILasso', 'Lasso']
    """

    correlation: float
    alpha: float
    similarity: str
    lam: float
    estimate: FloatArray

    @property
    def pair_weight(self) -> float:
        """α R₁₂, the weight of |b₁ b₂| in the penalty."""
        return self.alpha * float(
            compute_similarities(SIMILARITIES[self.similarity], self.correlation)
        )

    @property
    def gram(self) -> FloatArray:
        return np.array([[1, self.correlation], [self.correlation, 1]])

    def compute_loss(self, b: FloatArray) -> float:
        """Compute the excess squared-error loss over that of the least-squares estimate.

        Parameters
        ----------
        b : ndarray of shape (2,)
            The coefficients.

        Returns
        -------
        float
        """
        return float((b - self.estimate) @ self.gram @ (b - self.estimate) / 2)

    def compute_penalty(self, b: FloatArray) -> float:
        """Compute the penalty, without the factor λ.

        Parameters
        ----------
        b : ndarray of shape (2,)
            The coefficients.

        Returns
        -------
        float
        """
        return float(np.abs(b).sum() + self.pair_weight * abs(b.prod()))

    @property
    def solution(self) -> FloatArray:
        """The global minimum: the best stationary point on the axes and in the four quadrants."""
        target = self.gram @ self.estimate
        candidates = list(np.diag(np.sign(target) * np.maximum(np.abs(target) - self.lam, 0)))
        for signs in map(np.array, product((1, -1), repeat=2)):
            coupling = self.correlation + self.lam * self.pair_weight * signs.prod()
            if abs(coupling) < 1:
                matrix = np.array([[1, coupling], [coupling, 1]])
                candidates.append(np.linalg.solve(matrix, target - self.lam * signs))
        return (
            min(candidates, key=lambda b: self.compute_loss(b) + self.lam * self.compute_penalty(b))
            + 0.0
        )

    @property
    def lasso(self) -> "TwoVariables":
        return TwoVariables(self.correlation, 0, self.similarity, self.lam, self.estimate)

    def compute_penalty_contour(self, level: float | None = None) -> FloatArray:
        """Compute a level set of the penalty.

        Parameters
        ----------
        level : float, optional
            By default the penalty at the solution.

        Returns
        -------
        ndarray of shape (2, 721)
            The x and y coordinates of a closed curve.
        """
        level = self.compute_penalty(self.solution) if level is None else level
        linear = np.abs(_CIRCLE).sum(axis=0)
        quadratic = self.pair_weight * np.abs(_CIRCLE.prod(axis=0))
        return _CIRCLE * 2 * level / (linear + np.sqrt(linear**2 + 4 * quadratic * level))

    def compute_loss_contour(self, loss: float) -> FloatArray:
        """Compute a level set of the loss.

        Parameters
        ----------
        loss : float
            The level.

        Returns
        -------
        ndarray of shape (2, 721)
            The x and y coordinates of a closed curve.
        """
        root = np.linalg.cholesky(np.linalg.inv(self.gram))
        return self.estimate[:, None] + np.sqrt(2 * loss) * root @ _CIRCLE

    def compute_cone_slope(self, correlation: ArrayLike | None = None) -> FloatArray:
        """Compute the slope of the cone of small errors v that do not raise the penalty.

        Around the true coefficients (1, 0), that cone is |v₂| ≤ slope |v₁|.

        Parameters
        ----------
        correlation : array, optional
            The correlations at which to evaluate it; by default the problem's own.

        Returns
        -------
        ndarray
            Of the shape of ``correlation``.
        """
        r = self.correlation if correlation is None else correlation
        return 1 / (1 + self.alpha * compute_similarities(SIMILARITIES[self.similarity], r))

    def compute_restricted_eigenvalue(self, correlation: ArrayLike | None = None) -> FloatArray:
        """Compute the minimum of v' gram v / v'v over that cone. The Lasso's is 1 − |r|.

        Parameters
        ----------
        correlation : array, optional
            The correlations at which to evaluate it; by default the problem's own.

        Returns
        -------
        ndarray
            Of the shape of ``correlation``.
        """
        r = np.asarray(self.correlation if correlation is None else correlation, float)
        slope = self.compute_cone_slope(r)
        return 1 - 2 * np.abs(r) * slope / (1 + slope**2)

    @property
    def table(self) -> pd.DataFrame:
        rows = {
            name: [*model.solution, float(model.compute_restricted_eigenvalue())]
            for name, model in (("IILasso", self), ("Lasso", self.lasso))
        }
        columns = ["b1", "b2", "restricted_eigenvalue"]
        return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("method")

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"Two variables with correlation {self.correlation:g}, λ = {self.lam:g}"
        ], self.table


def two_variables(
    correlation: float,
    *,
    correlation_penalty: float = 1.0,
    lam: float = 0.25,
    estimate: ArrayLike = (0.9, 0.5),
    similarity: str = "ratio",
) -> TwoVariables:
    """Solve IILasso exactly for two standardised variables.

    Parameters
    ----------
    correlation : float
        Their correlation, from −0.999 to 0.999.
    correlation_penalty : float, default 1
        α. 0 gives the Lasso.
    lam : float, default 0.25
        The penalty's weight λ.
    estimate : pair of float, default (0.9, 0.5)
        The least-squares coefficients.
    similarity : {"ratio", "absolute", "squared"}, default "ratio"
        As in `iilasso_path`.

    Returns
    -------
    TwoVariables

    Raises
    ------
    InputError
        If an option is out of range.

    Examples
    --------
    >>> import statscope
    >>> statscope.two_variables(0.8).solution.round(2).tolist()
    [1.05, 0.0]
    """
    centre = as_matrix(estimate).values.ravel()
    if len(centre) != 2:
        raise InputError(f"estimate must be two numbers, not {len(centre)}.")
    return TwoVariables(
        check_number(correlation, "correlation", -0.999, 0.999),
        check_correlation_penalty(correlation_penalty),
        check_choice(similarity, "similarity", SIMILARITIES),
        check_number(lam, "lam", 0),
        centre,
    )
