"""Probabilities, written the same way in every lab."""

import numpy as np


def format_p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def format_short_p_value(p: float) -> str:
    """For a cell or the top of a bar."""
    return "?" if np.isnan(p) else "<.001" if p < 0.001 else f"{p:.3f}".removeprefix("0")


def format_percent(au: float) -> str:
    """Rounded down and capped, since no finite run shows 100%."""
    return "?" if np.isnan(au) else str(min(int(100 * au), 99))
