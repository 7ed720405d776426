"""Figures of a region test, and of each method's bias."""

from functools import lru_cache

import numpy as np

from statscope import AccuracyOrders, RegionResult, RejectionStudy, Sphere
from statscope.bootstrap.regions import (
    BOOTSTRAP_METHODS,
    METHOD_NAMES,
    ExactRegion,
    draw_replicates,
)
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure, make_row_ticks
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREEN, GREY, ORANGE, P_VALUE_COLOURS, RED

BOUNDARY_POSITIONS = np.linspace(0, 4, 81)
DASHES = {
    "bp": "long",
    "au2": "dashed",
    "au3": "solid",
    "dbp": "dash-dot",
    "dau": "dash-dot-dot",
    "mc": "dotted",
    "exact": "dotted",
}
MIN_P_VALUE = 1e-4


def format_method_name(method: str) -> str:
    return method if method == "exact" else method.upper()


def format_p(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else f"{p:.4f}" if p >= MIN_P_VALUE else "< 0.0001"


def build_plane_figure(result: RegionResult, study: RejectionStudy, scale: float = 1.0) -> Figure:
    """Plot the region, the observation with its replicates, and each rejection boundary.

    Parameters
    ----------
    result : RegionResult
        From `region_test`.
    study : RejectionStudy
        From `rejection_study`.
    scale : float, default 1.0
        The variance σ² of the replicates.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import region_test, rejection_study
    >>> overlay = plot_plane(region_test([0, 4], Sphere(3.0)), rejection_study(Sphere(3.0)))
    """
    region, (u, v), projection = study.region, result.y[:2], result.projection
    replicates = draw_replicates(result.y, scale)
    inside = region.contains(replicates)
    is_sphere = isinstance(region, Sphere)
    half_width = region.radius + 3.5 if isinstance(region, Sphere) else 6.2
    return Figure(
        [
            *_build_background(study),
            marks.points(*replicates[~inside, :2].T, color=GREY, size=3, alpha=0.55),
            marks.points(*replicates[inside, :2].T, color=GREEN, size=6, marker="triangle"),
            marks.segments(u, v, projection[0], projection[1], width=2, dash="dotted"),
            marks.points(
                *result.centre[:2],
                color=ORANGE,
                size=13,
                marker="x",
                hover=["double bootstrap's centre"],
            ),
            marks.points(
                *projection[:2], color=GREEN, size=17, marker="diamond", hover=["projection"]
            ),
            marks.points(u, v, color=BLUE, size=17, hover=["y: drag me"]),
            marks.labels(
                [u + half_width / 22], [v + half_width / 15], ["y"], font_size=20, align="left"
            ),
        ],
        hint="Drag y",
        title=f"Signed distance {result.distance:.2f}, curvature "
        + (f"{result.curvature:.3f}" if np.isfinite(result.curvature) else "∞ (a corner)")
        + f".  {inside.sum()} of {len(replicates)} resamples in H (▲)",
        xlabel="u",
        ylabel="v",
        xlim=(-half_width, half_width),
        ylim=(-half_width, half_width) if is_sphere else (-3.2, 4.2),
        equal_scales=True,
        draggable=True,
    )


@lru_cache(maxsize=32)
def _build_background(study: RejectionStudy) -> list[marks.Mark]:
    region = study.region
    if isinstance(region, Sphere):
        positions = np.linspace(-np.pi, np.pi, 181) * region.radius
    else:
        positions = np.r_[-20, -12, np.linspace(-8, 8, 161), 12, 20]
    boundary = region.locate(positions, study.dimension, 0.0)
    return [
        marks.area(boundary[:, 0], boundary[:, 1], "H", color=GREEN),
        marks.line(boundary[:, 0], boundary[:, 1], color=GREEN),
        *(
            _build_method_line(method, *curve[:, :2].T)
            for method, curve in study.compute_boundaries(positions).items()
        ),
    ]


def _build_method_line(method: str, x: np.ndarray, y: np.ndarray) -> marks.Mark:
    return marks.line(
        x,
        y,
        format_method_name(method),
        color=P_VALUE_COLOURS[method],
        width=1.8,
        dash=DASHES[method],
    )


def build_p_values_figure(result: RegionResult, alpha: float = 0.05) -> Figure:
    """Plot every method's p-value against the significance level.

    Parameters
    ----------
    result : RegionResult
        From `region_test`.
    alpha : float, default 0.05
        The significance level.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import region_test
    >>> overlay = plot_p_values(region_test([0, 4], Sphere(3.0)))
    """
    methods, p = list(result.p_values), np.array(list(result.p_values.values()))
    rows, ticks = make_row_ticks(map(format_method_name, methods))
    right = next(end for end in (0.125, 0.25, 0.5, 1.2) if 1.18 * max(p.max(), alpha) <= end)
    label_x = np.where((alpha - right / 6 < p) & (p < alpha), alpha, p)  # clear of the level's line
    return Figure(
        [
            marks.bars(
                rows,
                p,
                color=[P_VALUE_COLOURS[method] for method in methods],
                hover=[METHOD_NAMES[method] for method in methods],
            ),
            marks.segments(alpha, 0.6, alpha, rows[-1] - 0.6, dash="dashed"),
            marks.labels(
                label_x + right / 80, rows, [format_p(x) for x in p], font_size=13, align="left"
            ),
        ],
        title=f"P-values: those left of {alpha:g} reject H",
        xlabel="p-value",
        ylabel="method",
        xlim=(0, right),
        ylim=(rows[-1] - 0.6, 0.6),
        yticks=ticks,
    )


def build_z_curve_figure(result: RegionResult, scale: float = 1.0) -> Figure:
    """Plot the normalised z-value, and its extrapolation from σ² = 1 to −1.

    Parameters
    ----------
    result : RegionResult
        From `region_test`.
    scale : float, default 1.0
        The value of σ² to mark.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import region_test
    >>> overlay = plot_z_curve(region_test([0, 4], Sphere(3.0)))
    """
    extrapolated_scales = np.linspace(-1, 1, 21)
    linear = result.extrapolate(extrapolated_scales, 2)
    quadratic = result.extrapolate(extrapolated_scales, 3)
    scales, psi = result.psi.index.to_numpy(), result.psi.to_numpy()
    # Padded limits keep numerical noise in a flat boundary's curve from being magnified.
    heights = np.r_[psi, linear, quadratic]
    heights = heights[np.isfinite(heights)]
    low, high = (heights.min() - 0.1, heights.max() + 0.1) if len(heights) else (0, 1)
    return Figure(
        [
            marks.line(scales, psi, "ψ", color=GREY, width=5, alpha=0.6),
            _build_method_line("au2", extrapolated_scales, linear),
            _build_method_line("au3", extrapolated_scales, quadratic),
            marks.points(
                scale,
                np.interp(scale, scales, psi),
                "cloud",
                color=GREEN,
                size=15,
                marker="square",
                alpha=0.4,
            ),
            marks.points(1, linear[-1], "BP", color=RED, size=9),
            marks.points(
                -1,
                [linear[0], quadratic[0]],
                size=11,
                marker="diamond",
                hover=["AU2", "AU3"],
                color=[P_VALUE_COLOURS["au2"], P_VALUE_COLOURS["au3"]],
            ),
        ],
        title="AU extrapolates the z curve to σ² = −1",
        xlabel="scale σ²",
        ylabel="normalised z, ψ",
        ylim=(low, high),
    )


@lru_cache(maxsize=32)
def build_bias_figure(study: RejectionStudy) -> Figure:
    """Plot each method's probability of rejecting a true hypothesis, along the boundary.

    Parameters
    ----------
    study : RejectionStudy
        From `rejection_study`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import rejection_study
    >>> overlay = plot_bias(rejection_study(Sphere(3.0)))
    """
    rates = 100 * study.compute_rejection_rates(BOUNDARY_POSITIONS)
    at_start = ", ".join(
        f"{format_method_name(method)} {rates[method].iloc[0]:.1f}%" for method in ("bp", "dau")
    )
    return Figure(
        [
            marks.segments(
                BOUNDARY_POSITIONS[0], 100 * study.alpha, BOUNDARY_POSITIONS[-1], 100 * study.alpha
            ),
            *(_build_method_line(method, BOUNDARY_POSITIONS, rates[method]) for method in rates),
        ],
        title=f"Bias: an unbiased test stays at {100 * study.alpha:g}%. At position 0: {at_start}",
        xlabel="position of the true mean on the boundary",
        ylabel="rejections (%)",
    )


@lru_cache(maxsize=32)
def build_curvatures_figure(region: ExactRegion, dimension: int = 2) -> Figure:
    """Plot the mean curvature along the boundary, and its second derivative.

    Parameters
    ----------
    region : Hyperbola, Cone or Sphere
        The null hypothesis.
    dimension : int, default 2
        The dimension of the observation.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> overlay = plot_curvatures(Sphere(3.0))
    """
    boundary = region.locate(BOUNDARY_POSITIONS, dimension, 0.0)
    first = region.compute_curvature(boundary)
    second = region.compute_curvature_second_derivative(boundary)
    corner = np.isinf(first)
    # A sharp vertex makes γ″ much larger than γ, so the axis follows γ.
    top = 1.15 * max(np.abs(first[~corner]).max(), 0.1)
    return Figure(
        [
            marks.segments(BOUNDARY_POSITIONS[0], 0, BOUNDARY_POSITIONS[-1], 0),
            marks.line(
                BOUNDARY_POSITIONS[~corner], first[~corner], "γ, behind BP's error", color=RED
            ),
            marks.line(
                BOUNDARY_POSITIONS[~corner],
                second[~corner],
                "γ″, behind DBP's",
                color=ORANGE,
                dash="dashed",
            ),
        ],
        title="Curvature: all of it is in the corner"
        if corner.any()
        else "Mean curvature, and its curvature",
        xlabel="position on the boundary",
        ylabel="curvature",
        ylim=(
            max(-4 * top, 1.1 * min(second[~corner].min(), -top / 4)),
            max(top, min(4 * top, 1.1 * second.max())),
        ),
    )


@lru_cache(maxsize=32)
def build_orders_figure(accuracy: AccuracyOrders) -> Figure:
    """Plot the bias against n on log-log axes, whose slopes give the orders of accuracy.

    Parameters
    ----------
    accuracy : AccuracyOrders
        From `accuracy_orders`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import accuracy_orders
    >>> overlay = plot_orders(accuracy_orders())
    """
    errors, n = accuracy.table.abs(), accuracy.table.index.to_numpy()
    order = accuracy.orders
    groups: dict[int, list[str]] = {}
    for method in BOOTSTRAP_METHODS:
        groups.setdefault(round(order[method]), []).append(method)
    ends = [np.exp(np.log(errors[methods].iloc[-1]).mean()) for methods in groups.values()]
    return Figure(
        [
            *(_build_method_line(method, n, errors[method]) for method in BOOTSTRAP_METHODS),
            marks.labels(
                n[-1] * 1.2, ends, [f"order {k}" for k in groups], align="left", font_size=12
            ),
        ],
        title="Error against n, on a hyperbola",
        xlabel="sample size n = h0²",
        ylabel="|rejection rate − level|",
        xlim=(n[0] / 1.3, n[-1] * 7),
        ylim=(1e-11, 0.1),
        logx=True,
        logy=True,
    )


plot_plane = make_plot_function(build_plane_figure)
plot_p_values = make_plot_function(build_p_values_figure)
plot_z_curve = make_plot_function(build_z_curve_figure)
plot_bias = make_plot_function(build_bias_figure)
plot_curvatures = make_plot_function(build_curvatures_figure)
plot_orders = make_plot_function(build_orders_figure)
