"""A statistic under each scheme: the clustering coefficient, or any function of the graph."""

from collections.abc import Callable
from functools import cached_property, partial
from numbers import Real

import numpy as np
from scipy import sparse

from statscope.checks import FloatArray, IntArray
from statscope.compute.cancellation import raise_if_cancelled
from statscope.compute.interrupts import run_interruptibly
from statscope.errors import InputError
from statscope.networks.graph_bootstrap import kernels
from statscope.networks.graph_bootstrap.kernels import Counts, Positions
from statscope.networks.graph_bootstrap.network import Network

Function = Callable[[sparse.csr_array], float]
MAX_LISTED_TRIANGLES = 30_000_000  # 720 MB; with more, each block finds them again
SHORT_WALK_EDGES = 50_000  # up to which the triangles are found within 0.1 s


class Clustering:
    """Three times the triangles over the connected triples; NaN where there is no triple."""

    name = "clustering coefficient"
    bounds = (0.0, 1.0)
    undefined = "no two edges share a node"

    def __init__(self, network: Network) -> None:
        self.network, self._degrees = network, network.degrees
        low, high = network.ends.T.astype(np.int64)
        turned = self._degrees[low] > self._degrees[high]
        starts, order = _build_csr_index(np.where(turned, high, low), len(network.nodes))
        self._pointed = starts, np.where(turned, low, high)[order], order
        self._at_node, _ = self._list_triangles(0)
        self.n_triangles = int(self._at_node.sum()) // 3
        self._centred = self._degrees * (self._degrees - 1) // 2
        self.estimate = float(_compute_coefficient(self.n_triangles, self._centred.sum()))
        self.tally = np.array([self.n_triangles, self._centred.sum()], float)

    def leave_one_out(self, nodes: range) -> FloatArray:
        """The value without each of these nodes."""
        return self._left_out[nodes.start : nodes.stop]

    def evaluate_resamples(self, scheme: str, counts: Counts) -> FloatArray:
        """The value in each column of ``counts``: of nodes for "nodes", and otherwise of edges."""
        raise_if_cancelled()
        starts, neighbours, edges = self._arms
        if scheme == "nodes":
            arms, centres = neighbours, counts
        else:
            arms = edges
            centres = np.ones((len(self._degrees), counts.shape[1]), np.uint8)
        return _compute_coefficient(
            self._weigh_triangles(counts, by_node=scheme == "nodes"),
            kernels.weigh_triples(starts, arms, counts, centres),
        )

    def _weigh_triangles(self, counts: Counts, by_node: bool) -> FloatArray:
        if self.triangles is not None:
            return kernels.weigh_triangles(self.triangles[0 if by_node else 1], counts)
        return run_interruptibly(
            partial(kernels.weigh_unlisted_triangles, *self._pointed, counts, by_node), is_long=True
        )

    @cached_property
    def triangles(self) -> Positions | None:
        """Each triangle's three nodes, and its three edges; None if they are too many to list."""
        return (
            self._list_triangles(self.n_triangles)[1]
            if self.n_triangles <= MAX_LISTED_TRIANGLES
            else None
        )

    @cached_property
    def _left_out(self) -> FloatArray:
        ends, degrees = self.network.ends, self._degrees
        as_arm = np.bincount(ends.ravel(), degrees[ends[:, ::-1].ravel()] - 1, len(degrees))
        return _compute_coefficient(
            self.n_triangles - self._at_node, self._centred.sum() - self._centred - as_arm
        )

    @cached_property
    def _arms(self) -> tuple[IntArray, Positions, Positions]:
        ends = self.network.ends.ravel()
        starts, order = _build_csr_index(ends, len(self._degrees))
        return starts, ends[order ^ 1], (order // 2).astype(np.uint32)

    def _list_triangles(self, capacity: int) -> tuple[IntArray, Positions]:
        at_node, listed = (
            np.zeros(len(self._degrees), np.int64),
            np.empty((2, capacity, 3), np.uint32),
        )
        run_interruptibly(
            partial(kernels.walk_triangles, *self._pointed, at_node, listed),
            is_long=len(self.network.ends) > SHORT_WALK_EDGES,
        )
        return at_node, listed


class CustomStatistic:
    """A user's function of the adjacency matrix, behind the same methods."""

    bounds = (-np.inf, np.inf)
    tally = np.full(2, np.nan)
    undefined = "the function returns no finite number"

    def __init__(self, network: Network, function: Function) -> None:
        self.network, self._function = network, function
        self.name = getattr(function, "__name__", "statistic").replace("<lambda>", "statistic")
        self._adjacency = network.adjacency()
        self.estimate = self._evaluate(self._adjacency.copy())

    def leave_one_out(self, nodes: range) -> FloatArray:
        all_nodes = np.arange(len(self.network.nodes))
        return np.array([self._evaluate_subgraph(np.delete(all_nodes, node)) for node in nodes])

    def evaluate_resamples(self, scheme: str, counts: Counts) -> FloatArray:
        if scheme == "nodes":
            return np.array(
                [self._evaluate_subgraph(np.arange(len(c)).repeat(c)) for c in counts.T]
            )
        return np.array([self._evaluate(self.network.adjacency(c)) for c in counts.T])

    def _evaluate_subgraph(self, nodes: IntArray) -> float:
        return self._evaluate(self._adjacency[nodes][:, nodes])

    def _evaluate(self, adjacency: sparse.csr_array) -> float:
        raise_if_cancelled()
        value = self._function(adjacency)
        if not isinstance(value, Real):
            raise InputError(f"statistic must return one number, not a {type(value).__name__}.")
        return float(value) if np.isfinite(float(value)) else np.nan


Statistic = Clustering | CustomStatistic


def prepare_statistic(network: Network, statistic: Function | None) -> Statistic:
    if statistic is None:
        return Clustering(network)
    if not callable(statistic):
        raise InputError(
            f"statistic must be a function of the adjacency matrix, not {statistic!r}. "
            "Leave it out for the clustering coefficient."
        )
    return CustomStatistic(network, statistic)


def _build_csr_index(rows: np.ndarray, n_rows: int) -> tuple[IntArray, IntArray]:
    """Where each row starts, and the order that groups the entries by row."""
    starts = np.concatenate([[0], np.bincount(rows, minlength=n_rows).cumsum()])
    return starts, np.argsort(rows)


def _compute_coefficient(triangles: np.ndarray | int, triples: np.ndarray) -> FloatArray:
    return 3 * triangles / np.where(triples > 0, triples, np.nan)
