"""The rows under a header: cleared of spare rows, and checked cell by cell."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from statscope.errors import InputError
from statscope.io import cells
from statscope.io.layout import Layout, count_row_cells
from statscope.io.notes import ReadingLog
from statscope.io.parsing import build_ragged_row_error
from statscope.results import format_truncated_list

MANY_TEXT_COLUMNS = 50


def drop_non_data_rows(
    table: pd.DataFrame,
    text: str,
    separator: str,
    layout: Layout,
    skipped: Collection[int],
    log: ReadingLog,
) -> pd.DataFrame:
    """Leave out empty rows and footnotes, and refuse rows of the wrong length."""
    empty, footnotes = [], []
    width = layout.named_width
    overflow = table.iloc[:, width:].notna().any(axis=1)
    # Only a row that lacks its last value can be empty or short, so a full table is not reread.
    candidates = set(table.index[table[width - 1].isna() | overflow])
    if candidates:
        lengths = count_row_cells(text, separator, candidates)
        empty = sorted(candidates - lengths.keys())
        last = table.index[-1]
        while (
            last in empty
            or last in skipped
            or (lengths.get(last) == 1 and _is_comment(table.at[last, 0]))
        ):
            footnotes += [last] if last in lengths else []
            last -= 1
        for row, length in lengths.items():
            if row <= last and (length < width or overflow[row]):
                raise build_ragged_row_error(row, length, width)
        left_out = {
            "Empty rows": [row for row in empty if row < last],
            "Footnote rows": footnotes[::-1],
        }
    else:
        left_out = {}
    for kind, found in (left_out | {"Title rows": layout.title_rows}).items():
        if found:
            log.add_note(f"{kind} left out: {format_truncated_list(found)}.", is_warning=True)
    spare = table.index.isin([*empty, *footnotes])
    return table[~spare].infer_objects() if spare.any() else table


def _is_comment(cell: object) -> bool:
    """A remark, or a closing code fence, rather than the label of a row that was cut short."""
    return isinstance(cell, str) and bool(re.search(r"\w\W+\w+ |^[#*`(]|: ", cell))


def find_unparsed_columns(table: pd.DataFrame, missing: Collection[str]) -> pd.Index:
    """The columns left as text, but in a wide table not those that need no conversion."""
    text = table.select_dtypes(exclude=["number", "bool"])
    if text.shape[1] < MANY_TEXT_COLUMNS:
        return text.columns
    codes, distinct = pd.factorize(text.to_numpy().ravel())
    is_word = [
        isinstance(cell, str) and cell == cell.strip() and not cells.is_number(cell)
        for cell in distinct
    ]
    is_fine = np.append(is_word & ~pd.Index(distinct).isin([*cells.MISSING_CODES, *missing]), True)
    return text.columns[~is_fine[codes].reshape(text.shape).all(axis=0)]


def replace_columns(table: pd.DataFrame, changed: pd.DataFrame) -> pd.DataFrame:
    """Replace columns all at once: one by one, each would cost as much as the table is wide."""
    if changed.columns.empty:
        return table
    return pd.concat([table.drop(columns=changed.columns), changed], axis=1)[table.columns]


def strip_text(column: pd.Series, mark: str, missing_values: Collection[str]) -> pd.Series:
    """A column that pandas did not parse as numbers, as stripped strings and NaN."""
    if pd.api.types.infer_dtype(column) == "string":
        strings = column.to_numpy(object, na_value="").tolist()
        if strings == list(map(str.strip, strings)):  # so pandas has found the missing values
            return column
    else:  # pandas reads in chunks, and some were already numbers
        column = column.map(lambda cell: _format_cell(cell, mark), na_action="ignore")
    text = column.astype(str).str.strip()
    return text.mask(column.isna() | text.isin(missing_values))


def convert_numbers(
    text: pd.Series,
    name: str,
    mark: str | None,
    usual_mark: str,
    is_mark_given: bool,
    grouped_columns: list[str],
) -> pd.Series:
    """Stripped text as numbers, if that is what it holds.

    ``name`` is appended to ``grouped_columns`` if thousands separators were removed.
    """
    if not cells.are_mostly_numbers(text.dropna().iloc[:: len(text) // 1000 + 1]):
        return text
    plain = text.str.normalize("NFKC")
    numbers = cells.parse_numbers(plain, mark or usual_mark, thousands=mark is not None)
    bad = text[numbers.isna() & text.notna() & ~plain.str.lower().isin(cells.NUMERIC_MISSING_CODES)]
    for row, cell in bad.head(1).items():
        remedy = "set decimal" if cells.is_number(cell) else "add it to missing"
        raise InputError(
            f"Row {row} of column '{name}' holds '{cell}' among numbers. Correct it, {remedy}, "
            f"set skip_rows to [{row}], or add the column to text_columns."
        )
    other_mark = cells.OTHER_MARK[mark or usual_mark]
    grouped = plain[numbers.notna() & plain.str.contains(f"[{other_mark} '’]", na=False)]
    if len(grouped):
        # Another column's decimal mark is no evidence: columns can come from different sources.
        ambiguous = grouped[grouped.str.contains(other_mark, regex=False)]
        if len(ambiguous) and not (
            is_mark_given or cells.has_unambiguous_grouping(ambiguous, mark or usual_mark)
        ):
            raise cells.build_decimal_error(ambiguous.iloc[0], name)
        grouped_columns.append(name)
    return numbers


def _format_cell(cell: object, mark: str) -> str:
    return repr(cell).replace(".", mark) if isinstance(cell, float) else str(cell)
