"""The Matching lab's settings."""

from dataclasses import dataclass
from typing import Any

import param

from statscope_dashboard.frame.data.data_settings import DataSettings
from statscope_dashboard.frame.model.settings import declare_setting
from statscope_dashboard.labs._shared.settings import (
    make_seed_parameter,
)

SIMULATION_ONLY = {"observed", "wrong", "noise", "sampling"}
TABLE_ONLY = {"tags", "second", "third", "test_share"}
SCHEMES = {"Link": "link", "Node": "node"}


@dataclass(frozen=True, kw_only=True, eq=False)
class MatchingLabSettings(DataSettings):
    tags: list[Any] = declare_setting(
        param.List(
            [],
            label="Tag columns",
            doc="Columns of classes or keywords, whose values form a domain.",
        )
    )
    second: list[Any] = declare_setting(
        param.List([], label="Second domain", doc="The columns of the second domain.")
    )
    third: list[Any] = declare_setting(
        param.List([], label="Third domain", doc="The columns of the third domain.")
    )
    log_gamma: float = declare_setting(
        param.Number(
            -1.0,
            bounds=(-3, 0),
            step=0.1,
            label="Regularisation, log₁₀ γ",
            doc="The base-10 logarithm of the ridge penalty.",
        )
    )
    observed: float = declare_setting(
        param.Number(
            0.04,
            bounds=(0.01, 0.3),
            step=0.01,
            label="Share of links seen ε",
            doc="The probability that a true link is observed.",
        )
    )
    wrong: float = declare_setting(
        param.Number(
            0.0,
            bounds=(0, 0.6),
            step=0.05,
            label="Share of wrong links",
            doc="The share of observed links that join unrelated items.",
        )
    )
    robust: bool = declare_setting(
        param.Boolean(False, label="Robust fit", doc="Downweight the links between distant items.")
    )
    resampling: str = declare_setting(
        param.Selector(
            objects=SCHEMES,
            label="Cross-validate by",
            doc="Hold out single links, or all the links of an item.",
        )
    )
    sampling: str = declare_setting(
        param.Selector(
            objects=SCHEMES,
            label="Links were sampled by",
            doc="Whether the simulation observes single links or whole items.",
        )
    )
    noise: float = declare_setting(
        param.Number(
            0.5,
            bounds=(0.1, 2),
            step=0.1,
            label="Noise sd",
            doc="The standard deviation of the noise in each column.",
        )
    )
    n_components: int = declare_setting(
        param.Integer(
            0,
            bounds=(0, 20),
            label="Components (0: automatic)",
            doc="The dimension of the common space.",
        )
    )
    rescale: bool = declare_setting(
        param.Boolean(
            True,
            label="Give columns equal scales",
            doc="Standardise the columns before the ridge penalty applies.",
        )
    )
    test_share: float = declare_setting(
        param.Number(
            0.25,
            bounds=(0, 0.5),
            step=0.05,
            label="Share of rows held out",
            doc="The share of rows on which retrieval is scored.",
        )
    )
    n_resamples: int = declare_setting(
        param.Integer(
            30,
            bounds=(5, 200),
            step=5,
            label="Splits",
            doc="The number of cross-validation splits.",
        )
    )
    seed: int = declare_setting(make_seed_parameter())
    item: int = declare_setting(
        param.Integer(
            -1,
            bounds=(-1, 10**9),
            label="Query item",
            precedence=-1,
            doc="The index of the item whose neighbours are retrieved.",
        )
    )

    def get_idle_controls(self) -> set[str]:
        return TABLE_ONLY if self.is_simulated else SIMULATION_ONLY
