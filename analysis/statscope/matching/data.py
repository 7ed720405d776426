"""Training and test data for matching: simulated, or split from one table."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from statscope.checks import (
    BoolArray,
    IntArray,
    Table,
    as_frame,
    check_choice,
    check_number,
    require_columns,
)
from statscope.checks.labels import require_settled_labels
from statscope.compute.rng import Rng, to_seed
from statscope.errors import InputError
from statscope.matching.inputs import LINK_COLUMNS, read_domain
from statscope.matching.problem import MAX_COLUMNS
from statscope.matching.validation import RESAMPLINGS
from statscope.results import PrintableResult, format_truncated_list

GRID_POINTS = np.array([(x, y) for y in range(-2, 3) for x in range(-2, 3)], float)
SIMULATED_DOMAIN_SHAPES = {"A": (125, 10), "B": (250, 30), "C": (500, 100)}
TAG_DOMAIN = "tags"


@dataclass(frozen=True, repr=False, eq=False)
class MatchingData(PrintableResult):
    """Domains and links for training and for testing.

    Attributes
    ----------
    domains, test_domains : dict of str to DataFrame
        The training items and the test items of each domain.
    links, test_links : DataFrame
        Their links, with the columns domain_a, row_a, domain_b, row_b and weight.
    groups : dict of str to ndarray of int
        The index of each test item's grid point or first tag, or −1 if it has none.

    Examples
    --------
    >>> simulate_matching(rng=1).domains["A"].shape
    (125, 10)
    """

    domains: dict[str, pd.DataFrame]
    links: pd.DataFrame
    test_domains: dict[str, pd.DataFrame]
    test_links: pd.DataFrame
    groups: dict[str, IntArray]

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        shapes = [table.shape for table in self.domains.values()]
        lines = [f"{len(self.links):,} links to fit, and {len(self.test_links):,} to test on"]
        return lines, pd.DataFrame(shapes, list(self.domains), ["items", "columns"])


def simulate_matching(
    *,
    observed: float = 0.04,
    wrong: float = 0.0,
    noise: float = 0.5,
    sampling: str = "link",
    rng: Rng = None,
) -> MatchingData:
    """Simulate three noisy linear views of a 5 × 5 grid.

    Two items match if they share a grid point, which gives 8,750 true links.

    Parameters
    ----------
    observed : float, default 0.04
        The probability that a true link is observed.
    wrong : float, default 0.0
        The share of observed links that have one endpoint replaced by a random item.
    noise : float, default 0.5
        The standard deviation of the noise in each column, before standardisation.
    sampling : {"link", "node"}, default "link"
        Sample links independently, or sample items and observe the links among them.
    rng : int or numpy.random.Generator, optional
        The random seed. By default a new one is drawn.

    Returns
    -------
    MatchingData
        Its ``test_links`` holds every true link, with the weight ``observed``.

    Raises
    ------
    InputError
        If a parameter is out of range.

    Examples
    --------
    >>> len(simulate_matching(rng=1).test_links)
    8750
    """
    observed = check_number(observed, "observed", 0.001, 1)
    wrong = check_number(wrong, "wrong", 0, 1)
    noise = check_number(noise, "noise", 0, 100)
    check_choice(sampling, "sampling", RESAMPLINGS)
    generator = np.random.default_rng(to_seed(rng))
    domains, groups, is_observed = {}, {}, {}
    for name, (n, p) in SIMULATED_DOMAIN_SHAPES.items():
        groups[name] = np.arange(n) % len(GRID_POINTS)
        signal = GRID_POINTS[groups[name]] @ generator.normal(size=(2, p))
        X = signal + noise * generator.normal(size=(n, p))
        domains[name] = pd.DataFrame((X - X.mean(axis=0)) / X.std(axis=0))
        is_observed[name] = generator.random(n) < np.sqrt(observed)
    true_links, links = [], []
    for a, b in combinations(SIMULATED_DOMAIN_SHAPES, 2):
        i, j = np.nonzero(groups[a][:, None] == groups[b])
        true_links.append(_build_link_table(a, i, b, j, observed))
        by_link, is_rewired = generator.random((2, len(i))) < [[observed], [wrong]]
        kept = by_link if sampling == "link" else is_observed[a][i] & is_observed[b][j]
        j = np.where(is_rewired, generator.integers(len(groups[b]), size=len(j)), j)
        links.append(_build_link_table(a, i[kept], b, j[kept]))
    return MatchingData(domains, _concat_links(links), domains, _concat_links(true_links), groups)


def table_domains(
    table: Table,
    *,
    views: Mapping[str, Sequence[Hashable]] | None = None,
    tags: Sequence[Hashable] = (),
    rest: str = "features",
    test_share: float = 0.25,
    rng: Rng = None,
) -> MatchingData:
    """Split the columns of one table into domains, and link the parts of each row.

    Parameters
    ----------
    table : table of shape (n_rows, n_columns)
        The data. All columns but ``tags`` must be numeric.
    views : dict of str to list of columns, optional
        The columns of each named domain. A row whose values are missing in all the columns of a
        view has no item in that domain.
    tags : list of columns, default ()
        Columns of classes or keywords, separated by ";" within a cell. Each distinct tag is an
        item of the domain "tags".
    rest : str, default "features"
        The name of the domain formed by the remaining columns.
    test_share : float, default 0.25
        The share of rows to hold out. With 0, the test items are the training items.
    rng : int or numpy.random.Generator, optional
        The random seed. By default a new one is drawn.

    Returns
    -------
    MatchingData
        The training and test domains and links.

    Raises
    ------
    InputError
        If a column is unknown or in two domains, or there are fewer than two domains.

    Examples
    --------
    >>> table = pd.DataFrame({"x": [1.0, 2.0, 3.0], "tag": ["a", "a; b", "b"]})
    >>> list(table_domains(table, tags=["tag"], test_share=0).domains)
    ['features', 'tags']
    """
    test_share = check_number(test_share, "test_share", 0, 0.9)
    table = as_frame(table)
    columns = {name: list(selected) for name, selected in (views or {}).items() if len(selected)}
    assigned_columns = pd.Index(
        [*tags, *(column for selected in columns.values() for column in selected)]
    )
    require_columns(table, assigned_columns)
    require_settled_labels(table[list(tags)])
    for name in assigned_columns[assigned_columns.duplicated()]:
        raise InputError(f"Column '{name}' is in two domains. Choose one for it.")
    for name in {rest, TAG_DOMAIN} & columns.keys():
        raise InputError(f"The name '{name}' is reserved. Rename that view.")
    if remaining_columns := table.columns[~table.columns.isin(assigned_columns)].tolist():
        columns = {rest: remaining_columns} | columns
    if len(columns) + bool(len(tags)) < 2:
        raise InputError("Matching needs two domains. Choose tag columns, or a second domain's.")
    table = table if table.index.is_unique else table.reset_index(drop=True)
    parts, items = {}, {}
    for name, selected in columns.items():
        present = table[selected].notna().any(axis=1).to_numpy()
        part = read_domain(name, table.loc[present, selected])
        parts[name] = pd.DataFrame(part.values, part.rows, part.columns)
        items[name] = pd.Series(part.rows, np.flatnonzero(present))
    group = np.full(len(table), -1)
    if len(tags):
        items[TAG_DOMAIN] = _parse_tags(table, tags)
        names = pd.Index(items[TAG_DOMAIN].unique()).sort_values()
        parts[TAG_DOMAIN] = pd.DataFrame(np.eye(len(names)), names, names)
        first = items[TAG_DOMAIN][~items[TAG_DOMAIN].index.duplicated()]
        group[first.index] = names.get_indexer(first)

    def select_rows(rows: BoolArray) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
        selected = {
            name: labels_by_row[rows[labels_by_row.index]] for name, labels_by_row in items.items()
        }
        links = []
        for a, b in combinations(selected, 2):
            left, right = selected[a].align(selected[b], join="inner")
            links.append(_build_link_table(a, left.to_numpy(), b, right.to_numpy()))
        domains = {n: X if n == TAG_DOMAIN else X[rows[items[n].index]] for n, X in parts.items()}
        return domains, _concat_links(links)

    is_test = np.random.default_rng(to_seed(rng)).permutation(len(table)) < test_share * len(table)
    test_domains, test_links = select_rows(is_test if test_share else ~is_test)
    groups = {
        name: np.arange(len(X)) if name == TAG_DOMAIN else group[table.index.get_indexer(X.index)]
        for name, X in test_domains.items()
    }
    return MatchingData(*select_rows(~is_test), test_domains, test_links, groups)


def _parse_tags(table: pd.DataFrame, columns: Sequence[Hashable]) -> pd.Series:
    """Return every tag occurrence, indexed by row number."""
    labels_by_row = []
    for name in columns:
        cells = table[name].reset_index(drop=True).dropna().convert_dtypes().astype(str)
        cell_tags = cells.str.split(";").explode().astype(str).str.strip()
        labels_by_row.append((f"{name}: " if len(columns) > 1 else "") + cell_tags[cell_tags != ""])
    tags = pd.concat(labels_by_row)
    if not 2 <= tags.nunique() <= MAX_COLUMNS // 2:
        raise InputError(
            f"The number of different tags in {format_truncated_list(columns)} is "
            f"{tags.nunique():,}, and must be from 2 to {MAX_COLUMNS // 2:,}. "
            "Choose columns of classes or keywords."
        )
    return tags


def _build_link_table(
    a: str, i: np.ndarray, b: str, j: np.ndarray, weight: float = 1.0
) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(LINK_COLUMNS, (a, i, b, j, weight), strict=True)))


def _concat_links(links: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(links, ignore_index=True)
