"""Formats that a file declares. Each is read by its specification, before any heuristic."""

from dataclasses import replace

from statscope.io.formats import comments, feature_counts, gct, geo, konect, savetxt
from statscope.io.formats.declaration import Declaration
from statscope.io.layout import HeaderRow


def parse_declaration(
    text: str, separator: str | None, decimal: str | None, header_row: HeaderRow
) -> Declaration:
    """What ``text`` declares about its table. Plain delimited text declares nothing.

    A ``header_row`` that the format takes for metadata overrides the format.
    """
    found = (
        module.parse_declaration(text) for module in (geo, gct, feature_counts, konect, savetxt)
    )
    declared = next(filter(None, found), None) or comments.parse_declaration(
        text, separator, decimal
    )
    if header_row is None:
        return declared
    if header_row in declared.metadata_rows:
        return declared if declared.column_names else Declaration(text, header_row=header_row)
    return replace(declared, header_row=header_row, column_names=(), has_index=False)
