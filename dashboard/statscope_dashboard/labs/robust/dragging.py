"""Converting a drag of the outliers, or of one row, into settings."""

from typing import NamedTuple

import numpy as np

from statscope_dashboard.frame.plotting.figure import Limits
from statscope_dashboard.labs.robust.dataset import RobustDataset
from statscope_dashboard.labs.robust.settings import (
    MAX_DISPLACEMENT,
    MAX_DISTANCE,
    RobustLabSettings,
)

AXIS_LIMIT = 14.0  # for simulated data
HIT_RADIUS = 0.06  # around a point, as a share of the axes


class DragState(NamedTuple):
    """A row counted from 1, or 0 for the outliers, whose centre is ``offset`` from the pointer."""

    row: int = 0
    offset: complex = 0


def get_axis_limits(sample: RobustDataset) -> tuple[Limits, Limits]:
    """Limits that leave a margin to drag into, and stay fixed during a drag."""
    if sample.outlier_count is not None:
        return (-AXIS_LIMIT, AXIS_LIMIT), (-AXIS_LIMIT, AXIS_LIMIT)
    low, high = sample.original.min().to_numpy(), sample.original.max().to_numpy()
    low, high = low - (high - low) / 4, high + (high - low) / 4
    return (low[0], high[0]), (low[1], high[1])


def start_drag(
    sample: RobustDataset, settings: RobustLabSettings, pointer: complex
) -> DragState | None:
    """Hit-test the regression figure at ``pointer``; return None if no point is near."""
    offsets = sample.points.to_numpy() - [pointer.real, pointer.imag]
    distances = np.hypot(*(offsets / np.ptp(get_axis_limits(sample), axis=1)).T)
    if distances.min() > HIT_RADIUS:
        return None
    row = int(distances.argmin()) + 1
    if row <= len(distances) - (sample.outlier_count or 0):
        return DragState(row)
    return DragState(offset=settings.distance * np.exp(1j * np.radians(settings.angle)) - pointer)


def continue_drag(
    state: DragState, sample: RobustDataset, settings: RobustLabSettings, pointer: complex
) -> dict[str, float]:
    """The settings that move the dragged row or outliers to the pointer."""
    if not state.row:
        return move_cluster("lines", settings, pointer + state.offset)
    values = sample.original.to_numpy()
    displacement = ([pointer.real, pointer.imag] - values[state.row - 1]) / values.std(axis=0)
    x, y = displacement.clip(-MAX_DISPLACEMENT, MAX_DISPLACEMENT).round(3).tolist()
    return {"moved_row": state.row, "moved_x": x, "moved_y": y}


def move_cluster(figure: str, settings: RobustLabSettings, center: complex) -> dict[str, float]:
    """The settings that center the outliers on this position in a figure."""
    if figure == "curves":
        center = complex(center.real, 0)
    elif figure == "ellipses":
        center -= settings.shear * center.imag
    distance, angle = min(abs(center), MAX_DISTANCE), float(np.angle(center, deg=True))
    if figure == "curves" and (abs(angle) <= 90) == (abs(settings.angle) <= 90):
        angle = settings.angle
    return {"distance": round(float(distance), 2), "angle": round(angle, 1)}
