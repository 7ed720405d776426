"""Figures as HoloViews objects. It is slow to import, so the first page does not wait for it."""

from functools import partial
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh  # registers the backend
import numpy as np
from bokeh.core.property.vectorization import Field
from bokeh.models import CustomJS, FixedTicker, HoverTool, NoOverlap

from statscope_dashboard.frame.plotting.bokeh_values import escape_tex, get_source_data
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.frame.plotting.marks import Mark
from statscope_dashboard.frame.plotting.theme import DASHES, GREY, INK

hv.renderer("bokeh").webgl = False  # several times slower on machines without a GPU

_VARYING = {"size": "size", "text_color": "color"} | {
    f"{part}_{column}": column
    for part in ("fill", "line", "hatch")
    for column in ("color", "alpha")
}
# Bokeh's own aspect options fight responsive sizing, so widen the x range to fit instead.
_KEEP_SCALES_EQUAL = """
if (plot.properties.inner_width.is_unset || plot.properties.inner_height.is_unset) return
const {x_range: x, y_range: y, inner_width, inner_height} = plot
if (!inner_width || !inner_height) return
const per_pixel = Math.max((x.reset_end - x.reset_start) / inner_width,
                           (y.reset_end - y.reset_start) / inner_height)
for (const [range, pixels] of [[x, inner_width], [y, inner_height]]) {
  const middle = (range.reset_start + range.reset_end) / 2, half = per_pixel * pixels / 2
  range.setv({start: middle - half, end: middle + half}, {sync: false})
}
"""
# Bokeh's legend is one row however narrow the plot. The toolbar's strip is free for it too.
_WRAP_LEGEND = """
const rule = `.bk-grid { display: flex; flex-wrap: wrap; max-width: ${cb_obj.inner_width + 24}px }`
legend.setv({stylesheets: [rule]}, {sync: false})
"""
_FOLLOW_INK = "glyph.setv({[name]: cb_obj.axis_label_text_color}, {sync: false})"


def to_holoviews(figure: Figure, text_scale: float = 1) -> hv.Overlay:
    """A plain HoloViews overlay."""
    sizes = {"title": 13, "labels": 12, "ticks": 11, "legend": 11}
    xlim, ylim = figure.limits
    return hv.Overlay([_create_element(mark, text_scale) for mark in figure.marks]).opts(
        backend="bokeh",
        title=escape_tex(figure.title).replace("{", "{{").replace("}", "}}"),
        xlabel=escape_tex(figure.xlabel),
        ylabel=escape_tex(figure.ylabel),
        xlim=xlim,
        ylim=ylim,
        logx=figure.logx,
        logy=figure.logy,
        xrotation=90 if figure.vertical_xticks else 0,
        width=560,
        height=400,
        shared_axes=False,
        toolbar="right",
        autohide_toolbar=True,
        active_tools=[] if figure.draggable else ["pan"],
        legend_position="top" if figure.legend == "above" else figure.legend,
        fontsize={part: _format_pixels(size, text_scale) for part, size in sizes.items()},
        hooks=[lambda plot, _: _apply_bokeh_options(plot, figure, text_scale)],
    )


def draw_bokeh_plot(figure: Figure, text_scale: float) -> Any:
    """HoloViews' plot of a figure, whose ``state`` is Bokeh's."""
    return hv.renderer("bokeh").get_plot(to_holoviews(figure, text_scale))


def _format_pixels(size: float, text_scale: float) -> str:
    return f"{round(size * text_scale)}px"


def _create_element(mark: Mark, text_scale: float) -> hv.Element:
    columns, style = mark.columns, mark.style
    varying: list[str] = [name for name in ("color", "size", "alpha") if name in columns]
    # A style that varies is given by the name of its column.
    options: dict[str, Any] = style | {name: name for name in varying}
    make = partial(_create_styled_element, data=columns, label=mark.label, vdims=varying)
    dash = " ".join(map(str, DASHES[options.get("dash", "solid")])) or "solid"
    stroke: dict[str, Any] = {"line_width": options.get("width"), "line_dash": dash}
    match mark.kind:
        case "line":
            curve = hv.Curve((columns["x"], columns["y"]), label=mark.label)
            return curve.opts(
                backend="bokeh", color=options["color"], alpha=options["alpha"], **stroke
            )
        case "points":
            return make(
                hv.Points, ["x", "y"], line_width=2 if options["marker"] == "x" else 1, **options
            )
        case "segments":
            ends = ["x0", "y0", "x1", "y1"]
            return make(hv.Segments, ends, color=options["color"], alpha=options["alpha"], **stroke)
        case "boxes":
            fill = {
                "fill_color": options["color"],
                "line_color": options["color"],
                "fill_alpha": options["alpha"],
            }
            return make(hv.Rectangles, ["left", "bottom", "right", "top"], **fill, **stroke)
        case "area":
            polygon = hv.Polygons([{"x": columns["x"], "y": columns["y"]}], label=mark.label)
            return polygon.opts(backend="bokeh", line_width=0, show_legend=True, **options)
        case "labels":
            return make(
                hv.Labels,
                ["x", "y"],
                vdims=["text", *varying],
                text_color=options["color"],
                text_font_size=_format_pixels(options["font_size"], text_scale),
                text_align=options["align"],
                text_baseline=options["baseline"],
            )
        case _:
            image = hv.Image(columns["values"][::-1], bounds=tuple(columns["bounds"]))
            return image.opts(backend="bokeh", cmap=style["cmap"], clim=style["limits"])


