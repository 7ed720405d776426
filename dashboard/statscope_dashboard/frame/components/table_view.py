"""A table that can be searched and sorted, and whose every label stays text."""

import html
from collections.abc import Callable
from typing import Any

import pandas as pd
import panel as pn
import panel_material_ui as pmui
from bokeh.models import ScientificFormatter

from statscope.io import flatten_table

_FOLLOW_THEME = """
.tabulator, .tabulator .tabulator-header, .tabulator .tabulator-header .tabulator-col,
.tabulator .tabulator-tableholder .tabulator-table, .tabulator-row, .tabulator .tabulator-footer,
.tabulator .tabulator-footer .tabulator-page, .tabulator .tabulator-footer .tabulator-paginator {
  background: transparent !important; color: inherit !important; font-size: 13px;
}
"""


class TableView:
    def __init__(self, on_row: Callable[[Any], None]) -> None:
        self._labels = pd.Index([])
        self._rows = pd.DataFrame()
        self._search = pmui.TextInput(
            label="Search the table", size="small", max_width=260, sizing_mode="stretch_width"
        )
        self._search.param.watch(self._filter, "value_input")
        self._grid = pn.widgets.Tabulator(
            disabled=True, show_index=False, pagination="remote", page_size=15, theme="simple",
            sizing_mode="stretch_width", stylesheets=[_FOLLOW_THEME],
            configuration={"columnDefaults": {"maxInitialWidth": 340}},
        )  # fmt: skip
        self._grid.on_click(lambda event: on_row(self._labels[self._grid.value.index[event.row]]))
        self.layout = pn.Column(self._search, self._grid, sizing_mode="stretch_width")

    def show(self, table: pd.DataFrame) -> None:
        flat = flatten_table(table)
        # Tabulator reads field names as paths and titles as HTML.
        rows = flat.set_axis([f"c{k}" for k in range(flat.shape[1])], axis=1)
        titles = {f"c{k}": html.escape(str(name)) for k, name in enumerate(flat.columns)}
        if rows.equals(self._rows) and titles == self._grid.titles:
            return
        self._labels, self._rows = table.index, rows
        if titles != self._grid.titles or not rows.dtypes.equals(self._grid.value.dtypes):
            numbers = {
                name: ScientificFormatter(precision=4, power_limit_low=-4, nan_format="")
                for name in rows.select_dtypes(float)
            }
            self._grid.param.update(titles=titles, formatters=numbers, value=rows)
        self._filter()

    def _filter(self, _: object = None) -> None:
        rows, query = self._rows, self._search.value_input
        if query:
            texts = rows.select_dtypes(exclude=float).astype(str)
            rows = rows[
                texts.apply(lambda c: c.str.contains(query, case=False, regex=False)).any(axis=1)
            ]
        self._grid.value = rows
