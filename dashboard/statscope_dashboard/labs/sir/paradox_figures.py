"""Figures of the paradox: three sampling distributions, and their orthogonal parts."""

from functools import lru_cache

import numpy as np

from statscope import Influence, ParadoxResult
from statscope.reduction import ESTIMATOR_INFLUENCES, VARIABLE_NAMES, IndexDesign
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure, make_row_ticks
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREEN, GREY, INK, ORANGE, RED

ESTIMATOR_NAMES = list(ESTIMATOR_INFLUENCES)
ESTIMATOR_COLOURS = [RED, ORANGE, BLUE]
ROW_POSITIONS, ROW_TICKS = make_row_ticks(ESTIMATOR_NAMES)
BIN_COUNT = 91


def build_distributions_figure(result: ParadoxResult, variable: str = "x6") -> Figure:
    """Plot each estimator's histogram of one coefficient, with its asymptotic density.

    Parameters
    ----------
    result : ParadoxResult
        From `statscope.paradox`.
    variable : str, default "x6"
        From "x2" to "x6".

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> result = statscope.paradox(n_resamples=5, rng=1)
    >>> overlay = plot_distributions(result)
    """
    j = VARIABLE_NAMES.index(variable) - 1
    truth, limits = result.truth[j], result.theory.limits[:, j]
    sd = np.sqrt(result.theory.variances[:, j] / result.n)
    low, high = (limits - 3.3 * sd).min(), (limits + 3.3 * sd).max()
    edges, x = np.linspace(low, high, BIN_COUNT + 1), np.linspace(low, high, 241)
    bars, curves, texts = [], [], []
    for k, (row, colour) in enumerate(zip(ROW_POSITIONS, ESTIMATOR_COLOURS, strict=True)):
        values = result.estimates[~result.failed[:, k], k, j]
        counts = np.histogram(values, edges)[0]
        # All three rows share a scale, on which the narrowest curve is 0.8 high.
        peak = 0.8 * sd.min() / sd[k]
        density = counts * result.progress / result.n_resamples / (edges[1] - edges[0])
        heights = density * peak * sd[k] * np.sqrt(2 * np.pi)
        hover = [f"{count:,} samples" for count in counts.tolist()]
        bars.append(
            marks.boxes(edges[:-1], row, edges[1:], row + heights, color=colour, hover=hover)
        )
        curves.append(row + peak * np.exp(-0.5 * ((x - limits[k]) / sd[k]) ** 2))
        clipped_count = len(values) - counts.sum()
        texts.append(
            f"sd {result.spread[k, j]:.3f}\ntheory {sd[k]:.3f}"
            + (f"\n{clipped_count:,} off the scale" if clipped_count else "")
        )
    return Figure(
        [
            *bars,
            marks.line(
                marks.join_paths([x] * 3),
                marks.join_paths(curves),
                "theory",
                color=GREY,
                hover=False,
            ),
            marks.segments(truth, -2.05, truth, 1, "truth", color=GREEN, width=2, dash="dashed"),
            marks.labels(
                high, ROW_POSITIONS + 0.75, texts, font_size=14, align="right", baseline="top"
            ),
        ],
        title=f"The same {result.n_resamples:,} samples, with E(X | t) from three sources",
        xlabel=f"estimated coefficient of {variable}",
        ylabel="E(X | t)",
        xlim=(low, high + (high - low) / 50),
        ylim=(-2.05, 1),
        yticks={row + 0.3: name for row, name in ROW_TICKS.items()},
    )


def build_variances_figure(result: ParadoxResult) -> Figure:
    """Plot each estimator's variance and squared bias, beside its asymptotic variance.

    Parameters
    ----------
    result : ParadoxResult
        From `statscope.paradox`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> result = statscope.paradox(n_resamples=5, rng=1)
    >>> overlay = plot_variances(result)
    """
    table = result.table
    variance, error, bias, theory = (
        table[["variance", "se_variance", "squared_bias", "theory"]].to_numpy().T
    )
    return Figure(
        [
            marks.bars(
                ROW_POSITIONS,
                variance,
                color=ESTIMATOR_COLOURS,
                hover=[f"{v:.2f} ± {2 * e:.2f}" for v, e in zip(variance, error, strict=True)],
            ),
            marks.bars(
                ROW_POSITIONS,
                variance + bias,
                "bias²",
                start=variance,
                color=GREY,
                alpha=0.1,
                width=1,
                hover=[f"squared bias {b:.2f}" for b in bias],
            ),
            marks.segments(
                variance - 2 * error, ROW_POSITIONS, variance + 2 * error, ROW_POSITIONS, color=INK
            ),
            marks.segments(
                theory,
                ROW_POSITIONS - 0.45,
                theory,
                ROW_POSITIONS + 0.45,
                "theory",
                color=GREEN,
                width=3,
            ),
        ],
        title="Variance, with its Monte Carlo error",
        xlabel="n × variance, over five coefficients",
        ylabel="E(X | t)",
        xlim=(0, _round_up_axis_limit(np.nanmax([variance + bias, 1.1 * theory]))),
        yticks=ROW_TICKS,
    )


