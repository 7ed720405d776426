"""A figure: marks and axes, independent of whether a screen or a paper will show them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from statscope_dashboard.frame.plotting.marks import Mark, MarkStructure
from statscope_dashboard.frame.plotting.ticks import make_log_ticks

Limits = tuple[float, float]

_COORDINATES = {"x": ("x", "x0", "x1", "left", "right"), "y": ("y", "y0", "y1", "bottom", "top")}
_FIXED_OPTIONS = ("logx", "logy", "vertical_xticks", "equal_scales", "legend", "draggable")
MARGIN = 0.05
PHONE_PIXELS = 310  # between the axes of the narrowest figure, for text that must fit


class Structure(NamedTuple):
    """All that cannot be changed in a drawn plot. It holds no text and no data."""

    marks: tuple[MarkStructure, ...]
    legend_entries: tuple[int, ...]  # each mark's, from 1; 0 for none
    fixed_ticks: tuple[str, ...]
    options: tuple[tuple[str, Any], ...]


@dataclass(frozen=True, eq=False)
class Figure:
    """Keep the same marks from frame to frame, empty if need be: then only numbers are sent.

    Titles, axis labels, ticks and limits may change freely, and are always shown as plain text.
    Limits that are not given follow the data. ``legend`` is a corner such as "top_left", or
    "above". ``draggable`` makes the pointer call the lab's `drag` instead of panning.
    """

    marks: Sequence[Mark]
    title: str
    xlabel: str
    ylabel: str
    xlim: Limits | None = None
    ylim: Limits | None = None
    logx: bool = False
    logy: bool = False
    xticks: dict[float, str] | None = None
    yticks: dict[float, str] | None = None
    vertical_xticks: bool = False
    equal_scales: bool = False
    legend: str = "above"
    draggable: bool = False
    hint: str = ""

    def __post_init__(self) -> None:
        # Bokeh and Matplotlib leave a short log axis with one tick, or with none.
        for axis, (name, log) in enumerate((("xticks", self.logx), ("yticks", self.logy))):
            if log and getattr(self, name) is None:
                object.__setattr__(self, name, make_log_ticks(*self.limits[axis]))

    @property
    def screen_title(self) -> str:
        """The title after the ``hint``, such as "Drag y", which a paper figure leaves out."""
        return f"{self.hint}.  {self.title}" if self.hint else self.title

    @cached_property
    def legend_labels(self) -> list[str]:
        return list(dict.fromkeys(mark.label for mark in self.marks if mark.label))

    @cached_property
    def structure(self) -> Structure:
        return Structure(
            tuple(mark.structure for mark in self.marks),
            tuple(["", *self.legend_labels].index(mark.label) for mark in self.marks),
            tuple(name for name in ("xticks", "yticks") if getattr(self, name) is not None),
            tuple((name, getattr(self, name)) for name in _FIXED_OPTIONS),
        )

    @cached_property
    def limits(self) -> tuple[Limits, Limits]:
        """The ranges of x and y."""
        return self.xlim or self._compute_limits("x", self.logx), self.ylim or self._compute_limits(
            "y", self.logy
        )

    def _compute_limits(self, axis: str, log: bool) -> Limits:
        coordinates = [np.empty(0)]
        for mark in self.marks:
            coordinates += [
                mark.columns[name] for name in _COORDINATES[axis] if name in mark.columns
            ]
            if mark.kind == "image":
                coordinates.append(mark.columns["bounds"]["xy".index(axis) :: 2])
        values = np.concatenate(coordinates)
        values = np.log(values[values > 0]) if log else values
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
        ends = np.array([low, high]) + np.array([-1, 1]) * (MARGIN * (high - low) or 0.5)
        start, end = np.exp(ends) if log else ends
        return float(start), float(end)


def make_row_ticks(names: Iterable[str]) -> tuple[np.ndarray, dict[float, str]]:
    """The heights 0, −1, … of a list that reads downwards, and the ``yticks`` that name them."""
    ticks = {float(-row): name for row, name in enumerate(names)}
    return np.array(list(ticks)), ticks
