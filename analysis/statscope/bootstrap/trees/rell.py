"""The layout of the counts of a tree test."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from statscope.bootstrap.trees.sites import Sites
from statscope.bootstrap.trees.topologies import Topologies
from statscope.checks import IntArray
from statscope.compute.cancellation import raise_if_cancelled

NEAR_TIE = 0.05  # in both the difference of two totals and its standard deviation
WEIGHT_UNIT = 2**30  # weights are accumulated as integers, whose sum does not depend on order
COMPARISONS = ("kh", "sh", "wkh", "wsh")


class Rell:
    """The layout of all the tests' counts. `unpack` splits them into named sections.

    Duplicates and near ties form a *group*, which is tested as one tree, its *leader*. Counted
    separately, they would split their wins by rounding noise, and each get too little support.
    """

    def __init__(self, sites: Sites, topologies: Topologies | None) -> None:
        self.sites, self.topologies = sites, topologies
        totals = sites.totals
        self.has_edge = topologies.has_edge if topologies else np.zeros((len(totals), 0), bool)
        # Equal for trees of one topology.
        self.topology_index = np.arange(len(totals))
        if topologies:
            self.topology_index = pd.factorize(
                np.array([row.tobytes() for row in self.has_edge], object)
            )[0]
        raise_if_cancelled()
        is_tied = (np.abs(totals[:, None] - totals) <= NEAR_TIE) & (sites.spreads <= NEAR_TIE)
        if topologies:
            is_tied |= self.topology_index[:, None] == self.topology_index
        raise_if_cancelled()
        n_groups, self.group = connected_components(csr_array(is_tied), directed=False)
        # Best first. Equal totals are ordered by their site values, independently of the column
        # order.
        tie_breaker = np.cos(np.arange(len(sites.gains), dtype=np.float32)) @ sites.gains
        self.ranking = np.lexsort((tie_breaker, -totals))
        self.by_group = self.ranking[np.argsort(self.group[self.ranking], kind="stable")]
        self.group_starts = np.searchsorted(self.group[self.by_group], np.arange(n_groups + 1))
        self.leaders = self.by_group[self.group_starts[:-1]]
        self.group_ranking = self.group[self.ranking[np.isin(self.ranking, self.leaders)]]
        self.contested = np.flatnonzero(~self.has_edge.all(axis=0))
        self._lengths = {
            "plain_wins": len(totals),
            "wins": n_groups,
            "rank_of_best": n_groups,
            "edge_wins": self.has_edge.shape[1],
            **dict.fromkeys((*COMPARISONS, "weight", "weight_squared"), n_groups),
            "edge_kh": len(self.contested),
            "edge_sh": int(self.has_edge[:, self.contested].sum()),
        }

    @property
    def n_counts(self) -> int:
        return sum(self._lengths.values())

    def unpack(self, counts: IntArray) -> dict[str, IntArray]:
        parts = np.split(counts, np.cumsum(list(self._lengths.values()))[:-1])
        return dict(zip(self._lengths, parts, strict=True))
