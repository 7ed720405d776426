"""The causal graph. Its circular layout is fixed, so that only the arrows change with the data."""

from typing import Any

import numpy as np
import pandas as pd

from statscope import CausalResult, LingamResult
from statscope.bootstrap import format_support_table
from statscope.networks.causal import SUPPORT_COLUMNS, compute_conservative_au
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREY, ORANGE, PINK, RED
from statscope_dashboard.labs._shared.formatting import format_percent
from statscope_dashboard.labs._shared.graph_layout import build_ring_labels, truncate_node_name

LAYOUT_WIDTH = 1.4  # of the ring, whose height is 1
NODE_MARGIN = 0.11  # separates an arrow's tip from its node on a phone
ARROWHEAD_OFFSET = 0.095 * np.exp(0.38j)
HALF_CHARACTER_WIDTH = 0.02
MAX_LABELLED = 15  # with more arrows, only those from the selected cause have a number
MAX_LABELLED_GROUPS = 3


def compute_circular_layout(count: int) -> np.ndarray:
    """Return each node's position as a complex number, clockwise from the left."""
    angles = np.pi - 2 * np.pi * np.arange(count) / count
    return LAYOUT_WIDTH * np.cos(angles) + 1j * np.sin(angles)


def find_nearest_edge(model: LingamResult, x: float, y: float) -> int:
    """The label of the table's row whose arrow passes closest to a point."""
    nodes, (_, cause, effect) = compute_circular_layout(len(model.columns)), model.edges
    start, direction = nodes[cause], nodes[effect] - nodes[cause]
    fraction = ((complex(x, y) - start) / direction).real.clip(0, 1)
    return int(model.table.index[np.abs(start + fraction * direction - complex(x, y)).argmin()])


def build_graph_figure(
    result: CausalResult | LingamResult,
    level: float = 0.95,
    reference: pd.DataFrame | None = None,
    edge: int | None = None,
) -> Figure:
    """Plot the causal graph, with each edge's AU value or coefficient.

    Parameters
    ----------
    result : CausalResult or LingamResult
        Only a bootstrap result has AU values.
    level : float, default 0.95
        An edge with a lower AU is dashed.
    reference : DataFrame, optional
        Rows of (cause, effect), against which wrong and missed edges are marked.
    edge : int, optional
        The label of the edge to highlight. Above 15 edges, only those from its cause are labelled.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import lingam, simulate_causal
    >>> data = simulate_causal("pair", rng=1)
    >>> overlay = plot_graph(lingam(data.X), reference=data.edges)
    """
    model = result.model if isinstance(result, CausalResult) else result
    resampled = model is not result
    nodes, (_, cause, effect) = compute_circular_layout(len(model.columns)), model.edges
    # One arrow represents the table rows of all groups for that edge.
    starts = np.flatnonzero(np.diff(cause * len(nodes) + effect, prepend=-1))
    rows = np.split(np.arange(len(cause)), starts)[1:]
    tails, tips = _shorten_segments(nodes[cause[starts]], nodes[effect[starts]])
    au = compute_conservative_au(result.table) if resampled else np.ones(len(cause))
    is_supported = np.array([(au[edge_rows] >= level).any() for edge_rows in rows], bool)
    is_selected = np.array([edge in model.table.index[edge_rows] for edge_rows in rows], bool)
    texts = _format_hover_texts(result)
    hover = np.array(["; ".join(texts[k] for k in edge_rows) for edge_rows in rows], object)
    is_dense = len(rows) > MAX_LABELLED
    weight = 0.6 if is_dense else 1
    colours, extras = np.full(len(rows), BLUE), []
    if reference is not None:
        comparison = model.compare(reference)
        colours[comparison["verdict"].to_numpy()[: len(rows)] != "right"] = RED
        extras += _build_error_marks(comparison, pd.Series(nodes, model.columns), weight)
    if not resampled:
        extras.append(_build_unordered_marks(nodes[model.positions[: model.n_unordered]]))

    heading = (tips - tails) / np.abs(tips - tails)
    arrowheads = tips - weight * heading * np.array(
        [[ARROWHEAD_OFFSET], [ARROWHEAD_OFFSET.conjugate()]]
    )
    title, is_labelled = "AU (%)" if resampled else "Coefficient", np.ones(len(rows), bool)
    if is_dense:
        source = cause[starts][is_selected.argmax()]
        title += f" of the arrows from {truncate_node_name(model.columns[source])}"
        is_labelled = cause[starts] == source
    else:
        title += " of each arrow"
    title += ", by group" * (1 < len(model.pruned) <= MAX_LABELLED_GROUPS)
    alpha = np.where(is_labelled, 1, 0.55)

    def build_shafts(mask: np.ndarray, label: str, **style: Any) -> marks.Mark:
        properties = {"color": colours[mask], "alpha": alpha[mask], "hover": hover[mask]}
        return _build_segments(tails[mask], tips[mask], label, **properties, **style)

    values = (
        [*map(format_percent, au)]
        if resampled
        else [f"{b:.2g}" for b in model.table["coefficient"]]
    )
    labels = [_format_edge_label(model, values, rows[k]) for k in np.flatnonzero(is_labelled)]
    # Near the tail, before most edges cross; in a dense graph, where one node's edges have
    # diverged.
    anchors = (tails + (0.55 if is_dense else 0.25) * (tips - tails))[is_labelled]
    anchors = _offset_labels(anchors, 1j * heading[is_labelled], labels)
    names, (left, right) = build_ring_labels(
        nodes.real, nodes.imag, model.columns, 12 if len(nodes) > 7 else 16
    )
    margin = 0 if model.groups is None else 0.25  # for the longer labels of groups
    return Figure(
        [
            _build_segments(
                tails[is_selected], tips[is_selected], color=PINK, width=11, alpha=0.3, hover=False
            ),
            build_shafts(is_supported, f"AU ≥ {level:.0%}" * resampled, width=2.4 * weight),
            build_shafts(~is_supported, "lower" * resampled, width=1.2 * weight, dash="dashed"),
            _build_segments(
                np.tile(tips, 2),
                arrowheads.ravel(),
                color=np.tile(colours, 2),
                alpha=np.tile(alpha, 2),
                width=2.2 * weight,
            ),
            *extras,
            marks.points(
                nodes.real, nodes.imag, color=GREY, size=14 * weight, hover=model.columns.map(str)
            ),
            *names,
            marks.labels(
                anchors.real, anchors.imag, labels, font_size=12 if len(nodes) > 7 else 14
            ),
        ],
        title=title,
        hint="Click an arrow",
        xlabel=f"{len(nodes)} variables, {model.sample.n_rows:,} rows",
        ylabel="arrows run from cause to effect",
        xlim=(left - margin, right + margin),
        ylim=(-1.28, 1.28),
        xticks={},
        yticks={},
    )


