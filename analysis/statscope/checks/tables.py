"""From a user's table, in any form, to a labelled matrix of numbers."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from statscope.errors import InputError
from statscope.results import format_truncated_list

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]
Table: TypeAlias = ArrayLike | pd.DataFrame | pd.Series
Levels: TypeAlias = Mapping[Hashable, pd.Index]
SMALL_TABLE = 100_000  # cells; a larger table of mixed types is too costly to convert on trial


class MissingValueError(InputError):
    """A missing value in a table that must be complete."""


@dataclass(frozen=True)
class LabelledMatrix:
    """A C-ordered float64 matrix with its labels, which are positions unless ``from_pandas``.

    It is always read-only: it may be the user's own memory, and a kernel would be compiled twice
    if only some tables were.
    """

    values: FloatArray
    rows: pd.Index
    columns: pd.Index
    from_pandas: bool = False
    levels: Levels = field(default_factory=dict)
    """The levels of each categorical column that ``columns`` holds as indicators."""

    def __post_init__(self) -> None:
        view = self.values.view()
        view.flags.writeable = False
        object.__setattr__(self, "values", view)

    def take(self, rows: np.ndarray) -> "LabelledMatrix":
        return replace(self, values=self.values[rows], rows=self.rows[rows])

    def column(self, position: int | np.integer) -> str:
        """A column's name as messages quote it."""
        return f"'{self.columns[position]}'"


def as_matrix(
    data: Table, *, min_rows: int = 1, min_columns: int = 1, allow_missing: bool = False
) -> LabelledMatrix:
    """Check that ``data`` is a table of finite numbers. One dimension counts as one column."""
    data = to_pandas(data)
    if (
        (plain := _wrap_finite_floats(data))
        and len(plain.rows) >= min_rows
        and len(plain.columns) >= min_columns
    ):
        return plain
    frame = as_frame(data)
    for axis, found, needed in zip(
        ("rows", "columns"), frame.shape, (min_rows, min_columns), strict=True
    ):
        if found < needed:
            raise InputError(
                f"The table has too few {axis}: {found}, where at least {needed} are needed. "
                f"Its columns are {list(frame.columns[:5])}{' ...' * (frame.shape[1] > 5)}."
            )
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"Two columns are called '{name}'. Give each a name of its own.")
    for position, dtype in enumerate(frame.dtypes.tolist()):
        if dtype.kind not in "biuf":
            frame.isetitem(position, _as_numbers(frame.iloc[:, position]))
    values = np.ascontiguousarray(frame.to_numpy(np.float64, na_value=np.nan))
    bad = np.isinf(values) if allow_missing else ~np.isfinite(values)
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise _build_cell_error(frame, row, column, missing=np.isnan(values[row, column]))
    return LabelledMatrix(
        values, frame.index, frame.columns, isinstance(data, pd.DataFrame | pd.Series)
    )


def require_complete(frame: pd.DataFrame, item: str = "row") -> None:
    """Reject missing values in a table of any types."""
    for row, column in np.argwhere(frame.isna().to_numpy())[:1]:
        raise _build_cell_error(frame, row, column, item, missing=True)


def require_columns(frame: pd.DataFrame, names: Iterable[Hashable]) -> None:
    for name in names:
        if name not in frame.columns:
            raise InputError(
                f"There is no column '{name}'. The table has "
                f"{format_truncated_list(frame.columns)}."
            )


def _build_cell_error(
    frame: pd.DataFrame, row: int, column: int, item: str = "row", *, missing: bool
) -> InputError:
    error, fault = (MissingValueError, "a missing") if missing else (InputError, "an infinite")
    return error(
        f"Column '{frame.columns[column]}' has {fault} value in {item} '{frame.index[row]}'. "
        f"Correct it, or remove that {item}."
    )