def _create_styled_element(
    kind: Any,
    kdims: list[str],
    *,
    data: dict[str, np.ndarray],
    label: str,
    vdims: list[str],
    **options: Any,
) -> hv.Element:
    element = kind({name: data[name] for name in kdims + vdims}, kdims, vdims, label=label)
    return element.opts(backend="bokeh", show_legend=bool(label), **options)


def _apply_bokeh_options(plot: Any, figure: Figure, text_scale: float) -> None:
    """Set the Bokeh properties for which HoloViews has no option."""
    state = plot.state
    state.toolbar.logo = None
    state.update(background_fill_alpha=0, border_fill_alpha=0, outline_line_color=None)
    state.title.text_font_style = "normal"
    state.axis.axis_label_text_font_style = "normal"
    state.axis.major_tick_line_color = state.axis.axis_line_color = GREY
    state.axis.minor_tick_line_color = None
    state.axis.major_tick_in = 0
    # A label's box is a little larger than its text.
    state.xaxis.major_label_policy = NoOverlap(min_distance=-3)
    for legend in state.legend:
        legend.update(
            background_fill_alpha=0, border_line_alpha=0, padding=0, margin=2, spacing=0,
            glyph_width=22, glyph_height=18, label_height=14, label_standoff=3, click_policy="hide",
        )  # fmt: skip
        if figure.legend == "above":
            legend.update(location="left", spacing=4)
            state.js_on_change("inner_width", CustomJS(args={"legend": legend}, code=_WRAP_LEGEND))
    # The subplots of a composed figure are no longer this figure's marks alone.
    if len(plot.subplots) != len(figure.marks):
        return
    for subplot, mark in zip(plot.subplots.values(), figure.marks, strict=True):
        _bind_mark(state, subplot, mark)
    _set_ticks(state, figure, text_scale)
    for axis_range, (start, end) in zip((state.x_range, state.y_range), figure.limits, strict=True):
        axis_range.update(reset_start=start, reset_end=end)
    if figure.equal_scales:
        refit = CustomJS(args={"plot": state}, code=_KEEP_SCALES_EQUAL)
        for model, name in [(state, "inner_width"), (state, "inner_height")]:
            model.js_on_change(name, refit)
        for axis_range in (state.x_range, state.y_range):
            axis_range.js_on_change("reset_start", refit)
            axis_range.js_on_change("reset_end", refit)
        state.js_on_event("reset", refit)


def _bind_mark(state: Any, subplot: Any, mark: Mark) -> None:
    """Give a drawn mark all its columns, and its tooltip."""
    renderer = subplot.handles["glyph_renderer"]
    subplot.handles["source"].data = get_source_data(mark)
    renderer.update(selection_glyph=None, nonselection_glyph=None, muted_glyph=None)
    # HoloViews renames a column of styles for each property, and fixes one that has a single row.
    for name in set(renderer.glyph.dataspecs()) & _VARYING.keys():
        if _VARYING[name] in mark.columns and (name, mark.kind) != ("line_alpha", "boxes"):
            setattr(renderer.glyph, name, Field(_VARYING[name]))
    if mark.style.get("color") == INK:
        name = "text_color" if mark.kind == "labels" else "line_color"
        follow = CustomJS(args={"glyph": renderer.glyph, "name": name}, code=_FOLLOW_INK)
        state.below[0].js_on_change("axis_label_text_color", follow)
    if "hover" in mark.columns:
        tooltip = "@hover"  # Bokeh escapes a column's text
    elif mark.kind == "image":
        tooltip = "@image{0.00}"
    elif mark.kind in ("line", "points") and mark.has_tooltip:
        tooltip = "@x{%.4g}, @y{%.4g}"
    else:
        return
    formats = {"@x": "printf", "@y": "printf"}
    state.add_tools(
        HoverTool(renderers=[renderer], tooltips=tooltip, formatters=formats, visible=False)
    )


def _set_ticks(state: Any, figure: Figure, text_scale: float) -> None:
    for axis, ticks in ((state.below[0], figure.xticks), (state.left[0], figure.yticks)):
        if ticks is not None:
            axis.ticker = FixedTicker(ticks=[float(at) for at in ticks])
            axis.major_label_overrides = {float(at): escape_tex(text) for at, text in ticks.items()}
            axis.tags = [_format_pixels(11, text_scale), "8px"]  # for few ticks, and for many
            axis.major_label_text_font_size = axis.tags[len(ticks) > 25]
