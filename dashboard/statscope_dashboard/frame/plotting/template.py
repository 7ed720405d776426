"""A figure in two parts: an empty plot that HoloViews draws once, and the values that fill it.

Drawing a lab's plots for each visitor would cost the server about a second. A template depends
on a figure's structure alone, so it contains no user data and is shared by all sessions.
"""

import json
import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import bokeh
import numpy as np
from bokeh.core.serialization import Serializer

from statscope_dashboard.frame.plotting.bokeh_values import escape_tex, get_source_data
from statscope_dashboard.frame.plotting.figure import Figure, Structure
from statscope_dashboard.frame.plotting.marks import Mark
from statscope_dashboard.frame.plotting.template_store import load_or_draw

_PLACEHOLDERS: dict[str, Any] = {
    "color": np.array(["black", "white"], object),
    "alpha": np.array([0.5, 1.0]),
    "hover": np.array(["a", "b"], object),
    "text": np.array(["a", "b"], object),
    "values": np.eye(2, dtype=np.float32),
    "bounds": np.array([1.0, 1.0, 2.0, 2.0]),
}
_holoviews_lock = threading.Lock()  # HoloViews keeps its options in process-wide state


def get_template(structure: Structure, text_scale: float) -> str:
    """Bokeh's JSON for an empty plot. Its mutable models are named as in `get_template_values`."""
    with _holoviews_lock:
        return _get_cached_template(structure, text_scale)


def draw_templates(figures: Iterable[Figure], text_scale: float = 1.0) -> None:
    """Fill the template cache for these figures."""
    for figure in figures:
        get_template(figure.structure, text_scale)


@lru_cache(maxsize=256)
def _get_cached_template(structure: Structure, text_scale: float) -> str:
    return load_or_draw(_draw_template, structure, text_scale)


def _draw_template(structure: Structure, text_scale: float) -> str:
    from statscope_dashboard.frame.plotting.holoviews_backend import draw_bokeh_plot

    marks = [
        Mark(
            mark.kind,
            str(entry or ""),
            {name: _PLACEHOLDERS.get(name, np.array([1.0, 2.0])) for name in mark.columns},
            dict(mark.style),
            mark.has_tooltip,
        )
        for mark, entry in zip(structure.marks, structure.legend_entries, strict=True)
    ]
    ticks: dict[str, Any] = {name: {1.0: ""} for name in structure.fixed_ticks}
    figure = Figure(marks, "", "x", "y", **ticks, **dict(structure.options))
    plot = draw_bokeh_plot(figure, text_scale)
    state = plot.state
    for position, subplot in enumerate(plot.subplots.values()):
        subplot.handles["source"].name = f"mark{position}"
    for item in (item for legend in state.legend for item in legend.items):
        item.name = f"legend{item.label.value}"
    state.x_range.name, state.y_range.name = "x_range", "y_range"
    for name, axis in (("x", state.below[0]), ("y", state.left[0])):
        axis.name, axis.ticker.name = f"{name}_axis", f"{name}_ticker"
    # The page shows the title, since it can wrap it.
    state.update(sizing_mode="stretch_both", margin=0, title=None, width=None, height=None)
    # `json_item` would add the definitions of every widget, which are ten times the plot.
    roots = Serializer(deferred=False).encode([state])
    return json.dumps({"version": bokeh.__version__, "roots": roots})


def get_template_values(figure: Figure, since: Figure | None = None) -> dict[str, dict[str, Any]]:
    """The properties of a template's named models, or those that differ from another figure's."""
    before = _get_axis_and_legend_values(since) if since else {}
    parts = {
        name: part
        for name, part in _get_axis_and_legend_values(figure).items()
        if part != before.get(name)
    }
    for position, mark in enumerate(figure.marks):
        if since is None or not _has_equal_columns(mark, since.marks[position]):
            parts[f"mark{position}"] = {"data": get_source_data(mark)}
    return parts


def _get_axis_and_legend_values(figure: Figure) -> dict[str, dict[str, Any]]:
    parts: dict[str, dict[str, Any]] = {}
    for entry, label in enumerate(figure.legend_labels, 1):
        parts[f"legend{entry}"] = {"label": {"value": label}}
    for name, label, ticks, (start, end) in zip(
        "xy",
        (figure.xlabel, figure.ylabel),
        (figure.xticks, figure.yticks),
        figure.limits,
        strict=True,
    ):
        parts[f"{name}_range"] = {"reset_start": float(start), "reset_end": float(end)}
        parts[f"{name}_axis"] = {"axis_label": escape_tex(label)}
        if ticks is not None:
            parts[f"{name}_ticker"] = {"ticks": [float(at) for at in ticks]}
            texts = [[float(at), escape_tex(text)] for at, text in ticks.items()]
            parts[f"{name}_axis"]["major_label_overrides"] = texts
    return parts


def _has_equal_columns(one: Mark, other: Mark) -> bool:
    return one is other or all(
        np.array_equal(column, other.columns[name], equal_nan=column.dtype.kind == "f")
        for name, column in one.columns.items()
    )
