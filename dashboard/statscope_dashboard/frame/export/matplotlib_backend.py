"""Figures as SVG and PNG files fit for a paper, drawn with Matplotlib."""

import threading
from functools import cache
from io import BytesIO
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure as Canvas

from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.frame.plotting.marks import Mark
from statscope_dashboard.frame.plotting.theme import DASHES

POINTS_PER_PIXEL = 0.75
LEGEND_COLUMNS = 4
MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D", "x": "x"}
# Matplotlib's own font has no Japanese. These come with Windows, macOS and most Linux desktops.
JAPANESE_FONTS = ("Noto Sans CJK JP", "Yu Gothic", "Meiryo", "Hiragino Sans", "IPAexGothic")

_style_lock = threading.Lock()  # Matplotlib's settings are global


def render_figure(
    figure: Figure, file_format: str, *, size: tuple[float, float] = (7, 4.6), bare: bool = False
) -> bytes:
    """The figure as "svg", whose text stays editable, or "png" at 300 dpi. ``size`` is in inches.

    A ``bare`` figure is a thumbnail: marks only, on a clear background.
    """
    style: Any = {
        "font.family": _find_fonts(),
        "font.size": 9,
        "lines.scale_dashes": False,
        "svg.fonttype": "none",
        "text.parse_math": False,
    }
    with _style_lock, mpl.rc_context(style):
        canvas = Canvas(size, layout="constrained")
        axes = canvas.subplots()
        for layer, mark in enumerate(figure.marks):
            if not (bare and mark.kind == "labels"):
                _draw_mark(axes, mark, {"zorder": layer, "label": mark.label})
        _configure_axes(axes, figure)
        if bare:
            axes.set_axis_off()
        else:
            _add_labels(canvas, axes, figure)
        file = BytesIO()
        canvas.savefig(file, format=file_format, dpi=100 if bare else 300, transparent=bare)
    return file.getvalue()


@cache
def _find_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in JAPANESE_FONTS if name in installed)]


def _draw_mark(axes: Any, mark: Mark, common: dict[str, Any]) -> None:
    columns, style = mark.columns, mark.style
    if mark.kind == "image":
        left, bottom, right, top = columns["bounds"]
        axes.imshow(
            columns["values"], style["cmap"], extent=(left, right, bottom, top), origin="lower",
            aspect="auto", interpolation="nearest", clim=style["limits"], **common,
        )  # fmt: skip
        return
    count = len(next(iter(columns.values())))
    if not count:
        return
    colors = np.broadcast_to(to_rgba_array(mark.value("color")), (count, 4))
    faded = colors.copy()
    if mark.kind != "labels":
        faded[:, 3] = mark.value("alpha")
    dashes = [length * POINTS_PER_PIXEL for length in DASHES[style.get("dash", "solid")]]
    stroke = {
        "linewidth": style.get("width", 0) * POINTS_PER_PIXEL,
        "linestyle": (0, dashes) if dashes else "solid",
    }
    match mark.kind:
        case "line":
            axes.plot(columns["x"], columns["y"], color=faded[0], **stroke, **common)
        case "points":
            sizes = (mark.value("size") * POINTS_PER_PIXEL) ** 2
            outline = 1.5 if style["marker"] == "x" else 0
            axes.scatter(
                columns["x"],
                columns["y"],
                sizes,
                faded,
                marker=MARKERS[style["marker"]],
                linewidths=outline,
                **common,
            )
        case "segments":
            ends = _stack_vertices(columns, ["x0", "y0", "x1", "y1"])
            axes.add_collection(LineCollection(ends, colors=faded, **stroke, **common))
        case "boxes":
            corners = _stack_vertices(
                columns, ["left", "bottom", "right", "bottom", "right", "top", "left", "top"]
            )
            outline_style = stroke if style["width"] else {"linewidth": 0}
            axes.add_collection(
                PolyCollection(
                    corners, facecolors=faded, edgecolors=colors, **outline_style, **common
                )
            )
        case "area":
            axes.fill(columns["x"], columns["y"], color=faded[0], linewidth=0, **common)
        case "labels":
            font = {
                "size": style["font_size"] * POINTS_PER_PIXEL,
                "ha": style["align"],
                "va": style["baseline"].replace("middle", "center"),
            }
            for k, text in enumerate(columns["text"]):
                position = columns["x"][k], columns["y"][k]
                axes.text(*position, text, color=colors[k], clip_on=True, **font, **common)


def _stack_vertices(columns: dict[str, np.ndarray], names: list[str]) -> Any:
    return np.column_stack([columns[name] for name in names]).reshape(-1, len(names) // 2, 2)


def _configure_axes(axes: Any, figure: Figure) -> None:
    for axis, set_scale, log in (
        (axes.xaxis, axes.set_xscale, figure.logx),
        (axes.yaxis, axes.set_yscale, figure.logy),
    ):
        if log:
            set_scale("log")
            # The default formatters write TeX, which is switched off to keep users' labels plain.
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
    for axis, ticks in ((axes.xaxis, figure.xticks), (axes.yaxis, figure.yticks)):
        if ticks is not None:
            axis.set_ticks(list(ticks), list(ticks.values()), size=min(9, 400 / max(len(ticks), 1)))
    axes.set(xlim=figure.limits[0], ylim=figure.limits[1])
    if figure.equal_scales:
        axes.set_aspect("equal")


def _add_labels(canvas: Canvas, axes: Any, figure: Figure) -> None:
    axes.set(xlabel=figure.xlabel, ylabel=figure.ylabel)
    axes.set_title(figure.title, loc="left", size=10)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params("x", rotation=90 if figure.vertical_xticks else 0)
    entries: dict[str, Any] = {}
    for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
        entries[label] = (*entries.get(label, ()), handle)
    if entries:
        canvas.legend(
            entries.values(),
            entries,
            loc="outside lower center",
            ncols=LEGEND_COLUMNS,
            frameon=False,
            handlelength=2.6,
        )
