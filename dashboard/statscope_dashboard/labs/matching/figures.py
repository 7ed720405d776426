"""Figures of the common space, the matching errors and the retrieved items."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope import MatchingResult, MatchingValidation
from statscope.matching import TAG_DOMAIN
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure, make_row_ticks
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import (
    BLUE,
    GREEN,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PALETTE,
)
from statscope_dashboard.frame.plotting.ticks import truncate_label
from statscope_dashboard.labs.matching.layout import DIGIT_SIZE, Layout, Query

MAX_NAMED_TAGS = 30
MAX_BARS = 15
CURVES = {"fitting": (ORANGE, "dotted"), "cv": (BLUE, "solid"), "true": (GREEN, "dashed")}


def build_space_figure(layout: Layout, query: Query) -> Figure:
    """Plot the test items in the first two components, with segments to the query's matches."""
    items, (x, y), names = layout.items, layout.plane.T, list(layout.data.test_domains)
    grouped, labels = (items["group"] >= 0).any(), items["label"].to_numpy()
    figure_marks = []
    for level, name in enumerate(names):
        rows, is_tag = layout.get_item_indices(name), name == TAG_DOMAIN
        figure_marks.append(
            marks.points(
                x[rows], y[rows], name,
                color=_get_group_colours(items["group"].iloc[rows]) if grouped else PALETTE[level],
                marker="diamond" if is_tag else MARKERS[level],
                size=22 if is_tag else 6,
                alpha=0.95 if is_tag else 0.6,
                hover=[f"{name}: {label}" for label in labels[rows]],
            )
        )  # fmt: skip
    tags = layout.get_item_indices(TAG_DOMAIN)[:MAX_NAMED_TAGS]
    neighbours = query.neighbours.loc[query.neighbours["item_index"] >= 0, "item_index"]
    query_x, query_y = layout.plane[query.item_index]
    joined = "; strokes join each grid point's items" if grouped and not len(tags) else ""
    is_one_dimensional, label_offset = layout.fit.n_components == 1, 0.04 * np.ptp(y)
    return Figure(
        [
            _build_group_segments(layout),
            marks.points(query_x, query_y, color=GREY, size=40, alpha=0.4, hover=False),
            *figure_marks,
            marks.points(query_x, query_y, "query", color=GREY, size=22, marker="x", hover=False),
            marks.segments(
                query_x, query_y, x[neighbours], y[neighbours], color=INK, width=1.5, hover=False
            ),
            marks.labels(
                x[tags], y[tags] + label_offset, list(map(truncate_label, labels[tags])),
                font_size=20, baseline="bottom",
            ),
        ],
        title="The common space" + joined,
        hint="Click an item",
        xlabel="component 1 (sd)",
        ylabel="domain" if is_one_dimensional else "component 2 (sd)",
        yticks=dict(enumerate(names)) if is_one_dimensional else None,
    )  # fmt: skip


def _build_group_segments(layout: Layout) -> marks.Mark:
    """Build a segment from each item to its tag, or else to the centroid of its grid point.

    The segments encode the group redundantly with the colour.
    """
    groups, tags = layout.items["group"].to_numpy(), layout.get_item_indices(TAG_DOMAIN)
    anchors = tags if len(tags) else np.flatnonzero(groups >= 0)
    centroids = pd.DataFrame(layout.plane[anchors]).groupby(groups[anchors]).mean()
    joined = np.isin(groups, centroids.index)
    alpha = 0.2 if len(tags) else 0.5
    return marks.segments_between(
        layout.plane[joined], centroids.loc[groups[joined]].to_numpy(), alpha=alpha, hover=False
    )


def build_errors_figure(validation: MatchingValidation, regularization: float) -> Figure:
    """Plot the fitting, cross-validated and true errors against the regularization.

    Parameters
    ----------
    validation : MatchingValidation
        From `statscope.matching_validation`.
    regularization : float
        The value to mark with a vertical line.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> data = statscope.simulate_matching(rng=1)
    >>> validation = statscope.matching_validation(data.domains, data.links, n_resamples=2, rng=1)
    >>> overlay = plot_errors(validation, 0.1)
    """
    table = validation.table
    shown = table[[name for name in CURVES if name in table]]
    figure_marks = [
        marks.line(table.index, shown[name], name.replace("cv", "CV"), color=colour, dash=dash)
        for name, (colour, dash) in CURVES.items()
        if name in shown
    ]
    low, high = table["cv"] - table["se_cv"], table["cv"] + table["se_cv"]
    nearest_row = shown.iloc[np.abs(table.index - regularization).argmin()]
    values = ", ".join(
        f"{name.replace('cv', 'CV')} {value:.3g}" for name, value in nearest_row.items()
    )
    top = min(shown.max().max(), 4 * shown.min().max()) * 1.1
    return Figure(
        [
            marks.segments(regularization, 0, regularization, top, hover=False),
            marks.segments(table.index, low, table.index, high, color=BLUE, hover=False),
            *figure_marks,
        ],
        title=f"At γ = {nearest_row.name:g}: {values}",
        xlabel=f"regularisation γ (CV by {validation.resampling})",
        ylabel="matching error",
        ylim=(0, top),
        logx=True,
    )


