"""Labels that may be one word typed two ways, such as "case" and "Case", or two: "Aa" and "aa"."""

import unicodedata

import numpy as np
import pandas as pd

from statscope.checks.tables import IntArray
from statscope.errors import InputError
from statscope.results import format_truncated_list

UNSETTLED_LABELS_KEY = "has_unsettled_labels"
"""The reader sets this key of ``DataFrame.attrs`` if ``similar_labels`` is needed and not given."""


def require_settled_labels(data: object) -> None:
    """Raise `InputError` if these columns of a table that was read hold similar labels.

    Call it on the columns that are used as classes, groups, categories or nodes. Data that the
    reader did not mark with `UNSETTLED_LABELS_KEY`, arrays included, always pass.
    """
    is_marked = isinstance(data, pd.DataFrame | pd.Series) and data.attrs.get(UNSETTLED_LABELS_KEY)
    if is_marked and (message := describe_similar_labels(pd.DataFrame(data))):
        raise InputError(message)


def select_text_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The columns of strings, whichever dtype this version of pandas gives them."""
    return table.loc[:, [dtype.kind == "O" for dtype in table.dtypes.tolist()]]


def factorize_normalized(labels: np.ndarray) -> IntArray:
    """Codes that ignore letter case, character width, spacing and a final full stop."""
    normalized = [
        " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split()).rstrip(".")
        for label in labels
    ]
    return pd.factorize(np.array(normalized, object))[0]


def describe_similar_labels(table: pd.DataFrame) -> str | None:
    """A message that names the first group of similar labels, or None if there is none."""
    text = select_text_columns(table)
    codes, labels = pd.factorize(text.to_numpy(object).ravel())  # a missing value is -1
    if len(labels) == codes.size:  # distinct labels name the rows, and group nothing
        return None
    words = factorize_normalized(labels)
    if words.max(initial=-1) + 1 == len(labels):
        return None
    codes = codes.reshape(text.shape)
    spellings = pd.DataFrame(
        {
            "word": words,
            "count": np.bincount(codes[codes >= 0]),
            "component": _find_components(codes, len(labels)),
        }
    )
    grouping = spellings[spellings.groupby("component")["count"].transform("max") > 1]
    keys = grouping.loc[grouping.duplicated(["component", "word"], keep=False)]
    if keys.empty:
        return None
    keys = keys[["component", "word"]]
    similar = keys.index[(keys == keys.iloc[0]).all(axis=1)]
    columns = text.columns[np.isin(codes, similar).any(axis=0)]
    return (
        f"The labels {format_truncated_list([repr(label) for label in labels[similar]])} are "
        "nearly the same (in "
        f"{format_truncated_list(columns)}). Set similar_labels to 'merge' if they mean one "
        "thing, or to 'keep'."
    )


def _find_components(codes: IntArray, label_count: int) -> IntArray:
    """Each label's component. Columns that share a label, like an edge's ends, are connected."""
    from scipy.sparse import coo_array, csgraph

    filled, size = codes >= 0, label_count + codes.shape[1]
    ends = codes[filled], label_count + filled.nonzero()[1]
    links = coo_array((np.ones(len(ends[0]), bool), ends), shape=(size, size))
    return np.asarray(csgraph.connected_components(links, directed=False)[1][:label_count])
