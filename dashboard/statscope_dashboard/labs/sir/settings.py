"""The dimension reduction lab's settings."""

from dataclasses import dataclass

import param

from statscope.reduction import (
    CENTRINGS,
    METHOD_NAMES,
    SLICED_METHODS,
    VARIABLE_NAMES,
    is_categorical_response,
)
from statscope_dashboard.frame.data.data_settings import DataSettings
from statscope_dashboard.frame.model.settings import declare_setting
from statscope_dashboard.labs._shared.settings import make_seed_parameter

MAX_SLICES = 25  # half the smallest simulated sample
_SLICES_CONTROLS = {
    "dataset",
    "method",
    "n_slices",
    "n_directions",
    "refine",
    "alpha",
    "ridge",
    "n_components",
}
_PARADOX_CONTROLS = {"link", "bent", "coefficient", "n_resamples"}


@dataclass(frozen=True, kw_only=True, eq=False)
class ReductionLabSettings(DataSettings):
    topic: str = declare_setting(
        param.Selector(
            objects={"Slices": "slices", "Paradox": "paradox"},
            label="View",
            doc="Directions from one table, or three estimators on many simulated samples.",
        )
    )
    method: str = declare_setting(
        param.Selector(
            objects={v: k for k, v in METHOD_NAMES.items()},
            label="Method",
            doc="The moments of X from which the directions are estimated.",
        )
    )
    n_slices: int = declare_setting(
        param.Integer(
            8,
            bounds=(2, MAX_SLICES),
            label="Slices",
            doc="The number of groups into which the sorted response is cut.",
        )
    )
    n_directions: int = declare_setting(
        param.Integer(
            0,
            bounds=(0, 8),
            label="Directions (0: automatic)",
            doc="The number of directions; 0 uses the test of dimension.",
        )
    )
    refine: bool = declare_setting(
        param.Boolean(
            False,
            label="Refine by Ma-Zhu",
            doc="Solve the Ma-Zhu estimating equation, which gives standard errors.",
        )
    )
    link: str = declare_setting(
        param.Selector(
            objects={"s + sin 2s": "wave", "s (linear)": "linear", "s + (s² − 1)/2": "quadratic"},
            label="Link (s is t in standard units)",
            doc="The mean of the response as a function of the index.",
        )
    )
    n: int = declare_setting(
        param.Integer(
            200,
            bounds=(2 * MAX_SLICES, 2000),
            step=50,
            label="Sample size n",
            doc="The number of simulated rows.",
        )
    )
    bandwidth: float = declare_setting(
        param.Number(
            1.0,
            bounds=(0.25, 4),
            step=0.05,
            label="Bandwidth",
            doc="A multiple of the kernel smoother's default bandwidth.",
        )
    )
    bent: bool = declare_setting(
        param.Boolean(
            False,
            label="Break linearity",
            doc="Make E(x6 | t) a parabola, which violates the linearity condition.",
        )
    )
    coefficient: str = declare_setting(
        param.Selector(
            default="x6",
            objects=VARIABLE_NAMES[1:],
            label="Coefficient shown",
            doc="The variable whose sampling distributions are drawn.",
        )
    )
    centring: str = declare_setting(
        param.Selector(
            objects=list(CENTRINGS),
            label="Centring",
            doc="Double centring smooths g(y) as well as X, which reduces the bias.",
        )
    )
    noise: float = declare_setting(
        param.Number(
            0.5,
            bounds=(0.1, 2),
            step=0.05,
            label="Noise sd",
            doc="The standard deviation of the response's error.",
        )
    )
    n_resamples: int = declare_setting(
        param.Integer(
            1000,
            bounds=(20, 100_000),
            step=1000,
            label="Replicates",
            doc="The number of simulated samples.",
        )
    )
    alpha: float = declare_setting(
        param.Number(
            0.05,
            bounds=(0.01, 0.2),
            step=0.01,
            label="Level α",
            doc="The size of the test of dimension.",
        )
    )
    ridge: float = declare_setting(
        param.Number(
            0.0,
            bounds=(0, 2),
            step=0.01,
            label="Ridge",
            doc="A constant added to the diagonal of the correlation matrix.",
        )
    )
    n_components: int = declare_setting(
        param.Integer(
            0,
            bounds=(0, 50),
            label="Principal components (0: none)",
            doc="The number of leading principal components to search.",
        )
    )
    seed: int = declare_setting(make_seed_parameter())

    @property
    def is_simulated(self) -> bool:
        return self.topic == "paradox" or super().is_simulated

    @property
    def uses_response(self) -> bool:
        return True

    def get_idle_controls(self) -> set[str]:
        if self.topic == "paradox":
            return _SLICES_CONTROLS
        idle = set(_PARADOX_CONTROLS)
        if not self.is_simulated:
            idle |= {"n", "noise", "seed"}
        if not self.refine:
            idle |= {"bandwidth", "centring"}
        if self.method not in SLICED_METHODS or self._has_categorical_response():
            idle.add("n_slices")
        return idle

    def _has_categorical_response(self) -> bool:
        table = self.raw_table
        if table is None or self.transpose or list(table.columns).count(self.response) != 1:
            return False
        return is_categorical_response(table[self.response])
