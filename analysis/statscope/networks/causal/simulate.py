"""Data from a known causal graph, with errors of any shape."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import gammainccinv, ndtr

from statscope.checks import FloatArray, check_choice, check_integer, check_number
from statscope.compute.rng import Rng, to_seed

# (cause, effect): coefficient. Causes come before their effects, and the first edge is the one
# that is confounded, or that differs between groups.
GRAPHS = {
    "pair": {("x", "y"): 0.8},
    "network": {
        ("A", "B"): 0.8, ("A", "C"): 0.25, ("B", "C"): -0.7, ("B", "D"): 0.2, ("C", "E"): 0.6,
        ("D", "E"): 0.5,
    },
}  # fmt: skip
MAX_ROWS = 1_000_000
MAX_HIDDEN = 10
# below it the quantiles underflow, and the errors are nearly uniform
UNIFORM_SHAPE_THRESHOLD = -0.97


@dataclass(frozen=True, eq=False)
class CausalData:
    """A data set from `simulate_causal`.

    Attributes
    ----------
    X : DataFrame, shape (rows, variables)
        The observations.
    groups : Series or None
        Each row's group, if there are two.
    edges : DataFrame
        The first group's true edges: ``cause``, ``effect`` and ``coefficient``.

    Examples
    --------
    >>> simulate_causal("pair").edges.values.tolist()
    [['x', 'y', 0.8]]
    """

    X: pd.DataFrame
    groups: pd.Series | None
    edges: pd.DataFrame


def simulate_causal(
    graph: str = "network",
    *,
    n_rows: int = 300,
    shape: float = -1.0,
    confounding: float = 0.0,
    n_hidden: int = 1,
    difference: float | None = None,
    autocorrelation: float = 0.0,
    rng: Rng = None,
) -> CausalData:
    """Draw from a linear structural equation model whose errors have variance 1.

    Parameters
    ----------
    graph : {"network", "pair"}, default "network"
        Five variables with six edges, or two with one.
    n_rows : int, default 300
        Rows per group.
    shape : float, default -1.0
        From −1 (uniform) through 0 (Gaussian) to 1 (Laplace). The density is proportional to
        exp(−|e|ᵖ), with p = 2 / (1 + shape).
    confounding : float, default 0.0
        The standard deviation of the latent confounders' contribution to the first two variables.
    n_hidden : int, default 1
        The number of latent variables in that contribution. Each has the errors' shape.
    difference : float, optional
        Adds a second group, in which the first edge's coefficient is smaller by this much.
    autocorrelation : float, default 0.0
        Each error is a transformed Gaussian AR(1) series with this lag-1 correlation.
    rng : int or Generator, optional
        The seed.

    Returns
    -------
    CausalData

    Raises
    ------
    InputError
        If an argument is out of range.

    Examples
    --------
    >>> simulate_causal(n_rows=50, difference=0.4, rng=1).X.shape
    (100, 5)
    """
    edges = GRAPHS[check_choice(graph, "graph", GRAPHS)]
    n_rows = check_integer(n_rows, "n_rows", 1, MAX_ROWS)
    shape = check_number(shape, "shape", -1, 1)
    n_hidden = check_integer(n_hidden, "n_hidden", 1, MAX_HIDDEN)
    loading = check_number(confounding, "confounding") / math.sqrt(n_hidden)
    lag_correlation = check_number(autocorrelation, "autocorrelation", 0, 0.99)
    changes = [0.0] if difference is None else [0.0, check_number(difference, "difference")]
    names, first_edge = sorted({name for edge in edges for name in edge}), next(iter(edges))
    parts = []
    for change, stream in zip(changes, np.random.default_rng(to_seed(rng)).spawn(2), strict=False):
        normals = stream.normal(size=(n_rows, n_hidden + len(names)))
        for row in range(1, n_rows if lag_correlation else 0):
            normals[row] = (
                lag_correlation * normals[row - 1]
                + math.sqrt(1 - lag_correlation**2) * normals[row]
            )
        latent, errors = np.split(transform_normals(normals, shape).T, [n_hidden])
        values = dict(zip(names, errors, strict=True))
        for name in first_edge:
            values[name] += loading * latent.sum(axis=0)
        for (cause, effect), slope in (edges | {first_edge: edges[first_edge] - change}).items():
            values[effect] += slope * values[cause]
        parts.append(np.column_stack(list(values.values())))
    groups = pd.Series(np.repeat(["first", "second"], n_rows), name="group")
    true_edges = [(*edge, slope) for edge, slope in edges.items()]
    return CausalData(
        pd.DataFrame(np.vstack(parts), columns=names),
        None if difference is None else groups,
        pd.DataFrame(true_edges, columns=["cause", "effect", "coefficient"]),
    )


def compute_unit_variance_scale(power: float) -> float:
    """The s for which a density proportional to exp(−|e/s|ᵖ) has variance 1."""
    return math.sqrt(math.gamma(1 / power) / math.gamma(3 / power))


def transform_normals(normals: FloatArray, shape: float) -> FloatArray:
    """Errors at the same quantiles as ``normals``, so that they move smoothly with ``shape``."""
    if shape < UNIFORM_SHAPE_THRESHOLD:
        return math.sqrt(3) * (2 * ndtr(normals) - 1)
    power = 2 / (1 + shape)
    sizes = gammainccinv(1 / power, 2 * ndtr(-np.abs(normals))) ** (1 / power)
    return np.copysign(compute_unit_variance_scale(power) * sizes, normals)
