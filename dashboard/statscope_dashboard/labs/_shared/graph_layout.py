"""Graph layouts, and node labels."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import coo_array, csgraph

from statscope.checks import FloatArray, IntArray
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import PHONE_PIXELS, Limits
from statscope_dashboard.frame.plotting.ticks import truncate_label

MAX_IN_A_RING = 32
MAX_NAME_LETTERS = 12
NO_SCALE = "positions have no units"


def compute_correlation_layout(correlation: FloatArray) -> FloatArray:
    """Node positions along the maximum spanning tree of the absolute correlations."""
    tree = csgraph.minimum_spanning_tree(2 - np.abs(correlation))
    if len(correlation) <= MAX_IN_A_RING:
        return _compute_ring_layout(csgraph.depth_first_order(tree, 0, directed=False)[0])
    return compute_edge_layout(np.column_stack(tree.nonzero()), len(correlation))


def compute_edge_layout(ends: IntArray, n_nodes: int) -> FloatArray:
    """Node positions: a grid cell per connected component, with a radial layout in each."""
    graph = coo_array((np.ones(len(ends)), ends.T), (n_nodes, n_nodes)).tocsr()
    n_parts, part = csgraph.connected_components(graph, directed=False)
    degrees = np.bincount(ends.ravel(), minlength=n_nodes)
    positions, column_count = np.zeros((n_nodes, 2)), int(np.ceil(np.sqrt(n_parts)))
    for number in range(n_parts):
        members = np.flatnonzero(part == number)
        is_chain = degrees[members].max() <= 2
        root = degrees[members].argmin() if is_chain else degrees[members].argmax()
        order, parents = csgraph.depth_first_order(graph[members][:, members], root, directed=False)
        drawn = (
            _compute_zigzag_layout(order) if is_chain else _compute_radial_layout(order, parents)
        )
        drawn -= (drawn.max(axis=0) + drawn.min(axis=0)) / 2
        row, column = divmod(number, column_count)
        corner = 2.3 * np.array([column + row % 2 / 2, -row])
        positions[members] = corner + drawn / np.maximum(np.abs(drawn).max(axis=0), 1e-9)
    return positions


def truncate_node_name(name: object) -> str:
    return truncate_label(name, MAX_NAME_LETTERS)


def build_ring_labels(
    x: FloatArray, y: FloatArray, names: Iterable[object], font_size: int
) -> tuple[list[marks.Mark], Limits]:
    """Names that run outwards from a ring of height ±1, and an x range for them on a phone."""
    texts = np.array([f"\u2002 {truncate_node_name(name)} \u2002" for name in names], object)
    y = y + (1 if len(y) > 16 else 0.65) * (0.38 * np.arcsin(y) - 0.4 * y)  # where the ring is flat
    sides = {"left": x > 0.01, "right": x < -0.01, "center": np.abs(x) <= 0.01}
    lengths = np.array([len(text) - 2 for text in texts])  # one side's spaces count as two
    font_size = min(font_size, 11) if lengths.max() > 10 else font_size
    shares = 0.56 * font_size * lengths / PHONE_PIXELS
    width = np.max((x - x[:, None]) / (1 - shares - shares[:, None]), initial=2)
    drawn = [
        marks.labels(x[side], y[side], texts[side], font_size=font_size, align=align)
        for align, side in sides.items()
        if side.any()
    ]
    return drawn, (np.min(x - shares * width), np.max(x + shares * width))


def _compute_ring_layout(order: IntArray) -> FloatArray:
    angles = 2 * np.pi * np.argsort(order) / len(order)
    return np.column_stack([np.sin(angles), np.cos(angles)])


def _compute_zigzag_layout(order: IntArray) -> FloatArray:
    """A chain drawn smooth would hide its likeliest false edges, which skip one node."""
    return _compute_ring_layout(order) * (1 - 0.15 * (np.argsort(order) % 2))[:, None]


def _compute_radial_layout(order: IntArray, parents: IntArray) -> FloatArray:
    """Give each branch of a tree a wedge in proportion to its nodes, so that no edges cross."""
    sizes = np.ones(len(order))
    for node in order[:0:-1]:
        sizes[parents[node]] += sizes[node]
    positions, start, width = np.zeros((len(order), 2)), np.zeros(len(order)), np.zeros(len(order))
    width[order[0]] = 2 * np.pi
    for node in order[1:]:
        parent = parents[node]
        start[node], width[node] = start[parent], width[parent] * sizes[node] / (sizes[parent] - 1)
        start[parent] += width[node]
        angle = start[node] + width[node] / 2
        positions[node] = positions[parent] + sizes[node] ** 0.25 * np.array(
            [np.cos(angle), np.sin(angle)]
        )
    return positions
