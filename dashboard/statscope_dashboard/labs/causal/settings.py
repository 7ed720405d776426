"""The settings of the causal lab."""

from dataclasses import dataclass
from typing import Any

import param

from statscope_dashboard.frame.model.settings import declare_setting
from statscope_dashboard.labs._shared.settings import make_seed_parameter
from statscope_dashboard.labs.multiscale import MultiscaleSettings

METHODS = {"DirectLiNGAM": "direct", "ParceLiNGAM": "parce", "Bayesian (experimental)": "bayes"}
PAIR = ("first", "second")
SIMULATION_SETTINGS = ("n_rows", "shape", "confounding", "n_hidden", "data_seed")
BOOTSTRAP_SETTINGS = ("n_resamples", "automatic_sizes", "sizes", "n_scales", "fit", "seed", "level")


@dataclass(frozen=True, kw_only=True, eq=False)
class CausalLabSettings(MultiscaleSettings):
    method: str = declare_setting(
        param.Selector(
            objects=METHODS,
            label="Method",
            doc="The estimator: ParceLiNGAM and the Bayesian test allow for latent confounders.",
        )
    )
    # Table preparation excludes the response from the variables, and allows it to be text.
    response: Any = declare_setting(
        param.Parameter(
            None,
            label="Groups",
            doc="A column of labels, whose groups share one causal order.",
            precedence=0,
        )
    )
    first: Any = declare_setting(
        param.Parameter(None, label="One variable", doc="The first variable of the Bayesian test.")
    )
    second: Any = declare_setting(
        param.Parameter(None, label="The other", doc="The second variable of the Bayesian test.")
    )
    shape: float = declare_setting(
        param.Number(
            -1.0,
            bounds=(-1, 1),
            step=0.05,
            label="Error shape (0 is Gaussian)",
            doc="The error distribution, from uniform (−1) through Gaussian (0) to Laplace (1).",
        )
    )
    confounding: float = declare_setting(
        param.Number(
            0.0,
            bounds=(0, 2),
            step=0.05,
            label="Latent confounder",
            doc="The standard deviation of an unobserved term added to the first two variables.",
        )
    )
    n_hidden: int = declare_setting(
        param.Integer(
            1,
            bounds=(1, 10),
            label="Latent variables in the confounder",
            doc="The number of independent variables whose sum is the confounder.",
        )
    )
    n_rows: int = declare_setting(
        param.Integer(
            300,
            bounds=(30, 2000),
            step=10,
            label="Rows n",
            doc="The simulated sample size, per group.",
        )
    )
    difference: float = declare_setting(
        param.Number(
            0.4,
            bounds=(0, 0.8),
            step=0.05,
            label="Difference in A → B",
            doc="How much smaller the coefficient of A → B is in the second group.",
        )
    )
    block_length: int = declare_setting(
        param.Integer(
            1,
            bounds=(1, 10_000),
            label="Block length (time series)",
            doc="The number of consecutive rows that are resampled together.",
        )
    )
    autocorrelation: float = declare_setting(
        param.Number(
            0.8,
            bounds=(0, 0.95),
            step=0.05,
            label="Autocorrelation",
            doc="The lag-1 correlation of the simulated errors.",
        )
    )
    level: float = declare_setting(
        param.Number(
            0.95,
            bounds=(0.5, 0.99),
            step=0.01,
            label="Level",
            doc="The AU value that an edge must reach to be drawn solid.",
        )
    )
    edge: int = declare_setting(
        param.Integer(
            0,
            bounds=(0, 100_000),
            label="Selected edge (0: automatic)",
            doc="The edge whose residuals and scaling curve are shown.",
        )
    )
    data_seed: int = declare_setting(
        make_seed_parameter(label="Seed of the data", doc="The seed of the simulated data.")
    )

    @property
    def uses_response(self) -> bool:
        return self.response is not None

    @property
    def has_groups(self) -> bool:
        return self.dataset == "groups" or (self.uses_response and not self.is_simulated)

    @property
    def active_method(self) -> str:
        """Only DirectLiNGAM supports groups."""
        return "direct" if self.has_groups else self.method

    @property
    def uses_blocks(self) -> bool:
        return self.active_method != "bayes" and (self.dataset == "series" or not self.is_simulated)

    def get_idle_controls(self) -> set[str]:
        method = self.active_method
        idle = {
            "response": self.is_simulated or method != "direct",
            "method": self.has_groups,
            "difference": self.dataset != "groups",
            "autocorrelation": self.dataset != "series",
            "block_length": not self.uses_blocks,
            "edge": method == "bayes",
            **dict.fromkeys(PAIR, self.is_simulated or method != "bayes"),
            **dict.fromkeys(SIMULATION_SETTINGS, not self.is_simulated),
            **dict.fromkeys(BOOTSTRAP_SETTINGS, method != "direct"),
        }
        return super().get_idle_controls() | {name for name, is_idle in idle.items() if is_idle}

    def get_simulation_options(self) -> dict[str, Any]:
        return {
            "graph": "pair" if self.dataset == "pair" else "network",
            "n_rows": self.n_rows,
            "shape": self.shape,
            "confounding": self.confounding,
            "n_hidden": self.n_hidden,
            **({"difference": self.difference} if self.dataset == "groups" else {}),
            **({"autocorrelation": self.autocorrelation} if self.dataset == "series" else {}),
            "rng": self.data_seed,
        }

    def get_block_options(self) -> dict[str, int]:
        return {"block_length": self.block_length} if self.uses_blocks else {}

    def get_resampling_options(self) -> dict[str, Any]:
        return self.get_block_options() | super().get_resampling_options()
