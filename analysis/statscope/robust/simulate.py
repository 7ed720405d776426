"""Simulation of contaminated samples, and perturbations of a table."""

import numpy as np
import pandas as pd

from statscope.checks import Table, as_matrix, check_integer, check_number
from statscope.compute.rng import Rng, to_seed

MAX_ROWS = 1_000_000
TRUE_SLOPE = 1.0
PREDICTOR_SD = 2.0


def contaminated_sample(
    n: int = 100,
    dimension: int = 1,
    *,
    share: float = 0.2,
    distance: float = 8.0,
    angle: float = 0.0,
    spread: float = 1.0,
    regression: bool = False,
    rng: Rng = None,
) -> pd.DataFrame:
    """Simulate standard normal rows, of which the last ``share`` form an outlier cluster.

    For a given seed, the noise does not depend on the cluster's parameters.

    Parameters
    ----------
    n : int, default 100
        The number of rows.
    dimension : int, default 1
        The number of variables, at most 100. Ignored with ``regression``.
    share : float, default 0.2
        The fraction of rows in the cluster.
    distance : float, default 8.0
        The distance of the cluster's centre from the origin.
    angle : float, default 0.0
        Its direction in degrees, in the plane of the first two variables.
    spread : float, default 1.0
        The cluster's standard deviation.
    regression : bool, default False
        Return columns x and y, where the clean rows have y = x + standard normal noise.
    rng : int or numpy.random.Generator, optional
        The random seed. By default a new one is drawn.

    Returns
    -------
    DataFrame of shape (n, dimension), or (n, 2) with ``regression``
        The sample, indexed from 1.

    Raises
    ------
    InputError
        If a parameter is out of range.

    Examples
    --------
    >>> contaminated_sample(50, 2, rng=0).shape
    (50, 2)
    """
    n = check_integer(n, "n", 1, MAX_ROWS)
    column_count = 2 if regression else check_integer(dimension, "dimension", 1, 100)
    values = np.random.default_rng(to_seed(rng)).normal(size=(n, column_count))
    clean_count = n - get_outlier_count(n, share)
    radians = np.radians(check_number(angle, "angle"))
    values[clean_count:] *= check_number(spread, "spread", 0)
    values[clean_count:, :2] += (
        check_number(distance, "distance")
        * np.array([np.cos(radians), np.sin(radians)])[:column_count]
    )
    if regression:
        values[:clean_count, 0] *= PREDICTOR_SD
        values[:clean_count, 1] += TRUE_SLOPE * values[:clean_count, 0]
    names = (
        ["x", "y"][:column_count]
        if column_count <= 2
        else [f"x{j + 1}" for j in range(column_count)]
    )
    return pd.DataFrame(values, pd.RangeIndex(1, n + 1), names)


def get_outlier_count(n: int, share: float) -> int:
    return round(n * check_number(share, "share", 0, 1))


def move_row(table: Table, row: int, shifts: list[float]) -> pd.DataFrame:
    """Return a copy of a table with one row shifted.

    Parameters
    ----------
    table : table of shape (n_rows, n_columns)
        Numeric data.
    row : int
        The row number, counted from 1.
    shifts : list of float
        The shift of each leading column, in that column's standard deviations.

    Returns
    -------
    DataFrame of shape (n_rows, n_columns)
        The modified copy.

    Raises
    ------
    InputError
        If ``table`` is not numeric, or ``row`` is out of range.

    Examples
    --------
    >>> move_row([[0.0], [2.0]], 2, [3.0]).to_numpy().tolist()
    [[0.0], [5.0]]
    """
    checked = as_matrix(table)
    values, count = checked.values.copy(), min(len(shifts), len(checked.columns))
    index = check_integer(row, "The row to move", 1, len(values)) - 1
    values[index, :count] += np.asarray(shifts[:count]) * values[:, :count].std(axis=0)
    return pd.DataFrame(values, checked.rows, checked.columns)


def shear(table: Table, amount: float, *, in_sd: bool = False) -> pd.DataFrame:
    """Return a copy of a table with a multiple of the second column added to the first.

    Parameters
    ----------
    table : table of shape (n_rows, n_columns)
        Numeric data, with at least two columns.
    amount : float
        The shear factor.
    in_sd : bool, default False
        Measure both columns in their standard deviations.

    Returns
    -------
    DataFrame of shape (n_rows, n_columns)
        The sheared copy.

    Raises
    ------
    InputError
        If ``table`` is not numeric, or has fewer than two columns.

    Examples
    --------
    >>> shear([[1.0, 2.0], [0.0, 1.0]], 0.5).to_numpy().tolist()
    [[2.0, 2.0], [0.5, 1.0]]
    """
    checked = as_matrix(table, min_columns=2)
    values = checked.values.copy()
    first_sd, second_sd = values[:, :2].std(axis=0) if in_sd else (1.0, 1.0)
    if second_sd > 0:
        values[:, 0] += check_number(amount, "shear") * first_sd / second_sd * values[:, 1]
    return pd.DataFrame(values, checked.rows, checked.columns)
