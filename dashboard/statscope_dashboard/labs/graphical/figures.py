"""The graphical model's figures."""

from typing import Any

import numpy as np
import pandas as pd

from statscope import GraphicalModel, GraphicalPath
from statscope.checks import FloatArray, IntArray, Table
from statscope.networks.graphical import index_reference_edges
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure, make_row_ticks
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREEN, GREY, ORANGE, PINK, RED
from statscope_dashboard.frame.plotting.ticks import truncate_label
from statscope_dashboard.labs._shared import graph_layout

EDGES_DRAWN = 2500
HUBS_NAMED = 8
MAX_NAMED_IF_SMALL = 16
# An estimate's edges are false only against the truth. A reference may be wrong itself.
AGAINST_TRUTH = ("found", "false", "missed")
AGAINST_REFERENCE = ("in both", "estimate only", "reference only")


def _get_edge_weights(model: GraphicalModel) -> FloatArray:
    """The partial correlations: refitted, or penalised where no refit exists."""
    name = "penalized_partial_correlation" if model.refit_notes else "partial_correlation"
    return model.edges[name].to_numpy()


def build_graph_figure(
    model: GraphicalModel,
    reference: Table | None = None,
    places: FloatArray | None = None,
    verdicts: tuple[str, str, str] = AGAINST_TRUTH,
) -> Figure:
    """Plot the estimated graph over the reference edges, or else with the signs of its edges.

    Parameters
    ----------
    model : GraphicalModel
    reference : table of shape (n_edges, 2), optional
    places : ndarray of shape (n_nodes, 2), optional
        The node coordinates.
    verdicts : tuple of three str
        The legend labels of the found, false and missed edges.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> data = statscope.simulate_graph("chain", n_variables=5, rng=1)
    >>> overlay = plot_graph(statscope.graphical_model(data.X), data.edges)
    """
    names, partial = model.names, _get_edge_weights(model)
    if reference is None:
        places = (
            graph_layout.compute_correlation_layout(_build_weight_matrix(model))
            if places is None
            else places
        )
        strokes = [
            _build_edge_marks(
                model.ends[kind], places, names, label, partial[kind], color=colour, dash=dash,
                alpha=0.3 + 0.7 * np.sqrt(np.abs(partial[kind] / partial[:1]))[:EDGES_DRAWN],
            )
            for kind, label, colour, dash in (
                (partial > 0, "positive", GREEN, "solid"),
                (partial < 0, "negative", RED, "dashed"),
            )
        ]  # fmt: skip
        most = int(max((partial > 0).sum(), (partial < 0).sum()))
    else:
        if places is None:
            places = graph_layout.compute_edge_layout(
                index_reference_edges(reference, names), len(names)
            )
        score, (found, false, missed) = model.compare(reference), verdicts
        strokes = [
            _build_edge_marks(
                score.false, places, names, false, color=PINK, dash="dashed", width=1.2
            ),
            _build_edge_marks(score.found, places, names, found, color=BLUE, width=2.2),
            _build_edge_marks(
                score.missed, places, names, missed, color=ORANGE, dash="dotted", width=2.4
            ),
        ]
        most = max(len(score.false), len(score.found))
    title = f"Estimated graph: {len(partial):,} edges" + " (strongest drawn)" * (most > EDGES_DRAWN)
    return _build_network_figure(strokes, places, names, model.degrees, title, large=True)


def build_known_graph_figure(
    reference: Table, names: pd.Index, places: FloatArray | None = None, title: str = "True graph"
) -> Figure:
    """Plot the reference edges.

    Parameters
    ----------
    reference : table of shape (n_edges, 2)
    names : Index
        The variables.
    places : ndarray of shape (n_nodes, 2), optional
        The node coordinates.
    title : str

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> data = statscope.simulate_graph("chain", n_variables=5, rng=1)
    >>> overlay = plot_known_graph(data.edges, data.X.columns)
    """
    ends = index_reference_edges(reference, names)
    places = graph_layout.compute_edge_layout(ends, len(names)) if places is None else places
    degrees = np.bincount(ends.ravel(), minlength=len(names))
    strokes = [_build_edge_marks(ends, places, names, "", color=BLUE, width=1)]
    return _build_network_figure(
        strokes, places, names, degrees, f"{title}: {len(ends):,} edges", large=False
    )


def build_ebic_figure(path: GraphicalPath, strength: float | None = None) -> Figure:
    """Plot the refitted and the plain EBIC along the path, less the minimum of the former.

    Parameters
    ----------
    path : GraphicalPath
    strength : float, optional
        A strength to mark.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> data = statscope.simulate_graph("chain", n_variables=5, rng=1)
    >>> overlay = plot_ebic(statscope.graphical_path(data.X))
    """
    table, least = path.table, path.ebic.min()
    curves = []
    for column, label, colour, dash in (
        ("ebic", "refitted", BLUE, "solid"),
        ("plain_ebic", "plain", GREY, "dashed"),
    ):
        excess = (table[column] - least).replace(np.inf, np.nan)
        hover = [f"Strength {s:.3g}: {edges:,} edges" for s, edges in table["edges"].items()]
        curves.append(marks.line(table.index, excess, label, color=colour, dash=dash, hover=hover))
    lowest = marks.points(
        path.strengths[[path.ebic.argmin(), path.plain_ebic.argmin()]],
        [0, path.plain_ebic.min() - least],
        color=[BLUE, GREY],
        marker="diamond",
        size=11,
    )
    top = 1.3 * max(path.ebic[np.isfinite(path.ebic)].max(), path.plain_ebic.min(), least + 1)
    top -= 1.3 * least
    return Figure(
        [*curves, lowest, _build_strength_line(strength, top)],
        "EBIC: lower is better",
        "strength λ",
        "EBIC above its least",
        ylim=(-0.06 * top, top),
        hint="Click a λ",
    )


