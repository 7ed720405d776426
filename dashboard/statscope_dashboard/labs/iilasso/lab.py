"""Can I read each coefficient on its own?"""

from typing import Any

import numpy as np

from statscope.checks import Table
from statscope_dashboard.frame.data.data_model import Example
from statscope_dashboard.frame.lab import DataLab
from statscope_dashboard.frame.model.analysis import Analysis
from statscope_dashboard.labs.iilasso.analyses.comparison import ComparisonAnalysis
from statscope_dashboard.labs.iilasso.analyses.paths import PathsAnalysis
from statscope_dashboard.labs.iilasso.analyses.simulation import SimulationAnalysis
from statscope_dashboard.labs.iilasso.analyses.two_variables import TwoVariablesAnalysis
from statscope_dashboard.labs.iilasso.figures import PANEL_STRIDE
from statscope_dashboard.labs.iilasso.method_figures import COEFFICIENT_LIMIT
from statscope_dashboard.labs.iilasso.settings import IILassoLabSettings

ANALYSES: dict[str, Analysis[IILassoLabSettings, Any]] = {
    "paths": PathsAnalysis(),
    "picture": TwoVariablesAnalysis(),
    "simulation": SimulationAnalysis(),
    "comparison": ComparisonAnalysis(),
}
_DEFAULTS: dict[str, Any] = {"depth": 3, "family": "auto", "unpenalized": [], "swap": False}


class IILassoLab(DataLab[IILassoLabSettings]):
    """Sparse regression that avoids selecting correlated variables, beside its comparators."""

    slug = "iilasso"
    title = "IILasso"
    question = "Can I read each coefficient on its own?"
    summary = "Turn up a penalty on correlated pairs, and watch the Lasso's look-alikes drop out."
    citations = (
        "Takada, Suzuki and Fujisawa (2018). Independently Interpretable Lasso: a new regularizer "
        "for sparse regression with uncorrelated variables. AISTATS.",
    )
    examples = {
        "blocks": Example("Correlated blocks", _DEFAULTS, simulated=True),
        "golub": Example("Leukaemia genes", _DEFAULTS | {"response": "class", "depth": 2}),
        "gasoline": Example("Gasoline spectra", _DEFAULTS | {"response": "octane"}),
    }
    needs_response = True
    main_controls = (
        *("mode", "dataset", "correlation_penalty", "comparator", "rule", "marker"),
        *("family", "swap", "n", "correlation", "noise", "n_replicates"),
        *("pair_correlation", "pair_penalty", "lam"),
    )
    column_settings = (*DataLab.column_settings, "unpenalized")
    display_settings = ("rule", "marker")

    def __init__(self, data: Table | None = None, **settings: Any) -> None:
        super().__init__(data, **settings)
        self.param.watch(self._leave_simulated_mode, "dataset")

    def select_analysis(self, settings: IILassoLabSettings) -> Analysis[IILassoLabSettings, Any]:
        return ANALYSES[settings.mode]

    def on_drag(self, figure: str, x: float, y: float, *, start: bool) -> None:
        self.on_tap(figure, x, y)

    def on_tap(self, figure: str, x: float, y: float) -> None:
        if figure == "plane":
            b1, b2 = np.clip([x, y], -COEFFICIENT_LIMIT, COEFFICIENT_LIMIT).round(2).tolist()
            self.param.update(b1=b1, b2=b2)
        elif figure in ("paths", "validation"):
            depth = self.get_settings().depth
            if figure == "paths":
                x = (x - PANEL_STRIDE * (x > (1 + PANEL_STRIDE) / 2)) * depth
            self.param.update(rule="marker", marker=round(min(max(x, 0), depth), 2))

    def _leave_simulated_mode(self, _: object) -> None:
        """A mode that generates its own data would ignore the newly selected data set."""
        if not self._is_resetting and not self.get_settings().uses_dataset:
            self.mode = "paths"
