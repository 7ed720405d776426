"""Figures of the two-variable geometry, and of comparisons between methods."""

import numpy as np
import pandas as pd

from statscope import SparseStudy, TwoVariables
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREY, INK, ORANGE
from statscope_dashboard.labs.iilasso.figures import get_method_colour

COEFFICIENT_LIMIT = 1.5
LOSS_MULTIPLES = (2.25, 4, 6.25)  # multiples of the solution's loss


def build_plane_figure(picture: TwoVariables) -> Figure:
    """Plot the level sets of the loss and of both penalties through their solutions.

    Parameters
    ----------
    picture : TwoVariables
        From `statscope.two_variables`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> overlay = plot_plane(statscope.two_variables(0.8))
    """
    lasso, loss = picture.lasso, picture.compute_loss(picture.solution)
    ellipses = np.array(
        [picture.compute_loss_contour(loss * multiple) for multiple in LOSS_MULTIPLES]
    )
    iilasso_contour = picture.compute_penalty_contour()
    lasso_contour = lasso.compute_penalty_contour()
    iilasso_ellipse = picture.compute_loss_contour(loss)
    lasso_ellipse = picture.compute_loss_contour(picture.compute_loss(lasso.solution))
    b1, b2 = picture.estimate
    return Figure(
        [
            marks.segments([-9, 0], [0, -9], [9, 0], [0, 9], alpha=0.5),
            marks.line(
                marks.join_paths(ellipses[:, 0]),
                marks.join_paths(ellipses[:, 1]),
                "loss",
                color=GREY,
                width=1,
                dash="dotted",
            ),
            marks.line(
                lasso_ellipse[0],
                lasso_ellipse[1],
                color=ORANGE,
                width=1,
                dash="dashed",
                hover=False,
            ),
            marks.line(iilasso_ellipse[0], iilasso_ellipse[1], color=BLUE, width=1, hover=False),
            marks.area(iilasso_contour[0], iilasso_contour[1], color=BLUE),
            marks.line(
                lasso_contour[0],
                lasso_contour[1],
                "Lasso",
                color=ORANGE,
                dash="dashed",
                hover=False,
            ),
            marks.line(iilasso_contour[0], iilasso_contour[1], "IILasso", color=BLUE, hover=False),
            marks.points(b1, b2, "least squares", color=GREY, size=14, marker="diamond"),
            marks.points(
                lasso.solution[0], lasso.solution[1], color=ORANGE, size=13, marker="square"
            ),
            marks.points(picture.solution[0], picture.solution[1], color=BLUE, size=10),
        ],
        title="Where the loss meets the penalty",
        hint="Drag the least-squares point",
        xlabel="coefficient b₁",
        ylabel="coefficient b₂",
        xlim=(-COEFFICIENT_LIMIT, COEFFICIENT_LIMIT),
        ylim=(-COEFFICIENT_LIMIT, COEFFICIENT_LIMIT),
        equal_scales=True,
        draggable=True,
    )


def build_cones_figure(picture: TwoVariables) -> Figure:
    """Plot the cone of errors that do not raise each penalty, around the truth (1, 0).

    Parameters
    ----------
    picture : TwoVariables
        From `statscope.two_variables`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> overlay = plot_cones(statscope.two_variables(0.8))
    """
    slope, side = float(picture.compute_cone_slope()), np.copysign(1, picture.correlation)
    return Figure(
        [
            marks.area([0, -1, -1], [0, 1, -1], color=ORANGE, alpha=0.2),
            marks.area([0, -1, -1], [0, slope, -slope], color=BLUE, alpha=0.4),
            marks.line([-1, 0, -1], [1, 0, -1], "Lasso", color=ORANGE, dash="dashed"),
            marks.line([-1, 0, -1], [slope, 0, -slope], "IILasso", color=BLUE),
            marks.line([-1, 0.3], [side, -0.3 * side], "flattest loss", color=GREY, dash="dotted"),
        ],
        title="Errors that cost no extra penalty",
        xlabel="error in b₁, from the truth (1, 0)",
        ylabel="error in b₂",
        xlim=(-1, 0.3),
        ylim=(-1, 1),
    )


