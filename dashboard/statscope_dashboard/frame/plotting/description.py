"""Alternative text for figures, for screen readers."""

import numpy as np

from statscope_dashboard.frame.plotting.figure import Figure, Limits
from statscope_dashboard.frame.plotting.marks import Mark

MAX_LISTED_TICKS = 8  # values that are read out one by one


def describe_figure(figure: Figure) -> str:
    """The title, the axes, and where each series in the legend lies."""
    x_limits, y_limits = figure.limits
    parts = [
        figure.title,
        f"Across: {_describe_axis(figure.xlabel, x_limits, figure.xticks)}",
        f"Up: {_describe_axis(figure.ylabel, y_limits, figure.yticks)}",
        *(f"{mark.label}: {_describe_series(mark)}" for mark in figure.marks if mark.label),
    ]
    return ". ".join(parts) + "."


def _describe_axis(label: str, limits: Limits, ticks: dict[float, str] | None) -> str:
    if ticks is None:
        return f"{label}, from {limits[0]:.3g} to {limits[1]:.3g}"
    names = list(ticks.values())
    more = [f"{len(names) - MAX_LISTED_TICKS} more"] if len(names) > MAX_LISTED_TICKS else []
    return ", ".join([label, *names[:MAX_LISTED_TICKS], *more])


def _describe_series(mark: Mark) -> str:
    columns = mark.columns
    x = next(columns[name] for name in ("x", "x1", "right") if name in columns)
    y = next(columns[name] for name in ("y", "y1", "top") if name in columns)
    drawn = np.isfinite(x) & np.isfinite(y)
    x, y = x[drawn], y[drawn]
    if not len(x):
        return "none"
    if mark.kind == "line":
        return f"a line from ({x[0]:.3g}, {y[0]:.3g}) to ({x[-1]:.3g}, {y[-1]:.3g})"
    if len(x) == 1:
        return f"at ({x[0]:.3g}, {y[0]:.3g})"
    what = "an area" if mark.kind == "area" else f"{len(x):,} {mark.kind}"
    return f"{what}, {x.min():.3g} to {x.max():.3g} across and {y.min():.3g} to {y.max():.3g} up"
