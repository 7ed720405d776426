"""Figures of one fit: the groups, U, the objective, the scores and their ROC curves."""

from typing import Any

import numpy as np

from statscope import (
    CrossValidation,
    DiscriminantPath,
    DiscriminantResult,
    InputError,
    RocCurve,
    RocResult,
)
from statscope.checks import FloatArray
from statscope.discriminant import ProjectionPlane
from statscope.preprocessing import CaseControlGroups
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure, make_row_ticks
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import GREY, RED
from statscope_dashboard.frame.plotting.ticks import truncate_label
from statscope_dashboard.labs._shared.downsampling import select_evenly
from statscope_dashboard.labs.auc.styles import (
    CASE_COLOUR,
    COLOURS,
    CONTROL_COLOUR,
    FITTED_COLOUR,
    LINEAR_COLOUR,
    METHOD_LABELS,
)

MAX_POINTS = 1000  # of a group, or of a curve
MAX_COEFFICIENTS = 10
BIN_COUNT = 40
METHOD_DASHES = {
    "score": "solid",
    "generalized": "solid",
    "fisher": "dashed",
    "logistic-regression": "dotted",
}


def build_groups_figure(fit: DiscriminantResult) -> Figure:
    """Plot the subjects in the fit's plane, with the fitted and the linear direction.

    Parameters
    ----------
    fit : DiscriminantResult
        From `statscope.generalized_auc` or `statscope.generalized_t`.

    Returns
    -------
    holoviews.Overlay

    Raises
    ------
    InputError
        If the fit has a single marker.

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> fit = statscope.generalized_auc(X, y, generator="probit")
    >>> overlay = plot_groups(fit)
    """
    plane, groups, figure_marks = _require_plane(fit), fit.sample.groups, []
    for members, (label, colour), marker in zip(
        (groups.controls, groups.cases),
        _get_legend_entries(groups),
        ("circle", "triangle"),
        strict=True,
    ):
        rows = members[select_evenly(len(members), MAX_POINTS)]
        hover = [f"Row {name}" for name in fit.sample.table.rows[rows]]
        x, y = plane.coordinates[rows].T
        figure_marks.append(
            marks.points(x, y, label, color=colour, size=7, marker=marker, alpha=0.6, hover=hover)
        )
    low, high = np.quantile(plane.coordinates, [0.01, 0.99], axis=0)
    half_lengths = np.array([-0.55, 0.55]) * np.linalg.norm(high - low)
    for angle, label, colour, dash in (
        (plane.linear, "linear U", LINEAR_COLOUR, "dashed"),
        (plane.fitted, "fitted direction", FITTED_COLOUR, "solid"),
    ):
        direction = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        x, y = ((low + high) / 2 + np.outer(half_lengths, direction)).T
        figure_marks.append(marks.line(x, y, label, color=colour, width=3, dash=dash, hover=False))
    figure_marks.append(
        marks.points(
            x[1],
            y[1],
            color=FITTED_COLOUR,
            size=17,
            marker="diamond",
            hover=["Scores rise this way"],
        )
    )
    title = "The two groups and the direction that separates them"
    if max(len(groups.controls), len(groups.cases)) > MAX_POINTS:
        title += f" ({MAX_POINTS:,} of each at most)"
    return Figure(figure_marks, title, *plane.names, equal_scales=True)


def build_generator_figure(fit: DiscriminantResult) -> Figure:
    """Plot U and its derivative over the range of the observed differences.

    Parameters
    ----------
    fit : DiscriminantResult
        From `statscope.generalized_auc` or `statscope.generalized_t`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> fit = statscope.generalized_auc(X, y, generator="probit")
    >>> overlay = plot_generator(fit)
    """
    pairs, paired = fit.summit.pairs, fit.sample.statistic == "auc"
    ends = np.quantile(pairs.cases, [0.01, 0.99])
    low, high = ends - paired * np.quantile(pairs.controls, [0.98, 0.02])
    w = np.linspace(low, high, 150)
    figure_marks = [
        marks.line(w, fit.generator(w), "U", color=FITTED_COLOUR, width=3),
        marks.line(
            w, fit.generator.derivative(w), "its slope", color=GREY, width=1.5, dash="dotted"
        ),
    ]
    xlabel = "case's score less " + ("control's" if paired else "controls' mean")
    return Figure(figure_marks, f"The {fit.generator.name} generator", xlabel, "U")


