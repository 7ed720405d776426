"""Pictures of a growing network and of its attachment function."""

import numpy as np

from statscope import AttachmentResult
from statscope.checks import FloatArray
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure, make_row_ticks
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY
from statscope_dashboard.labs._shared.graph_layout import NO_SCALE
from statscope_dashboard.labs.attachment.layout import GrowthLayout

METHODS = {
    "pafit": ("PAFit", BLUE),
    "power_law": ("power law", SKY),
    "newman": ("Newman", ORANGE),
    "uncorrected": ("uncorrected", RED),
    "jeong": ("Jeong", PINK),
}
MARKERS = {"newman": "square", "jeong": "triangle", "uncorrected": "x"}


def build_network_figure(sketch: GrowthLayout, count: int, large: bool = True) -> Figure:
    """The network as it stood with ``count`` nodes. A node's area follows its degree."""
    so_far = np.maximum.accumulate(sketch.ends.max(axis=1)) < count
    (x, y), (a, b) = sketch.positions[:count].T, sketch.ends[so_far].T
    degree = np.bincount(b if sketch.directed else np.append(a, b), minlength=len(x))
    alpha = np.where(sketch.founding[so_far], 0.7, 0.08)
    hover = [f"{label}: degree {k}" for label, k in zip(sketch.labels, degree, strict=False)]
    size = np.sqrt(20 + 6 * degree) * (1 if large else 0.55)
    return Figure(
        [
            marks.segments_between(
                sketch.positions[a], sketch.positions[b], alpha=alpha, hover=False
            ),
            marks.points(x, y, size=size, alpha=0.85, hover=hover),
        ],
        title=f"The first {len(x)} nodes, sized by degree",
        xlabel="bold: the edge with which a node arrived",
        ylabel=NO_SCALE,
        xlim=(-1.1, 1.1),
        ylim=(-1.1, 1.1),
        xticks={},
        yticks={},
    )


def build_estimate_figure(
    result: AttachmentResult, truth: FloatArray | None = None, large: bool = True
) -> Figure:
    """Plot attachment against degree on log scales, with its 95% band and the other estimators.

    Parameters
    ----------
    result : AttachmentResult
    truth : ndarray, optional
        The true attachment at each degree of the result's table.
    large : bool, default True
        Whether it is the main figure.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> result = statscope.attachment_function(statscope.grow_network(1.0, rng=1))
    >>> overlay = plot_estimate(result)
    """
    positive = (result.table["degree"] > 0).to_numpy()
    table = result.table[positive]
    k, size = table["degree"].to_numpy(), 7 if large else 4
    hover = [
        f"degrees {row.first_degree}-{row.last_degree}: {row.attachment:.3g}, {row.edges:,} edges"
        for row in table.itertuples()
    ]
    outline = np.append(k, k[::-1]), np.append(table["lower"], table["upper"].iloc[::-1])
    drawn, heights = [marks.area(*outline, alpha=0.2)], [table["attachment"].to_numpy()]
    for name in list(MARKERS)[: 3 if large else 2]:
        (label, colour), seen = METHODS[name], table[table[name] > 0]
        x, y = seen["degree"], seen[name]
        drawn.append(marks.points(x, y, label, color=colour, marker=MARKERS[name], size=size))
        heights.append(seen[name].to_numpy())
    if truth is not None:
        heights.append(truth[positive] / truth[result.table["se_log"].argmin()])
        drawn.append(marks.line(k, heights[-1], "truth", color=GREEN))
    drawn.append(marks.points(k, table["attachment"], "PAFit", size=size + 1, hover=hover))
    shown = np.concatenate(heights)
    return Figure(
        drawn,
        title="Relative chance of gaining an edge",
        xlabel="degree k",
        ylabel="attachment A(k)",
        ylim=(shown.min() / 2, shown.max() * 2),
        logx=True,
        logy=True,
    )


def build_exponents_figure(result: AttachmentResult, truth: float | None = None) -> Figure:
    """Plot each method's exponent with its 95% interval.

    Parameters
    ----------
    result : AttachmentResult
    truth : float, optional
        The true exponent.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> result = statscope.attachment_function(statscope.grow_network(1.0, rng=1))
    >>> overlay = plot_exponents(result, truth=1.0)
    """
    table = result.exponents
    names, colours = zip(*(METHODS[name] for name in table.index), strict=True)
    (levels, ticks), rule = make_row_ticks(names), [] if truth is None else [truth]
    hover = [f"{n}: {value:.3f}" for n, value in zip(names, table["exponent"], strict=True)]
    return Figure(
        [
            marks.segments(rule, 0.5, rule, levels[-1] - 0.5, color=GREEN, width=2, hover=False),
            marks.segments(table["lower"], levels, table["upper"], levels, color=colours, width=2),
            marks.points(table["exponent"], levels, color=colours, size=9, hover=hover),
        ],
        title="Exponents" + ("" if truth is None else "; the line is the truth"),
        xlabel="exponent α",
        ylabel="method",
        ylim=(levels[-1] - 0.6, 0.6),
        yticks=ticks,
    )


def build_degrees_figure(result: AttachmentResult) -> Figure:
    """Plot the tail of the final degree distribution.

    Parameters
    ----------
    result : AttachmentResult

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> result = statscope.attachment_function(statscope.grow_network(1.0, rng=1))
    >>> overlay = plot_degrees(result)
    """
    tail = result.degree_tail.loc[1:]
    return Figure(
        [marks.points(tail.index, tail, color=GREY, size=5)],
        title="Final degrees",
        xlabel="degree k",
        ylabel="share of nodes with k or more",
        logx=True,
        logy=True,
    )


def build_validation_figure(result: AttachmentResult) -> Figure:
    """Plot how well each smoothing predicts the last quarter of the edges.

    Parameters
    ----------
    result : AttachmentResult

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> result = statscope.attachment_function(statscope.grow_network(1.0, rng=1))
    >>> overlay = plot_validation(result)
    """
    scores = result.validation.sort_index()
    positions, loss = np.arange(len(scores), dtype=float), scores - scores.max()
    chosen = scores.index == result.smoothing
    return Figure(
        [
            marks.line(positions, loss, color=GREY),
            marks.points(positions, loss, color=GREY),
            marks.points(positions[chosen], loss[chosen], size=16, marker="diamond"),
        ],
        title=f"Cross-validation chooses r = {result.smoothing:g}",
        xlabel="smoothing r",
        ylabel="log-likelihood, less the best",
        xticks={position: f"{r:g}" for position, r in zip(positions, scores.index, strict=True)},
    )


plot_estimate = make_plot_function(build_estimate_figure)
plot_exponents = make_plot_function(build_exponents_figure)
plot_degrees = make_plot_function(build_degrees_figure)
plot_validation = make_plot_function(build_validation_figure)
