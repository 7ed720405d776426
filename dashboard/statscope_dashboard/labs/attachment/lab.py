"""Do the rich get richer, and how fast?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
import param

from statscope import AttachmentResult, attachment_function, grow_network
from statscope.checks import FloatArray
from statscope.networks.attachment import SMOOTHINGS, power_attachment
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.data.data_model import Example
from statscope_dashboard.frame.data.data_settings import DataSettings
from statscope_dashboard.frame.lab import DataLab
from statscope_dashboard.frame.model.analysis import Analysis, Files, View
from statscope_dashboard.frame.model.settings import declare_setting
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs._shared.edge_lists import get_chosen_columns, suggest_edge_settings
from statscope_dashboard.labs._shared.settings import make_seed_parameter
from statscope_dashboard.labs.attachment import figures
from statscope_dashboard.labs.attachment.layout import MAX_NODES, GrowthLayout

SIMULATION_ONLY = {"exponent", "n_steps", "edges_per_step", "saturation", "shuffle_times", "seed"}
COLUMNS = ("source", "target", "time")


class AttachmentLabResult(NamedTuple):
    """``truth`` is a simulation's attachment at each degree of the table."""

    fit: AttachmentResult
    sketch: GrowthLayout
    truth: FloatArray | None


@dataclass(frozen=True, kw_only=True, eq=False)
class AttachmentLabSettings(DataSettings):
    source: Any = declare_setting(
        param.Parameter(None, label="Source", doc="The column with the first end of each edge.")
    )
    target: Any = declare_setting(
        param.Parameter(None, label="Target", doc="The column with the second end of each edge.")
    )
    time: Any = declare_setting(
        param.Parameter(
            None, label="Time", doc="The column with the time at which each edge formed."
        )
    )
    exponent: float = declare_setting(
        param.Number(
            1.0,
            bounds=(0, 1.5),
            step=0.05,
            label="True exponent α",
            doc="Attachment is proportional to the degree to this power.",
        )
    )
    n_steps: int = declare_setting(
        param.Integer(
            1000,
            bounds=(100, 2000),
            step=50,
            label="Steps",
            doc="The number of nodes that arrive, one in each step.",
        )
    )
    shuffle_times: bool = declare_setting(
        param.Boolean(
            False,
            label="Shuffle the times",
            doc="Permute the times of the edges, which destroys their order.",
        )
    )
    n_bins: int = declare_setting(
        param.Integer(
            50, bounds=(5, 100), label="Bins", doc="The number of logarithmic bins of the degree."
        )
    )
    smoothing: str | float = declare_setting(
        param.Selector(
            objects={"Cross-validated": "auto"} | {f"r = {r:g}": r for r in (1.0, *SMOOTHINGS)},
            label="Smoothing",
            doc="The strength of the penalty on the curvature of the estimate.",
        )
    )
    n_drawn: int = declare_setting(
        param.Integer(
            MAX_NODES,
            bounds=(2, MAX_NODES),
            label="Replay: nodes so far",
            doc="The number of earliest nodes that are drawn.",
        )
    )
    large: str = declare_setting(
        param.Selector(
            objects={"Network": "network", "Estimate": "estimate"},
            label="Enlarge",
            doc="The figure that takes the main position.",
        )
    )
    directed: bool = declare_setting(
        param.Boolean(
            True, label="Directed edges", doc="Count only the incoming edges in a degree."
        )
    )
    edges_per_step: int = declare_setting(
        param.Integer(
            5,
            bounds=(1, 10),
            label="Edges per step",
            doc="The number of edges that each new node adds.",
        )
    )
    saturation: int = declare_setting(
        param.Integer(
            0,
            bounds=(0, 100),
            label="Level off at degree (0: never)",
            doc="The degree beyond which attachment stops growing.",
        )
    )
    seed: int = declare_setting(make_seed_parameter())

    def get_idle_controls(self) -> set[str]:
        return {*COLUMNS, "directed"} if self.is_simulated else SIMULATION_ONLY


