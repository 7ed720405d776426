"""Emulation of pandas' default float parser, up to pandas 3.0.

That parser is not correctly rounded. A saved run without the key "floats" has the hash of its
values, which can differ in their last bits from those that `read_table` gives.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from statscope.checks import FloatArray
from statscope.compute.cancellation import raise_if_cancelled

Converter = Callable[[FloatArray], FloatArray]
MAX_DIGITS = 17  # the parser ignores any further ones, and counts leading zeros
EXACT_DIGITS = 15
BLOCK_VALUES = 100_000


def _parse_float(text: str) -> float:
    """pandas' ``precise_xstrtod``: sum the digits in a double, then scale by a power of ten."""
    mantissa, _, exponent = text.lstrip("-").partition("e")
    integer_part, _, fraction = mantissa.partition(".")
    digits = (integer_part + fraction)[:MAX_DIGITS]
    number = float(digits[:EXACT_DIGITS])
    power = int(exponent or 0) + len(integer_part) - len(digits)
    for digit in digits[EXACT_DIGITS:]:
        number = number * 10 + int(digit)
    if power < -308:
        number, power = number / float(f"1e{-308 - power}"), -308
    number = number * float(f"1e{power}") if power > 0 else number / float(f"1e{-power}")
    return -number if text.startswith("-") else number


def _convert_values(format_spec: str, values: FloatArray) -> FloatArray:
    converted = np.array(values, np.float64, order="C")
    cells = converted.reshape(-1)
    for start in range(0, len(cells), BLOCK_VALUES):
        raise_if_cancelled()
        block = cells[start : start + BLOCK_VALUES]
        is_finite = np.isfinite(block)
        block[is_finite] = [_parse_float(format(x, format_spec)) for x in block[is_finite].tolist()]
    return converted


# The original text is unavailable, so it is regenerated in each common writer's format: Python and
# pandas, C at full precision, numpy.savetxt, and C with 16 digits.
LEGACY_FLOAT_CONVERTERS: tuple[Converter, ...] = tuple(
    partial(_convert_values, format_spec) for format_spec in ("", ".17g", ".18e", ".16g")
)
