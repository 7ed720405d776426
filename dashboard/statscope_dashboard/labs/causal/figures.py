"""Figures of the evidence for a causal direction."""

import numpy as np
import pandas as pd

from statscope import CausalResult, DirectionResult, LingamResult, Regression
from statscope.networks.causal import ASSUMPTION_ALPHA, CONFOUNDER_SCALES, compute_conservative_au
from statscope.results import format_truncated_list
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure, make_row_ticks
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREEN, GREY, ORANGE, RED
from statscope_dashboard.labs._shared.downsampling import select_evenly
from statscope_dashboard.labs._shared.formatting import format_p_value, format_percent
from statscope_dashboard.labs._shared.graph_layout import truncate_node_name

MAX_POINTS = 1000
MIN_P_VALUE = 1e-8
MAX_LABELLED = 12
MAX_DIFFERENCES = 6


def build_residuals_figure(
    regression: Regression, reverse: bool = False, unordered: bool = False
) -> Figure:
    """Plot residuals against the regressor. In the causal direction they are independent.

    Parameters
    ----------
    regression : Regression
        From ``LingamResult.both_ways``.
    reverse : bool, default False
        Use the style of the reverse direction.
    unordered : bool, default False
        State in the title that the pair could not be ordered.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import lingam, simulate_causal
    >>> data = simulate_causal("pair", rng=1)
    >>> overlay = plot_residuals(lingam(data.X).both_ways("x", "y")[0])
    """
    shown = select_evenly(len(regression.x), MAX_POINTS)
    cause = truncate_node_name(regression.regressor)
    effect = truncate_node_name(regression.response)
    color, marker = (ORANGE, "triangle") if reverse else (BLUE, "circle")
    x, residual = regression.x[shown], regression.residual[shown]
    return Figure(
        [marks.points(x, residual, color=color, marker=marker, size=4, alpha=0.55)],
        title="Unordered. Trying " * unordered
        + f"{cause} → {effect}: independence {format_p_value(regression.independent_p)}",
        xlabel=f"{cause}, standardised, other causes removed",
        ylabel=f"residual of {effect}",
    )


def build_orders_figure(result: CausalResult) -> Figure:
    """Plot AU for the order of every pair of variables.

    Parameters
    ----------
    result : CausalResult
        From `causal_bootstrap`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import causal_bootstrap, simulate_causal
    >>> data = simulate_causal("pair", rng=1)
    >>> overlay = plot_orders(causal_bootstrap(data.X, n_resamples=20))
    """
    names = [truncate_node_name(name) for name in result.model.order]
    earlier, later = np.triu_indices(len(names), 1)
    table, is_labelled = result.orders, len(names) <= MAX_LABELLED
    texts = [format_percent(au) for au in compute_conservative_au(table)]
    hover = [
        f"{a} before {b}: AU {text}%"
        for a, b, text in zip(table["earlier"], table["later"], texts, strict=True)
    ]
    opacity = 0.04 + 0.18 * table["au"].fillna(0).to_numpy() ** 8
    sides = later - 0.47, -earlier - 0.47, later + 0.47, -earlier + 0.47
    return Figure(
        [
            marks.boxes(*sides, alpha=opacity, hover=hover),
            marks.labels(later, -earlier, texts if is_labelled else [""] * len(texts)),
        ],
        title="AU (%) of the order of each pair",
        xlabel="later",
        ylabel="earlier",
        xticks=dict(enumerate(names[1:], 1)),
        yticks={-k: name for k, name in enumerate(names[:-1])},
        vertical_xticks=len(names) > 6,
    )


