"""Cutting the response into slices, by the rule of R's dr. Equal values always stay together."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from statscope.checks import FloatArray, IntArray
from statscope.reduction.response import Response

DENSE_CELLS = 2**14  # below this, building a sparse matrix takes longer than a dense product


@dataclass(frozen=True)
class Slices:
    """The slice of each row, and each slice's size and smallest and largest response."""

    of_row: IntArray
    sizes: IntArray
    lowest: FloatArray
    highest: FloatArray

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def shares(self) -> FloatArray:
        return self.sizes / len(self.of_row)

    def compute_means(self, values: FloatArray) -> FloatArray:
        """The column means within each slice, of shape (slices, columns)."""
        n = len(self.of_row)
        if n * len(self) <= DENSE_CELLS:
            membership = np.zeros((len(self), n))
            membership[self.of_row, np.arange(n)] = 1
        else:
            membership = csc_array((np.ones(n), self.of_row, np.arange(n + 1)), (len(self), n))
        return membership @ values / self.sizes[:, None]

    def split(self, values: FloatArray) -> list[FloatArray]:
        """The rows of each slice."""
        return np.split(values[np.argsort(self.of_row, kind="stable")], np.cumsum(self.sizes[:-1]))


def slice_response(response: Response, n_slices: int) -> Slices:
    """A slice per class or per value if there are few, and else about ``n_slices``."""
    ordered = np.sort(response.values)
    ends = (ordered != np.concatenate((ordered[1:], [np.inf]))).nonzero()[0] + 1
    if response.classes is None and len(ends) > n_slices:
        ends = _find_slice_ends(ends, n_slices)
    starts, highest = np.concatenate(([0], ends[:-1])), ordered[ends - 1]
    return Slices(highest.searchsorted(response.values), ends - starts, ordered[starts], highest)


def _find_slice_ends(tie_ends: IntArray, n_slices: int) -> IntArray:
    n = int(tie_ends[-1])
    step, end, ends = n // n_slices, 0, []
    while end < n - 2:
        end = int(tie_ends[tie_ends.searchsorted(min(end + step, n))])
        ends.append(end)
    if len(ends) == 1:  # a large tie near the maximum left one slice: cut just below it
        below = tie_ends[:-1]
        return np.array([below[np.abs(below - n / 2).argmin()], n])
    return np.array([*ends[:-1], n])
