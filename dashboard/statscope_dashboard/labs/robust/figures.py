"""Figures of robust fits, and of their influence and efficiency."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from statscope import RobustFit, RobustNormal, RobustRegression
from statscope.robust import (
    compute_mean_efficiency,
    compute_mean_influence,
    compute_scale_efficiency,
    compute_variance_influence,
)
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure, Limits, make_row_ticks
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY
from statscope_dashboard.labs._shared.downsampling import select_evenly

MAX_POINTS = 3000
MAX_SHOWN_GAMMA = 1.5
COLOURS = {
    "enlarged": BLUE,
    "pseudo-spherical": SKY,
    "density-power": GREEN,
    "holder": PINK,
}
DASHES = {"pseudo-spherical": "dashed", "holder": "dotted", "density-power": "dash-dot"}
ABBREVIATIONS = {"pseudo-spherical": " (PS)", "density-power": " (DP)"}
SCORE_NAMES = {
    "enlarged": "Enlarged model",
    "pseudo-spherical": "Pseudo-spherical",
    "density-power": "Density-power",
    "holder": "Hölder",
}


def build_curves_figure(
    points: pd.DataFrame,
    plain: RobustNormal,
    fits: Mapping[str, RobustNormal],
    xlim: Limits | None = None,
) -> Figure:
    """Plot one variable's histogram with the density fitted by each score.

    Parameters
    ----------
    points : DataFrame of shape (n_rows, 1)
        The data.
    plain : RobustNormal
        The maximum likelihood fit (``gamma=0``).
    fits : mapping of str to RobustNormal
        The fit of each of the four scores, by score name.
    xlim : tuple of float, optional
        Fixed axis limits, which make the figure draggable.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> points = statscope.contaminated_sample(100, 1, rng=1)
    >>> scores = "enlarged", "pseudo-spherical", "density-power", "holder"
    >>> fits = {score: statscope.robust_normal(points, score=score) for score in scores}
    >>> overlay = plot_curves(points, statscope.robust_normal(points, gamma=0), fits)
    """
    x, enlarged = points.iloc[:, 0].to_numpy(), fits["enlarged"]
    centre, sd = enlarged.mean[0], enlarged.sd[0]
    low, high = xlim or (max(x.min(), centre - 25 * sd) - sd, min(x.max(), centre + 25 * sd) + sd)
    counts, edges = np.histogram(x, 70, (low, high))
    heights, grid = counts / (len(x) * np.diff(edges)), np.linspace(low, high, 401)
    scaled = (1 - enlarged.contamination) * enlarged.density(grid)
    scores = [
        marks.line(
            grid,
            fits[score].density(grid),
            SCORE_NAMES[score] + ABBREVIATIONS.get(score, ""),
            color=COLOURS[score],
            dash=dash,
        )
        for score, dash in DASHES.items()
    ]
    top = 1.05 * max(heights.max(), *(line.columns["y"].max() for line in scores))
    title = "Fitted sd: " + ", ".join(
        f"{SCORE_NAMES[score]} {fits[score].sd[0]:.3g}"
        for score in ("density-power", "pseudo-spherical")
    )
    clipped_count = len(x) - counts.sum()
    return Figure(
        [
            marks.boxes(
                edges[:-1], 0, edges[1:], heights, color=GREY, alpha=0.35,
                hover=[f"{count:,} rows" for count in counts],
            ),
            marks.line(grid, plain.density(grid), "Likelihood", color=RED, dash="long"),
            *scores,
            marks.line(grid, scaled, "Enlarged, c·p", color=BLUE, width=3.5),
            *_build_row_marks(enlarged, x, np.full(len(x), -0.03 * top), labelled=False),
        ],
        title=title + (f" ({clipped_count:,} beyond the axis)" if clipped_count else ""),
        hint="Drag the cluster" if xlim else "",
        xlabel=str(points.columns[0]),
        ylabel="density",
        xlim=(low, high),
        ylim=(-0.06 * top, top),
        draggable=xlim is not None,
    )  # fmt: skip


@lru_cache(maxsize=32)
def build_influence_figure(gamma: float) -> Figure:
    """Plot the influence functions of the mean and the variance.

    Parameters
    ----------
    gamma : float
        The robustness parameter γ.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> overlay = plot_influence(0.5)
    """
    x = np.linspace(-8, 8, 161)
    return Figure(
        [
            marks.line(x, compute_mean_influence(x, 0), "plain mean", color=RED, dash="long"),
            marks.line(x, compute_mean_influence(x, gamma), "mean", color=BLUE, width=3),
            marks.line(x, compute_variance_influence(x, gamma), "σ², PS", color=SKY, dash="dashed"),
            marks.line(
                x, compute_variance_influence(x, gamma, 1), "σ², DP", color=GREEN, dash="dash-dot"
            ),
        ],
        title=f"Influence of one point at γ = {gamma:.2g}",
        xlabel="its position, in standard deviations",
        ylabel="influence",
        xlim=(-8, 8),
        ylim=(-4, 6),
    )


@lru_cache(maxsize=32)
def build_efficiency_figure(gamma: float) -> Figure:
    """Plot the efficiency on clean data against γ, with a marker at ``gamma``.

    Parameters
    ----------
    gamma : float
        The robustness parameter γ.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> overlay = plot_efficiency(0.5)
    """
    g, current_efficiency = (
        np.linspace(0, MAX_SHOWN_GAMMA, 76),
        100 * float(compute_mean_efficiency(gamma)),
    )
    return Figure(
        [
            marks.line(g, 100 * compute_mean_efficiency(g), "mean", color=BLUE, width=3),
            marks.line(g, 100 * compute_scale_efficiency(g), "σ, PS", color=SKY, dash="dashed"),
            marks.line(
                g, 100 * compute_scale_efficiency(g, 1), "σ, DP", color=GREEN, dash="dash-dot"
            ),
            marks.points(gamma, current_efficiency, color=BLUE, size=11),
        ],
        title=f"The price: the mean is {current_efficiency:.0f}% efficient",
        xlabel="γ",
        ylabel="efficiency (%)",
        ylim=(0, 105),
    )


def build_ellipses_figure(
    points: pd.DataFrame, fit: RobustNormal, plain: RobustNormal, reach: float | None = None
) -> Figure:
    """Plot the first two variables with the 97.5% ellipse of each fit.

    Parameters
    ----------
    points : DataFrame of shape (n_rows, n_variables)
        The data.
    fit, plain : RobustNormal
        The robust fit, and the maximum likelihood fit (``gamma=0``).
    reach : float, optional
        Fixes both axes to ±reach, which makes the figure draggable.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> points = statscope.contaminated_sample(100, 2, rng=1)
    >>> fit, plain = (statscope.robust_normal(points, gamma=gamma) for gamma in (0.5, 0))
    >>> overlay = plot_ellipses(points, fit, plain)
    """
    limits = None if reach is None else (-reach, reach)
    (plain_x, plain_y), (x, y) = plain.ellipse(), fit.ellipse()
    return Figure(
        [
            marks.line(plain_x, plain_y, "Likelihood", color=RED, dash="long"),
            marks.line(x, y, SCORE_NAMES[fit.score], color=COLOURS[fit.score], width=3),
            *_build_row_marks(fit, *points.to_numpy().T[:2]),
        ],
        hint="Drag the cluster" if reach else "",
        title="Ellipses hold 97.5% of each fit"
        + (f", in two of {points.shape[1]} variables" if points.shape[1] > 2 else ""),
        xlabel=str(points.columns[0]),
        ylabel=str(points.columns[1]),
        xlim=limits,
        ylim=limits,
        equal_scales=reach is not None,
        draggable=reach is not None,
    )


def build_distances_figure(fit: RobustNormal, plain: RobustNormal) -> Figure:
    """Plot robust against classical distances. Masked outliers are at the top left.

    Parameters
    ----------
    fit, plain : RobustNormal
        The robust fit, and the maximum likelihood fit (``gamma=0``).

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> points = statscope.contaminated_sample(100, 2, rng=1)
    >>> fit, plain = (statscope.robust_normal(points, gamma=gamma) for gamma in (0.5, 0))
    >>> overlay = plot_distances(fit, plain)
    """
    return Figure(
        [
            marks.segments(0, fit.cutoff, plain.distances.max(), fit.cutoff, dash="dashed"),
            *_build_row_marks(fit, plain.distances, fit.distances, labelled=False, size=6),
        ],
        title="Rows above the line are flagged",
        xlabel="distance from the likelihood's fit",
        ylabel="robust distance",
    )


def build_invariance_figure(fit: RobustNormal, unsheared: RobustNormal) -> Figure:
    """Plot the robust distances after a shear against those before it.

    Parameters
    ----------
    fit, unsheared : RobustNormal
        The fits to the sheared and to the original data.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> points = statscope.contaminated_sample(100, 2, rng=1)
    >>> fit = statscope.robust_normal(statscope.shear(points, 1.0))
    >>> overlay = plot_invariance(fit, statscope.robust_normal(points))
    """
    end = unsheared.distances.max()
    return Figure(
        [
            marks.segments(0, 0, end, end),
            *_build_row_marks(fit, unsheared.distances, fit.distances, labelled=False, size=6),
        ],
        title="Does the shear change any distance?",
        xlabel="robust distance before the shear",
        ylabel="after it",
    )


def build_lines_figure(
    points: pd.DataFrame,
    fit: RobustRegression,
    plain: RobustRegression,
    limits: tuple[Limits, Limits],
    true_slope: float | None = None,
) -> Figure:
    """Plot the least squares and robust lines, with the points shaded by weight.

    Parameters
    ----------
    points : DataFrame of shape (n_rows, 2)
        The predictor and the response.
    fit, plain : RobustRegression
        The robust fit, and the maximum likelihood fit (``gamma=0``).
    limits : tuple of two (low, high) pairs
        The limits of the x and y axes.
    true_slope : float, optional
        Adds the true line, through the origin.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> points = statscope.contaminated_sample(regression=True, rng=1)
    >>> fit = statscope.robust_regression(points["x"], points["y"])
    >>> plain = statscope.robust_regression(points["x"], points["y"], gamma=0)
    >>> overlay = plot_lines(points, fit, plain, ((-12, 12), (-12, 12)))
    """
    ends, name = np.array(limits[0]), SCORE_NAMES[fit.score]
    truth = [] if true_slope is None else [true_slope]
    return Figure(
        [
            *(marks.line(ends, b * ends, "Truth", color=GREY, dash="dotted") for b in truth),
            marks.line(ends, plain.predict(ends), "Least squares", color=RED, width=3, dash="long"),
            marks.line(ends, fit.predict(ends), name, color=COLOURS[fit.score], width=3),
            *_build_row_marks(fit, *points.to_numpy().T),
        ],
        hint=f"Drag any point{', or the cluster' * len(truth)}",
        title="Paler points weigh less",
        xlabel=str(points.columns[0]),
        ylabel=str(points.columns[1]),
        xlim=limits[0],
        ylim=limits[1],
        draggable=True,
    )


def build_fitted_values_figure(
    points: pd.DataFrame, fit: RobustRegression, plain: RobustRegression
) -> Figure:
    """Plot the response against the robust prediction, for any number of predictors.

    Parameters
    ----------
    points : DataFrame of shape (n_rows, n_predictors + 1)
        The predictors, followed by the response.
    fit, plain : RobustRegression
        The robust fit, and the maximum likelihood fit (``gamma=0``).

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> points = statscope.contaminated_sample(regression=True, rng=1)
    >>> fit = statscope.robust_regression(points["x"], points["y"])
    >>> plain = statscope.robust_regression(points["x"], points["y"], gamma=0)
    >>> overlay = plot_fitted_values(points, fit, plain)
    """
    y = points.iloc[:, -1].to_numpy()
    x, shown_rows = y - fit.residuals, _select_shown_rows(fit)
    ends = np.array([x.min(), x.max()])
    return Figure(
        [
            marks.line(ends, ends, SCORE_NAMES[fit.score], color=COLOURS[fit.score], width=3),
            marks.points(
                x[shown_rows], (y - plain.residuals)[shown_rows], "Least squares predicts",
                color=RED, marker="x",
            ),
            *_build_row_marks(fit, x, y),
        ],
        title="The response against the robust prediction.  Paler points weigh less",
        xlabel="robust prediction",
        ylabel=str(points.columns[-1]),
    )  # fmt: skip


def build_weights_figure(fit: RobustRegression) -> Figure:
    """Plot each row's weight against its standardised residual.

    Parameters
    ----------
    fit : RobustRegression
        From `statscope.robust_regression`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> points = statscope.contaminated_sample(regression=True, rng=1)
    >>> fit = statscope.robust_regression(points["x"], points["y"])
    >>> overlay = plot_weights(fit)
    """
    return Figure(
        _build_row_marks(fit, fit.residuals / fit.scale, fit.weights, labelled=False, size=6),
        title="The larger the residual, the less the weight",
        xlabel="residual, in standard deviations",
        ylabel="weight",
        ylim=(-0.06, 1.06),
    )


def build_contamination_figure(fit: RobustFit, true_share: float | None = None) -> Figure:
    """Plot the estimated contamination beside the share of flagged rows.

    Parameters
    ----------
    fit : RobustFit
        From `statscope.robust_normal` or `statscope.robust_regression`.
    true_share : float, optional
        The true contamination, if known.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> points = statscope.contaminated_sample(regression=True, rng=1)
    >>> fit = statscope.robust_regression(points["x"], points["y"])
    >>> overlay = plot_contamination(fit, 0.2)
    """
    bars = [] if true_share is None else [("truth", true_share, GREY)]
    bars += [("estimate, 1 − c", fit.contamination, BLUE), ("flagged", fit.outliers.mean(), ORANGE)]
    names, shares, colours = zip(*bars, strict=True)
    (rows, ticks), percent = make_row_ticks(names), 100 * np.array(shares)
    texts = [f"{value:.1f}%" for value in percent]
    return Figure(
        [
            marks.bars(rows, percent, color=colours, hover=texts),
            marks.labels(percent + 1, rows, texts, font_size=13, align="left"),
        ],
        title="How much contamination?",
        xlabel="share of rows (%)",
        ylabel="measure",
        xlim=(0, max(60, percent.max() + 12)),
        ylim=(rows[-1] - 0.6, 0.6),
        yticks=ticks,
    )


def _build_row_marks(
    fit: RobustFit, x: np.ndarray, y: np.ndarray, *, labelled: bool = True, size: int = 9
) -> list[marks.Mark]:
    """Build marks for the rows, with opacity by weight, and outliers as orange diamonds."""
    shown_rows = _select_shown_rows(fit)

    def build_points(rows: np.ndarray, label: str, **style: Any) -> marks.Mark:
        hover = [
            f"row {name}: weight {weight:.2f}, distance {distance:.1f}"
            for name, weight, distance in zip(
                fit.rows[rows], fit.weights[rows], fit.distances[rows], strict=True
            )
        ]
        return marks.points(x[rows], y[rows], label * labelled, hover=hover, **style)

    kept, flagged = shown_rows[~fit.outliers[shown_rows]], shown_rows[fit.outliers[shown_rows]]
    return [
        build_points(kept, "", color=GREY, size=size - 1, alpha=0.25 + 0.7 * fit.weights[kept]),
        build_points(flagged, "Flagged", color=ORANGE, size=size + 2, marker="diamond", alpha=0.7),
    ]


def _select_shown_rows(fit: RobustFit) -> np.ndarray:
    """Select all rows, or for a large table an even sample plus the most distant rows."""
    n, half = len(fit.rows), MAX_POINTS // 2
    if n <= MAX_POINTS:
        return np.arange(n)
    return np.union1d(select_evenly(n, half), np.argpartition(fit.distances, -half)[-half:])


plot_curves = make_plot_function(build_curves_figure)
plot_influence = make_plot_function(build_influence_figure)
plot_efficiency = make_plot_function(build_efficiency_figure)
plot_ellipses = make_plot_function(build_ellipses_figure)
plot_distances = make_plot_function(build_distances_figure)
plot_invariance = make_plot_function(build_invariance_figure)
plot_lines = make_plot_function(build_lines_figure)
plot_fitted_values = make_plot_function(build_fitted_values_figure)
plot_weights = make_plot_function(build_weights_figure)
plot_contamination = make_plot_function(build_contamination_figure)
