"""Drawing a resample's row indices: independently, stratified by group, or in blocks."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import IntArray, check_integer, require_same_labels
from statscope.checks.tables import fill_masked, get_shape, to_pandas
from statscope.compute.rng import Purpose, draw_uniforms
from statscope.errors import InputError

MIN_ROWS = 5


class RowSampler:
    """Each group keeps its proportion of the rows. Blocks are circular within their group."""

    def __init__(self, data: Any, groups: ArrayLike | None, block_length: int) -> None:
        self._is_single = not isinstance(data, tuple)
        parts = tuple(map(to_pandas, (data,) if self._is_single else data))
        groups = to_pandas(groups)
        lengths = [(*get_shape(part), 0)[0] for part in parts]
        self.parts = [
            p if isinstance(p, pd.DataFrame | pd.Series) else fill_masked(p) for p in parts
        ]
        if len(set(lengths)) != 1 or lengths[0] < MIN_ROWS:
            raise InputError(
                f"data needs at least {MIN_ROWS} rows, and as many in each part; it has {lengths}."
            )
        self.n_rows = n = lengths[0]
        labelled = [part for part in parts if isinstance(part, pd.DataFrame | pd.Series)]
        for first in labelled[:1]:
            for part in labelled[1:]:
                require_same_labels(part, "A part of data", first.index, "the first")
            require_same_labels(groups, "groups", first.index, "data")
        codes = np.zeros(n, int) if groups is None else pd.factorize(fill_masked(groups).ravel())[0]
        if len(codes) != n or codes.min() < 0:
            raise InputError(f"groups needs one label, not missing, for each of the {n} rows.")
        self.groups = codes
        self._order, self._sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
        self._starts, self._codes = np.cumsum(self._sizes) - self._sizes, np.sort(codes)
        if self._sizes.max() == 1:
            raise InputError(
                "Every group has one row, so resampling within groups changes nothing."
            )
        self.block_length = check_integer(
            block_length, "block_length", 1, max(1, self._sizes.max() // 2)
        )

    def copy_data(self) -> Any:
        """A copy of the data, in the form of a resample."""
        return self.take_rows(np.arange(self.n_rows))

    def take_rows(self, rows: IntArray) -> Any:
        parts = tuple(part.take(rows, axis=0) for part in self.parts)
        return parts[0] if self._is_single else parts

    def draw_indices(self, seed: int, size: int, first: int, stop: int) -> list[IntArray]:
        slots = np.arange(size)
        group = self._codes[(2 * slots + 1) * self.n_rows // (2 * size)]
        step = (slots - np.searchsorted(group, group)) % self.block_length
        starts, lengths = self._starts[group], self._sizes[group]
        resamples = []
        for index in range(first, stop):
            uniforms = draw_uniforms(seed, index, Purpose.ROWS, (size, 1))[slots - step, 0]
            resamples.append(
                self._order[starts + ((uniforms * lengths).astype(int) + step) % lengths]
            )
        return resamples
