"""The result of the cluster bootstrap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statscope.bootstrap.clusters.dendrogram import Dendrogram
from statscope.bootstrap.multiscale_result import MultiscaleResult
from statscope.bootstrap.resampling import make_size_grid
from statscope.bootstrap.scaling import P_VALUES, ScalingFit, format_support_table
from statscope.checks import FloatArray, IntArray, LabelledMatrix, check_choice, check_number
from statscope.results import format_truncated_list

# A correlation from a few dozen rows is noisier than the scaling law assumes, which is mistaken for
# curvature and inflates AU and SI. So a small sample's default sizes have m ≥ n.
MIN_ROWS_FOR_SUBSAMPLING = 100
SMALL_SAMPLE_SIZES = tuple(make_size_grid(1, 3, 10))


@dataclass(frozen=True)
class ClusterSettings:
    """Everything that the counts depend on, except the data, the scales and the seed."""

    distance: object
    linkage: str
    missing: str
    power: float


@dataclass(frozen=True, repr=False, eq=False)
class ClusterResult(MultiscaleResult):
    """The support of every cluster in a dendrogram of the columns, from `cluster_bootstrap`.

    Clusters are numbered from 1 in the order of merging, as pvclust numbers its edges.

    Attributes
    ----------
    data : LabelledMatrix
        The resampled table: ``values``, ``rows`` and ``columns``.
    tree : Dendrogram
        The observed dendrogram.
    settings : ClusterSettings
        The ``distance``, ``linkage``, ``missing`` and ``power`` options.
    data_notes : tuple of str
        Notes on dropped rows, and on constant or duplicate columns.
    tally : HitCounts
        The raw counts.
    n_rows : int
        The sample size n.
    seed : int
        Pass it as ``rng`` to reproduce the run.
    fit : str
        The scaling model; see `fit_scaling`.
    requested : int
        The requested number of replicates per scale.
    device : str
        What computed the replicates: "cpu", "gpu", "hybrid" or "dask", or several joined by "+".
    problem : Problem
        The settings and input hashes that a saved run is checked against.

    Examples
    --------
    >>> from statscope import cluster_bootstrap
    >>> X = np.random.default_rng(0).normal(size=(40, 4))
    >>> cluster_bootstrap(X, n_resamples=20, rng=1).counts.shape
    (3, 10)
    """

    data: LabelledMatrix
    tree: Dendrogram
    settings: ClusterSettings
    data_notes: tuple[str, ...]

    @property
    def linkage(self) -> FloatArray:
        """The dendrogram in SciPy's form."""
        return self.tree.linkage

    @property
    def counts(self) -> IntArray:
        """How often each cluster reappeared, clusters by scales."""
        return self.tally.hits

    @cached_property
    def scaling(self) -> ScalingFit:
        """The fitted curves: ``scaling[k - 1]`` is cluster k's."""
        return self._fit_counts(self.counts, observed=True)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per cluster: its members, the fields of `ScalingFit`, and whether it is tied."""
        clusters = pd.DataFrame(
            {
                "members": self.tree.members,
                "size": self.linkage[:, 3].astype(int),
                "height": self.linkage[:, 2],
            }
        )
        table = pd.concat([clusters, self.scaling.table], axis=1).assign(tied=self.tree.tied)
        return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="cluster"))

    @property
    def notes(self) -> list[str]:
        """Caveats about the result."""
        notes = list(self.data_notes)
        if self.tree.tied.any():
            tied = format_truncated_list(np.flatnonzero(self.tree.tied) + 1)
            notes.append(f"Tied distances: breaking them another way would undo cluster {tied}.")
        if self.n_rows < MIN_ROWS_FOR_SUBSAMPLING and self.relative_sizes.min() < 1:
            notes.append(
                f"With only {self.n_rows} rows, resamples smaller than the data can inflate AU "
                "and SI. Use resample sizes m/n from 1 to 3."
            )
        total = self.n_resamples * len(self.n_valid)
        if invalid_count := total - self.n_valid.sum():
            notes.append(
                f"{invalid_count:,} of {total:,} replicates had an undefined distance: left out."
            )
        return notes

    def verdicts(self, level: float = 0.95, by: str = "si") -> pd.Series:
        """Classify each cluster by its support.

        A value within two Monte Carlo standard errors of ``level`` is undecided. So is a cluster
        that would hold but depends on how tied distances are broken.

        Parameters
        ----------
        level : float, default 0.95
            The support at which a cluster holds.
        by : {"si", "au", "bp"}, default "si"
            The p-value type.

        Returns
        -------
        Series
            "holds", "fails" or "undecided" by cluster; "root" for the last.
        """
        margin = self.table[check_choice(by, "by", P_VALUES)] - check_number(level, "level", 0, 1)
        is_decided = margin.abs() >= 2 * self.table[f"se_{by}"]
        verdicts = pd.Series("undecided", self.table.index, name="verdict")
        verdicts[is_decided & (margin < 0)] = "fails"
        verdicts[is_decided & (margin >= 0) & ~self.tree.tied] = "holds"
        verdicts.iloc[-1] = "root"
        return verdicts

    def report(self, level: float = 0.95, by: str = "si") -> pd.DataFrame:
        """Return `table` with each cluster's verdict, the main columns first.

        Parameters
        ----------
        level, by
            As in `verdicts`.

        Returns
        -------
        DataFrame
        """
        table = self.table.assign(verdict=self.verdicts(level, by))
        first = ["verdict", "members", "size", "si", "au", "bp", "status", "bound"]
        return table[[*first, *table.columns.drop(first)]]

    def pick(
        self,
        level: float = 0.95,
        by: str = "si",
        *,
        outermost: bool = True,
        undecided: bool = False,
    ) -> pd.DataFrame:
        """Select the clusters that hold, excluding the root.

        Parameters
        ----------
        level, by
            As in `verdicts`.
        outermost : bool, default True
            Omit the clusters that lie inside another selected one.
        undecided : bool, default False
            Select every estimate at or above ``level``, regardless of its Monte Carlo error. With
            ``by="au"``, this is pvclust's ``pvpick``.

        Returns
        -------
        DataFrame
            The selected rows of `table`.
        """
        verdicts = self.verdicts(level, by)
        chosen = verdicts == "holds"
        if undecided:
            chosen |= (verdicts == "undecided") & (self.table[by] >= level)
        if outermost:
            return self.table.iloc[self.tree.find_outermost(chosen.to_numpy())]
        return self.table[chosen]

    def to_newick(self) -> str:
        """Format the dendrogram as Newick text.

        Returns
        -------
        str
            The tree, with each cluster labelled ``SI/AU/BP``.
        """
        nodes = ["'" + str(label).replace("'", "''") + "'" for label in self.tree.labels]
        heights = [0.0] * len(nodes) + self.linkage[:, 2].tolist()
        support = self.table[["si", "au", "bp"]].to_numpy()
        for children, p_values in zip(self.tree.children, support, strict=True):
            height = heights[len(nodes)]
            branches = ",".join(f"{nodes[k]}:{height - heights[k]:.8g}" for k in children)
            nodes.append(f"({branches})" + "/".join(f"{p:.4f}" for p in p_values))
        comment = f"[partial: {self.partial}]" if self.partial else ""
        return f"{comment}{nodes[-1]};\n"

    def provenance(self) -> dict[str, object]:
        distance = self.settings.distance
        power = {"power": self.settings.power} if distance == "minkowski" else {}
        return {
            "metric": getattr(distance, "__name__", distance),
            **power,
            "linkage": self.settings.linkage,
            "missing": self.settings.missing,
            **super().provenance(),
        }

    def summary(self, level: float = 0.95, by: str = "si") -> tuple[list[str], pd.DataFrame]:
        """Return the printed form of the result.

        Parameters
        ----------
        level, by
            As in `verdicts`.

        Returns
        -------
        lines : list of str
        table : DataFrame
        """
        lines = [
            "Clustered {1:,} columns; resampled {0:,} rows.".format(*self.data.values.shape),
            self._format_provenance(),
            f"Outermost clusters with {by.upper()} >= {level:g}: "
            f"{format_truncated_list(self.pick(level, by).index, 30) or 'none'}",
            *self.notes,
        ]
        formatted = format_support_table(self.table)[
            ["size", "si", "au", "bp", "se_si", "se_au", "status"]
        ]
        members = [format_truncated_list(names, 3) for names in self.tree.members]
        return lines, formatted.assign(verdict=self.verdicts(level, by), members=members)
