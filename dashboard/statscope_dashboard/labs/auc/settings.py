"""The AUC lab's settings, and the library arguments that they select."""

from dataclasses import dataclass
from typing import Any

import param

from statscope.discriminant import MARKER_SHAPES
from statscope_dashboard.frame.data.data_settings import DataSettings
from statscope_dashboard.frame.model.settings import declare_setting
from statscope_dashboard.labs._shared.settings import make_seed_parameter
from statscope_dashboard.labs.auc.styles import GENERATOR_LABELS

_SIMULATION_CONTROLS = {"control_share", "case_share", "broken", "n"}
_FIT_CONTROLS = {"generator", "width", "select", "swap", "n_folds", "threshold"}


@dataclass(frozen=True, kw_only=True, eq=False)
class AucLabSettings(DataSettings):
    topic: str = declare_setting(
        param.Selector(
            objects={"Fit": "fit", "ROC": "roc", "Cloud": "cloud"},
            label="View",
            doc="One fit, its held-out ROC curve, or the directions of many simulated samples.",
        )
    )
    statistic: str = declare_setting(
        param.Selector(
            objects={"Generalized AUC": "auc", "Generalized t": "t"},
            label="Statistic",
            doc="Compare each case with every control (AUC), or with the controls' mean (t).",
        )
    )
    generator: str = declare_setting(
        param.Selector(
            objects={v: k for k, v in GENERATOR_LABELS.items()},
            label="Generator U",
            doc="The function of the score differences whose mean is maximised.",
        )
    )
    width: float = declare_setting(
        param.Number(
            0.25,
            bounds=(0.02, 1),
            step=0.01,
            label="Sigmoid's width h",
            doc="As the width falls, the objective tends to the empirical AUC.",
        )
    )
    threshold: float = declare_setting(
        param.Number(
            0.5,
            bounds=(0, 1),
            step=0.01,
            label="Share below the threshold",
            doc="The fraction of subjects that the threshold classifies as controls.",
        )
    )
    control_share: float = declare_setting(
        param.Number(
            0.1,
            bounds=(0, 0.5),
            step=0.01,
            label="Controls in a subgroup",
            doc="The mixture weight of the controls' second component.",
        )
    )
    case_share: float = declare_setting(
        param.Number(
            0.3,
            bounds=(0, 1),
            step=0.01,
            label="Cases in a subgroup",
            doc="The mixture weight of the cases' second component.",
        )
    )
    broken: bool = declare_setting(
        param.Boolean(
            False,
            label="Break the assumptions",
            doc="Make the mean and variance of the cases' x2 depend on x1.",
        )
    )
    swap: bool = declare_setting(
        param.Boolean(
            False, label="Swap case and control", doc="Treat the other label as the case."
        )
    )
    select: bool = declare_setting(
        param.Boolean(
            False,
            label="Select markers (L1)",
            doc="Select markers by an L1 penalty, chosen by cross-validation.",
        )
    )
    n: int = declare_setting(
        param.Integer(
            100,
            bounds=(20, 2000),
            step=20,
            label="Subjects per group",
            doc="The number of simulated cases, and of controls.",
        )
    )
    n_folds: int = declare_setting(
        param.Integer(
            5, bounds=(2, 20), label="Folds", doc="The number of stratified cross-validation folds."
        )
    )
    n_resamples: int = declare_setting(
        param.Integer(
            300,
            bounds=(20, 20_000),
            step=100,
            label="Replicates",
            doc="The number of simulated samples.",
        )
    )
    seed: int = declare_setting(make_seed_parameter())

    @property
    def is_simulated(self) -> bool:
        return self.topic == "cloud" or super().is_simulated

    @property
    def uses_response(self) -> bool:
        return True

    def get_idle_controls(self) -> set[str]:
        if self.topic == "cloud":
            return _FIT_CONTROLS | (set() if self.dataset in MARKER_SHAPES else {"dataset"})
        idle = {"n_resamples"} | ({"swap", "select"} if self.is_simulated else _SIMULATION_CONTROLS)
        if self.generator != "sigmoid":
            idle.add("width")
        if self.topic != "roc":
            idle.add("threshold")
        return idle

    def get_design_options(self) -> dict[str, Any]:
        """The options of `statscope.simulate_markers`."""
        return {
            "shape": self.dataset if self.dataset in MARKER_SHAPES else "subgroups",
            "broken": self.broken,
            "case_share": self.case_share,
            "control_share": self.control_share,
            "n": self.n,
            "rng": self.seed,
        }
