"""Rows that sit side by side on a projector, and stack on a phone."""

from typing import Any

import panel as pn

STRETCH_WIDTH: dict[str, Any] = {"sizing_mode": "stretch_width"}


def make_wrapping_row(*objects: Any) -> pn.Row:
    """Used in place of a FlexBox, inside which the page's theme does not reach new plots.

    Size its children with `make_flex_styles`, since Panel sums fixed widths into the row's minimum.
    """
    return pn.Row(*objects, styles={"flex-wrap": "wrap", "min-width": "0"}, **STRETCH_WIDTH)


def make_flex_styles(grow: int, basis: int) -> dict[str, str]:
    """Styles for a child of such a row: its share of spare room, and its width in pixels."""
    return {"flex": f"{grow} 1 {basis}px", "min-width": "0", "max-width": "100%", "width": "auto"}
