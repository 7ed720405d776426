"""The causal lab's three views: DirectLiNGAM, ParceLiNGAM and the Bayesian direction test."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import pandas as pd

import statscope_data
from statscope import (
    CausalResult,
    DirectionResult,
    InputError,
    LingamResult,
    bayesian_direction,
    lingam,
    parce_lingam,
    simulate_causal,
    stream_causal_bootstrap,
)
from statscope.results import format_truncated_list
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.model.analysis import Analysis, Files, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs._shared.graph_layout import truncate_node_name
from statscope_dashboard.labs.causal import figures, summaries
from statscope_dashboard.labs.causal.graph import build_graph_figure
from statscope_dashboard.labs.causal.settings import CausalLabSettings
from statscope_dashboard.labs.multiscale import build_au_curve_figure, extend_or_restart

MAX_VARIABLES = 30
SACHS_NOTE = "The table pools several experiments, and the reference holds a cycle."

EstimateT = TypeVar("EstimateT", CausalResult, LingamResult, DirectionResult)


@dataclass(frozen=True, eq=False)
class CausalLabResult(Generic[EstimateT]):
    """The library's ``estimate``, its LiNGAM ``model``, and the true or accepted graph."""

    estimate: EstimateT
    model: LingamResult
    reference: pd.DataFrame | None


DirectLabResult = CausalLabResult[CausalResult]
ParceLabResult = CausalLabResult[LingamResult]
BayesianLabResult = CausalLabResult[DirectionResult]


class CausalAnalysis(Analysis[CausalLabSettings, CausalLabResult[EstimateT]]):
    @abstractmethod
    def generate_fit_code(
        self, result: CausalLabResult[EstimateT], settings: CausalLabSettings
    ) -> list[str]:
        """Lines of Python that compute ``result`` from ``X``."""

    def generate_code(
        self, result: CausalLabResult[EstimateT], settings: CausalLabSettings
    ) -> list[str]:
        call = format_call("data = statscope.simulate_causal", **settings.get_simulation_options())
        simulation: list[str] = [call, "X = data.X"] if settings.is_simulated else []
        return [*simulation, *self.generate_fit_code(result, settings), "table = result.table"]

    def format_notes(
        self, result: CausalLabResult[EstimateT], settings: CausalLabSettings
    ) -> list[str]:
        notes: list[str] = [*result.estimate.notes, *self.format_method_notes(result, settings)]
        if (groups := result.model.groups) is not None:
            notes.insert(
                0, f"The groups are {format_truncated_list(groups)}. They share one order."
            )
        return [*notes, SACHS_NOTE] if settings.dataset == "sachs" else notes

    def format_method_notes(
        self, result: CausalLabResult[EstimateT], settings: CausalLabSettings
    ) -> list[str]:
        return []

    def build_table(
        self, result: CausalLabResult[EstimateT], settings: CausalLabSettings
    ) -> pd.DataFrame:
        return result.estimate.table

    def get_library_result(self, result: CausalLabResult[EstimateT]) -> EstimateT:
        return result.estimate


class DirectAnalysis(CausalAnalysis[CausalResult]):
    def compute(
        self, settings: CausalLabSettings, previous: View[CausalLabSettings, DirectLabResult] | None
    ) -> Iterator[DirectLabResult]:
        X, groups, reference = _load_data(settings, MAX_VARIABLES)
        stream = partial(
            stream_causal_bootstrap,
            X,
            groups=groups,
            n_resamples=settings.n_resamples,
            **settings.get_resampling_options(),
        )
        for estimate in extend_or_restart(stream, previous.result.estimate if previous else None):
            yield CausalLabResult(estimate, estimate.model, reference)

    def build_figures(
        self, result: DirectLabResult, settings: CausalLabSettings
    ) -> dict[str, Figure]:
        estimate = result.estimate
        built = _build_graph_figures(estimate, result.model, result.reference, settings)
        built["orders"] = figures.build_orders_figure(estimate)
        if _has_two_groups(result.model):
            built["differences"] = figures.build_differences_figure(estimate, settings.level)
        if (edge := _get_selected_edge(result.model, settings)) is not None:
            edge = edge if edge == settings.edge else int(estimate.table["bp"].idxmin())
            name = "→".join(map(truncate_node_name, estimate.table.loc[edge, ["cause", "effect"]]))
            built["curve"] = build_au_curve_figure(estimate.edge_scaling(edge), name)
        return built

    def format_summary(self, result: DirectLabResult, settings: CausalLabSettings) -> str:
        parts = [summaries.format_support(result.estimate, settings.level)]
        if _has_two_groups(result.model):
            parts.append(summaries.format_differences(result.estimate, settings.level))
        return " ".join(
            [
                *parts,
                *summaries.format_comparison(result.model, result.reference, settings.is_simulated),
            ]
        )

    def format_method_notes(
        self, result: DirectLabResult, settings: CausalLabSettings
    ) -> list[str]:
        return summaries.format_undecided_notes(result.estimate, settings.level)

    def generate_fit_code(self, result: DirectLabResult, settings: CausalLabSettings) -> list[str]:
        options = settings.get_resampling_options() | {"n_resamples": result.estimate.n_resamples}
        if settings.has_groups:
            options["groups"] = Code("data.groups" if settings.is_simulated else "y")
        return [
            format_call("result = statscope.causal_bootstrap", Code("X"), **options),
            f"print(result.{'differences' if _has_two_groups(result.model) else 'orders'})",
        ]

    def get_downloads(self, result: DirectLabResult, settings: CausalLabSettings) -> Files:
        files: Files = {"orders.csv": lambda: result.estimate.orders}
        if _has_two_groups(result.model):
            files["differences.csv"] = lambda: result.estimate.differences
        return _get_graph_downloads(result.model, result.reference, files)

    def get_progress(self, result: DirectLabResult) -> float:
        return result.estimate.progress

    def get_completed_counts(self, result: DirectLabResult) -> dict[str, int]:
        return {"n_resamples": result.estimate.n_resamples}


