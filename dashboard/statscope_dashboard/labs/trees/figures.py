"""Figures of a tree test."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from statscope import Topologies, TreeResult
from statscope.bootstrap.trees import TREE_TESTS
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import PHONE_PIXELS, Figure
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREEN, GREY, ORANGE, PINK, RED
from statscope_dashboard.labs._shared.downsampling import select_evenly
from statscope_dashboard.labs._shared.formatting import format_short_p_value

RANKS_SHOWN = 12
CELL_OFFSET = 0.2  # of a row: the cells lie below its centre, and the tree's name above
MAX_POINTS = 2000
MAX_NAMED_TAXA = 30

# Weak keys: a user's data must not outlive their session.
_reports: WeakKeyDictionary[TreeResult, tuple[float, pd.DataFrame]] = WeakKeyDictionary()


def get_cached_report(result: TreeResult, alpha: float) -> pd.DataFrame:
    """Return ``result.report(alpha)``, cached for all the parts of a view that read it."""
    cached = _reports.get(result)
    if cached is None or cached[0] != alpha:
        cached = _reports[result] = alpha, result.report(alpha)
    return cached[1]


def build_ranking_figure(result: TreeResult, alpha: float = 0.05, rank: int = 1) -> Figure:
    """Plot each test's p-value for 12 trees, shaded where the test keeps the tree.

    Parameters
    ----------
    result : TreeResult
        From `tree_test`.
    alpha : float, default 0.05
        The significance level.
    rank : int, default 1
        The likelihood rank of the selected tree, whose page of 12 is shown.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope, statscope_data
    >>> result = statscope.tree_test(statscope_data.load("mammals"), n_resamples=100)
    >>> overlay = plot_ranking(result)
    """
    first = (rank - 1) // RANKS_SHOWN * RANKS_SHOWN
    ranked, sets = get_cached_report(result, alpha), result.confidence_sets(alpha)
    report, sizes = ranked.iloc[first : first + RANKS_SHOWN], sets.sum().astype(str)
    min_kept = (ranked["verdict"] == "kept").sum()
    max_kept = (ranked["verdict"] != "ruled out").sum()
    sizes["au"] = f"{min_kept}–{max_kept}" if min_kept < max_kept else str(max_kept)
    kept, p = sets.loc[report.index].to_numpy(), report[list(TREE_TESTS)].to_numpy()
    undecided = np.zeros_like(kept)
    undecided[:, 0] = report["verdict"] == "undecided"
    x, y = np.meshgrid(np.arange(len(TREE_TESTS)), -np.arange(first + 1, first + 1 + len(report)))

    cell_y = y - CELL_OFFSET
    # Beside the cells, long names would leave a phone no room for the p-values.
    names = [
        f"{name} " + f"({0 - delta:.1f})".replace("-", "−")
        for name, delta in report["delta"].items()
    ]

    def build_cells(mask: np.ndarray, label: str, color: str, dash: str) -> marks.Mark:
        sides = x[mask] - 0.47, cell_y[mask] - 0.24, x[mask] + 0.47, cell_y[mask] + 0.24
        return marks.boxes(
            *sides, label, color=color, alpha=0.2, width=1, dash=dash, hover=[label] * mask.sum()
        )

    return Figure(
        [
            build_cells(kept & ~undecided, "kept", GREEN, "solid"),
            build_cells(undecided, "undecided", ORANGE, "dashed"),
            marks.boxes(
                -0.5,
                -rank - 0.5,
                len(TREE_TESTS) - 0.5,
                -rank + 0.5,
                "selected",
                color=PINK,
                alpha=0,
                width=3,
            ),
            marks.labels(
                x.ravel(), cell_y.ravel(), list(map(format_short_p_value, p.ravel())), font_size=10
            ),
            marks.labels(-0.42, y[:, 0] + 0.25, names, font_size=11, align="left"),
        ],
        title=f"Ranks {first + 1} to {first + len(report)} of {len(sets)}",
        hint="Click a tree",
        xlabel="test, and how many trees it keeps",
        ylabel="rank (log-likelihood against the best)",
        xlim=(-0.55, len(TREE_TESTS) - 0.45),
        ylim=(y.min() - 0.6, y.max() + 0.6),
        xticks={k: f"{test.upper()}\n{sizes[test]}" for k, test in enumerate(TREE_TESTS)},
        yticks={coordinate: str(-coordinate) for coordinate in y[:, 0].tolist()},
    )


def build_cladogram_figure(result: TreeResult, tree: Hashable) -> Figure:
    """Plot one tree's topology, with AU on its edges. The test must have been given ``newick``.

    Parameters
    ----------
    result : TreeResult
        From `tree_test`.
    tree : label
        A label of ``result.table``.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope, statscope_data
    >>> scores, newick = statscope_data.load("mammals"), statscope_data.newick("mammals")
    >>> result = statscope.tree_test(scores, newick=newick, n_resamples=100)
    >>> overlay = plot_cladogram(result, "Tree57")
    """
    topologies = result.topologies
    if topologies is None:
        hint = marks.labels([0], [0], ["Upload the Newick trees too, to see them"])
        return Figure([hint], "No tree to draw", "depth", "taxa", xticks={}, yticks={})
    edges = np.flatnonzero(topologies.has_edge[result.table.index.get_loc(tree)])
    positions, segments = _lay_out_clades(topologies, edges)
    x, y = np.reshape([positions[topologies.edges[edge]] for edge in edges], (-1, 2)).T
    support = result.edges.iloc[edges]
    named = topologies.taxa if len(topologies.taxa) <= MAX_NAMED_TAXA else ()
    font_size = 13 if len(named) < 12 else 8
    name_share = min(0.6 * font_size * max(map(len, named), default=0) / PHONE_PIXELS, 0.8)
    depth = -min(coordinate for coordinate, _ in positions.values())
    return Figure(
        [
            marks.segments(*np.transpose(segments), width=2),
            marks.points(
                x,
                y,
                color=BLUE,
                size=6,
                hover=[
                    f"AU {e.au:.3f}, SI {e.si:.3f}, BP {e.bp:.3f}: {e.status}"
                    for e in support.itertuples()
                ],
            ),
            marks.labels(
                x - 0.08,
                y + 0.05,
                ["" if np.isnan(au) else f"{min(au, 0.99):.2f}" for au in support["au"]],
                font_size=12,
                align="right",
                baseline="bottom",
            ),
            marks.labels(
                0.03 * depth,
                [positions[frozenset([taxon])][1] for taxon in named],
                named,
                font_size=font_size,
                align="left",
            ),
        ],
        title=f"{tree}, with AU on its edges",
        xlabel="unrooted; lengths mean nothing",
        ylabel="taxa",
        xlim=(-1.03 * depth, depth * max(0.45, (0.03 + 1.03 * name_share) / (1 - name_share))),
        ylim=(0.4 - len(topologies.taxa), 0.6),
        xticks={},
        yticks={},
    )


def _lay_out_clades(
    topologies: Topologies, edges: np.ndarray
) -> tuple[dict[frozenset[str], tuple[float, float]], list[tuple]]:
    """Return each clade's position, with the leaves at x = 0, and the segments that join them."""
    inner = [
        *sorted((topologies.edges[edge] for edge in edges), key=len),
        frozenset(topologies.taxa),
    ]
    # Sorting by the enclosing clades, largest first, keeps every clade's taxa together.
    order = sorted(
        topologies.taxa, key=lambda taxon: [taxon not in clade for clade in reversed(inner)]
    )
    positions = {frozenset([taxon]): (0.0, -float(row)) for row, taxon in enumerate(order)}
    subtree_roots, segments = set(positions), []
    for clade in inner:
        children = {child for child in subtree_roots if child < clade}
        xs, ys = np.transpose([positions[child] for child in children])
        x, _ = positions[clade] = xs.min() - 1, (ys.min() + ys.max()) / 2
        segments += [
            (x, ys.min(), x, ys.max()),
            *sorted((x, y, to, y) for to, y in zip(xs, ys, strict=True)),
        ]
        subtree_roots = subtree_roots - children | {clade}
    return positions, segments


