"""How sure is a network statistic?"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import zip_longest
from typing import Any

import pandas as pd
import param

from statscope import (
    GraphBootstrapResult,
    GraphCoverage,
    RandomGraph,
    stream_graph_bootstrap,
    stream_graph_coverage,
)
from statscope.networks.graph_bootstrap import INTERVALS, SCHEMES, as_network
from statscope.preprocessing import find_adjacency_matrix
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.data.data_model import Example
from statscope_dashboard.frame.data.data_settings import DataSettings
from statscope_dashboard.frame.lab import DataLab
from statscope_dashboard.frame.model.analysis import Analysis, View
from statscope_dashboard.frame.model.settings import declare_setting
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs._shared.edge_lists import get_chosen_columns, suggest_edge_settings
from statscope_dashboard.labs._shared.settings import make_seed_parameter
from statscope_dashboard.labs.graph_bootstrap import figures

COLUMNS = ("source", "target", "weight")
SIMULATION = {"n_nodes", "link_chance", "latent_range", "fixed_nodes", "n_graphs"}


@dataclass(frozen=True)
class GraphBootstrapLabResult:
    bootstrap: GraphBootstrapResult
    study: GraphCoverage | None
    drawing: Figure

    @property
    def progress(self) -> float:
        return min(self.bootstrap.progress, self.study.progress if self.study else 1)


@dataclass(frozen=True, kw_only=True, eq=False)
class GraphBootstrapLabSettings(DataSettings):
    source: Any = declare_setting(
        param.Parameter(None, label="Source", doc="The column with the first end of each edge.")
    )
    target: Any = declare_setting(
        param.Parameter(None, label="Target", doc="The column with the second end of each edge.")
    )
    weight: Any = declare_setting(
        param.Parameter(
            None,
            label="Weight (0: no edge)",
            doc="An optional column of weights; an edge of weight 0 is absent.",
        )
    )
    n_nodes: int = declare_setting(
        param.Integer(
            100,
            bounds=(20, 400),
            step=10,
            label="Nodes",
            doc="The number of nodes in each simulated graph.",
        )
    )
    link_chance: float = declare_setting(
        param.Number(
            0.9,
            bounds=(0.01, 0.95),
            step=0.01,
            label="Link chance",
            doc="The probability of an edge between two nodes within range.",
        )
    )
    latent_range: float = declare_setting(
        param.Number(
            0.18,
            bounds=(0.05, 0.5),
            step=0.01,
            label="Latent range",
            doc="The latent distance within which two nodes can be linked.",
        )
    )
    fixed_nodes: bool = declare_setting(
        param.Boolean(
            False,
            label="Only edges are random",
            doc="Keep the latent positions fixed across the simulated graphs.",
        )
    )
    scheme: str = declare_setting(
        param.Selector(
            objects={v: k for k, v in SCHEMES.items()},
            label="Scheme",
            doc="The resampling scheme that the summary describes.",
        )
    )
    interval: str = declare_setting(
        param.Selector(
            objects={k.capitalize(): k for k in INTERVALS},
            label="Interval",
            doc="How the interval is built from the replicates.",
        )
    )
    level: float = declare_setting(
        param.Number(
            0.95,
            bounds=(0.5, 0.99),
            step=0.01,
            label="Level",
            doc="The confidence level of the intervals.",
        )
    )
    n_resamples: int = declare_setting(
        param.Integer(
            1000,
            bounds=(100, 100_000),
            step=100,
            label="Resamples",
            doc="The number of resamples of each scheme.",
        )
    )
    n_graphs: int = declare_setting(
        param.Integer(
            400,
            bounds=(50, 5000),
            step=50,
            label="Graphs simulated",
            doc="The number of graphs from which coverage is estimated.",
        )
    )
    seed: int = declare_setting(make_seed_parameter())

    def get_idle_controls(self) -> set[str]:
        if not self.is_simulated:
            table = self.raw_table if self.source is self.target is None else None
            is_matrix = table is not None and find_adjacency_matrix(table) is not None
            return SIMULATION | set(COLUMNS if is_matrix else ())
        return {*COLUMNS, *(("latent_range", "fixed_nodes") if self.dataset == "uniform" else ())}


class GraphBootstrapAnalysis(Analysis[GraphBootstrapLabSettings, GraphBootstrapLabResult]):
    def compute(
        self,
        settings: GraphBootstrapLabSettings,
        previous: View[GraphBootstrapLabSettings, GraphBootstrapLabResult] | None,
    ) -> Iterator[GraphBootstrapLabResult]:
        studies: Iterator[GraphCoverage] = iter(())
        if settings.is_simulated:
            model = _build_model(settings)
            network, places = model.draw(settings.seed), model.points(settings.seed)
            studies = stream_graph_coverage(model, n_graphs=settings.n_graphs, rng=settings.seed)
        else:
            network, places = as_network(settings.X, **get_chosen_columns(settings, COLUMNS)), None
        drawing = figures.build_network_figure(network, places)
        results, result, study = (
            stream_graph_bootstrap(network, **_get_fit_options(settings)),
            None,
            None,
        )
        for newer_result, newer_study in zip_longest(results, studies):
            result, study = newer_result or result, newer_study or study
            assert result is not None
            yield GraphBootstrapLabResult(result, study, drawing)

    def get_library_result(self, result: GraphBootstrapLabResult) -> GraphBootstrapResult:
        return result.bootstrap

    def build_figures(
        self, result: GraphBootstrapLabResult, settings: GraphBootstrapLabSettings
    ) -> dict[str, Figure]:
        bootstrap, study, shown = result.bootstrap, result.study, _get_interval_options(settings)
        return {
            "distributions": figures.build_distributions_figure(bootstrap, study, **shown),
            "network": result.drawing,
            **(
                {"coverage": figures.build_coverage_figure(study, settings.scheme, **shown)}
                if study
                else {"influence": figures.build_influence_figure(bootstrap)}
            ),
        }

    def format_summary(
        self, result: GraphBootstrapLabResult, settings: GraphBootstrapLabSettings
    ) -> str:
        row = self.build_table(result, settings).loc[settings.scheme]
        text = (
            f"The clustering coefficient is {row['estimate']:.3g}. {SCHEMES[settings.scheme]}: "
            f"{settings.level:.0%} {row['interval']} interval {row['lower']:.3g} to "
            f"{row['upper']:.3g}."
        )
        if result.study:
            return (
                f"{text} Over {len(result.study.estimates):,} graphs from this model, such "
                f"intervals covered the truth {row['coverage']:.1%} of the time (Monte Carlo error "
                f"{row['se_coverage']:.1%})."
            )
        if settings.scheme == "jackknife":
            return f"{text} In simulations this scheme is conservative: it tends to be too wide."
        return f"{text} One network cannot show how often that covers; the simulations do."

    def format_notes(
        self, result: GraphBootstrapLabResult, settings: GraphBootstrapLabSettings
    ) -> list[str]:
        return [*result.bootstrap.notes, *(result.study.notes if result.study else ())]

    def build_table(
        self, result: GraphBootstrapLabResult, settings: GraphBootstrapLabSettings
    ) -> pd.DataFrame:
        table = result.bootstrap.report(**_get_interval_options(settings))
        if result.study is None:
            return table
        return table.join(
            result.study.report(**_get_interval_options(settings)).drop(columns="interval")
        )

    def generate_code(
        self, result: GraphBootstrapLabResult, settings: GraphBootstrapLabSettings
    ) -> list[str]:
        columns = get_chosen_columns(settings, COLUMNS)
        lines: list[str] = [
            format_call(
                "result = statscope.graph_bootstrap",
                Code("X"),
                **columns,
                **_get_fit_options(settings),
            ),
            format_call("table = result.report", **_get_interval_options(settings)),
        ]
        if not settings.is_simulated:
            return lines
        study = {"n_graphs": settings.n_graphs, "rng": settings.seed}
        return [
            format_call("model = statscope.RandomGraph", **asdict(_build_model(settings))),
            format_call("X = model.draw", seed=settings.seed),
            *lines,
            format_call("study = statscope.graph_coverage", Code("model"), **study),
            format_call("coverage = study.report", **_get_interval_options(settings)),
            'table = table.join(coverage.drop(columns="interval"))',
        ]

    def get_completed_counts(self, result: GraphBootstrapLabResult) -> dict[str, int]:
        replicates = result.bootstrap.replicates
        lengths = [len(values) for scheme, values in replicates.items() if scheme != "jackknife"]
        counts = {"n_resamples": lengths[0]} if lengths else {}
        if result.study:
            counts["n_graphs"] = len(result.study.estimates) + result.study.n_undefined
        return counts


ANALYSIS = GraphBootstrapAnalysis()


class GraphBootstrapLab(DataLab[GraphBootstrapLabSettings]):
    """Resample one network four ways, and judge each way against many networks."""

    slug = "graph-bootstrap"
    title = "Graph bootstrap"
    question = "How sure is a network statistic?"
    summary = "Four ways to resample one network, laid over the truth: see which ones mislead."
    citations = (
        "Snijders and Borgatti (1999). Non-parametric standard errors and tests for network "
        "statistics. Connections 22(2).",
    )
    examples = {
        "latent": Example("Simulated: latent space", {"link_chance": 0.9}, simulated=True),
        "uniform": Example("Simulated: Erdős–Rényi", {"link_chance": 0.1}, simulated=True),
        "karate": Example("Karate club", {"source": "source", "target": "target"}),
    }
    main_controls = (
        "dataset",
        *COLUMNS,
        "n_nodes",
        "link_chance",
        "latent_range",
        "fixed_nodes",
        "scheme",
        "interval",
    )
    display_settings = ("scheme", "interval", "level")
    column_settings = (*DataLab.column_settings, *COLUMNS)

    def select_analysis(self, settings: GraphBootstrapLabSettings) -> GraphBootstrapAnalysis:
        return ANALYSIS

    @classmethod
    def guess_settings(cls, table: pd.DataFrame) -> dict[str, Any]:
        return suggest_edge_settings(table, COLUMNS)


def _build_model(settings: GraphBootstrapLabSettings) -> RandomGraph:
    if settings.dataset == "uniform":
        return RandomGraph(settings.n_nodes, settings.link_chance, None)
    return RandomGraph(
        settings.n_nodes, settings.link_chance, settings.latent_range, settings.fixed_nodes
    )


def _get_fit_options(settings: GraphBootstrapLabSettings) -> dict[str, Any]:
    return {"scheme": "all", "n_resamples": settings.n_resamples, "rng": settings.seed}


def _get_interval_options(settings: GraphBootstrapLabSettings) -> dict[str, Any]:
    return {"level": settings.level, "interval": settings.interval}
