"""The three parts of the influence function, and the right angles between them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statscope.checks import FloatArray
from statscope.reduction.equation.roots import Root
from statscope.results import PrintableResult

# Each vector's coefficients of u, v and w.
VECTOR_COEFFICIENTS = {
    "u": (1, 0, 0),
    "v": (0, 1, 0),
    "w": (0, 0, 1),
    "v + w": (0, 1, 1),
    "u + v": (1, 1, 0),
    "u + v + w": (1, 1, 1),
}
ESTIMATOR_INFLUENCES = {"known": "u + v", "plug-in": "u + v + w", "kernel": "u"}
MIN_RELATIVE_LENGTH = 1e-6


@dataclass(frozen=True, repr=False, eq=False)
class Influence(PrintableResult):
    """The three parts of the Ma-Zhu estimators' influence function.

    An estimator's error is about the mean of u + v if m is known, of u + v + w if it is a plug-in,
    and of u alone if it is a kernel smooth.

    Attributes
    ----------
    u, v, w : ndarray of shape (n, free coefficients)
        In the coefficients' units. With e = a − m(t) and G = E(g | t), ``u`` comes from e ⊗ (g −
        G), ``v`` from e ⊗ G, and ``w`` from minus e ⊗ the linear projection of G.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.simulate_index(rng=1)
    >>> statscope.ma_zhu(X, y).influence.u.shape
    (200, 5)
    """

    u: FloatArray
    v: FloatArray
    w: FloatArray

    @cached_property
    def gram(self) -> FloatArray:
        """The mean inner products of u, v and w."""
        parts = self.u, self.v, self.w
        return np.array([[np.vdot(a, b) for b in parts] for a in parts]) / len(self.u)

    def compute_length(self, vector: str) -> float:
        """Compute the root mean square of a vector. Its square is n times a variance.

        Parameters
        ----------
        vector : str
            One of "u", "v", "w", "v + w", "u + v" and "u + v + w".

        Returns
        -------
        float
        """
        return float(np.sqrt(max(self._compute_inner_product(vector, vector), 0.0)))

    def compute_angle(self, first: str, second: str) -> float:
        """Compute the angle between two vectors.

        Parameters
        ----------
        first, second : str
            As in `compute_length`.

        Returns
        -------
        float
            In degrees; 90 if either vector has length zero.
        """
        lengths = self.compute_length(first), self.compute_length(second)
        if min(lengths) <= MIN_RELATIVE_LENGTH * self.compute_length("u + v"):
            return 90.0
        cosine = self._compute_inner_product(first, second) / (lengths[0] * lengths[1])
        return float(np.degrees(np.arccos(np.clip(cosine, -1, 1))))

    def _compute_inner_product(self, first: str, second: str) -> float:
        return float(np.array(VECTOR_COEFFICIENTS[first]) @ self.gram @ VECTOR_COEFFICIENTS[second])

    @property
    def table(self) -> pd.DataFrame:
        """Each vector's squared length, and its angles with u and w."""
        rows = [
            (self.compute_length(v) ** 2, self.compute_angle(v, "u"), self.compute_angle(v, "w"))
            for v in VECTOR_COEFFICIENTS
        ]
        return pd.DataFrame(
            rows, list(VECTOR_COEFFICIENTS), ["squared_length", "angle_to_u", "angle_to_w"]
        )

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        sums = "; ".join(f"{name}: {vector}" for name, vector in ESTIMATOR_INFLUENCES.items())
        return [f"Influence of {len(self.u):,} rows ({sums})"], self.table


def split_influence(
    root: Root, g: FloatArray, conditional_mean: FloatArray, projection: FloatArray
) -> Influence:
    """Compute u, v and w from g, its conditional mean given t, and its best linear predictor."""
    parts = g - conditional_mean, conditional_mean, -projection
    return Influence(*map(root.compute_influence, parts))
