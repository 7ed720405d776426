"""The null model: the fit before any penalised variable enters."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from statscope.checks import FloatArray, IntArray
from statscope.errors import InputError
from statscope.results import format_truncated_list
from statscope.sparse.design import StandardizedDesign

MAX_ACTIVE = 4000  # each of the working set's square matrices then takes 128 MB
MAX_STEPS = 50


class NullFit(NamedTuple):
    """The intercept and the unpenalised columns, fitted alone."""

    column_index: np.ndarray
    columns: FloatArray
    coef: FloatArray
    residual: FloatArray


def fit_null(design: StandardizedDesign, index: IntArray, response: FloatArray) -> NullFit:
    """``index`` lists the unpenalised columns, and ``response`` is in the solver's units."""
    root_weights = np.sqrt(design.row_weights)
    columns = np.vstack([root_weights, design.get_unit_columns(index).T])
    coef = np.zeros(len(columns))
    names = design.problem.X.columns
    if len(index) and (len(index) > MAX_ACTIVE or np.linalg.matrix_rank(columns) < len(coef)):
        raise InputError(
            f"The unpenalised columns ({format_truncated_list(names[index])}) are too many, or "
            "one is a combination of the others. Leave one out, or let it be penalised."
        )
    if not design.problem.logistic:
        if len(index):
            coef = np.linalg.lstsq(columns.T, response)[0]
        return NullFit(index, columns, coef, response - coef @ columns)
    coef[0] = logit(design.y_mean)
    if not len(index):
        return NullFit(index, columns, coef, root_weights * (response - design.y_mean))
    for _ in range(MAX_STEPS):
        link = coef @ columns / root_weights
        residual = root_weights * np.where(response, expit(-link), -expit(link))
        hessian = columns * (expit(link) * expit(-link)) @ columns.T
        step, _, rank, _ = np.linalg.lstsq(hessian, columns @ residual)
        if np.abs(step).max() < 1e-10 and rank == len(coef):
            return NullFit(index, columns, coef, residual)
        coef += step / max(1, np.abs(step).max() / 2)
    raise InputError(
        f"The unpenalised columns ({format_truncated_list(names[index])}) separate the classes, "
        "wholly or in part, so their coefficients would be infinite. Let them be penalised."
    )
