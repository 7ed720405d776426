"""The graph bootstrap's figures."""

from itertools import pairwise
from typing import Any

import numpy as np

from statscope import GraphBootstrapResult, GraphCoverage, InputError
from statscope.networks.graph_bootstrap import SCHEMES, Network
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREEN, GREY, ORANGE, PINK, RED
from statscope_dashboard.labs._shared.graph_layout import NO_SCALE

COLOURS = dict(zip(SCHEMES, (BLUE, GREEN, ORANGE, PINK), strict=True))
N_BINS = 21
REACH = 3.5  # a histogram's half-width, in standard deviations
ROW_HEIGHT = 0.72
INTERVALS_DRAWN = 50
NODES_DRAWN = 150
EDGES_DRAWN = 2500
POINTS_DRAWN = 1000


def build_distributions_figure(
    result: GraphBootstrapResult,
    study: GraphCoverage | None = None,
    level: float = 0.95,
    interval: str = "normal",
) -> Figure:
    """Plot each scheme's replicates and interval.

    Parameters
    ----------
    result : GraphBootstrapResult
    study : GraphCoverage, optional
        Adds the true sampling distribution.
    level : float, default 0.95
    interval : str, default "normal"

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> import statscope_data
    >>> result = statscope.graph_bootstrap(statscope_data.load("karate"))
    >>> overlay = plot_distributions(result)
    """
    table = result.report(level, interval)
    rows = np.arange(len(table))[::-1]
    truth = _compute_density(study.estimates, study.truth, study.true_sd) if study else None
    behind, bars, spans = [], [], [table["lower"], table["upper"]]
    for row, (scheme, values) in zip(rows, result.replicates.items(), strict=True):
        edges, heights = _compute_density(values, *table.loc[scheme, ["centre", "se"]])
        scale = ROW_HEIGHT / max(heights.max(), truth[1].max() if truth else 0)
        if truth:
            behind.append(
                _build_histogram(truth[0], truth[1] * scale, row, "true distribution", GREY)
            )
        bars.append(_build_histogram(edges, heights * scale, row, "", COLOURS[scheme]))
        spans.append(edges)
    ends = np.concatenate([*spans, truth[0] if truth else []])
    low, high = max(np.nanmin(ends), result.bounds[0] - 0.005), np.nanmax(ends)
    if study:
        report = study.report(level, interval)
        texts = [
            f"covers {report.coverage[s]:.0%}\nSE × {report.se_ratio[s]:.1f}"
            if study.true_sd
            else f"covers {report.coverage[s]:.0%}"
            for s in table.index
        ]
    else:
        texts = [f"SE {se:.2g}" for se in table["se"]]
    colours, top = [COLOURS[scheme] for scheme in table.index], len(table) - 0.1
    rules = [marks.line([result.estimate] * 2, [-0.2, top], "this network", color=RED, width=1.5)]
    if study:
        rules.append(marks.line([study.truth] * 2, [-0.2, top], "truth", color=GREY, dash="dashed"))
    names = [SCHEMES[scheme].replace(" ", "\n") for scheme in table.index]
    right = high + 0.15 * (high - low)
    return Figure(
        [
            *bars,
            *behind,
            *rules,
            marks.segments(
                table["lower"], rows - 0.07, table["upper"], rows - 0.07, color=colours, width=4,
                hover=[f"{r.lower:.4g} to {r.upper:.4g}" for r in table.itertuples()],
            ),
            marks.labels(right, rows + 0.6, texts, font_size=12, align="right"),
        ],
        f"Each scheme's replicates and {level:.0%} interval",
        result.statistic,
        "scheme",
        xlim=(low - 0.02 * (high - low), right + 0.01 * (high - low)),
        ylim=(-0.2, top),
        yticks=dict(zip(rows + 0.3, names, strict=True)),
    )  # fmt: skip


