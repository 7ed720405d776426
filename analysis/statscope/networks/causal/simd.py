"""Arithmetic that the compiler can vectorise with SIMD instructions."""

from statscope.compute.jit import FASTMATH_FLAGS, kernel

vectorised = kernel(fastmath=FASTMATH_FLAGS)
MAX_EXPONENT = 40.0


@kernel(fastmath={"contract"}, forceinline=True)
def exp_negative(t: float) -> float:
    """exp(−t) for t ≥ 0, to within 1e-13. A call to ``exp`` would keep its loop scalar."""
    s = (t if t < MAX_EXPONENT else MAX_EXPONENT) * (-1 / 256)
    tail = 1 / 24 + s * (1 / 120 + s * (1 / 720 + s * (1 / 5040)))
    value = 1 + s * (1 + s * (1 / 2 + s * (1 / 6 + s * tail)))
    for _ in range(8):
        value *= value
    return value
