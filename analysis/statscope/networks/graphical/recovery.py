"""An estimated graph against a known one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statscope.checks import IntArray, Table, as_frame
from statscope.errors import InputError
from statscope.results import PrintableResult, format_truncated_list


@dataclass(frozen=True, repr=False, eq=False)
class Recovery(PrintableResult):
    """An estimated graph compared with a reference graph.

    Attributes
    ----------
    found, false, missed : ndarray of shape (n_edges, 2)
        The edges in both graphs, only in the estimate, and only in the reference, as indices.
    names : Index
        The variables that the indices refer to.
    """

    found: IntArray
    false: IntArray
    missed: IntArray
    names: pd.Index

    @property
    def f1(self) -> float:
        """The share of the two graphs' edges that they have in common; 1 if neither has any."""
        shared = 2 * len(self.found)
        total = shared + len(self.false) + len(self.missed)
        return shared / total if total else 1.0

    @property
    def table(self) -> pd.DataFrame:
        """A row per edge: ``first``, ``second`` and its ``verdict``."""
        groups = {"found": self.found, "false": self.false, "missed": self.missed}
        first, second = np.concatenate(list(groups.values())).T
        verdict = np.repeat(list(groups), list(map(len, groups.values())))
        return pd.DataFrame(
            {"first": self.names[first], "second": self.names[second], "verdict": verdict}
        )

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"{len(self.found):,} edges found, {len(self.false):,} false and "
            f"{len(self.missed):,} missed: F1 {self.f1:.2f}"
        ], self.table


def index_reference_edges(reference: Table, names: pd.Index) -> IntArray:
    """The distinct edges of a list of named pairs, as positions with the smaller first."""
    pairs = as_frame(reference)
    if pairs.shape[1] != 2:
        raise InputError(
            f"The reference needs two columns, for the ends of each edge, not {pairs.shape[1]}."
        )
    ends = np.column_stack([names.get_indexer(pairs.iloc[:, side]) for side in (0, 1)])
    for row, side in np.argwhere(ends < 0)[:1]:
        raise InputError(
            f"The reference names '{pairs.iloc[row, side]}', which is none of the variables "
            f"({format_truncated_list(names)}). Correct it, or remove that edge."
        )
    return np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0)


def compare_edges(ends: IntArray, known: IntArray, names: pd.Index) -> Recovery:
    """Sort the edges of two graphs into the three kinds."""
    estimated, true = ends @ [len(names), 1], known @ [len(names), 1]
    found = np.isin(estimated, true)
    return Recovery(ends[found], ends[~found], known[~np.isin(true, estimated)], names)
