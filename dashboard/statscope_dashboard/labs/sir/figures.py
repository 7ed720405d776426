"""Figures of slices, eigenvalues and directions."""

import numpy as np
import pandas as pd

from statscope import MaZhuResult, SirResult
from statscope.checks import FloatArray, IntArray
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure, make_row_ticks
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import (
    BLUE,
    GREEN,
    GREY,
    MARKERS,
    ORANGE,
    PALETTE,
    PINK,
    RED,
)
from statscope_dashboard.frame.plotting.ticks import truncate_label
from statscope_dashboard.labs._shared.formatting import format_p_value, format_short_p_value

MAX_POINTS = 2000
MAX_BARS = 12
MAX_CLASS_TICKS = 30
SLICE_COLOURS = np.array(PALETTE[:6])
METHOD_STYLES = {
    "sir": ("SIR", BLUE, "solid"),
    "save": ("SAVE", PINK, "dashed"),
    "directional": ("directional", GREEN, "dotted"),
}


def build_response_figure(result: SirResult, direction: int = 1) -> Figure:
    """Plot the response against one direction's scores, with the slices and their means.

    Parameters
    ----------
    result : SirResult
        From `statscope.sir`.
    direction : int, default 1
        The direction's number, from 1.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.simulate_index(rng=1)
    >>> overlay = plot_response(statscope.sir(X, y))
    """
    response, rows = result.response, _sample_displayed_rows(result)
    x, y = result.leading_scores[rows, direction - 1], response.values[rows]
    classes = response.classes
    if classes is not None:
        y = y + np.random.default_rng(0).uniform(-0.3, 0.3, len(y))
    table = _get_slice_table(result)
    means = table[f"direction_{direction}"]
    if classes is None:
        levels, cuts = table["mean"], (table["highest"] + table["lowest"].shift(-1))[:-1] / 2
    else:
        levels = np.arange(len(table))
        cuts = levels[1:] - 0.5
    has_class_ticks = classes is not None and len(classes) <= MAX_CLASS_TICKS
    names = [] if classes is None else map(truncate_label, classes)
    groups = "classes" if classes is not None else "slices"
    return Figure(
        [
            marks.segments(x.min(), cuts, x.max(), cuts, alpha=0.45),
            _build_scatter_mark(result, x, y, size=6 if direction == 1 else 4),
            *_build_mean_marks(table, means, levels, size=17 if direction == 1 else 11),
        ],
        title=f"{response.name} against direction {direction}"
        + (f", in {len(table)} {groups}; ◆ their means" if len(table) and direction == 1 else ""),
        xlabel=f"score on direction {direction}",
        ylabel=str(response.name),
        yticks=dict(enumerate(names)) if has_class_ticks else None,
    )


def build_plane_figure(result: SirResult) -> Figure:
    """Plot the rows, labelled by slice, and the slice means on the first two directions.

    Parameters
    ----------
    result : SirResult
        From `statscope.sir`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.simulate_index(rng=1)
    >>> overlay = plot_plane(statscope.sir(X, y))
    """
    rows, table = _sample_displayed_rows(result), _get_slice_table(result)
    (x, y) = result.leading_scores[rows, :2].T
    first = table["direction_1"]
    second = table["direction_2"]
    if result.slices is None:
        figure_marks, caption = [_build_scatter_mark(result, x, y, size=4)], ""
    else:
        groups = result.slices.of_row[rows]
        figure_marks = [
            _build_scatter_mark(result, x, y, size=8, alpha=0),  # invisible, for its tooltips
            marks.labels(
                x, y, (groups + 1).astype(str), color=_get_slice_colours(groups), font_size=10
            ),
            *_build_mean_marks(table, first, second, size=13),
        ]
        caption = ": each row's slice (1 is lowest), and the means ◆"
    if "class" in table:
        names = [
            f"  {k}: {truncate_label(name)}" for k, name in enumerate(table["class"][:MAX_BARS], 1)
        ]
        positions = first[:MAX_BARS], second[:MAX_BARS]
        figure_marks.append(
            marks.labels(*positions, names, font_size=13, align="left", baseline="bottom")
        )
        caption = ": each row's class, and the means ◆"
    return Figure(
        figure_marks,
        title=f"The first two directions{caption}",
        xlabel="score on direction 1",
        ylabel="score on direction 2",
    )


