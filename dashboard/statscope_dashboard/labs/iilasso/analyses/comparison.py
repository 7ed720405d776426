"""Every method on the selected data, by nested cross-validation."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

import statscope
from statscope import SparseComparison
from statscope.results import format_truncated_list
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.model.analysis import Analysis, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs.iilasso import method_figures
from statscope_dashboard.labs.iilasso.settings import IILassoLabSettings


class ComparisonAnalysis(Analysis[IILassoLabSettings, SparseComparison]):
    def compute(
        self,
        settings: IILassoLabSettings,
        previous: View[IILassoLabSettings, SparseComparison] | None,
    ) -> Iterator[SparseComparison]:
        X, y, _ = settings.load_data()
        return statscope.stream_sparse_comparison(X, y, **settings.get_cv_options())

    def build_figures(
        self, result: SparseComparison, settings: IILassoLabSettings
    ) -> dict[str, Figure]:
        build_bars = partial(method_figures.build_method_bars_figure, result.table)
        title = "Nested cross-validation, ± one standard error over folds"
        return {
            "held-out": build_bars("error", title, f"held-out {result.loss_name}"),
            "size": build_bars("size", "Model size", "variables"),
            "largest": build_bars(
                "largest_correlation", "Largest correlation", "among the selected"
            ),
        }

    def format_summary(self, result: SparseComparison, settings: IILassoLabSettings) -> str:
        best, *tied = result.contenders
        iilasso, so_far = result.table.loc["IILasso"], " so far" * (result.progress < 1)
        caveat = (
            f", but these folds do not set it apart from {format_truncated_list(tied, 6)}"
            if tied
            else ""
        )
        return (
            f"{best} has the least held-out {result.loss_name}{so_far}"
            f"{caveat}. IILasso keeps {iilasso['size']:.1f} variables on average, with a largest "
            f"correlation of {iilasso['largest_correlation']:.2f}."
        )

    def format_notes(self, result: SparseComparison, settings: IILassoLabSettings) -> list[str]:
        return [
            "Each method is tuned by inner folds, without the rows that test it. Folds share "
            "training rows, so the standard errors are only a guide."
        ]

    def generate_code(self, result: SparseComparison, settings: IILassoLabSettings) -> list[str]:
        options = settings.get_cv_options()
        comparison = format_call(
            "comparison = statscope.sparse_comparison", Code("X, y"), **options
        )
        return [*settings.generate_simulation_code(), comparison, "table = comparison.table"]

    def build_table(self, result: SparseComparison, settings: IILassoLabSettings) -> pd.DataFrame:
        return result.table
