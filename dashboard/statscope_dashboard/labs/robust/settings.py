"""The Robust lab's settings."""

from dataclasses import dataclass

import param

from statscope.robust import MAX_ROWS
from statscope_dashboard.frame.data.data_settings import DataSettings
from statscope_dashboard.frame.model.settings import declare_setting
from statscope_dashboard.labs._shared.settings import make_seed_parameter
from statscope_dashboard.labs.robust import figures

MAX_DISTANCE = 12.0  # of the outliers
MAX_DISPLACEMENT = 50.0  # of a dragged row
CLUSTER_SETTINGS = {"share", "distance", "angle", "spread", "n"}
MOVED_ROW_SETTINGS = {"moved_row", "moved_x", "moved_y"}
FIT_SETTINGS = {"automatic", "score", "holder_t", "refit", "flag"}


@dataclass(frozen=True, kw_only=True, eq=False)
class RobustLabSettings(DataSettings):
    model: str = declare_setting(
        param.Selector(
            default="regression",
            label="View",
            objects={
                "One variable": "one",
                "Two or more": "several",
                "Regression": "regression",
                "Discrete": "discrete",
            },
            doc="The model that is fitted.",
        )
    )
    gamma: float = declare_setting(
        param.Number(
            0.5,
            bounds=(0, figures.MAX_SHOWN_GAMMA),
            step=0.01,
            label="Robustness γ",
            doc="0 is maximum likelihood; larger values downweight distant rows more.",
        )
    )
    automatic: bool = declare_setting(
        param.Boolean(
            False,
            label="Choose γ from the data",
            doc="Use the smallest γ that agrees with a very robust fit.",
        )
    )
    share: float = declare_setting(
        param.Number(
            0.3,
            bounds=(0, 0.6),
            step=0.01,
            label="Share of outliers",
            doc="The share of simulated rows that are outliers.",
        )
    )
    distance: float = declare_setting(
        param.Number(
            10.0,
            bounds=(0, MAX_DISTANCE),
            step=0.1,
            label="Their distance",
            doc="The distance of the outliers from the clean rows, in standard deviations.",
        )
    )
    shear: float = declare_setting(
        param.Number(
            0.0,
            bounds=(-3, 3),
            step=0.05,
            label="Shear",
            doc="An affine transformation of the data, which should change no weight.",
        )
    )
    discrete_n: int = declare_setting(
        param.Integer(
            20_000,
            bounds=(200, 100_000),
            step=1000,
            label="Rows drawn",
            doc="The number of rows drawn from each Boltzmann machine.",
        )
    )
    score: str = declare_setting(
        param.Selector(
            label="Score",
            objects={name: key for key, name in figures.SCORE_NAMES.items()},
            doc="The scoring rule that is minimised.",
        )
    )
    holder_t: float = declare_setting(
        param.Number(
            0.5,
            bounds=(0, 1),
            step=0.05,
            label="Hölder t (0: PS, 1: DP)",
            doc="From the pseudo-spherical score (0) to the density-power score (1).",
        )
    )
    flag: str = declare_setting(
        param.Selector(
            label="Flag outliers by",
            objects={
                "5% false discovery rate": "fdr",
                "The 97.5% quantile": "quantile",
                "The estimated share": "count",
            },
            doc="The rule that flags a row as an outlier.",
        )
    )
    refit: bool = declare_setting(
        param.Boolean(
            False,
            label="Refit without the outliers",
            doc="Finish with maximum likelihood on the rows inside the fit.",
        )
    )
    angle: float = declare_setting(
        param.Number(
            -35.0,
            bounds=(-180, 180),
            step=1,
            label="Outliers' direction (°)",
            doc="The direction of the outliers from the clean rows.",
        )
    )
    spread: float = declare_setting(
        param.Number(
            0.7,
            bounds=(0.05, 4),
            step=0.05,
            label="Outliers' spread",
            doc="The standard deviation of the outliers.",
        )
    )
    n: int = declare_setting(
        param.Integer(
            150, bounds=(20, 2000), step=10, label="Rows", doc="The number of simulated rows."
        )
    )
    dimension: int = declare_setting(
        param.Integer(
            2, bounds=(2, 10), label="Variables", doc="The number of simulated variables."
        )
    )
    seed: int = declare_setting(make_seed_parameter(3))
    moved_row: int = declare_setting(
        param.Integer(
            0,
            bounds=(0, MAX_ROWS),
            label="Moved row (0: none)",
            doc="The row, counted from 1, that has been dragged.",
        )
    )
    moved_x: float = declare_setting(
        param.Number(
            0.0,
            bounds=(-MAX_DISPLACEMENT, MAX_DISPLACEMENT),
            label="Its move in x (sd)",
            doc="The displacement of the dragged row in x, in standard deviations.",
        )
    )
    moved_y: float = declare_setting(
        param.Number(
            0.0,
            bounds=(-MAX_DISPLACEMENT, MAX_DISPLACEMENT),
            label="Its move in y (sd)",
            doc="The displacement of the dragged row in y, in standard deviations.",
        )
    )

    @property
    def uses_response(self) -> bool:
        return self.model == "regression"

    def get_idle_controls(self) -> set[str]:
        if self.model == "discrete":
            return CLUSTER_SETTINGS | MOVED_ROW_SETTINGS | FIT_SETTINGS | {"shear", "dimension"}
        idle = {"discrete_n"} | ({"gamma"} if self.automatic else set())
        idle |= set() if self.is_simulated else CLUSTER_SETTINGS | {"dimension", "seed"}
        idle |= set() if self.model == "several" else {"shear", "dimension"}
        idle |= set() if self.model == "regression" else MOVED_ROW_SETTINGS
        return idle | (set() if self.score == "holder" or self.model == "one" else {"holder_t"})