def _build_error_marks(
    comparison: pd.DataFrame, nodes: pd.Series, weight: float
) -> list[marks.Mark]:
    def get_endpoints(verdict: str) -> tuple[np.ndarray, np.ndarray]:
        rows = comparison[comparison["verdict"] == verdict]
        return _shorten_segments(*(nodes.loc[rows[end]].to_numpy() for end in ("cause", "effect")))

    layers = [
        _build_segments(*get_endpoints("missed"), "missed", color=GREY, width=1.5, dash="dotted")
    ]
    for verdict, marker in (("reversed", "diamond"), ("extra", "x")):
        points = np.dot([0.3, 0.7], get_endpoints(verdict))
        layers.append(
            marks.points(
                points.real,
                points.imag,
                verdict,
                color=RED,
                marker=marker,
                size=12 * weight,
                hover=False,
            )
        )
    return layers


def _build_unordered_marks(nodes: np.ndarray) -> marks.Mark:
    one, other = _shorten_segments(*nodes[np.array(np.triu_indices(len(nodes), 1))])
    return _build_segments(one, other, "unordered", color=ORANGE, width=2, dash="dashed")


def _format_edge_label(model: LingamResult, values: list[str], rows: np.ndarray) -> str:
    """An arrow's AU or coefficient in each group; with many groups, how many have it."""
    if len(model.pruned) > MAX_LABELLED_GROUPS:
        return f"in {len(rows)}"
    texts = ["–"] * len(model.pruned)
    for row in rows:
        texts[model.edges[0][row]] = values[row]
    return " | ".join(texts)


def _offset_labels(anchors: np.ndarray, normals: np.ndarray, texts: list[str]) -> np.ndarray:
    """Return each label's centre, offset along its normal so that it does not cover its anchor."""
    return (
        anchors
        + 0.07 * normals
        + HALF_CHARACTER_WIDTH * np.array([len(text) for text in texts]) * normals.real
    )


def _shorten_segments(tails: np.ndarray, tips: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    inset = (tips - tails) * np.minimum(NODE_MARGIN / np.abs(tips - tails), 0.3)
    return tails + inset, tips - inset


def _build_segments(
    starts: np.ndarray, get_endpoints: np.ndarray, label: str = "", **style: Any
) -> marks.Mark:
    return marks.segments(
        starts.real, starts.imag, get_endpoints.real, get_endpoints.imag, label, **style
    )


def _format_hover_texts(result: CausalResult | LingamResult) -> list[str]:
    table = result.table
    texts = [f"{row.cause} → {row.effect}: {row.coefficient:.3g}" for row in table.itertuples()]
    if "group" in table:
        texts = [f"{text} in {group}" for text, group in zip(texts, table["group"], strict=True)]
    if "au" not in table:
        return texts
    formatted = format_support_table(table[SUPPORT_COLUMNS]).itertuples()
    return [
        f"{text}, AU {row.au} ± {row.se_au}, SI {row.si}, BP {row.bp}"
        for text, row in zip(texts, formatted, strict=True)
    ]


plot_graph = make_plot_function(build_graph_figure)
