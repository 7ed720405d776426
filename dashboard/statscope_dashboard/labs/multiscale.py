"""The settings, run reuse and scaling-curve figure shared by the multiscale bootstrap labs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import param

from statscope import ScalingFit
from statscope.bootstrap import CheckpointMismatchError, make_size_grid
from statscope.compute import get_gpu_unavailable_reason
from statscope_dashboard.frame.data.data_settings import DataSettings
from statscope_dashboard.frame.lab import DataLab
from statscope_dashboard.frame.model.settings import declare_setting
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.frame.plotting.plot_function import make_plot_function
from statscope_dashboard.frame.plotting.theme import GREY, P_VALUE_COLOURS
from statscope_dashboard.labs._shared.settings import make_seed_parameter

FITS = {"Line, least squares": "narrow", "Line, likelihood": "binomial", "Curves, by AIC": "wide"}
DEFAULT_SIZES: dict[str, Any] = {"sizes": (0.5, 1.4), "n_scales": 10}


ResultT = TypeVar("ResultT")


@dataclass(frozen=True, kw_only=True, eq=False)
class MultiscaleSettings(DataSettings):
    n_resamples: int = declare_setting(
        param.Integer(
            1000,
            bounds=(10, 1_000_000),
            step=1000,
            label="Replicates per scale",
            doc="The number of resamples at each resample size.",
        )
    )
    automatic_sizes: bool = declare_setting(
        param.Boolean(
            True,
            label="Automatic resample sizes",
            doc="Let the library choose sizes that suit the data and the scaling law.",
        )
    )
    sizes: tuple[float, float] = declare_setting(
        param.Range(
            DEFAULT_SIZES["sizes"],
            bounds=(0.1, 9),
            step=0.1,
            label="Resample sizes m/n",
            doc="The smallest and largest resample size, relative to the sample's.",
        )
    )
    n_scales: int = declare_setting(
        param.Integer(
            DEFAULT_SIZES["n_scales"],
            bounds=(3, 20),
            label="Number of scales",
            doc="The number of resample sizes.",
        )
    )
    fit: str = declare_setting(
        param.Selector(
            objects=FITS,
            label="Scaling law",
            doc="The model of the z-values across scales, and how it is fitted.",
        )
    )
    seed: int = declare_setting(make_seed_parameter())

    def get_idle_controls(self) -> set[str]:
        return super().get_idle_controls() | set(DEFAULT_SIZES if self.automatic_sizes else ())

    def get_resampling_options(self) -> dict[str, Any]:
        options = {"fit": self.fit, "rng": self.seed}
        if self.automatic_sizes:
            return options
        return options | {"relative_sizes": make_size_grid(*self.sizes, self.n_scales)}


@dataclass(frozen=True, kw_only=True, eq=False)
class GpuSettings(MultiscaleSettings):
    """Offers the GPU, where there is one."""

    device: str = declare_setting(
        param.Selector(
            objects={"CPU": "cpu", "GPU": "gpu", "Both": "hybrid"},
            label="Device",
            doc="Where the replicates are computed.",
        )
    )

    def get_idle_controls(self) -> set[str]:
        return super().get_idle_controls() | ({"device"} if get_gpu_unavailable_reason() else set())

    def get_resampling_options(self) -> dict[str, Any]:
        """A link may come from a machine with a GPU. Its seed draws the same resamples on a CPU."""
        uses_cpu = self.device == "cpu" or get_gpu_unavailable_reason()
        return super().get_resampling_options() | ({} if uses_cpu else {"device": self.device})


MultiscaleSettingsT = TypeVar("MultiscaleSettingsT", bound=MultiscaleSettings)


class MultiscaleLab(DataLab[MultiscaleSettingsT]):
    """The library chooses the resample sizes until one of their controls is changed."""

    def reset(self, **settings: Any) -> None:
        super().reset(**{"automatic_sizes": DEFAULT_SIZES.keys().isdisjoint(settings)} | settings)

    @param.depends("sizes", "n_scales", watch=True)
    def _on_sizes_changed(self) -> None:
        if not self._is_resetting and any(getattr(self, k) != v for k, v in DEFAULT_SIZES.items()):
            self.automatic_sizes = False

    @param.depends("automatic_sizes", watch=True)
    def _on_automatic_sizes_changed(self) -> None:
        if self.automatic_sizes:  # or a short link would hold the sizes, and so switch this off
            self.param.update(DEFAULT_SIZES)


def extend_or_restart(
    stream: Callable[..., Iterator[ResultT]], earlier: ResultT | None
) -> Iterator[ResultT]:
    """Extend ``earlier`` if it is a prefix of this run, or else start from the first replicate."""
    for start in (earlier, None):
        with suppress(CheckpointMismatchError):
            yield from stream(extend=start)
            return


def build_au_curve_figure(fit: ScalingFit, name: str = "Hypothesis") -> Figure:
    """Plot one hypothesis's z-values, their fitted curve, and its extrapolation to σ² = −1.

    Parameters
    ----------
    fit : ScalingFit
        Of one hypothesis, such as ``result.scaling[0]``.
    name : str, default "Hypothesis"
        The start of the title.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> from statscope import fit_scaling
    >>> fit = fit_scaling([520, 611, 661], n_resamples=1000, relative_sizes=[0.5, 1, 1.4])
    >>> overlay = plot_au_curve(fit)
    """
    curve, extrapolated_scales = fit.curve(), np.linspace(-1, 1, 21)
    scales, extrapolated = curve.index.to_numpy(), fit.extrapolate(extrapolated_scales)
    has_curve = bool(np.isfinite(extrapolated).all())
    hits = f"in {fit.counts.sum():,.0f} of {fit.n_resamples.sum():,.0f} replicates"
    low, high = curve["psi"] - 2 * curve["se"], curve["psi"] + 2 * curve["se"]
    return Figure(
        [
            marks.segments(scales, low, scales, high),
            marks.points(
                scales,
                curve["psi"],
                "observed",
                color=GREY,
                size=6,
                hover=[
                    f"σ² = {s:.2f}: in {proportion:.1%}" for s, proportion in curve["share"].items()
                ],
            ),
            marks.line(scales, curve["fitted"], "fitted", color=P_VALUE_COLOURS["au"]),
            marks.line(
                extrapolated_scales, extrapolated, color=P_VALUE_COLOURS["au"], dash="dashed"
            ),
            marks.points(
                1, extrapolated[-1], "BP", color=P_VALUE_COLOURS["bp"], size=9, marker="square"
            ),
            marks.points(
                -1, extrapolated[0], "AU", color=P_VALUE_COLOURS["au"], size=15, marker="diamond"
            ),
        ],
        title=f"{name}: AU {fit.au:.3f} ± {fit.se_au:.3f}, SI {fit.si:.2f}, BP {fit.bp:.2f}"
        if has_curve
        else f"{name}: {fit.status}, {hits}",
        xlabel="scale σ² = n/m",
        ylabel="normalised z, ψ",
        xlim=(-1.15, 1.07 * max(scales.max(), 1)),
    )


plot_au_curve = make_plot_function(build_au_curve_figure)