def build_eigenvalues_figure(result: SirResult) -> Figure:
    """Plot the eigenvalues, each with the p-value that it and all later ones are zero.

    Parameters
    ----------
    result : SirResult
        From `statscope.sir`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.simulate_index(rng=1)
    >>> overlay = plot_eigenvalues(statscope.sir(X, y))
    """
    values = result.eigenvalues[:MAX_BARS]
    positions, p_values = np.arange(1, len(values) + 1), result.spectrum.p_values[: len(values)]
    dimension = result.dimension
    tests = [f", {format_p_value(p)}" for p in p_values] + [""] * (len(values) - len(p_values))
    labelled_p_values = p_values[: (dimension or 0) + 1]
    top = np.abs(values).max()
    return Figure(
        [
            marks.boxes(
                positions - 0.38,
                0,
                positions + 0.38,
                values,
                alpha=np.where(
                    positions <= (result.n_directions if dimension is None else dimension), 0.8, 0
                ),
                width=1,
                hover=[f"{value:.4g}{test}" for value, test in zip(values, tests, strict=True)],
            ),
            marks.labels(
                positions[: len(labelled_p_values)],
                np.maximum(values[: len(labelled_p_values)], 0) + top / 50,
                list(map(format_short_p_value, labelled_p_values)),
                baseline="bottom",
            ),
        ],
        title="Eigenvalues (no test of dimension)"
        if dimension is None
        else "Eigenvalues, with the test's p",
        xlabel="direction",
        ylabel="eigenvalue",
        ylim=(1.05 * min(values.min(), 0), 1.2 * top),
        xticks={k: str(k) for k in positions.tolist()},
    )


def build_loadings_figure(result: SirResult, truth: FloatArray | None = None) -> Figure:
    """Plot the weight of each standardised variable.

    Parameters
    ----------
    result : SirResult
        From `statscope.sir`.
    truth : ndarray of shape (p, d), optional
        The true directions, to draw beside the estimates.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.simulate_index(rng=1)
    >>> overlay = plot_loadings(statscope.sir(X, y), truth)
    """
    weights = result.loadings[:, : min(result.n_directions, 2) if truth is None else truth.shape[1]]
    indices = _select_largest_rows(weights)
    names, count = result.variables[indices], weights.shape[1]
    (rows, ticks), height = make_row_ticks(map(truncate_label, names)), 0.8 / count
    target = None if truth is None else result.nearest_loadings(truth)
    bars, truths = [], []
    for k in range(count):
        top = rows + 0.4 - k * height
        bars.append(
            marks.boxes(
                0,
                top - height,
                weights[indices, k],
                top,
                f"direction {k + 1}",
                color=(BLUE, ORANGE)[k],
                alpha=(0.8, 0.15)[k],
                width=k,
                hover=[f"{n}: {w:.3g}" for n, w in zip(names, weights[indices, k], strict=True)],
            )
        )
        if target is not None:
            label = "" if k else "truth"
            truths.append(
                marks.points(target[indices, k], top - height / 2, label, color=RED, size=8)
            )
    return Figure(
        [*bars, *truths],
        title="Loadings" + (f": the {len(indices)} largest" if len(indices) < len(weights) else ""),
        xlabel="score per sd of the variable",
        ylabel="variable",
        yticks=ticks,
    )


