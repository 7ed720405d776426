"""The driver of the kernels, which converts between the user's units and theirs."""

from functools import partial

import numpy as np

from statscope.checks import FloatArray
from statscope.compute.interrupts import run_interruptibly
from statscope.errors import InputError
from statscope.sparse import workspace
from statscope.sparse.design import StandardizedDesign
from statscope.sparse.kernels.path import solve_path
from statscope.sparse.kernels.penalty import GROUPS, MATRIX, NO_PAIRS, PenaltyParameters
from statscope.sparse.kernels.state import KernelData, PathOutput
from statscope.sparse.null_fit import MAX_ACTIVE, fit_null
from statscope.sparse.penalties import PenaltySpec

INITIAL_CAPACITY = 400  # a path that needs more slots restarts with four times as many
MAX_CACHE_CELLS = 2**25
SHORT_PATH_WORK = 10**7  # rows × columns × lambdas
MIN_GRADIENT = 1e-10  # a gradient below this is rounding error


class Solver:
    """Paths of any penalty on one design. λ and the results are in the user's units."""

    def __init__(self, design: StandardizedDesign) -> None:
        self.design = design
        problem = design.problem
        self._root = np.sqrt(design.row_weights)
        self._response = (
            problem.y
            if problem.logistic
            else (problem.y - design.y_mean) / design.y_scale * self._root
        )
        self._factors = np.where(design.constant, np.inf, design.factors)
        self._unique_factors = self._factors.copy()
        self._unique_factors[design.duplicates] = np.inf
        self._null = fit_null(design, np.flatnonzero(self._unique_factors == 0), self._response)

    def find_largest_lambda(self, spec: PenaltySpec) -> float:
        """The λ at which the first variable is about to enter; 0 if none ever does."""
        design, residual = self.design, self._null.residual
        factors = np.where(self._unique_factors > 0, self._unique_factors, np.inf)
        gradients32 = (
            np.abs(design.columns32[:, : len(residual)] @ residual.astype(np.float32)) / factors
        )
        candidates = np.flatnonzero((gradients32 >= 0.99 * gradients32.max()) & (factors < np.inf))
        gradients = np.abs(residual @ design.get_unit_columns(candidates))
        largest = (gradients / factors[candidates])[gradients > MIN_GRADIENT].max(initial=0)
        return float(largest * design.y_scale / spec.l1_ratio)

    def solve(self, spec: PenaltySpec, lambdas: FloatArray, tolerance: float) -> PathOutput:
        """Solve at each of the decreasing ``lambdas``."""
        design, pairs = self.design, spec.pairs
        n, p = design.problem.X.values.shape
        factors = self._factors.copy() if allows_duplicates(spec) else self._unique_factors.copy()
        factors[design.duplicates[design.factors[design.duplicates] == 0]] = np.inf
        # With the smallest factor at 1, a violation in units of λ holds for every column.
        factor_scale = float(factors.min(where=(factors > 0), initial=np.inf))
        factor_scale = factor_scale if factor_scale < np.inf else 1.0
        factors /= factor_scale
        factor_scale *= spec.l1_ratio
        rule = spec.rule._replace(strength=spec.rule.strength * factor_scale)
        data = KernelData(
            design.problem.X.values, design.mean, design.scale, design.columns32,
            workspace.pad_vector(self._root), workspace.pad_vector(self._response), factors,
            design.problem.logistic, n, p,
        )  # fmt: skip
        stages = 2 if spec.from_lasso else 1
        max_capacity = min(p, MAX_ACTIVE)
        capacity = min(max_capacity, len(self._null.column_index) + min(n + 64, INITIAL_CAPACITY))
        while True:
            slots = capacity + 2  # the intercept, and a candidate column
            sets = [workspace.allocate_working_set(self._null, slots, p) for _ in range(stages)]
            screens = [workspace.allocate_screening_state(n, p) for _ in range(stages)]
            cache = workspace.allocate_pair_cache(
                slots, p * (pairs.kind != NO_PAIRS), MAX_CACHE_CELLS
            )
            count = len(lambdas)
            out = PathOutput(
                np.zeros((count, p)), np.empty(count), np.empty(count), np.empty(count, bool)
            )
            if run_interruptibly(
                partial(
                    solve_path,
                    data,
                    (sets[0], sets[-1]),
                    (screens[0], screens[-1]),
                    cache,
                    workspace.allocate_scratch(slots, n),
                    pairs,
                    (PenaltyParameters() if spec.from_lasso else rule, rule),
                    stages,
                    lambdas * (factor_scale / design.y_scale),
                    tolerance,
                    design.y_scale,
                    out,
                ),
                is_long=n * p * count > SHORT_PATH_WORK,
            ):
                out.intercept[:] += 0 if data.logistic else design.y_mean
                return out
            if capacity == max_capacity:
                raise InputError(
                    f"More than {MAX_ACTIVE:,} variables enter the model, which is the limit. "
                    "End the path at a larger lambda (min_ratio)."
                )
            capacity = min(max_capacity, 4 * capacity)


def allows_duplicates(spec: PenaltySpec) -> bool:
    """Whether the optimum may give nonzero coefficients to both of two duplicate columns."""
    return spec.pairs.diagonal > 0 or spec.pairs.kind in (GROUPS, MATRIX)
