"""The series matrix of NCBI's Gene Expression Omnibus: metadata lines, then a marked table."""

import re

from statscope.errors import InputError
from statscope.io.formats.declaration import Declaration

_FIRST_LINE = re.compile(r'\s*"?!(series|sample)_', re.IGNORECASE)
_BEGIN = re.compile(r'^"?!series_matrix_table_begin.*\n(?="?ID_REF"?([\t,;])|)', re.MULTILINE)
_END = re.compile(r'\n"?!series_matrix_table_end')


def parse_declaration(text: str) -> Declaration | None:
    if not (_FIRST_LINE.match(text) and (begin := _BEGIN.search(text))):
        return None
    if not (end := _END.search(text, begin.end() - 1)):
        raise InputError(
            "The GEO series matrix has no !series_matrix_table_end line, so it is truncated. "
            "Download it again."
        )
    table = text[begin.end() : end.start() + 1]
    if table.count("\n") < 2:
        raise InputError(
            "The GEO series matrix has no rows of data. For a sequencing series, GEO keeps the "
            "counts in supplementary files: read one of those."
        )
    metadata_count = text.count("\n", 0, begin.end())
    return Declaration(
        "\n" * metadata_count + table,
        "GEO series matrix",
        separator=begin[1] or "\t",
        header_row=metadata_count + 1,
        metadata_rows=range(1, metadata_count + 1),
        annotation_count=1,
        has_index=True,
    )
