"""Six predictors with mean 0 and identity covariance, and a response that depends on an index."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from statscope.checks import (
    FloatArray,
    Table,
    as_matrix,
    check_choice,
    check_integer,
    check_number_field,
)
from statscope.compute.rng import Purpose, Rng, draw_uniforms, to_seed
from statscope.preprocessing.whitening import whiten_table
from statscope.reduction.moments.sir import SLICED_METHODS, fit_moments
from statscope.reduction.response import as_response
from statscope.reduction.subspaces import subspace_distance

BETA = np.array([1, 0.5, -0.5, 0.5, -0.5, 0])
SECOND_BETA = np.array([0, 1, 1, 0, 0, 0])
VARIABLE_NAMES = [f"x{j + 1}" for j in range(len(BETA))]
MAX_ROWS = 1_000_000

# Functions of the standard normal indices s and r. Only the ratio (Li 1991) uses r.
LINKS: dict[str, Callable[[FloatArray, FloatArray], FloatArray]] = {
    "wave": lambda s, r: s + np.sin(2 * s),
    "linear": lambda s, r: s,
    "quadratic": lambda s, r: s + (s**2 - 1) / 2,
    "symmetric": lambda s, r: s**2,
    "ratio": lambda s, r: s / (0.5 + (r + 1.5) ** 2),
}


class IndexSample(NamedTuple):
    """A sample from `simulate_index`.

    Attributes
    ----------
    X : DataFrame of shape (n, 6)
        The predictors.
    y : Series of length n
        The response.
    directions : ndarray of shape (6, d)
        The true directions.

    Examples
    --------
    >>> simulate_index("ratio", rng=1).directions.shape
    (6, 2)
    """

    X: pd.DataFrame
    y: pd.Series
    directions: FloatArray


@dataclass(frozen=True)
class IndexDesign:
    """y = link(s) + noise ε. ``bend`` is the correlation of x6 with s²; 0 keeps linearity."""

    link: str = "wave"
    noise: float = 0.5
    bend: float = 0.0

    def __post_init__(self) -> None:
        check_choice(self.link, "link", LINKS)
        check_number_field(self, "noise", 0.01, 100)
        check_number_field(self, "bend", 0, 0.95)

    def compute_index(self, X: FloatArray) -> FloatArray:
        return X @ BETA / np.sqrt(2)

    def compute_response_mean(self, X: FloatArray) -> FloatArray:
        """E(y | X)."""
        return LINKS[self.link](self.compute_index(X), X @ SECOND_BETA / np.sqrt(2))

    def compute_x6_mean(self, s: FloatArray) -> FloatArray:
        """E(x6 | s)."""
        return self.bend * (s**2 - 1) / np.sqrt(2)

    def transform_normals(self, normals: FloatArray) -> tuple[FloatArray, FloatArray]:
        """X and y from seven independent standard normal columns."""
        X = normals[:, :-1].copy()
        X[:, -1] = (
            self.compute_x6_mean(self.compute_index(X)) + np.sqrt(1 - self.bend**2) * X[:, -1]
        )
        return X, self.compute_response_mean(X) + self.noise * normals[:, -1]

    def draw_sample(self, n: int, seed: int, replicate: int) -> tuple[FloatArray, FloatArray]:
        uniforms = draw_uniforms(seed, replicate, Purpose.OUTER_NOISE, (n, len(BETA) + 1))
        return self.transform_normals(ndtri(uniforms))


def simulate_index(
    link: str = "wave", *, n: int = 200, noise: float = 0.5, bend: float = 0.0, rng: Rng = None
) -> IndexSample:
    """Simulate a response that depends on X through s = (x1 + (x2 − x3 + x4 − x5) / 2) / √2.

    Parameters
    ----------
    link : str, default "wave"
        "wave" (s + sin 2s), "linear", "quadratic" (s + (s² − 1) / 2), "symmetric" (s²) or "ratio",
        s / (0.5 + (r + 1.5)²), which has a second index r = (x2 + x3) / √2.
    n : int, default 200
        The number of rows.
    noise : float, default 0.5
        The standard deviation of the response's error.
    bend : float, default 0
        The correlation of x6 with s². Above 0 it violates the linearity condition.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.

    Returns
    -------
    IndexSample
        The tuple (X, y, directions).

    Raises
    ------
    InputError
        If an option is out of range.

    Examples
    --------
    >>> simulate_index(rng=1).X.shape
    (200, 6)
    """
    X, y = IndexDesign(link, noise, bend).draw_sample(
        check_integer(n, "n", 10, MAX_ROWS), to_seed(rng), 0
    )
    truth = np.column_stack([BETA, SECOND_BETA] if link == "ratio" else [BETA])
    return IndexSample(pd.DataFrame(X, columns=VARIABLE_NAMES), pd.Series(y, name="y"), truth)


def slice_count_errors(X: Table, y: Table, truth: Table, counts: Iterable[int]) -> pd.DataFrame:
    """Compute each slicing method's distance from the true directions, by slice count.

    Parameters
    ----------
    X : table of shape (n, p)
        Numeric predictors.
    y : column of length n
        The response.
    truth : table of shape (p, d)
        The true directions.
    counts : iterable of int
        The numbers of slices.

    Returns
    -------
    DataFrame
        `subspace_distance`, with a row per count and a column per method.

    Raises
    ------
    InputError
        If the data or an option is invalid.

    Examples
    --------
    >>> slice_count_errors(*simulate_index(rng=1), [5, 10]).columns.tolist()
    ['sir', 'save', 'directional']
    """
    table, d, counts = as_matrix(X, min_rows=3), as_matrix(truth).values.shape[1], list(counts)
    response, whitening = as_response(y, table), whiten_table(table)

    def compute_error(method: str, count: int) -> float:
        n_directions = min(d, count - 1) if method == "sir" else d
        fit = fit_moments(
            table, response, whitening, method=method, n_slices=count, n_directions=n_directions
        )
        return subspace_distance(fit.directions, truth)

    errors = {
        method: [compute_error(method, count) for count in counts] for method in SLICED_METHODS
    }
    return pd.DataFrame(errors, pd.Index(counts, name="n_slices"))
