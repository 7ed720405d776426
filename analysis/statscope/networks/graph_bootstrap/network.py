"""From a user's edge list or adjacency matrix to a simple undirected graph."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from statscope.checks import IntArray, Table, as_frame, as_matrix
from statscope.errors import InputError
from statscope.preprocessing.edges import (
    EdgeColumns,
    concat_node_ids,
    describe_edge_columns,
    find_adjacency_matrix,
    infer_edge_columns,
    require_ends,
)
from statscope.results import format_truncated_list

Edges: TypeAlias = "Table | sparse.sparray | Network"


@dataclass(frozen=True, eq=False)
class Network:
    """A simple undirected graph.

    Attributes
    ----------
    nodes : Index
    ends : ndarray of shape (n_edges, 2)
        Indices into ``nodes``, the smaller first.
    """

    nodes: pd.Index
    ends: NDArray[np.uint32]
    notes: tuple[str, ...] = ()

    @property
    def degrees(self) -> IntArray:
        return np.bincount(self.ends.ravel(), minlength=len(self.nodes))

    def adjacency(self, weights: np.ndarray | None = None) -> sparse.csr_array:
        """The symmetric matrix, with a weight per edge. Weights of zero are not stored."""
        weights = np.ones(len(self.ends)) if weights is None else weights.astype(float)
        upper = sparse.csr_array((weights, tuple(self.ends.T)), shape=(len(self.nodes),) * 2)
        return upper + upper.T


def as_network(
    edges: Edges,
    *,
    source: Hashable | None = None,
    target: Hashable | None = None,
    weight: Hashable | None = None,
    nodes: Sequence[Hashable] | None = None,
) -> Network:
    """Read an edge list or an adjacency matrix, and say in ``notes`` what was tidied.

    Parameters
    ----------
    edges : table or sparse matrix
        A row per edge, with ids of any kind; or a square adjacency matrix. Directions are
        ignored, self-loops dropped and repeated edges merged.
    source, target : label, optional
        The columns of the two ends: by default their names and values identify them. In a
        table without column names they are the first two.
    weight : label, optional
        A column in which 0 means no edge, by default the one so called. Sizes are not used.
    nodes : list of ids, optional
        Every node of an edge list, those with no edge included.
    """
    if isinstance(edges, Network):
        return edges
    if isinstance(edges, sparse.sparray | sparse.spmatrix):
        return _convert_matrix(sparse.coo_array(edges), pd.RangeIndex(edges.shape[0]))
    frame = as_frame(edges)
    if source is None and target is None and (matrix := find_adjacency_matrix(frame)) is not None:
        return _convert_matrix(sparse.coo_array(as_matrix(matrix).values), matrix.columns)
    given = EdgeColumns(source, target, weight=weight)
    columns = infer_edge_columns(frame, given)._replace(time=None)
    require_ends(frame, columns)
    ids = concat_node_ids(frame, columns)
    if nodes is None:
        codes, labels = pd.factorize(ids, sort=True)
    else:
        labels = pd.Index(nodes).unique()
        if ((codes := labels.get_indexer(ids)) < 0).any():
            raise InputError(
                f"These ids are not in nodes: {format_truncated_list(ids[codes < 0].unique())}. "
                "Add them, or remove their edges."
            )
    weights = np.ones(len(frame))
    if columns.weight is not None:
        weights = as_matrix(frame[[columns.weight]]).values[:, 0]
    notes = []
    header = [name for name in columns[:2] if isinstance(name, str) and name in labels]
    if header:
        notes.append(
            f"The column name '{header[0]}' is also a node. If the file has no header row, "
            "read it without one, or its first edge is lost."
        )
    network = _simplify_graph(pd.Index(labels), codes.reshape(2, -1), weights, notes)
    column_notes = describe_edge_columns(frame, columns, len(network.ends))
    return replace(network, notes=(*column_notes, *network.notes))


def _convert_matrix(matrix: sparse.coo_array, labels: pd.Index) -> Network:
    if matrix.shape != (len(labels),) * 2:
        raise InputError(f"An adjacency matrix must be square, not of shape {matrix.shape}.")
    notes = []
    if (matrix != matrix.T).nnz:
        notes.append("It is not symmetric: directions are ignored.")
    network = _simplify_graph(
        labels, np.array(matrix.coords), matrix.data, notes, listed_twice=True
    )
    note = f"The table was read as an adjacency matrix, with {len(network.ends):,} edges."
    return replace(network, notes=(note, *network.notes))


def _simplify_graph(
    labels: pd.Index,
    pairs: IntArray,
    weights: np.ndarray,
    notes: list[str],
    listed_twice: bool = False,
) -> Network:
    for edge in np.flatnonzero(~(weights >= 0))[:1]:
        first, second = labels[pairs[:, edge]]
        raise InputError(
            f"The edge from '{first}' to '{second}' has weight {weights[edge]:g}. "
            "Weights must be 0 or more: correct that edge, or leave the weights out."
        )
    if not weights.all():
        notes.append(f"Edges of weight 0 left out: {(weights == 0).sum():,}.")
    if len(np.unique(weights[weights > 0])) > 1:
        notes.append("Every edge of positive weight counts as one: sizes are not used.")
    pairs = pairs[:, weights > 0].astype(np.int64)
    low, high = np.minimum(*pairs), np.maximum(*pairs)
    if (loops := low == high).any():
        notes.append(
            f"Self-loops left out, at {format_truncated_list(labels[np.unique(low[loops])])}."
        )
    keys = np.sort((low * len(labels) + high)[~loops])
    distinct = keys[np.diff(keys, prepend=-1) > 0]
    if not len(distinct):
        raise InputError("The network has no edge between two different nodes. Add some.")
    if len(distinct) < len(keys) and not listed_twice:
        notes.append(f"Repeated or reversed edges merged: {len(keys) - len(distinct):,}.")
    ends = np.column_stack(np.divmod(distinct, len(labels))).astype(np.uint32)
    return Network(labels, ends, tuple(notes))
