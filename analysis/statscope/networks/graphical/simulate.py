"""Normal data from a known graph."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import cholesky, solve_triangular

from statscope.checks import FloatArray, IntArray, check_choice, check_integer
from statscope.compute.rng import Rng, to_seed
from statscope.networks.graphical.sample import MAX_VARIABLES, MIN_ROWS
from statscope.results import PrintableResult

GRAPHS = ("stars", "tree", "chain")
STAR_SIZE = 20
EDGE_VALUE = 0.3
SMALLEST_EIGENVALUE = 0.2
MAX_CELLS = 50_000_000


@dataclass(frozen=True, repr=False, eq=False)
class GraphData(PrintableResult):
    """A sample from a known graph.

    Attributes
    ----------
    X : DataFrame of shape (n_rows, n_variables)
    edges : DataFrame
        The true edges, in the columns ``first`` and ``second``.
    precision : ndarray of shape (n_variables, n_variables)
        The true precision of the unstandardised columns.
    """

    X: pd.DataFrame
    edges: pd.DataFrame
    precision: FloatArray

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        n, p = self.X.shape
        return [f"{n:,} rows of {p:,} variables, with {len(self.edges):,} edges"], self.edges


def simulate_graph(
    graph: str = "stars", *, n_variables: int = 100, n_rows: int = 200, rng: Rng = None
) -> GraphData:
    """Draw from "stars" of 20 variables, a preferential-attachment "tree", or a "chain".

    The precision is 0.3 on each edge, with the diagonal that makes its least eigenvalue 0.2.
    With one seed, more rows extend the same sample.

    Parameters
    ----------
    graph : {"stars", "tree", "chain"}, default "stars"
    n_variables : int, default 100
    n_rows : int, default 200
    rng : int or numpy.random.Generator, optional
        The seed. Drawn by default.

    Returns
    -------
    GraphData

    Raises
    ------
    InputError
        If an argument is invalid or out of range.

    Examples
    --------
    >>> len(simulate_graph("chain", n_variables=5, rng=1).edges)
    4
    """
    check_choice(graph, "graph", GRAPHS)
    p = check_integer(n_variables, "n_variables", 2, MAX_VARIABLES)
    n = check_integer(n_rows, "n_rows", MIN_ROWS, MAX_CELLS // p)
    random = np.random.default_rng(to_seed(rng))
    first, second = _generate_edges(graph, p, random)
    precision = np.zeros((p, p))
    precision[first, second] = precision[second, first] = EDGE_VALUE
    np.fill_diagonal(precision, SMALLEST_EIGENVALUE - np.linalg.eigvalsh(precision)[0])
    values = solve_triangular(cholesky(precision), random.standard_normal((n, p)).T).T
    names = pd.Index([f"x{k + 1}" for k in range(p)])
    edges = pd.DataFrame({"first": names[first], "second": names[second]})
    return GraphData(pd.DataFrame(values, columns=names), edges, precision)


def _generate_edges(graph: str, p: int, random: np.random.Generator) -> tuple[IntArray, IntArray]:
    later = np.arange(1, p)
    if graph == "chain":
        return later - 1, later
    if graph == "stars":
        leaves = later[later % STAR_SIZE > 0]
        return leaves - leaves % STAR_SIZE, leaves
    ends = [0, 1]  # a node is listed once for each of its edges
    for node in range(2, p):
        ends += [ends[random.integers(len(ends))], node]
    return np.array(ends[::2]), later