class AttachmentAnalysis(Analysis[AttachmentLabSettings, AttachmentLabResult]):
    def compute(
        self,
        settings: AttachmentLabSettings,
        previous: View[AttachmentLabSettings, AttachmentLabResult] | None,
    ) -> Iterator[AttachmentLabResult]:
        edges = (
            grow_network(**_get_simulation_options(settings))
            if settings.is_simulated
            else settings.X
        )
        fit, truth = attachment_function(edges, **_get_fit_options(settings)), None
        if settings.is_simulated:
            truth = power_attachment(
                fit.table["degree"], settings.exponent, settings.saturation or None
            )
        yield AttachmentLabResult(fit, GrowthLayout.from_result(fit), truth)

    def get_library_result(self, result: AttachmentLabResult) -> AttachmentResult:
        return result.fit

    def build_figures(
        self, result: AttachmentLabResult, settings: AttachmentLabSettings
    ) -> dict[str, Figure]:
        fit, large = result.fit, settings.large == "network"
        is_power = settings.is_simulated and not settings.saturation
        pair = {
            "network": figures.build_network_figure(result.sketch, settings.n_drawn, large),
            "estimate": figures.build_estimate_figure(fit, result.truth, not large),
        }
        shown = {settings.large: pair[settings.large]} | pair
        shown["exponents"] = figures.build_exponents_figure(
            fit, settings.exponent if is_power else None
        )
        shown["degrees"] = figures.build_degrees_figure(fit)
        return shown | (
            {"validation": figures.build_validation_figure(fit)} if len(fit.validation) else {}
        )

    def format_summary(self, result: AttachmentLabResult, settings: AttachmentLabSettings) -> str:
        fit = result.fit
        exponent, lower, upper = fit.exponents.loc["pafit"]
        known = settings.is_simulated and not settings.saturation
        truth = f"; the truth is {settings.exponent:g}" if known else ""
        meaning = (
            "degree has no clear effect on the rate of new edges"
            if lower <= 0 <= upper
            else f"twice the degree goes with about {2**exponent:.2f} times the rate of new edges"
        )
        if settings.is_simulated and settings.shuffle_times:
            meaning = "the times are shuffled, so this says nothing about how the network grew"
        return (
            f"The exponent is {exponent:.2f} (95% interval {lower:.2f} to {upper:.2f}{truth}): "
            f"{meaning}. The largest hub has {fit.hub_share:.1%} of the "
            f"{len(fit.timeline.step):,} edges."
        )

    def format_notes(
        self, result: AttachmentLabResult, settings: AttachmentLabSettings
    ) -> list[str]:
        caveat = (
            "Nodes that are attractive for other reasons can pass for attachment, and the "
            "interval takes edges to be independent."
        )
        return [*result.fit.notes, *([] if settings.is_simulated else [caveat])]

    def generate_code(
        self, result: AttachmentLabResult, settings: AttachmentLabSettings
    ) -> list[str]:
        source = "edges = X"
        if settings.is_simulated:
            source = format_call(
                "edges = statscope.grow_network", **_get_simulation_options(settings)
            )
        fit = format_call(
            "result = statscope.attachment_function", Code("edges"), **_get_fit_options(settings)
        )
        return [source, fit, "print(result.exponents)", "table = result.table"]

    def get_downloads(self, result: AttachmentLabResult, settings: AttachmentLabSettings) -> Files:
        return {"exponents.csv": lambda: result.fit.exponents}

    def build_table(
        self, result: AttachmentLabResult, settings: AttachmentLabSettings
    ) -> pd.DataFrame:
        return result.fit.table


ANALYSIS = AttachmentAnalysis()


class AttachmentLab(DataLab[AttachmentLabSettings]):
    """Estimate how the chance of gaining an edge grows with the edges that a node has."""

    slug = "attachment"
    title = "Attachment"
    question = "Do the rich get richer, and how fast?"
    summary = "Grow a network, then read the rule of its growth back from the order of its edges."
    citations = (
        "Pham, Sheridan and Shimodaira (2015). PAFit: a statistical method for measuring "
        "preferential attachment in temporal complex networks. PLoS ONE 10, e0137796.",
    )
    examples = {
        "grown": Example("Simulated growth", simulated=True),
        "pubmed": Example("PubMed citations"),
        "messages": Example("Student messages"),
    }
    main_controls = (
        "dataset", "source", "target", "time", "exponent", "n_steps", "shuffle_times", "n_bins",
        "smoothing", "n_drawn", "large",
    )  # fmt: skip
    column_settings = (*DataLab.column_settings, *COLUMNS)
    display_settings = ("n_drawn", "large")

    def select_analysis(self, settings: AttachmentLabSettings) -> AttachmentAnalysis:
        return ANALYSIS

    def get_initial_settings(self, dataset: str) -> dict[str, Any]:
        table = self.get_table(dataset) if dataset in self.examples else None
        guess = {} if table is None else self.guess_settings(table)
        return super().get_initial_settings(dataset) | guess

    @classmethod
    def guess_settings(cls, table: pd.DataFrame) -> dict[str, Any]:
        return suggest_edge_settings(table, COLUMNS) | {"large": "estimate"}


def _get_simulation_options(settings: AttachmentLabSettings) -> dict[str, Any]:
    return {
        "exponent": settings.exponent,
        "n_steps": settings.n_steps,
        "edges_per_step": settings.edges_per_step,
        "shuffle_times": settings.shuffle_times,
        "saturation": settings.saturation or None,
        "rng": settings.seed,
    }


def _get_fit_options(settings: AttachmentLabSettings) -> dict[str, Any]:
    directed = settings.is_simulated or settings.directed
    options = {"n_bins": settings.n_bins, "smoothing": settings.smoothing, "directed": directed}
    return options | get_chosen_columns(settings, COLUMNS)
