"""Validation and integer encoding of domains and links."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, IntArray, LabelledMatrix, Table, as_frame, as_matrix
from statscope.errors import InputError
from statscope.results import format_count_notes, format_truncated_list

Domains: TypeAlias = Mapping[Any, Table] | Sequence[Table]
LinkList: TypeAlias = Table | Sequence[Sequence[Any]]
LINK_COLUMNS = ["domain_a", "row_a", "domain_b", "row_b", "weight"]


@dataclass(frozen=True, eq=False)
class Links:
    """Distinct links, with first < second. Item indices run consecutively through all domains."""

    first: IntArray
    second: IntArray
    weight: FloatArray
    starts: IntArray
    notes: tuple[str, ...]

    def get_domain_indices(self, items: IntArray) -> IntArray:
        return np.searchsorted(self.starts, items, side="right") - 1

    @cached_property
    def blocks(self) -> dict[tuple[int, int], IntArray]:
        """The indices of the links between each pair of domains."""
        count = len(self.starts) - 1
        pair = self.get_domain_indices(self.first) * count + self.get_domain_indices(self.second)
        return {divmod(int(p), count): np.flatnonzero(pair == p) for p in np.unique(pair)}


def read_domains(domains: Domains) -> dict[Hashable, LabelledMatrix]:
    """Validate the domains and key them by name, or by index if they are a list."""
    if not isinstance(domains, Mapping | list | tuple) or not len(domains):
        raise InputError("domains must be a list or a dict of tables, one for each kind of item.")
    named = domains.items() if isinstance(domains, Mapping) else enumerate(domains)
    return {name: read_domain(name, table) for name, table in named}


def read_domain(name: Hashable, table: Table) -> LabelledMatrix:
    with prefix_domain_errors(name):
        return as_matrix(table)


@contextmanager
def prefix_domain_errors(name: Hashable) -> Iterator[None]:
    """Prefix the message of an `InputError` with the domain's name."""
    try:
        yield
    except InputError as error:
        error.args = (f"Domain '{name}': {error}",)
        raise


def read_links(links: LinkList, domains: dict[Hashable, LabelledMatrix]) -> Links:
    """Validate the links, merge duplicates, and drop self-links and zero weights."""
    frame = as_frame(links)
    if frame.shape[1] not in (4, 5) or frame.empty:
        raise InputError(
            "A link is a row of domain, row, domain, row and, optionally, weight. The list has "
            f"{len(frame):,} rows of {frame.shape[1]} columns."
        )
    starts = np.cumsum([0, *(len(table.rows) for table in domains.values())])
    a, b = (_encode_items(frame.iloc[:, c], frame.iloc[:, c + 1], domains, starts) for c in (0, 2))
    weight = np.ones(len(frame))
    if frame.shape[1] == 5:
        weight = as_matrix(frame.iloc[:, 4].rename("weight")).values[:, 0]
    for invalid in np.flatnonzero(weight < 0)[:1]:
        raise InputError(
            f"Link '{frame.index[invalid]}' has the negative weight {weight[invalid]:g}. "
            "Weights must be non-negative: correct or remove that link."
        )
    used = (a != b) & (weight > 0)
    keys = np.minimum(a, b)[used] * starts[-1] + np.maximum(a, b)[used]
    keys, inverse = np.unique(keys, return_inverse=True)
    if not len(keys):
        raise InputError("No link joins two different items with a weight above zero. Add some.")
    counts = {
        "Links from an item to itself, left out": np.sum(a == b),
        "Repeated links, whose weights were added": used.sum() - len(keys),
    }
    notes = format_count_notes(counts)
    first, second = np.divmod(keys, starts[-1])
    return Links(first, second, np.bincount(inverse, weight[used]).astype(float), starts, notes)


def _encode_items(
    names: pd.Series, rows: pd.Series, domains: dict[Hashable, LabelledMatrix], starts: IntArray
) -> IntArray:
    codes = pd.Index(list(domains)).get_indexer(names)
    for invalid in np.flatnonzero(codes < 0)[:1]:
        raise InputError(
            f"Link '{names.index[invalid]}' names the unknown domain '{names.iloc[invalid]}'. "
            f"The domains are {format_truncated_list(list(domains))}."
        )
    items = np.empty(len(rows), np.int64)
    for code, (name, table) in enumerate(domains.items()):
        labels, domain_rows = table.rows, rows[codes == code].infer_objects()
        if labels.has_duplicates:
            raise InputError(
                f"Domain '{name}' has two rows called '{labels[labels.duplicated()][0]}'. "
                "Row labels must be unique."
            )
        if labels.inferred_type == "string" and domain_rows.dtype.kind in "iuf":
            labels = pd.RangeIndex(len(labels))
        row_indices = labels.get_indexer(domain_rows)
        for invalid in np.flatnonzero(row_indices < 0)[:1]:
            raise InputError(
                f"Link '{domain_rows.index[invalid]}' names row '{domain_rows.iloc[invalid]}', "
                f"which domain '{name}' lacks. Its rows are {format_truncated_list(labels)}. "
                "Correct that link, or remove it."
            )
        items[codes == code] = starts[code] + row_indices
    return items
