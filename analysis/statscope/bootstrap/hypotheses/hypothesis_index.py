"""Converting the outputs of a hypothesis function to hit counts."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
import pandas as pd

from statscope.checks import IntArray
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError

MAX_HYPOTHESES = 1_000_000


class HypothesisIndex:
    """Maps hypothesis labels to row indices.

    Workers call `count_hits`. Only `tabulate` and `reindex_hits`, in the main process, add labels.
    """

    def __init__(self, observed: Any) -> None:
        if observed is None:
            raise InputError("hypothesis returned None on the data themselves.")
        self.open_ended = isinstance(observed, Set)
        self._shape = () if self.open_ended else _as_boolean_array(observed).shape
        self.indices = {name: k for k, name in enumerate(self._list_labels(observed))}
        self.observed = set(np.flatnonzero(self.tabulate(self.count_hits([observed])[0])).tolist())

    def _list_labels(self, observed: Any) -> list[Hashable]:
        if self.open_ended:
            return list(observed)
        if isinstance(observed, Mapping | pd.Series):
            if len(set(observed.keys())) < len(observed):
                raise InputError("hypothesis returned two truth values with the same label.")
            return list(observed.keys())
        if len(self._shape) > 1:
            return list(np.ndindex(self._shape))
        return list(range(*self._shape)) if self._shape else ["hypothesis"]

    def count_hits(self, outputs: Iterable[Any]) -> tuple[Counter[Hashable] | IntArray, int]:
        """Return the hits of each hypothesis (by label, for sets) and the valid output count."""
        label_counts: Counter[Hashable] = Counter()
        hits, valid_count = np.zeros(0 if self.open_ended else len(self.indices), np.int64), 0
        for output in outputs:
            raise_if_cancelled()
            if output is None:
                continue
            if isinstance(output, Set) != self.open_ended:
                raise InputError("hypothesis must return a set always, or never.")
            if self.open_ended:
                label_counts.update(output)
            else:
                hits[self._find_true_indices(output)] += 1
            valid_count += 1
        return label_counts if self.open_ended else hits, valid_count

    def tabulate(self, hits: Counter[Hashable] | IntArray) -> IntArray:
        """Return the hits as an array, by index."""
        if not isinstance(hits, Counter):
            return hits
        return self.reindex_hits(list(hits), np.array(list(hits.values()), np.int64))

    def reindex_hits(self, names: Sequence[Hashable], hits: IntArray) -> IntArray:
        """Move each name's row of ``hits`` to its index, assigning new indices to new names."""
        indices = [self.indices.setdefault(name, len(self.indices)) for name in names]
        if len(self.indices) > MAX_HYPOTHESES:
            raise InputError(f"hypothesis found over {MAX_HYPOTHESES:,} distinct findings.")
        reindexed = np.zeros((len(self.indices), *hits.shape[1:]), np.int64)
        reindexed[indices] = hits
        return reindexed

    def _find_true_indices(self, output: Any) -> IntArray:
        booleans = _as_boolean_array(output)
        labelled = isinstance(output, Mapping | pd.Series)
        if booleans.shape != self._shape or (
            labelled and set(output.keys()) != self.indices.keys()
        ):
            raise InputError(
                "hypothesis returned other labels, or another shape, for a resample than for the "
                "data. To report a varying list of findings, return a set."
            )
        if labelled:
            return np.array([self.indices[name] for name in output.keys()], np.int64)[booleans]  # noqa: SIM118
        return np.flatnonzero(booleans)


def _as_boolean_array(output: Any) -> np.ndarray:
    booleans = np.asarray(list(output.values()) if isinstance(output, Mapping) else output)
    if booleans.dtype != bool:
        raise InputError(
            f"hypothesis returned {booleans.dtype} values. It must return a truth value, an array, "
            "Series or dict of them, or a set."
        )
    return booleans
