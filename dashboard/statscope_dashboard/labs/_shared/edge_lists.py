"""The column settings that the labs of edge lists share."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from statscope import InputError
from statscope.preprocessing import EdgeColumns, find_adjacency_matrix, infer_edge_columns
from statscope_dashboard.frame.data.data_settings import DataSettings


def suggest_edge_settings(table: pd.DataFrame, parameters: Sequence[str]) -> dict[str, Any]:
    """The library's choice for each of ``parameters``; None where it would ask.

    No column names the rows or is left out, since nodes and dates can be text.
    """
    columns = EdgeColumns()
    # The analysis reports an invalid table, so the suggestion only has to be empty.
    with suppress(InputError):
        if find_adjacency_matrix(table) is None:
            columns = infer_edge_columns(table, columns)
    suggested = {parameter: getattr(columns, parameter) for parameter in parameters}
    return suggested | {"row_labels": None, "exclude": []}


def get_chosen_columns(settings: DataSettings, parameters: Sequence[str]) -> dict[str, Any]:
    """Those of ``parameters`` that name a column, as options of the library's function."""
    chosen = {parameter: getattr(settings, parameter) for parameter in parameters}
    return {} if settings.is_simulated else {k: v for k, v in chosen.items() if v is not None}
