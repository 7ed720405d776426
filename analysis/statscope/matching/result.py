"""The fitted space: embedding new items, retrieving matches, and scoring that retrieval."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, IntArray, Table, check_choice, check_integer
from statscope.errors import InputError
from statscope.matching.inputs import (
    LINK_COLUMNS,
    Domains,
    LinkList,
    prefix_domain_errors,
    read_domains,
    read_links,
)
from statscope.matching.problem import Problem
from statscope.preprocessing.design import as_new_rows
from statscope.results import PrintableResult


@dataclass(frozen=True, repr=False, eq=False)
class MatchingResult(PrintableResult):
    """The common space fitted by `matching_correlation`.

    Attributes
    ----------
    correlations : ndarray of shape (n_positive,)
        All the positive eigenvalues, largest first.
    regularization, robustness : float
        The options of the fit.
    fitting_error : float
        Σ w |y_i − y_j|² over the training links, which underestimates the test error.

    Examples
    --------
    >>> from statscope import matching_correlation, simulate_matching
    >>> data = simulate_matching(rng=1)
    >>> fit = matching_correlation(data.domains, data.links)
    >>> fit.retrieve("A", data.domains["A"][:1], "B", k=3).shape
    (3, 2)
    """

    correlations: FloatArray
    regularization: float
    robustness: float
    fitting_error: float
    _problem: Problem
    _maps: FloatArray
    _trust: FloatArray
    _is_list_input: bool

    @property
    def n_components(self) -> int:
        """The dimension of the common space."""
        return self._maps.shape[1]

    @property
    def n_links(self) -> int:
        """The number of distinct links."""
        return len(self._trust)

    @property
    def spread(self) -> float:
        """The standard deviation of each component, weighting items by their links."""
        return float((2 * self._problem.links.weight @ self._trust) ** -0.5)

    @property
    def notes(self) -> tuple[str, ...]:
        """Messages about links that were merged or dropped."""
        return self._problem.links.notes

    @cached_property
    def embeddings(self) -> Any:
        """A table of coordinates for each domain: a list or a dict, as the domains were given."""
        tables = {name: self.embed(name) for name in self._problem.domains}
        return list(tables.values()) if self._is_list_input else tables

    @property
    def table(self) -> pd.DataFrame:
        """Each component's correlation, and whether it is kept."""
        index = pd.RangeIndex(1, len(self.correlations) + 1, name="component")
        kept = index <= self.n_components
        return pd.DataFrame({"correlation": self.correlations, "kept": kept}, index)

    @property
    def links(self) -> pd.DataFrame:
        """The distinct links. ``trust`` is the factor that a robust fit applied to each weight."""
        links, domains = self._problem.links, self._problem.domains
        names = pd.Index(list(domains))
        rows = np.concatenate([table.rows.to_numpy(object) for table in domains.values()])
        columns = [
            c
            for end in (links.first, links.second)
            for c in (names[links.get_domain_indices(end)], rows[end])
        ]
        table = pd.DataFrame(dict(zip(LINK_COLUMNS, [*columns, links.weight], strict=True)))
        return table.infer_objects().assign(trust=self._trust)

    def embed(self, domain: Hashable, items: Table | None = None) -> pd.DataFrame:
        """Compute the coordinates of items in the common space.

        Parameters
        ----------
        domain : hashable
            The key or index of the items' domain.
        items : table of shape (n_items, n_columns), optional
            Rows with that domain's columns. By default, its training items.

        Returns
        -------
        DataFrame of shape (n_items, n_components)
            The coordinates.
        """
        problem = self._problem
        d = list(problem.domains).index(check_choice(domain, "domain", problem.domains))
        fitted = problem.domains[domain]
        if isinstance(items, pd.Series) and items.index.equals(fitted.columns):
            items = items.to_frame().T
        with prefix_domain_errors(domain):
            new = fitted if items is None else as_new_rows(items, fitted.columns)
        maps = self._maps[problem.spans[d]]
        coordinates = (new.values - problem.means[d]) @ (
            maps[1:] / problem.scales[d][:, None]
        ) + maps[0]
        return pd.DataFrame(coordinates, new.rows, self._component_names)

    def retrieve(
        self,
        domain: Hashable,
        queries: Table,
        target: Hashable,
        *,
        candidates: Table | None = None,
        k: int = 10,
    ) -> pd.DataFrame:
        """Find the ``k`` nearest items of the domain ``target`` for each query.

        Parameters
        ----------
        domain : hashable
            The key or index of the queries' domain.
        queries : table of shape (n_queries, n_columns)
            Rows with that domain's columns.
        target : hashable
            The key or index of the domain to search.
        candidates : table, optional
            The items to search. By default, the training items of ``target``.
        k : int, default 10
            The number of neighbours.

        Returns
        -------
        DataFrame
            The columns ``item`` and ``distance``, indexed by query and rank.
        """
        start, end = self.embed(domain, queries), self.embed(target, candidates)
        distances, neighbours = _find_nearest(start.to_numpy(), end.to_numpy(), k)
        ranks = range(1, neighbours.shape[1] + 1)
        return pd.DataFrame(
            {"item": end.index[neighbours.ravel()], "distance": distances.ravel()},
            pd.MultiIndex.from_product([start.index, ranks], names=["query", "rank"]),
        )

    def precision(self, domains: Domains, links: LinkList, *, k: int = 10) -> pd.DataFrame:
        """Evaluate retrieval against known links, which should be held out from the fit.

        Parameters
        ----------
        domains : list or dict of tables
            The test items, keyed like the training domains.
        links : table of shape (n_links, 4) or (n_links, 5)
            The true links among them, as in `matching_correlation`.
        k : int, default 10
            The number of items retrieved per query, capped at the query's number of links.

        Returns
        -------
        DataFrame
            For each ordered pair of domains: ``precision``, the mean share of retrieved items
            that are linked to the query; its ``chance`` level; and the number of ``queries``.

        Raises
        ------
        InputError
            If no link joins two different domains.
        """
        tables = read_domains(domains)
        truth, names = read_links(links, tables), list(tables)
        input_tables = domains.values() if hasattr(domains, "values") else domains
        coordinates = [
            self.embed(n, table).to_numpy() for n, table in zip(names, input_tables, strict=True)
        ]
        rows = {}
        for (d, e), link_indices in truth.blocks.items():
            a, b = (
                truth.first[link_indices] - truth.starts[d],
                truth.second[link_indices] - truth.starts[e],
            )
            for source, target, source_items, target_items in (
                [(d, e, a, b), (e, d, b, a)] if d != e else []
            ):
                queries, matches = np.unique(source_items, return_counts=True)
                size = len(coordinates[target])
                neighbours = _find_nearest(coordinates[source][queries], coordinates[target], k)[1]
                hits = np.isin(
                    queries[:, None] * size + neighbours, source_items * size + target_items
                )
                depth = np.minimum(matches, k)
                shares = hits.cumsum(axis=1)[np.arange(len(queries)), depth - 1] / depth
                rows[names[source], names[target]] = (
                    shares.mean(),
                    matches.mean() / size,
                    len(queries),
                )
        if not rows:
            raise InputError("Retrieval is scored across domains, and no link joins two of them.")
        index = pd.MultiIndex.from_tuples(rows, names=["query", "target"])
        return pd.DataFrame(list(rows.values()), index, ["precision", "chance", "queries"])

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"Matching correlation analysis of {len(self._problem.domains)} domains and "
            f"{self.n_links:,} links, with regularization {self.regularization:g}",
            f"Components: {self.n_components}. Fitting error: {self.fitting_error:.4g}.",
            *self.notes,
        ], self.table.head(self.n_components + 5)

    @cached_property
    def _component_names(self) -> pd.Index:
        return pd.Index([f"component_{k + 1}" for k in range(self.n_components)])


def _find_nearest(
    queries: FloatArray, candidates: FloatArray, k: int
) -> tuple[FloatArray, IntArray]:
    from scipy.spatial import KDTree

    count = min(check_integer(k, "k", 1, 10**6), len(candidates))
    return KDTree(candidates).query(queries, range(1, count + 1))
