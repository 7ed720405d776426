"""The one guess at what each column of a table is, for every lab and command."""

import re
from enum import StrEnum

import numpy as np
import pandas as pd

from statscope.checks import IntArray, Table, as_frame
from statscope.errors import InputError
from statscope.preprocessing import column_names
from statscope.preprocessing.column_names import split_words as split_words

ANNOTATION_COLUMNS_KEY = "annotation_columns"
"""The key of ``DataFrame.attrs`` for the columns that a file's format declares as annotation."""
SAMPLE_CELLS = 200_000  # of text, whose spelling is examined
MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS = 10, 1000
MIN_COUNTER_ROWS = 10  # fewer integers can be consecutive by chance
MIN_IDENTIFIER_SHARE = 0.8  # of distinct values; gene symbols repeat now and then
MIN_PROSE_WORDS = 3
MAX_CATEGORIES = 50
MAX_EDGE_LIST_COLUMNS = 30
_DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d{4}-\d\d"
    r"|(\d\d?\w*[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
    r"([ -]\d\d?\w*,?)?[ -]\d{2,4})(,?[ T]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)


class Role(StrEnum):
    """What a column is. A BINARY or TIME column can hold numbers or text."""

    IDENTIFIER = "identifier"
    NUMERIC = "number"
    CATEGORICAL = "category"
    BINARY = "binary"
    TIME = "time"
    NODE = "node"
    TEXT = "free text"


def infer_roles(table: Table) -> pd.Series:
    """Guess each column's role from its name, its type and its values.

    Parameters
    ----------
    table : data frame or array of shape (n_rows, n_columns)

    Returns
    -------
    Series of Role, indexed by the columns.

    Raises
    ------
    InputError
        If the table is empty.

    Examples
    --------
    >>> table = pd.DataFrame({"patient_id": [7, 3, 9], "age": [61, 45, 52], "sex": list("FMF")})
    >>> [str(role) for role in infer_roles(table)]
    ['identifier', 'number', 'binary']
    """
    frame = as_frame(table)
    if frame.empty:
        raise InputError(
            "The table has {:,} rows and {:,} columns. It needs at least one of each.".format(
                *frame.shape
            )
        )
    dtypes = frame.dtypes.tolist()
    roles = np.empty(len(dtypes), object)
    roles[:] = [Role.TIME]  # which the datetime columns keep
    is_number = np.array([dtype.kind in "biuf" for dtype in dtypes], bool)
    is_label = np.array([dtype.kind not in "biufmM" for dtype in dtypes], bool)
    if is_number.any():
        roles[is_number] = _infer_numeric_roles(frame, np.flatnonzero(is_number))
    if is_label.any():
        roles[is_label] = _infer_label_roles(frame.loc[:, is_label])
    if len(dtypes) <= MAX_EDGE_LIST_COLUMNS:
        roles[_find_node_columns(frame, roles, is_label)] = [Role.NODE]
    roles[frame.columns.isin(frame.attrs.get(ANNOTATION_COLUMNS_KEY, ()))] = [Role.TEXT]
    return pd.Series(roles, frame.columns, object, "role")


def find_variables(frame: pd.DataFrame, roles: pd.Series) -> np.ndarray:
    """A mask of the columns that hold measurements, or numbers that code two classes."""
    is_number = np.array([dtype.kind in "biuf" for dtype in frame.dtypes.tolist()], bool)
    return roles.eq(Role.NUMERIC).to_numpy() | (
        is_number & roles.isin([Role.BINARY, Role.TIME]).to_numpy()
    )


def _infer_numeric_roles(frame: pd.DataFrame, indices: IntArray) -> list[Role]:
    # The first rows settle the usual column, a measurement with fractions, at no cost in length.
    head = frame.iloc[:MIN_SAMPLE_ROWS, indices].to_numpy(float, na_value=np.nan)
    is_plain = (_count_distinct(head) > 2) & (head != np.floor(head))[
        ~np.isnan(head).any(axis=1)
    ].any(axis=0)
    roles = [Role.NUMERIC] * len(indices)
    others = np.flatnonzero(~is_plain)
    values = frame.iloc[:, indices[others]].to_numpy(float, na_value=np.nan)
    distinct_counts = _count_distinct(values)
    is_integer = ((values == np.floor(values)) | np.isnan(values)).all(axis=0)
    names = frame.columns.tolist()
    for k, other in enumerate(others):
        index, name = indices[other], names[indices[other]]
        if distinct_counts[k] == 2:
            roles[other] = Role.BINARY
        elif not (is_integer[k] and distinct_counts[k] > 2):
            continue
        elif column_names.is_identifier_name(name):
            roles[other] = Role.IDENTIFIER
        elif column_names.is_time_name(name):
            roles[other] = Role.TIME
        elif distinct_counts[k] == len(values) and (
            column_names.is_counter_name(name)
            # Beside a single other column, a sequence is the x of a regression.
            or (len(names) > 2 and _is_counter(values[:, k], is_first=index == 0))
        ):
            roles[other] = Role.IDENTIFIER
    return roles


