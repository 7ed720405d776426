"""The result of a tree test."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statscope.bootstrap.multiscale_result import MultiscaleResult
from statscope.bootstrap.resampling import compute_proportion_error
from statscope.bootstrap.scaling import ScalingFit, format_support_table
from statscope.bootstrap.trees.rell import COMPARISONS, WEIGHT_UNIT, Rell
from statscope.bootstrap.trees.topologies import Topologies
from statscope.checks import BoolArray, FloatArray, IntArray, check_number
from statscope.errors import InputError
from statscope.results import format_truncated_list

TREE_TESTS = ("au", "si", "bp", *COMPARISONS, "elw")
BEST_TOLERANCE = 0.001
MIN_REPORTED_CHANGE = 0.02
MAX_OPTIMISATION_ERROR = 0.5  # between the totals of two fits of one topology
FIT_COLUMNS = ["au", "se_au", "si", "se_si", "bp", "se_bp", "pchi", "bound", "status"]


@dataclass(frozen=True, repr=False, eq=False)
class TreeResult(MultiscaleResult):
    """P-values from `tree_test` for "this tree is the best candidate". Small values reject.

    Attributes
    ----------
    rell : Rell
        The site data, the groups of tied trees, and the layout of the counts.
    tally, n_rows, seed, fit, requested, device, problem
        As in `ClusterResult`. ``n_rows`` is the number of sites.

    Examples
    --------
    >>> import statscope, statscope_data
    >>> result = statscope.tree_test(statscope_data.load("mammals"), n_resamples=100, rng=1)
    >>> len(result.table)
    105
    """

    rell: Rell

    @property
    def topologies(self) -> Topologies | None:
        """The Newick trees, if they were given."""
        return self.rell.topologies

    @property
    def pairing(self) -> str:
        """How the columns were paired with the Newick trees, or nothing if there are none."""
        return self.topologies.pairing if self.topologies else ""

    @property
    def counts(self) -> IntArray:
        """How often each tree, or one tied with it, won: trees by scales."""
        return self._counts["wins"][self.rell.group]

    @cached_property
    def scaling(self) -> ScalingFit:
        """The fitted curves, in the trees' given order."""
        return self._fit_counts(self.counts, self._is_best)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per tree, in the given order.

        ``delta`` is how far its total falls below the best. ``tied_with`` names its copies and
        near ties, and ``au_plain`` is what AU would be if they were counted apart.
        """
        sites, group = self.rell.sites, self.rell.group
        fit = self.scaling.table
        table = pd.DataFrame({"loglik": sites.totals, "delta": sites.totals.max() - sites.totals})
        table[FIT_COLUMNS[:6]] = fit[FIT_COLUMNS[:6]]
        for name in COMPARISONS:
            table[name], table[f"se_{name}"] = self._estimate_proportion(
                self._unit_scale_counts[name][group]
            )
        weight, square = (
            self._unit_scale_counts[name][group] / WEIGHT_UNIT / self.n_resamples
            for name in ("weight", "weight_squared")
        )
        # Tied trees divide their group's weight in proportion to their likelihoods.
        likelihood = np.exp(sites.totals - sites.totals[self.rell.leaders][group])
        fraction = likelihood / np.bincount(group, likelihood)[group]
        table["elw"] = fraction * weight
        table["se_elw"] = fraction * np.sqrt(np.maximum(square - weight**2, 0) / self.n_resamples)
        table[FIT_COLUMNS[6:]] = fit[FIT_COLUMNS[6:]]
        table["tied_with"] = self._ties
        any_ties = len(self.rell.leaders) < len(group)
        plain = (
            self._fit_counts(self._counts["plain_wins"], self._is_best)
            if any_ties
            else self.scaling
        )
        table["au_plain"] = plain.au
        if self.topologies:
            table["newick"] = self.topologies.texts
        return table.set_axis(sites.names.rename("tree"))

    @cached_property
    def edges(self) -> pd.DataFrame:
        """A row per edge that some candidate has; large values support it. Needs Newick trees.

        SI is support for an edge that the best tree has (``observed``), and a test of any other.
        An edge that every candidate has is not tested: its KH and SH are NaN.
        """
        if self.topologies is None:
            raise InputError("Edges need the trees themselves. Pass them as newick.")
        has_edge, contested = self.rell.has_edge, self.rell.contested
        clades = [self.topologies.get_smaller_side(edge) for edge in range(has_edge.shape[1])]
        table = pd.DataFrame({"taxa": clades, "trees": has_edge.sum(axis=0)})
        table["observed"] = observed = has_edge[self._is_best].any(axis=0)
        table[FIT_COLUMNS] = self._fit_counts(self._counts["edge_wins"], observed).table[
            FIT_COLUMNS
        ]
        starts = np.cumsum([0, *table["trees"].iloc[contested]])[:-1]
        counts = (
            self._unit_scale_counts["edge_kh"],
            np.maximum.reduceat(self._unit_scale_counts["edge_sh"], starts),
        )
        for name, count in zip(("kh", "sh"), counts, strict=True):
            table[name], table[f"se_{name}"] = (
                pd.Series(x, contested) for x in self._estimate_proportion(count)
            )
        untested = has_edge.all(axis=0)
        table.loc[untested, FIT_COLUMNS[:-1]] = np.nan
        table.loc[untested, "status"] = "in every tree"
        return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="edge"))

    def confidence_sets(self, alpha: float = 0.05) -> pd.DataFrame:
        """Return the trees that each test does not reject. The best tree is always included.

        ELW includes trees by descending weight until they sum to 1 − alpha, tied trees together.

        Parameters
        ----------
        alpha : float, default 0.05
            The significance level.

        Returns
        -------
        DataFrame of bool
            Trees by tests.
        """
        table = self.table
        kept = ~(table[list(TREE_TESTS)] < check_number(alpha, "alpha", 0, 1))
        weights = np.bincount(self.rell.group, table["elw"])
        descending = np.sort(weights)[::-1]
        kept["elw"] = (
            weights[self.rell.group]
            >= descending[np.cumsum(descending) - descending <= 1 - alpha].min()
        )
        kept[self._is_best] = True
        return kept

    def report(self, alpha: float = 0.05) -> pd.DataFrame:
        """Return `table` sorted from the best tree down, with the AU test's verdict.

        Parameters
        ----------
        alpha : float, default 0.05
            The significance level. A tree within two Monte Carlo errors of it is undecided.

        Returns
        -------
        DataFrame
            The column ``verdict`` is "kept", "ruled out" or "undecided".
        """
        table, kept = self.table, self.confidence_sets(alpha)["au"]
        is_decided = (table["au"] - alpha).abs() >= 2 * table["se_au"]
        is_decided |= table["delta"] <= BEST_TOLERANCE
        report = table.copy()
        report.insert(
            0, "verdict", np.where(is_decided, np.where(kept, "kept", "ruled out"), "undecided")
        )
        return report.sort_values("delta", kind="stable")

    def site_gains(self, tree: Hashable) -> pd.Series:
        """Return a tree's log-likelihood at each site, minus the best tree's.

        Parameters
        ----------
        tree : label
            A label of `table`.

        Returns
        -------
        Series
            Indexed by site, from 1.
        """
        sites = self.rell.sites
        gains = sites.gains[sites.pattern_of_site, sites.names.get_loc(tree)]
        return pd.Series(gains, pd.RangeIndex(1, len(gains) + 1, name="site"), float)

    def luck(self) -> pd.DataFrame:
        """Estimate the selection error: how often another tree beats the best one in a resample.

        The best tree is the true tree of the resampling distribution. Its competitors are drawn at
        random from the others, with tied trees counted once.

        Returns
        -------
        DataFrame
            The probability, by number of candidates (rows) and of sites (columns).
        """
        ranks = self._counts["rank_of_best"] / self.n_resamples
        competitors = np.arange(len(ranks))
        # Entry (k, r): the probability that k draws without replacement miss the r better trees.
        next_misses = np.maximum(1 - competitors / (len(ranks) - 1 - competitors[:-1, None]), 0)
        all_miss = np.vstack([np.ones(len(ranks)), next_misses.cumprod(axis=0)])
        sizes = pd.Index(self.tally.sizes, name="sites")
        return pd.DataFrame(
            1 - all_miss @ ranks, pd.Index(competitors + 1, name="candidates"), sizes
        )

    @property
    def notes(self) -> list[str]:
        """Caveats about the result."""
        table, notes = self.table, list(self.rell.sites.notes)
        notes += self.topologies.notes if self.topologies else ()
        tied = table[table["tied_with"].map(len) > 0].sort_values("delta", kind="stable")
        if tied.empty:
            return notes
        notes.append(
            f"Copies and near ties are tested as one tree: {format_truncated_list(tied.index)}."
        )
        by_topology = table["loglik"].groupby(self.rell.topology_index)
        ranges = by_topology.transform("max") - by_topology.transform("min")
        if ranges.max() > MAX_OPTIMISATION_ERROR:
            is_widest = self.rell.topology_index == self.rell.topology_index[ranges.argmax()]
            notes.append(
                f"{format_truncated_list(table.index[is_widest])} have the same topology, but "
                f"totals {ranges.max():.1f} apart. That indicates a different model, a failed "
                "optimisation or a Newick file in another order."
            )
        is_rounding = ranges[tied.index] <= MAX_OPTIMISATION_ERROR
        changed = tied[is_rounding & ((tied["au"] - tied["au_plain"]).abs() > MIN_REPORTED_CHANGE)]
        changes = [f"{name} {row.au:.2f} ({row.au_plain:.2f})" for name, row in changed.iterrows()]
        if changes:
            notes.append(
                "That changes AU (plain counting in brackets): "
                f"{format_truncated_list(changes, 3)}. Programs that count such trees apart split "
                "their wins by rounding noise, and so differ."
            )
        return notes

    def summary(self, alpha: float = 0.05) -> tuple[list[str], pd.DataFrame]:
        """Return the printed form of the result.

        Parameters
        ----------
        alpha : float, default 0.05
            The significance level.

        Returns
        -------
        lines : list of str
        table : DataFrame
        """
        report = self.report(alpha)
        row_kind = self.rell.sites.row_kind
        retained = report.index[report["verdict"] != "ruled out"]
        lines = [
            f"Compared {len(report):,} trees; resampled {self.n_rows:,} {row_kind}s.",
            *filter(None, [self.pairing]),
            self._format_provenance(),
            f"Not ruled out by AU at {alpha:g}: {format_truncated_list(retained, 30)}",
            *self.notes,
        ]
        plain = ["au_plain"] if report["tied_with"].map(len).any() else []
        columns = ["loglik", "delta", "au", "se_au", *plain, *TREE_TESTS[1:], "status", "verdict"]
        return lines, format_support_table(report)[columns]

    @cached_property
    def _counts(self) -> dict[str, IntArray]:
        return self.rell.unpack(self.tally.hits)

    @cached_property
    def _unit_scale_counts(self) -> dict[str, IntArray]:
        return self.rell.unpack(self.tally.hits[:, self.tally.sizes == self.n_rows][:, 0])

    @property
    def _is_best(self) -> BoolArray:
        """A mask of the best tree and those within `BEST_TOLERANCE` of it, with their groups."""
        totals, group = self.rell.sites.totals, self.rell.group
        return np.isin(group, group[totals.max() - totals <= BEST_TOLERANCE])

    @property
    def _ties(self) -> list[tuple]:
        names, rell = self.rell.sites.names.tolist(), self.rell
        members = np.split(rell.by_group, rell.group_starts[1:-1])
        return [
            tuple(names[k] for k in members[g] if k != tree) for tree, g in enumerate(rell.group)
        ]

    def _estimate_proportion(self, counts: IntArray) -> tuple[FloatArray, FloatArray]:
        return counts / self.n_resamples, compute_proportion_error(counts, self.n_resamples)
