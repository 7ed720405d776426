"""How every result prints, in a terminal and in Jupyter."""

import html
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from itertools import islice
from typing import Any

import pandas as pd

__all__ = ["PrintableResult", "format_count_notes", "format_truncated_list"]


class PrintableResult(ABC):
    """Base of the result dataclasses, which are declared with ``repr=False``."""

    @abstractmethod
    def summary(self) -> tuple[list[str], pd.DataFrame]:
        """A few lines of plain text, and the table to print under them."""

    def __repr__(self) -> str:
        lines, table = self.summary()
        return "\n".join([*lines, "", table.to_string(max_rows=100)])

    def _repr_html_(self) -> str:
        lines, table = self.summary()
        text = "<br>".join(map(html.escape, lines))
        # The classes keep Jupyter from typesetting dollar signs in users' labels.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{text}</p>'
            f"{table.to_html(max_rows=100)}</div>"
        )


def format_truncated_list(names: Collection[object], most: int = 5) -> str:
    """The first few names as readable text, and how many are left out."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, islice(names, most))) + rest


def format_count_notes(counts: Mapping[str, Any]) -> tuple[str, ...]:
    """A note for each thing that happened at least once."""
    return tuple(f"{what}: {count:,}." for what, count in counts.items() if count)