def build_coverage_figure(
    study: GraphCoverage, scheme: str = "jackknife", level: float = 0.95, interval: str = "normal"
) -> Figure:
    """Plot one scheme's intervals on the first graphs, and mark those that miss the truth.

    Parameters
    ----------
    study : GraphCoverage
    scheme : str, default "jackknife"
    level : float, default 0.95
    interval : str, default "normal"

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> study = statscope.graph_coverage(statscope.RandomGraph(40), n_graphs=10, rng=1)
    >>> overlay = plot_coverage(study)
    """
    lower, upper, covers = study.intervals(scheme, level, interval)
    first = slice(INTERVALS_DRAWN)
    lower, upper, covers = lower[first], upper[first], covers[first]
    graphs = np.arange(len(lower)) + 1
    strokes = [
        marks.segments(graphs[k], lower[k], graphs[k], upper[k], label, color=colour, width=2)
        for k, label, colour in ((covers, "covers", GREY), (~covers, "", RED))
    ]
    misses = marks.points(
        graphs[~covers], (lower + upper)[~covers] / 2, "misses", color=RED, size=8, marker="x"
    )
    truth = marks.line([0, len(graphs) + 1], [study.truth] * 2, "truth", color=GREY, dash="dashed")
    title = f"{SCHEMES[scheme]} on {len(graphs)} graphs"
    return Figure([*strokes, misses, truth], title, "graph", "interval")


def build_influence_figure(result: GraphBootstrapResult) -> Figure:
    """Plot the leave-one-out change in the statistic against the degree of the node.

    Parameters
    ----------
    result : GraphBootstrapResult
        It must include the jackknife.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> import statscope_data
    >>> result = statscope.graph_bootstrap(statscope_data.load("karate"))
    >>> overlay = plot_influence(result)
    """
    if result.leave_one_out is None:
        raise InputError("This figure needs the jackknife. Add it to scheme.")
    change = result.leave_one_out.to_numpy() - result.estimate
    shown = np.argsort(-np.abs(change))[:POINTS_DRAWN]
    hover = [f"Node {result.network.nodes[node]}: {change[node]:+.3g}" for node in shown]
    dots = marks.points(result.network.degrees[shown], change[shown], alpha=0.7, hover=hover)
    which = "one node" if len(shown) == len(change) else f"one of the top {len(shown):,}"
    return Figure([dots], f"Leaving out {which}", "degree", "change")


def build_network_figure(network: Network, places: np.ndarray | None = None) -> Figure:
    """Plot a network. Without ``places``, its nodes of highest degree get a spring layout.

    Parameters
    ----------
    network : Network
    places : ndarray of shape (n_nodes, 2), optional
        The node coordinates.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> import statscope_data
    >>> result = statscope.graph_bootstrap(statscope_data.load("karate"))
    >>> overlay = plot_network(result.network)
    """
    degrees, ends, shown = network.degrees, network.ends, np.arange(len(network.nodes))
    title, axes = f"{len(shown):,} nodes, {len(ends):,} edges", ("position 1", "position 2")
    ticks: dict[float, str] | None = None
    if places is None:
        import networkx as nx  # slow to load, and simulations have no use for it

        shown = np.argsort(-degrees, kind="stable")[:NODES_DRAWN]
        axes, ticks = ("linked nodes are drawn together", NO_SCALE), {}
        ends = ends[np.isin(ends, shown).all(axis=1)]
        graph = nx.empty_graph(shown.tolist())
        graph.add_edges_from(ends.tolist())
        places = np.zeros((len(degrees), 2))
        places[shown] = list(nx.spring_layout(graph, seed=0).values())
    ends = ends[:: len(ends) // EDGES_DRAWN + 1]
    title += " (part)" if len(ends) < len(network.ends) else ""
    hover = [f"Node {network.nodes[node]}: degree {degrees[node]}" for node in shown]
    return Figure(
        [
            marks.segments_between(*places[ends.T], alpha=0.35, hover=False),
            marks.points(*places[shown].T, size=5, hover=hover),
        ],
        title,
        *axes,
        xticks=ticks,
        yticks=ticks,
    )


def _compute_density(values: np.ndarray, centre: float, sd: float) -> tuple[np.ndarray, np.ndarray]:
    reach = REACH * sd if sd > 1e-9 else 0.01
    centre = centre if np.isfinite(centre) else 0.0
    counts, edges = np.histogram(values, N_BINS, (centre - reach, centre + reach))
    return edges, counts / (len(values) * (edges[1] - edges[0]))


def _build_histogram(
    edges: np.ndarray, heights: np.ndarray, row: int, label: str, colour: str
) -> marks.Mark:
    hover = [f"{left:.4g} to {right:.4g}" for left, right in pairwise(edges)]
    look: dict[str, Any] = {"alpha": 0.12, "width": 1} if label else {"alpha": 0.65}
    return marks.boxes(
        edges[:-1], row, edges[1:], row + heights, label, color=colour, hover=hover, **look
    )


plot_distributions = make_plot_function(build_distributions_figure)
plot_coverage = make_plot_function(build_coverage_figure)
plot_influence = make_plot_function(build_influence_figure)
plot_network = make_plot_function(build_network_figure)
