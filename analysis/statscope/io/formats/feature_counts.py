"""The output of Subread's featureCounts: six annotation columns, then a count per sample."""

import re

from statscope.io.formats.declaration import Declaration, clear_rows

ANNOTATION_COLUMNS = ("Geneid", "Chr", "Start", "End", "Strand", "Length")
_PREAMBLE = re.compile(
    r'("?#.*\n)?"?Geneid"?([\t,;])' + "".join(rf'"?{name}"?\2' for name in ANNOTATION_COLUMNS[1:])
)
_EXTRA_ATTRIBUTES = re.compile(r'--extraAttributes"* "*([^" ]+)')


def parse_declaration(text: str) -> Declaration | None:
    if not (preamble := _PREAMBLE.match(text)):
        return None
    command, separator = preamble.groups()
    extra = _EXTRA_ATTRIBUTES.search(command or "")
    metadata_rows = [1] if command else []
    return Declaration(
        clear_rows(text, metadata_rows),
        "featureCounts",
        separator=separator,
        header_row=len(metadata_rows) + 1,
        metadata_rows=metadata_rows,
        annotation_count=len(ANNOTATION_COLUMNS) + (len(extra[1].split(",")) if extra else 0),
    )
