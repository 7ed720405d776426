"""`numpy.savetxt` without a header, which its default number format "%.18e" identifies."""

import re
from dataclasses import replace

from statscope.io.formats import comments
from statscope.io.formats.declaration import Declaration

_FIRST_ROW = re.compile(r"(?:(?:-?\d\.\d{18}e[+-]\d+|nan|-?inf)[ \t,;]*)+\n")


def parse_declaration(text: str) -> Declaration | None:
    if not ((first_row := _FIRST_ROW.match(text)) and "e" in first_row[0]):
        return None
    uncommented = comments.parse_declaration(text, None, ".")  # savetxt can write a footer
    return replace(uncommented, format_name="numpy.savetxt", header_row="none")
