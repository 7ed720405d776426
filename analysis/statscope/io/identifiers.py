"""Columns of zero-padded digits, which stay text: 001, 01 and 1 are three ids."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from statscope.io.layout import Layout
from statscope.io.parsing import split_blocks
from statscope.preprocessing import column_names

LEADING_COLUMN_COUNT = 3  # ids and nodes stand here, unless their names identify them
_FRACTION = re.compile(r"[.,][0-9]")
_ZERO_PADDED = re.compile(r"0[0-9]+")


def find_zero_padded_columns(
    layout: Layout,
    numbers: Sequence[int],
    encoded: bytes,
    separator: str,
    read_as_text: Callable[[list[int]], pd.DataFrame],
) -> list[int]:
    """Those of the columns ``numbers`` that hold zero-padded integers and no fractions.

    The sample in ``layout`` decides, but the likely id columns are searched to their last row.
    """
    columns = list(zip(*layout.body, strict=True))
    integers = [j for j in numbers if not _FRACTION.search(" ".join(columns[j]))]
    padded_cells = set(filter(_ZERO_PADDED.fullmatch, set().union(*(columns[j] for j in integers))))
    # A cell of the first column follows a newline or a quotation mark, never a separator.
    has_padded_cell = bool(integers) and _has_zero_padded_cell(
        encoded, separator if any(integers) else "\n"
    )
    if not (padded_cells or has_padded_cell):
        return []
    # Month 01 is month 1.
    integers = [j for j in integers if not column_names.is_time_name(layout.header[j])]
    padded = [j for j in integers if not padded_cells.isdisjoint(columns[j])]
    undecided = [j for j in integers if j not in padded and is_likely_id(j, layout.header[j])]
    if undecided and has_padded_cell:
        text = read_as_text(undecided)
        padded += [j for j in undecided if any(map(_ZERO_PADDED.fullmatch, text[j].dropna()))]
    return sorted(padded)


def is_likely_id(index: int, name: str) -> bool:
    """Whether a column has the index or the name of an id or a node."""
    return (
        index < LEADING_COLUMN_COUNT
        or column_names.is_identifier_name(name)
        or column_names.is_source_name(name)
        or column_names.is_target_name(name)
    )


def _has_zero_padded_cell(encoded: bytes, separator: str) -> bool:
    """Whether a cell starts with 0 and another digit. A regular expression is ten times slower."""
    for block in split_blocks(encoded, overlap=2):
        before = block[:-2]
        if separator == "\n":  # few cells qualify, so look at those alone
            starts = np.flatnonzero(before <= ord('"'))
            is_padded = (block[starts + 1] == ord("0")) & (block[starts + 2] - ord("0") < 10)
        else:
            is_start = (before == ord(separator)) | (before < ord(" ")) | (before == ord('"'))
            is_padded = is_start & (block[1:-1] == ord("0")) & (block[2:] - ord("0") < 10)
        if is_padded.any():
            return True
    return False
