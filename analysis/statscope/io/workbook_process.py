"""The child process that parses a workbook. It runs as a script, and imports none of statscope.

Its argument is a JSON request and its standard input the workbook. It writes a line of JSON,
then the sheet as CSV in UTF-8.
"""

import csv
import json
import sys
from io import BytesIO, StringIO
from typing import Any

import python_calamine as calamine

PREVIEW_ROWS = 100


def convert_workbook(raw: bytes, request: dict[str, Any], reply: dict[str, Any]) -> str:
    """The requested sheet as CSV. What else the parent needs is added to ``reply``."""
    book = calamine.CalamineWorkbook.from_filelike(BytesIO(raw))
    reply["sheet_names"] = book.sheet_names
    if request["names_only"]:
        return ""
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.name == request["sheet"]
        or (request["sheet"] is None and sheet.visible == calamine.SheetVisibleEnum.Visible)
    ]
    loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    sheets = [sheet for sheet in loaded if sheet.height]
    if len(sheets) > 1:  # a cover page holds no numbers
        sheets = [sheet for sheet in sheets if _has_numbers(sheet)] or sheets
    reply["candidates"] = [sheet.name for sheet in sheets]
    if len(sheets) != 1:
        return ""
    # total_height is the index of the last row, so it leaves out one row for the header.
    reply["shape"] = row_count, column_count = sheets[0].total_height, sheets[0].total_width + 1
    if row_count * column_count > request["max_cells"]:
        return ""
    text = StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in sheets[0].to_python(skip_empty_area=False):
        for index, cell in enumerate(row):
            if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
                row[index] = int(cell)
            elif isinstance(cell, float):
                row[index] = repr(cell).replace(".", request["decimal"])
                reply["has_fractions"] = True
        writer.writerow(row)
        if text.tell() > request["max_bytes"]:
            break  # the parent refuses text of this length
    return text.getvalue()


def _has_numbers(sheet: calamine.CalamineSheet) -> bool:
    rows = sheet.to_python(nrows=PREVIEW_ROWS)
    return sum(any(isinstance(cell, int | float) for cell in row) for row in rows) > 1


def handle_request(request: dict[str, Any]) -> None:
    if sys.platform == "linux":  # elsewhere the parent's polling is the only limit
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        inherited = resource.getrlimit(resource.RLIMIT_AS)[0]
        if inherited == resource.RLIM_INFINITY or inherited > request["max_memory"]:
            resource.setrlimit(resource.RLIMIT_AS, (request["max_memory"],) * 2)
    reply: dict[str, Any] = {}
    try:
        text = convert_workbook(sys.stdin.buffer.read(), request, reply)
    except calamine.CalamineError as error:
        text, reply["error"] = "", str(error)
    sys.stdout.buffer.writelines([json.dumps(reply).encode(), b"\n", text.encode()])


if __name__ == "__main__":
    handle_request(json.loads(sys.argv[1]))
