"""Agglomerate one replicate's distances and count the observed clusters that reappear."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from statscope.compute.jit import kernel
from statscope.compute.rng import draw_order

SINGLE, COMPLETE, AVERAGE, WEIGHTED, WARD, CENTROID, MEDIAN = range(7)
# A candidate packs (distance's float32 bits, random rank, slot) into one int64, so one vectorised
# minimum finds the nearest slot and breaks ties at random. Ties that always broke the same way
# would give clusters of pure noise full support.
SLOT_BITS = 16
SLOT_MASK = 2**SLOT_BITS - 1
INACTIVE = 2**63 - 1
LANES = 16


class ObservedClusters(NamedTuple):
    """The observed clusters, each identified by the XOR of its leaves' random keys."""

    leaf_keys: NDArray[np.uint64]
    sorted_keys: NDArray[np.uint64]
    sorted_clusters: NDArray[np.int64]
    method: int
    squared: bool


@kernel
def allocate_linkage_workspace(n_leaves: int) -> NDArray[np.float32]:
    """Allocate the working distance matrix, with rows padded to a multiple of `LANES`."""
    return np.zeros((n_leaves, -(-n_leaves // LANES) * LANES), np.float32)


@kernel
def count_clusters(
    targets: ObservedClusters,
    distances: NDArray[np.float64],
    replicate: tuple[int, int, int],
    workspace: NDArray[np.float32],
    hits: NDArray[np.int64],
) -> bool:
    """Link the upper triangle of ``distances``; False if one of them is undefined.

    Each slot keeps a lower bound on the distance to its nearest neighbour, and is rescanned only
    when that bound is the smallest and out of date (Müllner 2011). Unlike a nearest-neighbour
    chain, this also holds for the centroid and median linkages.
    """
    p, width = workspace.shape
    if not _round_to_square(distances, targets.squared, workspace):
        return False
    bits = workspace.view(np.int32)
    tags, nearest = np.full(width, INACTIVE), np.full(width, INACTIVE)
    draw_order(replicate[0], replicate[1], replicate[2], tags[:p])
    sizes, keys, active_slots = np.ones(width, np.float32), targets.leaf_keys.copy(), np.arange(p)
    for slot in range(p):
        tags[slot] = tags[slot] << SLOT_BITS | slot
    for slot in range(p):
        nearest[slot] = _find_nearest(bits, slot, tags)
    for remaining in range(p - 1, 0, -1):
        while True:
            minimum = INACTIVE
            for slot in range(width):
                minimum = min(minimum, nearest[slot] >> 32 << 32 | tags[slot])
            kept = minimum & SLOT_MASK
            removed = nearest[kept] & SLOT_MASK
            if tags[removed] != INACTIVE and bits[kept, removed] == nearest[kept] >> 32:
                break
            nearest[kept] = _find_nearest(bits, kept, tags)
        _merge_rows(targets.method, workspace, kept, removed, sizes)
        tags[removed] = INACTIVE
        sizes[kept] += sizes[removed]
        active_count = 0
        for position in range(remaining + 1):
            slot = active_slots[active_count] = active_slots[position]
            active_count += slot != removed
            workspace[np.uint64(slot), kept] = workspace[kept, np.uint64(slot)]
        nearest[kept] = _find_nearest(bits, kept, tags)
        keys[kept] ^= keys[removed]
        _record_hit(targets.sorted_keys, targets.sorted_clusters, keys[kept], hits)
    return True


@kernel
def _round_to_square(
    distances: NDArray[np.float64], squared: bool, workspace: NDArray[np.float32]
) -> bool:
    """Rounding to float32 makes ties of distances that differ only by their rounding errors."""
    p, defined = len(workspace), True
    for i in range(p):
        source, target = distances[i, i + 1 : p], workspace[i, i + 1 : p]
        for k in range(len(source)):
            target[k] = abs(source[k] * source[k] if squared else source[k])
            defined &= target[k] < np.inf
        workspace[i, i] = np.inf
    for first in range(0, p, LANES):  # in strips, so that both sides stay in cache
        for j in range(first + 1, p):
            for i in range(np.uint64(first), np.uint64(min(first + LANES, j))):
                workspace[np.uint64(j), i] = workspace[i, np.uint64(j)]
    return defined


@kernel(inline="always")
def _find_nearest(bits: NDArray[np.int32], slot: int, tags: NDArray[np.int64]) -> int:
    minimum = INACTIVE
    for other in range(len(tags)):
        minimum = min(minimum, np.int64(bits[slot, other]) << 32 | tags[other])
    return minimum


@kernel(inline="always")
def _merge_rows(
    method: int, workspace: NDArray[np.float32], kept: int, removed: int, sizes: NDArray[np.float32]
) -> None:
    """The Lance-Williams update. Inactive slots are updated too, and never read."""
    between, a, b = workspace[kept, removed], sizes[kept], sizes[removed]
    weight = b / (a + b) if method in (AVERAGE, CENTROID) else np.float32(0.5)
    correction = (
        weight * (np.float32(1) - weight) * between if method >= CENTROID else np.float32(0)
    )
    for k in range(len(sizes)):
        x, y = workspace[kept, k], workspace[removed, k]
        if method == SINGLE:
            merged = x if x < y else y
        elif method == COMPLETE:
            merged = x if x > y else y
        elif method == WARD:
            excess = (a + sizes[k]) * (x - between) + (b + sizes[k]) * (y - between)
            merged = between + excess / (a + b + sizes[k])
        else:
            merged = x + weight * (y - x) - correction  # in this form, tied distances stay tied
        workspace[kept, k] = abs(merged)
    workspace[kept, kept] = np.inf


@kernel(inline="always")
def _record_hit(
    sorted_keys: NDArray[np.uint64],
    clusters: NDArray[np.int64],
    key: np.uint64,
    hits: NDArray[np.int64],
) -> None:
    low, span = 0, len(sorted_keys)
    while span > 1:
        half = span // 2
        low += half * (sorted_keys[low + half] <= key)
        span -= half
    hits[clusters[low]] += sorted_keys[low] == key
