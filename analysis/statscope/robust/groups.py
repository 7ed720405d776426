"""Recovery of indicator groups whose rows a regression classifies entirely as outliers.

An indicator's coefficient depends only on the rows of its group. If the search sample contains
none of them, or only an outlier, they all get zero weight and the coefficient has zero gradient.
"""

from collections.abc import Iterator

import numpy as np

from statscope.checks import FloatArray
from statscope.robust.inputs import StandardisedData
from statscope.robust.problem import Problem, invert_triangular
from statscope.robust.search import count_distinct_values

ZERO_TOLERANCE = 1e-9


def recover_groups(inputs: StandardisedData, frame: FloatArray) -> FloatArray:
    """Return ``frame``, shifted to the median of each group that consists mostly of outliers."""
    problem = inputs.problem
    binary_columns = 1 + np.flatnonzero(count_distinct_values(inputs.sample) <= 2)
    if not len(binary_columns):
        return frame
    frame = frame.copy()
    residuals = invert_triangular(frame)[-1] @ problem.data
    for contrast in _generate_contrasts(problem, binary_columns):
        projection = contrast @ problem.data
        group = np.abs(projection) > ZERO_TOLERANCE * np.abs(projection).max()
        inlier_count = np.count_nonzero(residuals**2 <= problem.inlier_cutoff)
        if np.mean(residuals[group] ** 2 <= problem.inlier_cutoff) > 0.5:
            continue
        shift = np.quantile(residuals[group] / projection[group], 0.5, method="lower")
        shifted_residuals = residuals - shift * projection
        if np.count_nonzero(shifted_residuals**2 <= problem.inlier_cutoff) > inlier_count:
            frame[-1] += shift * frame[-1, -1] * (contrast @ frame)
            residuals = shifted_residuals
    return frame


def _generate_contrasts(problem: Problem, binary_columns: np.ndarray) -> Iterator[FloatArray]:
    """Yield linear functions of the predictors that are zero outside one group of rows."""
    low, high = problem.data[binary_columns].min(axis=1), problem.data[binary_columns].max(axis=1)
    identity = np.eye(problem.size)
    indicators = (identity[binary_columns] - low[:, None] * identity[0]) / (high - low)[:, None]
    yield from indicators
    yield from identity[0] - indicators
    # A factor's baseline is the rows in which none of its indicators is set.
    is_set = problem.data[binary_columns] > low[:, None]
    factor: list[int] = []
    is_assigned = np.zeros(problem.n, bool)
    for index, rows in enumerate([*is_set, np.ones(problem.n, bool)]):
        if (rows & is_assigned).any():
            if len(factor) > 1:
                yield identity[0] - indicators[factor].sum(axis=0)
            factor, is_assigned = [], np.zeros(problem.n, bool)
        factor.append(index)
        is_assigned |= rows
