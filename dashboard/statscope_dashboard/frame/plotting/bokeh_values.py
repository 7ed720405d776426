"""A figure's words and columns, in the form that Bokeh takes."""

import re
from typing import Any

import numpy as np

from statscope_dashboard.frame.plotting.marks import Mark
from statscope_dashboard.frame.plotting.theme import GREY

_NOWHERE = {"color": GREY, "alpha": 1.0, "size": 7.0, "hover": ""}


def escape_tex(text: str) -> str:
    """Break, with zero-width spaces, the delimiters that Bokeh would read as TeX."""
    return re.sub(r"(?<=\$)(?=\$)|(?<=\\)(?=[(\[])", "\u200b", text)


def get_source_data(mark: Mark) -> dict[str, Any]:
    """A mark's columns under the names that HoloViews gives them in Bokeh's data source."""
    columns = mark.columns
    if mark.label and not len(next(iter(columns.values()))):
        # Bokeh draws a legend's sample from the first item, so give it one that is nowhere.
        columns = {
            name: np.array([_NOWHERE.get(name, np.nan)], column.dtype)
            for name, column in columns.items()
        }
    if mark.kind == "area":
        return {"xs": [[[columns["x"]]]], "ys": [[[columns["y"]]]]}
    if mark.kind == "image":
        left, bottom, right, top = columns["bounds"]
        frame = {"x": [left], "y": [bottom], "dw": [right - left], "dh": [top - bottom]}
        return {"image": [columns["values"]], **frame}
    return {
        k: column.tolist() if column.dtype == object else column for k, column in columns.items()
    }
