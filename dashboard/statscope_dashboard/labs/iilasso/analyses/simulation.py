"""Every method on simulated blocks with known coefficients."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

import statscope
from statscope import SparseStudy
from statscope.sparse import TRUE_COEFFICIENTS
from statscope_dashboard.frame.code_generation import format_call
from statscope_dashboard.frame.model.analysis import Analysis, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs.iilasso import method_figures
from statscope_dashboard.labs.iilasso.settings import IILassoLabSettings


class SimulationAnalysis(Analysis[IILassoLabSettings, SparseStudy]):
    def compute(
        self, settings: IILassoLabSettings, previous: View[IILassoLabSettings, SparseStudy] | None
    ) -> Iterator[SparseStudy]:
        options = settings.get_block_options()
        return statscope.stream_sparse_study(n_replicates=settings.n_replicates, **options)

    def build_figures(self, result: SparseStudy, settings: IILassoLabSettings) -> dict[str, Figure]:
        build_bars = partial(method_figures.build_method_bars_figure, result.table)
        share = "share of replicates"
        loss = "share misclassified" if result.logistic else "squared error"
        title = "Prediction error ± one standard error; dashed: that of the truth"
        true_size = len(TRUE_COEFFICIENTS)
        return {
            "prediction": build_bars(
                "prediction_error", title, f"{loss}, new rows", result.best_error
            ),
            "estimation": build_bars(
                "estimation_error", "Estimation error", "distance to the true β"
            ),
            "size": build_bars("size", "Model size; dashed: the truth", "variables", true_size),
            "signs": build_bars("sign_recovery", "All signs right, once tuned", share),
            "signs-on-path": build_bars("recovery_on_path", "All signs right, at some λ", share),
            "incoherence": method_figures.build_incoherence_figure(result),
        }

    def format_summary(self, result: SparseStudy, settings: IILassoLabSettings) -> str:
        table, median, count = result.table, result.incoherence.median(), len(result.scores)
        best_other = table["prediction_error"].drop(["IILasso", "Lasso"]).idxmin()
        rows = table.loc[
            ["IILasso", "Lasso", best_other], ["prediction_error", "se_prediction_error"]
        ]
        digits = 3 if rows.iloc[0, 0] < 1 else 2
        iilasso, lasso, other = (
            f"{mean:.{digits}f}" + f" ± {se:.{digits}f}" * (count > 1)
            for mean, se in rows.to_numpy()
        )
        return (
            f"Over {count} replicate{'s' * (count > 1)}, the prediction error is {iilasso} for "
            f"IILasso, {lasso} for the Lasso and {other} for the best other method "
            f"({best_other}). The median incoherence is {median[0]:.2f} for the Lasso, "
            f"{median[1]:.2f} at penalty 1."
        )

    def format_notes(self, result: SparseStudy, settings: IILassoLabSettings) -> list[str]:
        return [
            "Ten blocks of ten variables, with one true variable in each. Every method is tuned "
            "on as many validation rows, over λ and its own setting.",
            *["The incoherence is the linear model's condition, so only a guide here."]
            * result.logistic,
        ]

    def generate_code(self, result: SparseStudy, settings: IILassoLabSettings) -> list[str]:
        options = settings.get_block_options() | {"n_replicates": max(2, len(result.scores))}
        return [format_call("study = statscope.sparse_study", **options), "table = study.table"]

    def build_table(self, result: SparseStudy, settings: IILassoLabSettings) -> pd.DataFrame:
        return result.table

    def get_completed_counts(self, result: SparseStudy) -> dict[str, int]:
        return {"n_replicates": len(result.scores)}
