"""Tick positions and labels."""

import numpy as np

MAX_LOG_TICKS = 7
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MANTISSAS = (range(1, 10), (1, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


def truncate_label(name: object, most: int = 18) -> str:
    """A user's label, truncated to fit beside an axis."""
    text = str(name)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def make_log_ticks(low: float, high: float) -> dict[float, str]:
    """A few round numbers for a log axis, whether it spans many powers of ten or part of one."""
    powers = np.arange(np.floor(np.log10(low)), np.ceil(np.log10(high)) + 1)
    for mantissas in _MANTISSAS:
        ticks = np.outer(10**powers, mantissas).ravel()
        ticks = ticks[(low <= ticks) & (ticks <= high)]
        if len(ticks) <= MAX_LOG_TICKS:
            break
    if len(ticks) < 3:
        step = 10 ** np.floor(np.log10((high - low) / 2))
        ticks = step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
    ticks = ticks[:: 1 + (len(ticks) - 1) // MAX_LOG_TICKS]
    return {tick: _format_tick(tick) for tick in ticks.tolist()}


def _format_tick(value: float) -> str:
    mantissa, exponent = f"{value:e}".split("e")
    if float(mantissa) == 1 and abs(int(exponent)) > 4:
        return "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
    return f"{value:g}"
