"""An edge list, checked and put in order of time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statscope.checks import IntArray, Table, as_frame, require_complete
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError
from statscope.networks.attachment.times import NEEDS_TIMES, rank_times
from statscope.preprocessing.edges import (
    EdgeColumns,
    concat_node_ids,
    describe_edge_columns,
    find_adjacency_matrix,
    infer_edge_columns,
    require_ends,
)
from statscope.results import format_count_notes, format_truncated_list


@dataclass(frozen=True, eq=False)
class Timeline:
    """``ends`` is edges by (source, target), with nodes numbered as they first appear."""

    ends: IntArray
    step: IntArray
    labels: pd.Index
    directed: bool
    notes: tuple[str, ...]

    @property
    def n_steps(self) -> int:
        return int(self.step[-1]) + 1

    @property
    def gainers(self) -> tuple[IntArray, IntArray]:
        """The node and step of every gain in degree."""
        if self.directed:
            return np.ascontiguousarray(self.ends[:, 1]), self.step
        return self.ends.ravel(), np.repeat(self.step, 2)

    @property
    def nodes_after(self) -> IntArray:
        """The number of nodes at the end of each step."""
        last_edges = np.cumsum(np.bincount(self.step)) - 1
        return np.maximum.accumulate(np.maximum(*self.ends.T))[last_edges] + 1


def read_edges(edges: Table, directed: bool, given: EdgeColumns | None = None) -> Timeline:
    """Take the ``given`` columns, and `infer_edge_columns` for the others."""
    frame = as_frame(edges)
    if given in (None, EdgeColumns()) and find_adjacency_matrix(frame) is not None:
        raise InputError(f"An adjacency matrix has no times. {NEEDS_TIMES} Give a list of edges.")
    columns = infer_edge_columns(frame, given or EdgeColumns())._replace(weight=None)
    if frame.shape[1] > 2:
        require_ends(frame, columns)
    if columns.time is None or columns.time in columns[:2]:
        unused = [name for name in frame.columns if name not in columns[:2]]
        raise InputError(
            f"Choose the column of times. {NEEDS_TIMES} Add a column of times"
            + (
                f", or set time to the one that holds them among {format_truncated_list(unused)}."
                if unused
                else "."
            )
        )
    require_ends(frame, columns)
    require_complete(frame[[columns.time]])
    time = frame[columns.time]
    codes, labels = pd.factorize(concat_node_ids(frame, columns))
    raise_if_cancelled()
    ends = codes.reshape(2, -1).T
    proper = ends[:, 0] != ends[:, 1]
    step = rank_times(time[proper])
    if not step.any():
        raise InputError(
            f"Column '{time.name}' gives the edges between different nodes fewer than two "
            f"different times. {NEEDS_TIMES} Give each edge the time at which it formed."
        )
    raise_if_cancelled()
    order = np.argsort(step, kind="stable")
    numbers, appearance = pd.factorize(ends[proper][order].ravel())
    ends = numbers.reshape(-1, 2)
    pairs = ends if directed else np.sort(ends, axis=1)
    counts = {
        "Self-loops, left out": np.sum(~proper),
        "Repeated edges, each counted": len(ends) - len(pd.unique(pairs @ [len(labels), 1])),
    }
    notes = (*describe_edge_columns(frame, columns, len(ends)), *format_count_notes(counts))
    return Timeline(ends, step[order], labels[appearance], directed, notes)