def build_restricted_eigenvalues_figure(picture: TwoVariables) -> Figure:
    """Plot each penalty's restricted eigenvalue against the absolute correlation.

    Parameters
    ----------
    picture : TwoVariables
        From `statscope.two_variables`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> overlay = plot_restricted_eigenvalues(statscope.two_variables(0.8))
    """
    sizes, figure_marks = np.linspace(0, 0.999, 200), []
    for name, model, dash in (("Lasso", picture.lasso, "dashed"), ("IILasso", picture, "solid")):
        colour = get_method_colour(name)
        figure_marks += [
            marks.line(
                sizes, model.compute_restricted_eigenvalue(sizes), name, color=colour, dash=dash
            ),
            marks.points(
                abs(model.correlation), model.compute_restricted_eigenvalue(), color=colour, size=9
            ),
        ]
    return Figure(
        figure_marks,
        "Least curvature of the loss in the cone",
        "|correlation|",
        "restricted eigenvalue",
        xlim=(0, 1.02),
        ylim=(0, 1.06),
    )


def build_method_bars_figure(
    table: pd.DataFrame, measure: str, title: str, label: str, truth: float | None = None
) -> Figure:
    """Plot one measure of each method, ± one standard error.

    Parameters
    ----------
    table : DataFrame
        The ``table`` of a `SparseStudy` or a `SparseComparison`.
    measure : str
        The column to plot.
    title, label : str
        The figure's title, and the label of its x axis.
    truth : float, optional
        The position of a reference line.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> study = statscope.sparse_study(methods=["Lasso"], n_replicates=2, rng=1)
    >>> overlay = plot_by_method(study.table, "size", "Model size", "variables")
    """
    mean, se = table[measure].to_numpy(), table[f"se_{measure}"].fillna(0).to_numpy()
    y, names = -np.arange(len(table)), list(table.index)
    hover = [f"{name}: {m:.3g} ± {s:.2g}" for name, m, s in zip(names, mean, se, strict=True)]
    reference = np.array([] if truth is None else [truth])
    colours = list(map(get_method_colour, names))
    return Figure(
        [
            marks.boxes(0, y - 0.35, mean, y + 0.35, color=colours, hover=hover),
            marks.segments(mean - se, y, mean + se, y, color=INK, width=1.5),
            marks.segments(reference, y[-1] - 0.5, reference, 0.5, color=INK, dash="dashed"),
        ],
        title=title,
        xlabel=label,
        ylabel="method",
        xlim=(0, 1.05 * max([*(mean + se), *reference]) or 1),
        yticks=dict(zip(y, names, strict=True)),
    )


def build_incoherence_figure(study: SparseStudy) -> Figure:
    """Plot the median and central 80% of the incoherence at each correlation penalty.

    Parameters
    ----------
    study : SparseStudy
        From `statscope.sparse_study`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> study = statscope.sparse_study(methods=["Lasso"], n_replicates=2, rng=1)
    >>> overlay = plot_incoherence(study)
    """
    values = study.incoherence.replace(np.inf, np.nan)
    low, median, high = values.quantile([0.1, 0.5, 0.9]).to_numpy()
    x = np.arange(len(median))
    hover = [f"below 1 in {share:.0%} of the designs" for share in (values < 1).mean()]
    return Figure(
        [
            marks.segments(-0.5, 1, x[-1] + 0.5, 1, dash="dashed"),
            marks.segments(x, low, x, high, width=2),
            marks.points(x, median, color=[ORANGE] + [BLUE] * x[-1], size=9, hover=hover),
        ],
        title="Incoherence: recovery needs it below 1",
        xlabel="correlation penalty (0 is the Lasso)",
        ylabel="median, and middle 80%",
        xticks={index: f"{strength:g}" for index, strength in enumerate(values.columns)},
    )


plot_plane = make_plot_function(build_plane_figure)
plot_cones = make_plot_function(build_cones_figure)
plot_restricted_eigenvalues = make_plot_function(build_restricted_eigenvalues_figure)
plot_by_method = make_plot_function(build_method_bars_figure)
plot_incoherence = make_plot_function(build_incoherence_figure)
