"""Text with "#" or "%" comment lines, as SNAP and `numpy.savetxt` write it.

The last comment above the data can hold the column names.
"""

import re
from collections.abc import Sequence

from statscope.io.cells import are_mostly_numbers, is_missing, is_number
from statscope.io.formats.declaration import Declaration, clear_rows
from statscope.io.layout import (
    HeaderRow,
    are_ordered_names,
    are_years,
    find_separator,
    iterate_rows,
    sample_rows,
)
from statscope.io.quotes import has_unbalanced_line
from statscope.results import format_truncated_list

_LEADING_COMMENTS = re.compile(r"(?:\s*[#%].*\n)*+")
_LATER_COMMENT = re.compile(r"\n([#%](?: .*)?)$", re.MULTILINE)
# A cell can start with a marker too: "#", "#OTU ID", "#12", "# of cases", "% cover".
_CELL_WITH_MARKER = re.compile(r"#+[^ #]|# of ")


def parse_declaration(text: str, separator: str | None, decimal: str | None) -> Declaration:
    if "#" not in text and "%" not in text:  # far faster than the searches below
        return Declaration(text)
    header_end = match.end() if (match := _LEADING_COMMENTS.match(text)) else 0
    if not header_end and not _LATER_COMMENT.search(text):
        return Declaration(text)
    lines = text[:header_end].split("\n")[:-1]
    body = _LATER_COMMENT.sub("\n", text[header_end:])
    if not body.strip():  # every row starts with a marker, as with the ids #1 and #2
        body = _LATER_COMMENT.sub("\n", "\n" + text)
        separator = separator or find_separator(body, decimal)
    # The last comment can be the header, whose commas show that the data's are not decimal.
    separator = separator or find_separator("\n".join([*lines[-1:], body]), decimal)
    sample = [cells for _, cells in sample_rows(body, separator)]
    if not sample:
        return Declaration(text)
    table_start = _find_table_start(lines, separator, len(sample[0]))
    leading = {row: line.strip() for row, line in enumerate(lines[:table_start], 1) if line.strip()}
    later = _find_later_comments(
        text, header_end, {line[0] for line in leading.values()}, separator
    )
    names: list[str] = []
    header_row: HeaderRow = None
    warnings = (
        [f"Comment rows among the data left out: {format_truncated_list(later)}."] if later else []
    )
    if leading and table_start == len(lines):
        names = _find_names(leading[max(leading)].lstrip("#% "), sample, separator)
        is_data = all(map(is_number, sample[0])) and not are_ordered_names(sample[0])
        header_row = "none" if names or is_data else None
        last_cells = [*filter(None, _split_line(lines[-1], separator))]
        is_full_row = separator != " " and len(last_cells) == len(sample[0]) > 1
        has_header = not is_data and any(is_number(cell) for row in sample for cell in row)
        if is_full_row and not (names or has_header):
            warnings.append(
                f"Row {len(lines)} was read as a comment, but has a cell for each column. "
                f"Set header_row to {len(lines)} if it holds their names."
            )
    text = clear_rows(text, [*leading, *later])
    # After a cell that spans lines, line numbers are not row numbers: those stay as empty rows.
    metadata_rows = [*leading, *(() if later and has_unbalanced_line(text) else later)]
    return Declaration(
        text,
        separator=separator,
        header_row=header_row,
        metadata_rows=metadata_rows,
        column_names=names,
        notes=[f"Comment rows left out: {format_truncated_list(leading)}."] if leading else [],
        warnings=warnings,
    )


def _find_table_start(lines: list[str], separator: str, width: int) -> int:
    """The index of the first of these marked lines that is a row of the table, and no comment."""
    for index, line in enumerate(lines if separator != " " else ()):
        is_cell = _CELL_WITH_MARKER.match(line) or (line.startswith("%") and len(lines) == 1)
        is_above_data = index + 1 == len(lines) or any(
            map(is_number, _split_line(lines[index + 1], separator)[1:])
        )
        if is_cell and is_above_data and len(_split_line(line, separator)) == width:
            return index
    return len(lines)


def _split_line(line: str, separator: str) -> list[str]:
    return next(iterate_rows(line, separator), (0, []))[1]


def _find_later_comments(text: str, start: int, markers: set[str], separator: str) -> list[int]:
    """Rows that start with a marker and a space. One with a separator needs a declared marker."""
    found, row, position, quote_count = [], text.count("\n", 0, start) + 1, start, 0
    for match in _LATER_COMMENT.finditer(text, start):
        row += text.count("\n", position, match.start(1))
        quote_count += text.count('"', position, match.start(1))
        position, line = match.end(), match[1]
        is_comment = line[0] in markers or (
            line.startswith("# ") and (separator == " " or separator not in line)
        )
        if is_comment and quote_count % 2 == 0:  # and so not inside a quoted cell
            found.append(row)
        else:
            quote_count += line.count('"')
    return found


def _find_names(comment: str, sample: Sequence[list[str]], separator: str) -> list[str]:
    """The comment's cells, if it has a name for each column and the table has no header."""
    first, others = sample[0], sample[1:]
    columns = list(zip(*sample, strict=False))
    if number_cells := [column[0] for column in columns if are_mostly_numbers(column)]:
        is_data = all(is_number(cell) or is_missing(cell) for cell in number_cells)
        is_data &= not are_years(number_cells)
    else:
        is_data = not set(first).isdisjoint(set().union(*others))
    # savetxt writes the header as given, whatever the delimiter of the numbers.
    for candidate in [separator, *("\t,; " if len(number_cells) == len(first) else "")]:
        names = _split_line(comment, candidate)
        if is_data and len(names) == len(first) and not any(map(is_number, names)):
            return names
    return []
