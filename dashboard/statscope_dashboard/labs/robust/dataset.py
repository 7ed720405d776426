"""The rows that the Robust lab fits, and the code that produces them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from statscope import InputError, contaminated_sample, move_row, shear
from statscope.checks import as_matrix
from statscope.preprocessing import as_design
from statscope.robust import get_outlier_count
from statscope_dashboard.frame.code_generation import Code, format_call, format_literal
from statscope_dashboard.labs.robust.settings import RobustLabSettings


@dataclass(frozen=True, eq=False)
class RobustDataset:
    """``original`` is ``points`` before any drag or shear. In a regression y is the last column.

    ``outlier_count`` counts the simulated outliers, which come last; it is None for real data.
    """

    points: pd.DataFrame
    original: pd.DataFrame
    outlier_count: int | None

    @property
    def true_share(self) -> float | None:
        return None if self.outlier_count is None else self.outlier_count / len(self.points)


def build_dataset(settings: RobustLabSettings) -> RobustDataset:
    if settings.is_simulated:
        original = contaminated_sample(**_get_simulation_options(settings))
    else:
        original = _select_columns(settings)
    points = original
    if has_moved_row(settings, points):
        points = move_row(points, settings.moved_row, [settings.moved_x, settings.moved_y])
    if settings.model == "several":
        points = shear(points, settings.shear, in_sd=not settings.is_simulated)
    outlier_count = get_outlier_count(settings.n, settings.share) if settings.is_simulated else None
    return RobustDataset(points, original, outlier_count)


def generate_dataset_code(sample: RobustDataset, settings: RobustLabSettings) -> list[str]:
    """Lines that define ``points``."""
    lines, points = list[str](), Code("points")
    if settings.is_simulated:
        options = _get_simulation_options(settings)
        lines.append(format_call("points = statscope.contaminated_sample", **options))
    elif settings.model == "one":
        lines.append(f"points = X[{format_literal([_get_single_column(settings)])}]")
    else:
        lines.append(
            "points = pd.concat([X, y], axis=1)" if settings.uses_response else "points = X"
        )
    if has_moved_row(settings, sample.points):
        shifts = [settings.moved_x, settings.moved_y]
        lines.append(format_call("points = statscope.move_row", points, settings.moved_row, shifts))
    if settings.model == "several" and settings.shear:
        in_sd = not settings.is_simulated
        lines.append(format_call("points = statscope.shear", points, settings.shear, in_sd=in_sd))
    return lines


def has_moved_row(settings: RobustLabSettings, points: pd.DataFrame) -> bool:
    return settings.uses_response and settings.moved_row > 0 and points.shape[1] == 2


def _get_single_column(settings: RobustLabSettings) -> Any:
    """The column of the view One variable: the response, if that is among the variables."""
    if settings.X.columns.empty:
        raise InputError("Every column is left out. Choose one to use.")
    return settings.response if settings.response in settings.X else settings.X.columns[0]


def _select_columns(settings: RobustLabSettings) -> pd.DataFrame:
    table = settings.X[[_get_single_column(settings)]] if settings.model == "one" else settings.X
    if settings.uses_response:
        as_matrix(settings.y)  # a categorical response must not become indicators
        table = pd.concat([table, settings.y], axis=1)
    if settings.model != "one" and table.shape[1] < 2:
        raise InputError("This view needs two columns or more. Choose the view One variable.")
    checked = as_design(table) if settings.uses_response else as_matrix(table)
    return pd.DataFrame(checked.values, checked.rows, checked.columns)


def _get_simulation_options(settings: RobustLabSettings) -> dict[str, Any]:
    by_model: dict[str, dict[str, Any]] = {
        "one": {"angle": 0 if abs(settings.angle) <= 90 else 180},
        "several": {"angle": settings.angle, "dimension": settings.dimension},
        "regression": {"angle": settings.angle, "regression": True},
    }
    cluster = {"share": settings.share, "distance": settings.distance, "spread": settings.spread}
    return {"n": settings.n} | cluster | by_model[settings.model] | {"rng": settings.seed}
