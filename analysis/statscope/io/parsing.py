"""From the text under a header to a first, untidy table."""

import re
import warnings
from collections.abc import Collection, Mapping
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from statscope.errors import InputError
from statscope.io import files
from statscope.io.layout import Layout

WIDE = 2000  # columns, from which pandas is slowed down by its chunks, and its block per column
BLOCK_BYTES = 1 << 18
_PANDAS_VERSION = tuple(map(int, pd.__version__.split(".")[:2]))
# From pandas 3.1 on, the default parser rounds correctly and this option is deprecated.
ROUND_TRIP_OPTIONS: dict[str, Any] = (
    {"float_precision": "round_trip"} if _PANDAS_VERSION < (3, 1) else {}
)


def split_blocks(encoded: bytes, overlap: int = 0) -> list[np.ndarray]:
    """Views of the bytes that fit the processor's cache. Neighbours share ``overlap`` bytes."""
    data = np.frombuffer(encoded, np.uint8)
    return [data[k : k + BLOCK_BYTES + overlap] for k in range(0, len(data), BLOCK_BYTES)]


def parse_delimited_text(
    encoded: bytes,
    separator: str,
    mark: str,
    layout: Layout,
    skip_rows: Collection[int],
    missing_values: Mapping[int, frozenset[str]],
    as_text: list[int],
    only_text: bool = False,
) -> pd.DataFrame:
    """All that follows the header in UTF-8 text, by row number and column position.

    With ``only_text``, only the columns ``as_text`` are read.
    """
    width, unread = len(layout.header), sorted({*range(1, layout.first_row), *skip_rows})
    line_count = sum(int(np.count_nonzero(block == ord("\n"))) for block in split_blocks(encoded))
    line_count += not encoded.endswith(b"\n")
    files.check_shape(line_count - len(unread), width)
    is_uniform = len(set(missing_values.values())) == 1
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            table = pd.read_csv(
                BytesIO(encoded),
                sep=r"\s+" if separator == " " else separator,
                decimal=mark,
                header=None,
                names=range(width),
                skiprows=[row - 1 for row in unread],
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=missing_values[0] if is_uniform else missing_values,
                usecols=as_text if only_text else None,
                low_memory=width < WIDE,
                dtype=dict.fromkeys(as_text, str) or None,  # any dict costs a Series per column
                **ROUND_TRIP_OPTIONS,
            )
    except pd.errors.ParserError as error:
        if long := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise build_ragged_row_error(int(long[2]), int(long[3]), int(long[1])) from None
        raise InputError(f"A quotation mark is never closed ({str(error).strip()}).") from None
    table = table if width < WIDE else table.copy()
    return table.set_axis(
        np.setdiff1d(np.arange(1, len(table) + len(unread) + 1), unread, True)[: len(table)]
    )


def build_ragged_row_error(row: int, found: int, expected: int) -> InputError:
    return InputError(
        f"Row {row} has {found} cell{'s' * (found > 1)} where {expected} are expected, so its "
        f"values may be in the wrong columns. Correct it, or set skip_rows to [{row}]."
    )
