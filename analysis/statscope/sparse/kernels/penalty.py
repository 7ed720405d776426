"""Every penalty in one form: a term for each coefficient, and a term for each pair."""

from typing import NamedTuple

import numpy as np

from statscope.sparse.kernels.simd import inner_kernel

L1, MINIMAX, CLIPPED = range(3)
NO_PAIRS, RATIO, ABSOLUTE, SQUARED, GROUPS, MATRIX = range(6)
MIN_DISSIMILARITY = 1e-10


class PenaltyParameters(NamedTuple):
    """λ (Σ shape(b_j) + strength/2 Σ R_jk |b_j| |b_k|), with no absolute values if ``signed``."""

    shape: int = L1
    gamma: float = 0.0
    strength: float = 0.0
    signed: bool = False


class SimilaritySpec(NamedTuple):
    """The definition of the similarities R_jk."""

    kind: int = NO_PAIRS
    diagonal: float = 0.0
    groups: np.ndarray = np.empty(0, np.int64)
    matrix: np.ndarray = np.empty((0, 0))


@inner_kernel
def has_pairs(pairs: SimilaritySpec) -> bool:
    """Whether any R_jk may be above zero."""
    return pairs.kind != NO_PAIRS or pairs.diagonal > 0


@inner_kernel
def compute_similarity(pairs: SimilaritySpec, j: int, k: int, correlation: float) -> float:
    """R_jk, which is nondecreasing in the absolute correlation."""
    if pairs.kind == MATRIX:
        return pairs.matrix[j][k]
    if j == k:
        return pairs.diagonal
    size = min(abs(correlation), 1.0)
    if pairs.kind == RATIO:
        return size / max(1 - size, MIN_DISSIMILARITY)
    if pairs.kind == ABSOLUTE:
        return size
    if pairs.kind == SQUARED:
        return size * size
    return 1.0 if pairs.kind == GROUPS and pairs.groups[j] == pairs.groups[k] else 0.0


@inner_kernel
def get_penalty_piece(
    rule: PenaltyParameters, level: float, size: float
) -> tuple[float, float, float, float]:
    """The penalty's quadratic piece at ``size``: its slope, second derivative and interval."""
    if rule.shape == L1:
        return level, 0.0, 0.0, np.inf
    concave_start, concave_end = level if rule.shape == CLIPPED else 0.0, rule.gamma * level
    if size >= concave_end:
        return 0.0, 0.0, concave_end, np.inf
    if size < concave_start:
        return level, 0.0, 0.0, concave_start
    concavity = level / (concave_end - concave_start)
    return (concave_end - size) * concavity, -concavity, concave_start, concave_end


@inner_kernel
def compute_penalty(rule: PenaltyParameters, level: float, size: float) -> float:
    """One coefficient's penalty."""
    if rule.shape == L1 or level == 0:
        return level * size
    concave_start, concave_end = level if rule.shape == CLIPPED else 0.0, rule.gamma * level
    size = min(size, concave_end)
    return level * size - max(size - concave_start, 0.0) ** 2 * level / (
        2 * (concave_end - concave_start)
    )


@inner_kernel
def minimize_coordinate(
    rule: PenaltyParameters, level: float, target: float, curvature: float, size: float
) -> float:
    """The t ≥ 0 that minimises curvature t²/2 − target t + penalty(t).

    Where that is not convex, the penalty is replaced by its tangent at ``size``, which majorises
    it.
    """
    if rule.shape == L1 or level == 0:
        # the reciprocal does not depend on `target`, so it overlaps with its computation
        return max(target - level, 0.0) * (1 / curvature)
    concave_start, concave_end = level if rule.shape == CLIPPED else 0.0, rule.gamma * level
    concavity = level / (concave_end - concave_start)
    if curvature <= concavity:
        return max(target - get_penalty_piece(rule, level, size)[0], 0.0) / curvature
    if target <= level + curvature * concave_start:
        return max(target - level, 0.0) / curvature
    if target <= curvature * concave_end:
        return (target - concave_end * concavity) / (curvature - concavity)
    return target / curvature
