"""The marks that figures are made of: numeric columns and style options.

A mark costs microseconds to make, where a styled HoloViews element costs a millisecond, so a
drag can rebuild every figure. ``color``, ``size`` and ``alpha`` take one value or, except
on lines, one per item. ``hover`` is a text per item; None shows the coordinates, False nothing.
Marks with the same ``label`` share a legend entry. Entries must differ in more than colour.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from statscope_dashboard.frame.plotting.theme import BLUE, DIVERGING, GREY, INK

Colour = str | Sequence[str] | np.ndarray
Texts = Sequence[str] | np.ndarray | Literal[False] | None


class MarkStructure(NamedTuple):
    kind: str
    columns: tuple[str, ...]
    style: tuple[tuple[str, Any], ...]
    has_tooltip: bool


@dataclass(frozen=True, eq=False)
class Mark:
    """``label`` and ``columns`` may change from frame to frame cheaply. The rest redraws."""

    kind: str
    label: str
    columns: dict[str, np.ndarray]
    style: dict[str, Any]
    has_tooltip: bool = True

    @property
    def structure(self) -> MarkStructure:
        columns, style = tuple(self.columns), tuple(self.style.items())
        return MarkStructure(self.kind, columns, style, self.has_tooltip)

    def value(self, name: str) -> Any:
        """A style, whether it is one value or a column."""
        return self.columns[name] if name in self.columns else self.style[name]


def line(
    x: ArrayLike,
    y: ArrayLike,
    label: str = "",
    *,
    color: str = BLUE,
    width: float = 2,
    dash: str = "solid",
    alpha: float = 1,
    hover: Texts = None,
) -> Mark:
    """A curve, which NaN breaks. ``dash`` is a name in the theme's DASHES."""
    return _create_mark(
        "line", label, hover, {"x": x, "y": y}, color=color, width=width, dash=dash, alpha=alpha
    )


def join_paths(paths: Iterable[ArrayLike]) -> np.ndarray:
    """Many paths as one coordinate of one `line`, which draws far faster than many lines."""
    return np.concatenate([np.empty(0), *(np.append(path, np.nan) for path in paths)])


def points(
    x: ArrayLike,
    y: ArrayLike,
    label: str = "",
    *,
    color: Colour = BLUE,
    size: ArrayLike = 7,
    marker: str = "circle",
    alpha: ArrayLike = 1,
    hover: Texts = None,
) -> Mark:
    """``marker`` is "circle", "square", "triangle", "diamond" or "x"."""
    return _create_mark(
        "points", label, hover, {"x": x, "y": y}, color=color, size=size, marker=marker, alpha=alpha
    )


def segments(
    x0: ArrayLike,
    y0: ArrayLike,
    x1: ArrayLike,
    y1: ArrayLike,
    label: str = "",
    *,
    color: Colour = GREY,
    width: float = 1,
    dash: str = "solid",
    alpha: ArrayLike = 1,
    hover: Texts = None,
) -> Mark:
    """Straight strokes: error bars, rules and edges."""
    ends = {"x0": x0, "y0": y0, "x1": x1, "y1": y1}
    return _create_mark(
        "segments", label, hover, ends, color=color, width=width, dash=dash, alpha=alpha
    )


def segments_between(starts: ArrayLike, ends: ArrayLike, label: str = "", **style: Any) -> Mark:
    """`segments` from one list of (x, y) points to another, such as a graph's edges."""
    (x0, y0), (x1, y1) = np.transpose(starts), np.transpose(ends)
    return segments(x0, y0, x1, y1, label, **style)


def boxes(
    left: ArrayLike,
    bottom: ArrayLike,
    right: ArrayLike,
    top: ArrayLike,
    label: str = "",
    *,
    color: Colour = BLUE,
    alpha: ArrayLike = 0.8,
    width: float = 0,
    dash: str = "solid",
    hover: Texts = None,
) -> Mark:
    """Rectangles, for histograms too. ``alpha`` is the fill's; ``width`` the outline's."""
    sides = {"left": left, "bottom": bottom, "right": right, "top": top}
    return _create_mark(
        "boxes", label, hover, sides, color=color, alpha=alpha, width=width, dash=dash
    )


def bars(
    rows: np.ndarray, ends: ArrayLike, label: str = "", *, start: ArrayLike = 0, **style: Any
) -> Mark:
    """Horizontal `boxes`, at the row positions from `make_row_ticks`."""
    return boxes(start, rows - 0.35, ends, rows + 0.35, label, **style)


def area(
    x: ArrayLike, y: ArrayLike, label: str = "", *, color: str = BLUE, alpha: float = 0.15
) -> Mark:
    """The inside of one closed outline."""
    return _create_mark("area", label, None, {"x": x, "y": y}, color=color, alpha=alpha)


def labels(
    x: ArrayLike,
    y: ArrayLike,
    text: Sequence[str] | np.ndarray,
    *,
    color: Colour = INK,
    font_size: int = 11,
    align: str = "center",
    baseline: str = "middle",
) -> Mark:
    """Plain text, aligned "left", "center" or "right" on its "top", "middle" or "bottom"."""
    mark = _create_mark(
        "labels",
        "",
        None,
        {"x": x, "y": y},
        color=color,
        font_size=font_size,
        align=align,
        baseline=baseline,
    )
    mark.columns["text"] = np.array(text, object)
    return mark


def image(
    values: ArrayLike,
    bounds: tuple[float, float, float, float],
    *,
    limits: tuple[float, float] = (-1, 1),
    cmap: str = DIVERGING,
) -> Mark:
    """A heat map within (left, bottom, right, top). Row 0 is at the bottom; NaN is clear."""
    columns = {"values": np.asarray(values, np.float32), "bounds": np.asarray(bounds, float)}
    return Mark("image", "", columns, {"limits": limits, "cmap": cmap})


def _create_mark(
    kind: str, label: str, hover: Texts, coordinates: dict[str, ArrayLike], **style: Any
) -> Mark:
    arrays = np.broadcast_arrays(*(np.array(c, float, ndmin=1) for c in coordinates.values()))
    columns = dict(zip(coordinates, map(np.array, arrays), strict=True))
    for name in [name for name, value in style.items() if np.ndim(value)]:
        columns[name] = np.array(style.pop(name), object if name == "color" else float)
    if hover is not None and hover is not False:
        columns["hover"] = np.array(hover, object)
    return Mark(kind, label, columns, style, hover is not False)
