"""Figures that compare the estimators of a Boltzmann machine."""

import pandas as pd

from statscope import BoltzmannStudy
from statscope.robust import BOLTZMANN_METHODS, MAX_SINGLETON_SHARE, STUDY_DIMENSIONS
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import BLUE, GREY, MARKERS, ORANGE, RED

COLOURS = {"likelihood": RED, "pseudo-likelihood": ORANGE, "localization": BLUE}


def build_discrete_errors_figure(study: BoltzmannStudy) -> Figure:
    """Plot each estimator's parameter error against the dimension.

    Parameters
    ----------
    study : BoltzmannStudy
        From `statscope.boltzmann_study`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> study = statscope.boltzmann_study(500, dimensions=[4, 6], rng=1)
    >>> overlay = plot_discrete_errors(study)
    """
    table = study.table
    baseline = marks.line(table.index, table["zero"], "guessing zero", color=GREY, dash="dotted")
    title = f"A Boltzmann machine from {study.n_rows:,} rows"
    return _build_dimension_figure(
        [baseline, *_build_method_marks(table)], title, "error of the parameters (RMS)"
    )


def build_discrete_times_figure(study: BoltzmannStudy) -> Figure:
    """Plot each estimator's CPU time against the dimension.

    Parameters
    ----------
    study : BoltzmannStudy
        From `statscope.boltzmann_study`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> study = statscope.boltzmann_study(500, dimensions=[4, 6], rng=1)
    >>> overlay = plot_discrete_times(study)
    """
    return _build_dimension_figure(
        _build_method_marks(1000 * study.seconds), "Time to fit", "CPU time (ms)"
    )


def build_seen_once_figure(study: BoltzmannStudy) -> Figure:
    """Plot the share of rows whose state occurs only once against the dimension.

    Parameters
    ----------
    study : BoltzmannStudy
        From `statscope.boltzmann_study`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import statscope
    >>> study = statscope.boltzmann_study(500, dimensions=[4, 6], rng=1)
    >>> overlay = plot_seen_once(study)
    """
    d, percent, limit = study.table.index, 100 * study.table["seen_once"], 100 * MAX_SINGLETON_SHARE
    figure_marks = [
        marks.segments(STUDY_DIMENSIONS[0], limit, STUDY_DIMENSIONS[-1], limit, dash="dashed"),
        marks.line(d, percent, color=GREY),
        marks.points(d, percent, color=GREY),
    ]
    return _build_dimension_figure(
        figure_marks, "Localization needs states to repeat", "seen once (%)", log=False
    )


def _build_method_marks(table: pd.DataFrame) -> list[marks.Mark]:
    method_marks = []
    for method, size, marker in zip(BOLTZMANN_METHODS, (13, 8, 8), MARKERS, strict=False):
        d, values, colour = table.index, table[method], COLOURS[method]
        method_marks.append(marks.line(d, values, color=colour, width=size / 4))
        method_marks.append(marks.points(d, values, method, color=colour, size=size, marker=marker))
    return method_marks


def _build_dimension_figure(
    figure_marks: list[marks.Mark], title: str, ylabel: str, *, log: bool = True
) -> Figure:
    xlim = (STUDY_DIMENSIONS[0] - 0.5, STUDY_DIMENSIONS[-1] + 0.5)
    return Figure(
        figure_marks,
        title,
        "number of binary variables",
        ylabel,
        xlim=xlim,
        logy=log,
    )


plot_discrete_errors = make_plot_function(build_discrete_errors_figure)
plot_discrete_times = make_plot_function(build_discrete_times_figure)
plot_seen_once = make_plot_function(build_seen_once_figure)
