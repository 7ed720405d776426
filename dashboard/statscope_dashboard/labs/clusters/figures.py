"""Figures of a cluster bootstrap."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from statscope import ClusterResult
from statscope.bootstrap import format_support_table
from statscope.bootstrap.clusters import Dendrogram
from statscope.checks import check_choice
from statscope.results import format_truncated_list
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import PHONE_PIXELS, Figure
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import GREEN, GREY, ORANGE, P_VALUE_COLOURS, PINK
from statscope_dashboard.frame.plotting.ticks import truncate_label
from statscope_dashboard.labs._shared.downsampling import select_evenly, select_non_overlapping
from statscope_dashboard.labs._shared.formatting import format_percent

HEAT_MAP_HEIGHT = 0.3  # of the tree's height
HEAT_MAP_ROWS = 150
MAX_NAMED_LEAVES = 100
MAX_NAME_LENGTH = 16
MAX_NUMBERED_NODES = 100
ZOOMED_LEAVES = 20
DETAILS = ("main", "all", "zoom")

# Cached per run, with weak keys: a user's data must not outlive their session.
_heat_maps: WeakKeyDictionary[Dendrogram, np.ndarray] = WeakKeyDictionary()


def compute_node_positions(tree: Dendrogram) -> tuple[np.ndarray, np.ndarray]:
    """x and height of every node, leaves first."""
    x = np.argsort(tree.leaf_order).astype(float).tolist()
    for left, right in tree.children:
        x.append((x[left] + x[right]) / 2)
    return np.array(x), np.r_[np.zeros(len(tree.labels)), tree.linkage[:, 2]]


def build_dendrogram_figure(
    result: ClusterResult,
    level: float = 0.95,
    by: str = "si",
    cluster: int | None = None,
    detail: str = "all",
) -> Figure:
    """Plot the dendrogram over a heat map, with AU on nodes and boxes on supported clusters.

    Parameters
    ----------
    result : ClusterResult
        From `cluster_bootstrap`.
    level : float, default 0.95
        The support at which a cluster holds.
    by : {"si", "au", "bp"}, default "si"
        The p-value type.
    cluster : int, optional
        The cluster to highlight, numbered from 1.
    detail : {"all", "main", "zoom"}, default "all"
        "main" labels only the nodes that fit on a phone. "zoom" restricts the view to ``cluster``.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X = np.random.default_rng(0).normal(size=(40, 5))
    >>> result = statscope.cluster_bootstrap(X, n_resamples=20)
    >>> overlay = plot_dendrogram(result)
    """
    tree, table, p = result.tree, result.table, len(result.tree.labels)
    x, height = compute_node_positions(tree)
    top = height.max() or 1.0
    bottom = -HEAT_MAP_HEIGHT * top
    children = np.array(tree.children)
    line_breaks = np.full((p - 1, 1), np.nan)
    branch_x = np.hstack([x[children[:, [0, 0, 1, 1]]], line_breaks])
    branch_y = np.column_stack(
        [height[children[:, 0]], height[p:], height[p:], height[children[:, 1]], line_breaks]
    )

    verdicts = result.verdicts(level, by).to_numpy()
    supported = result.pick(level, by).index.to_numpy() - 1
    undecided = tree.find_outermost((verdicts == "undecided") | (verdicts == "holds"))
    undecided = undecided[verdicts[undecided] == "undecided"]

    def build_boxes(
        clusters: np.ndarray, label: str, color: str, dash: str, alpha: float
    ) -> marks.Mark:
        first, stop = tree.spans[clusters].T
        box_tops = height[p + clusters] + 0.035 * top
        return marks.boxes(
            first - 0.42,
            0,
            stop - 0.58,
            box_tops,
            label,
            color=color,
            alpha=alpha,
            width=1.5,
            dash=dash,
        )

    formatted = format_support_table(table[["au", "bp", "si", "bound", "status"]])
    hover = [
        f"Cluster {k}, {verdict}: SI {si}, AU {au}, BP {bp}. {format_truncated_list(members, 4)}"
        for k, verdict, si, au, bp, members in zip(
            table.index,
            verdicts,
            formatted["si"],
            formatted["au"],
            formatted["bp"],
            tree.members,
            strict=True,
        )
    ]
    selected = np.array([cluster - 1] if cluster else [], int)
    zoomed = check_choice(detail, "detail", DETAILS) == "zoom" and cluster
    first, stop = _get_zoom_window(tree, selected[0]) if zoomed else (0, p)
    by_size = np.argsort(-table["size"].to_numpy(), kind="stable")[1:]
    labelled = p + pd.unique(np.r_[selected, supported, undecided, by_size])
    labelled = labelled[(first <= x[labelled]) & (x[labelled] < stop - 1)][:MAX_NUMBERED_NODES]
    font_size = 10 if stop - first > 30 else 13
    if detail != "all":
        width = 1.5 * font_size / PHONE_PIXELS * (stop - first)
        labelled = labelled[
            select_non_overlapping(x[labelled], height[labelled], width, font_size * top / 240)
        ]
    leaves = tree.labels[tree.leaf_order[first:stop]] if stop - first <= MAX_NAMED_LEAVES else []
    return Figure(
        [
            marks.image(
                _get_heat_map(result),
                (-0.5, bottom, p - 0.5, -0.01 * top),
                limits=(-2, 2),
                cmap="cividis",
            ),
            build_boxes(supported, "holds", GREEN, "solid", 0.16),
            build_boxes(undecided, "undecided", ORANGE, "dashed", 0.05),
            marks.line(
                branch_x.ravel(), branch_y.ravel(), color=GREY, width=1, alpha=0.8, hover=False
            ),
            _build_selection_marks(x[p + selected], height[p + selected], "selected"),
            marks.points(x[p:-1], height[p:-1], color=GREY, size=3, hover=hover[:-1]),
            marks.labels(
                x[labelled],
                height[labelled] + 0.008 * top,
                [format_percent(au) for au in table["au"].to_numpy()[labelled - p]],
                font_size=font_size,
                baseline="bottom",
            ),
        ],
        title=f"AU (%) on nodes, boxes by {by.upper()}. Heat map: lighter is higher"
        + ", blank is missing" * bool(np.isnan(_get_heat_map(result)).any()),
        hint="Click a node",
        xlabel=f"{p:,} columns clustered, {len(result.data.rows):,} rows resampled",
        ylabel="height",
        xlim=(first - 1, stop),
        ylim=(bottom, 1.05 * top),
        xticks={
            coordinate: truncate_label(name, MAX_NAME_LENGTH)
            for coordinate, name in enumerate(leaves, first)
        },
        yticks={coordinate: f"{coordinate:g}" for coordinate in _choose_height_ticks(top)},
        vertical_xticks=True,
    )


def _get_zoom_window(tree: Dendrogram, merge: int) -> tuple[int, int]:
    """A cluster's leaves, with some neighbours if it is small."""
    (first, stop), n_leaves = tree.spans[merge].tolist(), len(tree.labels)
    count = min(max(stop - first, ZOOMED_LEAVES), n_leaves)
    first = int(np.clip((first + stop - count) // 2, 0, n_leaves - count))
    return first, first + count


def _build_selection_marks(x: np.ndarray, y: np.ndarray, label: str = "") -> marks.Mark:
    hover = ["selected"] * len(x)
    return marks.points(x, y, label, color=PINK, size=19, marker="diamond", alpha=0.8, hover=hover)


def _choose_height_ticks(top: float) -> list[float]:
    """Ticks from 0 up, so that the heat map has none."""
    power = 10 ** np.floor(np.log10(top / 6))
    step = next(power * factor for factor in (1, 2, 5, 10) if top / (power * factor) <= 6)
    return np.arange(0, top, step).tolist()


def _get_heat_map(result: ClusterResult) -> np.ndarray:
    """Evenly spaced rows, standardised by column and sorted by their first principal component."""
    if result.tree not in _heat_maps:
        values = result.data.values
        rows = select_evenly(len(values), HEAT_MAP_ROWS)
        sample = pd.DataFrame(values[np.ix_(rows, result.tree.leaf_order)])
        z = ((sample - sample.mean()) / sample.std()).to_numpy(np.float32)
        filled = np.nan_to_num(z, posinf=0, neginf=0)
        _heat_maps[result.tree] = z[np.argsort(np.linalg.eigh(filled @ filled.T)[1][:, -1])]
    return _heat_maps[result.tree]


def build_support_figure(
    result: ClusterResult, level: float = 0.95, by: str = "si", cluster: int | None = None
) -> Figure:
    """Plot every cluster's support against its BP, with two Monte Carlo standard errors.

    Parameters
    ----------
    result : ClusterResult
        From `cluster_bootstrap`.
    level : float, default 0.95
        The support at which a cluster holds.
    by : {"si", "au", "bp"}, default "si"
        The p-value type.
    cluster : int, optional
        The cluster to highlight, numbered from 1.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X = np.random.default_rng(0).normal(size=(40, 5))
    >>> result = statscope.cluster_bootstrap(X, n_resamples=20)
    >>> overlay = plot_support(result)
    """
    table = result.table.iloc[:-1]
    value, margin = table[by], 2 * table[f"se_{by}"]
    selected = table[table.index == cluster]
    return Figure(
        [
            marks.segments([0, 0], [0, level], [1, 1], [1, level], dash="dashed"),
            marks.segments(
                table["bp"], (value - margin).clip(0), table["bp"], (value + margin).clip(upper=1)
            ),
            _build_selection_marks(selected["bp"].to_numpy(), selected[by].to_numpy()),
            marks.points(
                table["bp"],
                value,
                color=[P_VALUE_COLOURS[by]] * len(table),
                size=6,
                hover=[
                    f"Cluster {k}: {format_truncated_list(members, 4)}"
                    for k, members in table["members"].items()
                ],
            ),
        ],
        title=f"All clusters: {by.upper()} ± two Monte Carlo errors",
        xlabel="BP, the ordinary bootstrap probability",
        ylabel=by.upper(),
        xlim=(-0.03, 1.03),
        ylim=(-0.04, 1.04),
    )


plot_dendrogram = make_plot_function(build_dendrogram_figure)
plot_support = make_plot_function(build_support_figure)