def build_site_gains_figure(result: TreeResult, tree: Hashable) -> Figure:
    """Plot the cumulative log-likelihood difference between a tree and the best, by site.

    Parameters
    ----------
    result : TreeResult
        From `tree_test`.
    tree : label
        A label of ``result.table``.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope, statscope_data
    >>> result = statscope.tree_test(statscope_data.load("mammals"), n_resamples=100)
    >>> overlay = plot_site_gains(result, "Tree29")
    """
    cumulative = result.site_gains(tree).cumsum()
    shown = cumulative.iloc[select_evenly(len(cumulative), MAX_POINTS)]
    return Figure(
        [
            marks.segments(1, 0, len(cumulative), 0),
            marks.line(shown.index, shown, color=PINK, width=1.5),
        ],
        title=f"Where {tree} gains or loses against the best",
        xlabel="site",
        ylabel="running log-likelihood difference",
    )


def build_selection_bias_figure(result: TreeResult) -> Figure:
    """Plot how often the true tree wins a resample, against the number of candidates.

    Parameters
    ----------
    result : TreeResult
        From `tree_test`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope, statscope_data
    >>> result = statscope.tree_test(statscope_data.load("mammals"), n_resamples=100)
    >>> overlay = plot_luck(result)
    """
    win_percentages = 100 * (1 - result.luck())
    wins = win_percentages[result.n_rows].iloc[-1]
    curves = [
        (win_percentages.columns[0], "", RED, "dashed"),
        (result.n_rows, ", as observed", GREY, "solid"),
        (win_percentages.columns[-1], "", BLUE, "dotted"),
    ]
    return Figure(
        [
            marks.line(
                win_percentages.index,
                win_percentages[sites],
                f"{sites:,} sites{suffix}",
                color=color,
                dash=dash,
                hover=[
                    f"{sites:,} sites, {k} candidates: {percentage:.0f}%"
                    for k, percentage in win_percentages[sites].items()
                ],
            )
            for sites, suffix, color, dash in curves
        ],
        title=f"Selection bias: against all rivals, the true tree wins {wins:.0f}% of resamples",
        xlabel="number of candidates",
        ylabel="resamples won by the true tree (%)",
        ylim=(0, 100),
    )


plot_ranking = make_plot_function(build_ranking_figure)
plot_cladogram = make_plot_function(build_cladogram_figure)
plot_site_gains = make_plot_function(build_site_gains_figure)
plot_luck = make_plot_function(build_selection_bias_figure)
