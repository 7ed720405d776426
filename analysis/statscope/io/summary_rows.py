"""Rows of totals, means and standard deviations, which are not observations."""

import re

import numpy as np
import pandas as pd

from statscope.errors import InputError

MAX_SUMMARY_ROWS = 12
_SUMMARY_LABEL = re.compile(
    r"((grand|column|overall) )?(totals?|sum|summe|gesamt|mean|average|median|mittelwert|moyenne"
    r"|st(an)?d(ard)?\.? ?dev(iation)?\.?|合計|計|平均|平均値|標準偏差)( ?[(±].*)?:?",
    re.IGNORECASE,
)
# These count only next to one of the above: SD is also South Dakota, and SE Sweden.
_STATISTIC_LABEL = re.compile(
    r"(s\.?d\.?|std|s\.?e\.?m?\.?|st(an)?d(ard)?\.? ?err(or)?|var(iance)?|%? ?cv ?%?|min(imum)?"
    r"|max(imum)?|range|n|count|avg|iqr|q[13]|\d\d%( ci)?):?",
    re.IGNORECASE,
)


def refuse_summary_rows(table: pd.DataFrame) -> None:
    """Raise `InputError` for summary rows at the end, or a total in the first row."""
    if len(table) < 3:
        return
    labels = table.select_dtypes(exclude=["number", "bool"])
    numbers = table.select_dtypes("number")
    rows = _find_labelled_rows(labels)
    if not rows and len(table) > 5 and table.iloc[-1].isna().any() and _is_total(numbers, -1):
        rows = [int(table.index[-1])]
    first_labels = map(str, labels.iloc[0].tolist())
    if not rows and any(map(_SUMMARY_LABEL.fullmatch, first_labels)) and _is_total(numbers, 0, 1):
        rows = [int(table.index[0])]
    if len(rows) == 1:
        raise InputError(
            f"Row {rows[0]} looks like a total or mean of the others. Set skip_rows to {rows} to "
            "leave it out, or to [] to keep it."
        )
    if rows:
        raise InputError(
            f"Rows {', '.join(map(str, rows[:-1]))} and {rows[-1]} look like totals, means or "
            f"other summaries. Set skip_rows to {rows} to leave them out, or to [] to keep them."
        )


def _find_labelled_rows(labels: pd.DataFrame) -> list[int]:
    """The last rows, as far up as each has a statistic's name that occurs once in its column."""
    rows, has_summary_label = [], False
    tail = labels.iloc[:0:-1].head(MAX_SUMMARY_ROWS)
    for row, cells in zip(tail.index.tolist(), tail.to_numpy(object), strict=True):
        names = {
            cell
            for cell in set(cells)
            if isinstance(cell, str)
            and (_SUMMARY_LABEL.fullmatch(cell) or _STATISTIC_LABEL.fullmatch(cell))
            and labels.iloc[:, np.argmax(cells == cell)].eq(cell).sum() == 1
        }
        if not names:
            break
        rows.append(row)
        has_summary_label |= any(map(_SUMMARY_LABEL.fullmatch, names))
    return rows[::-1] if has_summary_label else []


def _is_total(numbers: pd.DataFrame, index: int, min_column_count: int = 2) -> bool:
    row = numbers.iloc[index].dropna()
    others = numbers.drop(index=numbers.index[index])[row.index]
    return bool((row != 0).sum() >= min_column_count and np.allclose(row, others.sum()))
