"""The incoherence condition, under which a design allows support recovery."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import Table, as_matrix, as_paired_series, check_number
from statscope.errors import InputError
from statscope.sparse.design import make_design
from statscope.sparse.kernels.penalty import MATRIX
from statscope.sparse.penalties import check_correlation_penalty
from statscope.sparse.problem import make_problem
from statscope.sparse.similarity import as_similarity_spec, compute_similarities


def incoherence(
    X: Table,
    coef: ArrayLike,
    *,
    correlation_penalty: float = 1.0,
    response_sd: float | None = None,
    similarity: str | ArrayLike | pd.DataFrame = "ratio",
    diagonal: float = 0.0,
) -> float:
    """Compute the generalised incoherence of a linear model with known coefficients.

    Below 1, noise-free data at a small λ have a local minimum with the true signs, though descent
    need not find it. With ``correlation_penalty=0`` it is the Lasso's irrepresentable condition.

    Parameters
    ----------
    X : table of shape (n, p)
        The predictors.
    coef : array of length p
        The true coefficients.
    correlation_penalty : float, default 1
        α is this divided by ``response_sd``.
    response_sd : float, optional
        By default the standard deviation of ``X @ coef``.
    similarity : {"ratio", "absolute", "squared"} or matrix of shape (p, p), default "ratio"
        R_jk is |r|/(1 − |r|), |r| or r² for the correlation r, or comes from a symmetric matrix.
    diagonal : float, default 0
        R_jj, for a named similarity.

    Returns
    -------
    float

    Raises
    ------
    InputError
        If ``coef`` is all zero, or its nonzero columns are constant or collinear.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.incoherence(X, truth) < 1
    True
    """
    table = as_matrix(X, min_rows=2)
    names = table.columns
    truth = as_matrix(as_paired_series(coef, "coef", table, "column")).values[:, 0]
    active = np.flatnonzero(truth)
    if not len(active):
        raise InputError("Every true coefficient is zero. Give at least one that is not.")
    design = make_design(make_problem(X, table.values @ truth))
    correlations = design.get_unit_columns(slice(None)).T @ design.get_unit_columns(active)
    if np.linalg.matrix_rank(correlations[active]) < len(active):
        raise InputError("The true variables are constant or collinear, so none can be recovered.")
    pairs = as_similarity_spec(similarity, diagonal, names)
    if pairs.kind == MATRIX:
        similarity_columns = pairs.matrix[:, active]
    else:
        similarity_columns = compute_similarities(pairs.kind, correlations)
        similarity_columns[active, np.arange(len(active))] = pairs.diagonal
    y_scale = (
        design.y_scale if response_sd is None else check_number(response_sd, "response_sd", 1e-300)
    )
    alpha = check_correlation_penalty(correlation_penalty) / y_scale
    thresholds = 1 + alpha * similarity_columns @ np.abs(truth * design.scale)[active]
    weights = np.linalg.solve(correlations[active], np.sign(truth[active]) * thresholds[active])
    return float(np.delete(np.abs(correlations @ weights) / thresholds, active).max(initial=0))
