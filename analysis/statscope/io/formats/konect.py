"""KONECT's edge lists: "%" lines, then source, target and optionally weight and time."""

import re

from statscope.io.formats.declaration import Declaration, clear_rows

COLUMN_NAMES = ("source", "target", "weight", "time")
_PREAMBLE = re.compile(r"% *(sym|asym|bip)[ \t]+\w+\s*?\n(%.*\n)*")
_BIPARTITE_NOTE = (
    "A bipartite KONECT network numbers its two node sets separately, so the ids have the "
    "prefixes L and R."
)


def parse_declaration(text: str) -> Declaration | None:
    if not (preamble := _PREAMBLE.match(text)):
        return None
    metadata_rows = range(1, preamble[0].count("\n") + 1)
    text = clear_rows(text, metadata_rows)
    if is_bipartite := preamble[1] == "bip":
        text = re.sub(r"(?m)^(\d+)[ \t]+(?=\d)", r"L\1 R", text)
    return Declaration(
        text,
        "KONECT",
        separator=" ",
        header_row="none",
        metadata_rows=metadata_rows,
        column_names=COLUMN_NAMES,
        notes=[_BIPARTITE_NOTE] if is_bipartite else [],
    )