def build_geometry_figure(influence: Influence) -> Figure:
    """Plot the tetrahedron 0, u, u + v + w, u + v, unfolded so that all lengths are to scale.

    Parameters
    ----------
    influence : Influence
        The ``influence`` of a `ParadoxResult` or a `MaZhuResult`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> result = statscope.paradox(n_resamples=5, rng=1)
    >>> overlay = plot_geometry(result.influence)
    """
    length, angle = influence.compute_length, influence.compute_angle

    def make_vector(vector: str, bearing: float) -> complex:
        return length(vector) * np.exp(1j * bearing)

    # Points are complex numbers. Each angle is measured; none is assumed to be 90°.
    kernel = complex(length("u"))
    elevation = np.radians(angle("u", "v + w"))
    plug_in = kernel + make_vector("v + w", elevation)
    known = plug_in + make_vector(
        "w", np.angle(plug_in) + np.pi - np.radians(angle("u + v + w", "w"))
    )
    folded = plug_in + make_vector("w", elevation - np.pi + np.radians(angle("v + w", "w")))
    tips = np.array([known, plug_in, kernel])
    starts = np.array([kernel, known, kernel, folded])
    ends = np.array([plug_in, plug_in, folded, plug_in])
    sides = ["v + w", "w", "v", "w"]
    size = length("u + v") / 16
    corners = [
        _compute_angle_marker(kernel, 0, plug_in, size),
        _compute_angle_marker(plug_in, 0, known, size),
        _compute_angle_marker(plug_in, kernel, folded, size),
    ]
    label_positions = (starts + ends) / 2 + size * np.array([0.4 + 0.8j, 0.5 + 1j, 1 - 1.3j, 1j])
    return Figure(
        [
            marks.segments(
                starts.real,
                starts.imag,
                ends.real,
                ends.imag,
                width=1.5,
                hover=[f"|{side}|² = {length(side) ** 2:.2f}" for side in sides],
            ),
            marks.line(
                marks.join_paths(np.real(corners)),
                marks.join_paths(np.imag(corners)),
                color=GREY,
                width=1,
                hover=False,
            ),
            *(
                marks.segments(
                    0,
                    0,
                    tip.real,
                    tip.imag,
                    f"{name}: {vector}",
                    color=colour,
                    width=3,
                    dash=dash,
                    hover=[f"{name}: |{vector}|² = {length(vector) ** 2:.2f}"],
                )
                for (name, vector), tip, colour, dash in zip(
                    ESTIMATOR_INFLUENCES.items(),
                    tips,
                    ESTIMATOR_COLOURS,
                    ("dotted", "dashed", "solid"),
                    strict=True,
                )
            ),
            marks.labels(
                label_positions.real, label_positions.imag, sides, font_size=13, align="left"
            ),
        ],
        title=f"To scale: angles of {angle('u', 'v + w'):.1f}° and {angle('u + v + w', 'w'):.1f}°",
        xlabel="length = √(n × variance)",
        ylabel="length",
        equal_scales=True,
    )


@lru_cache(maxsize=8)
def build_linearity_figure(design: IndexDesign) -> Figure:
    """Plot E(x6 | t), which the known and plug-in estimators assume to be linear.

    Parameters
    ----------
    design : IndexDesign
        The ``design`` of a `ParadoxResult`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> result = statscope.paradox(n_resamples=5, rng=1)
    >>> overlay = plot_linearity(result.design)
    """
    X, _ = design.draw_sample(600, 0, 0)
    s = np.linspace(-3, 3, 61)
    return Figure(
        [
            marks.points(design.compute_index(X), X[:, -1], color=GREY, size=3, alpha=0.5),
            marks.line(s, design.compute_x6_mean(s), "E(x6 | t)", color=BLUE, width=3),
            marks.line(s, 0, "assumed line", color=ORANGE, dash="dashed"),
        ],
        title=f"The linearity condition {'fails' if design.bend else 'holds'}",
        xlabel="index t, scaled to variance 1",
        ylabel="x6",
    )


def build_coverage_figure(result: ParadoxResult) -> Figure:
    """Plot the coverage of each estimator's 95% intervals.

    Parameters
    ----------
    result : ParadoxResult
        From `statscope.paradox`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> result = statscope.paradox(n_resamples=5, rng=1)
    >>> overlay = plot_coverage(result)
    """
    share = 100 * result.table["coverage"].to_numpy()
    return Figure(
        [
            marks.bars(ROW_POSITIONS, share, color=ESTIMATOR_COLOURS, hover=ESTIMATOR_NAMES),
            marks.segments(95, -2.5, 95, 0.5, dash="dashed"),
            marks.labels(
                101, ROW_POSITIONS, [f"{value:.1f}%" for value in share], align="left", font_size=13
            ),
        ],
        title="Coverage of the 95% intervals",
        xlabel="share that hold the truth (%), over five coefficients",
        ylabel="E(X | t)",
        xlim=(0, 118),
        yticks=ROW_TICKS,
    )


def _compute_angle_marker(
    vertex: complex, first: complex, second: complex, size: float
) -> np.ndarray:
    """The small square that marks an angle; nothing if a side is shorter than the square."""
    if min(abs(first - vertex), abs(second - vertex)) < size:
        return np.full(3, vertex)
    a, b = (size * (end - vertex) / abs(end - vertex) for end in (first, second))
    return vertex + np.array([a, a + b, b])


def _round_up_axis_limit(value: float) -> float:
    """Round up to a power of 1.25, so that the limit rarely changes while results stream in."""
    return float(1.25 ** np.ceil(np.log(1.03 * value) / np.log(1.25)))


plot_distributions = make_plot_function(build_distributions_figure)
plot_variances = make_plot_function(build_variances_figure)
plot_geometry = make_plot_function(build_geometry_figure)
plot_linearity = make_plot_function(build_linearity_figure)
plot_coverage = make_plot_function(build_coverage_figure)
