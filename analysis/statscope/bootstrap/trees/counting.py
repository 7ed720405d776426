"""Resampling of estimated log-likelihoods (RELL): sum resampled sites without re-optimising.

The array code runs on NumPy or on CuPy, as ``xp``. Only the two kernels differ between them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from statscope.bootstrap.trees.rell import WEIGHT_UNIT, Rell
from statscope.checks import FloatArray, IntArray
from statscope.compute.cancellation import raise_if_cancelled
from statscope.compute.interrupts import run_interruptibly
from statscope.compute.jit import kernel
from statscope.compute.rng import draw_pattern_counts

Array = Any  # of ``xp``
BATCH_VALUES = 12_000_000
STEP_OPERATIONS = 100_000_000  # between two cancellation points
LONG_PRODUCT_OPERATIONS = 5e9
LOWEST = -1e300
TIE_TOLERANCE = 1e-4  # totals or differences this close differ only by float32 rounding
# Its multiples modulo 1 are equidistributed, and do not alias with the round-robin over trees.
GOLDEN_RATIO_CONJUGATE = (5**0.5 - 1) / 2


class RellCounter:
    """Fills in the counts that `Rell` lays out."""

    def __init__(self, rell: Rell, seed: int, xp: Any = np) -> None:
        self.rell, self.seed, self.xp = rell, seed, xp
        sites, leaders = rell.sites, rell.leaders
        self.batch_size = int(np.clip(BATCH_VALUES // max(sites.gains.shape), 8, 250))
        self.gains = xp.asarray(sites.gains)
        self.pattern_of_site = xp.asarray(sites.pattern_of_site)
        self._group, self._by_group = xp.asarray(rell.group), xp.asarray(rell.by_group)
        self._group_starts, self._leaders = xp.asarray(rell.group_starts), xp.asarray(leaders)
        self._deficits = xp.asarray(sites.totals - sites.totals.max())
        # A tree that loses by the same amount at every site still needs a finite weight.
        precisions = 1 / np.maximum(sites.spreads[np.ix_(leaders, leaders)], 1e-6)
        self._tests = {
            ("kh", "sh"): self._find_best_competitors(np.ones_like(precisions)),
            ("wkh", "wsh"): self._find_best_competitors(precisions),
        }

    def count_hits(self, size: int, first: int, stop: int) -> tuple[IntArray, int]:
        xp, rell = self.xp, self.rell
        totals = self.compute_resampled_totals(size, first, stop).astype(np.float64)
        counts = np.zeros(rell.n_counts, np.int64)
        sections, winners = rell.unpack(counts), totals.argmax(axis=1)
        groups = self._find_winning_groups(totals, winners, first)
        leader_totals = totals.take(self._leaders, axis=1)
        ranks = (
            leader_totals > leader_totals[:, int(rell.group_ranking[0]), None] + TIE_TOLERANCE
        ).sum(axis=1)
        # Tied trees win in round-robin order, so an edge on which they differ gets partial support.
        starts, stops = self._group_starts[groups], self._group_starts[groups + 1]
        round_robin_winners = self._by_group[starts + xp.arange(first, stop) % (stops - starts)]
        for name, values in (("plain_wins", winners), ("wins", groups), ("rank_of_best", ranks)):
            sections[name][:] = self.to_host(xp.bincount(values, minlength=len(sections[name])))
        tree_wins = self.to_host(xp.bincount(round_robin_winners, minlength=len(rell.group)))
        sections["edge_wins"][:] = tree_wins[tree_wins > 0] @ rell.has_edge[tree_wins > 0]
        if size == len(self.pattern_of_site):
            centred = totals - self._deficits
            self._compare_trees(centred.take(self._leaders, axis=1), sections)
            self._compare_edges(centred, sections)
            weight = xp.exp(leader_totals - leader_totals.max(axis=1, keepdims=True))
            weight /= weight.sum(axis=1, keepdims=True)
            for name, values in (("weight", weight), ("weight_squared", weight * weight)):
                sections[name][:] = self.to_host(xp.rint(values * WEIGHT_UNIT).sum(axis=0))
        return counts, stop - first

    def compute_resampled_totals(self, size: int, first: int, stop: int) -> Array:
        """Return the total log-likelihoods, replicates by trees."""
        # BLAS rounding depends on shape and row position, so both are independent of the batching.
        weights = np.zeros((self.batch_size, len(self.gains)), np.float32)
        for start, end in _split_range(first, stop, size):
            draw_pattern_counts((self.seed, size, start, end), self.pattern_of_site, weights)
        is_long = self.batch_size * self.gains.size > LONG_PRODUCT_OPERATIONS
        totals = run_interruptibly(lambda _: weights @ self.gains, is_long=is_long)
        return totals[np.arange(first, stop) % self.batch_size]

    def compute_max_differences(self, totals: Array, precisions: Array) -> Array:
        """For each replicate and tree, the largest weighted difference of another tree from it."""
        maxima = np.full(totals.shape, LOWEST)
        for start, end in _split_range(0, len(totals), precisions.size):
            _update_max_differences(maxima[start:end], totals[start:end], precisions)
        return maxima

    def to_host(self, array: Array) -> Any:
        return array

    def _find_winning_groups(self, totals: Array, winners: Array, first: int) -> Array:
        """Break ties between groups evenly across replicates; argmax would favour the first."""
        rell, groups = self.rell, self._group[winners]
        is_maximal = totals >= totals[self.xp.arange(len(totals)), winners][:, None] - TIE_TOLERANCE
        competitors = is_maximal & (self._group != groups[:, None])
        if not int(competitors.max()):
            return groups
        tied_replicates = np.flatnonzero(self.to_host(competitors.max(axis=1)))
        rows = self.xp.asarray(tied_replicates)
        trees = self.to_host(is_maximal[rows])[:, rell.by_group]
        tied = np.logical_or.reduceat(trees, rell.group_starts[:-1], axis=1)
        cumulative_ties = tied[:, rell.group_ranking].cumsum(axis=1)
        thresholds = ((first + tied_replicates) * GOLDEN_RATIO_CONJUGATE % 1)[
            :, None
        ] * cumulative_ties[:, -1:]
        groups[rows] = self.xp.asarray(
            rell.group_ranking[(cumulative_ties > thresholds).argmax(axis=1)]
        )
        return groups

    def _find_best_competitors(self, precisions: FloatArray) -> list[Array]:
        """Return the precisions, and each tree's best competitor, difference and precision."""
        raise_if_cancelled()
        observed = self.rell.sites.totals[self.rell.leaders]
        differences = (observed[:, None] - observed) * precisions  # rivals by trees
        np.fill_diagonal(differences, -np.inf)
        ranking = self.rell.group_ranking
        is_maximal = differences[ranking] >= differences.max(axis=0) - 1e-9
        chosen = ranking[is_maximal.argmax(axis=0)], np.arange(len(differences))
        arrays = precisions, chosen[0], differences[chosen], precisions[chosen]
        return [self.xp.asarray(array, order="C") for array in arrays]

    def _compare_trees(self, centred: Array, sections: dict[str, IntArray]) -> None:
        for (pair, overall), (precisions, competitors, differences, weights) in self._tests.items():
            pairwise = (centred.take(competitors, axis=1) - centred) * weights
            for name, null_differences in (
                (pair, pairwise),
                (overall, self.compute_max_differences(centred, precisions)),
            ):
                sections[name][:] = self.to_host(
                    (null_differences >= differences - TIE_TOLERANCE).sum(axis=0)
                )

    def _compare_edges(self, centred: Array, sections: dict[str, IntArray]) -> None:
        rell, to_device = self.rell, self.xp.asarray
        observed, ranks, offset = rell.sites.totals, rell.ranking.argsort(), 0
        for position, edge in enumerate(rell.contested):
            raise_if_cancelled()
            with_edge, without_edge = (
                np.flatnonzero(rell.has_edge[:, edge] == side) for side in (True, False)
            )
            best, competitor = (
                int(trees[ranks[trees].argmin()]) for trees in (with_edge, without_edge)
            )
            differences = observed[competitor] - observed - TIE_TOLERANCE
            exceeds = centred[:, competitor] - centred[:, best] >= float(differences[best])
            tied = rell.group[best] == rell.group[competitor]
            sections["edge_kh"][position] = len(centred) if tied else int(exceeds.sum())
            max_without_edge = centred.take(to_device(without_edge), axis=1).max(
                axis=1, keepdims=True
            )
            exceeds = max_without_edge - centred.take(to_device(with_edge), axis=1) >= to_device(
                differences[with_edge]
            )
            rows = slice(offset, offset := offset + len(with_edge))
            sections["edge_sh"][rows] = self.to_host(exceeds.sum(axis=0))


def _split_range(first: int, stop: int, operations_per_replicate: int) -> Iterator[tuple[int, int]]:
    """Consecutive ranges of replicates, with a cancellation point before each."""
    step = max(1, STEP_OPERATIONS // operations_per_replicate)
    for start in range(first, stop, step):
        raise_if_cancelled()
        yield start, min(start + step, stop)


@kernel
def _update_max_differences(maxima: FloatArray, totals: FloatArray, precisions: FloatArray) -> None:
    for replicate in range(len(totals)):
        for competitor in range(len(precisions)):
            for tree in range(len(precisions)):
                difference = totals[replicate, competitor] - totals[replicate, tree]
                weighted = (
                    LOWEST if tree == competitor else difference * precisions[competitor, tree]
                )
                maxima[replicate, tree] = max(maxima[replicate, tree], weighted)
