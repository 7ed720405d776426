"""The first nodes of a network, laid out for drawing."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from statscope import AttachmentResult
from statscope.checks import BoolArray, FloatArray, IntArray

MAX_NODES = 150
MAX_EDGES = 1500


@dataclass(frozen=True, eq=False)
class GrowthLayout:
    """``founding`` marks the edges with which a node arrived. Only they shape the layout."""

    ends: IntArray
    founding: BoolArray
    positions: FloatArray
    labels: list[str]
    directed: bool

    @classmethod
    def from_result(cls, result: AttachmentResult) -> "GrowthLayout":
        timeline = result.timeline
        ends = timeline.ends[:MAX_EDGES]
        newest = np.maximum.accumulate(ends.max(axis=1))
        ends, newest = ends[newest < MAX_NODES], newest[newest < MAX_NODES]
        founding, count = np.diff(newest, prepend=0) > 0, int(newest[-1]) + 1
        graph = nx.empty_graph(count)
        graph.add_edges_from(ends[founding].tolist())
        # Tying each separate part to an unseen root keeps it from drifting away.
        graph.add_edges_from((count, min(part)) for part in list(nx.connected_components(graph)))
        positions = nx.spring_layout(
            graph, pos=_compute_initial_layout(graph, count), iterations=15, seed=0
        )
        labels = [str(label) for label in timeline.labels[:count]]
        drawn = np.array([positions[node] for node in range(count)])
        drawn = 2 * (drawn - drawn.min(axis=0)) / np.maximum(np.ptp(drawn, axis=0), 1e-9) - 1
        return cls(ends, founding, drawn, labels, timeline.directed)


def _compute_initial_layout(tree: nx.Graph, root: int) -> dict[int, FloatArray]:
    """A start with no crossings, which the springs need only a few rounds to relax."""
    depth, order = nx.shortest_path_length(tree, root), list(nx.dfs_preorder_nodes(tree, root))
    angles = np.linspace(0, 2 * np.pi, len(order), endpoint=False)
    radii = np.sqrt(np.maximum(np.array([depth[node] for node in order]) - 1, 0.01))
    positions = np.column_stack([np.cos(angles), np.sin(angles)]) * (radii / radii.max())[:, None]
    return dict(zip(order, positions, strict=True))
