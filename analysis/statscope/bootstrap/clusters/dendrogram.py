"""The observed dendrogram, whose clusters are the hypotheses under test."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from statscope.bootstrap.clusters import linkage_kernels as kernels
from statscope.checks import BoolArray, FloatArray, IntArray, check_choice
from statscope.compute.cancellation import raise_if_cancelled
from statscope.compute.rng import Purpose, draw_words

# Name -> (SciPy's method, whether the update runs on squared distances).
LINKAGES = {
    "average": ("average", False),
    "single": ("single", False),
    "complete": ("complete", False),
    "weighted": ("weighted", False),
    "ward": ("ward", True),
    "centroid": ("centroid", True),
    "median": ("median", True),
    "ward.D": ("ward", False),
    "centroid.D": ("centroid", False),
    "median.D": ("median", False),
}
R_ALIASES = {"mcquitty": "weighted", "ward.D2": "ward"}
LINKAGE_CODES = {
    "single": kernels.SINGLE,
    "complete": kernels.COMPLETE,
    "average": kernels.AVERAGE,
    "weighted": kernels.WEIGHTED,
    "ward": kernels.WARD,
    "centroid": kernels.CENTROID,
    "median": kernels.MEDIAN,
}
TIE_TRIALS = 20  # a two-way tie is missed with probability 1e-6


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """Cluster k, counted from 0, is row k of ``linkage``; the last is the root."""

    linkage: FloatArray
    labels: pd.Index
    tied: BoolArray
    targets: kernels.ObservedClusters

    @cached_property
    def leaf_order(self) -> IntArray:
        """The columns from left to right."""
        return hierarchy.leaves_list(self.linkage).astype(np.int64)

    @cached_property
    def spans(self) -> IntArray:
        """Each cluster's first position in ``leaf_order``, and one past its last."""
        starts = np.argsort(self.leaf_order).tolist()
        for left, _ in self.children:
            starts.append(starts[left])
        first = np.array(starts[len(self.labels) :])
        return np.column_stack([first, first + self.linkage[:, 3].astype(int)])

    @cached_property
    def children(self) -> list[list[int]]:
        """The two nodes that each cluster joins, in SciPy's numbering."""
        return list(self.linkage[:, :2].astype(int).tolist())

    @cached_property
    def members(self) -> list[tuple]:
        """Each cluster's labels, from left to right."""
        ordered = self.labels[self.leaf_order].tolist()
        return [tuple(ordered[first:stop]) for first, stop in self.spans]

    def find_outermost(self, chosen: BoolArray) -> IntArray:
        """The chosen clusters that lie inside no other chosen one."""
        covered = np.zeros(2 * len(self.labels) - 1, bool)
        inside = covered[len(self.labels) :]
        for cluster in reversed(range(len(chosen))):
            covered[self.children[cluster]] = inside[cluster] | chosen[cluster]
        return np.flatnonzero(chosen & ~inside)


def build_dendrogram(upper: FloatArray, unit: float, labels: pd.Index, linkage: str) -> Dendrogram:
    """Link the distances in the upper triangle, which are in multiples of ``unit``."""
    check_choice(linkage, "linkage", [*LINKAGES, *R_ALIASES])
    method, squared = LINKAGES[R_ALIASES.get(linkage, linkage)]
    # SciPy squares the distances for these methods, and R's variants do not.
    exponent = 2 if LINKAGE_CODES[method] >= kernels.WARD and not squared else 1
    raise_if_cancelled()
    merges = hierarchy.linkage(squareform(upper, checks=False) ** (1 / exponent), method)
    merges[:, 2] = merges[:, 2] ** exponent * unit

    leaf_keys = draw_words(0, 0, 0, Purpose.LEAF_KEYS, len(labels))
    keys = leaf_keys.tolist()
    for left, right in merges[:, :2].astype(int).tolist():
        keys.append(keys[left] ^ keys[right])
    cluster_keys = np.array(keys[len(labels) :], np.uint64)
    order = np.argsort(cluster_keys)
    targets = kernels.ObservedClusters(
        leaf_keys, cluster_keys[order], order, LINKAGE_CODES[method], squared
    )

    # A cluster is tied if some random tie-breaking order does not produce it.
    hits = np.zeros(len(merges), np.int64)
    workspace = kernels.allocate_linkage_workspace(len(labels))
    for trial in range(TIE_TRIALS):
        raise_if_cancelled()
        kernels.count_clusters(targets, upper, (0, 0, trial), workspace, hits)
    return Dendrogram(merges, labels, hits < TIE_TRIALS, targets)