def build_intervals_figure(result: MaZhuResult) -> Figure:
    """Plot the Ma-Zhu coefficients of the standardised variables, with 95% intervals.

    Parameters
    ----------
    result : MaZhuResult
        From `statscope.ma_zhu`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.simulate_index(rng=1)
    >>> overlay = plot_intervals(statscope.ma_zhu(X, y))
    """
    coef, low, high = result.standardised_intervals
    indices, count = _select_largest_rows(coef), coef.shape[1]
    names = result.variables[indices]
    rows, ticks = make_row_ticks(map(truncate_label, names))
    figure_marks = [marks.segments(0, 0.5, 0, rows[-1] - 0.5, dash="dotted")]
    for k in range(count):
        y, colour = rows + 0.3 * ((count - 1) / 2 - k), (BLUE, ORANGE)[k]
        ends = zip(names, low[indices, k], high[indices, k], strict=True)
        figure_marks += [
            marks.segments(low[indices, k], y, high[indices, k], y, color=colour, width=2),
            marks.points(
                coef[indices, k],
                y,
                f"direction {k + 1}",
                color=colour,
                marker=MARKERS[k],
                size=7,
                hover=[f"{name}: {a:.3g} to {b:.3g}" for name, a, b in ends],
            ),
        ]
    return Figure(
        figure_marks,
        title="Ma-Zhu fit, with 95% intervals",
        xlabel="standardised coefficient",
        ylabel="variable",
        yticks=ticks,
    )


def build_errors_figure(table: pd.DataFrame, n_slices: int) -> Figure:
    """Plot each method's distance from the true directions against the slice count.

    Parameters
    ----------
    table : DataFrame
        From `statscope.slice_count_errors`.
    n_slices : int
        The count to mark.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.simulate_index(rng=1)
    >>> overlay = plot_errors(statscope.slice_count_errors(X, y, truth, [5, 10]), 5)
    """
    return Figure(
        [
            marks.segments(n_slices, 0, n_slices, 1, dash="dashed"),
            *(
                marks.line(table.index, table[method], name, color=colour, dash=dash)
                for method, (name, colour, dash) in METHOD_STYLES.items()
            ),
        ],
        title="Error against slice count, in this sample",
        xlabel="slices",
        ylabel="distance from the truth",
        ylim=(0, 1.03),
    )


def _get_slice_table(result: SirResult) -> pd.DataFrame:
    if result.slices is not None:
        return result.slice_table
    columns = ["size", "lowest", "highest", "mean", "direction_1", "direction_2"]
    return pd.DataFrame(columns=columns, dtype=float)


def _sample_displayed_rows(result: SirResult) -> IntArray:
    n = len(result.rows)
    if n <= MAX_POINTS:
        return np.arange(n)
    return np.random.default_rng(0).choice(n, MAX_POINTS, replace=False)


def _build_scatter_mark(
    result: SirResult, x: FloatArray, y: FloatArray, size: int, alpha: float = 0.5
) -> marks.Mark:
    rows = _sample_displayed_rows(result)
    groups = np.zeros(len(rows), int) if result.slices is None else result.slices.of_row[rows]
    return marks.points(
        x,
        y,
        color=_get_slice_colours(groups),
        size=size,
        alpha=alpha,
        hover=[f"row {label}" for label in result.rows[rows].tolist()],
    )


def _get_slice_colours(slices: IntArray) -> np.ndarray:
    return SLICE_COLOURS.take(slices, mode="wrap")


def _build_mean_marks(
    table: pd.DataFrame, x: pd.Series, y: pd.Series, size: int
) -> list[marks.Mark]:
    if "class" in table:  # classes are unordered, so no line joins them
        names, path = table["class"].tolist(), []
    else:
        path = [marks.line(x, y, color=GREY, width=1.5, hover=False)]
        names = [f"{a:.4g} to {b:.4g}" for a, b in table[["lowest", "highest"]].to_numpy()]
    return [
        *path,
        marks.points(x, y, color=GREY, size=size + 4, marker="diamond", hover=False),
        marks.points(
            x,
            y,
            color=_get_slice_colours(np.arange(len(table))),
            size=size,
            marker="diamond",
            hover=[f"{name}: {n:,} rows" for name, n in zip(names, table["size"], strict=True)],
        ),
    ]


def _select_largest_rows(weights: FloatArray) -> IntArray:
    return np.sort(np.argsort(-np.abs(weights).max(axis=1))[:MAX_BARS])


plot_response = make_plot_function(build_response_figure)
plot_plane = make_plot_function(build_plane_figure)
plot_eigenvalues = make_plot_function(build_eigenvalues_figure)
plot_loadings = make_plot_function(build_loadings_figure)
plot_intervals = make_plot_function(build_intervals_figure)
plot_errors = make_plot_function(build_errors_figure)
