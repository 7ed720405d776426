"""One estimated graph, and a path of them over the strength."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from statscope.checks import FloatArray, IntArray, Table
from statscope.networks.graphical.fit import GraphFitError, compute_soft_degrees, refit_unpenalized
from statscope.networks.graphical.recovery import Recovery, compare_edges, index_reference_edges
from statscope.networks.graphical.sample import Sample
from statscope.results import PrintableResult


@dataclass(frozen=True, repr=False, eq=False)
class GraphicalModel(PrintableResult):
    """An estimated graph. Two variables with no edge are independent given all the others.

    Attributes
    ----------
    sparse_precision
        The entries of `precision` that are not zero.
    names
        The variables, in the order of the columns.
    """

    sparse_precision: coo_array
    names: pd.Index
    n_rows: int
    strength: float
    hub_preference: float
    sample: Sample
    fit_notes: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """Caveats on the data and the fit."""
        return (*self.fit_notes, *self.refit_notes)

    @property
    def refit_notes(self) -> tuple[str, ...]:
        """Why `edges` has no partial correlations, or nothing if it has."""
        return self._refit[1]

    @property
    def n_edges(self) -> int:
        """The number of edges."""
        return len(self.unranked_ends)

    @cached_property
    def unranked_ends(self) -> IntArray:
        """`ends` in the order of the columns, which needs no refit."""
        matrix = self.sparse_precision
        return np.column_stack([matrix.row, matrix.col])[matrix.row < matrix.col].astype(np.int64)

    @property
    def precision(self) -> FloatArray:
        """The inverse covariance of the standardised variables, shrunk by the penalty."""
        return self.sparse_precision.toarray()

    @cached_property
    def ends(self) -> IntArray:
        """The positions of each edge's two variables, in the order of `edges`."""
        return self.unranked_ends[self._ranking]

    @property
    def edges(self) -> pd.DataFrame:
        """A row per edge, strongest first, between the variables ``first`` and ``second``.

        ``partial_correlation`` is from the maximum-likelihood fit on this graph, with no penalty.
        It is NaN if that fit does not exist. ``penalized_partial_correlation`` is from
        `precision`, and is shrunk towards 0.
        """
        columns = {
            "first": self.names[self.ends[:, 0]],
            "second": self.names[self.ends[:, 1]],
            "partial_correlation": self._refit[0][self._ranking],
            "penalized_partial_correlation": self._penalized_correlations[self._ranking],
        }
        return pd.DataFrame(columns)

    @property
    def degrees(self) -> IntArray:
        """The number of edges at each variable."""
        return np.bincount(self.unranked_ends.ravel(), minlength=len(self.names))

    @property
    def table(self) -> pd.DataFrame:
        """A row per variable: its ``degree``, and the ``soft_degree`` that the penalty sees."""
        columns = {
            "degree": self.degrees,
            "soft_degree": compute_soft_degrees(self.sparse_precision),
        }
        return pd.DataFrame(columns, self.names)

    def compare(self, reference: Table) -> Recovery:
        """Score the edges against known ones.

        Parameters
        ----------
        reference : table of shape (n_edges, 2)
            The known edges, as variable names in either order.

        Returns
        -------
        Recovery
        """
        return compare_edges(self.ends, index_reference_edges(reference, self.names), self.names)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"{self.n_edges:,} edges among {len(self.names):,} variables, from {self.n_rows:,} "
            f"rows, at strength {self.strength:.3g} and hub preference {self.hub_preference:g}",
            *self.notes,
        ], self.edges

    @cached_property
    def _penalized_correlations(self) -> FloatArray:
        return _compute_partial_correlations(self.precision, self.unranked_ends)

    @cached_property
    def _refit(self) -> tuple[FloatArray, tuple[str, ...]]:
        """The unpenalised partial correlations, or NaN with a note. Computed on first use."""
        try:
            precision = refit_unpenalized(self.sample, self.precision != 0)
        except GraphFitError as error:
            note = f"This graph has no unpenalised fit, so partial_correlation is missing. {error}"
            return np.full(self.n_edges, np.nan), (note,)
        return _compute_partial_correlations(precision, self.unranked_ends), ()

    @cached_property
    def _ranking(self) -> IntArray:
        values = self._penalized_correlations if self.refit_notes else self._refit[0]
        return np.argsort(-np.abs(values), kind="stable")


def _compute_partial_correlations(precision: FloatArray, ends: IntArray) -> FloatArray:
    return -precision[ends[:, 0], ends[:, 1]] / np.sqrt(precision.diagonal())[ends].prod(axis=1)


@dataclass(frozen=True, repr=False, eq=False)
class GraphicalPath(PrintableResult):
    """Graphs from the largest strength down, and the extended BIC of each.

    Attributes
    ----------
    ebic
        Of each graph refitted without a penalty; infinite where that fit does not exist.
    plain_ebic
        Of each penalised estimate. Shrinkage distorts it, and it may choose no edge at all.
    """

    models: tuple[GraphicalModel, ...]
    ebic: FloatArray
    plain_ebic: FloatArray
    notes: tuple[str, ...]
    progress: float

    @property
    def strengths(self) -> FloatArray:
        return np.array([model.strength for model in self.models])

    @cached_property
    def best(self) -> GraphicalModel:
        """The graph with the least refitted EBIC, with the path's notes."""
        return replace(self.models[int(self.ebic.argmin())], fit_notes=self.notes)

    @property
    def table(self) -> pd.DataFrame:
        """A row per strength: ``edges``, ``ebic`` and ``plain_ebic``."""
        edges = [model.n_edges for model in self.models]
        columns = {"edges": edges, "ebic": self.ebic, "plain_ebic": self.plain_ebic}
        return pd.DataFrame(columns, pd.Index(self.strengths, name="strength"))

    def compare(self, reference: Table) -> pd.DataFrame:
        """Score each graph against known edges.

        Parameters
        ----------
        reference : table of shape (n_edges, 2)
            The known edges, as variable names in either order.

        Returns
        -------
        DataFrame
            A row per strength: the edges ``found``, ``false`` and ``missed``, and their ``f1``.
        """
        names = self.models[0].names
        known = index_reference_edges(reference, names)
        scores = [compare_edges(model.unranked_ends, known, names) for model in self.models]
        return pd.DataFrame(
            [(len(s.found), len(s.false), len(s.missed), s.f1) for s in scores],
            pd.Index(self.strengths, name="strength"),
            ["found", "false", "missed", "f1"],
        )

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        best = self.best
        return [
            f"Refitted EBIC chooses strength {best.strength:.3g}, with {best.n_edges:,} edges "
            f"among {len(best.names):,} variables, at hub preference {best.hub_preference:g}",
            *self.notes,
        ], self.table
