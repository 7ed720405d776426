"""A fitted causal order and its edges."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, IntArray, Table, as_frame, check_choice
from statscope.errors import InputError
from statscope.networks.causal.assumptions import Assumptions, check_residuals
from statscope.networks.causal.independence import (
    compute_features,
    compute_independence_p,
    thin_rows,
)
from statscope.networks.causal.inputs import Sample
from statscope.results import PrintableResult, format_truncated_list


@dataclass(frozen=True, eq=False)
class Regression:
    """One direction of a bivariate regression, from ``LingamResult.both_ways``.

    Attributes
    ----------
    regressor, response : label
        The variables.
    x, residual : array, shape (rows,)
        The standardised regressor, and the residual of the response.
    independent_p : float
        The HSIC p-value for the independence of the two.

    Examples
    --------
    >>> from statscope import lingam, simulate_causal
    >>> forward, backward = lingam(simulate_causal("pair", rng=1).X).both_ways("x", "y")
    >>> forward.independent_p > backward.independent_p
    True
    """

    regressor: Hashable
    response: Hashable
    x: FloatArray
    residual: FloatArray
    independent_p: float


@dataclass(frozen=True, repr=False, eq=False)
class LingamResult(PrintableResult):
    """A causal order of the variables, and the direct effects that remain after pruning.

    Attributes
    ----------
    sample : Sample
        The validated data.
    positions : array, shape (variables,)
        The column indices, causes first.
    pruned, unpruned : array, shape (groups, effect, cause)
        Coefficients on the selected parents, and on all earlier variables.
    n_unordered : int
        The number of leading ``positions`` that could not be ordered among themselves.

    Examples
    --------
    >>> from statscope import lingam, simulate_causal
    >>> lingam(simulate_causal("pair", rng=1).X).table[["cause", "effect"]].values.tolist()
    [['x', 'y']]
    """

    sample: Sample
    positions: IntArray
    pruned: FloatArray
    unpruned: FloatArray
    n_unordered: int = 0

    @property
    def columns(self) -> pd.Index:
        """The variables' labels, in the input's order."""
        return self.sample.columns

    @property
    def groups(self) -> pd.Index | None:
        """The groups' labels, in order of first appearance."""
        return self.sample.groups

    @property
    def unordered(self) -> list:
        """The variables that come before the rest, in an unknown order."""
        return self.columns[self.positions[: self.n_unordered]].tolist()

    @property
    def order(self) -> list:
        """The columns' labels, causes first. `unordered` ones lead, as one nested list."""
        ordered = self.columns[self.positions[self.n_unordered :]].tolist()
        return [self.unordered, *ordered] if self.n_unordered else ordered

    @property
    def adjacency(self) -> FloatArray:
        """Entry (i, j) is the direct effect of column j on i; NaN between `unordered` variables.

        With groups there is one such matrix per group.
        """
        matrices, (causes, effects) = self.pruned.copy(), self.pairs
        unknown = np.isin(effects, self.positions[: self.n_unordered])
        matrices[:, effects[unknown], causes[unknown]] = np.nan
        matrices[:, causes[unknown], effects[unknown]] = np.nan
        return matrices[0] if self.groups is None else matrices

    @cached_property
    def pairs(self) -> tuple[IntArray, IntArray]:
        """The earlier and the later column of every pair."""
        earlier, later = np.triu_indices(len(self.positions), 1)
        return self.positions[earlier], self.positions[later]

    @cached_property
    def edges(self) -> tuple[IntArray, IntArray, IntArray]:
        """Group, cause and effect, by position, for each row of `table`."""
        causes, effects = self.pairs
        pair, group = np.nonzero(self.pruned[:, effects, causes].T)
        return group, causes[pair], effects[pair]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per edge and group, with its coefficient in the data's units."""
        group, cause, effect = self.edges
        columns: dict[str, Any] = {"cause": self.columns[cause], "effect": self.columns[effect]}
        if self.groups is not None:
            columns["group"] = self.groups[group]
        columns["coefficient"] = self.pruned[group, effect, cause]
        return pd.DataFrame(columns, pd.RangeIndex(1, len(group) + 1, name="edge"))

    @cached_property
    def assumptions(self) -> Assumptions:
        """Tests of the residuals' non-Gaussianity and independence."""
        residuals = [self._compute_residuals(g)[self.positions] for g in range(len(self.pruned))]
        values = self.sample.scaled
        extremes = (values == values.min(axis=1)[:, None]) | (values == values.max(axis=1)[:, None])
        return check_residuals(
            residuals, self.columns[self.positions], self.sample.block_length, self.n_unordered,
            binary=self.columns[extremes.all(axis=1)].tolist(),
        )  # fmt: skip

    @property
    def notes(self) -> list[str]:
        """Caveats about the result."""
        unknown = (
            f"No order fits {format_truncated_list(self.unordered)}, so effects among them are "
            "unknown."
        )
        return [unknown] * bool(self.n_unordered) + self.assumptions.notes

    def both_ways(self, a: Hashable, b: Hashable, group: int = 0) -> list[Regression]:
        """Regress the later of two variables on the earlier, and then the reverse.

        The pair's other causes are regressed out first.

        Parameters
        ----------
        a, b : label
            Two different variables, in any order.
        group : int, default 0
            An index into `groups`.

        Returns
        -------
        list of Regression
            The fitted direction, then the reverse.
        """
        indices = [
            self.columns.get_loc(check_choice(name, "A variable", self.columns)) for name in (a, b)
        ]
        if a == b:
            raise InputError(f"Choose two different variables, not '{a}' twice.")
        cause, effect = self.positions[np.isin(self.positions, indices)]
        errors = self._compute_residuals(group)
        pair = np.array([errors[cause], errors[effect]])
        pair[1] += self._scale_slopes(group)[effect, cause] * pair[0]
        pair /= pair.std(axis=1, keepdims=True)
        rho, names = np.mean(pair[0] * pair[1]), self.columns[[cause, effect]]
        regressions, step = [], self.sample.block_length
        for k in (0, 1):
            x, residual = pair[k], pair[1 - k] - rho * pair[k]
            p = compute_independence_p(
                *(compute_features(thin_rows(v, step), nonlinear=True) for v in (x, residual))
            )
            regressions.append(Regression(names[k], names[1 - k], x, residual, p))
        return regressions

    def compare(self, reference: Table) -> pd.DataFrame:
        """Compare the edges of all groups with a reference graph.

        Parameters
        ----------
        reference : table, shape (edges, 2)
            Rows of (cause, effect). Edges to absent variables are ignored.

        Returns
        -------
        DataFrame
            ``cause``, ``effect`` and ``verdict``. A fitted edge is "right", "reversed" or "extra".
            A reference edge with no fitted edge between its ends is "missed" or "unordered".
        """
        frame = as_frame(reference)
        if frame.shape[1] < 2:
            raise InputError("The reference graph needs two columns: cause, then effect.")
        frame = frame[["cause", "effect"]] if {"cause", "effect"} <= set(frame) else frame
        listed = dict.fromkeys(zip(frame.iloc[:, 0], frame.iloc[:, 1], strict=True))
        reference_edges = [edge for edge in listed if all(end in self.columns for end in edge)]
        verdicts = {
            edge: "right"
            if edge in reference_edges
            else "reversed"
            if edge[::-1] in reference_edges
            else "extra"
            for edge in zip(self.table["cause"], self.table["effect"], strict=True)
        }
        for edge in reference_edges:
            if edge not in verdicts and edge[::-1] not in verdicts:
                verdicts[edge] = "unordered" if set(edge) <= set(self.unordered) else "missed"
        rows = [(*edge, verdict) for edge, verdict in verdicts.items()]
        return pd.DataFrame(rows, columns=["cause", "effect", "verdict"])

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        order = (
            f"Order from {self.sample.n_rows:,} rows, causes first: "
            f"{format_truncated_list(self.order, 30)}."
        )
        return [order, *self.notes], self.table

    def _scale_slopes(self, group: int) -> FloatArray:
        return self.unpruned[group] * (self.sample.units / self.sample.units[:, None])

    def _compute_residuals(self, group: int) -> FloatArray:
        centre_group = self.sample.centre_group(group)
        return centre_group - self._scale_slopes(group) @ centre_group
