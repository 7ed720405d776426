"""Design matrices: predictors with indicator columns, and new rows matched to a fit's columns."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from statscope.checks import LabelledMatrix, Levels, Table, as_matrix, require_complete, to_pandas
from statscope.checks.labels import require_settled_labels
from statscope.errors import InputError
from statscope.results import format_truncated_list

MAX_LEVELS = 1000


def as_design(X: Table, *, min_rows: int = 1) -> LabelledMatrix:
    """`as_matrix`, with indicators for all levels of a categorical column but the first."""
    X = to_pandas(X)
    frame = X.to_frame() if isinstance(X, pd.Series) else X
    if not isinstance(frame, pd.DataFrame) or not frame.columns.is_unique:
        return as_matrix(X, min_rows=min_rows)
    levels = {
        frame.columns[index]: _find_levels(frame.iloc[:, index])
        for index, dtype in enumerate(frame.dtypes.tolist())
        if isinstance(dtype, pd.CategoricalDtype)
    }
    if not levels:
        return as_matrix(X, min_rows=min_rows)
    return replace(as_matrix(_add_indicators(frame, levels), min_rows=min_rows), levels=levels)


def as_new_rows(data: Table, fitted: pd.Index, levels: Levels | None = None) -> LabelledMatrix:
    """Rows for a fit to these columns, which are matched by name if both tables have names."""
    data = to_pandas(data)
    if isinstance(data, pd.Series) and len(fitted) == 1 and not levels and data.name is None:
        data = data.rename(fitted[0])
    frame = data.to_frame() if isinstance(data, pd.Series) else data
    if isinstance(frame, pd.DataFrame) and not isinstance(fitted, pd.RangeIndex):
        frame = _add_indicators(frame, levels) if levels else frame
        if len(absent := fitted.difference(frame.columns, sort=False)):
            raise InputError(
                f"The table lacks columns that the fit used: {format_truncated_list(absent)}. "
                "Add them."
            )
        data = frame.loc[:, fitted]
    table = as_matrix(data)
    if (found := len(table.columns)) != len(fitted):
        raise InputError(
            f"The table has {found:,} column{'s' * (found > 1)}, but the fit used {len(fitted):,}. "
            "Give rows of the same variables."
        )
    if not table.columns.equals(fitted) and set(table.columns) == set(fitted):
        raise InputError(
            f"The table's columns are in the order {format_truncated_list(table.columns)}, and "
            "the fit's were "
            f"{format_truncated_list(fitted)}. Reorder them, or pass .to_numpy() to pair them by "
            "position."
        )
    return table


def get_indicator_names(column: Hashable, levels: pd.Index) -> list[str]:
    return [f"{column}={level}" for level in levels[1:]]


def describe_levels(table: LabelledMatrix) -> list[str]:
    """A note for each categorical column, with its reference level."""
    return [
        f"Column '{column}' is categorical: its indicators compare each level with '{levels[0]}'."
        for column, levels in table.levels.items()
    ]


def _find_levels(column: pd.Series) -> pd.Index:
    require_settled_labels(column)
    require_complete(column.to_frame())
    levels = column.cat.remove_unused_categories().cat.categories
    if not 2 <= len(levels) <= MAX_LEVELS:
        raise InputError(
            f"The number of levels of the categorical column '{column.name}' is {len(levels):,}, "
            f"and must be from 2 to {MAX_LEVELS:,}. Leave it out."
        )
    return levels


def _add_indicators(frame: pd.DataFrame, levels: Levels) -> pd.DataFrame:
    """Replace each column that is in ``levels`` with its indicators, in its position."""
    parts, start = [], 0
    for index in np.flatnonzero(frame.columns.isin(levels)).tolist():
        column = frame.iloc[:, index]
        require_complete(column.to_frame())
        known = levels[column.name]
        codes = known.get_indexer(pd.Index(column.to_numpy()))
        for row in np.flatnonzero(codes < 0)[:1]:
            raise InputError(
                f"Column '{column.name}' has the level '{column.iloc[row]}' in row "
                f"'{frame.index[row]}'. The fit knows only {format_truncated_list(known)}."
            )
        indicators = (codes[:, None] == np.arange(1, len(known))).astype(float)
        names = get_indicator_names(column.name, known)
        parts += [frame.iloc[:, start:index], pd.DataFrame(indicators, frame.index, names)]
        start = index + 1
    return pd.concat([*parts, frame.iloc[:, start:]], axis=1)