def build_accuracy_figure(
    path: GraphicalPath, lasso: GraphicalPath, reference: Table, strength: float | None = None
) -> Figure:
    """Plot the F1 score of two paths against the strength.

    Parameters
    ----------
    path, lasso : GraphicalPath
        The path of interest, and one with ``hub_preference=0``.
    reference : table of shape (n_edges, 2)
    strength : float, optional
        A strength to mark.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> data = statscope.simulate_graph("chain", n_variables=5, rng=1)
    >>> path, lasso = (statscope.graphical_path(data.X, hub_preference=q) for q in (0.5, 0))
    >>> overlay = plot_accuracy(path, lasso, data.edges)
    """
    preference = path.best.hub_preference
    curves = [
        marks.line(each.strengths, each.compare(reference)["f1"], label, color=colour, dash=dash)
        for each, label, colour, dash in (
            (path, "this hub preference", BLUE, "solid"),
            (lasso, "graphical lasso", GREY, "dashed"),
        )
    ]
    title = f"Match with the known edges, at hub preference {preference:g} and at 0"
    return Figure(
        [*curves, _build_strength_line(strength, 1)], title, "strength λ", "F1", ylim=(0, 1.03)
    )


def build_hubs_figure(model: GraphicalModel) -> Figure:
    """Plot the degrees of the variables with the most edges.

    Parameters
    ----------
    model : GraphicalModel

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> data = statscope.simulate_graph("chain", n_variables=5, rng=1)
    >>> overlay = plot_hubs(statscope.graphical_model(data.X))
    """
    shown = np.argsort(-model.degrees, kind="stable")[:HUBS_NAMED]
    (rows, ticks), degrees = (
        make_row_ticks(map(truncate_label, model.names[shown])),
        model.degrees[shown],
    )
    hover = [f"{model.names[node]}: {model.degrees[node]:,} edges" for node in shown]
    return Figure(
        [marks.bars(rows, degrees, hover=hover)],
        "Best-linked variables",
        "edges",
        "variable",
        xlim=(0, 1.05 * max(degrees[0], 1)),
        yticks=ticks,
    )


def _build_weight_matrix(model: GraphicalModel) -> FloatArray:
    strengths = np.zeros((len(model.names),) * 2)
    strengths[*model.ends.T] = _get_edge_weights(model)
    return strengths


def _build_edge_marks(
    ends: IntArray,
    places: FloatArray,
    names: pd.Index,
    label: str,
    partial: FloatArray | None = None,
    **style: Any,
) -> marks.Mark:
    ends, words = ends[:EDGES_DRAWN], names.tolist()
    hover = [f"{words[first]} and {words[second]}" for first, second in ends.tolist()]
    if partial is not None:
        hover = [f"{pair}: {value:+.2f}" for pair, value in zip(hover, partial, strict=False)]
    starts, stops = places[ends.T]
    return marks.segments_between(starts, stops, label, hover=hover, **{"width": 1.8} | style)


def _build_network_figure(
    strokes: list[marks.Mark],
    places: FloatArray,
    names: pd.Index,
    degrees: IntArray,
    title: str,
    *,
    large: bool,
) -> Figure:
    hover = [f"{name}: {degree:,} edges" for name, degree in zip(names, degrees, strict=True)]
    sizes = (14 if large else 7) * np.clip(np.sqrt((degrees + 1) / 16), 0.3, 1)
    x, y = places.T
    drawn, xlim = [*strokes, marks.points(x, y, color=GREY, size=sizes, hover=hover)], None
    in_ring = len(names) <= graph_layout.MAX_IN_A_RING and np.allclose(np.hypot(x, y), 1)
    if in_ring and (large or len(names) <= MAX_NAMED_IF_SMALL):
        labels, xlim = graph_layout.build_ring_labels(x, y, names, 12 if large else 10)
        drawn += labels
    xlabel = f"{len(names):,} variables, sized by their edges"
    return Figure(drawn, title, xlabel, graph_layout.NO_SCALE, xlim, xticks={}, yticks={})


def _build_strength_line(strength: float | None, top: float) -> marks.Mark:
    at = np.nan if strength is None else strength
    return marks.line([at, at], [-top, 2 * top], "shown", color=RED, width=1.5, dash="dotted")


plot_graph = make_plot_function(build_graph_figure)
plot_known_graph = make_plot_function(build_known_graph_figure)
plot_ebic = make_plot_function(build_ebic_figure)
plot_accuracy = make_plot_function(build_accuracy_figure)
plot_hubs = make_plot_function(build_hubs_figure)
