"""What a file format specifies about the table inside it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from statscope.io.layout import HeaderRow


@dataclass(frozen=True)
class Declaration:
    """An attribute that keeps its default is left to the heuristics. Rows are counted from 1."""

    text: str  # with the metadata rows emptied, so that the other rows keep their numbers
    format_name: str = ""
    separator: str | None = None
    header_row: HeaderRow = None
    metadata_rows: Collection[int] = ()
    column_names: Sequence[str] = ()  # of a table without a header row
    annotation_count: int = 0  # of leading columns that describe the rows: the id, and others
    has_index: bool = False  # whether the first column becomes the index
    row_count: int | None = None
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()


def clear_rows(text: str, rows: Collection[int]) -> str:
    """Empty these lines, so that no quotation mark or separator in them is parsed."""
    lines = text.split("\n", max(rows, default=0))
    for row in rows:
        lines[row - 1] = ""
    return "\n".join(lines)