def build_assumptions_figure(model: LingamResult) -> Figure:
    """Plot each residual's tests. An order needs the circles under the line, the squares above.

    Parameters
    ----------
    model : LingamResult
        From `lingam` or `parce_lingam`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import lingam, simulate_causal
    >>> data = simulate_causal("pair", rng=1)
    >>> overlay = plot_assumptions(lingam(data.X))
    """
    table = model.assumptions.table
    positions, names = np.arange(len(table)), [truncate_node_name(name) for name in table.index]

    count = model.n_unordered
    # Where no order was found, a pass says only that later variables are independent of these.
    independent = table["independent_p"].mask(
        (positions < count) & (table["independent_p"] >= ASSUMPTION_ALPHA)
    )
    band = [
        marks.boxes(-0.5, MIN_P_VALUE / 4, count - 0.5, 4, color=GREY, alpha=0.18),
        marks.labels((count - 1) / 2, 0.15, ["unordered"], font_size=12),
    ]

    def build_points(
        values: pd.Series, label: str, shift: float, color: str, marker: str
    ) -> marks.Mark:
        hover = [f"{name}: {format_p_value(p)}" for name, p in values.items()]
        p = values.clip(lower=MIN_P_VALUE)
        return marks.points(
            positions + shift, p, label, color=color, marker=marker, size=8, hover=hover
        )

    return Figure(
        [
            *(band if count else ()),
            marks.line(
                [-0.5, len(positions) - 0.5],
                [ASSUMPTION_ALPHA] * 2,
                color=GREY,
                dash="dashed",
                hover=False,
            ),
            build_points(table["gaussian_p"], "Gaussian (want low)", -0.1, GREEN, "circle"),
            build_points(independent, "independent (want high)", 0.1, ORANGE, "square"),
        ],
        title="Tests on the residuals"
        + f". No order of {format_truncated_list(model.unordered)} makes theirs independent"
        * bool(count),
        xlabel="variable",
        ylabel="p-value, cut off at 10⁻⁸",
        logy=True,
        ylim=(MIN_P_VALUE / 4, 4),
        xticks=dict(enumerate(names)),
        vertical_xticks=len(names) > 6,
    )


def build_differences_figure(result: CausalResult, level: float = 0.95) -> Figure:
    """Plot two groups' coefficients, for the pairs with the most evidence of a difference.

    Parameters
    ----------
    result : CausalResult
        From `causal_bootstrap`, with two groups.
    level : float, default 0.95
        A pair is starred if its adjusted p-value is at most 1 − ``level``.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import causal_bootstrap, simulate_causal
    >>> data = simulate_causal("pair", difference=0.4, rng=1)
    >>> overlay = plot_differences(causal_bootstrap(data.X, groups=data.groups, n_resamples=20))
    """
    table = result.differences.nsmallest(MAX_DIFFERENCES, "p").sort_index()
    differs = table["adjusted_p"] <= 1 - level
    first, second = map(truncate_node_name, result.model.groups)  # type: ignore[arg-type]
    hover = [f"adjusted {format_p_value(p)}" for p in table["adjusted_p"]]
    names = [
        f"{truncate_node_name(row.cause)}\n→ {truncate_node_name(row.effect)}{' *' * starred}"
        for row, starred in zip(table.itertuples(), differs, strict=True)
    ]
    (positions, ticks), colours = make_row_ticks(names), np.where(differs, RED, GREY)
    return Figure(
        [
            marks.segments(
                table["first"], positions, table["second"], positions, color=colours, width=2
            ),
            marks.points(table["first"], positions, first, hover=hover),
            marks.points(
                table["second"], positions, second, color=ORANGE, marker="square", hover=hover
            ),
        ],
        title=f"* differs at {1 - level:.0%}, adjusted",
        xlabel="coefficient before pruning",
        ylabel="pair",
        yticks=ticks,
    )


def build_evidence_figure(result: DirectionResult) -> Figure:
    """Plot each direction's log evidence against the assumed scale of the confounders.

    Parameters
    ----------
    result : DirectionResult
        From `bayesian_direction`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import bayesian_direction, simulate_causal
    >>> data = simulate_causal("pair", rng=1)
    >>> overlay = plot_evidence(bayesian_direction(data.X))
    """
    relative, layers = result.profile - result.profile.max(), []
    styles = [(BLUE, "solid", "circle"), (ORANGE, "dashed", "triangle")]
    for row, values, style in zip(result.table.itertuples(), relative, styles, strict=True):
        color, dash, marker = style
        name = f"{truncate_node_name(row.cause)} → {truncate_node_name(row.effect)}"
        layers += [
            marks.line(CONFOUNDER_SCALES, values, color=color, dash=dash, hover=False),
            marks.points(CONFOUNDER_SCALES, values, name, color=color, marker=marker, size=10),
        ]
    return Figure(
        layers,
        title="Experimental: the evidence for each direction",
        xlabel="confounders' assumed spread / a variable's own",
        ylabel="log evidence, less the best",
    )


plot_residuals = make_plot_function(build_residuals_figure)
plot_orders = make_plot_function(build_orders_figure)
plot_assumptions = make_plot_function(build_assumptions_figure)
plot_differences = make_plot_function(build_differences_figure)
plot_evidence = make_plot_function(build_evidence_figure)