def _is_counter(distinct_integers: np.ndarray, *, is_first: bool) -> bool:
    """Consecutive integers. In the first column, rows may have been sorted or filtered since."""
    row_count, steps = len(distinct_integers), np.diff(distinct_integers)
    if row_count < MIN_COUNTER_ROWS:
        return False
    if not is_first:
        return bool((steps == 1).all())
    span = np.ptp(distinct_integers) + 1
    return bool(span == row_count or ((steps > 0).all() and np.median(steps) == 1))


def _count_distinct(values: np.ndarray) -> IntArray:
    """The number of distinct values in each column of floats, NaN aside."""
    ordered = np.sort(values, axis=0)
    return (ordered[1:] > ordered[:-1]).sum(axis=0) + ~np.isnan(ordered[:1]).all(axis=0)


def _infer_label_roles(frame: pd.DataFrame) -> list[Role]:
    """All the columns at once, since a table of genotypes has tens of thousands."""
    flat_codes, labels = pd.factorize(frame.to_numpy(object).ravel())
    codes = flat_codes.reshape(frame.shape)
    distinct_counts = _count_distinct(np.where(codes < 0, np.nan, codes))
    filled_counts = (codes >= 0).sum(axis=0)
    sample_size = np.clip(SAMPLE_CELLS // frame.shape[1], MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS)
    sample = codes[:: len(codes) // sample_size + 1]
    sampled = np.unique(sample[sample >= 0])
    features = np.zeros((len(labels) + 1, 4))  # the last row stands for a missing value
    features[sampled] = _compute_label_features(labels[sampled])
    shares = features[sample].sum(axis=0) / np.maximum((sample >= 0).sum(axis=0), 1)[:, None]

    roles = []
    for name, dtype, distinct_count, filled_count, (numbers, digits, dates, words) in zip(
        frame.columns, frame.dtypes.tolist(), distinct_counts, filled_counts, shares, strict=True
    ):
        if isinstance(dtype, pd.CategoricalDtype) or not filled_count:
            role = Role.BINARY if distinct_count == 2 else Role.CATEGORICAL
        elif distinct_count == 2 and filled_count > 2 and numbers < 1:
            role = Role.BINARY
        elif distinct_count > 2 and column_names.is_identifier_name(name):
            role = Role.IDENTIFIER
        elif numbers > 0.5 and digits < 1:  # so that a typing error among numbers gets named
            role = Role.NUMERIC
        elif dates > 0.5:
            role = Role.TIME
        elif distinct_count > MIN_IDENTIFIER_SHARE * filled_count:
            role = Role.TEXT if words >= MIN_PROSE_WORDS else Role.IDENTIFIER
        elif distinct_count > MAX_CATEGORIES and words >= MIN_PROSE_WORDS:
            role = Role.TEXT
        else:
            role = Role.BINARY if distinct_count == 2 else Role.CATEGORICAL
        roles.append(role)
    return roles


def _compute_label_features(labels: np.ndarray) -> np.ndarray:
    """For each label: is it a number, a string of digits, or a date, and its word count."""
    features = np.zeros((len(labels), 4))
    features[:, 0] = pd.notna(pd.to_numeric(labels, errors="coerce"))
    for row, label in zip(features, labels, strict=True):
        is_date = _DATE.fullmatch(text := str(label).strip()) is not None
        row[1:] = isinstance(label, str) and text.isdecimal(), is_date, len(text.split())
    return features


def _find_node_columns(frame: pd.DataFrame, roles: np.ndarray, is_label: np.ndarray) -> list[int]:
    """Two columns named like the ends of an edge, or label columns that share many values."""
    sources = [j for j, name in enumerate(frame) if column_names.is_source_name(name)]
    targets = [j for j, name in enumerate(frame) if column_names.is_target_name(name)]
    if len(sources) == len(targets) == 1:
        return sources + targets
    could_be_node = is_label & [role in (Role.IDENTIFIER, Role.CATEGORICAL) for role in roles]
    values = {
        int(j): set(frame.iloc[: 10 * MAX_SAMPLE_ROWS, j].dropna())
        for j in np.flatnonzero(could_be_node)
    }
    shared = [
        j
        for j, own in values.items()
        if any(
            k != j and 2 * len(own & other) >= min(len(own), len(other)) > 2
            for k, other in values.items()
        )
    ]
    return shared if len(shared) == 2 else []  # more are a questionnaire's items
