"""The logistic loss by power series, since the C library's exp and log do not vectorise."""

import math
from functools import reduce
from typing import Any

import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic

from statscope.sparse.kernels.simd import inner_kernel

_LOG_2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
_ATANH_SERIES = tuple(1 / k for k in range(31, 0, -2))
MAX_MARGIN = 700.0  # beyond it the odds leave the range of a float


@intrinsic
def _evaluate_polynomial(typing: Any, terms: Any, x: Any) -> Any:
    """Horner's rule, unrolled so that the enclosing loop can be vectorised."""

    def generate_ir(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        terms, x = cgutils.unpack_tuple(builder, values[0]), values[1]
        return reduce(lambda total, term: builder.fadd(builder.fmul(total, x), term), terms)

    return terms.dtype(terms, terms.dtype), generate_ir


@inner_kernel
def compute_logistic_loss(
    link: np.ndarray, response: np.ndarray, root_weights: np.ndarray, length: int
) -> float:
    """Overwrite ``link`` with the residual, both times ``root_weights``, and return the loss."""
    loss = 0.0
    for i in range(length):
        root, sign = root_weights[i], 2 * response[i] - 1
        margin = sign * link[i] / root
        size = abs(margin) if abs(margin) < MAX_MARGIN else MAX_MARGIN
        halvings = np.int32(size / _LOG_2 + 0.5)
        power = np.int64((1023 - halvings) << 52).view(np.float64)  # 2 ** -halvings
        odds = power * _evaluate_polynomial(_EXP_SERIES, halvings * _LOG_2 - size)
        ratio = odds / (2 + odds)
        log1p_odds = 2 * ratio * _evaluate_polynomial(_ATANH_SERIES, ratio * ratio)
        loss += root * root * (log1p_odds - min(margin, 0.0))
        link[i] = sign * root * (odds if margin > 0 else 1.0) / (1 + odds)
    return loss
