"""The loops: replaying a network's growth, the likelihood's sums, and growing a network."""

import numpy as np
from numpy.typing import NDArray

from statscope.checks import FloatArray, IntArray
from statscope.compute.jit import kernel


@kernel
def replay_growth(
    node: IntArray,
    step: IntArray,
    nodes_after: IntArray,
    bin_of: IntArray,
    degree: IntArray,
    present: NDArray[np.int32],
    degree_before: IntArray,
) -> None:
    """Fill in the nodes per bin before each step, and each gainer's degree before its step.

    That degree is −1 for a node born in the same step. ``degree`` and ``present`` start at zero.
    """
    first, existing = 0, 0
    for t in range(len(nodes_after)):
        last = first
        while last < len(step) and step[last] == t:
            degree_before[last] = degree[node[last]] if node[last] < existing else -1
            last += 1
        if t + 1 == len(nodes_after):
            break
        for g in range(present.shape[1]):
            present[t + 1, g] = present[t, g]
        present[t + 1, 0] += nodes_after[t] - existing
        for gain in range(first, last):
            present[t + 1, bin_of[degree[node[gain]]]] -= 1
            degree[node[gain]] += 1
            present[t + 1, bin_of[degree[node[gain]]]] += 1
        first, existing = last, nodes_after[t]


@kernel
def compute_weighted_shares(
    present: NDArray[np.int32],
    gains: FloatArray,
    bins: IntArray,
    attachment: FloatArray,
    shares: FloatArray,
) -> float:
    """Fill row t with √m_t times each bin's chance of gaining an edge. Returns Σ m_t log Z_t."""
    total = 0.0
    for t in range(len(gains)):
        normaliser = 0.0
        for g in range(len(bins)):
            shares[t, g] = present[t, bins[g]] * attachment[g]
            normaliser += shares[t, g]
        factor = 0.0
        if gains[t] > 0:
            factor = np.sqrt(gains[t]) / normaliser
            total += gains[t] * np.log(normaliser)
        for g in range(len(bins)):
            shares[t, g] *= factor
    return total


@kernel
def _update_fenwick_tree(tree: FloatArray, node: int, change: float) -> None:
    position = node + 1
    while position < len(tree):
        tree[position] += change
        position += position & -position


@kernel
def simulate_growth(
    attachment: FloatArray, draws: FloatArray, tree: FloatArray, degree: IntArray, targets: IntArray
) -> None:
    """Fill in the targets of node t + 2 from row t of the uniform ``draws``, after edge 1 → 0.

    ``tree`` is a Fenwick tree of the nodes' weights: zeros, one longer than a power of two.
    """
    degree[0] = 1
    for t in range(-2, len(draws)):
        for edge in range(draws.shape[1] if t >= 0 else 0):
            rest, node, width = draws[t, edge] * tree[-1], 0, len(tree) // 2
            while width:
                if tree[node + width] <= rest:
                    node += width
                    rest -= tree[node]
                width //= 2
            targets[t, edge] = min(node, t + 1)  # rounding can overshoot the last node
        for edge in range(draws.shape[1] if t >= 0 else 0):
            node = targets[t, edge]
            degree[node] += 1
            _update_fenwick_tree(
                tree, node, attachment[degree[node]] - attachment[degree[node] - 1]
            )
        _update_fenwick_tree(tree, t + 2, attachment[degree[t + 2]])
