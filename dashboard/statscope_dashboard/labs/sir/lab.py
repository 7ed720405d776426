"""Which few directions carry all the information about y?"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd
import param

from statscope import (
    MaZhuResult,
    ParadoxResult,
    SirResult,
    ma_zhu,
    simulate_index,
    sir,
    slice_count_errors,
    stream_paradox,
)
from statscope.checks import FloatArray, Table
from statscope.reduction.equation.run import CENTRINGS
from statscope.reduction.moments.result import METHOD_NAMES
from statscope.reduction.moments.run import SLICED_METHODS
from statscope.reduction.response import holds_classes
from statscope.reduction.simulation.designs import VARIABLES
from statscope_dashboard.frame.data_lab import DataLab, Example
from statscope_dashboard.frame.downloads import Files
from statscope_dashboard.frame.figure import Figure
from statscope_dashboard.frame.script import Code, call
from statscope_dashboard.frame.view import Settings
from statscope_dashboard.labs.model_export import (
    build_model_table,
)
from statscope_dashboard.labs.settings import picked, seed_parameter
from statscope_dashboard.labs.sir import figures, paradox_figures, sentences

MAX_SLICES = 25  # half the smallest simulated sample
BEND = 0.3
SLICES_ONLY = {
    "dataset",
    "method",
    "n_slices",
    "n_directions",
    "refine",
    "alpha",
    "ridge",
    "n_components",
}
PARADOX_ONLY = {"link", "bent", "coefficient", "n_resamples"}


class Directions(NamedTuple):
    """The slices view. ``truth`` and ``errors`` belong to simulations."""

    fit: SirResult
    refined: MaZhuResult | None
    truth: FloatArray | None
    errors: pd.DataFrame | None


Outcome = Directions | ParadoxResult


class ReductionLab(DataLab):
    """Slice a response to find the directions behind it, and see why knowing less helps."""

    slug = "sir"
    title = "SIR"
    question = "Which few directions carry all the information about y?"
    summary = "Slice the response to find them, then meet an estimator that gains by knowing less."
    citations = (
        "Li (1991). Sliced inverse regression for dimension reduction. Journal of the American "
        "Statistical Association 86, 316-327.",
        "Ma and Zhu (2013). Efficiency loss and the linearity condition in dimension reduction. "
        "Biometrika 100, 371-383.",
    )
    examples = {
        "athletes": Example("Australian athletes", {"response": "LBM"}),
        "penguins": Example(
            "Penguin species",
            {"response": "species", "exclude": ["island", "sex", "year"], "drop_gaps": True},
        ),
        "wave": Example("Simulated: one direction", simulated=True),
        "symmetric": Example("Simulated: symmetric link", simulated=True),
        "ratio": Example("Simulated: two directions", simulated=True),
    }
    needs_response = True
    bytes_per_column_pair = 48
    main_controls = (
        "topic",
        "dataset",
        "method",
        "n_slices",
        "n_directions",
        "link",
        "n",
        "refine",
        "bandwidth",
        "bent",
        "coefficient",
    )
    display_settings = ("coefficient",)

    topic = param.Selector(objects={"Slices": "slices", "Paradox": "paradox"}, label="View")
    method = param.Selector(objects={v: k for k, v in METHOD_NAMES.items()}, label="Method")
    n_slices = param.Integer(8, bounds=(2, MAX_SLICES), label="Slices")
    n_directions = param.Integer(0, bounds=(0, 8), label="Directions (0: automatic)")
    refine = param.Boolean(False, label="Refine by Ma-Zhu")
    link = param.Selector(
        objects={"s + sin 2s": "wave", "s (linear)": "linear", "s + (s² − 1)/2": "quadratic"},
        label="Link (s is t in standard units)",
    )
    n = param.Integer(200, bounds=(2 * MAX_SLICES, 2000), step=50, label="Sample size n")
    bandwidth = param.Number(1.0, bounds=(0.25, 4), step=0.05, label="Bandwidth")
    bent = param.Boolean(False, label="Break linearity")
    coefficient = param.Selector(default="x6", objects=VARIABLES[1:], label="Coefficient shown")
    centring = param.Selector(objects=list(CENTRINGS), label="Centring")
    noise = param.Number(0.5, bounds=(0.1, 2), step=0.05, label="Noise sd")
    n_resamples = param.Integer(1000, bounds=(20, 100_000), step=1000, label="Replicates")
    alpha = param.Number(0.05, bounds=(0.01, 0.2), step=0.01, label="Level α")
    ridge = param.Number(0.0, bounds=(0, 2), step=0.01, label="Ridge")
    n_components = param.Integer(0, bounds=(0, 50), label="Principal components (0: none)")
    seed = seed_parameter()

    def __init__(self, data: Table | None = None, **settings: Any) -> None:
        super().__init__(data, **settings)
        self.param.watch(self._follow_control, self.setting_names())

    def _follow_control(self, *events: param.parameterized.Event) -> None:
        changed = [] if self._resetting else [event.name for event in events]
        if changed == ["bent"] and self.bent:
            # The other links are odd, so by symmetry the switch alone would bias nothing.
            self.param.update(link="quadratic", coefficient="x6")
        elif changed == ["dataset"]:  # an upload, which the paradox would not show
            self.topic = "slices"

    @property
    def simulated(self) -> bool:
        return self.topic == "paradox" or super().simulated

    def idle_controls(self) -> set[str]:
        if self.topic == "paradox":
            return SLICES_ONLY
        idle = set(PARADOX_ONLY)
        if not self.simulated:
            idle |= {"n", "noise", "seed"}
        if not self.refine:
            idle |= {"bandwidth", "centring"}
        if self.method not in SLICED_METHODS or self._has_classes():
            idle.add("n_slices")
        return idle

    def _has_classes(self) -> bool:
        table = self.raw_table
        if table is None or self.transpose or list(table.columns).count(self.response) != 1:
            return False
        return holds_classes(table[self.response])

    def compute(self, settings: Settings) -> Iterator[Outcome]:
        if settings.topic == "paradox":
            yield from stream_paradox(
                **_paradox_options(settings), n_resamples=settings.n_resamples
            )
            return
        X, y, truth, errors = settings.X, settings.y, None, None
        if settings.simulated:
            X, y, truth, errors = _simulation(**_sample_options(settings))
        fit = sir(X, y, **_sir_options(settings))
        refined = ma_zhu(X, y, **_refinement(fit, settings)) if settings.refine else None
        yield Directions(fit, refined, truth, errors)

    def library_result(self, outcome: Outcome) -> Any:
        return outcome if isinstance(outcome, ParadoxResult) else outcome.refined or outcome.fit

    def figures(self, outcome: Outcome, settings: Settings) -> dict[str, Figure]:
        if isinstance(outcome, ParadoxResult):
            return {
                "distributions": paradox_figures.distributions(outcome, settings.coefficient),
                "variances": paradox_figures.variances(outcome),
                "geometry": paradox_figures.geometry(outcome.influence),
                "linearity": paradox_figures.linearity(outcome.design),
                "coverage": paradox_figures.coverage(outcome),
            }
        fit, refined, truth, errors = outcome
        shown = {
            "response": figures.response_plot(fit),
            "eigenvalues": figures.eigenvalues(fit),
            "loadings": figures.intervals(refined) if refined else figures.loadings(fit, truth),
        }
        if errors is not None:
            shown["errors"] = figures.errors(errors, settings.n_slices)
        if fit.leading_scores.shape[1] > 1:
            shown |= {"plane": figures.plane(fit), "second": figures.response_plot(fit, 2)}
        return shown

    def sentence(self, outcome: Outcome, settings: Settings) -> str:
        if isinstance(outcome, ParadoxResult):
            return sentences.about_paradox(outcome)
        return sentences.about_directions(outcome.fit, outcome.refined, outcome.truth)

    def notes(self, outcome: Outcome, settings: Settings) -> list[str]:
        if isinstance(outcome, ParadoxResult):
            return sentences.paradox_notes(outcome)
        return sentences.direction_notes(outcome.fit, outcome.refined)

    def code(self, outcome: Outcome, settings: Settings) -> list[str]:
        if isinstance(outcome, ParadoxResult):
            options = _paradox_options(settings) | {"n_resamples": outcome.n_resamples}
            return [call("result = statscope.paradox", **options), "table = result.table"]
        data, lines = (Code("X"), Code("y")), []
        if settings.simulated:
            lines.append(
                call("X, y, truth = statscope.simulate_index", **_sample_options(settings))
            )
        lines.append(call("result = statscope.sir", *data, **_sir_options(settings)))
        if outcome.refined is None:
            return [*lines, "table = result.table"]
        refine = call("refined = statscope.ma_zhu", *data, **_refinement(outcome.fit, settings))
        return [*lines, refine, "table = refined.table"]

    def extra_downloads(self, outcome: Outcome, settings: Settings) -> Files:
        if isinstance(outcome, ParadoxResult):
            return {"geometry.csv": lambda: outcome.influence.table}
        return {
            "scores.csv": lambda: outcome.fit.scores,
            "model.csv": lambda: _build_model(outcome.fit, settings),
            "test.csv": lambda: outcome.fit.test,
        }


def _build_model(fit: SirResult, settings: Settings) -> pd.DataFrame:
    """The equation of each column of ``fit.scores``."""
    return pd.concat(
        build_model_table(pd.Series(weights, fit.variables), -fit.mean @ weights, settings, name)
        for name, weights in zip(fit.table.columns, fit.score_weights.T, strict=False)
    )


@lru_cache(maxsize=16)
def _simulation(**options: Any) -> tuple[pd.DataFrame, pd.Series, FloatArray, pd.DataFrame]:
    X, y, truth = simulate_index(**options)
    return X, y, truth, slice_count_errors(X, y, truth, range(2, MAX_SLICES + 1))


def _sample_options(settings: Settings) -> dict[str, Any]:
    return {
        "link": settings.dataset,
        "n": settings.n,
        "noise": settings.noise,
        "rng": settings.seed,
    }


def _sir_options(settings: Settings) -> dict[str, Any]:
    optional = picked(settings, ("n_directions", "ridge", "n_components"))
    return {
        "method": settings.method,
        "alpha": settings.alpha,
        **({"n_slices": settings.n_slices} if settings.method in SLICED_METHODS else {}),
        **{name: value for name, value in optional.items() if value},
    }


def _refinement(fit: SirResult, settings: Settings) -> dict[str, Any]:
    return {
        "n_directions": settings.n_directions or min(fit.n_directions, 2),
        "bandwidth": settings.bandwidth,
        "centring": settings.centring,
    }


def _paradox_options(settings: Settings) -> dict[str, Any]:
    return _sample_options(settings) | {
        "link": settings.link,
        "bend": BEND if settings.bent else 0.0,
        "bandwidth": settings.bandwidth,
        "centring": settings.centring,
    }
