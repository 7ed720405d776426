"""The extrapolation that turns a z curve into an AU value."""

import numpy as np
from numpy.typing import ArrayLike

from statscope.checks import FloatArray


def evaluate_taylor_series(derivatives: FloatArray, scale: ArrayLike, terms: int) -> FloatArray:
    """Evaluate ψ at σ² = ``scale`` from ``terms`` derivatives at σ² = 1 (axis 0: ψ, ψ′, ψ″)."""
    step = np.asarray(scale, float) - 1
    factors = (1.0, step, step**2 / 2)
    return np.asarray(sum(derivatives[order] * factors[order] for order in range(terms)))
