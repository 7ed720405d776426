"""Listing triangles, and weighing them in many replicates at once.

Counts have a row per edge or node and a column per replicate, so that one pass over the
triangles serves a block of replicates in vector instructions.
"""

import numpy as np
from numpy.typing import NDArray

from statscope.checks import FloatArray, IntArray
from statscope.compute.interrupts import StopFlag, is_stopped
from statscope.compute.jit import kernel
from statscope.compute.rng import draw_row_counts

Positions = NDArray[np.uint32]
Counts = NDArray[np.uint8]  # a count is about Poisson(1), and never near 255
LANES = 32


@kernel
def walk_triangles(
    starts: IntArray,
    heads: IntArray,
    edges: IntArray,
    at_node: IntArray,
    listed: Positions,
    stop_flag: StopFlag,
) -> None:
    """Add each triangle to ``at_node``. If ``listed`` has room, write its nodes and edges there.

    Edges point to the end of higher degree, in compressed rows, which bounds the work by
    edges^1.5 however large the hubs. It returns early once ``stop_flag`` is set.
    """
    closing = np.full(len(at_node), -1)
    found = 0
    for u in range(len(at_node)):
        if is_stopped(stop_flag):
            return
        for uw in range(starts[u], starts[u + 1]):
            closing[heads[uw]] = uw
        for uv in range(starts[u], starts[u + 1]):
            v = heads[uv]
            for vw in range(starts[v], starts[v + 1]):
                w = heads[vw]
                if closing[w] >= starts[u]:
                    at_node[u] += 1
                    at_node[v] += 1
                    at_node[w] += 1
                    if found < listed.shape[1]:
                        listed[0, found, 0], listed[1, found, 0] = u, edges[uv]
                        listed[0, found, 1], listed[1, found, 1] = v, edges[vw]
                        listed[0, found, 2], listed[1, found, 2] = w, edges[closing[w]]
                    found += 1


@kernel
def draw_block(seed: int, first: int, counts: Counts) -> None:
    """Fill the columns of ``counts`` with the resamples from number ``first`` on."""
    column = np.empty(len(counts))
    for lane in range(counts.shape[1]):
        draw_row_counts(seed, len(counts), first + lane, column)
        for row in range(len(counts)):
            counts[row, lane] = np.uint8(column[row])


@kernel
def weigh_triangles(members: Positions, counts: Counts) -> FloatArray:
    """Per replicate, the sum over triangles of the product of their members' counts."""
    total = np.zeros(counts.shape[1])
    for t in range(len(members)):
        a, b, c = counts[members[t, 0]], counts[members[t, 1]], counts[members[t, 2]]
        for lane in range(len(total)):
            total[lane] += np.int32(np.int32(a[lane]) * np.int32(b[lane]) * np.int32(c[lane]))
    return total


@kernel
def weigh_unlisted_triangles(
    starts: IntArray,
    heads: IntArray,
    edges: IntArray,
    counts: Counts,
    by_node: bool,
    stop_flag: StopFlag,
) -> FloatArray:
    """`weigh_triangles` during the walk of `walk_triangles`, which needs no list."""
    total, partial = np.zeros(counts.shape[1]), np.zeros(counts.shape[1], np.int64)
    closing = np.full(len(starts) - 1, -1)
    for u in range(len(closing)):
        if is_stopped(stop_flag):
            break
        for uw in range(starts[u], starts[u + 1]):
            closing[heads[uw]] = uw
        for uv in range(starts[u], starts[u + 1]):
            v = heads[uv]
            partial[:] = 0
            for vw in range(starts[v], starts[v + 1]):
                w = heads[vw]
                if closing[w] >= starts[u]:
                    b = counts[v if by_node else edges[vw]]
                    c = counts[w if by_node else edges[closing[w]]]
                    for lane in range(len(total)):
                        partial[lane] += np.int32(np.int32(b[lane]) * np.int32(c[lane]))
            a = counts[u if by_node else edges[uv]]
            for lane in range(len(total)):
                total[lane] += partial[lane] * a[lane]
    return total


@kernel
def weigh_triples(starts: IntArray, arms: Positions, counts: Counts, centres: Counts) -> FloatArray:
    """Per replicate, the sum over connected triples of the counts of the centre and both arms.

    ``arms`` holds, in compressed rows, each node's edges or neighbours as rows of ``counts``.
    """
    lanes = counts.shape[1]
    total, earlier, pairs = np.zeros(lanes), np.empty(lanes), np.empty(lanes)
    for node in range(len(centres)):
        for lane in range(lanes):
            earlier[lane] = pairs[lane] = 0.0
        for position in range(starts[node], starts[node + 1]):
            arm = counts[arms[position]]
            for lane in range(lanes):
                pairs[lane] += earlier[lane] * arm[lane]
                earlier[lane] += arm[lane]
        for lane in range(lanes):
            total[lane] += pairs[lane] * centres[node, lane]
    return total
