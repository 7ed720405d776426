"""The lab's result, and the two-dimensional layout of every domain's test items."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from statscope import MatchingData, MatchingResult, MatchingValidation
from statscope.checks import FloatArray, IntArray
from statscope.matching import GRID_POINTS, SIMULATED_DOMAIN_SHAPES, TAG_DOMAIN

MAX_POINTS = 1000  # for each domain
DIGIT_SIZE = 8  # of a digit, in pixels


class Query(NamedTuple):
    """An item of the layout, and its nearest items in each other domain."""

    item_index: int
    neighbours: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Layout:
    """``items`` has the domain, label and group of each row of ``plane``."""

    data: MatchingData
    fit: MatchingResult
    items: pd.DataFrame
    plane: FloatArray

    @classmethod
    def from_fit(cls, data: MatchingData, fit: MatchingResult) -> "Layout":
        parts, coordinate_blocks = [], []
        for level, (name, table) in enumerate(data.test_domains.items()):
            shown = slice(None, None, -(-len(table) // MAX_POINTS))
            coordinates = fit.embed(name, table.iloc[shown]).to_numpy() / fit.spread
            if fit.n_components == 1:
                coordinates = np.column_stack([coordinates, np.full(len(coordinates), level)])
            coordinate_blocks.append(coordinates[:, :2])
            columns = {"label": table.index[shown], "group": data.groups[name][shown]}
            parts.append(pd.DataFrame({"domain": name} | columns))
        items, plane = pd.concat(parts, ignore_index=True), np.vstack(coordinate_blocks)
        if list(data.domains) == list(SIMULATED_DOMAIN_SHAPES) and fit.n_components > 1:
            # The grid's two eigenvalues are nearly tied, so fix the rotation across settings.
            plane = plane @ orthogonal_procrustes(plane, GRID_POINTS[items["group"]])[0]
        return cls(data, fit, items, plane)

    @property
    def has_images(self) -> bool:
        images = self.data.test_domains.get("images")
        return images is not None and images.shape[1] == DIGIT_SIZE**2

    def run_query(self, item_index: int, count: int = 10) -> Query:
        """Retrieve for the item at ``item_index``; if out of range, for a default tag or item."""
        if not 0 <= item_index < len(self.items):
            tags = self.get_item_indices(TAG_DOMAIN)
            item_index = int(tags[len(tags) // 3]) if len(tags) else min(12, len(self.items) - 1)
        domain, label = self.items.loc[item_index, ["domain", "label"]]
        tables = self.data.test_domains
        neighbours = [
            self.fit.retrieve(domain, tables[domain].loc[[label]], name, candidates=table, k=count)
            .assign(domain=name)
            .pipe(self._add_layout_columns, name)
            for name, table in tables.items()
            if name != domain
        ]
        return Query(item_index, pd.concat(neighbours).reset_index())

    def get_item_indices(self, domain: str) -> IntArray:
        return np.flatnonzero(self.items["domain"] == domain)

    def _add_layout_columns(self, neighbours: pd.DataFrame, domain: str) -> pd.DataFrame:
        """Add each item's group, and its row in ``plane`` or −1 if it is not drawn."""
        drawn_indices = self.get_item_indices(domain)
        coordinates = pd.Index(self.items["label"].iloc[drawn_indices]).get_indexer(
            neighbours["item"]
        )
        rows = self.data.test_domains[domain].index.get_indexer(neighbours["item"])
        return neighbours.assign(
            item_index=np.where(coordinates < 0, -1, drawn_indices[coordinates]),
            group=self.data.groups[domain][rows],
        )


class MatchingLabResult(NamedTuple):
    fit: MatchingResult
    precision: pd.DataFrame
    validation: MatchingValidation
    layout: Layout

    @property
    def progress(self) -> float:
        return self.validation.progress
