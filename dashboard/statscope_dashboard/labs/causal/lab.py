"""The lab for causal discovery by LiNGAM."""

from typing import Any

import pandas as pd

from statscope_dashboard.frame.data.data_model import Example
from statscope_dashboard.frame.model.analysis import Analysis
from statscope_dashboard.labs._shared.settings import find_label_columns
from statscope_dashboard.labs.causal.analyses import (
    BayesianAnalysis,
    CausalLabResult,
    DirectAnalysis,
    ParceAnalysis,
)
from statscope_dashboard.labs.causal.graph import find_nearest_edge
from statscope_dashboard.labs.causal.settings import PAIR, CausalLabSettings
from statscope_dashboard.labs.multiscale import MultiscaleLab

MAX_GUESSED_GROUPS = 10
ANALYSES: dict[str, Analysis[CausalLabSettings, Any]] = {
    "direct": DirectAnalysis(),
    "parce": ParceAnalysis(),
    "bayes": BayesianAnalysis(),
}


class CausalLab(MultiscaleLab[CausalLabSettings]):
    """Order variables from cause to effect by their non-Gaussian errors, and test the edges."""

    slug = "causal"
    title = "Causal"
    question = "Which way does the arrow point, and how sure is that?"
    summary = "Tell cause from effect by the shape of the errors, with a p-value on every arrow."
    citations = (
        "Shimizu et al. (2011). DirectLiNGAM: a direct method for learning a linear non-Gaussian "
        "structural equation model. Journal of Machine Learning Research 12, 1225-1248.",
        "Komatsu, Shimizu and Shimodaira (2010). Assessing statistical reliability of LiNGAM via "
        "multiscale bootstrap. ICANN 2010.",
    )
    examples = {
        "network": Example("Five variables", simulated=True),
        "pair": Example("Two variables", simulated=True),
        "groups": Example("Two groups", simulated=True),
        "series": Example("A time series", {"block_length": 20, "n_rows": 1000}, simulated=True),
        "sachs": Example("Sachs proteins", {"n_resamples": 100}),
    }
    main_controls = (
        "dataset", "method", "response", *PAIR, "shape", "confounding", "n_rows", "difference",
        "block_length", "n_resamples",
    )  # fmt: skip
    column_settings = (*MultiscaleLab.column_settings, *PAIR)
    display_settings = ("level", "edge")

    def select_analysis(self, settings: CausalLabSettings) -> Analysis[CausalLabSettings, Any]:
        return ANALYSES[settings.active_method]

    def get_initial_settings(self, dataset: str) -> dict[str, Any]:
        names = "block_length", "n_resamples", "edge"
        defaults = {name: type(self).param[name].default for name in names}
        table = self.get_table(dataset) if dataset in self.examples else None
        pair = {} if table is None else dict(zip(PAIR, table.columns, strict=False))
        return defaults | super().get_initial_settings(dataset) | pair

    @classmethod
    def guess_settings(cls, table: pd.DataFrame) -> dict[str, Any]:
        """Use a column with few distinct labels as the groups."""
        guess = super().guess_settings(table)
        named = [name for name in table if str(name).lower() == "group"]
        candidates = list(dict.fromkeys([*named, *guess["exclude"]]))
        groups = next(iter(find_label_columns(table, candidates, MAX_GUESSED_GROUPS)), None)
        assigned = [*guess["exclude"], guess["row_labels"], groups]
        variables = table.columns.difference(assigned, sort=False)
        return guess | dict(zip(PAIR, variables.tolist(), strict=False)) | {"response": groups}

    def on_tap(self, figure: str, x: float, y: float) -> None:
        result: CausalLabResult[Any] = self.view.result
        if figure == "graph" and len(result.model.table):
            self.edge = find_nearest_edge(result.model, x, y)

    def on_row_click(self, label: Any) -> None:
        self.edge = int(label)
