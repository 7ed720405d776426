"""Result tables as CSV in which no label can run as a spreadsheet formula."""

import pandas as pd

# A leading apostrophe makes a spreadsheet show the rest as typed.
_FORMULA_START = r"^(\s*[=+\-@]|[\t\r])"


def flatten_table(table: pd.DataFrame) -> pd.DataFrame:
    """The index as a first column, and each tuple of labels as one text."""
    flat = table.reset_index(
        names=None if table.index.nlevels > 1 else table.index.name or " ", allow_duplicates=True
    )
    for position, (_, column) in enumerate(flat.items()):
        if column.dtype == object:
            flat.isetitem(position, column.map(_join_labels))
    return flat


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles accents and Japanese."""
    flat = flatten_table(table)
    for position, (_, column) in enumerate(flat.items()):
        if column.dtype.kind not in "biuf":
            flat.isetitem(position, _escape_formulas(column.astype(str).where(column.notna(), "")))
    flat.columns = _escape_formulas(flat.columns.astype(str)).str.replace("^ $", "", regex=True)
    return flat.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _join_labels(cell: object) -> object:
    return ", ".join(map(str, cell)) if isinstance(cell, tuple | list) else cell


def _escape_formulas(texts: pd.Series | pd.Index) -> pd.Series | pd.Index:
    return texts.str.replace(_FORMULA_START, r"'\1", regex=True)
