"""The IILasso lab's settings, and the library arguments that they select."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import param

import statscope
from statscope.preprocessing import order_classes
from statscope.sparse import SIMILARITIES
from statscope_dashboard.frame.code_generation import format_call
from statscope_dashboard.frame.data.data_settings import DataSettings
from statscope_dashboard.frame.model.settings import declare_setting
from statscope_dashboard.labs._shared.settings import make_seed_parameter
from statscope_dashboard.labs.iilasso.method_figures import COEFFICIENT_LIMIT

MAX_DEPTH = 4
COMPARATORS = {
    penalty.name: penalty
    for penalty in (
        statscope.Lasso(),
        statscope.ElasticNet(),
        statscope.SCAD(),
        statscope.MCP(),
        statscope.ExclusiveGroupLasso(),
        statscope.UncorrelatedLasso(),
    )
}
_BLOCK_CONTROLS = {"n", "correlation", "noise"}
_TABLE_CONTROLS = {"unpenalized", "swap"}
_DATA_CONTROLS = {"dataset", "family", "folds", "depth", "seed", *_BLOCK_CONTROLS, *_TABLE_CONTROLS}
_CONTROLS_BY_MODE = {
    "paths": {
        *("correlation_penalty", "similarity", "start", "comparator", "rule", "marker"),
        *_DATA_CONTROLS,
    },
    "picture": {"pair_penalty", "pair_correlation", "lam", "similarity", "b1", "b2"},
    "simulation": {"family", "n_replicates", "seed", *_BLOCK_CONTROLS},
    "comparison": _DATA_CONTROLS,
}


@dataclass(frozen=True, kw_only=True, eq=False)
class IILassoLabSettings(DataSettings):
    mode: str = declare_setting(
        param.Selector(
            label="View",
            objects={
                "Coefficient paths": "paths",
                "Two variables": "picture",
                "Simulation study": "simulation",
                "Compare methods": "comparison",
            },
            doc="The analysis to display.",
        )
    )
    correlation_penalty: float = declare_setting(
        param.Number(
            5.0,
            bounds=(0, 20),
            step=0.1,
            label="Correlation penalty",
            doc="The extra penalty on correlated pairs; 0 gives the Lasso.",
        )
    )
    comparator: str = declare_setting(
        param.Selector(
            objects=list(COMPARATORS),
            label="Compare with",
            doc="The method whose path is drawn beside IILasso's.",
        )
    )
    rule: str = declare_setting(
        param.Selector(
            objects={"Best": "min", "1 SE": "1se", "Marker": "marker"},
            label="Choose λ by",
            doc="The least cross-validated error, the one-standard-error rule, or the marker.",
        )
    )
    marker: float = declare_setting(
        param.Number(
            1.5,
            bounds=(0, MAX_DEPTH),
            step=0.02,
            label="Marker: powers of ten down",
            doc="The selected λ, in powers of ten below the largest.",
        )
    )
    family: str = declare_setting(
        param.Selector(
            objects={"Automatic": "auto", "Linear": "gaussian", "Logistic": "binomial"},
            label="Model",
            doc="Automatic is logistic for a response with two values, and otherwise linear.",
        )
    )
    swap: bool = declare_setting(
        param.Boolean(
            False, label="Swap case and control", doc="Model the log odds of the other class."
        )
    )
    n: int = declare_setting(
        param.Integer(
            50, bounds=(20, 400), step=10, label="Rows n", doc="The number of simulated rows."
        )
    )
    correlation: float = declare_setting(
        param.Number(
            0.95,
            bounds=(0, 0.99),
            step=0.01,
            label="Correlation",
            doc="The correlation of two variables in the same block.",
        )
    )
    noise: float = declare_setting(
        param.Number(
            1.0,
            bounds=(0.1, 20),
            step=0.1,
            label="Noise",
            doc="The error's standard deviation, or the divisor of the logistic coefficients.",
        )
    )
    n_replicates: int = declare_setting(
        param.Integer(
            30,
            bounds=(10, 1000),
            step=10,
            label="Replicates",
            doc="The number of simulated data sets.",
        )
    )
    pair_correlation: float = declare_setting(
        param.Number(
            0.8,
            bounds=(-0.99, 0.99),
            step=0.01,
            label="Correlation r",
            doc="The correlation of the two variables.",
        )
    )
    pair_penalty: float = declare_setting(
        param.Number(
            1.0,
            bounds=(0, 5),
            step=0.05,
            label="Correlation penalty α",
            doc="The extra penalty for selecting both variables.",
        )
    )
    lam: float = declare_setting(
        param.Number(
            0.25, bounds=(0.02, 1), step=0.01, label="λ", doc="The weight of the whole penalty."
        )
    )
    b1: float = declare_setting(
        param.Number(
            0.8,
            bounds=(-COEFFICIENT_LIMIT, COEFFICIENT_LIMIT),
            step=0.05,
            label="Least-squares b₁",
            doc="The unpenalised estimate of the first coefficient.",
        )
    )
    b2: float = declare_setting(
        param.Number(
            0.6,
            bounds=(-COEFFICIENT_LIMIT, COEFFICIENT_LIMIT),
            step=0.05,
            label="Least-squares b₂",
            doc="The unpenalised estimate of the second coefficient.",
        )
    )
    similarity: str = declare_setting(
        param.Selector(
            objects=list(SIMILARITIES),
            label="Similarity",
            doc="The similarity at correlation r: |r|/(1 − |r|), |r| or r².",
        )
    )
    start: str = declare_setting(
        param.Selector(
            objects={"The Lasso's solution": "lasso", "The previous λ": "previous"},
            label="Start from",
            doc="The initial point of the coordinate descent at each λ.",
        )
    )
    depth: int = declare_setting(
        param.Integer(
            3,
            bounds=(1, MAX_DEPTH),
            label="Path's length, in powers of ten",
            doc="The powers of ten between the largest λ and the smallest.",
        )
    )
    folds: int = declare_setting(
        param.Integer(5, bounds=(3, 20), label="Folds", doc="The number of cross-validation folds.")
    )
    unpenalized: list[Any] = declare_setting(
        param.List([], label="Never penalise", doc="Covariates that are always in the model.")
    )
    seed: int = declare_setting(make_seed_parameter())

    @property
    def uses_dataset(self) -> bool:
        return "dataset" in _CONTROLS_BY_MODE[self.mode]

    @property
    def is_simulated(self) -> bool:
        return not self.uses_dataset or super().is_simulated

    @property
    def uses_response(self) -> bool:
        return True

    def get_idle_controls(self) -> set[str]:
        idle = set().union(*_CONTROLS_BY_MODE.values()) - _CONTROLS_BY_MODE[self.mode]
        if self.rule != "marker":
            idle.add("marker")
        if self.family == "gaussian" or self.dataset == "gasoline":
            idle.add("swap")
        return idle | (_TABLE_CONTROLS if self.is_simulated else _BLOCK_CONTROLS)

    def get_block_options(self) -> dict[str, Any]:
        """The options of `statscope.block_data`."""
        return {
            "correlation": self.correlation,
            "n": self.n,
            "noise": self.noise,
            "family": self._infer_family(),
            "rng": self.seed,
        }

    def get_cv_options(self) -> dict[str, Any]:
        """The options of both `statscope.sparse_cv` and `statscope.sparse_comparison`."""
        return {
            "family": self._infer_family(),
            "min_ratio": 10.0**-self.depth,
            "folds": self.folds,
            **({"unpenalized": list(self.unpenalized)} if self.unpenalized else {}),
            **self._get_case_option(),
            "rng": self.seed,
        }

    def load_data(self) -> tuple[pd.DataFrame, pd.Series, pd.Series | None]:
        """X, y and, for a simulation, the true coefficients."""
        if self.is_simulated:
            return statscope.block_data(**self.get_block_options())
        return self.X, self.y, None

    def generate_simulation_code(self) -> list[str]:
        if not self.is_simulated:
            return []
        return [format_call("X, y, truth = statscope.block_data", **self.get_block_options())]

    def _infer_family(self) -> str:
        if self.family != "auto":
            return self.family
        return "binomial" if not self.is_simulated and self.y.nunique() == 2 else "gaussian"

    def _get_case_option(self) -> dict[str, Any]:
        if self.is_simulated or self._infer_family() != "binomial":
            return {}
        labels = self.y.dropna().unique().tolist()
        return {"case": order_classes(labels)[not self.swap]} if len(labels) == 2 else {}
