"""Which items to draw, when there is no room for them all."""

import numpy as np

from statscope.checks import FloatArray, IntArray


def select_evenly(count: int, most: int) -> IntArray:
    """Evenly spaced positions, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def select_non_overlapping(x: FloatArray, y: FloatArray, width: float, height: float) -> IntArray:
    """The positions of the labels of this size that overlap no earlier one that is kept."""
    overlaps = (np.abs(x - x[:, None]) < width) & (np.abs(y - y[:, None]) < height)
    kept: list[int] = []
    for position, neighbours in enumerate(overlaps):
        if not neighbours[kept].any():
            kept.append(position)
    return np.array(kept, np.int64)