def _wrap_finite_floats(data: Any) -> LabelledMatrix | None:
    """Finite float64 input as it stands. The general path would cost a small fit a third more."""
    from_pandas = isinstance(data, pd.DataFrame | pd.Series) and data.size <= SMALL_TABLE
    array: Any = np.asarray(data.values) if from_pandas else data
    if type(array) is not np.ndarray or array.ndim not in (1, 2) or array.dtype != np.float64:
        return None
    values = np.ascontiguousarray(array[:, None] if array.ndim == 1 else array)
    if not from_pandas:
        rows, columns = map(pd.RangeIndex, values.shape)
    elif array.ndim == 2:
        rows, columns = data.index, data.columns
    else:
        rows, columns = data.index, pd.Index([0 if data.name is None else data.name])
    dtypes = np.ravel(data.dtypes) if from_pandas else ()
    has_category = any(isinstance(dtype, pd.CategoricalDtype) for dtype in dtypes)
    sound = columns.is_unique and np.isfinite(values).all() and not has_category
    return LabelledMatrix(values, rows, columns, from_pandas) if sound else None


def as_frame(data: Table) -> pd.DataFrame:
    """A DataFrame whose columns can be replaced without touching the user's."""
    data = to_pandas(data)
    if sparse.issparse(data):
        raise InputError("Expected a table, not a sparse matrix. Convert it with .toarray().")
    if (dimensions := len(get_shape(data))) not in (1, 2):
        found = f"{dimensions} dimensions" if dimensions else f"one {type(data).__name__}"
        raise InputError(f"Expected a table of rows and columns, not {found}.")
    if isinstance(data, np.ndarray) and not data.dtype.isnative:  # pandas cannot sort or hash it
        data = data.astype(data.dtype.newbyteorder("="))
    frame = pd.DataFrame(data, copy=False).copy(deep=False)
    frame.attrs = getattr(data, "attrs", {})  # the reader's marks on columns and labels
    return frame


def to_pandas(data: Any) -> Any:
    """Another library's data frame or series as pandas', with its labels. Arrays pass unchanged.

    This goes through NumPy, since Narwhals' own ``to_pandas`` needs PyArrow for Polars.
    """
    if isinstance(data, np.ndarray | pd.DataFrame | pd.Series | list | tuple):
        return data
    if type(data).__name__ == "AnnData":
        return data.to_df()
    wrapped = nw.from_native(data, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, nw.DataFrame):
        return pd.DataFrame({each.name: _convert_series(each) for each in wrapped.iter_columns()})
    return _convert_series(wrapped) if isinstance(wrapped, nw.Series) else data


def _convert_series(series: nw.Series) -> pd.Series:
    if isinstance(series.dtype, nw.Enum):
        values = pd.Categorical(series.to_list(), series.dtype.categories)
    elif isinstance(series.dtype, nw.Categorical):
        values = pd.Categorical(series.to_list())
    else:
        values = series.to_numpy()
    return pd.Series(values, name=series.name or None)


def get_shape(data: Any) -> tuple[int, ...]:
    try:
        return np.shape(to_pandas(data))
    except ValueError:
        raise InputError("The rows differ in length. Give each a value per column.") from None


def _as_numbers(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        raise InputError(
            f"Column '{column.name}' is categorical, and this method needs measurements. Leave it "
            "out, or convert it with .astype(float) if its levels are quantities."
        )
    if column.dtype.kind in "cmM":
        raise InputError(f"Column '{column.name}' holds {column.dtype} values. Leave it out.")
    numbers = pd.to_numeric(column.astype(object), errors="coerce")
    bad = np.flatnonzero(numbers.isna() & column.notna())
    if len(bad):
        raise InputError(
            f"Column '{column.name}' is not numeric: row '{column.index[bad[0]]}' holds the text "
            f"'{column.iloc[bad[0]]}'. Correct that cell, or leave the column out."
        )
    return numbers


def fill_masked(data: Any) -> np.ndarray:
    """An array in which masked cells are NaN. ``np.asarray`` would uncover what they hide."""
    if isinstance(data, np.ma.MaskedArray) and np.ma.is_masked(data):
        return np.where(
            data.mask, np.nan, data if data.dtype.kind in "biuf" else data.astype(object)
        )
    return np.asarray(data)
