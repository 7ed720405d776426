"""Figures of sparse paths, and of the variables that they select."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd

from statscope import SparseCV, SparsePath
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import (
    BLUE,
    DASHES,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
)
from statscope_dashboard.frame.plotting.ticks import truncate_label

METHOD_COLOURS = {
    "IILasso": BLUE,
    "Lasso": ORANGE,
    "Elastic net": SKY,
    "SCAD": GREEN,
    "MCP": PINK,
    "Exclusive Group": RED,
    "Uncorrelated": GREY,
}
PANEL_STRIDE = 1.14  # the distance between the left edges of two panels of width 1
MAX_CURVES = 80
MAX_LABELS = 6
MAX_ROWS = 14
MAX_SIGNED_VARIABLES = 60  # variables; beyond that a cell is too small for a minus sign
MIN_SIGNED_CORRELATION = 0.1  # the sign of a weaker correlation would only be clutter
MIN_DARK_CORRELATION = 0.6  # a cell this dark needs a white sign
MAX_LABEL_LENGTH = 14


def get_method_colour(method: str) -> str:
    return METHOD_COLOURS.get(method, GREY)


def build_paths_figure(
    fits: Sequence[SparsePath], points: Sequence[int], truth: pd.Series | None = None
) -> Figure:
    """Plot coefficient paths side by side, omitting the fits that did not converge.

    Parameters
    ----------
    fits : sequence of SparsePath
        A panel for each.
    points : sequence of int
        For each path, the index of the λ to mark.
    truth : Series, optional
        The true coefficients, to flag false selections.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> path = statscope.iilasso_path(X, y)
    >>> overlay = plot_paths([path], [40], truth)
    """
    extremes = np.concatenate([[0], *(p.effects.to_numpy()[p.converged].ravel() for p in fits)])
    low, high = extremes.min(), extremes.max()
    span = high - low or 1.0
    bottom, top = low - 0.05 * span, high + 0.15 * span
    figure_marks: list[marks.Mark] = []
    ticks = {}
    for panel, (path, point) in enumerate(zip(fits, points, strict=True)):
        depth = np.log10(path.lambdas[0] / path.lambdas)
        x = panel * PANEL_STRIDE + depth / (depth[-1] or 1)
        for decade in range(int(depth[-1] + 1e-9) + 1):
            ticks[panel * PANEL_STRIDE + decade / (depth[-1] or 1)] = f"{10.0**-decade:g}"
        figure_marks += _build_panel_marks(path, point, x, (bottom, top), truth)
    return Figure(
        figure_marks,
        title="Coefficient paths" + "; × is false" * (truth is not None),
        hint="Click to move the marker",
        xlabel="λ, as a share of the λ at which the first variable enters",
        ylabel="effect: coefficient × standard deviation",
        xlim=(-0.04, len(fits) * PANEL_STRIDE - 0.06),
        ylim=(bottom, top),
        xticks=ticks,
    )


def _build_panel_marks(
    path: SparsePath,
    point: int,
    x: np.ndarray,
    y_limits: tuple[float, float],
    truth: pd.Series | None,
) -> list[marks.Mark]:
    effects, names = path.effects.to_numpy(), path.effects.columns
    colour, current = get_method_colour(path.penalty.name), effects[point]
    selected = np.argsort(-np.abs(current), kind="stable")[
        : path.size[point] * path.converged[point]
    ]
    others = np.argsort(-np.abs(effects).max(axis=0, initial=0) * (current == 0))[:MAX_CURVES]
    is_false_positive = (
        np.zeros(len(names), bool) if truth is None else truth[names].to_numpy() == 0
    )

    def build_curves(indices: np.ndarray, **style: object) -> marks.Mark:
        # Runs of zeros are omitted, except for their end points.
        is_nonzero = np.pad(effects[:, indices].T != 0, ((0, 0), (1, 2)))
        kept = is_nonzero[:, :-2] | is_nonzero[:, 1:-1] | is_nonzero[:, 2:]
        kept &= np.append(path.converged, False)
        y = np.where(kept, np.pad(effects[:, indices].T, ((0, 0), (0, 1))), np.nan).ravel()
        needed = kept.ravel() | np.roll(kept.ravel(), 1)
        x_values = np.tile(np.append(x, np.nan), len(indices))
        return marks.line(x_values[needed], y[needed], hover=False, **style)  # type: ignore[arg-type]

    def build_points(indices: np.ndarray, marker: str, color: str, size: int) -> marks.Mark:
        hover = [f"{names[j]}: {current[j]:.3g}" for j in indices]
        x_position = np.full(len(indices), x[point])
        return marks.points(
            x_position, current[indices], color=color, marker=marker, size=size, hover=hover
        )

    status = f"{path.size[point]} selected" if path.converged[point] else "not converged"
    labelled = _select_separated_labels(selected, current, 0.035 * (y_limits[1] - y_limits[0]))
    return [
        marks.segments(
            [x[0], x[point]], [0, y_limits[0]], [x[-1], x[point]], [0, 0.94 * y_limits[1]]
        ),
        build_curves(others[current[others] == 0], color=GREY, width=1, alpha=0.45),
        build_curves(selected[:MAX_CURVES], color=colour, width=1.6),
        build_points(selected[~is_false_positive[selected]], "circle", colour, 8),
        build_points(selected[is_false_positive[selected]], "x", RED, 13),
        marks.labels(
            np.full(len(labelled), x[point] - 0.025),
            current[labelled],
            [truncate_label(name, MAX_LABEL_LENGTH) for name in names[labelled]],
            align="right",
            baseline="bottom",
        ),
        marks.labels(
            [x[0]],
            [y_limits[1]],
            [f"{path.penalty.name}\n{status}"],
            font_size=13,
            align="left",
            baseline="top",
        ),
    ]


def _select_separated_labels(
    order: np.ndarray, heights: np.ndarray, min_distance: float
) -> list[int]:
    """The first `MAX_LABELS` indices in ``order``, less those whose labels would overlap."""
    labelled: list[int] = []
    for j in order[:MAX_LABELS]:
        if all(abs(heights[j] - heights[k]) > min_distance for k in labelled):
            labelled.append(j)
    return labelled


def build_correlations_figure(path: SparsePath, point: int) -> Figure:
    """Plot a heat map of the correlations among the selected variables, in column order.

    Parameters
    ----------
    path : SparsePath
        The fitted path.
    point : int
        An index into its ``lambdas``.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> path = statscope.iilasso_path(X, y)
    >>> overlay = plot_correlations(path, 40)
    """
    table = path.correlations(point)
    count = max(len(table), 1)
    values = table.to_numpy() if len(table) else np.full((1, 1), np.nan)
    names = (
        [truncate_label(name, MAX_LABEL_LENGTH) for name in table.index]
        if count <= MAX_ROWS
        else []
    )
    flipped = values[::-1]
    row_indices, x_values = np.nonzero(
        flipped < (-MIN_SIGNED_CORRELATION if count <= MAX_SIGNED_VARIABLES else -np.inf)
    )
    sign_colours = np.where(
        flipped[row_indices, x_values] < -MIN_DARK_CORRELATION, "white", "black"
    )
    sign = "; − if negative" if count <= MAX_SIGNED_VARIABLES else ", of either sign"
    edges = -0.5, -0.5, count - 0.5, count - 0.5
    return Figure(
        [
            marks.image(np.abs(flipped), edges, limits=(0, 1), cmap="Blues"),
            marks.segments(
                x_values - 0.25,
                row_indices,
                x_values + 0.25,
                row_indices,
                color=sign_colours,
                hover=False,
            ),
        ],
        title=f"{path.penalty.name}: correlations, up to {path.largest_correlation(point):.2f}",
        xlabel=f"selected variable (darker is stronger{sign})",
        ylabel=f"{len(table)} selected",
        xlim=(-0.5, count - 0.5),
        ylim=(-0.5, count - 0.5),
        xticks={},
        yticks=dict(enumerate(names[::-1])),
    )


def build_validation_figure(results: Sequence[SparseCV], points: Sequence[int]) -> Figure:
    """Plot the cross-validated error ± one standard error of each result's best penalty.

    Parameters
    ----------
    results : sequence of SparseCV
        A curve for each.
    points : sequence of int
        For each result, the index of the λ to mark.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> cv = statscope.iilasso_cv(X, y, folds=3, rng=1)
    >>> overlay = plot_validation_curves([cv], [cv.choose().point])
    """
    figure_marks = []
    for result, point, dash in zip(results, points, cycle(DASHES)):
        path = result.choose().path
        indices, name = result.paths.index(path), path.penalty.name
        error, se = result.error[indices], np.nan_to_num(result.se[indices])
        usable = result.usable[indices]
        x, colour = np.log10(path.lambdas[0] / path.lambdas), get_method_colour(name)
        band = np.r_[(error + se)[usable], np.maximum(error - se, error / 4)[usable][::-1]]
        error = np.where(usable, error, np.nan)
        hover = [f"λ = {lam:.3g}: {e:.4g}" for lam, e in zip(path.lambdas, error, strict=True)]
        figure_marks += [
            marks.area(np.r_[x[usable], x[usable][::-1]], band, color=colour),
            marks.line(x, error, name, color=colour, dash=dash, hover=hover),
            marks.points(x[point], error[point], color=colour, size=10, hover=[hover[point]]),
        ]
    return Figure(
        figure_marks,
        title="Cross-validation, ± one standard error",
        xlabel="λ, as a share of the first",
        ylabel="deviance" if path.design.problem.logistic else "squared error",
        logy=True,
        xticks={decade: f"{10.0**-decade:g}" for decade in range(int(x[-1] + 1e-9) + 1)},
    )


def build_effects_figure(path: SparsePath, point: int) -> Figure:
    """Plot the largest effects, each beside the variable's marginal effect.

    Parameters
    ----------
    path : SparsePath
        The fitted path.
    point : int
        An index into its ``lambdas``.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> path = statscope.iilasso_path(X, y)
    >>> overlay = plot_effects(path, 40)
    """
    table = path.selected(point).head(MAX_ROWS)
    y, joint = -np.arange(len(table)), table["effect"]
    marginal = table["effect_alone"].where(np.isfinite(table["effect_alone"]))
    hover = [
        f"{name}: coefficient {row.coef:.3g} per unit, effect {row.effect:.3g}; on its own, slope "
        f"{row.slope_alone:.3g}, effect {row.effect_alone:.3g}. Left out: {row.left_out or 'none'}"
        for name, row in zip(table.index, table.itertuples(), strict=True)
    ]
    colour = get_method_colour(path.penalty.name)
    return Figure(
        [
            marks.segments(joint, y, marginal, y, dash="dotted"),
            marks.boxes(0, y - 0.33, joint, y + 0.33, "in the model", color=colour, hover=hover),
            marks.points(
                marginal, y, "on its own", color=GREY, marker="diamond", size=9, hover=hover
            ),
        ],
        title=f"{path.penalty.name}: together and alone",
        xlabel="coefficient × standard deviation",
        ylabel="variable (coefficient)",
        yticks={
            float(x_position): f"{truncate_label(name, MAX_LABEL_LENGTH)} ({coef:.3g})"
            for x_position, (name, coef) in zip(y, table["coef"].items(), strict=True)
        },
    )


plot_paths = make_plot_function(build_paths_figure)
plot_correlations = make_plot_function(build_correlations_figure)
plot_validation_curves = make_plot_function(build_validation_figure)
plot_effects = make_plot_function(build_effects_figure)