def build_matches_figure(layout: Layout, query: Query) -> Figure:
    """Plot the distance of each retrieved item from the query."""
    neighbours = query.neighbours[
        query.neighbours["rank"] <= 8 // query.neighbours["domain"].nunique()
    ]
    names = [
        f"{d}: {truncate_label(i)}"
        for d, i in zip(neighbours["domain"], neighbours["item"], strict=True)
    ]
    domain, label = layout.items.loc[query.item_index, ["domain", "label"]]
    colours, lengths = (
        _get_group_colours(neighbours["group"]),
        neighbours["distance"] / layout.fit.spread,
    )
    own_group = layout.items.loc[query.item_index, "group"]
    is_match = (neighbours["group"] == own_group) & (own_group >= 0)
    names = [
        f"{name} ✓" if is_correct else name
        for name, is_correct in zip(names, is_match, strict=True)
    ]
    rows, ticks = make_row_ticks(names)
    return Figure(
        [marks.bars(rows, lengths, color=colours, hover=names)],
        title=f"Nearest to {domain}: {truncate_label(label)}" + "; ✓ matches" * int(own_group >= 0),
        xlabel="distance (sd)",
        ylabel="item",
        yticks=ticks,
    )


def build_images_figure(layout: Layout, query: Query) -> Figure:
    """Show the digit images that a tag retrieves, or an image and the tags that it retrieves."""
    domain, label = layout.items.loc[query.item_index, ["domain", "label"]]
    if domain == "images":
        tags = query.neighbours.loc[query.neighbours["domain"] == TAG_DOMAIN, "item"][:3]
        rows, title = [label], f"Image {label} retrieves the tags {', '.join(tags)}"
    else:
        rows = query.neighbours.loc[query.neighbours["domain"] == "images", "item"]
        title = f"Images retrieved by the tag {truncate_label(label)}"
    tiles = np.full((10, DIGIT_SIZE + 1, DIGIT_SIZE + 1), np.nan)
    pixels = layout.data.test_domains["images"].loc[rows].to_numpy()
    tiles[: len(rows), :DIGIT_SIZE, :DIGIT_SIZE] = pixels.reshape(-1, DIGIT_SIZE, DIGIT_SIZE)
    mosaic = np.vstack([np.hstack(list(tiles[:5])), np.hstack(list(tiles[5:]))])[::-1]
    limits = float(np.nanmin(mosaic)), float(np.nanmax(mosaic))
    return Figure(
        [
            marks.image(
                (mosaic - limits[0]) / np.ptp(limits), (0.5, 0, 5.5, 2), limits=(0, 1), cmap="Blues"
            )
        ],
        title=title,
        xlabel="nearest first",
        ylabel="ranks",
        xticks={},
        yticks={1.5: "1-5", 0.5: "6-10"},
    )


def build_correlations_figure(result: MatchingResult) -> Figure:
    """Plot the leading eigenvalues, with filled bars for the kept components.

    Parameters
    ----------
    result : MatchingResult
        From `statscope.matching_correlation`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> data = statscope.simulate_matching(rng=1)
    >>> fit = statscope.matching_correlation(data.domains, data.links)
    >>> overlay = plot_correlations(fit)
    """
    table = result.table.head(max(MAX_BARS, result.n_components + 2))
    bars = marks.boxes(
        table.index - 0.4, 0, table.index + 0.4, table["correlation"],
        alpha=np.where(table["kept"], 0.8, 0), width=1,
        hover=[f"{value:.3f}" for value in table["correlation"]],
    )  # fmt: skip
    return Figure(
        [bars], "Matching correlations; filled if kept", "component", "correlation", ylim=(0, 1)
    )


def build_precision_figure(scores: pd.DataFrame) -> Figure:
    """Plot the retrieval precision in each direction, with its chance level.

    Parameters
    ----------
    scores : DataFrame
        From `statscope.MatchingResult.precision`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> data = statscope.simulate_matching(rng=1)
    >>> fit = statscope.matching_correlation(data.domains, data.links)
    >>> overlay = plot_precision(fit.precision(data.test_domains, data.test_links))
    """
    rows, ticks = make_row_ticks(f"{a} → {b}" for a, b in scores.index)
    low, high, hover = rows - 0.45, rows + 0.45, [f"{p:.1%}" for p in scores["precision"]]
    return Figure(
        [
            marks.bars(rows, scores["precision"], "precision", hover=hover),
            marks.segments(
                scores["chance"], low, scores["chance"], high, "chance", color=INK, width=3
            ),
        ],
        title="Retrieval, up to 10 items a query",
        xlabel="share that are true matches",
        ylabel="direction",
        xlim=(0, 1),
        yticks=ticks,
    )


def _get_group_colours(groups: ArrayLike) -> np.ndarray:
    return np.array(PALETTE)[np.asarray(groups) % len(PALETTE)]


plot_errors = make_plot_function(build_errors_figure)
plot_correlations = make_plot_function(build_correlations_figure)
plot_precision = make_plot_function(build_precision_figure)
