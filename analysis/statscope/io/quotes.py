"""Quoted cells that span lines, and stray quotation marks that would join unrelated rows."""

import re
from statistics import mode

from statscope.io.layout import SAMPLE_ROWS
from statscope.io.notes import ReadingLog
from statscope.results import format_truncated_list

_OTHER_BYTES = bytes(set(range(256)) - set(b'"\n'))


def escape_stray_quotes(text: str, separator: str, log: ReadingLog) -> str:
    """Make a quotation mark literal if the lines that it would join are complete rows."""
    if '"' not in text or not has_unbalanced_line(text):
        return text
    lines = text.split("\n")
    unbalanced = iter([index for index, line in enumerate(lines) if line.count('"') % 2])
    usual_count = mode(line.count(separator) for line in [*filter(None, lines)][:SAMPLE_ROWS])
    quoted, rest = r' *"(?:[^"]|"")*+', f"[^{re.escape(separator)}]*+"
    opens_quote = re.compile(
        rf'(?:(?:{quoted}"{rest}|(?! *"){rest}){re.escape(separator)})*+{quoted}'
    )
    stray_rows, multiline_rows = [], []
    for index in unbalanced:
        if not opens_quote.fullmatch(lines[index]):
            continue
        pair = lines[index : index + 2]
        if usual_count and [line.count(separator) for line in pair] == [usual_count] * 2:
            lines[index] = separator.join(map(_escape_cell, lines[index].split(separator)))
            stray_rows.append(index + 1)
        elif (closing := next(unbalanced, None)) is not None:
            multiline_rows.append(f"{index + 1} to {closing + 1}")
    if multiline_rows:
        rows = format_truncated_list(multiline_rows)
        note = f"Lines joined into one row by quotation marks: {rows}."
        log.add_note(note, is_warning=True)
    if not stray_rows:
        return text
    rows = format_truncated_list(stray_rows)
    note = f"Rows with an unclosed quotation mark, which was read as text: {rows}."
    log.add_note(note, is_warning=True)
    return "\n".join(lines)


def has_unbalanced_line(text: str) -> bool:
    """Whether a line ends after an odd number of quotation marks."""
    marks = text.encode().translate(None, _OTHER_BYTES)
    return b'"' in marks.replace(b'""', b"")


def _escape_cell(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if cell.count('"') % 2 else cell