class ParceAnalysis(CausalAnalysis[LingamResult]):
    def compute(
        self, settings: CausalLabSettings, previous: View[CausalLabSettings, ParceLabResult] | None
    ) -> Iterator[ParceLabResult]:
        X, _, reference = _load_data(settings, MAX_VARIABLES)
        model = parce_lingam(X, **settings.get_block_options())
        yield CausalLabResult(model, model, reference)

    def build_figures(
        self, result: ParceLabResult, settings: CausalLabSettings
    ) -> dict[str, Figure]:
        return _build_graph_figures(result.estimate, result.model, result.reference, settings)

    def format_summary(self, result: ParceLabResult, settings: CausalLabSettings) -> str:
        score = summaries.format_comparison(result.model, result.reference, settings.is_simulated)
        return " ".join([summaries.format_partial_order(result.model), *score])

    def generate_fit_code(self, result: ParceLabResult, settings: CausalLabSettings) -> list[str]:
        options = settings.get_block_options()
        return [format_call("result = statscope.parce_lingam", Code("X"), **options)]

    def get_downloads(self, result: ParceLabResult, settings: CausalLabSettings) -> Files:
        return _get_graph_downloads(result.model, result.reference, {})


class BayesianAnalysis(CausalAnalysis[DirectionResult]):
    def compute(
        self,
        settings: CausalLabSettings,
        previous: View[CausalLabSettings, BayesianLabResult] | None,
    ) -> Iterator[BayesianLabResult]:
        X, _, reference = _load_data(settings)
        names = list(X.columns[:2]) if settings.is_simulated else [settings.first, settings.second]
        if names[0] == names[1] or not all(name in X.columns for name in names):
            raise InputError("Choose two different variables, neither of them left out.")
        yield CausalLabResult(bayesian_direction(X[names]), lingam(X[names]), reference)

    def build_figures(
        self, result: BayesianLabResult, settings: CausalLabSettings
    ) -> dict[str, Figure]:
        residuals = _build_residual_figures(
            result.model, _get_selected_edge(result.model, settings)
        )
        return {"evidence": figures.build_evidence_figure(result.estimate)} | residuals

    def format_summary(self, result: BayesianLabResult, settings: CausalLabSettings) -> str:
        truth = " The truth is {} → {}.".format(*result.model.columns)
        return summaries.format_direction(result.estimate) + (
            truth if settings.is_simulated else ""
        )

    def format_method_notes(
        self, result: BayesianLabResult, settings: CausalLabSettings
    ) -> list[str]:
        assumptions = result.model.assumptions
        return result.model.notes if assumptions.too_gaussian or assumptions.binary else []

    def generate_fit_code(
        self, result: BayesianLabResult, settings: CausalLabSettings
    ) -> list[str]:
        pair = Code(f"X[{result.model.columns.tolist()!r}]")
        return [format_call("result = statscope.bayesian_direction", pair)]


def _load_data(
    settings: CausalLabSettings, max_variables: int | None = None
) -> tuple[pd.DataFrame, pd.Series | None, pd.DataFrame | None]:
    """Return the variables, the group labels and the reference graph."""
    if settings.is_simulated:
        data = simulate_causal(**settings.get_simulation_options())
        return data.X, data.groups, data.edges
    if max_variables and settings.X.shape[1] > max_variables:
        raise InputError(
            f"The graph can show {max_variables} variables, not {settings.X.shape[1]:,}. "
            "Choose some of the columns, or call statscope.lingam from Python."
        )
    reference = statscope_data.load("sachs_edges") if settings.dataset == "sachs" else None
    return settings.X, settings.y if settings.uses_response else None, reference


def _has_two_groups(model: LingamResult) -> bool:
    return model.groups is not None and len(model.groups) == 2


def _get_selected_edge(model: LingamResult, settings: CausalLabSettings) -> int | None:
    """Default to the first edge, or to None if there are unordered variables to show."""
    if settings.edge in model.table.index:
        return int(settings.edge)
    return 1 if len(model.table) and not model.n_unordered else None


def _build_residual_figures(model: LingamResult, edge: int | None) -> dict[str, Figure]:
    if edge is None:
        forward, backward = model.both_ways(*model.columns[model.positions[:2]])
    else:
        group, cause, effect = (column[edge - 1] for column in model.edges)
        forward, backward = model.both_ways(model.columns[cause], model.columns[effect], group)
    unordered = {forward.regressor, forward.response} <= set(model.unordered)
    return {
        "forward": figures.build_residuals_figure(forward, unordered=unordered),
        "backward": figures.build_residuals_figure(backward, reverse=True, unordered=unordered),
    }


def _build_graph_figures(
    estimate: CausalResult | LingamResult,
    model: LingamResult,
    reference: pd.DataFrame | None,
    settings: CausalLabSettings,
) -> dict[str, Figure]:
    edge = _get_selected_edge(model, settings)
    return {
        "graph": build_graph_figure(estimate, settings.level, reference, edge),
        **_build_residual_figures(model, edge),
        "assumptions": figures.build_assumptions_figure(model),
    }


def _get_graph_downloads(
    model: LingamResult, reference: pd.DataFrame | None, method_files: Files
) -> Files:
    files: Files = {"assumptions.csv": lambda: model.assumptions.table, **method_files}
    if reference is not None:
        files["score.csv"] = lambda: model.compare(reference)
    return files