def build_objective_figure(fit: DiscriminantResult) -> Figure:
    """Plot the mean of U against the direction's angle in the fit's plane.

    Parameters
    ----------
    fit : DiscriminantResult
        From `statscope.generalized_auc` or `statscope.generalized_t`.

    Returns
    -------
    holoviews.Overlay

    Raises
    ------
    InputError
        If the fit has a single marker.

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> fit = statscope.generalized_auc(X, y, generator="probit")
    >>> overlay = plot_objective(fit)
    """
    plane = _require_plane(fit)
    figure_marks = [
        marks.line(plane.angles, plane.objective, color=FITTED_COLOUR),
        marks.segments(
            plane.linear,
            plane.objective.min(),
            plane.linear,
            plane.objective.max(),
            "linear U",
            color=LINEAR_COLOUR,
            dash="dashed",
        ),
        marks.points(plane.fitted, fit.objective, "fitted", color=FITTED_COLOUR, size=9),
    ]
    return Figure(figure_marks, "The objective against the angle", "angle (degrees)", "mean of U")


def build_scores_figure(validation: CrossValidation, share: float | None = None) -> Figure:
    """Plot a histogram of each group's held-out scores.

    Parameters
    ----------
    validation : CrossValidation
        From `statscope.cross_validated_auc`.
    share : float, optional
        Draw the threshold below which this fraction of all subjects lies.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> overlay = plot_scores(statscope.cross_validated_auc(X, y, rng=1))
    """
    scores = validation.scores["generalized"].to_numpy()
    edges, figure_marks, max_height = np.histogram_bin_edges(scores, BIN_COUNT), [], 0.0
    members = (~validation.is_case, validation.is_case)
    styles: list[dict[str, Any]] = [{"alpha": 0.6}, {"alpha": 0.15, "width": 1.5}]
    for rows, (label, colour), style in zip(
        members, _get_legend_entries(validation.groups), styles, strict=True
    ):
        shares = np.histogram(scores[rows], edges)[0] / rows.sum()
        hover = [f"{height:.1%} of the group" for height in shares]
        figure_marks.append(
            marks.boxes(edges[:-1], 0, edges[1:], shares, label, color=colour, hover=hover, **style)
        )
        max_height = max(max_height, shares.max())
    if share is None:
        return Figure(figure_marks, "Held-out scores", "score", "share of group")
    threshold = validation.curves["generalized"].round_threshold(share).threshold
    figure_marks.append(
        marks.segments(
            threshold,
            0,
            threshold,
            1.15 * max_height,
            color=RED,
            width=3,
            dash="dashed",
            hover=[f"Threshold {threshold}"],
        )
    )
    return Figure(
        figure_marks,
        "Held-out scores",
        "score",
        "share of group",
        draggable=True,
        hint="Drag the threshold",
    )


def build_roc_figure(
    validation: CrossValidation | RocResult | RocCurve, share: float = 0.5
) -> Figure:
    """Plot each method's held-out ROC curve, or that of one score.

    Parameters
    ----------
    validation : CrossValidation, RocResult or RocCurve
        The curves.
    share : float, default 0.5
        Mark the threshold below which this fraction of all subjects lies.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> overlay = plot_roc(statscope.roc(X["x1"], y))
    """
    if isinstance(validation, CrossValidation):
        curves, title = validation.curves, "ROC curves of the held-out scores"
    else:
        curve = validation.curve if isinstance(validation, RocResult) else validation
        curves, title = {"score": curve}, "ROC curve"
    figure_marks = [marks.line([0, 1], [0, 1], color=GREY, width=1, alpha=0.5, hover=False)]
    for method, curve in reversed(curves.items()):
        figure_marks.append(_build_curve_mark(curve, method))
    threshold, sensitivity, specificity = curve.round_threshold(share)  # the first, drawn last
    hover = [f"Score ≥ {threshold}"]
    figure_marks.append(
        marks.points(1 - specificity, sensitivity, "threshold", color=RED, size=13, hover=hover)
    )
    return Figure(
        figure_marks,
        title,
        "1 − specificity",
        "sensitivity",
        xlim=(-0.02, 1.02),
        ylim=(-0.02, 1.02),
        legend="bottom_right",
    )


