"""AU, BP and SI for a causal order, its edges, and the differences between two groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import gammaincinv, ndtr, ndtri

from statscope.bootstrap.multiscale_result import MultiscaleResult
from statscope.bootstrap.scaling import ScalingFit, format_support_table
from statscope.checks import FloatArray
from statscope.compute.normal import compute_normal_density
from statscope.errors import InputError
from statscope.networks.causal.equal_slopes import compute_equal_slopes_p
from statscope.networks.causal.result import LingamResult

SUPPORT_COLUMNS = ["au", "bp", "si", "se_au", "bound", "status"]
DISTANCE_GRID = np.linspace(8, -4, 601)


def compute_slope_differences(unpruned: FloatArray, model: LingamResult) -> FloatArray:
    """The first group's coefficient less the second's, for each of the model's pairs."""
    earlier, later = model.pairs
    return unpruned[..., 0, later, earlier] - unpruned[..., 1, later, earlier]


def compute_conservative_au(table: pd.DataFrame) -> FloatArray:
    """Return AU, with the confidence bound in place of an exact 1, which a short run also gives."""
    return np.fmin(table["au"], 1 - table["bound"] * table["au"]).to_numpy()


def adjust_holm(p_values: FloatArray) -> FloatArray:
    """Apply Holm's adjustment, which controls the family-wise error rate."""
    ascending, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[ascending] = np.maximum.accumulate(
        p_values[ascending] * np.arange(len(ascending), 0, -1)
    )
    return np.minimum(adjusted, 1)


@dataclass(frozen=True, repr=False, eq=False)
class CausalResult(MultiscaleResult):
    """The support for a LiNGAM fit's order and edges, from `causal_bootstrap`.

    Attributes
    ----------
    model : LingamResult
        The fit to the original data.
    tally, n_rows, seed, fit, requested, device, problem
        As in `ClusterResult`.

    Examples
    --------
    >>> from statscope import causal_bootstrap, simulate_causal
    >>> result = causal_bootstrap(simulate_causal("pair", rng=1).X, n_resamples=20)
    >>> result.orders[["earlier", "later"]].values.tolist()
    [['x', 'y']]
    """

    model: LingamResult

    @cached_property
    def scaling(self) -> ScalingFit:
        """The fitted curves of the rows of `orders`, `table` and `differences`, in turn."""
        return self._fit_counts(self.tally.hits, observed=True)

    def edge_scaling(self, edge: int) -> ScalingFit:
        """Return the scaling fit of one edge.

        Parameters
        ----------
        edge : int
            A label of `table`.

        Returns
        -------
        ScalingFit
        """
        return self.scaling[self._n_pairs + self.model.table.index.get_loc(edge)]

    @cached_property
    def orders(self) -> pd.DataFrame:
        """For every pair, the support for "``earlier`` comes before ``later``"."""
        return self._tabulate_pairs("earlier", "later").join(
            self._tabulate_support(0, self._n_pairs)
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        """For every edge, the support for "pruning keeps it, with this direction and sign"."""
        edges = self.model.table
        return edges.join(self._tabulate_support(self._n_pairs, len(edges)).set_axis(edges.index))

    @cached_property
    def differences(self) -> pd.DataFrame:
        """For every pair, whether its coefficient differs between two groups.

        ``first`` and ``second`` are the coefficients in ``first_group`` and ``second_group``.
        They are unpruned, since pruning alone drops an edge from the smaller group.
        ``au`` is for the sign of their difference. ``p`` is the larger of two two-sided
        p-values: AU's, which reflects uncertainty in the order, and a t-test's, which keeps its
        level in small groups. ``adjusted_p`` is Holm's, over all pairs.
        """
        model, count = self.model, self._n_pairs
        if model.groups is None or len(model.groups) != 2:
            raise InputError(f"Differences need exactly two groups, not {len(model.unpruned)}.")
        start, (earlier, later) = count + len(model.table), model.pairs
        first, second = model.unpruned[:, later, earlier]
        first_group, second_group = model.groups
        support = self._tabulate_support(start, count)
        tail = self._compute_tail_probability(support, self.tally.hits[start:].sum(axis=1))
        p = np.clip(2 * tail, compute_equal_slopes_p(model), 1)
        table = self._tabulate_pairs("cause", "effect").assign(first=first, second=second)
        table = table.join(support).assign(p=p, adjusted_p=adjust_holm(p))
        return table.assign(first_group=str(first_group), second_group=str(second_group))

    @property
    def notes(self) -> list[str]:
        """Caveats about the result."""
        notes = self.model.notes
        if invalid_count := (self.n_resamples - self.n_valid).sum():
            notes.append(
                f"{invalid_count:,} replicates had a constant or collinear column: left out."
            )
        if len(self.model.pruned) > 2:
            notes.append("Differences are tested only when there are exactly two groups.")
        return notes

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        lines = [self.model.summary()[0][0], self._format_provenance(), *self.notes]
        return lines, format_support_table(self.table)

    def provenance(self) -> dict[str, object]:
        return {"block_length": self.model.sample.block_length} | super().provenance()

    @property
    def _n_pairs(self) -> int:
        return len(self.model.pairs[0])

    def _tabulate_pairs(self, *headings: str) -> pd.DataFrame:
        names = [self.model.columns[ends] for ends in self.model.pairs]
        return pd.DataFrame(dict(zip(headings, names, strict=True)))

    def _tabulate_support(self, start: int, count: int) -> pd.DataFrame:
        return pd.DataFrame(
            {n: getattr(self.scaling, n)[start : start + count] for n in SUPPORT_COLUMNS}
        )

    def _compute_tail_probability(self, support: pd.DataFrame, hits: FloatArray) -> FloatArray:
        """Return 1 − AU, made conservative in the far tail, which Holm's adjustment relies on.

        AU's Monte Carlo variance is added to that of its z-value. Where there are too few misses to
        fit a curve, the boundary is assumed flat, at the 95% lower confidence bound of its
        distance.
        """
        z = ndtri(support["au"].to_numpy().clip(1e-15, 1 - 1e-15))
        fitted = ndtr(-z / np.hypot(1, support["se_au"].to_numpy() / compute_normal_density(z)))
        expected_misses = (
            ndtr(-np.outer(DISTANCE_GRID, np.sqrt(self.relative_sizes))) @ self.n_valid
        )
        max_misses = gammaincinv(self.n_valid.sum() - hits + 1, 0.95)
        flat = ndtr(-np.interp(max_misses, expected_misses, DISTANCE_GRID))
        return np.where(support["status"].isin(["ok", "poor fit"]), fitted, flat)
