"""From a table as it was read to the variables and response that a method takes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statscope.checks import Table, as_frame, as_matrix, require_columns, require_variation
from statscope.errors import InputError
from statscope.preprocessing.column_names import is_response_name
from statscope.preprocessing.roles import ANNOTATION_COLUMNS_KEY, Role, find_variables, infer_roles
from statscope.results import PrintableResult, format_truncated_list


@dataclass(frozen=True, repr=False, eq=False)
class Prepared(PrintableResult):
    """The output of `prepare_table`.

    Attributes
    ----------
    X : DataFrame
        The variables.
    y : Series or None
        The response, if one was named.
    notes : tuple of str
        The steps that were applied.
    center, scale : Series or None
        The variables' means and standard deviations before standardisation, if it was requested.
    """

    X: pd.DataFrame
    y: pd.Series | None
    notes: tuple[str, ...]
    center: pd.Series | None = None
    scale: pd.Series | None = None

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return list(self.notes), self.X.head()


def prepare_table(
    table: Table,
    *,
    row_labels: Hashable | None = None,
    transpose: bool = False,
    response: Hashable | None = None,
    variables: Sequence[Hashable] = (),
    exclude: Sequence[Hashable] = (),
    drop_gaps: bool = False,
    log: bool = False,
    standardize: bool = False,
) -> Prepared:
    """Apply these steps in order, leaving ``table`` as it is.

    Parameters
    ----------
    table : DataFrame or array_like of shape (n, p)
    row_labels : label, optional
        The column that names the rows.
    transpose : bool
        Swap rows and columns. The names below are those of the columns after that. Identifier
        and text columns are left out first, and repeated row names are numbered.
    response : label, optional
        The column that becomes ``y``. It is never logged or standardised.
    variables, exclude : list of labels
        The columns to use (all by default), and those to leave out. When transposing,
        ``exclude`` can also name columns of the original table.
    drop_gaps : bool
        Leave out the rows with a missing value in a column that is used.
    log, standardize : bool
        Take natural logarithms; give each variable mean 0 and standard deviation 1.

    Returns
    -------
    Prepared

    Raises
    ------
    InputError
        If a named column does not exist, or a step does not apply to a column's values.

    Examples
    --------
    >>> table = pd.DataFrame({"age": [31.0, 45.0, 52.0], "dose": [1.0, 2.5, 4.0]})
    >>> prepare_table(table, response="dose").X.columns.tolist()
    ['age']
    """
    table, exclude, notes = orient_table(as_frame(table), row_labels, transpose, exclude)
    named = [] if response is None else [response]
    require_columns(table, [*named, *variables, *exclude])
    requested = table.columns.isin(variables) if len(variables) else np.ones(table.shape[1], bool)
    used = requested & ~table.columns.isin([*named, *exclude])
    if named:
        notes.append(f"Column '{response}' is the response.")
    if len(unused := table.columns[~used & ~table.columns.isin(named)]):
        notes.append(f"Columns left out: {format_truncated_list(unused)}.")
    row_count = f"{len(table):,}"
    if drop_gaps:
        is_incomplete = table.loc[:, used | table.columns.isin(named)].isna().any(axis=1).to_numpy()
        if is_incomplete.any():
            notes.append(
                "Rows left out for their missing values: "
                f"{format_truncated_list(table.index[is_incomplete])}."
            )
            table = table[~is_incomplete]
            row_count = f"{len(table):,} of {row_count}"
    X, center, scale = table.loc[:, used], None, None
    if log:
        X = _take_logarithms(X)
    if standardize:
        X, center, scale = _standardize_columns(X)
    notes.insert(0, f"Using {row_count} rows and {X.shape[1]:,} column{'s' * (X.shape[1] != 1)}.")
    return Prepared(X, None if response is None else table[response], tuple(notes), center, scale)


def orient_table(
    table: pd.DataFrame,
    row_labels: Hashable | None,
    transpose: bool,
    exclude: Sequence[Hashable] = (),
) -> tuple[pd.DataFrame, list[Hashable], list[str]]:
    """The table from which columns are picked, the rest of ``exclude``, and notes."""
    notes = []
    if row_labels is not None:
        require_columns(table, [row_labels])
        table = table.set_index([row_labels])
        notes.append(f"Column '{row_labels}' names the {'columns' if transpose else 'rows'}.")
    if not transpose:
        return table, list(exclude), notes
    original_columns = [name for name in exclude if name in table and name not in table.index]
    is_variable = find_variables(table, infer_roles(table))
    keep = (is_variable | ~is_variable.any()) & ~table.columns.isin(original_columns)
    if not keep.all():
        notes.append(
            f"Columns left out before transposing: {format_truncated_list(table.columns[~keep])}."
        )
    names = get_transposed_names(table.index)
    if table.index.has_duplicates:
        notes.append(
            "Repeated names were numbered: "
            f"{format_truncated_list(names[table.index.duplicated()])}."
        )
    transposed = table.loc[:, keep].set_axis(names).T.infer_objects()
    return transposed, [name for name in exclude if name not in original_columns], notes


def get_transposed_names(row_names: pd.Index) -> pd.Index:
    """Row names as distinct column names: a second "TP53" becomes "TP53 (2)"."""
    if row_names.is_unique:
        return row_names
    names = pd.Series(row_names.map(str))
    occurrence = names.groupby(names).cumcount() + 1
    numbered = names.where(occurrence == 1, names + " (" + occurrence.astype(str) + ")")
    return get_transposed_names(pd.Index(numbered, name=row_names.name))


def suggest_preparation(
    table: Table,
    *,
    transpose: bool = False,
    needs_response: bool = False,
    two_classes: bool = False,
) -> dict[str, Any]:
    """Infer the options of `prepare_table` from the columns' roles.

    An identifier names the rows, and other columns that hold no measurements are left out.

    Parameters
    ----------
    table : DataFrame or array_like of shape (n, p)
    transpose : bool, default False
        Whether the table will be transposed.
    needs_response : bool, default False
        Also choose the response: the column that is named like one, or else the last eligible one.
    two_classes : bool, default False
        Whether the response must be binary.

    Returns
    -------
    dict
        ``row_labels``, ``exclude`` and, if requested, ``response``.

    Raises
    ------
    InputError
        If the table is empty.

    Examples
    --------
    >>> suggest_preparation(pd.DataFrame({"id": ["a", "b", "c"], "x": [0.1, 0.7, 0.4]}))
    {'row_labels': 'id', 'exclude': []}
    """
    table = as_frame(table)
    roles = infer_roles(table)
    row_labels = _find_row_labels(table, roles)
    if transpose:
        table = orient_table(table, row_labels, transpose=True)[0]
        roles = infer_roles(table)
    is_variable = find_variables(table, roles)
    excluded = roles[~is_variable].index
    suggestion = {"row_labels": row_labels}
    if needs_response:
        suggestion["response"] = _find_response(roles, is_variable, two_classes)
    return suggestion | {"exclude": [name for name in excluded.tolist() if name != row_labels]}


def _find_row_labels(table: pd.DataFrame, roles: pd.Series) -> Hashable | None:
    """The first complete identifier column in which most values are distinct."""
    annotations = table.attrs.get(ANNOTATION_COLUMNS_KEY, ())
    could_label = roles.eq(Role.IDENTIFIER).to_numpy(copy=True)
    if len(roles) and table.dtypes.iloc[0].kind not in "biuf":
        could_label[0] |= (
            roles.iloc[0] in (Role.TIME, Role.TEXT) and roles.index[0] not in annotations
        )
    for name, column in table.loc[:, could_label & (len(roles) > 1)].items():
        if not column.hasnans and 2 * column.nunique() > len(column):
            return name
    return None


def _find_response(roles: pd.Series, is_variable: np.ndarray, two_classes: bool) -> Hashable | None:
    is_binary = roles.eq(Role.BINARY).to_numpy()
    could_respond = is_variable | is_binary | roles.eq(Role.CATEGORICAL).to_numpy()
    candidates = roles.index[
        is_binary if two_classes and is_binary.any() else could_respond
    ].tolist()
    named = [name for name in candidates if is_response_name(name)]
    return (named or candidates or [None])[-1]


def _take_logarithms(X: pd.DataFrame) -> pd.DataFrame:
    table = as_matrix(X, allow_missing=True)
    for row, column in np.argwhere(table.values <= 0)[:1]:
        raise InputError(
            f"Column {table.column(column)} has {table.values[row, column]:g} in row "
            f"'{table.rows[row]}', which has no logarithm. Leave it out, or do not take logs."
        )
    return pd.DataFrame(np.log(table.values), table.rows, table.columns, copy=False)


def _standardize_columns(X: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    table = as_matrix(X, allow_missing=True)
    require_variation(table)
    center, scale = np.nanmean(table.values, axis=0), np.nanstd(table.values, axis=0, ddof=1)
    standardized = pd.DataFrame((table.values - center) / scale, table.rows, table.columns)
    return standardized, pd.Series(center, table.columns), pd.Series(scale, table.columns)
