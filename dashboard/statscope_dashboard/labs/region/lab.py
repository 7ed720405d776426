"""The lab for the problem of regions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import param

from statscope import (
    AccuracyOrders,
    Cone,
    Hyperbola,
    RegionResult,
    RejectionStudy,
    Sphere,
    accuracy_orders,
    region_test,
    rejection_study,
)
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.lab import Lab
from statscope_dashboard.frame.model.analysis import Analysis, View
from statscope_dashboard.frame.model.settings import Settings, declare_setting
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs.region import figures
from statscope_dashboard.labs.region.figures import format_method_name, format_p

MAX_COORDINATE = 12.0
_PUBLISHED_POINT = {"u": 0.70711, "v": 1.63299, "shift": 0.0}
PRESETS: dict[str, dict[str, Any]] = {
    "cone": _PUBLISHED_POINT | {"shape": "cone"},
    "rounded": _PUBLISHED_POINT | {"shape": "hyperbola", "h0": 0.1},
    "far": {"shape": "cone", "u": 3.18198, "v": 0.20412, "shift": 0.0},
    "sphere": {"shape": "sphere", "radius": 3.16228, "dimension": 4, "u": 0.0, "v": 5.17687},
}
PUBLISHED_EXAMPLE_NOTE = (
    "The published example (Shimodaira 2016) gives BP 0.018, AU2 0.046, AU3 0.062, DBP 0.061, "
    "DAU 0.069 and MC 0.069. Its BP matches h0 = 0.1 and the other five match the cone; "
    "neither region gives all six."
)

_get_rejection_study = lru_cache(maxsize=64)(rejection_study)
_get_accuracy_orders = lru_cache(maxsize=64)(accuracy_orders)


class RegionLabResult(NamedTuple):
    test: RegionResult
    study: RejectionStudy
    orders: AccuracyOrders


@dataclass(frozen=True, kw_only=True, eq=False)
class RegionLabSettings(Settings):
    preset: str = declare_setting(
        param.Selector(
            label="Example",
            objects={
                "Published: the cone": "cone",
                "Published: h0 = 0.1": "rounded",
                "Far from the vertex": "far",
                "Sphere in 4 dimensions": "sphere",
                "Your own setting": "own",
            },
            doc="A worked example, which sets the hypothesis and the observation.",
        )
    )
    shape: str = declare_setting(
        param.Selector(
            label="Hypothesis H",
            objects=["cone", "hyperbola", "sphere"],
            doc="The shape of the hypothesis region.",
        )
    )
    h0: float = declare_setting(
        param.Number(
            0.1,
            bounds=(0, 4),
            step=0.05,
            label="Flatness h0",
            doc="How much the vertex is rounded; 0 gives the cone.",
        )
    )
    radius: float = declare_setting(
        param.Number(
            3.16228,
            bounds=(2, 8),
            step=0.1,
            label="Radius",
            doc="The radius of the spherical region.",
        )
    )
    dimension: int = declare_setting(
        param.Integer(
            4,
            bounds=(2, 10),
            label="Dimensions",
            doc="The number of dimensions of the observation.",
        )
    )
    u: float = declare_setting(
        param.Number(
            _PUBLISHED_POINT["u"],
            bounds=(-MAX_COORDINATE, MAX_COORDINATE),
            step=0.05,
            label="Observation u",
            doc="The first coordinate of the observation.",
        )
    )
    v: float = declare_setting(
        param.Number(
            _PUBLISHED_POINT["v"],
            bounds=(-MAX_COORDINATE, MAX_COORDINATE),
            step=0.05,
            label="Observation v",
            doc="The second coordinate of the observation.",
        )
    )
    scale: float = declare_setting(
        param.Number(
            1.0,
            bounds=(0.1, 3),
            step=0.05,
            label="Cloud's scale σ²",
            doc="The variance of the resamples that are drawn as a cloud.",
        )
    )
    shift: float = declare_setting(
        param.Number(
            0.0,
            bounds=(-1.5, 1.5),
            step=0.1,
            label="Misplace the projection",
            doc="The displacement of the double bootstrap's centre along the boundary.",
        )
    )
    alpha: float = declare_setting(
        param.Number(
            0.05,
            bounds=(0.01, 0.2),
            step=0.01,
            label="Level α",
            doc="The significance level of the tests.",
        )
    )

    def get_idle_controls(self) -> set[str]:
        if self.shape == "sphere":
            return {"h0", "shift"}
        return {"radius", "dimension"} | ({"h0"} if self.shape == "cone" else set())


class RegionAnalysis(Analysis[RegionLabSettings, RegionLabResult]):
    def compute(
        self, settings: RegionLabSettings, previous: View[RegionLabSettings, RegionLabResult] | None
    ) -> Iterator[RegionLabResult]:
        y, region, shift = _build_test_arguments(settings)
        yield RegionLabResult(
            region_test(y, region, shift=shift),
            _get_rejection_study(region, alpha=settings.alpha, shift=shift, dimension=len(y)),
            _get_accuracy_orders(alpha=settings.alpha, shift=shift),
        )

    def get_library_result(self, result: RegionLabResult) -> RegionResult:
        return result.test

    def build_figures(
        self, result: RegionLabResult, settings: RegionLabSettings
    ) -> dict[str, Figure]:
        test, study, orders = result
        return {
            "plane": figures.build_plane_figure(test, study, settings.scale),
            "p-values": figures.build_p_values_figure(test, study.alpha),
            "z-curve": figures.build_z_curve_figure(test, settings.scale),
            "bias": figures.build_bias_figure(study),
            "curvature": figures.build_curvatures_figure(study.region, study.dimension),
            "orders": figures.build_orders_figure(orders),
        }

    def format_summary(self, result: RegionLabResult, settings: RegionLabSettings) -> str:
        test, level = result.test, f"{settings.alpha:.0%}"
        rejecting = [
            format_method_name(name) for name, p in test.p_values.items() if p < settings.alpha
        ]
        if not rejecting:
            verdict = f"No method rejects H at {level}"
        elif len(rejecting) == len(test.p_values):
            verdict = f"Every method rejects H at {level}"
        else:
            verdict = f"At {level}, H is rejected by {', '.join(rejecting)} but not by the others"
        exact_sentence = (
            "" if test.exact is None else f" The exact p-value is {format_p(test.exact)}."
        )
        return (
            f"{verdict}. The ordinary bootstrap gives {format_p(test.bp)}; corrected for the "
            f"boundary's curvature (DAU), that becomes {format_p(test.dau)}.{exact_sentence}"
        )

    def format_notes(self, result: RegionLabResult, settings: RegionLabSettings) -> list[str]:
        notes = [PUBLISHED_EXAMPLE_NOTE] if settings.preset in ("cone", "rounded") else []
        if len(result.test.y) > 2:
            notes.append("The cloud is seen along its other axes: dots over H miss it there.")
        return [*notes, *result.test.notes]

    def generate_code(self, result: RegionLabResult, settings: RegionLabSettings) -> list[str]:
        y, region, shift = _build_test_arguments(settings)
        return [
            f"region = statscope.{region!r}",
            format_call("result = statscope.region_test", y, Code("region"), shift=shift),
            format_call(
                "bias = statscope.rejection_study",
                Code("region"),
                alpha=settings.alpha,
                shift=shift,
                dimension=len(y),
            ),
            format_call("orders = statscope.accuracy_orders", alpha=settings.alpha, shift=shift),
            "table = result.table",
        ]

    def build_table(self, result: RegionLabResult, settings: RegionLabSettings) -> pd.DataFrame:
        return result.test.table


ANALYSIS = RegionAnalysis()


class RegionLab(Lab[RegionLabSettings]):
    """Drag an observation around a hypothesis, and watch five bootstrap p-values follow."""

    slug = "region"
    title = "Region"
    question = "Why is the bootstrap probability biased, and what cures it?"
    summary = "Drag a point around a curved hypothesis and watch five p-values disagree."
    citations = (
        "Shimodaira (2014). Higher-order accuracy of multiscale-double bootstrap for testing "
        "regions. Journal of Multivariate Analysis 130, 208-223.",
    )
    main_controls = ("preset", "shape", "h0", "radius", "dimension", "u", "v", "scale", "shift")
    display_settings = ("scale", "preset")

    def __init__(self, **settings: Any) -> None:
        super().__init__(**PRESETS.get(settings.get("preset", ""), {}) | settings)
        self._update_preset()
        # Runs after the widgets' watchers; otherwise the menu would show a stale preset.
        self.param.watch(self._on_setting_changed, self.get_setting_names(), precedence=1)

    def reset(self, **settings: Any) -> None:
        defaults = {name: type(self).param[name].default for name in self.get_setting_names()}
        values = defaults | PRESETS.get(settings.get("preset", ""), {}) | settings
        # The default name could be the only change, and would then load its example.
        super().reset(**values | {"preset": _find_preset(values)})

    def _on_setting_changed(self, *events: param.parameterized.Event) -> None:
        if [event.name for event in events] == ["preset"]:
            self.param.update(PRESETS.get(self.preset, {}))
        else:
            self._update_preset()

    def _update_preset(self) -> None:
        self.preset = _find_preset(self.param.values())

    def select_analysis(self, settings: RegionLabSettings) -> RegionAnalysis:
        return ANALYSIS

    def on_drag(self, figure: str, x: float, y: float, *, start: bool) -> None:
        self.on_tap(figure, x, y)

    def on_tap(self, figure: str, x: float, y: float) -> None:
        if figure == "plane":
            u, v = np.clip([x, y], -MAX_COORDINATE, MAX_COORDINATE).round(3).tolist()
            self.param.update(u=u, v=v)


def _find_preset(values: dict[str, Any]) -> str:
    """The name of the example that these settings hold, or "own"."""
    return next(
        (name for name, preset in PRESETS.items() if preset.items() <= values.items()), "own"
    )


def _build_test_arguments(
    settings: RegionLabSettings,
) -> tuple[list[float], Hyperbola | Sphere, float]:
    y = [settings.u, settings.v]
    if settings.shape == "sphere":
        return y + [0.0] * (settings.dimension - 2), Sphere(settings.radius), 0.0
    return y, Cone() if settings.shape == "cone" else Hyperbola(settings.h0), settings.shift
