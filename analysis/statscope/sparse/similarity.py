"""The similarity R_jk of two variables: from their correlation, their groups or a matrix."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import FloatArray, IntArray, as_matrix, check_choice, check_number
from statscope.errors import InputError
from statscope.sparse.design import StandardizedDesign
from statscope.sparse.kernels import penalty as codes
from statscope.sparse.kernels.penalty import SimilaritySpec

SIMILARITIES = {"ratio": codes.RATIO, "absolute": codes.ABSOLUTE, "squared": codes.SQUARED}
MAX_STRENGTH = 1e6
GROUP_CORRELATION = 0.7
MAX_GROUPS = 100


def as_similarity_spec(similarity: Any, diagonal: float, names: pd.Index) -> SimilaritySpec:
    """Validate a named similarity, or the user's matrix."""
    if isinstance(similarity, str):
        kind = SIMILARITIES[check_choice(similarity, "similarity", SIMILARITIES)]
        return SimilaritySpec(kind, check_number(diagonal, "diagonal", 0, MAX_STRENGTH))
    if diagonal:
        raise InputError("diagonal must be 0 with a similarity matrix, which has its own.")
    if np.shape(similarity) != (len(names), len(names)):
        raise InputError(
            f"similarity must be one of {list(SIMILARITIES)}, or a matrix with a row and a column "
            f"for each of the {len(names):,} variables; its shape is {np.shape(similarity)}."
        )
    if isinstance(similarity, pd.DataFrame) and names.isin(similarity.columns).all():
        labelled_rows = names.isin(similarity.index).all()
        rows = similarity if labelled_rows else similarity.set_axis(similarity.columns)
        similarity = rows.loc[names, names]
    matrix = as_matrix(similarity).values
    for j, k in np.argwhere((matrix < 0) | ~np.isclose(matrix, matrix.T))[:1]:
        raise InputError(
            f"similarity must be symmetric and not negative, but for '{names[j]}' and "
            f"'{names[k]}' it holds {matrix[j, k]:g} and {matrix[k, j]:g}."
        )
    return SimilaritySpec(codes.MATRIX, matrix=(matrix + matrix.T) / 2)


def compute_similarities(kind: int, correlations: ArrayLike) -> FloatArray:
    """The off-diagonal R_jk at these correlations, by the kernels' formula."""
    formula = np.vectorize(codes.compute_similarity.py_func, otypes=[float], excluded={0})
    return formula(SimilaritySpec(kind), 0, 1, correlations)


def cluster_columns(design: StandardizedDesign) -> IntArray:
    """Cluster the columns by farthest-point traversal, each with its most correlated centre.

    The column least correlated with the centres so far is the next centre, until every column has a
    correlation of `GROUP_CORRELATION` with one, or there are `MAX_GROUPS`.
    """
    best_correlation = design.constant.astype(np.float32)
    groups = np.zeros(len(best_correlation), np.int64)
    for group in range(MAX_GROUPS):
        if best_correlation.min() >= GROUP_CORRELATION:
            break
        correlation_sizes = np.abs(design.columns32 @ design.columns32[best_correlation.argmin()])
        groups[correlation_sizes > best_correlation] = group
        np.maximum(best_correlation, correlation_sizes, out=best_correlation)
    return groups
