"""What goes with a table's rows or columns: a response, weights, groups.

Values are paired by position, so pandas labels that say otherwise are refused.
"""

from typing import Any, Literal

import pandas as pd

from statscope.checks.labels import require_settled_labels
from statscope.checks.tables import LabelledMatrix, as_frame, get_shape, require_complete
from statscope.errors import InputError

AxisName = Literal["row", "column"]


def as_paired_series(
    data: Any, name: str, table: LabelledMatrix, item: AxisName = "row"
) -> pd.Series:
    """One value of any type for each row or column, none missing, under the table's labels."""
    labels = require_paired(data, name, table, item)
    require_settled_labels(data)
    frame = as_frame(data)
    if frame.shape[1] != 1:
        raise InputError(f"{name} must be one column, not {frame.shape[1]}.")
    series = frame.iloc[:, 0]
    series.index, series.name = labels, series.name if isinstance(series.name, str) else name
    if series.hasnans:
        require_complete(series.to_frame(), item)
    return series


def require_paired(data: Any, name: str, table: LabelledMatrix, item: AxisName = "row") -> pd.Index:
    """Refuse another length than the table's, or other labels. Returns the table's labels."""
    labels = table.rows if item == "row" else table.columns
    if (count := (*get_shape(data), 1)[0]) != len(labels):
        raise InputError(
            f"{name} has {count:,} value{'s' * (count != 1)}, but X has {len(labels):,} {item}s. "
            f"Give one per {item}."
        )
    if table.from_pandas:
        require_same_labels(data, name, labels, "X", item)
    return labels


def require_same_labels(
    data: Any, name: str, labels: pd.Index, owner: str, item: AxisName = "row"
) -> None:
    """Refuse a pandas object whose index is not ``labels``, which are those of ``owner``."""
    if isinstance(data, pd.DataFrame | pd.Series) and not data.index.equals(labels):
        fault = "in another order" if data.index.isin(labels).all() else "under other labels"
        raise InputError(
            f"{name} lists the {item}s {fault} than {owner}. Align it with .loc, or pass "
            f".to_numpy() to pair the {item}s by position."
        )
