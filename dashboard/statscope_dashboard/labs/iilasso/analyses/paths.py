"""IILasso's path beside one comparator's, each cross-validated."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pandas as pd

import statscope
from statscope import SparseCV, SparsePath
from statscope.compute import throttle_results
from statscope.sparse import CLOSE_CORRELATION
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.model.analysis import Analysis, Files, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs._shared.model_export import (
    INTERCEPT,
    build_model_table,
    format_equation,
)
from statscope_dashboard.labs.iilasso import figures
from statscope_dashboard.labs.iilasso.settings import COMPARATORS, IILassoLabSettings


@dataclass(frozen=True, eq=False)
class PathsResult:
    iilasso: SparseCV
    comparator: SparseCV
    truth: pd.Series | None

    @property
    def progress(self) -> float:
        return min(self.iilasso.progress, self.comparator.progress)

    def select_points(self, settings: IILassoLabSettings) -> list[tuple[SparsePath, int]]:
        """Each method's path, and the index of the λ that ``settings.rule`` selects."""
        """Each method's path, and the point on it that the marker shows."""
        return [
            (path, path.nearest(path.lambdas[0] * 10**-settings.marker))
            if settings.rule == "marker"
            else (path, result.choose(settings.rule).point)
            for result in (self.iilasso, self.comparator)
            for path in result.paths
        ]


class PathsAnalysis(Analysis[IILassoLabSettings, PathsResult]):
    def compute(
        self, settings: IILassoLabSettings, previous: View[IILassoLabSettings, PathsResult] | None
    ) -> Iterator[PathsResult]:
        X, y, truth = settings.load_data()
        options = settings.get_cv_options()
        if previous and _can_reuse_comparator(previous, settings):
            comparators: Iterator[SparseCV] = repeat(previous.result.comparator)
        else:
            comparators = statscope.stream_sparse_cv(
                X, y, COMPARATORS[settings.comparator], **options
            )
        fits = statscope.stream_sparse_cv(X, y, _make_penalty(settings), **options)
        results = map(PathsResult, fits, comparators, repeat(truth))
        return throttle_results(results, lambda result: result.progress == 1)

    def build_figures(self, result: PathsResult, settings: IILassoLabSettings) -> dict[str, Figure]:
        iilasso, comparator = result.select_points(settings)
        fits, points = (iilasso[0], comparator[0]), (iilasso[1], comparator[1])
        return {
            "paths": figures.build_paths_figure(fits, points, result.truth),
            "correlations": figures.build_correlations_figure(*iilasso),
            "validation": figures.build_validation_figure(
                [result.iilasso, result.comparator], points
            ),
            "effects": figures.build_effects_figure(*iilasso),
            "their-effects": figures.build_effects_figure(*comparator),
            "their-correlations": figures.build_correlations_figure(*comparator),
        }

    def format_summary(self, result: PathsResult, settings: IILassoLabSettings) -> str:
        parts = []
        for path, point in result.select_points(settings):
            size = path.size[point]
            text = f"{path.penalty.name} selects {size} variable{'s' * int(size != 1)}"
            if result.truth is not None and size:
                text += f" ({np.count_nonzero(result.truth.iloc[path.support(point)])} true)"
            if size > 1:
                text += f", correlated up to {path.largest_correlation(point):.2f}"
            parts.append(text + ", in a fit that did not converge" * int(not path.converged[point]))
        prefix = {
            "marker": "At the marker",
            "min": "At the best λ",
            "1se": "At the one-standard-error λ",
        }[settings.rule]
        return f"{prefix}, {parts[0]}; {parts[1]}."

    def format_notes(self, result: PathsResult, settings: IILassoLabSettings) -> list[str]:
        (path, point), (other, _) = result.select_points(settings)
        table = path.selected(point)
        notes = [f"IILasso's λ is {path.lambdas[point]:.3g}."]
        notes += [] if settings.is_simulated else [format_equation(_build_model(result, settings))]
        if len(with_correlates := table[table["n_left_out"] > 0]):
            notes.append(
                f"{with_correlates.index[0]} may stand for "
                f"{with_correlates['left_out'].iloc[0]}. The table "
                f"lists each variable's unselected correlates (|r| ≥ {CLOSE_CORRELATION})."
            )
        if not other.converged.all():
            notes.append(f"{other.penalty.name}: {other.notes[-1]}")
        return [*notes, *(path.notes if settings.rule == "marker" else result.iilasso.notes)]

    def build_table(self, result: PathsResult, settings: IILassoLabSettings) -> pd.DataFrame:
        path, point = result.select_points(settings)[0]
        table = path.selected(point)
        table.loc[INTERCEPT, "coef"] = path.intercept[point]
        return table.assign(**_get_case_column(path))

    def get_downloads(self, result: PathsResult, settings: IILassoLabSettings) -> Files:
        return {"model.csv": lambda: _build_model(result, settings)}

    def generate_code(self, result: PathsResult, settings: IILassoLabSettings) -> list[str]:
        penalties = {"cv": _make_penalty(settings), "other": COMPARATORS[settings.comparator]}
        path, point = result.select_points(settings)[0]
        return [
            *settings.generate_simulation_code(),
            *(
                format_call(
                    f"{name} = statscope.sparse_cv",
                    Code(f"X, y, statscope.{penalty!r}"),
                    **settings.get_cv_options(),
                )
                for name, penalty in penalties.items()
            ),
            f"point = {point}"
            if settings.rule == "marker"
            else f"point = cv.choose({settings.rule!r}).point",
            "table = cv.paths[0].selected(point)",
            f'table.loc["{INTERCEPT}", "coef"] = cv.paths[0].intercept[point]',
            *(f"table[{name!r}] = {label!r}" for name, label in _get_case_column(path).items()),
        ]

    def get_library_result(self, result: PathsResult) -> object:
        return result.iilasso.paths[0]


def _can_reuse_comparator(
    previous: View[IILassoLabSettings, PathsResult], settings: IILassoLabSettings
) -> bool:
    """Whether the comparator's run finished, and only IILasso's settings have changed since."""
    earlier = previous.settings
    return (
        previous.result.comparator.progress == 1
        and (settings.is_simulated or earlier.X is settings.X)
        and earlier.comparator == settings.comparator
        and earlier.get_cv_options() == settings.get_cv_options()
        and earlier.get_block_options() == settings.get_block_options()
    )


def _get_case_column(path: SparsePath) -> dict[str, str]:
    """A constant column that names the modelled class in a logistic model's table."""
    classes = path.design.problem.classes
    return {"log_odds_of": str(classes[1])} if classes else {}


def _build_model(result: PathsResult, settings: IILassoLabSettings) -> pd.DataFrame:
    path, point = result.select_points(settings)[0]
    response = "y" if settings.is_simulated else settings.y.name
    classes = path.design.problem.classes
    predicts = f"log odds of {response} '{classes[1]}'" if classes else f"mean of {response}"
    coef = pd.Series(path.coef[point], path.variables)
    return build_model_table(coef, path.intercept[point], settings, predicts)


def _make_penalty(settings: IILassoLabSettings) -> statscope.IILasso:
    return statscope.IILasso(
        settings.correlation_penalty, settings.similarity, start=settings.start
    )
