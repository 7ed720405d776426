"""Figures of a direction study: the estimates, their variance and their true AUC."""

import numpy as np

from statscope import DirectionStudy
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure, make_row_ticks
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, DASHES, GREY, INK, MARKERS
from statscope_dashboard.labs.auc.styles import COLOURS, GENERATOR_LABELS

MAX_POINTS = 1000
RADIUS_95 = np.sqrt(-2 * np.log(0.05))
_ANGLES = np.linspace(0, 2 * np.pi, 81)
CIRCLE_95 = RADIUS_95 * np.array([np.cos(_ANGLES), np.sin(_ANGLES)])


def build_cloud_figure(study: DirectionStudy) -> Figure:
    """Plot each sample's weights on x2 and x3, with the asymptotic 95% ellipses.

    Parameters
    ----------
    study : DirectionStudy
        From `statscope.direction_study`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> study = statscope.direction_study(generators=["linear"], n_resamples=3, rng=1)
    >>> overlay = plot_cloud(study)
    """
    point_marks, ellipse_marks = [], []
    for k, name in enumerate(study.generators):
        x, y = study.directions[:MAX_POINTS, k, 1:3].T
        colour, label = COLOURS.get(name, BLUE), GENERATOR_LABELS[name]
        point_marks.append(
            marks.points(
                x, y, label, color=colour, size=5, marker=MARKERS[k % len(MARKERS)], alpha=0.55
            )
        )
        variances, axes = np.linalg.eigh(np.nan_to_num(study.covariances[k, 1:3, 1:3]) / study.n)
        x, y = study.limits[k, 1:3, None] + axes * np.sqrt(np.abs(variances)) @ CIRCLE_95
        ellipse_marks.append(
            marks.line(
                x,
                y,
                label,
                color=colour,
                dash=list(DASHES)[k % len(DASHES)],
                hover=[f"{label}: 95% in theory"] * len(x),
            )
        )
    # The limits come from theory, so that they are constant while results stream in.
    sd = np.sqrt(np.nan_to_num(study.table["theory"].to_numpy(), nan=np.inf) / study.n)
    axis_limit = min(1.0, float((np.abs(study.limits[:, 1]) + 3.3 * sd).max()))
    return Figure(
        [
            *point_marks,
            *ellipse_marks,
            marks.points(0, 0, "x1 alone", color=GREY, marker="x", size=14),
        ],
        "Estimated directions, with 95% ellipses from theory",
        "weight on x2",
        "weight on x3",
        xlim=(-axis_limit, axis_limit),
        ylim=(-axis_limit, axis_limit),
        equal_scales=True,
    )


def build_variances_figure(study: DirectionStudy) -> Figure:
    """Plot each generator's simulated variance beside its asymptotic value.

    Parameters
    ----------
    study : DirectionStudy
        From `statscope.direction_study`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> study = statscope.direction_study(generators=["linear"], n_resamples=3, rng=1)
    >>> overlay = plot_variances(study)
    """
    table, (positions, colours, ticks) = study.table, _get_bar_layout(study)
    variance, error = table["variance"], 2 * table["se_variance"]
    hover = [f"{value:.2f} ± {margin:.2f}" for value, margin in zip(variance, error, strict=True)]
    figure_marks = [
        marks.bars(positions, variance, color=colours, alpha=0.6, hover=hover),
        marks.segments(
            variance - error, positions, variance + error, positions, "± 2 se", color=INK
        ),
        marks.points(table["theory"], positions, "theory", color=BLUE, marker="diamond", size=11),
    ]
    axis_limit = 1.3 * float((variance + error).max())
    return Figure(
        figure_marks, "Variance of a weight", "n × variance", "U", (0, axis_limit), yticks=ticks
    )


def build_true_aucs_figure(study: DirectionStudy) -> Figure:
    """Plot the mean population AUC of each generator's fitted scores.

    Parameters
    ----------
    study : DirectionStudy
        From `statscope.direction_study`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> study = statscope.direction_study(generators=["linear"], n_resamples=3, rng=1)
    >>> overlay = plot_true_aucs(study)
    """
    positions, colours, ticks = _get_bar_layout(study)
    means = study.table["true_auc"]
    figure_marks = [
        marks.bars(
            positions,
            means,
            start=0.5,
            color=colours,
            alpha=0.6,
            hover=[f"{mean:.4f}" for mean in means],
        ),
        marks.labels(
            0.51, positions, [f"{mean:.3f}" for mean in means], font_size=13, align="left"
        ),
    ]
    return Figure(
        figure_marks, "True AUC of the fitted scores", "mean AUC", "U", (0.5, 1), yticks=ticks
    )


def _get_bar_layout(study: DirectionStudy) -> tuple[np.ndarray, list[str], dict[float, str]]:
    positions, ticks = make_row_ticks(GENERATOR_LABELS[name] for name in study.generators)
    return positions, [COLOURS.get(name, BLUE) for name in study.generators], ticks


plot_cloud = make_plot_function(build_cloud_figure)
plot_variances = make_plot_function(build_variances_figure)
plot_true_aucs = make_plot_function(build_true_aucs_figure)