def build_coefficients_figure(
    fit: DiscriminantResult | DiscriminantPath, intervals: bool = True
) -> Figure:
    """Plot the largest standardised coefficients.

    Parameters
    ----------
    fit : DiscriminantResult or DiscriminantPath
        A path shows its selected fit.
    intervals : bool, default True
        Draw 95% intervals, which a path does not have.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> fit = statscope.generalized_auc(X, y, generator="probit")
    >>> overlay = plot_coefficients(fit)
    """
    sd, names = np.sqrt(fit.sample.metric.diagonal()), fit.sample.table.columns
    coef = sd * (fit.best_coef if isinstance(fit, DiscriminantPath) else fit.coef)
    indices = np.argsort(-np.abs(coef))[:MAX_COEFFICIENTS]
    heights, ticks = make_row_ticks(map(truncate_label, names[indices]))
    title = (
        "Coefficients" if len(indices) == len(coef) else f"The {len(indices)} largest coefficients"
    )
    low = high = coef[indices]
    if intervals and isinstance(fit, DiscriminantResult):
        low, high = (sd * fit.table[["low", "high"]].to_numpy().T)[:, indices]
        title += ", 95%"
    hover = [f"{names[k]}: {coef[k]:.3g}" for k in indices]
    figure_marks = [
        marks.segments(0, 0.5, 0, heights[-1] - 0.5, dash="dotted"),
        marks.segments(low, heights, high, heights, color=FITTED_COLOUR, width=2),
        marks.points(coef[indices], heights, color=FITTED_COLOUR, hover=hover),
    ]
    return Figure(figure_marks, title, "coefficient × sd", "marker", yticks=ticks)


def build_path_figure(path: DiscriminantPath) -> Figure:
    """Plot each marker's standardised coefficient against the penalty.

    Parameters
    ----------
    path : DiscriminantPath
        From `statscope.generalized_path`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> path = statscope.generalized_path(X, y, rng=1)
    >>> overlay = plot_path(path)
    """
    standardised = path.coef * path.table["sd"].to_numpy()
    selected_penalty = path.penalties[path.best]
    entered, kept = standardised.T[standardised.any(axis=0)], path.best_coef != 0
    names = [str(name) for name in path.table.index[kept]]
    figure_marks = [
        marks.line(
            marks.join_paths([path.penalties] * len(entered)),
            marks.join_paths(entered),
            color=GREY,
            width=1.2,
        ),
        marks.points(
            selected_penalty,
            standardised[path.best, kept],
            "kept",
            color=FITTED_COLOUR,
            size=9,
            hover=names,
        ),
    ]
    return Figure(figure_marks, "The L1 path", "penalty", "coefficient × sd", logx=True)


def build_selection_figure(path: DiscriminantPath) -> Figure:
    """Plot the training and held-out AUCs against the penalty.

    Parameters
    ----------
    path : DiscriminantPath
        From `statscope.generalized_path`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> path = statscope.generalized_path(X, y, rng=1)
    >>> overlay = plot_selection(path)
    """
    figure_marks = [
        marks.line(path.penalties, path.training_auc, "training", color=GREY, dash="dashed"),
        marks.line(path.penalties, path.selection_auc, "held out", color=FITTED_COLOUR),
        marks.points(
            path.penalties[path.best], path.selection_auc[path.best], color=FITTED_COLOUR, size=9
        ),
    ]
    return Figure(figure_marks, "Choosing the penalty", "penalty", "AUC", logx=True)


def _require_plane(fit: DiscriminantResult) -> ProjectionPlane:
    if fit.plane is None:
        raise InputError("A single marker has no direction to draw. Use two or more.")
    return fit.plane


def _get_legend_entries(groups: CaseControlGroups) -> list[tuple[str, str]]:
    return [
        (f"control: {truncate_label(groups.control, 10)}", CONTROL_COLOUR),
        (f"case: {truncate_label(groups.case, 10)}", CASE_COLOUR),
    ]


def _build_curve_mark(curve: RocCurve, method: str) -> marks.Mark:
    indices = select_evenly(len(curve.thresholds), MAX_POINTS)
    x: FloatArray = 1 - curve.specificity[indices]
    return marks.line(
        x,
        curve.sensitivity[indices],
        METHOD_LABELS[method],
        color=COLOURS[method],
        width=3 if method == "generalized" else 1.8,
        dash=METHOD_DASHES[method],
    )


plot_groups = make_plot_function(build_groups_figure)
plot_generator = make_plot_function(build_generator_figure)
plot_objective = make_plot_function(build_objective_figure)
plot_scores = make_plot_function(build_scores_figure)
plot_roc = make_plot_function(build_roc_figure)
plot_coefficients = make_plot_function(build_coefficients_figure)
plot_path = make_plot_function(build_path_figure)
plot_selection = make_plot_function(build_selection_figure)
