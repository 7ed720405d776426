"""GCT 1.2 and 1.3: a version line, the dimensions, a header, sample metadata rows, and data."""

import re

from statscope.errors import InputError
from statscope.io.formats.declaration import Declaration, clear_rows
from statscope.results import format_truncated_list

HEADER_ROW = 3
_PREAMBLE = re.compile(r'"?#(1\.[23])"?[\t ,;]*\n(.*)\n([^\t,;\n]*([\t,;]).*)\n')


def parse_declaration(text: str) -> Declaration | None:
    if not (preamble := _PREAMBLE.match(text)):
        return None
    version, dimension_line, header, separator = preamble.groups()
    dimensions = [int(number) for number in re.findall(r"\d{1,18}", dimension_line)]
    if version == "1.2":
        dimensions[2:] = [1, 0]  # the Description column, and no sample metadata
    elif len(dimensions) == 2:
        dimensions += [0, 0]
    if len(dimensions) != 4:
        raise InputError(f"Row 2 of a GCT {version} file must give its dimensions. Correct it.")
    row_count, sample_count, row_field_count, sample_field_count = dimensions
    expected, found = 1 + row_field_count + sample_count, header.rstrip(separator).count(separator)
    if found + 1 != expected:
        raise InputError(
            f"Row 2 of the GCT file declares {sample_count:,} samples, so {expected:,} columns, "
            f"but row {HEADER_ROW} has {found + 1:,}. Correct row 2."
        )
    lines = text.split("\n", HEADER_ROW + sample_field_count)[HEADER_ROW:-1]
    fields = [line.partition(separator)[0] for line in lines]
    metadata_rows = [1, 2, *range(HEADER_ROW + 1, HEADER_ROW + 1 + len(fields))]
    return Declaration(
        clear_rows(text, metadata_rows),
        f"GCT {version}",
        separator=separator,
        header_row=HEADER_ROW,
        metadata_rows=metadata_rows,
        annotation_count=1 + row_field_count,
        row_count=row_count,
        notes=[f"Sample metadata rows left out: {format_truncated_list(fields)}."]
        if fields
        else [],
    )
